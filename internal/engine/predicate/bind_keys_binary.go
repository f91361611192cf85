package predicate

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/inlay-go/inlay/internal/engine/expr"
)

var errBinaryKey = errors.New("want base64, as binary is printed, or else x'00ff' or 'text'")

// binaryLiteral returns the bytes that a key stands for in a binary column, or an Invalid literal.
func binaryLiteral(key string) expr.Literal {
	var value []byte
	var err error
	opened, isQuoted := strings.CutSuffix(key, "'")
	switch {
	case isQuoted && strings.HasPrefix(opened, "'"):
		value = []byte(strings.ReplaceAll(opened[1:], "''", "'"))
	case isQuoted && strings.HasPrefix(opened, "x'"):
		value, err = hex.DecodeString(opened[2:])
	default:
		value, err = base64.StdEncoding.Strict().DecodeString(key)
	}
	if err != nil {
		return expr.Literal{Kind: expr.Invalid}
	}
	return expr.Literal{Kind: expr.Bytes, Text: string(value)}
}

// checkLength refuses the bytes of a key if no value of a fixed-size binary column is that long.
func (d domain) checkLength(key string) error {
	if d.length > 0 && len(key) != d.length {
		return fmt.Errorf("it does not stand for %d bytes; %w", d.length, errBinaryKey)
	}
	return nil
}

// hasOnlyDigits reports whether every key of a file is made of hexadecimal digits.
// Ids and digests of that kind often pass for base64, and would silently match nothing.
func (c *clause) hasOnlyDigits() (found bool) {
	for line, key := range c.source.Literals() {
		switch {
		case line.Number == 0: // the keys are not from a file
			return false
		case !found && c.isHeader(key.Text):
		case key.Text == "" || strings.Trim(key.Text, "0123456789abcdefABCDEF") != "":
			return false
		default:
			found = true
		}
	}
	return found
}

package predicate

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay-go/inlay/internal/engine/expr"
	"github.com/inlay-go/inlay/internal/parquet/schema"
)

// listedKeys returns the keys of the values of "in". There may be millions, so those of up to 8 bytes are sorted as words.
func (c *clause) listedKeys(subject *schema.Field, d domain) (keySet, error) {
	declared := d
	if !c.source.Path.Len {
		declared, _ = domainOf(subject)
	}
	var words []uint64
	var others []string
	inWords := d.width > 0 && d.width <= 8
	if inWords {
		words = make([]uint64, 0, c.source.Count())
	} else {
		others = make([]string, 0, c.source.Count())
	}
	first := true
	for line, value := range c.source.Literals() {
		at, err := d.locate(value)
		if err == nil && value.Kind == expr.Key {
			err = cmp.Or(declared.checkKey(value.Text, line), declared.checkLength(at.low))
		}
		if first && line.Number > 0 && !line.Quoted {
			err = cmp.Or(c.checkFirstLine(value.Text), err)
		}
		switch {
		case (err != nil || d.binary) && first && value.Kind == expr.Key && c.isHeader(value.Text):
		case err != nil && line.Number > 0:
			return nil, c.badKey(subject, d, value, line.Number, err)
		case err != nil:
			return nil, c.badValue(subject, d, value, err)
		case at.low >= at.high: // no value of the type equals it
		case inWords:
			words = append(words, d.wordOf(at.low))
		default:
			others = append(others, at.low)
		}
		first = false
	}
	if d.binary && c.hasOnlyDigits() {
		return nil, expr.Place{}.Errorf("%s: the keys seem to be numbers or hexadecimal; %w (%s)",
			c.source.Keys.Name, errBinaryKey, c.describe(subject))
	}
	if len(words) > 0 {
		return d.setOfWords(words), nil
	}
	return d.setOfKeys(others), nil
}

// checkFirstLine refuses a file of whole rows. Its lines would pass as keys for text, and silently match nothing.
func (c *clause) checkFirstLine(line string) error {
	switch {
	case strings.HasPrefix(line, `{"`) && json.Valid([]byte(line)):
		return errors.New("the file seems to be JSON Lines, and is to have only a key on each line, as CSV of one column does")
	case c.isHeaderOfTable(line):
		return errors.New("the file seems to have several columns, and is to have only a key on each line")
	}
	return nil
}

// isHeader reports whether a key is the name of the column.
func (c *clause) isHeader(key string) bool {
	steps := c.source.Path.Steps
	return len(steps) > 0 && strings.EqualFold(strings.Trim(key, ` "`), steps[len(steps)-1].Name)
}

// isHeaderOfTable reports whether a line names the column among others.
func (c *clause) isHeaderOfTable(line string) bool {
	cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t|", r) })
	return !c.isHeader(line) && slices.ContainsFunc(cells, c.isHeader)
}

func (c *clause) badKey(subject *schema.Field, d domain, value expr.Literal, line int, err error) error {
	if errors.Is(err, errMismatch) && d.binary {
		err = errBinaryKey
	} else if errors.Is(err, errMismatch) {
		err = fmt.Errorf("want %s", strings.TrimSuffix(wanted[d.class], ", without quotes"))
	}
	spelled := expr.Shorten(fmt.Sprintf("%q", value.Text), 50)
	return expr.Place{}.Errorf("%s, line %d: bad key %s: %w (%s)", c.source.Keys.Name, line, spelled, err, c.describe(subject))
}

// typed returns the literal that a Key is among the values of a domain. Spaces count only in text.
func (d domain) typed(key expr.Literal) expr.Literal {
	if d.binary {
		return binaryLiteral(key.Text)
	}
	if d.class == texts {
		return textLiteral(key.Text)
	}
	text := strings.TrimSpace(key.Text)
	if d.class == numbers || d.class == floats || d.class == durations {
		if number := expr.Decimal(text); number.Kind == expr.Number {
			return number
		}
	}
	if d.class != booleans && d.class != floats {
		return textLiteral(text)
	}
	word := strings.ToLower(text)
	switch word {
	case "true", "false":
		return expr.Literal{Kind: expr.Bool, Text: word}
	case "nan", "-nan":
		return expr.Literal{Kind: expr.NaN, Text: word}
	case "inf", "-inf", "infinity", "-infinity":
		return expr.Literal{Kind: expr.Number, Text: strings.TrimSuffix(word, "inity")}
	}
	return textLiteral(text)
}

// checkKey refuses the keys that may well not be what their writer meant, and would silently find other rows or none.
func (d domain) checkKey(text string, line expr.Line) error {
	trimmed := strings.TrimSpace(text)
	isBareText := d.class == texts && line.Number > 0 && !line.Quoted
	_, fraction, _ := strings.Cut(trimmed, ".")
	switch {
	case isBareText && trimmed != text:
		return errors.New("take away the spaces around it, or put it in double quotes if they belong to it")
	case isBareText && text[0] == '"':
		return errors.New("its quotes do not enclose the whole line; a quote inside quotes is doubled, and no key can hold a line break")
	case d.class != numbers:
	case strings.ContainsAny(text, "eE"):
		return errors.New("write out all its digits, since a spreadsheet drops some when it writes an exponent")
	case d.scale <= 0 && len(fraction) == 3:
		return errors.New("write it without a point, which could be a separator of thousands")
	case len(strings.TrimRight(fraction, "0")) > max(d.scale, 0):
		return errors.New("it has more digits after the point than the column")
	}
	return nil
}

// setOfWords returns the set of some keys of at most 8 bytes, which it reorders. The cuts share one string.
func (d domain) setOfWords(words []uint64) keySet {
	slices.Sort(words)
	words = slices.Compact(words)
	var all strings.Builder
	all.Grow(2 * len(words) * d.width)
	add := func(word uint64) {
		var key [8]byte
		binary.BigEndian.PutUint64(key[:], word)
		all.Write(key[8-d.width:])
	}
	for i, word := range words {
		if i == 0 || words[i-1] != word-1 {
			add(word)
		}
		if i == len(words)-1 || words[i+1] != word+1 {
			add(word + 1)
		}
	}
	cuts := make(keySet, all.Len()/d.width)
	for i := range cuts {
		cuts[i] = all.String()[i*d.width:][:d.width]
	}
	if words[len(words)-1] == wordMask(d.width) {
		cuts[len(cuts)-1] = d.top()
	}
	return cuts
}

// setOfKeys returns the set of some keys, which it reorders.
func (d domain) setOfKeys(keys []string) keySet {
	slices.Sort(keys)
	keys = slices.Compact(keys)
	cuts := make(keySet, 0, 2*len(keys))
	for _, key := range keys {
		if last := len(cuts) - 1; last > 0 && cuts[last] == key {
			cuts[last] = d.after(key)
		} else {
			cuts = append(cuts, key, d.after(key))
		}
	}
	return cuts
}

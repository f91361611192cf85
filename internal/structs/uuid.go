package structs

import (
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// holdsUUID reports whether the column has UUIDs as sixteen bytes.
func (s site) holdsUUID() bool {
	return s.field.Type.ID() == arrow.FIXED_SIZE_BINARY && widthOf(s.field.Type) == 16 &&
		(s.tag.kind == "uuid" || s.annotation() == "UUID")
}

func formatUUID(id []byte) []byte {
	return fmt.Appendf(nil, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// parseUUID reads the canonical form, 8-4-4-4-12 hexadecimal digits.
func parseUUID(id, text []byte) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	_, err := hex.Decode(id, slices.Concat(text[:8], text[9:13], text[14:18], text[19:23], text[24:]))
	return err == nil
}

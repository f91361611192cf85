package schema

// table is a FlatBuffers table in untrusted bytes. Whatever lies out of bounds reads as absent.
// Arrow's own reader trusts the lengths that it finds, and so cannot be given a damaged footer.
type table struct {
	data string
	at   int // 0 for an absent table
}

func (t table) uint(at, size int) (value int) {
	if at < 0 || at > len(t.data)-size {
		return 0
	}
	for i := range size {
		value |= int(t.data[at+i]) << (8 * i)
	}
	return value
}

// follow resolves the offset stored at a position.
func (t table) follow(at int) table {
	if offset := t.uint(at, 4); offset > 0 && offset < len(t.data)-at {
		return table{t.data, at + offset}
	}
	return table{}
}

// position returns where a field is stored, or -1.
func (t table) position(field int) int {
	if t.at == 0 {
		return -1
	}
	vtable, entry := t.at-int(int32(t.uint(t.at, 4))), 4+2*field
	if offset := t.uint(vtable+entry, 2); offset != 0 && entry < t.uint(vtable, 2) {
		return t.at + offset
	}
	return -1
}

func (t table) scalar(field, size, absent int) int {
	if at := t.position(field); at >= 0 {
		return t.uint(at, size)
	}
	return absent
}

func (t table) table(field int) table { return t.follow(t.position(field)) }

// vector returns the position and length of a vector whose elements have the given size.
func (t table) vector(field, size int) (start, length int) {
	head := t.table(field)
	if length = head.uint(head.at, 4); length <= 0 || length > (len(t.data)-head.at-4)/size {
		return 0, 0
	}
	return head.at + 4, length
}

func (t table) string(field int) string {
	start, length := t.vector(field, 1)
	return t.data[start : start+length]
}

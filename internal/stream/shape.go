package stream

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Fields of the tables Schema, Field, RecordBatch and DictionaryBatch.
const (
	schemaFields = 1

	fieldKind, fieldType, fieldDictionary, fieldChildren = 2, 3, 4, 5

	batchNodes, batchBuffers, batchCompression, batchVariadicCounts = 1, 2, 3, 4

	dictionaryID, dictionaryBatch = 0, 1
)

// Members of the union Type.
const (
	unionKind      = 14
	binaryViewKind = 23
	stringViewKind = 24
)

// buffersByKind has the members that do not have two buffers: null and run ends, structs and
// fixed-size lists, then strings, binary and list views.
var buffersByKind = map[int]int{1: 0, 22: 0, 13: 1, 16: 1, 4: 3, 5: 3, 19: 3, 20: 3, 25: 3, 26: 3}

// shape counts what a batch must list. Arrow's library reads past the end of a list that is too short.
type shape struct{ nodes, buffers, views int }

// shapes holds those of a schema's record batches, and of its dictionaries by id.
type shapes struct {
	rows         shape
	dictionaries map[int]*shape
	oldUnions    bool // which had a validity buffer
}

func shapesOf(message flatTable) *shapes {
	const version5 = 4
	s := &shapes{dictionaries: map[int]*shape{}, oldUnions: message.scalar(messageVersion, 2) < version5}
	s.addAll(&s.rows, message.table(messageHeader), schemaFields)
	return s
}

func (s *shapes) addAll(to *shape, parent flatTable, list int) {
	for _, at := range parent.vector(list, 4) {
		s.add(to, parent.follow(at))
	}
}

func (s *shapes) add(to *shape, field flatTable) {
	if dictionary := field.table(fieldDictionary); dictionary.at != 0 {
		to.nodes, to.buffers = to.nodes+1, to.buffers+2
		to = new(shape)
		s.dictionaries[dictionary.scalar(dictionaryID, 8)] = to
	}
	kind := field.scalar(fieldKind, 1)
	buffers, listed := buffersByKind[kind]
	if kind == unionKind {
		if buffers = 1 + min(field.table(fieldType).scalar(0, 2), 1); s.oldUnions { // dense is 1
			buffers++
		}
	} else if !listed {
		buffers = 2
	}
	if kind == binaryViewKind || kind == stringViewKind {
		to.views++
	}
	to.nodes, to.buffers = to.nodes+1, to.buffers+buffers
	s.addAll(to, field, fieldChildren)
}

var errShape = errors.New("a batch does not have the arrays that its schema calls for")

// check holds a batch or a dictionary against the schema, and the sizes that it claims against its body.
func (s *shapes) check(message flatTable, body []byte) error {
	batch, want := message.table(messageHeader), &s.rows
	if kind := message.scalar(messageKind, 1); kind == dictionaryHeader {
		batch, want = batch.table(dictionaryBatch), s.dictionaries[batch.scalar(dictionaryID, 8)]
	} else if kind != batchHeader {
		return nil
	}
	buffers, counts := batch.vector(batchBuffers, pairSize), batch.vector(batchVariadicCounts, 8)
	if want == nil || len(batch.vector(batchNodes, pairSize)) < want.nodes || len(counts) < want.views {
		return errShape
	}
	spare := len(buffers) - want.buffers
	for _, at := range counts {
		count := batch.uint(at, 8)
		if count < 0 || count > spare {
			return errShape
		}
		spare -= count
	}
	if spare < 0 {
		return errShape
	}
	for i, at := range buffers {
		if err := checkBuffer(body, batch.uint(at, 8), batch.uint(at+8, 8), batch.table(batchCompression).at != 0); err != nil {
			return fmt.Errorf("buffer %d %w", i, err)
		}
	}
	return nil
}

// maxExpansion is a little more than Zstd reaches on a run of one byte.
const maxExpansion = 40_000

func checkBuffer(body []byte, start, size int, compressed bool) error {
	switch {
	case start < 0 || size < 0 || size > len(body)-start:
		return errors.New("lies outside its message")
	case !compressed || size == 0:
		return nil
	case size < 8:
		return errors.New("is too short to be compressed")
	}
	if claim := int64(binary.LittleEndian.Uint64(body[start:])); claim < -1 || claim > maxExpansion*int64(size) {
		return fmt.Errorf("claims to expand from %d bytes to %d", size, claim)
	}
	return nil
}

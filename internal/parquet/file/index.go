package file

import (
	"github.com/inlay-go/inlay/internal/base/fault"
	"github.com/inlay-go/inlay/internal/parquet/crypt"
	"github.com/inlay-go/inlay/internal/parquet/format"
)

// storedIndex is the outcome of reading a column index or an offset index. Both fields are nil if there is none.
type storedIndex[T any] struct {
	index  *T
	damage error // why the stored bytes are no index
}

// readIndex reads and decodes an index. Its error is that of the read, or of the decryption:
// an encrypted index that was changed is never passed over.
func readIndex[T any](c *Chunk, kind crypt.Kind, offset format.Opt[int64], length format.Opt[int32], decode func([]byte) (*T, error)) (storedIndex[T], error) {
	var stored storedIndex[T]
	if !offset.Set || length.V == 0 {
		return stored, nil
	}
	if !c.Group.File.contains(offset.V, int64(length.V)) {
		stored.damage = fault.Corrupt("%d bytes at offset %d lie outside the file", length.V, offset.V)
		return stored, nil
	}
	data, err := c.read(offset.V, int64(length.V))
	if err != nil {
		return stored, err
	}
	data, err = c.decrypt(kind, data)
	if err != nil {
		return stored, err
	}
	index, err := decode(data)
	if err != nil {
		stored.damage = err
		return stored, nil
	}
	stored.index = index
	return stored, nil
}

func (c *Chunk) readColumnIndex() (storedIndex[format.ColumnIndex], error) {
	return readIndex(c, crypt.ColumnIndex, c.Meta.ColumnIndexOffset, c.Meta.ColumnIndexLength, format.DecodeColumnIndex)
}

func (c *Chunk) readOffsetIndex() (storedIndex[format.OffsetIndex], error) {
	return readIndex(c, crypt.OffsetIndex, c.Meta.OffsetIndexOffset, c.Meta.OffsetIndexLength, format.DecodeOffsetIndex)
}

// ColumnIndex returns the pages' statistics. It returns nil if the index is absent or damaged, since a scan can do without.
func (c *Chunk) ColumnIndex() (*format.ColumnIndex, error) {
	stored, err := OfChunk(c, columnIndexPart, func() (*storedIndex[format.ColumnIndex], int64, error) {
		stored, err := c.readColumnIndex()
		return &storedIndex[format.ColumnIndex]{index: stored.index}, c.ColumnIndexSize(stored.index), err
	})
	if err != nil {
		return nil, err
	}
	return stored.index, nil
}

// OffsetIndex returns the pages' locations. It returns nil if the index is absent, damaged, or at odds with the footer.
func (c *Chunk) OffsetIndex() (*format.OffsetIndex, error) {
	c.offsetIndexOnce.Do(func() {
		if !c.Meta.OffsetIndexOffset.Set {
			return
		}
		stored, err := OfChunk(c, offsetIndexPart, c.loadOffsetIndex)
		c.offsetIndexErr = err
		if err == nil {
			c.offsetIndex.Store(stored.index)
		}
	})
	return c.offsetIndex.Load(), c.offsetIndexErr
}

func (c *Chunk) loadOffsetIndex() (*storedIndex[format.OffsetIndex], int64, error) {
	stored, err := c.readOffsetIndex()
	usable := new(storedIndex[format.OffsetIndex])
	if stored.index != nil && c.isPlausible(stored.index.Pages) && !c.maySplitRows() {
		usable.index = stored.index
	}
	return usable, offsetIndexSize(usable.index), err
}

// LoadedOffsetIndex returns what OffsetIndex has returned, or nil if that has not been called. It reads nothing.
func (c *Chunk) LoadedOffsetIndex() *format.OffsetIndex { return c.offsetIndex.Load() }

// StoredColumnIndex is ColumnIndex for an audit: a damaged index is an error that matches fault.ErrCorrupt.
func (c *Chunk) StoredColumnIndex() (*format.ColumnIndex, error) {
	stored, err := c.readColumnIndex()
	if err != nil {
		return nil, err
	}
	return stored.index, c.Locate(stored.damage)
}

// StoredOffsetIndex is OffsetIndex for an audit: a damaged index is an error that matches fault.ErrCorrupt,
// and one that is at odds with the footer is returned as it is.
func (c *Chunk) StoredOffsetIndex() (*format.OffsetIndex, error) {
	stored, err := c.readOffsetIndex()
	if err != nil {
		return nil, err
	}
	return stored.index, c.Locate(stored.damage)
}

// maySplitRows reports whether the writer lets a row span pages although it writes an offset index, which forbids that.
func (c *Chunk) maySplitRows() bool {
	if c.Column.MaxRep == 0 {
		return false
	}
	writer := format.ParseCreatedBy(c.Group.File.Footer.CreatedBy)
	return writer.IsArrowGo() && writer.Before(18, 8)
}

// isPlausible reports whether pages follow one another without gaps, in rows and in bytes, and cover the chunk.
func (c *Chunk) isPlausible(pages []format.PageLocation) bool {
	if len(pages) == 0 {
		return false
	}
	extent := c.Extent()
	first := pages[0]
	if first.FirstRow != 0 || first.Offset < extent.Offset || first.Offset >= extent.End() {
		return false
	}
	for i, page := range pages {
		if page.Size <= 0 || !c.Group.File.contains(page.Offset, int64(page.Size)) || page.FirstRow >= c.Group.Rows {
			return false
		}
		if i > 0 && (page.FirstRow <= pages[i-1].FirstRow || page.Offset != endOf(pages[i-1])) {
			return false
		}
	}
	return endOf(pages[len(pages)-1]) >= extent.End()
}

func endOf(page format.PageLocation) int64 { return page.Offset + int64(page.Size) }

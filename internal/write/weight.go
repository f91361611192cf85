package write

import "github.com/apache/arrow-go/v18/arrow"

// Weight returns about the most that some rows of a batch can add to a row group, in bytes.
func Weight(batch arrow.RecordBatch, from, rows int) (size int) {
	for _, array := range batch.Columns() {
		size += weigh(array.Data(), from, rows)
	}
	return size
}

package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay"
)

func init() {
	register(Group{
		Name: "write", Order: 3, Charted: true,
		About: "A table in memory is written with Snappy to a file in memory. Sizes are those of the files.",
		Workloads: []Workload{
			writing("sales", "15 flat columns"),
			writing("visits", "Strings"),
			writing("baskets", "Lists"),
			writing("traces", "84 leaves, 7 deep"),
		},
	})
}

func writing(file, about string) Workload {
	contenders := withPureGo("inlay", func(s *Session) (Job, error) {
		batches, err := load(context.Background(), s.File(file))
		return func(context.Context) (int64, error) {
			output, err := os.Create(s.Output())
			if err != nil {
				return 0, err
			}
			rows, err := store(output, batches)
			return rows, errors.Join(err, output.Close())
		}, err
	})
	for _, peer := range nativePeers {
		contenders = append(contenders, Contender{Name: peer, Role: Peer, Python: func(s *Session) []string {
			return []string{"peers.py", peer, "write", s.File(file), s.Output()}
		}})
	}
	contenders = append(contenders, Contender{Name: "arrow-go", Role: Peer, Prepare: arrowGoWriting(file)})
	return Workload{Name: file, About: about, Files: []string{file}, Writes: true, Contenders: contenders}
}

func store(output io.Writer, batches []arrow.RecordBatch) (rows int64, err error) {
	writer, err := inlay.NewWriter(output, batches[0].Schema(), inlay.Compression(inlay.Snappy))
	if err != nil {
		return 0, err
	}
	defer writer.Abort()
	for _, batch := range batches {
		if err := writer.Write(batch); err != nil {
			return 0, err
		}
		rows += batch.NumRows()
	}
	return rows, writer.Close()
}

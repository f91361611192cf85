package chunk

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Work makes results from a chunk of valid UTF-8. They must not point into its text.
// It stops when emit returns false.
type Work[T any] func(c *Chunk, emit func(T) bool) error

// Result is something that Work makes.
type Result interface{ Release() }

// job is a chunk under way. Its error is set before its results end.
type job[T any] struct {
	results chan T
	weight  int64
	err     error
}

// Map works on chunks in parallel, and yields the results in order, releasing each when the loop
// moves on. A Work from newWork serves one chunk at a time. Reading stays about
// a chunk of the given size per worker ahead of the loop, and all has stopped when the loop ends.
func Map[T Result](ctx context.Context, chunks iter.Seq2[*Chunk, error], size, workers int, newWork func() Work[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		m := &mapper[T]{newWork: newWork, jobs: make(chan *job[T], workers+2), idle: make(chan Work[T], workers)}
		m.capacity = int64(cap(m.jobs)) * int64(size)
		m.room = semaphore.NewWeighted(m.capacity)
		for range workers {
			m.idle <- nil
		}
		m.running.Go(func() { m.start(ctx, chunks) })
		defer m.running.Wait()
		defer cancel()

		var none T
		for j := range m.jobs {
			for result := range j.results {
				more := yield(result, nil)
				if result.Release(); !more {
					return
				}
			}
			if j.err != nil {
				yield(none, j.err)
				return
			}
			if ctx.Err() != nil { // the job may have been cut short
				break
			}
			m.room.Release(j.weight)
		}
		if err := ctx.Err(); err != nil {
			yield(none, err)
		}
	}
}

type mapper[T any] struct {
	newWork  func() Work[T]
	jobs     chan *job[T] // in the order of the file
	idle     chan Work[T] // nil until first needed
	room     *semaphore.Weighted
	capacity int64
	running  sync.WaitGroup
}

func (m *mapper[T]) start(ctx context.Context, chunks iter.Seq2[*Chunk, error]) {
	defer close(m.jobs)
	for c, err := range chunks {
		j := &job[T]{results: make(chan T, 1), err: err}
		if err != nil {
			close(j.results)
			send(ctx, m.jobs, j)
			return
		}
		j.weight = min(int64(len(c.Text)), m.capacity)
		if m.room.Acquire(ctx, j.weight) != nil {
			return
		}
		work := <-m.idle
		m.running.Go(func() { m.run(ctx, work, c, j) })
		if !send(ctx, m.jobs, j) {
			return
		}
	}
}

func (m *mapper[T]) run(ctx context.Context, work Work[T], c *Chunk, j *job[T]) {
	if work == nil {
		work = m.newWork()
	}
	if j.err = c.CheckUTF8(); j.err == nil {
		j.err = work(c, func(result T) bool { return send(ctx, j.results, result) })
	}
	if j.err != nil || ctx.Err() != nil {
		work = nil // it may have stopped inside a record
	}
	c.Release()
	close(j.results)
	m.idle <- work
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

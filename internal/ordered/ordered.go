// Package ordered runs tasks in parallel, and hands over what they make in the order of the tasks.
package ordered

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Task emits results until it is done or emit fails, which it does once ctx has ended.
type Task[T any] struct {
	Run    func(ctx context.Context, emit func(T) error) error
	Weight int64 // counts against Limits.Weight until the last result has been taken
}

// Limits bounds the work that is done before its turn.
type Limits struct {
	Workers int   // tasks that run at once
	Tasks   int   // tasks that wait for their turn, finished or not
	Results int   // of each task, that wait
	Weight  int64 // of all tasks under way; a heavier task runs alone
}

// Results runs tasks, which it draws on another goroutine, and yields their results. It ends with the first
// error in that order. All work has stopped when the loop ends.
func Results[T any](ctx context.Context, limits Limits, tasks iter.Seq[Task[T]]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		p := &pipeline[T]{limits: limits, jobs: make(chan *job[T], limits.Tasks), room: semaphore.NewWeighted(limits.Weight)}
		p.running.Go(func() { p.start(ctx, tasks) })
		defer p.running.Wait()
		defer cancel()

		var none T
		for j := range p.jobs {
			for result := range j.results {
				if !yield(result, nil) {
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
			p.room.Release(j.weight)
		}
		if err := ctx.Err(); err != nil {
			yield(none, err)
		}
	}
}

// job is a task under way. Its error is set before its results end.
type job[T any] struct {
	results chan T
	weight  int64
	err     error
}

type pipeline[T any] struct {
	limits  Limits
	jobs    chan *job[T]
	room    *semaphore.Weighted
	running sync.WaitGroup
}

func (p *pipeline[T]) start(ctx context.Context, tasks iter.Seq[Task[T]]) {
	defer close(p.jobs)
	busy := make(chan struct{}, p.limits.Workers)
	for task := range tasks {
		j := &job[T]{results: make(chan T, p.limits.Results), weight: min(task.Weight, p.limits.Weight)}
		if p.room.Acquire(ctx, j.weight) != nil || send(ctx, busy, struct{}{}) != nil {
			return
		}
		p.running.Go(func() {
			j.err = task.Run(ctx, func(result T) error { return send(ctx, j.results, result) })
			close(j.results)
			<-busy
		})
		if send(ctx, p.jobs, j) != nil {
			return
		}
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

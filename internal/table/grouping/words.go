package grouping

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay-go/inlay/internal/base/pool"
)

// A wordGroup is a group whose only key is a number of up to 8 bytes, and not null.
type wordGroup [2]uint64

// The fields of a wordGroup.
const (
	rankField  = iota // the bytes of the normalized key after the first, as an integer
	countField        // in a part, the number of the group instead
)

// wordRuns takes the place of the partitions when the only key is a word. Such groups are
// sorted sooner than they are hashed, and the result needs them in order anyway.
type wordRuns struct {
	nulls atomic.Int64
	mutex sync.Mutex
	// Each run is in order of rank, and lies at the number of bits in its length. So all take less than thrice the longest.
	runs [bits.UintSize][]wordGroup
}

// takeWords adds a part's groups. Their numbers, and those of its nulls, are indices of counts.
func (t *tally) takeWords(groups []wordGroup, nulls, counts []uint32) error {
	var nullRows int64
	for _, number := range nulls {
		nullRows += int64(counts[number])
	}
	t.words.nulls.Add(nullRows)

	for i := range groups {
		groups[i][countField] = uint64(counts[groups[i][countField]])
	}
	sortWords(groups, rankField)
	run := pool.GetAs[wordGroup](len(groups))[:0]
	for _, group := range groups {
		run = appendWordGroup(run, group)
	}
	for {
		if err := t.checkWords(run); err != nil {
			return err
		}
		other := t.words.exchange(run)
		if other == nil {
			return nil
		}
		run = mergeWords(run, other)
	}
}

func (t *tally) checkWords(run []wordGroup) error {
	return t.checkLimit(int64(len(run)) + min(t.words.nulls.Load(), 1))
}

// exchange keeps a run, unless there is one of about its length. It then gives that up, to be merged outside the lock.
func (w *wordRuns) exchange(run []wordGroup) (other []wordGroup) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	place := &w.runs[bits.Len(uint(len(run)))]
	other = *place
	*place = nil
	if other == nil {
		*place = run
	}
	return other
}

// appendWordGroup adds a group to a run, whose last group may have the same key.
func appendWordGroup(run []wordGroup, group wordGroup) []wordGroup {
	last := len(run) - 1
	if last < 0 || run[last][rankField] != group[rankField] {
		return append(run, group)
	}
	run[last][countField] += group[countField]
	return run
}

// mergeWords makes one run of two, and gives their memory back to the pool.
func mergeWords(a, b []wordGroup) []wordGroup {
	defer pool.PutAs(a)
	defer pool.PutAs(b)
	run := pool.GetAs[wordGroup](len(a) + len(b))[:0]
	for len(a) > 0 && len(b) > 0 {
		x, y := a[0], b[0]
		switch {
		case x[rankField] < y[rankField]:
			run = append(run, x)
			a = a[1:]
		case x[rankField] > y[rankField]:
			run = append(run, y)
			b = b[1:]
		default:
			run = append(run, wordGroup{x[rankField], x[countField] + y[countField]})
			a, b = a[1:], b[1:]
		}
	}
	return append(append(run, a...), b...)
}

// sortWords is a radix sort by the bits of one field that vary. Groups that tie keep their order.
// Package order sorts single words, which have no room for a rank of 64 bits and a count.
func sortWords(groups []wordGroup, field int) {
	const digitBits = 11
	const mask = 1<<digitBits - 1
	var varying uint64
	isSorted := true
	for i := 1; i < len(groups); i++ {
		varying |= groups[i][field] ^ groups[0][field]
		isSorted = isSorted && groups[i-1][field] <= groups[i][field]
	}
	if isSorted {
		return
	}
	spare := pool.GetAs[wordGroup](len(groups))
	defer pool.PutAs(spare)
	from, to := groups, spare
	for varying != 0 {
		shift := bits.TrailingZeros64(varying)
		varying &^= mask << shift
		var places [1 << digitBits]uint32
		for i := range from {
			places[from[i][field]>>shift&mask]++
		}
		var next uint32
		for digit, count := range places[:] {
			places[digit] = next
			next += count
		}
		for i := range from {
			digit := from[i][field] >> shift & mask
			to[places[digit]] = from[i]
			places[digit]++
		}
		from, to = to, from
	}
	if &from[0] != &groups[0] {
		copy(groups, from)
	}
}

// wordBatches merges all runs, and yields the groups with the largest first and then by key.
func (t *tally) wordBatches() (iter.Seq2[arrow.RecordBatch, error], error) {
	var groups []wordGroup
	for _, run := range t.words.runs {
		if len(groups) == 0 {
			groups = run
		} else if len(run) > 0 {
			groups = mergeWords(groups, run)
		}
	}
	if err := t.checkWords(groups); err != nil {
		return nil, err
	}
	// An inverted count puts the largest group first, as in a run of the partitions.
	for i := range groups {
		groups[i][countField] = ^groups[i][countField]
	}
	sortWords(groups, countField)
	return t.keys.spellWords(groups, uint64(t.words.nulls.Load())), nil
}

// spellWords yields sorted groups as batches, with the group of nulls after all others of its size.
func (k Keys) spellWords(groups []wordGroup, nulls uint64) iter.Seq2[arrow.RecordBatch, error] {
	const batchGroups = 1 << 14
	form, width := &k[0].form, k[0].leaf.Width
	nullsAt := sort.Search(len(groups), func(i int) bool { return groups[i][countField] > ^nulls })
	return func(yield func(arrow.RecordBatch, error) bool) {
		out := newOutput(k)
		defer out.table.Release()
		// Only the count and the rank change from one group to the next.
		spelled := form.AppendValue(make([]byte, countBytes, countBytes+1+8), make([]byte, width))
		spelled = spelled[:countBytes+1+8]
		for i := 0; i <= len(groups); i++ {
			if i == nullsAt && nulls > 0 {
				out.add(form.AppendNull(binary.BigEndian.AppendUint64(nil, ^nulls)))
			}
			if i < len(groups) {
				binary.BigEndian.PutUint64(spelled, groups[i][countField])
				binary.BigEndian.PutUint64(spelled[countBytes+1:], groups[i][rankField]<<(64-8*width))
				out.add(spelled)
			}
			isDue := out.table.Len >= batchGroups || i == len(groups) && out.table.Len > 0
			if isDue && !yield(out.take(), nil) {
				return
			}
		}
	}
}

package kernel

import "unsafe"

// Ranking is a way to order words.
type Ranking int

// The rankings.
const (
	RankSigned   Ranking = iota
	RankUnsigned         // as the unsigned integers with the same bits
	RankFloat            // as the floats with the same bits, in IEEE 754 total order
)

// MinMax returns the least and the greatest of one or more words.
func MinMax[T int16 | int32 | int64](values []T, ranking Ranking) (least, greatest T) {
	// Flipping bits gives keys that compare as signed integers, and flipping again gives the values back.
	var always, ifNegative T
	switch sign := T(-1) << (8*unsafe.Sizeof(least) - 1); ranking {
	case RankUnsigned:
		always = sign
	case RankFloat:
		ifNegative = ^sign
	}
	flip := func(value T) T { return value ^ always ^ value>>(8*unsafe.Sizeof(value)-1)&ifNegative }
	bounds := [2]T{flip(values[0]), flip(values[0])}
	done := minMaxFast(values, always, ifNegative, &bounds)
	least, greatest = bounds[0], bounds[1]
	for _, value := range values[done:] {
		key := flip(value)
		least, greatest = min(least, key), max(greatest, key)
	}
	return flip(least), flip(greatest)
}

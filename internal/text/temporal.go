package text

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

const secondsPerDay = 24 * 60 * 60

func temporal(kind arrow.DataType) (encoder, class) {
	switch kind := kind.(type) {
	case *arrow.Date32Type:
		return fixed(func(dst []byte, v int32) []byte { return appendDate(dst, int64(v)) }), token
	case *arrow.Date64Type:
		return fixed(func(dst []byte, v int64) []byte {
			days, _ := floorDivide(v, secondsPerDay*1000)
			return appendDate(dst, days)
		}), token
	case *arrow.Time32Type:
		return times[int32](kind.Unit), token
	case *arrow.Time64Type:
		return times[int64](kind.Unit), token
	case *arrow.TimestampType:
		return timestamps(kind), token
	case *arrow.MonthIntervalType:
		return fixed(func(dst []byte, v int32) []byte { return appendInterval(dst, int64(v), 0, "milliseconds", 0) }), document
	case *arrow.DayTimeIntervalType:
		return fixed(func(dst []byte, v arrow.DayTimeInterval) []byte {
			return appendInterval(dst, 0, int64(v.Days), "milliseconds", int64(v.Milliseconds))
		}), document
	case *arrow.MonthDayNanoIntervalType:
		return fixed(func(dst []byte, v arrow.MonthDayNanoInterval) []byte {
			return appendInterval(dst, int64(v.Months), int64(v.Days), "nanoseconds", v.Nanoseconds)
		}), document
	}
	return nil, 0
}

func appendInterval(dst []byte, months, days int64, unit string, rest int64) []byte {
	dst = strconv.AppendInt(append(dst, `{"months":`...), months, 10)
	dst = strconv.AppendInt(append(dst, `,"days":`...), days, 10)
	dst = append(append(append(dst, `,"`...), unit...), `":`...)
	return append(strconv.AppendInt(dst, rest, 10), '}')
}

// times goes on counting hours outside a day, where the time package would wrap.
func times[T int32 | int64](unit arrow.TimeUnit) encoder {
	tick := uint64(unit.Multiplier())
	perSecond := uint64(time.Second) / tick
	return fixed(func(dst []byte, v T) []byte {
		ticks := uint64(v)
		if v < 0 {
			dst, ticks = append(dst, '-'), -ticks
		}
		return appendClock(dst, ticks/perSecond, ticks%perSecond*tick)
	})
}

func timestamps(kind *arrow.TimestampType) encoder {
	tick, zone := int64(kind.Unit.Multiplier()), ""
	perSecond := int64(time.Second) / tick
	if kind.TimeZone != "" {
		zone = "Z"
	}
	return fixed(func(dst []byte, v int64) []byte {
		seconds, ticks := floorDivide(v, perSecond)
		days, seconds := floorDivide(seconds, secondsPerDay)
		dst = append(appendDate(dst, days), 'T')
		return append(appendClock(dst, uint64(seconds), uint64(ticks*tick)), zone...)
	})
}

func floorDivide(a, b int64) (quotient, rest int64) {
	if quotient, rest = a/b, a%b; rest < 0 {
		return quotient - 1, rest + b
	}
	return quotient, rest
}

// appendDate spells years outside 0000 to 9999 with a sign, as ISO 8601 does.
func appendDate(dst []byte, days int64) []byte {
	// The calendar repeats every 400 years, which keeps any day within the time package's range.
	cycles, days := floorDivide(days, 146097)
	yearInCycle, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	year := int64(yearInCycle) + 400*cycles
	if year < 0 {
		dst, year = append(dst, '-'), -year
	} else if year > 9999 {
		dst = append(dst, '+')
	}
	if year > 9999 {
		dst = strconv.AppendInt(dst, year/10000, 10)
	}
	dst = appendPair(appendPair(dst, uint64(year/100%100)), uint64(year%100))
	dst = appendPair(append(dst, '-'), uint64(month))
	return appendPair(append(dst, '-'), uint64(day))
}

func appendClock(dst []byte, seconds, nanoseconds uint64) []byte {
	hours := seconds / 3600
	if hours > 99 {
		dst = strconv.AppendUint(dst, hours/100, 10)
	}
	dst = appendPair(dst, hours%100)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	switch {
	case nanoseconds == 0:
		return dst
	case nanoseconds%1e6 == 0:
		return appendPadded(append(dst, '.'), nanoseconds/1e6, 3)
	case nanoseconds%1e3 == 0:
		return appendPadded(append(dst, '.'), nanoseconds/1e3, 6)
	}
	return appendPadded(append(dst, '.'), nanoseconds, 9)
}

func appendPair(dst []byte, v uint64) []byte { return append(dst, '0'+byte(v/10), '0'+byte(v%10)) }

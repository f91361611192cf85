package predicate

import (
	"cmp"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/inlay-go/inlay/internal/expr"
)

const (
	secondsPerDay = 86400
	clockSyntax   = `(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?`
)

// time.Parse would refuse years outside 0 to 9999, and drop digits after the ninth.
var (
	timestampPattern = regexp.MustCompile(`^([-+]?\d{4,12})-(\d\d)-(\d\d)(?:[Tt ]` + clockSyntax +
		`(?: ?(?:[Zz]|UTC|([-+])(\d\d)(?::?(\d\d))?))?)?$`)
	clockPattern = regexp.MustCompile(`^` + clockSyntax + `[Zz]?$`)

	errNoSuchTime = errors.New("there is no such date or time")
)

// moment is a number of seconds, and the decimal digits of a fraction to add to it.
type moment struct {
	seconds  int64
	fraction string
}

func (d domain) locateTemporal(l expr.Literal) (span, error) {
	var at moment
	err := errMismatch
	switch text, dated := l.Kind == expr.String, l.Kind == expr.Date || l.Kind == expr.Timestamp; {
	case d.class == timestamps && (text || dated):
		var offset int64
		at, offset, err = parseTimestamp(l.Text)
		at.seconds -= offset
	case d.class == dates && (text || dated):
		at, _, err = parseTimestamp(l.Text)
		if err == nil && (at.seconds%secondsPerDay != 0 || strings.Trim(at.fraction, "0") != "") {
			err = errors.New("a date has no time of day")
		}
		if d.scale == 0 {
			at.seconds /= secondsPerDay
		}
	case d.class == times && (text || l.Kind == expr.Time):
		if parts := clockPattern.FindStringSubmatch(l.Text); parts != nil {
			at, err = clock(parts[1:])
		}
	case d.class == durations && text, d.class != timestamps && d.class != dates && l.Kind == expr.Duration:
		if length, invalid := time.ParseDuration(l.Text); invalid == nil {
			return d.locateInteger(scaled(strconv.FormatInt(int64(length), 10), d.scale-9)), nil
		}
	}
	if err != nil {
		return span{}, err
	}
	floor, exact := scaled("0."+at.fraction, d.scale)
	whole, _ := scaled(strconv.FormatInt(at.seconds, 10), d.scale)
	return d.locateInteger(floor.Add(floor, whole), exact), nil
}

// parseTimestamp returns what the clock reads, counted from 1970, and the seconds by which it is ahead of UTC.
func parseTimestamp(text string) (local moment, offset int64, err error) {
	parts := timestampPattern.FindStringSubmatch(text)
	if parts == nil {
		return moment{}, 0, errMismatch
	}
	year, month, day := number(parts[1]), time.Month(number(parts[2])), int(number(parts[3]))
	midnight := time.Date(int(year), month, day, 0, 0, 0, 0, time.UTC)
	hours, minutes := number(parts[9]), number(parts[10])
	local, err = clock(parts[4:8])
	if int64(midnight.Year()) != year || midnight.Month() != month || midnight.Day() != day || hours > 23 || minutes > 59 {
		err = errNoSuchTime
	}
	local.seconds += midnight.Unix()
	return local, number(parts[8]+"1") * (hours*3600 + minutes*60), err
}

// clock reads the groups of clockSyntax.
func clock(parts []string) (moment, error) {
	hours, minutes, seconds := number(parts[0]), number(parts[1]), number(parts[2])
	if hours > 23 || minutes > 59 || seconds > 59 {
		return moment{}, errNoSuchTime
	}
	return moment{hours*3600 + minutes*60 + seconds, parts[3]}, nil
}

// number reads digits that a pattern has matched. A group that matched nothing is 0.
func number(digits string) int64 {
	value, _ := strconv.ParseInt(cmp.Or(digits, "0"), 10, 64)
	return value
}

// int96Ticks converts a Julian day and the nanoseconds into it to the domain's unit, rounding down.
func (d domain) int96Ticks(day, nanoseconds int64) (ticks int64, fits bool) {
	const julianEpoch = 2440588
	whole, _ := scaled(strconv.FormatInt((day-julianEpoch)*secondsPerDay, 10), d.scale)
	part, _ := scaled(strconv.FormatInt(nanoseconds, 10), d.scale-9)
	sum := new(big.Int).Add(whole, part)
	return sum.Int64(), sum.IsInt64() && nanoseconds >= 0 && nanoseconds < secondsPerDay*1e9
}

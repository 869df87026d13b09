package scalar

import (
	"math"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var intervals = []definition{
	{"+ add", of(anyType, column.Interval), bindAddInterval(0, 1)},
	{"+ add", of(column.Interval, anyType), bindAddInterval(1, 1)},
	{"- subtract", of(anyType, column.Interval), bindAddInterval(0, -1)},
	{"- subtract", of(column.Interval), always(fallible(func(c *Call, i int) int64 { return intervalOf(c.word(0, i)).times(-1).box(c) }))},
	{"* multiply", of(column.Interval, column.BigInt), always(scaleInterval(0))},
	{"* multiply", of(column.BigInt, column.Interval), always(scaleInterval(1))},
	{"to_years to_quarters to_months to_weeks to_days to_hours to_minutes to_microseconds", of(anyType), bindIntervalOfUnits},
	{"to_seconds to_milliseconds", oneDouble, bindIntervalOfFraction},
	{"normalized_interval", of(column.Interval), always(total(normalizeInterval))},
}

// interval has room for months and days that overflow, which box then refuses.
type interval struct{ months, days, micros int64 }

var intervalUnits = map[string]interval{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {days: 7}, "day": {days: 1},
	"hour": {micros: 3600 * microsPerSecond}, "minute": {micros: 60 * microsPerSecond}, "second": {micros: microsPerSecond},
	"millisecond": {micros: 1000}, "microsecond": {micros: 1},
}

func intervalOf(word int64) interval {
	months, days, micros := column.IntervalOf(word)
	return interval{int64(months), int64(days), micros}
}

func checkInterval(fits bool) {
	if !fits {
		fault.Raise(fault.OutOfRange, "Interval value out of range")
	}
}

func (v interval) box(c *Call) int64 {
	checkInterval(v.months == int64(int32(v.months)) && v.days == int64(int32(v.days)))
	return c.Heap.PutInterval(int32(v.months), int32(v.days), v.micros)
}

// times multiplies an interval whose months and days are zero, or by a factor of 32 bits.
func (v interval) times(factor int64) interval {
	micros, lost := multiply(v.micros, factor)
	checkInterval(lost == 0)
	return interval{v.months * factor, v.days * factor, micros}
}

//go:noinline
func scaleInterval(position int) Overload {
	return fallible(func(c *Call, i int) int64 {
		factor := c.word(1-position, i)
		if factor != int64(int32(factor)) {
			fault.Raise(fault.InvalidInput, "%d is out of range for the factor of an INTERVAL", factor)
		}
		return intervalOf(c.word(position, i)).times(factor).box(c)
	})
}

func bindIntervalOfUnits(s *Signature) Overload {
	unit := intervalUnits[canonicalPart(strings.TrimPrefix(s.Name, "to_"))]
	return onlyIf(s.takes(column.Integer) || unit.micros != 0 && s.takes(column.BigInt),
		fallible(func(c *Call, i int) int64 { return unit.times(c.word(0, i)).box(c) }))
}

func bindIntervalOfFraction(s *Signature) Overload {
	unit := float64(intervalUnits[canonicalPart(strings.TrimPrefix(s.Name, "to_"))].micros)
	return fallible(func(c *Call, i int) int64 {
		micros := math.RoundToEven(c.float(0, i) * unit)
		checkInterval(micros >= -1<<63 && micros < 1<<63)
		return interval{micros: int64(micros)}.box(c)
	})
}

// bindAddInterval takes the position of the argument to which the interval is added.
//
//go:noinline
func bindAddInterval(base int, sign int64) binding {
	return func(s *Signature) Overload {
		id := s.Args[base].ID
		matches := id == column.Interval || id == column.Time || isMoment(s.Args[base]) || id == column.TimestampTZ
		o := onlyIf(matches, fallible(func(c *Call, i int) int64 {
			start, step := c.word(base, i), intervalOf(c.word(1-base, i))
			switch id {
			case column.Interval:
				return addIntervals(intervalOf(start), step, sign).box(c)
			case column.Time:
				return (start + step.micros%microsPerDay*sign + microsPerDay) % microsPerDay
			case column.Date:
				start = mustTimestamp(start, 0)
			default:
			}
			return advance(start, step.times(sign))
		}))
		if id == column.Timestamp || id == column.TimestampTZ {
			o.Kernel = shiftTimestamps(base, sign, o.Kernel)
		}
		if step := s.Literals[1-base]; id == column.TimestampTZ && (step == nil || strings.Trim(step.Bytes[:8], "\x00") != "") {
			o.Assumes = TimeZone // months and days follow the local calendar
		}
		return o
	}
}

// shiftTimestamps takes the batches in which one interval without months moves all the timestamps,
// and none comes near the end of their range.
//
//go:noinline
func shiftTimestamps(base int, sign int64, general Kernel) Kernel {
	const far = 1 << 61
	return func(c *Call) {
		out, steps := c.Out, c.Args[1-base].Words[:len(c.Out)]
		step := intervalOf(steps[0])
		shift := (step.days*microsPerDay + step.micros) * sign
		simple := step.months == 0 && max(step.days, -step.days) < far/microsPerDay && uint64(step.micros+far) < 2*far
		for i, start := range c.Args[base].Words[:len(out)] {
			out[i], simple = start+shift, simple && steps[i] == steps[0] && uint64(start+far) < 2*far
		}
		if !simple {
			general(c)
		}
	}
}

func addIntervals(a, b interval, sign int64) interval {
	step, _ := wide.Of(b.micros).Mul(wide.Of(sign))
	sum, _ := wide.Of(a.micros).Add(step)
	micros, fits := sum.Int64()
	checkInterval(fits)
	return interval{a.months + sign*b.months, a.days + sign*b.days, micros}
}

// advance adds the months first, keeping the day within the month that they lead to.
func advance(timestamp int64, step interval) int64 {
	if !finiteTimestamp(timestamp) {
		return timestamp
	}
	date, clock := dateOf(timestamp), clockOf(timestamp)+step.micros%microsPerDay
	if step.months != 0 {
		year, month, day := civil(date).Date()
		month += time.Month(step.months)
		date = checkedDate(min(dateFrom(year, month, day), dateFrom(year, month+1, 0)), fault.OutOfRange)
	}
	date = checkedDate(date+step.days+step.micros/microsPerDay, fault.OutOfRange)
	carry := floorDivide(clock, microsPerDay)
	return mustTimestamp(date+carry, clock-carry*microsPerDay)
}

// normalizeInterval gives the form in which DuckDB compares intervals. What a part cannot hold goes
// to the next smaller one.
func normalizeInterval(c *Call, i int) int64 {
	const daysPerMonth = 30
	clamp := func(n int64) int64 { return min(max(n, math.MinInt32), math.MaxInt32) }
	normal := column.NormalInterval(c.word(0, i))
	months := clamp(normal[0])
	days := normal[1] + (normal[0]-months)*daysPerMonth
	return interval{months, clamp(days), normal[2] + (days-clamp(days))*microsPerDay}.box(c)
}

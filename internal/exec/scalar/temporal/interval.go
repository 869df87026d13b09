package temporal

import (
	"math"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var intervals = []kernel.Definition{
	kernel.Define("+ add", kernel.Args(kernel.Any, column.Interval), bindAddInterval(0, 1)),
	kernel.Define("+ add", kernel.Args(column.Interval, kernel.Any), bindAddInterval(1, 1)),
	kernel.Define("- subtract", kernel.Args(kernel.Any, column.Interval), bindAddInterval(0, -1)),
	kernel.Define("- subtract", kernel.Args(column.Interval), kernel.Always(kernel.Fallible(negateInterval))),
	kernel.Define("* multiply", kernel.Args(column.Interval, column.BigInt), kernel.Always(scaleInterval(0))),
	kernel.Define("* multiply", kernel.Args(column.BigInt, column.Interval), kernel.Always(scaleInterval(1))),
	kernel.Define("to_years to_quarters to_months to_weeks to_days to_hours to_minutes to_microseconds", kernel.Args(kernel.Any), bindIntervalOfUnits),
	kernel.Define("to_seconds to_milliseconds", kernel.Args(column.Double), bindIntervalOfFraction),
	kernel.Define("normalized_interval", kernel.Args(column.Interval), kernel.Always(kernel.Total(normalizeInterval))),
}

// interval can hold months and days that overflow, which box then refuses.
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
		failInterval()
	}
}

//go:noinline
func failInterval() { fault.Raise(fault.OutOfRange, "Interval value out of range") }

func (v interval) box(c *kernel.Call) int64 {
	checkInterval(v.months == int64(int32(v.months)) && v.days == int64(int32(v.days)))
	return c.Heap.PutInterval(int32(v.months), int32(v.days), v.micros)
}

func negateInterval(c *kernel.Call, i int) int64 { return intervalOf(c.Word(0, i)).signed(-1).box(c) }

// times multiplies an interval whose months and days are zero, or by a factor of 32 bits.
func (v interval) times(factor int64) interval {
	micros, lost := wide.MulWords(v.micros, factor)
	checkInterval(lost == 0)
	return interval{v.months * factor, v.days * factor, micros}
}

//go:noinline
func scaleInterval(position int) kernel.Overload {
	return kernel.Fallible(func(c *kernel.Call, i int) int64 {
		factor := c.Word(1-position, i)
		if factor != int64(int32(factor)) {
			fault.Raise(fault.InvalidInput, "%d is out of range for the factor of an INTERVAL", factor)
		}
		return intervalOf(c.Word(position, i)).times(factor).box(c)
	})
}

func bindIntervalOfUnits(s *kernel.Signature) kernel.Overload {
	unit := intervalUnits[canonicalPart(strings.TrimPrefix(s.Name, "to_"))]
	return kernel.OnlyIf(s.Takes(column.Integer) || unit.micros != 0 && s.Takes(column.BigInt), kernel.Overload{Kernel: func(c *kernel.Call) {
		for i, count := range c.Args[0].Words[:len(c.Out)] {
			c.Out[i] = unit.times(count).box(c)
		}
	}})
}

func bindIntervalOfFraction(s *kernel.Signature) kernel.Overload {
	unit := float64(intervalUnits[canonicalPart(strings.TrimPrefix(s.Name, "to_"))].micros)
	return kernel.Fallible(func(c *kernel.Call, i int) int64 {
		micros := math.RoundToEven(c.Float(0, i) * unit)
		checkInterval(micros >= -1<<63 && micros < 1<<63)
		return interval{micros: int64(micros)}.box(c)
	})
}

// bindAddInterval takes the position of the argument to which the interval is added.
//
//go:noinline
func bindAddInterval(base int, sign int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		var add func(c *kernel.Call, start int64, step interval) int64
		id := s.Args[base].ID
		switch id {
		case column.Interval:
			add = func(c *kernel.Call, start int64, step interval) int64 {
				return addIntervals(intervalOf(start), step, sign).box(c)
			}
		case column.Time:
			add = func(_ *kernel.Call, start int64, step interval) int64 {
				return (start + step.micros%microsPerDay*sign + microsPerDay) % microsPerDay
			}
		case column.Date:
			add = func(_ *kernel.Call, start int64, step interval) int64 {
				step = step.signed(sign)
				if near := uint64(start+nearDays) < 2*nearDays; near && step.micros == 0 {
					return mustTimestamp(step.addToDate(start), 0)
				}
				return advance(mustTimestamp(start, 0), step)
			}
		case column.Timestamp:
			add = func(_ *kernel.Call, start int64, step interval) int64 { return advance(start, step.signed(sign)) }
		case column.TimestampTZ:
			add = func(_ *kernel.Call, start int64, step interval) int64 { return advanceInUTC(start, step.signed(sign)) }
		default:
			return kernel.Overload{}
		}
		o := kernel.Overload{Cost: 15, Kernel: func(c *kernel.Call) {
			out, steps := c.Out, c.Args[1-base].Words[:len(c.Out)]
			for i, start := range c.Args[base].Words[:len(out)] {
				out[i] = add(c, start, intervalOf(steps[i]))
			}
		}}
		if id == column.Timestamp || id == column.TimestampTZ {
			o.Kernel, o.Cost = shiftTimestamps(base, sign, o.Kernel), 2
		}
		if step := s.Literals[1-base]; id == column.TimestampTZ && (step == nil || strings.Trim(step.Bytes[:8], "\x00") != "") {
			o.Assumes = kernel.TimeZone // months and days follow the local calendar
		}
		return o
	}
}

// signed returns v, or its negative if sign is -1.
func (v interval) signed(sign int64) interval {
	if sign > 0 {
		return v
	}
	checkInterval(v.months != math.MinInt32 && v.days != math.MinInt32 && v.micros != math.MinInt64)
	return interval{-v.months, -v.days, -v.micros}
}

// shiftTimestamps takes the batches in which no interval has months, and no timestamp
// comes near the end of their range.
//
//go:noinline
func shiftTimestamps(base int, sign int64, general kernel.Func) kernel.Func {
	const far = 1 << 61
	return func(c *kernel.Call) {
		out, steps := c.Out, c.Args[1-base].Words[:len(c.Out)]
		var previous, shift int64
		for i, start := range c.Args[base].Words[:len(out)] {
			simple := uint64(start+far) < 2*far
			if steps[i] != previous {
				step := intervalOf(steps[i])
				previous, shift = steps[i], (step.days*microsPerDay+step.micros)*sign
				simple = simple && step.months == 0 && max(step.days, -step.days) < far/microsPerDay && uint64(step.micros+far) < 2*far
			}
			if !simple {
				general(c)
				return
			}
			out[i] = start + shift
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

// nearDays from 1970, every date is also a timestamp.
const nearDays = 100_000_000

// addToDate adds the months and then the days to a finite date.
func (v interval) addToDate(date int64) int64 {
	if v.months != 0 {
		date = checkedDate(addMonths(date, v.months), fault.OutOfRange)
	}
	return checkedDate(date+v.days, fault.OutOfRange)
}

// advance adds the months, then the days, then the time.
func advance(timestamp int64, step interval) int64 {
	if !FiniteTimestamp(timestamp) {
		return timestamp
	}
	date, clock := DateOf(timestamp), ClockOf(timestamp)+step.micros%microsPerDay
	date = checkedDate(step.addToDate(date)+step.micros/microsPerDay, fault.OutOfRange)
	carry := floorDivide(clock, microsPerDay)
	return mustTimestamp(date+carry, clock-carry*microsPerDay)
}

// advanceInUTC follows ICU's calendar, to which DuckDB leaves a TIMESTAMPTZ. That adds the time before
// the months if any part of the interval is negative, and fractions of a millisecond first in any case.
func advanceInUTC(timestamp int64, step interval) int64 {
	if !FiniteTimestamp(timestamp) {
		return timestamp
	}
	first := step.micros % 1000
	if min(step.months, step.days, step.micros) < 0 {
		first = step.micros
	}
	date, clock := addTime(DateOf(timestamp), ClockOf(timestamp), first)
	date, clock = addTime(addMonths(date, step.months)+step.days, clock, step.micros-first)
	return mustTimestamp(checkedDate(date, fault.Conversion), clock)
}

func addTime(date, clock, micros int64) (newDate, newClock int64) {
	clock += micros % microsPerDay
	carry := floorDivide(clock, microsPerDay)
	return date + micros/microsPerDay + carry, clock - carry*microsPerDay
}

// normalizeInterval gives the form in which DuckDB compares intervals. What a part cannot hold goes
// to the next smaller one.
func normalizeInterval(c *kernel.Call, i int) int64 {
	const daysPerMonth = 30
	if v := intervalOf(c.Word(0, i)); uint64(v.days) < daysPerMonth && uint64(v.micros) < microsPerDay {
		return c.Word(0, i)
	}
	clamp := func(n int64) int64 { return min(max(n, math.MinInt32), math.MaxInt32) }
	normal := column.NormalInterval(c.Word(0, i))
	months := clamp(normal[0])
	days := normal[1] + (normal[0]-months)*daysPerMonth
	return interval{months, clamp(days), normal[2] + (days-clamp(days))*microsPerDay}.box(c)
}

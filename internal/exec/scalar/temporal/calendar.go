// Package temporal is the functions of dates, times, timestamps and intervals.
package temporal

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 24 * 60 * 60
	microsPerDay    = secondsPerDay * microsPerSecond

	// The negatives of these stand for -infinity.
	infiniteDate      = math.MaxInt32
	infiniteTimestamp = math.MaxInt64
)

// Functions are the overloads of this package.
var Functions = slices.Concat(calendar, intervals, dateParts, elapsed)

var calendar = []kernel.Definition{
	kernel.Define("+ add", kernel.Args(column.Date, column.Integer), kernel.Always(addDays(0, 1))),
	kernel.Define("+ add", kernel.Args(column.Integer, column.Date), kernel.Always(addDays(1, 1))),
	kernel.Define("- subtract", kernel.Args(column.Date, column.Integer), kernel.Always(addDays(0, -1))),
	kernel.Define("+ add", kernel.Args(column.Date, column.Time), kernel.Always(kernel.Fallible(func(c *kernel.Call, i int) int64 {
		timestamp, fits := TimestampFrom(c.Word(0, i), c.Word(1, i))
		if !fits {
			fault.Raise(fault.OutOfRange, "Timestamp out of range")
		}
		return timestamp
	}))),
	kernel.Define("- subtract", kernel.Args(column.Date, column.Date), kernel.Always(kernel.Overload{Kernel: subtractDates, Total: true})),
	kernel.Define("- subtract", kernel.Args(column.Timestamp, column.Timestamp), kernel.Always(kernel.Fallible(subtractTimestamps))),
	kernel.Define("make_date", kernel.Args(column.BigInt, column.BigInt, column.BigInt), kernel.Always(kernel.Fallible(makeDate))),
}

func finiteDate(date int64) bool { return date != infiniteDate && date != -infiniteDate }

// FiniteTimestamp reports whether a timestamp is neither of the infinities.
func FiniteTimestamp(timestamp int64) bool {
	return timestamp != infiniteTimestamp && timestamp != -infiniteTimestamp
}

func floorDivide(a, b int64) int64 { return a/b + a%b>>63 }

// DateOf returns the date of a timestamp.
func DateOf(timestamp int64) int64 {
	if !FiniteTimestamp(timestamp) {
		return timestamp / infiniteTimestamp * infiniteDate
	}
	return floorDivide(timestamp, microsPerDay)
}

// ClockOf returns the time of day of a finite timestamp.
func ClockOf(timestamp int64) int64 { return timestamp - DateOf(timestamp)*microsPerDay }

// TimestampFrom returns the timestamp of a date and a time of day, and whether there is one.
func TimestampFrom(date, clock int64) (int64, bool) {
	const firstDay, lastDay = math.MinInt64/microsPerDay - 1, math.MaxInt64 / microsPerDay
	if firstDay+1 < date && date < lastDay-1 {
		return date*microsPerDay + clock, true
	}
	if !finiteDate(date) {
		return date / infiniteDate * infiniteTimestamp, true
	}
	midnight, _ := wide.Of(date).Mul(wide.Of(microsPerDay))
	exact, _ := midnight.Add(wide.Of(clock))
	timestamp, fits := exact.Int64()
	return timestamp, fits && FiniteTimestamp(timestamp) && (date > firstDay || !release.First())
}

func mustTimestamp(date, clock int64) int64 {
	timestamp, fits := TimestampFrom(date, clock)
	if !fits {
		fault.Raise(fault.Conversion, "Date and time not in timestamp range")
	}
	return timestamp
}

func checkedDate(date int64, class fault.Class) int64 {
	if date <= -infiniteDate || date >= infiniteDate {
		failDate(class)
	}
	return date
}

//go:noinline
func failDate(class fault.Class) { fault.Raise(class, "Date out of range") }

// addDays takes the position of the date among the two arguments.
//
//go:noinline
func addDays(position int, sign int64) kernel.Overload {
	return kernel.Overload{Kernel: func(c *kernel.Call) {
		out, days := c.Out, c.Args[1-position].Words[:len(c.Out)]
		for i, date := range c.Args[position].Words[:len(out)] {
			if finiteDate(date) {
				date = checkedDate(date+sign*days[i], fault.OutOfRange)
			}
			out[i] = date
		}
	}}
}

func makeDate(c *kernel.Call, i int) int64 {
	year, month, day := c.Word(0, i), c.Word(1, i), c.Word(2, i)
	for _, part := range [...]int64{year, month, day} {
		if part != int64(int32(part)) {
			fault.Raise(fault.InvalidInput, "%d is out of range for a part of a date", part)
		}
	}
	date := firstOfMonth(12*year+month-1) + day - 1
	if month < 1 || month > 12 || day < 1 || date >= firstOfMonth(12*year+month) {
		fault.Raise(fault.Conversion, "Date out of range: %d-%d-%d", year, month, day)
	}
	return checkedDate(date, fault.Conversion)
}

func subtractDates(c *kernel.Call) {
	simd.Subtract(c.Out, c.Args[0].Words, c.Args[1].Words, math.MinInt64, math.MaxInt64)
}

func subtractTimestamps(c *kernel.Call, i int) int64 {
	a, b := c.Word(0, i), c.Word(1, i)
	if !FiniteTimestamp(a) || !FiniteTimestamp(b) {
		fault.Raise(fault.InvalidInput, "Cannot subtract infinite timestamps")
	}
	if micros := a - b; (a^b)&(a^micros) >= 0 {
		return c.Heap.PutInterval(0, int32(micros/microsPerDay), micros%microsPerDay)
	}
	difference, _ := wide.Of(a).Sub(wide.Of(b))
	if release.First() {
		fault.Raise(fault.Conversion, "Timestamp difference is out of bounds")
	}
	days, micros := difference.QuoRem(wide.Of(microsPerDay))
	return interval{days: int64(days.Low), micros: int64(micros.Low)}.box(c)
}

// IsMoment reports whether a type is DATE or TIMESTAMP.
func IsMoment(t *column.Type) bool { return t.ID == column.Date || t.ID == column.Timestamp }

package temporal

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// elapsed are further ways to measure the time between two moments.
var elapsed = []kernel.Definition{
	kernel.Define("date_sub datesub", kernel.Args(column.Varchar, column.Timestamp, column.Timestamp), bindWholeUnits),
	kernel.Define("day", kernel.Args(column.Interval), kernel.Always(kernel.Total(daysOfInterval))),
	kernel.Define("- subtract", kernel.Args(column.TimestampTZ, column.TimestampTZ), bindInstantDifference),
}

func daysOfInterval(c *kernel.Call, i int) int64 { return intervalOf(c.Word(0, i)).days }

// bindWholeUnits counts how often a unit of fixed length fits between two timestamps. Microseconds
// might be too many for a word.
func bindWholeUnits(s *kernel.Signature) kernel.Overload {
	unit, known := literalUnit(s)
	length := unit.days*microsPerDay + unit.micros
	return kernel.OnlyIf(known && length > 1, kernel.Total(func(c *kernel.Call, i int) int64 {
		start, end := c.Word(1, i), c.Word(2, i)
		if !FiniteTimestamp(start) || !FiniteTimestamp(end) {
			return c.Null(i)
		}
		difference, _ := wide.Of(end).Sub(wide.Of(start))
		units, _ := difference.QuoRem(wide.Of(length))
		return int64(units.Low)
	}))
}

// bindInstantDifference counts days of the local calendar, which all have 24 hours in UTC.
func bindInstantDifference(*kernel.Signature) kernel.Overload {
	o := kernel.Fallible(func(c *kernel.Call, i int) int64 {
		end, start := c.Word(0, i), c.Word(1, i)
		if !FiniteTimestamp(start) || !FiniteTimestamp(end) {
			fault.Raise(fault.InvalidInput, "Cannot subtract infinite timestamps")
		}
		difference, _ := wide.Of(end).Sub(wide.Of(start))
		days, micros := difference.QuoRem(wide.Of(microsPerDay))
		return interval{days: int64(days.Low), micros: int64(micros.Low)}.box(c)
	})
	o.Assumes = kernel.TimeZone
	return o
}

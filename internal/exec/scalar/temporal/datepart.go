package temporal

import (
	"math"
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var dateParts = []kernel.Definition{
	kernel.Define("year quarter month week weekofyear day dayofmonth dayofweek weekday isodow dayofyear isoyear", kernel.Args(kernel.Any), bindPart),
	kernel.Define("hour minute second", kernel.Args(kernel.Any), bindPart),
	kernel.Define("epoch", kernel.Args(kernel.Any), bindEpoch),
	kernel.Define("strftime", kernel.Args(kernel.Any, column.Varchar), bindDateFormat),
	kernel.Define("dayname", kernel.Args(kernel.Any), bindOfDate(dayName)),
	kernel.Define("monthname", kernel.Args(kernel.Any), bindOfDate(monthName)),
	kernel.Define("last_day", kernel.Args(kernel.Any), bindOfDate(lastDay)),
	kernel.Define("date_trunc datetrunc", kernel.Args(column.Varchar, kernel.Any), bindTruncation),
	kernel.Define("date_diff datediff", kernel.Args(column.Varchar, kernel.Any, kernel.Any), bindDifference),
}

// calendarCost is that of finding the month of a date.
const calendarCost = 12

var partAliases = map[string]string{
	"weekofyear": "week", "dayofmonth": "day", "weekday": "dayofweek",
	"years": "year", "quarters": "quarter", "months": "month", "weeks": "week", "days": "day", "hours": "hour",
	"minutes": "minute", "seconds": "second", "milliseconds": "millisecond", "microseconds": "microsecond",
}

func canonicalPart(name string) string {
	name = strings.ToLower(name)
	if main, ok := partAliases[name]; ok {
		return main
	}
	return name
}

// parts takes each part from a date and a time of day.
var parts = map[string]func(date, clock int64) int64{
	"year":      func(date, _ int64) int64 { return yearOf(date) },
	"quarter":   func(date, _ int64) int64 { return (monthOfYear(date) + 2) / 3 },
	"month":     func(date, _ int64) int64 { return monthOfYear(date) },
	"day":       func(date, _ int64) int64 { return date - firstOfMonth(monthOf(date)) + 1 },
	"dayofyear": func(date, _ int64) int64 { return dayOfYear(date) },
	"dayofweek": func(date, _ int64) int64 { return isoWeekday(date) % 7 },
	"isodow":    func(date, _ int64) int64 { return isoWeekday(date) },
	"week":      func(date, _ int64) int64 { return (dayOfYear(thursdayOf(date)) + 6) / 7 },
	"isoyear":   func(date, _ int64) int64 { return yearOf(thursdayOf(date)) },
	"hour":      func(_, clock int64) int64 { return clock / (3600 * microsPerSecond) },
	"minute":    func(_, clock int64) int64 { return clock / (60 * microsPerSecond) % 60 },
	"second":    func(_, clock int64) int64 { return clock / microsPerSecond % 60 },
}

func monthOfYear(date int64) int64 {
	_, month, _ := civil(date)
	return month
}

// split returns the date and the time of day of a DATE or TIMESTAMP.
func split(t *column.Type, word int64) (date, clock int64) {
	if t.Layout == column.LayoutInt32 {
		return word, 0
	}
	return DateOf(word), ClockOf(word)
}

// bindOfDate applies f to a DATE, or to that of a TIMESTAMP. The infinities give NULL.
//
//go:noinline
func bindOfDate(f func(c *kernel.Call, date int64) int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Args[0]
		return kernel.OnlyIf(IsMoment(t), kernel.Overload{Cost: calendarCost, Kernel: func(c *kernel.Call) {
			for i, word := range c.Args[0].Words[:len(c.Out)] {
				if date, _ := split(t, word); finiteDate(date) {
					c.Out[i] = f(c, date)
				} else {
					c.Out[i] = c.Null(i)
				}
			}
		}})
	}
}

func dayName(c *kernel.Call, date int64) int64 {
	return c.Heap.PutText(time.Weekday(isoWeekday(date) % 7).String())
}

func monthName(c *kernel.Call, date int64) int64 {
	return c.Heap.PutText(time.Month(monthOfYear(date)).String())
}

func lastDay(_ *kernel.Call, date int64) int64 {
	return checkedDate(firstOfMonth(monthOf(date)+1)-1, fault.Conversion)
}

func bindPart(s *kernel.Signature) kernel.Overload {
	t, part := s.Args[0], parts[canonicalPart(s.Name)]
	return kernel.OnlyIf(IsMoment(t), kernel.Overload{Total: true, Cost: calendarCost, Kernel: func(c *kernel.Call) {
		for i, word := range c.Args[0].Words[:len(c.Out)] {
			if date, clock := split(t, word); finiteDate(date) {
				c.Out[i] = part(date, clock)
			} else {
				c.Out[i] = c.Null(i)
			}
		}
	}})
}

func bindEpoch(s *kernel.Signature) kernel.Overload {
	if s.Args[0].ID == column.Interval {
		return kernel.Total(func(c *kernel.Call, i int) int64 {
			const daysPerMonth, secondsPerYear = 30, 365.25 * secondsPerDay
			v := intervalOf(c.Word(0, i))
			seconds := v.months/12*secondsPerYear + (v.months%12*daysPerMonth+v.days)*secondsPerDay
			return column.FloatWord(float64(seconds) + float64(v.micros)/microsPerSecond)
		})
	}
	if s.Args[0].ID != column.Timestamp {
		return bindOfDate(func(_ *kernel.Call, date int64) int64 { return column.FloatWord(float64(date * secondsPerDay)) })(s)
	}
	return kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
		for i, timestamp := range c.Args[0].Words[:len(c.Out)] {
			c.Out[i] = column.FloatWord(float64(timestamp) / microsPerSecond)
			if !FiniteTimestamp(timestamp) {
				c.Out[i] = c.Null(i)
			}
		}
	}}
}

// literalUnit returns the unit that the first argument names.
func literalUnit(s *kernel.Signature) (interval, bool) {
	name, _ := s.LiteralText(0)
	unit, known := intervalUnits[canonicalPart(name)]
	return unit, known && IsMoment(s.Args[1])
}

func bindTruncation(s *kernel.Signature) kernel.Overload {
	t := s.Args[1]
	unit, known := literalUnit(s)
	return kernel.OnlyIf(known && s.Result.ID == column.Timestamp, kernel.Overload{Cost: calendarCost, Kernel: func(c *kernel.Call) {
		if length := unit.fixedLength(t); length > 1 && countUnits(c.Out, c.Args[1].Words, length) {
			for i := range c.Out {
				c.Out[i] *= length
			}
			return
		}
		for i, word := range c.Args[1].Words[:len(c.Out)] {
			c.Out[i] = mustTimestamp(unit.truncate(split(t, word)))
		}
	}})
}

// fixedLength returns a unit of at most a day in the words of a type, or 0 if it has no such length.
func (v interval) fixedLength(t *column.Type) int64 {
	switch {
	case v.months != 0 || v.days > 1:
		return 0
	case t.ID == column.Date:
		return v.days
	}
	return v.days*microsPerDay + v.micros
}

// countUnits divides timestamps by a length, rounding down. It reports whether all are within 70,000 years of 1970.
func countUnits(out, timestamps []int64, length int64) bool {
	const far = 1 << 61
	unit, before := numeric.ReciprocalOf(uint64(length)), far/length+1
	var excess uint64
	for i, timestamp := range timestamps[:len(out)] {
		out[i], excess = unit.Divide(timestamp+before*length)-before, excess|uint64(timestamp+far)
	}
	return excess < 2*far
}

// truncate returns the start of the unit in which a moment lies. Its divisors are constants where
// they can be, since those cost only a multiplication.
func (v interval) truncate(date, clock int64) (startDate, startClock int64) {
	switch {
	case !finiteDate(date) || v.days == 1:
		return date, 0
	case v.months == 1:
		return firstOfMonth(monthOf(date)), 0
	case v.months == 3:
		return firstOfMonth(3 * floorDivide(monthOf(date), 3)), 0
	case v.months == 12:
		return firstOfMonth(12 * yearOf(date)), 0
	case v.days == 7:
		return checkedDate(date+1-isoWeekday(date), fault.OutOfRange), 0
	}
	return date, clock - clock%v.micros
}

// bindDifference counts the boundaries of a unit between two moments.
func bindDifference(s *kernel.Signature) kernel.Overload {
	unit, known := literalUnit(s)
	t := s.Args[1]
	ordinal := func(date, clock int64) int64 {
		switch {
		case unit.months == 12:
			return yearOf(date)
		case unit.months == 3:
			return monthOf(date) / 3
		case unit.months == 1:
			return monthOf(date)
		case unit.days != 0:
			return date
		}
		return date*(microsPerDay/unit.micros) + clock/unit.micros
	}
	known = known && (unit.micros == 0 || unit.micros >= microsPerSecond)
	o := kernel.Total(func(c *kernel.Call, i int) int64 {
		startDate, startClock := split(t, c.Word(1, i))
		endDate, endClock := split(t, c.Word(2, i))
		if !finiteDate(startDate) || !finiteDate(endDate) {
			return c.Null(i)
		}
		difference := ordinal(endDate, endClock) - ordinal(startDate, startClock)
		if unit.days == 7 {
			return difference / 7
		}
		return difference
	})
	if length := unit.fixedLength(t); length > 0 {
		o.Kernel, o.Cost = fixedDifference(length, o.Kernel), 3
	}
	return kernel.OnlyIf(known && s.Args[2].ID == t.ID, o)
}

// fixedDifference takes the length of a unit, which is 1 for the days between dates.
//
//go:noinline
func fixedDifference(length int64, general kernel.Func) kernel.Func {
	finite := numeric.Bounds{Min: wide.Of(1 - infiniteDate), Max: wide.Of(infiniteDate - 1)}.Span()
	return func(c *kernel.Call) {
		starts, ends := c.Args[1].Words[:len(c.Out)], c.Args[2].Words[:len(c.Out)]
		var near bool
		if length == 1 {
			near = finite.HoldsAll(starts) && finite.HoldsAll(ends)
		} else {
			units := c.ScratchWords(len(c.Out))
			near = countUnits(units, starts, length) && countUnits(c.Out, ends, length)
			starts, ends = units, c.Out
		}
		if !near || !simd.Subtract(c.Out, ends, starts, math.MinInt64, math.MaxInt64) {
			general(c)
		}
	}
}

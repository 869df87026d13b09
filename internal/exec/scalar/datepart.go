package scalar

import (
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

var dateParts = []definition{
	{
		"year quarter month week weekofyear day dayofmonth dayofweek weekday isodow dayofyear isoyear hour minute second",
		of(anyType), bindPart,
	},
	{"epoch", of(anyType), bindEpoch},
	{"strftime", of(anyType, column.Varchar), bindDateFormat},
	{"dayname", of(anyType), bindOfMoment(func(c *Call, t time.Time) int64 { return c.Heap.PutText(t.Weekday().String()) })},
	{"monthname", of(anyType), bindOfMoment(func(c *Call, t time.Time) int64 { return c.Heap.PutText(t.Month().String()) })},
	{"last_day", of(anyType), bindOfMoment(func(_ *Call, t time.Time) int64 {
		year, month, _ := t.Date()
		return checkedDate(dateFrom(year, month+1, 0), fault.Conversion)
	})},
	{"date_trunc datetrunc", of(column.Varchar, anyType), bindTruncation},
	{"date_diff datediff", of(column.Varchar, anyType, anyType), bindDifference},
}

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

var parts = map[string]func(time.Time) int{
	"year": time.Time.Year, "day": time.Time.Day, "dayofyear": time.Time.YearDay,
	"hour": time.Time.Hour, "minute": time.Time.Minute, "second": time.Time.Second,
	"month":     func(t time.Time) int { return int(t.Month()) },
	"quarter":   func(t time.Time) int { return int(t.Month()+2) / 3 },
	"dayofweek": func(t time.Time) int { return int(t.Weekday()) },
	"isodow":    func(t time.Time) int { return int(t.Weekday()+6)%7 + 1 },
	"week":      func(t time.Time) int { _, week := t.ISOWeek(); return week },
	"isoyear":   func(t time.Time) int { year, _ := t.ISOWeek(); return year },
}

// split returns the date and the time of day of a DATE or TIMESTAMP.
func split(t *column.Type, word int64) (date, clock int64) {
	if t.ID == column.Date {
		return word, 0
	}
	return dateOf(word), clockOf(word)
}

// bindOfMoment applies f to a DATE or TIMESTAMP, to the second. The infinities give NULL.
//
//go:noinline
func bindOfMoment(f func(*Call, time.Time) int64) binding {
	return func(s *Signature) Overload {
		t := s.Args[0]
		return onlyIf(isMoment(t), fallible(func(c *Call, i int) int64 {
			date, clock := split(t, c.word(0, i))
			if !finiteDate(date) {
				return c.null(i)
			}
			return f(c, momentOf(date, clock))
		}))
	}
}

func momentOf(date, clock int64) time.Time {
	return time.Unix(date*secondsPerDay+clock/microsPerSecond, 0).UTC()
}

func bindPart(s *Signature) Overload {
	part := parts[canonicalPart(s.Name)]
	o := bindOfMoment(func(_ *Call, t time.Time) int64 { return int64(part(t)) })(s)
	o.Total = true
	return o
}

func bindEpoch(s *Signature) Overload {
	if s.Args[0].ID == column.Interval {
		return total(func(c *Call, i int) int64 {
			const daysPerMonth, secondsPerYear = 30, 365.25 * secondsPerDay
			v := intervalOf(c.word(0, i))
			seconds := v.months/12*secondsPerYear + (v.months%12*daysPerMonth+v.days)*secondsPerDay
			return column.FloatWord(float64(seconds) + float64(v.micros)/microsPerSecond)
		})
	}
	if s.Args[0].ID != column.Timestamp {
		return bindOfMoment(func(_ *Call, t time.Time) int64 { return column.FloatWord(float64(t.Unix())) })(s)
	}
	return total(func(c *Call, i int) int64 {
		if !finiteTimestamp(c.word(0, i)) {
			return c.null(i)
		}
		return column.FloatWord(float64(c.word(0, i)) / microsPerSecond)
	})
}

// literalUnit returns the unit that the first argument names.
func literalUnit(s *Signature) (interval, bool) {
	name, _ := s.literalText(0)
	unit, known := intervalUnits[canonicalPart(name)]
	return unit, known && isMoment(s.Args[1])
}

func monthsSinceYearZero(date int64) int64 {
	year, month, _ := civil(date).Date()
	return int64(year)*12 + int64(month) - 1
}

func bindTruncation(s *Signature) Overload {
	const firstMonday = 4
	unit, known := literalUnit(s)
	return onlyIf(known && s.Result.ID == column.Timestamp, fallible(func(c *Call, i int) int64 {
		date, clock := split(s.Args[1], c.word(1, i))
		switch {
		case !finiteDate(date):
		case unit.months != 0:
			months := floorDivide(monthsSinceYearZero(date), unit.months) * unit.months
			date, clock = dateFrom(0, time.Month(months+1), 1), 0
		case unit.days != 0:
			date, clock = checkedDate(floorDivide(date-firstMonday, unit.days)*unit.days+firstMonday, fault.OutOfRange), 0
		default:
			clock -= clock % unit.micros
		}
		return mustTimestamp(date, clock)
	}))
}

// bindDifference counts the boundaries of a unit between two moments.
func bindDifference(s *Signature) Overload {
	unit, known := literalUnit(s)
	t := s.Args[1]
	ordinal := func(date, clock int64) int64 {
		switch {
		case unit.months == 12:
			return int64(civil(date).Year())
		case unit.months != 0:
			return monthsSinceYearZero(date) / unit.months
		case unit.days != 0:
			return date
		}
		return date*(microsPerDay/unit.micros) + clock/unit.micros
	}
	known = known && (unit.micros == 0 || unit.micros >= microsPerSecond)
	return onlyIf(known && s.Args[2].ID == t.ID, total(func(c *Call, i int) int64 {
		startDate, startClock := split(t, c.word(1, i))
		endDate, endClock := split(t, c.word(2, i))
		if !finiteDate(startDate) || !finiteDate(endDate) {
			return c.null(i)
		}
		return (ordinal(endDate, endClock) - ordinal(startDate, startClock)) / max(unit.days, 1)
	}))
}

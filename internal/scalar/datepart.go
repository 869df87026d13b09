package scalar

import (
	"strings"
	"time"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
)

var dateParts = []definition{
	{
		"year quarter month week weekofyear day dayofmonth dayofweek weekday isodow dayofyear isoyear hour minute second",
		of(anyType), func(s *Signature) Overload { return extractPart(s, s.Name, 0) },
	},
	{"date_part datepart", of(column.Varchar, anyType), func(s *Signature) Overload {
		name, _ := s.literalText(0)
		return extractPart(s, name, 1)
	}},
	{"dayname", of(anyType), bindOfMoment(func(c *Call, t time.Time) int64 { return c.Heap.PutText(t.Weekday().String()) })},
	{"monthname", of(anyType), bindOfMoment(func(c *Call, t time.Time) int64 { return c.Heap.PutText(t.Month().String()) })},
	{"last_day", of(anyType), bindOfMoment(func(_ *Call, t time.Time) int64 {
		return checkedDate(dateFrom(t.Year(), t.Month()+1, 0), fault.Conversion)
	})},
	{"date_trunc datetrunc", of(column.Varchar, anyType), bindTruncation},
	{"date_diff datediff", of(column.Varchar, anyType, anyType), bindDifference},
}

var partAliases = map[string]string{
	"weekofyear": "week", "dayofmonth": "day", "dow": "dayofweek", "weekday": "dayofweek", "doy": "dayofyear",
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

func isMoment(t *column.Type) bool { return t.ID == column.Date || t.ID == column.Timestamp }

// split returns the date and the time of day of a DATE or TIMESTAMP.
func split(t *column.Type, word int64) (date, clock int64) {
	if t.ID == column.Date {
		return word, 0
	}
	return dateOf(word), clockOf(word)
}

// ofMoment applies f to a DATE or TIMESTAMP, to the second. The infinities give NULL.
func ofMoment(s *Signature, arg int, f func(*Call, time.Time) int64) Overload {
	t := s.Args[arg]
	return onlyIf(isMoment(t), fallible(func(c *Call, i int) int64 {
		date, clock := split(t, c.word(arg, i))
		if !finiteDate(date) {
			return c.null(i)
		}
		return f(c, time.Unix(date*secondsPerDay+clock/microsPerSecond, 0).UTC())
	}))
}

func bindOfMoment(f func(*Call, time.Time) int64) binding {
	return func(s *Signature) Overload { return ofMoment(s, 0, f) }
}

func extractPart(s *Signature, name string, arg int) Overload {
	part, floating := parts[canonicalPart(name)], s.Result.Floating()
	o := ofMoment(s, arg, func(_ *Call, t time.Time) int64 {
		if floating {
			return column.FloatWord(float64(part(t)))
		}
		return int64(part(t))
	})
	o.Total = true
	return onlyIf(part != nil, o)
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
			date, clock = floorDivide(date-firstMonday, unit.days)*unit.days+firstMonday, 0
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
		case unit.months != 0:
			return floorDivide(monthsSinceYearZero(date), unit.months)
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

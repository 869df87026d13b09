package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

const (
	microsPerDay = 86_400e6
	// calendarMicros is about 30,000 years, a tenth of what a timestamp can hold.
	calendarMicros = 1e18
)

// calendarCalls fail only on a constant that is wrong whatever the row, or at the ends of the calendar.
var calendarCalls = []string{"date_trunc", "datetrunc", "year", "quarter", "month", "week", "day", "dayofweek", "hour", "last_day"}

func isTemporal(t *column.Type) bool { return t.ID == column.Date || t.ID == column.Timestamp }

// micros returns the range of a date, a timestamp, an interval or a number of days, in microseconds.
func (f *Facts) micros(e *expr.Expr) algebra.Range {
	switch e.Type.ID {
	case column.Timestamp, column.Interval:
		return f.Range(e)
	case column.Date, column.Integer:
		return product(f.Range(e), algebra.Range{Low: microsPerDay, High: microsPerDay})
	default:
		return algebra.Unbounded
	}
}

// temporalRange bounds a cast between dates and timestamps, and one of them moved by an amount.
func (f *Facts) temporalRange(e *expr.Expr) algebra.Range {
	bounds := algebra.Range{Low: -microsPerDay, High: microsPerDay} // a cast to a date rounds
	for _, arg := range e.Args {
		moved := f.micros(arg)
		bounds = sum(bounds, moved.Hull(negated(moved)))
	}
	if e.Type.ID == column.Date {
		bounds.Low, bounds.High = bounds.Low/microsPerDay, bounds.High/microsPerDay
	}
	return bounds
}

// staysInCalendar reports whether e is a call on dates or timestamps that are too ordinary for it to fail.
func (f *Facts) staysInCalendar(e *expr.Expr) bool {
	if isTemporal(e.Type) && (e.Is("+") || e.Is("-") || e.Is(expr.Cast)) {
		return magnitude(f.micros(e)) < calendarMicros
	}
	if !slices.ContainsFunc(calendarCalls, e.Is) {
		return false
	}
	last := len(e.Args) - 1
	return (last == 0 || e.Args[0].Kind == expr.Constant) && isTemporal(e.Args[last].Type) && magnitude(f.micros(e.Args[last])) < calendarMicros
}

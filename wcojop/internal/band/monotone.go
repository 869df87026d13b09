package band

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// A slope says how the value of a call moves when one argument grows and the others stay.
type slope int

const (
	rising  slope = 1
	falling slope = -1
	// either is monotone, in a direction that depends on the other arguments.
	either slope = 0
)

// normalizedInterval is what DuckDB puts around the intervals that it compares.
const normalizedInterval = "normalized_interval"

// slopesOf returns the slope of each argument, given their extents; or nil unless the call is on this
// list. For finite arguments within their extents, each call on it
//
//   - is monotone in each argument. It may round or truncate, which keeps that;
//   - fails only if its result is out of range, and is NULL just if an argument is.
//
// So it takes its least and greatest values at corners of the extents, and if it fails at none of
// them it fails nowhere. Adding months is not on the list: it takes 30 January 23:00 past 31 January
// 01:00. A TIMESTAMPTZ is, because expr.Check admits its calendar functions only in UTC.
func slopesOf(e *expr.Expr, args []*extent) []slope {
	numbers := !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isNumber(arg.Type) })
	switch e.Name {
	case "+", "add":
		return onlyIf(len(args) == 2 && (numbers || shiftsMoment(e, 0) || shiftsMoment(e, 1)), rising, rising)
	case "-", "subtract":
		if len(args) == 1 {
			return onlyIf(numbers, falling)
		}
		ofMoments := isMoment(e.Args[0].Type) && isMoment(e.Args[1].Type)
		return onlyIf(numbers || ofMoments || shiftsMoment(e, 0), rising, falling)
	case "*", "multiply":
		if numbers {
			return []slope{args[1].sign(), args[0].sign()}
		}
	case "/", "//", "divide":
		if numbers && args[1].excludesZero() {
			return []slope{args[1].sign(), either}
		}
	case expr.Cast:
		return onlyIf(numbers && isNumber(e.Type) || isMoment(e.Args[0].Type) && isMoment(e.Type), rising)
	case "floor", "ceil", "ceiling", "trunc", "round":
		return onlyIf(numbers && len(args) == 1, rising)
	case "year", "epoch":
		return onlyIf(isMoment(e.Args[0].Type) || isElapsed(e.Args[0], args[0]), rising)
	case "day", normalizedInterval:
		return onlyIf(isElapsed(e.Args[0], args[0]), rising)
	case "date_trunc", "datetrunc":
		return onlyIf(e.Args[0].Kind == expr.Constant && isMoment(e.Args[1].Type), either, rising)
	case "date_diff", "datediff", "date_sub", "datesub": // quiver has date_sub only for units of fixed length
		return onlyIf(e.Args[0].Kind == expr.Constant && isMoment(e.Args[1].Type), either, falling, rising)
	}
	return nil
}

func onlyIf(allowed bool, slopes ...slope) []slope {
	if !allowed {
		return nil
	}
	return slopes
}

func isNumber(t *column.Type) bool { return t.Integral() || t.Floating() || t.ID == column.Decimal }

func isMoment(t *column.Type) bool {
	return t.ID == column.Date || t.ID == column.Timestamp || t.ID == column.TimestampTZ
}

// isElapsed reports whether e is the interval between two timestamps, which has no months.
func isElapsed(e *expr.Expr, known *extent) bool {
	return e.Type.ID == column.Interval && e.Is("-") && known.fromCorners
}

// shiftsMoment reports whether one of two arguments is a moment, and the other a number of days or a
// constant interval without months.
func shiftsMoment(e *expr.Expr, moment int) bool {
	shift := e.Args[1-moment]
	if !isMoment(e.Args[moment].Type) || shift.Type.ID != column.Interval {
		return e.Args[moment].Type.ID == column.Date && shift.Type.Integral()
	}
	const noMonths = "\x00\x00\x00\x00" // the first field of an interval
	return shift.Kind == expr.Constant && strings.HasPrefix(shift.Value.Bytes, noMonths)
}

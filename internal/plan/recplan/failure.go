package recplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/predicate"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// TRY hides the error of a delegated expression, so its class is told from the function that raised it.
var (
	raiseConversion = strings.Fields(`to_timestamp make_timestamp epoch_ms epoch_us timezone date_trunc date_diff date_sub age`)
	raiseOutOfRange = strings.Fields(`+ - * // % abs round`)
	raiseNothing    = strings.Fields(`TRY_CAST try_strptime || lower upper trim replace length concat strip_accents nfc_normalize struct_extract
		current_date today now get_current_timestamp transaction_timestamp current_localtimestamp epoch
		year quarter month week day dayofweek isodow dayofyear hour minute second`)
)

// untold is the ownError of a call whose class its name does not tell. The step computes such a call
// itself, or leaves the query to DuckDB.
const untold = "untold"

// ownError names the function that raises the class of error of a node itself, or "" if it has none.
func (l *lowering) ownError(e *expr.Expr) string {
	if e.Kind != expr.Call || slices.Contains(raiseNothing, e.Name) {
		return ""
	}
	alone := withOpaqueArguments(e)
	switch own := alone.Check(l.resolver.Host.Setting) == nil; {
	case own && !alone.CanFail():
		return ""
	case e.Is(expr.Cast):
		return predicate.ConversionError
	case own || raisesSeveral(e):
		return untold
	case slices.Contains(raiseConversion, e.Name) || e.Type.ID == column.TimestampTZ && (e.Is("+") || e.Is("-")):
		return predicate.ConversionError
	case e.Is("-") && e.Args[0].Type.ID == column.TimestampTZ, e.Type.ID == column.UHugeInt && (e.Is("//") || e.Is("%")):
		return predicate.InvalidInputError
	case slices.Contains(raiseOutOfRange, e.Name):
		return predicate.OutOfRangeError
	}
	return predicate.InvalidInputError
}

// withOpaqueArguments returns a call with columns in the place of the calls among its arguments.
func withOpaqueArguments(e *expr.Expr) *expr.Expr {
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if arg.Kind == expr.Call {
			args[i] = expr.NewColumn(i, arg.Type)
		}
	}
	return expr.NewCall(e.Name, e.Type, args...)
}

// raisesSeveral reports whether a call has two classes of error, or one that TRY lets through, as an
// unknown unit or time zone does.
func raisesSeveral(e *expr.Expr) bool {
	varies := func(arg int) bool { return len(e.Args[arg].Columns()) > 0 }
	switch e.Name {
	case "time_bucket":
		return true
	case "make_timestamp":
		return len(e.Args) > 1
	case "timezone", "date_trunc":
		return varies(0)
	case "date_sub":
		return varies(0) || e.Args[1].Type.ID != column.Date
	case "date_diff": // a count of microseconds can overflow
		unit := strings.ToLower(e.Args[0].Value.Bytes)
		return unit == "" || strings.HasPrefix(unit, "us") || strings.HasPrefix(unit, "micro")
	case "-": // and so can the negative of an interval
		return e.Type.ID == column.TimestampTZ && varies(1)
	}
	return false
}

// failure returns what raises the error of a delegated expression, on a row where it has failed. An
// argument that may have failed with another class is evaluated first.
func (l *lowering) failure(e *expr.Expr, scan *algebra.Scan, message *expr.Expr) *expr.Expr {
	raise, args := "", []*expr.Expr{message}
	e.Walk(func(node *expr.Expr) {
		if raise == "" || raise == untold {
			raise = l.ownError(node)
		}
	})
	if raise == "" || raise == untold {
		raise = predicate.InvalidInputError
	}
	for _, arg := range e.Args {
		if arg.Contains(func(node *expr.Expr) bool { return l.ownError(node) != "" && l.ownError(node) != raise }) {
			args = append(args, l.computed(arg, scan))
		}
	}
	return expr.NewCall(raise, e.Type, args...)
}

// computed returns e with its unsupported parts fed through a scan, as far as their errors can be told.
func (l *lowering) computed(e *expr.Expr, scan *algebra.Scan) *expr.Expr {
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		switch {
		case part.Check(l.resolver.Host.Setting) == nil:
			return part
		case l.ownError(part) == untold:
			return nil
		}
		return l.fed(part, scan)
	})
}

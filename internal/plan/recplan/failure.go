package recplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/predicate"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// TRY hides the error of a delegated expression, so its class is told from the function that raised it.
var (
	raiseConversion = strings.Fields(`CAST to_timestamp make_timestamp epoch_ms epoch_us timezone date_trunc date_diff date_sub time_bucket age`)
	raiseOutOfRange = strings.Fields(`+ - * abs round substr substring array_extract to_days to_months to_years to_hours to_minutes to_seconds`)
	raiseNothing    = strings.Fields(`TRY_CAST try_strptime || lower upper trim replace length concat strip_accents nfc_normalize struct_extract
		current_date today now get_current_timestamp transaction_timestamp current_localtimestamp epoch
		year quarter month week day dayofweek isodow dayofyear hour minute second`)
)

// ownError names the function that raises the class of error of a node itself, or "" if it has none.
func ownError(e *expr.Expr) string {
	switch {
	case e.Kind != expr.Call || slices.Contains(raiseNothing, e.Name):
		return ""
	case slices.Contains(raiseConversion, e.Name) || e.Type.ID == column.TimestampTZ && (e.Is("+") || e.Is("-")):
		return predicate.ConversionError
	case slices.Contains(raiseOutOfRange, e.Name):
		return predicate.OutOfRangeError
	}
	return predicate.InvalidInputError
}

// failure returns what raises the error of a delegated expression, on a row where it has failed. An
// argument that may have failed with another class is evaluated first.
func (l *lowering) failure(e *expr.Expr, scan *algebra.Scan, message *expr.Expr) *expr.Expr {
	raise, args := "", []*expr.Expr{message}
	e.Walk(func(node *expr.Expr) { raise = cmp.Or(raise, ownError(node)) })
	for _, arg := range e.Args {
		switch {
		case !arg.Contains(func(node *expr.Expr) bool { return ownError(node) != "" && ownError(node) != raise }):
		case arg.Check(l.resolver.Host.Setting) == nil:
			args = append(args, arg)
		default:
			args = append(args, l.fed(arg, scan))
		}
	}
	return expr.NewCall(cmp.Or(raise, predicate.InvalidInputError), e.Type, args...)
}

package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// failsItself reports whether a call may raise an error once its arguments are computed.
func failsItself(e *expr.Expr) bool {
	if e.Kind != expr.Call {
		return e.CanFail()
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if arg.Kind == expr.Call {
			args[i] = expr.NewColumn(i, arg.Type)
		}
	}
	return expr.NewCall(e.Name, e.Type, args...).CanFail()
}

func failsOnlyByOverflow(e *expr.Expr) bool {
	overflows := []string{"+", "-", "*", expr.Cast}
	return !e.Contains(func(part *expr.Expr) bool {
		return failsItself(part) && (!slices.ContainsFunc(overflows, part.Is) || part.Args[0].Type.ID == column.Varchar)
	})
}

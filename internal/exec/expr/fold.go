package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// foldedByNull are the calls that DuckDB's optimizer replaces if an argument is a constant NULL. Its
// binder has done that for other functions.
var foldedByNull = []string{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, "+", "-", "*", "//"}

// Folded returns e without the parts that can fail, but that DuckDB never evaluates because a constant
// beside them decides the result, as in x::BOOLEAN AND false and in x::INTEGER = NULL. It returns e
// itself if there are none. Like DuckDB, it leaves the body of a lambda alone.
func (e *Expr) Folded(settings Settings) *Expr {
	if e.Kind != Call {
		return e
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Folded(settings)
	}
	if !slices.Equal(args, e.Args) {
		e = NewCall(e.Name, e.Type, args...)
	}
	var decisive *Expr
	switch {
	case e.Is(And) || e.Is(Or):
		decisive = NewBool(e.Is(Or))
	case slices.Contains(foldedByNull, e.Name) && e.Contains(makesNull):
		decisive = NewNull(e.Type)
	default:
		return e
	}
	if slices.ContainsFunc(args, func(arg *Expr) bool {
		return len(arg.Columns()) == 0 && e.CanFail() && arg.AlwaysGives(decisive.Value, settings)
	}) {
		return decisive
	}
	return e
}

// makesNull finds the usual sources of a constant NULL, so that other constants need no evaluation.
func makesNull(e *Expr) bool { return e.Kind == Constant && e.Value.Null || e.Is(TryCast) || e.Is(Try) }

// AlwaysGives reports whether an expression without columns has a value that is NULL, TRUE or FALSE.
func (e *Expr) AlwaysGives(wanted column.Value, settings Settings) (gives bool) {
	if e.Kind == Constant {
		return e.Value.Null == wanted.Null && (wanted.Null || e.Value.Word == wanted.Word)
	}
	if e.Check(settings) != nil {
		return false
	}
	run := work.NewRun(&mem.Budget{}, 1)
	defer run.Close()
	return fault.Catch(func() {
		got := NewEvaluator(e, run, column.NewHeap(run.Arena, purpose)).Eval(&column.Batch{Rows: 1})
		gives = got.IsNull(0) == wanted.Null && got.Words[0] == wanted.Word
	}) == nil && gives
}

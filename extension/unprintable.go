package extension

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// DuckDB 2.0.0 cannot print the plan of a recursion with a key and a payload. Its internal error comes with
// a stack trace, whose symbols take longer to find than a small query takes to run. So such a question
// is only bound, and quiver reports that failure itself.

var unprintableFailure = binder.Failure{Type: "internal", Message: "this version of DuckDB cannot print the plan of USING KEY"}

// unprintable reports whether the text of a question shows that DuckDB would fail to print its plan.
func unprintable(question binder.Question) bool {
	wantsPlan := slices.Contains([]binder.Kind{binder.PlanApart, binder.RowTypeApart, binder.OptimizedApart}, question.Kind)
	return release.First() && wantsPlan && question.Query.IsQuery() && question.Query.Contains(func(owner *ast.Node) bool {
		return slices.ContainsFunc(owner.CTEs(), func(cte ast.CTE) bool {
			return hasPayload(cte) && isRead(cte, cte.Query().Right()) && isRead(cte, owner)
		})
	})
}

func hasPayload(cte ast.CTE) bool {
	keys := cte.Query().KeyTargets()
	isAggregate := func(key *ast.Node) bool { return key.Class() == ast.ClassFunction }
	width := max(len(cte.Columns()), len(cte.Query().Left().SelectList()))
	return len(keys) > 0 && (width > len(keys) || slices.ContainsFunc(keys, isAggregate))
}

// isRead reports whether a query names a CTE, other than inside that CTE's definition.
func isRead(cte ast.CTE, query *ast.Node) (read bool) {
	query.Walk(func(n *ast.Node) bool {
		read = read || n.IsTable(ast.TableBase) && ast.SameName(n.Name(), cte.Name)
		return !read && n != cte.Definition
	})
	return read
}

// boundOnly returns a query that binds another, and leaves it out of the plan.
func (j *job) boundOnly(query *ast.Node) *ast.Node {
	return ast.Select(nil, ast.Call(afterFunction, ast.Exists(query), j.tokenNode()))
}

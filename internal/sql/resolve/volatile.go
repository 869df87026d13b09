package resolve

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// mayBeVolatile asks DuckDB whether a query calls a volatile function, be it a client's, or in a view or
// macro. DuckDB refuses to repeat such an expression for its alias, and so never reaches the last column of
//
//	SELECT EXISTS (query) AS alias, missing_column WHERE alias
func (s *Resolver) mayBeVolatile(query *ast.Node) bool {
	const alias, missing = "quiver_alias", "quiver_missing_column"
	question := ast.Select(nil, ast.Exists(query).As(alias), ast.Column(missing)).WithWhere(ast.Column(alias))
	failure := s.await(s.enqueue(binder.PlanApart, question)).Failure
	return failure == nil || !strings.Contains(failure.Message, missing)
}

// markVolatile completes an answer whose plan calls functions that are not DuckDB's own.
func (s *Resolver) markVolatile(r *request) {
	if !r.marked {
		r.marked = true
		if r.answer.Plan.Contains(bound.IsForeignCall) && s.mayBeVolatile(r.question.Query) {
			r.answer.Plan = bound.MarkVolatile(r.answer.Plan)
		}
	}
}

// hasVolatileArgument reports whether a table function in a tree may get other arguments each time
// that it is bound. It judges each call alone, and passes over those that read a column.
func (s *Resolver) hasVolatileArgument(tree *ast.Node) bool {
	var calls []*ast.Node
	tree.Walk(func(n *ast.Node) bool {
		if n.IsTable(ast.TableCall) {
			calls = append(calls, computingCalls(n)...)
		}
		return true
	})
	calls = slices.DeleteFunc(calls, func(call *ast.Node) bool {
		return call.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassColumn })
	})
	return len(calls) > 0 && s.mayBeVolatile(ast.Select(nil, calls...))
}

// hasCalls reports whether a tree computes anything, by a function or an operator.
func hasCalls(tree *ast.Node) bool {
	return len(computingCalls(tree)) > 0 || tree.Contains((*ast.Node).IsOperator)
}

// constructors are the functions that the parser writes for [...], {...} and (..., ...).
var constructors = []string{"list_value", "struct_pack", "row"}

// computingCalls returns the scalar, aggregate and window calls in a tree, without operators and constructors.
func computingCalls(tree *ast.Node) []*ast.Node {
	var calls []*ast.Node
	inFrom := map[*ast.Node]bool{}
	tree.Walk(func(n *ast.Node) bool {
		if n.IsTable(ast.TableCall) {
			inFrom[n.Function()] = true
		}
		if n.Class() == ast.ClassWindow || n.IsNamedCall() && !inFrom[n] && !slices.Contains(constructors, n.Name()) {
			calls = append(calls, n.As(""))
		}
		return true
	})
	return calls
}

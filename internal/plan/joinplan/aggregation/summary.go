// Package aggregation moves a SELECT's GROUP BY, aggregates and DISTINCT into its join, so that the
// rows of the join need not be listed.
//
// The operator returns one row for several rows of the join that agree in all the columns that
// DuckDB still reads. No result can tell, provided that all of this holds:
//
//  1. Every aggregate of the SELECT is known, and nothing in it is volatile (summary.go). Nothing
//     else can see how often a row occurs.
//  2. Each aggregate ignores duplicates, or is put together from partial results (call.go). The
//     partial results skip NULL, so FILTER may become a NULL argument.
//  3. Rows are merged only if their keys are identical, not merely equal (keys.go). Floats and
//     collated text are grouped by DuckDB.
//  4. What is evaluated or added up before the join cannot raise an error, as it also sees rows that
//     join nothing (argument.go), unless a guard raises just the right errors (placement.go).
//  5. Over a LEFT JOIN, what is evaluated before the join is NULL for a row without a match, or is
//     summed and is 0 there.
//
// Whatever else an aggregate takes is evaluated on the rows of the join. Only the rounding of a sum
// of floats, which SQL leaves open, and the last bit of an average can differ.
package aggregation

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Summary is what a SELECT wants of its join when it has GROUP BY, aggregates or DISTINCT.
type Summary struct {
	*block.Block
	request *typing.Request
	upper   *ast.Node
	calls   []*call
	// expressionKeys are the grouping keys that are expressions, with a part that reads one relation.
	expressionKeys []expressionKey
	// wholePlan is the bound plan of the SELECT, if only that can show what its functions are.
	wholePlan resolve.Future[binder.Answer]
	// subqueries are those outside WHERE. An aggregate in one that is correlated may be this SELECT's.
	subqueries []resolve.Future[*binder.RowType]
}

// IsCall reports whether a node calls a function with the name of one of DuckDB's aggregates.
func IsCall(n *ast.Node) bool {
	return n.Class() == ast.ClassFunction && agg.IsAggregate(ast.Fold(n.Name()))
}

// Calls returns the calls of aggregates that a SELECT has, outside its subqueries.
func Calls(node *ast.Node) []*ast.Node {
	var calls []*ast.Node
	walkResults(node, func(n *ast.Node) bool {
		if IsCall(n) {
			calls = append(calls, n)
		}
		return !IsCall(n)
	})
	return calls
}

// Summarizes reports whether a SELECT has GROUP BY, aggregates or DISTINCT.
func Summarizes(node *ast.Node) bool {
	return node.HasGroupBy() || node.Modifier(ast.ModifierDistinct).IsPlainDistinct() || len(Calls(node)) > 0
}

// MayMergeRows reports whether a SELECT, going by its text, needs less than each row of its FROM clause.
func MayMergeRows(node *ast.Node) bool {
	return Summarizes(node) && seq.All(Calls(node), func(call *ast.Node) bool {
		properties, _ := agg.Lookup(ast.Fold(call.Name()), len(call.Arguments()))
		return call.HasDistinctArguments() || properties.DuplicateInsensitive || properties.Decomposable()
	})
}

// walkResults visits the expressions in the select list and the later clauses, outside subqueries.
func walkResults(node *ast.Node, visit func(*ast.Node) bool) {
	for _, clause := range append(block.LaterClauses(node), node.SelectList()...) {
		clause.Walk(func(n *ast.Node) bool { return visit(n) && !n.IsQuery() })
	}
}

// Ask queues what has to be known to avoid listing the rows that the upper part of a SELECT reads.
// It returns nil if they are needed.
func Ask(b *block.Block, upper *ast.Node) *Summary {
	if !MayMergeRows(upper) {
		return nil
	}
	s := &Summary{Block: b, request: typing.NewRequest(b), upper: upper}
	for _, written := range Calls(upper) {
		resolved := b.Scope.Resolve(written)
		if resolved == nil {
			return nil
		}
		s.calls = append(s.calls, newCall(s, written, resolved))
	}
	// GROUP BY ALL does nothing if it finds no key and no aggregate.
	if upper.GroupsByAll() && len(s.calls) == 0 && len(b.Reads(upper.SelectList()...)) == 0 {
		return nil
	}
	if s.mayHideFunctions() {
		stubbed, err := b.Resolver.Stubbed(marked(b.Select), nil)
		if err != nil {
			return nil
		}
		s.wholePlan = b.Resolver.Ask(binder.PlanApart, stubbed)
	}
	s.askSubqueries()
	s.askExpressionKeys()
	s.request.Send()
	return s
}

// mayHideFunctions reports whether the SELECT has anything, outside the arguments of its aggregates,
// in which a further aggregate or a volatile function could be.
func (s *Summary) mayHideFunctions() bool {
	mayHide := func(n *ast.Node) bool { return n.IsQuery() || n.IsNamedCall() || n.Class() == ast.ClassWindow }
	found := len(s.Unresolved) > 0 || ast.AnyContains(s.upper.GroupKeys(), mayHide)
	walkResults(s.upper, func(n *ast.Node) bool {
		found = found || !IsCall(n) && mayHide(n)
		return !IsCall(n)
	})
	return found
}

func (s *Summary) askSubqueries() {
	walkResults(s.upper, func(n *ast.Node) bool {
		if n.IsQuery() {
			s.subqueries = append(s.subqueries, s.Resolver.RowType(n))
		}
		return true
	})
}

// receive waits for the answers. It reports whether the calls are all the aggregates of the SELECT,
// and nothing in it depends on how often it is evaluated.
func (s *Summary) receive() bool {
	if s.request.Receive() != nil {
		return false
	}
	for _, c := range s.calls {
		c.receive()
	}
	isUncorrelated := func(rowType resolve.Future[*binder.RowType]) bool {
		_, err := rowType()
		return err == nil
	}
	if !seq.All(s.calls, (*call).isRepeatable) || !seq.All(s.subqueries, isUncorrelated) {
		return false
	}
	if s.wholePlan == nil {
		return true
	}
	plan, err := typing.AwaitPlan(s.wholePlan)
	return err == nil && plan.Unrepeatable == "" && s.showsAllAggregates(plan)
}

// showsAllAggregates reports whether the SELECT's plan has no aggregate that its text does not name.
func (s *Summary) showsAllAggregates(plan *bound.Plan) bool {
	if !s.aggregates() {
		hidden := false
		plan.Root.Walk(func(o *bound.Operator) { hidden = hidden || o.Kind == bound.GroupBy || o.Kind == bound.Window })
		return !hidden
	}
	o := plan.Root
	for o.Kind != bound.GroupBy && len(o.Children) > 0 {
		if o.Kind == bound.CTE {
			o = o.Children[1]
		} else {
			o = o.Children[0]
		}
	}
	return o.Kind == bound.GroupBy && seq.All(o.Aggregates, isMarked)
}

// mark tells, in a bound plan, the aggregates that the SELECT names from those that a macro or an
// unknown name stands for.
const mark = "quiver_named_aggregate"

func marked(node *ast.Node) *ast.Node {
	calls := map[*ast.Node]*ast.Node{}
	for _, call := range Calls(node) {
		calls[call] = call.WithFilter(ast.And(ast.Operator(ast.IsNotNull, ast.String(mark)), call.Filter()))
	}
	return node.Replace(calls)
}

func isMarked(call expr.Aggregate) bool {
	return call.Filter != nil && call.Filter.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Constant && e.Value.Bytes == mark })
}

// aggregates reports whether the SELECT aggregates, rather than only having DISTINCT.
func (s *Summary) aggregates() bool { return len(s.calls) > 0 || s.upper.HasGroupBy() }

func hasVolatile(conditions []*typing.Condition) bool {
	return slices.ContainsFunc(conditions, func(c *typing.Condition) bool { return c.Volatile })
}

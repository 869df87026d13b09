package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// summary is what a SELECT wants of its join when it has GROUP BY, aggregates or DISTINCT, so that
// the rows need not be listed.
type summary struct {
	*inquiry
	upper *ast.Node
	calls []*call
	// whole is the bound plan of the SELECT, if only that can show what its functions are.
	whole resolve.Future[binder.Answer]
	// subqueries are those outside WHERE. An aggregate in one that is not closed may be this SELECT's.
	subqueries []resolve.Future[*binder.RowType]
}

// summarizes reports whether a SELECT may need less than all the rows of its FROM clause.
func summarizes(node *ast.Node) (found bool) {
	walkResults(node, func(n *ast.Node) bool {
		found = found || isAggregate(n)
		return !found
	})
	return found || grouped(node) || distinct(node)
}

// askSummary queues what has to be known to avoid listing rows. It returns nil if they are needed.
func (b *block) askSummary(upper *ast.Node) *summary {
	if !summarizes(upper) {
		return nil
	}
	s := &summary{inquiry: &inquiry{block: b}, upper: upper}
	resolved, opaque := true, len(b.unresolved) > 0
	walkResults(upper, func(n *ast.Node) bool {
		switch {
		case isAggregate(n):
			c := &call{written: n, resolved: b.scope.resolve(n), at: -1}
			s.calls, resolved = append(s.calls, c), resolved && c.resolved != nil
			return false
		case n.IsQuery():
			s.subqueries, opaque = append(s.subqueries, b.resolver.RowType(n)), true
		case n.Class() == ast.ClassWindow || isNamedCall(n):
			opaque = true
		}
		return true
	})
	// GROUP BY ALL does nothing if it finds no key and no aggregate.
	isField := func(item *ast.Node) bool { return b.scope.plain(item) != nil }
	if !resolved || groupsByAll(upper) && len(s.calls) == 0 && !slices.ContainsFunc(upper.SelectList(), isField) {
		return nil
	}
	if opaque || upper.Get("group_expressions").Contains(func(n *ast.Node) bool { return n.IsQuery() || isNamedCall(n) }) {
		stubbed, err := b.resolver.Stubbed(marked(b.node), nil)
		if err != nil {
			return nil
		}
		s.whole = b.resolver.Ask(binder.PlanApart, stubbed)
	}
	for _, c := range s.calls {
		c.ask(s.inquiry)
	}
	s.send()
	return s
}

// understood reports whether the calls are all the aggregates of the SELECT, and nothing in it
// depends on how often it is evaluated.
func (s *summary) understood() bool {
	if s.receive() != nil || !all(s.calls, func(c *call) bool { return c.receive(s.inquiry) }) {
		return false
	}
	for _, rowType := range s.subqueries {
		if _, err := rowType(); err != nil {
			return false
		}
	}
	if s.whole == nil {
		return true
	}
	plan, err := decodePlan(s.whole)
	return err == nil && plan.Unrepeatable == "" && s.showsAllAggregates(plan)
}

// showsAllAggregates reports whether the SELECT's plan has no aggregate that its text does not name.
func (s *summary) showsAllAggregates(plan *bound.Plan) bool {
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
	return o.Kind == bound.GroupBy && all(o.Aggregates, isMarked)
}

// mark tells, in a bound plan, the aggregates that the SELECT names from those that a macro or an
// unknown name stands for.
const mark = "quiver_named_aggregate"

func marked(node *ast.Node) *ast.Node {
	calls := map[*ast.Node]*ast.Node{}
	walkResults(node, func(n *ast.Node) bool {
		if isAggregate(n) {
			calls[n] = n.With("filter", ast.And(ast.Operator(ast.IsNotNull, ast.String(mark)), n.Get("filter")))
		}
		return calls[n] == nil
	})
	return node.Replace(calls)
}

func isMarked(call expr.Aggregate) bool {
	return call.Filter != nil && call.Filter.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Constant && e.Value.Bytes == mark })
}

// aggregates reports whether the SELECT aggregates, rather than only having DISTINCT.
func (s *summary) aggregates() bool { return len(s.calls) > 0 || grouped(s.upper) }

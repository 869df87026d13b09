package normalize

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/choice"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// PushFilters returns the query with each filter on the result of a join repeated in that join, where it
// reaches the scans. DuckDB's optimizer does the same, but cannot see through the operator.
//
//	FROM (SELECT a.k, count(*) FROM a JOIN b ... GROUP BY a.k) WHERE k = 7
//	FROM (SELECT a.k, count(*) FROM a JOIN b ... WHERE a.k = 7 GROUP BY a.k) WHERE k = 7
//
// No result can tell, for these reasons:
//
//  1. The SELECT reads the join by an inner join, and the filter neither fails nor is volatile. A CTE is
//     copied to that place, since a macro may read it too.
//  2. The filter reads only items that are plain columns, whose equal values are identical. If the join
//     is grouped they are its keys, so a group passes or fails as a whole.
//  3. Nothing in the join's SELECT compares one of its rows or groups with another: it has no window,
//     grouping sets, LIMIT or DISTINCT ON.
func PushFilters(q *block.Query, chooser *choice.Chooser) *ast.Node {
	filters := map[*ast.Node]*filtered{}
	for _, s := range q.Resolver.Selects {
		gains := func(table *ast.Node) bool {
			body := q.Body(table)
			return q.Inlinable(table) == nil && admitsFilters(q, body) && mayBeFiltered(body, s.Node) && chooser.MayTake(body)
		}
		if s.Node.Where() != nil && !s.InStep && slices.ContainsFunc(s.Node.From().JoinedTables(), gains) {
			unlessRefused(func() { collectFilters(q.FlattenAlone(s.Node), filters) })
		}
	}
	var addFilters func(*ast.Node) *ast.Node
	addFilters = func(n *ast.Node) *ast.Node {
		f := filters[n]
		if f == nil {
			return nil
		}
		body := q.Body(n).RewriteBelow(addFilters)
		names := seq.Map(f.relation.RowType.Columns, func(c binder.Column) string { return c.Name })
		alias := resolve.Alias(n)
		if alias == "" {
			names = nil // it is a subquery, and has none
		}
		return ast.Derived(body.WithWhere(body.Where(), ast.And(f.conditions...))).As(alias).WithColumnAliases(names...)
	}
	return q.Resolver.Query.Rewrite(addFilters)
}

// filtered is a subquery or CTE, and the conditions that its own WHERE is to get.
type filtered struct {
	relation   *block.Relation
	conditions []*ast.Node
}

func admitsFilters(q *block.Query, body *ast.Node) bool {
	if body == nil || q.Size(body) < 2 || body.HasGroupingSets() || body.Qualify() != nil || body.Sample() != nil {
		return false
	}
	comparesRows := func(modifier *ast.Node) bool {
		return modifier.Type() != ast.ModifierOrder && !modifier.IsPlainDistinct()
	}
	return !slices.ContainsFunc(body.Modifiers(), comparesRows) &&
		!ast.AnyContains(body.SelectList(), func(n *ast.Node) bool { return n.Class() == ast.ClassWindow })
}

// mayBeFiltered guesses from names whether a SELECT has a filter on a plain column of a subquery.
func mayBeFiltered(body, outer *ast.Node) bool {
	isAggregate := func(n *ast.Node) bool {
		return block.IsColumn(n) && slices.ContainsFunc(body.SelectList(), func(item *ast.Node) bool {
			return ast.SameName(item.Alias(), n.Name()) && item.Contains(aggregation.IsCall)
		})
	}
	return slices.ContainsFunc(outer.Where().Conjuncts(), func(conjunct *ast.Node) bool {
		comparesColumns := block.IsColumn(conjunct.Left()) && block.IsColumn(conjunct.Right())
		return !comparesColumns && !conjunct.Contains(isAggregate) && !conjunct.Contains((*ast.Node).IsQuery)
	})
}

// collectFilters adds the filters of a block's subqueries to a map from their table references.
func collectFilters(b *block.Block, filters map[*ast.Node]*filtered) {
	classified := typing.Classify(b)()
	for _, written := range b.Conditions {
		filter := classified[written].Filter
		if filter == nil || filter.Relation == nil || filter.Fallible || written.HasSubquery || !filter.Relation.IsInner() {
			continue
		}
		r := filter.Relation
		if !admitsFilters(b.Query, b.Body(r.Table)) {
			continue
		}
		unlessRefused(func() {
			condition := filterInside(b, *filter, b.FlattenAlone(b.Body(r.Table)))
			if filters[r.Table] == nil {
				filters[r.Table] = &filtered{relation: r}
			}
			filters[r.Table].conditions = append(filters[r.Table].conditions, condition)
		})
	}
}

// filterInside returns a filter on a subquery as a condition of that subquery's own WHERE.
func filterInside(outer *block.Block, filter block.Value, inner *block.Block) *ast.Node {
	if hidesWindowOrVolatile(inner) {
		fault.Refuse("a window or a volatile function")
	}
	items := itemsOf(inner)
	return substituted(outer, filter.Node, func(position int) *ast.Node {
		if len(items) != len(filter.Relation.RowType.Columns) {
			fault.Refuse("an item that gives several columns")
		}
		e := inner.Scope.Plain(items[position])
		if e == nil || !inner.Groupable(e.Field.Column().Type) {
			fault.Refuse("a filter on a computed item")
		}
		return items[position]
	})
}

// hidesWindowOrVolatile looks into the bound plan of a SELECT that calls functions, which may be macros.
func hidesWindowOrVolatile(b *block.Block) (found bool) {
	if !ast.AnyContains(b.Select.SelectList(), (*ast.Node).IsNamedCall) {
		return false
	}
	stubbed, err := b.Resolver.Stubbed(b.Select, nil)
	fault.Check(err)
	plan, err := typing.AwaitPlan(b.Resolver.Ask(binder.PlanApart, stubbed))
	fault.Check(err)
	plan.Root.Walk(func(o *bound.Operator) { found = found || o.Kind == bound.Window })
	return found || plan.Unrepeatable != ""
}

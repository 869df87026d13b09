package normalize

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/choice"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// PushAggregates returns the query with partial aggregates in the joins under each aggregation: in each
// branch of a UNION ALL, or in a subquery that computes expressions.
//
//	SELECT k, count(*) FROM (SELECT a.k FROM a JOIN b ... UNION ALL ...) GROUP BY k
//	SELECT k, sum(n) FROM (SELECT a.k, count(*) AS n FROM a JOIN b ... GROUP BY 1 UNION ALL ...) GROUP BY k
//
// Package aggregation says which aggregates can be split. Beyond that, no result can tell because:
//
//  1. The subquery is the only table of the aggregation, and nothing else reads it.
//  2. An item takes the place of its column only if it is a scalar expression and not volatile. It is
//     cast to the column's type, so a literal does not adapt to its new place.
//  3. The conditions of the aggregation move along, so nothing is aggregated that they reject. They cannot
//     fail, which is when DuckDB too moves them into the subquery.
func PushAggregates(q *block.Query, chooser *choice.Chooser) *ast.Node {
	for _, s := range q.Resolver.Selects {
		if q.Size(s.Node) != 1 || !aggregation.MayMergeRows(s.Node) {
			continue
		}
		gains := func(branch *ast.Node) bool { return listsJoin(q, branch) && chooser.MayTakeAggregated(branch, s.Node) }
		if slices.ContainsFunc(branchesOf(q.Body(onlyTable(q, s.Node))), gains) {
			unlessRefused(func() {
				q.CheckReplaceable(s)
				pushAggregates(q.Flatten(s.Node))
			})
		}
	}
	return q.Result()
}

// onlyTable returns the one relation of a SELECT.
func onlyTable(q *block.Query, node *ast.Node) *ast.Node {
	if body := q.Inlinable(node.From()); body != nil {
		return onlyTable(q, body)
	}
	return node.From()
}

func branchesOf(body *ast.Node) []*ast.Node {
	if body.IsUnionAll() && len(body.Modifiers()) == 0 {
		return body.Children()
	}
	return []*ast.Node{body}
}

// listsJoin reports whether a query is a SELECT with a row for each row of a join.
func listsJoin(q *block.Query, query *ast.Node) bool {
	return query != nil && q.Size(query) > 1 && block.OnlySelects(query.WithCTEs()) && len(query.Modifiers()) == 0 &&
		!aggregation.Summarizes(query)
}

// pushdown is an aggregation that moves into the branches of its subquery.
type pushdown struct {
	outer    *block.Block
	subquery *block.Relation
	split    *aggregation.Split
}

func pushAggregates(b *block.Block) {
	if len(b.Unresolved) > 0 {
		fault.Refuse("a condition that cannot move")
	}
	p := pushdown{outer: b, subquery: b.Relations[0]}
	body := b.Body(p.subquery.Table)
	names, classify, summary := b.AskNames(), typing.Classify(b), aggregation.Ask(b, b.Upper())
	asked := seq.Map(branchesOf(body), p.askSource)
	for written, c := range classify() {
		if c.Fallible || c.Volatile || written.HasSubquery {
			fault.Refuse("a condition that cannot move")
		}
	}
	p.split = summary.Split()
	if p.split == nil {
		fault.Refuse("an aggregate that needs every row")
	}
	rows := ast.UnionAll(seq.Map(asked, func(answer func() source) *ast.Node { return p.aggregated(answer()) })...)
	if body.IsUnionAll() && len(branchesOf(body)) > 1 {
		rows = rows.Under(body.WithClause())
	}
	columnNames := names()
	b.Replace(func() *ast.Node { return p.split.Consumer.Over(b.Rewritten(rows), columnNames) })
}

// source is a branch as a SELECT whose list may be changed, and the items that give its columns there.
type source struct {
	query   *ast.Node
	items   []*ast.Node
	columns []binder.Column
}

// askSource queues the questions about a branch. One that is no plain join becomes a subquery.
func (p pushdown) askSource(branch *ast.Node) func() source {
	q := p.outer.Query
	rowType := q.Resolver.RowType(branch)
	var open func() []*ast.Node
	if listsJoin(q, branch) {
		open = askItems(q.FlattenAlone(branch))
	}
	return func() source {
		known, err := rowType()
		fault.Check(err)
		if open != nil {
			return source{branch, open(), known.Columns}
		}
		var names []string
		for position := range known.Columns {
			names = append(names, graph.ColumnName(position))
		}
		items := seq.Map(names, func(name string) *ast.Node { return ast.Column(name) })
		return source{resolve.Named(branch, names), items, known.Columns}
	}
}

// askItems returns a function that gives the select list of a block, and refuses it unless each item
// is a scalar expression that may be repeated or left out.
func askItems(b *block.Block) func() []*ast.Node {
	if ast.AnyContains(b.Unresolved, b.IsAlias) {
		fault.Refuse("a condition on an item by its alias")
	}
	items, request := itemsOf(b), typing.NewRequest(b)
	var tickets []typing.Ticket
	for _, item := range items {
		resolved := b.Scope.Resolve(item)
		if resolved == nil {
			fault.Refuse("an item that reads more than the columns of its join")
		}
		if !block.IsColumn(item) && item.Class() != ast.ClassConstant {
			tickets = append(tickets, request.AddScalar(resolved))
		}
	}
	request.Send()
	return func() []*ast.Node {
		fault.Check(request.Receive()) // which fails for an aggregate, a window or UNNEST, also in a macro
		if slices.ContainsFunc(tickets, func(ticket typing.Ticket) bool { return typing.IsVolatile(request.Scalar(ticket).Expr) }) {
			fault.Refuse("a volatile item")
		}
		return items
	}
}

// aggregated returns a branch with the first stage of the aggregation in it.
func (p pushdown) aggregated(s source) *ast.Node {
	inBranch := func(resolved *ast.Node) *ast.Node {
		return substituted(p.outer, resolved, func(position int) *ast.Node { return p.typedItem(s, position) })
	}
	var list, keys []*ast.Node
	for _, e := range p.split.Consumer.Entries {
		list = append(list, inBranch(e.Field.Value().Node).As(p.outer.ColumnName(e)))
		keys = append(keys, ast.Integer(int64(len(list))))
	}
	for i, partial := range p.split.Partials {
		list = append(list, inBranch(partial).As(aggregation.ColumnName(i)))
	}
	conditions := seq.Map(p.outer.Conditions, func(c *block.Condition) *ast.Node { return inBranch(c.Node) })
	query := s.query.WithWhere(s.query.Where(), ast.And(conditions...)).WithGroupBy(keys...)
	if keys == nil {
		// Without keys even an empty branch would give a row.
		rows := ast.Builtin("count_star")
		list = append(list, rows.As("quiver_rows"))
		query = query.WithHaving(ast.Compare(ast.Greater, rows, ast.Integer(0)))
	}
	return query.WithSelectList(list...)
}

// typedItem returns an item of a branch with the type that its column has in the subquery.
func (p pushdown) typedItem(s source, position int) *ast.Node {
	item, own, wanted := s.items[position], s.columns[position].Type, p.subquery.RowType.Columns[position].Type
	if own.Equal(wanted) && item.Class() != ast.ClassConstant {
		return item
	}
	if !block.HasPlainName(wanted) || own.Collation != "" {
		fault.Refuse("a column whose type differs between the branches")
	}
	return ast.Cast(item, ast.TypeOf(wanted))
}

package aggregation

import (
	"maps"
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Result is what the operator returns, and the upper part of the SELECT that goes with it.
type Result struct {
	Form       wcojop.Form
	Aggregates []Aggregate
	// Passes are the columns of DISTINCT aggregates, if there are several. Each is grouped by in a pass of its own.
	Passes   []block.Field
	Consumer block.Consumer
	// FinishedByDuckDB says that the upper part aggregates what the operator returns.
	FinishedByDuckDB bool
}

// Add makes an aggregate a column of the result, and returns that as the upper part reads it.
func (r *Result) Add(a Aggregate) *ast.Node {
	return ast.Column(block.JoinAlias, ColumnName(seq.AddFunc(&r.Aggregates, a, a.same)))
}

// Expressions returns the arguments that are evaluated on the rows of the join.
func (r *Result) Expressions() []typing.Expression {
	expressions := seq.Map(r.Aggregates, func(a Aggregate) typing.Expression { return a.OnJoinedRows })
	return seq.Filter(expressions, func(e typing.Expression) bool { return e.Expr != nil })
}

// FedArguments returns the arguments that are aggregated before the join.
func (r *Result) FedArguments() []block.Value {
	fed := seq.Filter(r.Aggregates, func(a Aggregate) bool { return a.Function != nil && a.OnJoinedRows.Expr == nil })
	return seq.Map(fed, func(a Aggregate) block.Value { return a.Value })
}

// ColumnName returns the name of one of the Aggregates in generated SQL.
func ColumnName(position int) string { return "quiver_aggregate_" + strconv.Itoa(position) }

// Plan chooses how much of a summary, which may be nil, the operator computes.
func Plan(s *Summary, g *graph.Graph, upper *ast.Node) *Result {
	if s != nil && !hasVolatile(g.DeferredConditions) && s.receive() {
		p := s.newPlacement(g)
		s.computeColumns(p.feedsKey)
		if groups := s.planGroups(p); groups != nil {
			return groups
		}
		if partial := s.planPartial(p); partial != nil {
			return partial
		}
	}
	return &Result{Form: wcojop.Rows, Consumer: g.Consume(upper), FinishedByDuckDB: Summarizes(upper)}
}

// planGroups leaves DuckDB no grouping to do. It returns nil unless the operator can tell the keys
// apart and compute every aggregate.
func (s *Summary) planGroups(p placement) *Result {
	keys, ok := s.keyColumns()
	if !ok || !p.Complete() || s.upper.Contains(func(n *ast.Node) bool { return n.Type() == ast.Grouping }) {
		return nil
	}
	result := &Result{Form: wcojop.Groups}
	columns := map[*ast.Node]*ast.Node{}
	for _, c := range s.calls {
		aggregate, ok := c.inOperator(p, true)
		if !ok {
			aggregate, ok = s.distinctCount(c, p, keys)
		}
		if !ok {
			return nil
		}
		columns[c.written] = result.columnFor(p.Block, aggregate).As(c.written.Alias())
	}
	upper := s.upper.Replace(columns)
	read := upper.SelectList()
	if s.aggregates() {
		upper = upper.WithGroupBy().WithHaving(nil).WithWhere(upper.Having(), s.hasRows(result, keys))
	} else {
		read = append(read, block.LaterClauses(upper)...)
		upper = upper.WithModifiers(slices.DeleteFunc(slices.Clone(upper.Modifiers()), (*ast.Node).IsPlainDistinct)...)
	}
	if !containsAll(keys, s.Reads(read...)) {
		return nil
	}
	result.Consumer = s.ConsumeOnly(upper, keys)
	return result
}

// hasRows returns the condition that the join is not empty, if the SELECT groups only by constants.
// It has no group then, while the operator, with no key, returns one.
func (s *Summary) hasRows(result *Result, keys []*block.Entry) *ast.Node {
	if len(keys) > 0 || len(s.upper.GroupKeys()) == 0 {
		return nil
	}
	return ast.Compare(ast.Greater, result.Add(RowCount), ast.Integer(0))
}

// planPartial has DuckDB finish each aggregate from partial results. It returns nil if one needs every row.
func (s *Summary) planPartial(p placement) *Result {
	result := &Result{Form: wcojop.Partial, FinishedByDuckDB: true}
	finishers := map[*ast.Node]*ast.Node{}
	for _, c := range s.calls {
		finisher := c.finisher(p, result)
		if finisher == nil {
			return nil
		}
		finishers[c.written] = finisher.As(c.written.Alias())
	}
	if columns := s.distinctColumns(finishers); columns != nil && p.Complete() {
		result.Form = wcojop.Groups
		if len(columns) > 1 {
			result.Passes = columns
		}
		for written, finisher := range finishers {
			finishers[written] = finisher.WithoutDistinctArguments()
		}
	}
	result.Consumer = s.finishedBy(finishers)
	return result
}

// finisher returns what DuckDB computes in the call's place over partial rows, or nil if it needs them all.
func (c *call) finisher(p placement, result *Result) *ast.Node {
	var filter *ast.Node
	aggregate, ok := c.inOperator(p, true)
	if !ok && c.bound.Filter != nil {
		// FILTER can also stay in DuckDB, at the price of more rows.
		filter = c.written.Filter()
		aggregate, ok = c.inOperator(p, false)
	}
	switch {
	case ok:
		return c.combined(operatorPartials{p.Block, result, aggregate}, filter)
	case c.ignoresDuplicates():
		return c.written
	}
	return nil
}

// finishedBy returns the upper part with other expressions in the place of its calls.
func (s *Summary) finishedBy(finishers map[*ast.Node]*ast.Node) block.Consumer {
	upper := s.upper.Replace(finishers)
	if !s.aggregates() {
		return s.Consume(upper)
	}
	inOrder := seq.Map(s.calls, func(c *call) *ast.Node { return finishers[c.written] })
	implied := seq.Map(s.impliedKeys(), s.Scope.Reference)
	return s.ConsumeOnly(upper, s.Reads(slices.Concat(inOrder, upper.SelectList(), upper.GroupKeys(), s.Unresolved, implied)...))
}

// distinctColumns returns the columns of the DISTINCT aggregates, if nothing else but the keys is
// needed to finish. The operator can then group by each of them too, and DISTINCT can go.
func (s *Summary) distinctColumns(finishers map[*ast.Node]*ast.Node) []block.Field {
	keys, ok := s.keyColumns()
	if !ok {
		return nil
	}
	var columns []block.Field
	rest, ignoreNulls := maps.Clone(finishers), true
	for _, c := range seq.Filter(s.calls, func(c *call) bool { return c.bound.Distinct }) {
		if !c.takesDistinctValuesAsTheyAre() {
			return nil
		}
		e := s.Scope.Plain(c.written.Arguments()[0])
		if e == nil || !s.Groupable(e.Field.Column().Type) {
			return nil
		}
		seq.Add(&columns, e.Field)
		rest[c.written] = c.written.WithArguments()
		ignoreNulls = ignoreNulls && c.properties.IgnoresNulls
	}
	// Of several columns, each is NULL in the groups of the others, and only its aggregates may read it.
	isKey := func(f block.Field) bool {
		return slices.ContainsFunc(keys, func(key *block.Entry) bool { return key.Field == f })
	}
	if len(columns) > 1 && (!ignoreNulls || slices.ContainsFunc(columns, isKey)) {
		return nil
	}
	read := s.Reads(append(slices.Collect(maps.Values(rest)), s.upper.Replace(rest).SelectList()...)...)
	if !seq.All(read, func(e *block.Entry) bool { return isKey(e.Field) || slices.Equal(columns, []block.Field{e.Field}) }) {
		return nil
	}
	return columns
}

package choice

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// A view or subquery may compute a column that fails on some rows, such as a cast of text, and so may
// the join itself. DuckDB escapes the error where it pushes a filter below that computation, or finds
// that nobody reads the column. Its optimizer does neither through the operator, so a feed has only the
// filters that the planner gave it. Where there are others, the join stays in DuckDB.

// checkNeedlessErrors takes what the operator evaluates on joined rows, and whether a feed has a guard.
func (c candidate) checkNeedlessErrors(evaluated []typing.Expression, guarded bool) {
	if slices.ContainsFunc(c.Atoms(), c.isUnreadAndCanFail) {
		fault.Refuse("the condition of a left join can raise an error, and DuckDB may drop that join")
	}
	if !c.leavesFilterAbove() && !c.isFilteredOrPrunedOutside() {
		return
	}
	if guarded || slices.ContainsFunc(evaluated, failsOnOrdinaryValues) {
		fault.Refuse("an expression can raise an error, on rows that DuckDB may never read")
	}
	verdicts := seq.Map(c.Atoms(), c.askComputesFallibleColumn)
	for i, r := range c.Atoms() {
		if verdicts[i]() {
			fault.Refuse("%s computes a column that can raise an error, on rows that DuckDB may never read", r.Name)
		}
	}
}

// isUnreadAndCanFail reports whether a relation is left-joined by a condition that can fail, and only an ON
// reads it. DuckDB drops such a join if its duplicates cannot show.
func (c candidate) isUnreadAndCanFail(r *block.Relation) bool {
	canFail := func(condition *typing.Condition) bool { return condition.Fallible }
	filtersBy := func(condition *block.Condition) bool { return slices.Contains(c.RelationsOf(condition.Node), r) }
	return r.Role == wcojop.Optional && slices.ContainsFunc(c.On[r], canFail) &&
		!slices.ContainsFunc(c.Conditions, filtersBy) && len(fieldsOf(r, c.guessDemand().read)) == 0
}

// failsOnOrdinaryValues reports whether an expression can fail otherwise than by overflow, which nearly
// any arithmetic can.
func failsOnOrdinaryValues(e typing.Expression) bool {
	var withoutArithmetic func(*expr.Expr) *expr.Expr
	withoutArithmetic = func(part *expr.Expr) *expr.Expr {
		if !slices.ContainsFunc([]string{"+", "-", "*", "abs"}, part.Is) {
			return nil
		}
		operands := seq.Map(part.Args, func(operand *expr.Expr) *expr.Expr { return operand.Rewrite(withoutArithmetic) })
		return expr.NewCall(expr.Coalesce, part.Type, operands...) // which fails only if they do
	}
	return typing.CanFail(e.Expr.Rewrite(withoutArithmetic))
}

// stopsFilters reports whether a node keeps DuckDB from pushing a condition that holds it to a scan.
func stopsFilters(n *ast.Node) bool {
	return n.IsQuery() || n.Class() == ast.ClassWindow || aggregation.IsCall(n)
}

// leavesFilterAbove reports whether the SELECT has a condition that DuckDB might push to a scan, and quiver does not.
func (c candidate) leavesFilterAbove() bool {
	stopsOrNamesItemThatDoes := func(n *ast.Node) bool {
		return stopsFilters(n) || c.IsAlias(n) && slices.ContainsFunc(c.Select.SelectList(), func(item *ast.Node) bool {
			return ast.SameName(item.Alias(), n.Name()) && item.Contains(stopsFilters)
		})
	}
	written := slices.Concat(c.Unresolved, c.Select.Having().Conjuncts(), c.Select.Qualify().Conjuncts())
	return slices.ContainsFunc(written, func(conjunct *ast.Node) bool { return !conjunct.Contains(stopsOrNamesItemThatDoes) }) ||
		slices.ContainsFunc(c.DeferredConditions, func(condition *typing.Condition) bool { return condition.Filter != nil })
}

// isFilteredOrPrunedOutside guesses from names whether the query around the SELECT has a condition on
// one of its columns other than an aggregate, or leaves one unread that is no grouping key.
func (c candidate) isFilteredOrPrunedOutside() bool {
	if c.Select == c.Resolver.Query {
		return false
	}
	outside := c.Resolver.Query.Replace(map[*ast.Node]*ast.Node{c.Select: ast.Select(nil)})
	filters := filtersIn(outside)
	readsAll := outside.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassStar && !n.Equal(ast.Columns()) })
	for position, item := range c.Upper().SelectList() {
		name := c.OuterName(position, item)
		readsItem := func(n *ast.Node) bool { return block.IsColumn(n) && ast.SameName(n.Name(), name) }
		isKey := aggregation.Summarizes(c.Select) && !item.Contains(stopsFilters)
		isFiltered := !item.Contains(stopsFilters) && ast.AnyContains(filters, readsItem) && !c.filtersAlready(item)
		isPruned := !readsAll && !isKey && item.Contains(block.IsColumn) && !outside.Contains(readsItem)
		if isFiltered || isPruned {
			return true
		}
	}
	return false
}

// filtersAlready reports whether an item is a column with a filter in its scan, as after normalize.PushFilters.
func (c candidate) filtersAlready(item *ast.Node) bool {
	e := c.Scope.Plain(item)
	return e != nil && slices.ContainsFunc(c.Filters[e.Field.Relation], func(filter block.Value) bool {
		return slices.Contains(c.FieldsOf(filter.Node), e.Field)
	})
}

// filtersIn returns the conjuncts in a query that do more than compare two columns.
func filtersIn(query *ast.Node) []*ast.Node {
	var filters []*ast.Node
	query.Walk(func(n *ast.Node) bool {
		for _, conjunct := range ast.And(n.Where(), n.On(), n.Having()).Conjuncts() {
			if !block.IsColumn(conjunct.Left()) || !block.IsColumn(conjunct.Right()) {
				filters = append(filters, conjunct)
			}
		}
		return true
	})
	return filters
}

// askComputesFallibleColumn looks into the plan of a relation's table. DuckDB prints none that reads a
// file, and then only the subqueries and CTEs of the query itself can be seen.
func (c candidate) askComputesFallibleColumn(r *block.Relation) func() bool {
	rows := ast.Select(r.Table, ast.Star())
	whole, err := c.Resolver.Standalone(rows)
	if err != nil {
		return func() bool { return true }
	}
	future := c.Resolver.Ask(binder.PlanApart, whole)
	return func() bool {
		plan, err := typing.AwaitPlan(future)
		if err != nil && !c.Resolver.IsLeaf(r.Table) {
			stubbed, _ := c.Resolver.Stubbed(rows, nil) // which fails only where Standalone does
			plan, err = typing.AwaitPlan(c.Resolver.Ask(binder.PlanApart, stubbed))
		}
		return err == nil && computesFallibleColumn(plan)
	}
}

func computesFallibleColumn(plan *bound.Plan) (found bool) {
	plan.Root.Walk(func(o *bound.Operator) {
		found = found || o.Kind == bound.Projection && slices.ContainsFunc(o.Expressions, typing.CanFail)
	})
	return found
}

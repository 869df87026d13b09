package recplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// correlation is how DuckDB plans a correlated subquery. It stores the outer rows, runs the subquery
// on their distinct correlated values, and joins the two:
//
//	WITH outer AS (...), values AS (SELECT DISTINCT ... FROM outer) FROM outer JOIN (subquery over values)
//
// A pipeline does better to run the subquery on each outer row as it passes, where that is possible.
type correlation struct {
	outer, values, join *bound.Operator
}

func belowProjections(o *bound.Operator) *bound.Operator {
	for o.Kind == bound.Projection {
		o = o.Children[0]
	}
	return o
}

func isReading(o, cte *bound.Operator) bool { return o.Kind == bound.CTERef && o.Table == cte.Table }

// readings counts the references to a CTE in a plan, but not in the CTEs that nothing reads.
func readings(o, cte *bound.Operator) int {
	if isReading(o, cte) {
		return 1
	}
	count := 0
	for _, child := range o.Children {
		count += readings(child, cte)
	}
	if o.Kind == bound.CTE && count > 0 && strings.HasPrefix(o.Name, "__duckdb_delim_dedup") && readings(o.Children[1], o) == 0 {
		count -= readings(o.Children[0], cte)
	}
	return count
}

// correlationOf recognizes the CTE of the outer rows.
func correlationOf(outer *bound.Operator) (c correlation, ok bool) {
	c = correlation{outer: outer, values: belowProjections(outer.Children[1])}
	if !strings.HasPrefix(outer.Name, "__duckdb_delim") || c.values.Kind != bound.CTE {
		return c, false
	}
	distinct := c.values.Children[0]
	c.join = belowProjections(c.values.Children[1])
	return c, distinct.Kind == bound.GroupBy && len(distinct.Aggregates) == 0 && isReading(distinct.Children[0], outer) &&
		!slices.ContainsFunc(distinct.Keys, func(key *expr.Expr) bool { return key.Kind != expr.Column }) &&
		c.join.Kind == bound.Join && isReading(c.join.Children[0], outer) &&
		readings(c.join, outer) == 1 && readings(c.join, c.values) == 1
}

// subqueryJoin lowers the join of a correlated subquery, given the outer rows and their correlated columns.
type subqueryJoin func(c correlation, rows algebra.Branch, values []int) algebra.Branch

// inlinable returns how to lower a correlated subquery without storing its outer rows, or nil.
func (l *lowering) inlinable(outer *bound.Operator) (correlation, subqueryJoin) {
	c, ok := correlationOf(outer)
	switch {
	case ok && c.join.JoinType == bound.Inner && c.rowByRow(c.join.Children[1]):
		return c, l.lateralJoin
	case ok && c.join.JoinType == bound.Mark && c.isPlainExists():
		return c, l.existsJoin
	}
	return c, nil
}

// inlineSubquery lowers the join of a correlated subquery ahead of its turn.
func (l *lowering) inlineSubquery(c correlation, lowerJoin subqueryJoin) {
	rows := l.lower(c.outer.Children[0])
	values := l.compute(&rows, c.values.Children[0].Keys...)
	l.inlined[c.join] = lowerJoin(c, rows, values)
}

// rowByRow reports whether a subquery treats each row of values on its own, and keeps its columns.
func (c correlation) rowByRow(o *bound.Operator) bool {
	switch o.Kind {
	case bound.CTERef:
		return true
	case bound.Projection, bound.Filter, bound.Unnest, bound.Get:
		return c.rowByRow(o.Children[0])
	case bound.Join:
		if readings(o.Children[0], c.values) > 0 {
			return joinKinds[o.JoinType] != "" && c.rowByRow(o.Children[0])
		}
		return o.JoinType == bound.Inner && c.rowByRow(o.Children[1])
	default:
		return false
	}
}

func (l *lowering) lateralJoin(c correlation, rows algebra.Branch, values []int) algebra.Branch {
	l.readers[c.values.Table] = func(*bound.Operator) algebra.Branch { return algebra.Branch{Node: rows.Node, Columns: values} }
	subquery := l.lower(c.join.Children[1])
	rest := slices.DeleteFunc(l.conditions(c.join, rows, subquery), func(condition *expr.Expr) bool {
		return condition.Is(expr.NotDistinct) && condition.Args[0].Same(condition.Args[1])
	})
	return algebra.Branch{Node: algebra.Where(subquery.Node, rest...), Columns: slices.Concat(rows.Columns, subquery.Columns)}
}

// existsParts returns the conditions of the subquery, and the operator below them.
func (c correlation) existsParts() (conditions []*expr.Expr, from *bound.Operator) {
	for from = belowProjections(c.join.Children[1]); from.Kind == bound.Filter && from.Kept == nil; from = from.Children[0] {
		conditions = slices.Concat(from.Expressions, conditions)
	}
	return conditions, from
}

// isPlainExists reports whether the subquery is EXISTS (FROM rows WHERE ...), with rows that are not correlated.
func (c correlation) isPlainExists() bool {
	_, from := c.existsParts()
	return len(c.join.Conditions) == c.join.Correlated && len(c.join.Residuals) == 0 &&
		from.Kind == bound.Join && from.JoinType == bound.Inner && from.Kept == nil &&
		len(from.Conditions)+len(from.Residuals) == 0 && isReading(from.Children[1], c.values)
}

func (l *lowering) existsJoin(c correlation, rows algebra.Branch, values []int) algebra.Branch {
	conditions, from := c.existsParts()
	inner := l.lower(from.Children[0])
	join := &algebra.Join{
		Kind: algebra.Mark, Left: rows.Node, Right: inner.Node, Mark: l.newMark(), Exists: true,
		Conditions: l.over(slices.Concat(inner.Columns, values), conditions...),
	}
	return algebra.Branch{Node: join, Columns: append(slices.Clip(rows.Columns), join.Mark)}
}

// runsRecursion reports whether the subquery has a recursive CTE, and is joined to each outer row on its own.
func (c correlation) runsRecursion() (found bool) {
	if c.join == nil || c.join.Kind != bound.Join || !isReading(c.join.Children[0], c.outer) || joinKinds[c.join.JoinType] == "" || readings(c.join, c.outer) != 1 {
		return false
	}
	c.join.Walk(func(o *bound.Operator) { found = found || o.Kind == bound.RecursiveCTE })
	return found
}

// defineOuterRows stores the outer rows of a subquery, so that filterOuterRows can narrow them for all their readers.
func (l *lowering) defineOuterRows(c correlation) func(*bound.Operator) algebra.Branch {
	rows := l.lower(c.outer.Children[0])
	rows.Node = l.store("the outer rows of a subquery", rows)
	read := l.share("", rows)
	return func(ref *bound.Operator) algebra.Branch {
		b := read()
		if scan, ok := b.Node.(*algebra.Scan); ok && ref == c.join.Children[0] {
			l.outerRows = append(l.outerRows, scan)
		}
		return b
	}
}

// filterOuterRows applies the conditions on the outer rows of a subquery before it runs for them, as DuckDB does.
func (l *lowering) filterOuterRows() {
	for _, scan := range slices.Backward(l.outerRows) {
		if rows, ok := scan.Source.(*algebra.Shared); ok {
			conditions := algebra.Renamed(l.plan.ConditionsOn(scan), scan.Columns, rows.Query.Columns)
			rows.Query.Node = algebra.Where(rows.Query.Node, conditions...)
		}
	}
}

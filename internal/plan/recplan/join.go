package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

var joinKinds = map[bound.JoinType]algebra.JoinKind{
	bound.Inner: algebra.Inner, bound.Left: algebra.Left, bound.Single: algebra.Single,
	bound.Semi: algebra.Semi, bound.Anti: algebra.Anti, bound.Mark: algebra.Mark,
}

func (l *lowering) join(o *bound.Operator) algebra.Branch {
	if b, ok := l.inlined[o]; ok {
		return b
	}
	const strictSubqueries = "scalar_subquery_error_on_multiple_rows"
	if o.JoinType == bound.Single && l.resolver.Host.Setting(strictSubqueries) == "false" {
		fault.Refuse("the step has a correlated scalar subquery while %s is off", strictSubqueries)
	}
	left, right := l.lower(o.Children[0]), l.lower(o.Children[1])
	if o.JoinType == bound.Full {
		return l.fullJoin(o, l.share("the left side of a FULL JOIN", left), l.share("the right side of a FULL JOIN", right))
	}
	join := &algebra.Join{Kind: joinKinds[o.JoinType], Left: left.Node, Right: right.Node, Conditions: l.conditions(o, left, right)}
	columns := slices.Concat(left.Columns, right.Columns)
	switch o.JoinType {
	case bound.Right:
		join.Kind, join.Left, join.Right = algebra.Left, right.Node, left.Node
	case bound.Semi, bound.Anti:
		columns = left.Columns
	case bound.Mark:
		join.Mark = l.newMark()
		columns = append(slices.Clip(left.Columns), join.Mark)
	default:
		if join.Kind == "" {
			fault.Refuse("the step has a %s join", o.JoinType)
		}
	}
	return algebra.Branch{Node: join, Columns: columns}
}

func (l *lowering) newMark() int { return l.plan.NewColumn("", expr.NewBool(true).Type) }

func (l *lowering) conditions(o *bound.Operator, left, right algebra.Branch) []*expr.Expr {
	var all []*expr.Expr
	for _, c := range o.Conditions {
		all = append(all, expr.NewPredicate(c.Comparison, l.over(left.Columns, c.Left)[0], l.over(right.Columns, c.Right)[0]))
	}
	return append(all, l.over(slices.Concat(left.Columns, right.Columns), o.Residuals...)...)
}

// fullJoin is a left join, followed by the right rows that have no match.
func (l *lowering) fullJoin(o *bound.Operator, readLeft, readRight func() algebra.Branch) algebra.Branch {
	left, right := readLeft(), readRight()
	matched := algebra.Branch{
		Node:    &algebra.Join{Kind: algebra.Left, Left: left.Node, Right: right.Node, Conditions: l.conditions(o, left, right)},
		Columns: slices.Concat(left.Columns, right.Columns),
	}
	left, right = readLeft(), readRight()
	rest := algebra.Branch{Node: &algebra.Join{Kind: algebra.Anti, Left: right.Node, Right: left.Node, Conditions: l.conditions(o, left, right)}}
	var nulls []*expr.Expr
	for _, t := range l.plan.Types(left.Columns) {
		nulls = append(nulls, expr.NewNull(t))
	}
	rest.Columns = slices.Concat(l.compute(&rest, nulls...), right.Columns)
	return l.union([]algebra.Branch{matched, rest})
}

// setOperation lowers EXCEPT and INTERSECT, whose duplicates the Distinct above them removes.
func (l *lowering) setOperation(o *bound.Operator) algebra.Branch {
	if o.All {
		fault.Refuse("the step has EXCEPT ALL or INTERSECT ALL")
	}
	l.requireBinary("EXCEPT or INTERSECT", o.Types...)
	left, right := l.lower(o.Children[0]), l.lower(o.Children[1])
	join := &algebra.Join{Kind: algebra.Semi, Left: left.Node, Right: right.Node}
	if o.Kind == bound.Except {
		join.Kind = algebra.Anti
	}
	for i, col := range left.Columns {
		join.Conditions = append(join.Conditions, expr.NewPredicate(expr.NotDistinct, l.plan.Ref(col), l.plan.Ref(right.Columns[i])))
	}
	return algebra.Branch{Node: join, Columns: left.Columns}
}

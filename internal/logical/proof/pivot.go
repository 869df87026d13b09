package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// Pivot returns the position of a column whose values cut the root into independent recursions, or
// None. The source of a search from many sources is such a column.
//
// The rows with one value of the pivot must lead to rows with that value only, to the same ones whatever
// other rows there are, and to none once the frontier has no more of them. Under USING KEY the pivot is
// part of the key, so no two values meet in the state either. A step is made of these and nothing else:
//
//	the frontier, recurring             each row has one value
//	filter, projection, unnest, sort    row by row; sorting keeps the order within a value
//	a join with what never changes      row by row
//	a join of two such queries          if it equates their pivots; not IN, which sees any NULL
//	GROUP BY, DISTINCT                  if the pivot is a key
//	UNION ALL                           if all branches have the pivot in one place
func Pivot(p *algebra.Plan) int {
	r := p.Root
	if !HidesOrder(p) {
		return algebra.None
	}
	for position, col := range r.Candidate {
		if r.Key != nil && !slices.Contains(r.Key.Columns, col) {
			continue
		}
		step := pivot{r, position}.follow(r.Step.Node)
		if step.driven && step.columns.Has(r.Step.Columns[position]) {
			return position
		}
	}
	return algebra.None
}

type pivot struct {
	of       *algebra.Recursion
	position int
}

// partitioned describes a query whose rows each depend on one value of the pivot.
type partitioned struct {
	// columns hold that value. If there are none, the query may be of any other kind.
	columns algebra.Set
	// driven says that there are no rows for a value that the frontier lacks.
	driven bool
}

func (v pivot) follow(n algebra.Node) partitioned {
	switch n := n.(type) {
	case *algebra.Scan:
		if shared, ok := n.Source.(*algebra.Shared); ok {
			return v.followBranch(shared.Query, n.Columns)
		}
		if n.Source == (algebra.Frontier{Of: v.of}) || n.Source == (algebra.Recurring{Of: v.of}) {
			return partitioned{algebra.SetOf(n.Columns[v.position]), n.Source == algebra.Frontier{Of: v.of}}
		}
	case *algebra.Filter, *algebra.Project, *algebra.Unnest, *algebra.Sort:
		return v.follow(*n.Children()[0])
	case *algebra.Multiway:
		return v.follow(n.Input)
	case *algebra.Join:
		return v.followJoin(n)
	case *algebra.Aggregate:
		if input := v.follow(n.Input); input.columns.Meets(n.Keys) {
			return partitioned{input.columns.Within(n.Outputs()), input.driven}
		}
	case *algebra.Union:
		all := partitioned{n.Outputs(), true}
		for _, branch := range n.Branches {
			one := v.followBranch(branch, n.Columns)
			all = partitioned{all.columns.Within(one.columns), all.driven && one.driven}
		}
		return all
	}
	return partitioned{}
}

func (v pivot) followBranch(branch algebra.Branch, renamed []int) partitioned {
	inner := v.follow(branch.Node)
	outer := partitioned{driven: inner.driven}
	for position, col := range branch.Columns {
		if inner.columns.Has(col) {
			outer.columns = outer.columns.With(renamed[position])
		}
	}
	return outer
}

func (v pivot) followJoin(join *algebra.Join) partitioned {
	left := v.follow(join.Left)
	if algebra.Invariant(join.Right) {
		return left
	}
	right := v.follow(join.Right)
	tied := slices.ContainsFunc(join.Keys, func(key algebra.JoinKey) bool { return left.columns.Has(key.Left) && right.columns.Has(key.Right) })
	switch {
	case !tied || join.Kind == algebra.Mark && !join.Exists: // a NULL of another group can make IN unknown
		return partitioned{}
	case join.Kind == algebra.Inner:
		return partitioned{left.columns.With(right.columns...), left.driven || right.driven}
	}
	return left
}

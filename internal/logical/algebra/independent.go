package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Divisible reports whether the frontier may be cut anywhere into pieces that go on apart, in any
// order: each of its rows leads to the same rows whatever the others are.
func (p *Plan) Divisible() bool {
	return p.Root.All && p.Root.Key == nil && p.hidesOrder() && rowByRow(p.Root.Step.Node, Frontier{p.Root})
}

func rowByRow(n Node, frontier Source) bool {
	switch n := n.(type) {
	case *Scan:
		shared, isShared := n.Source.(*Shared)
		return n.Source == frontier || isShared && rowByRow(shared.Query.Node, frontier)
	case *Join:
		return len(Changing(n.Right)) == 0 && rowByRow(n.Left, frontier)
	case *Multiway:
		return rowByRow(n.Input, frontier)
	case *Filter, *Project, *Unnest, *Union:
		return !slices.ContainsFunc(n.Children(), func(child *Node) bool { return !rowByRow(*child, frontier) })
	}
	return false
}

// Entry returns the conditions, over the candidate's columns, that the step of a divisible recursion
// tests on each row of the frontier before it does anything else with it.
func (r *Recursion) Entry() []*expr.Expr {
	var conditions []*expr.Expr
	readings := 0
	scans(r.Step.Node, func(scan *Scan) {
		if scan.Source == (Frontier{r}) {
			readings++
		}
	})
	Walk(r.Step.Node, func(n Node) {
		filter, isFilter := n.(*Filter)
		if !isFilter || readings != 1 {
			return
		}
		if scan, isScan := filter.Input.(*Scan); isScan && scan.Source == (Frontier{r}) {
			for _, condition := range filter.Conditions {
				conditions = append(conditions, condition.Remap(func(col int) int { return r.Candidate[slices.Index(scan.Columns, col)] }))
			}
		}
	})
	return conditions
}

// hidesOrder reports whether the rows of the recursion may be found out of the order of its epochs.
func (p *Plan) hidesOrder() bool {
	if p.Summary == nil {
		// Such rows are stored until the end, which costs about as much as the keys or the set that it saves.
		return p.Root.Key != nil || p.Unordered && !p.Root.All
	}
	hidden := false
	Walk(p.Summary.Query.Node, func(n Node) {
		if a, ok := n.(*Aggregate); ok && rowByRow(a.Input, p.Root) {
			hidden = !heedsOrder(a)
		}
	})
	return hidden
}

// Pivot returns the position of a column whose values cut the recursion into smaller ones, or None.
// The step hands that column on unchanged, and never brings together rows that differ in it. The
// source of a search from many sources is such a column.
func (p *Plan) Pivot() int {
	r := p.Root
	for position, col := range r.Candidate {
		if r.Key != nil && !slices.Contains(r.Key.Columns, col) {
			continue
		}
		if step := (pivot{r, position}).follow(r.Step.Node); step.driven && step.columns.Has(r.Step.Columns[position]) && p.hidesOrder() {
			return position
		}
	}
	return None
}

type pivot struct {
	of       *Recursion
	position int
}

// carriers describes a query whose rows each depend on one value of the pivot.
type carriers struct {
	// columns hold that value. If there are none, the query may be of any other kind.
	columns Set
	// driven says that there are no rows for a value that the frontier lacks.
	driven bool
}

func (v pivot) follow(n Node) carriers {
	switch n := n.(type) {
	case *Scan:
		if shared, ok := n.Source.(*Shared); ok {
			return v.followBranch(shared.Query, n.Columns)
		}
		if n.Source == (Frontier{v.of}) || n.Source == (Recurring{v.of}) {
			return carriers{SetOf(n.Columns[v.position]), n.Source == Frontier{v.of}}
		}
	case *Filter, *Project, *Unnest, *Sort:
		return v.follow(*n.Children()[0])
	case *Multiway:
		return v.follow(n.Input)
	case *Join:
		return v.followJoin(n)
	case *Aggregate:
		if input := v.follow(n.Input); input.columns.Meets(n.Keys) {
			return carriers{input.columns.Within(n.Outputs()), input.driven}
		}
	case *Union:
		all := carriers{n.Outputs(), true}
		for _, branch := range n.Branches {
			one := v.followBranch(branch, n.Columns)
			all = carriers{all.columns.Within(one.columns), all.driven && one.driven}
		}
		return all
	}
	return carriers{}
}

func (v pivot) followBranch(branch Branch, renamed []int) carriers {
	inner := v.follow(branch.Node)
	outer := carriers{driven: inner.driven}
	for position, col := range branch.Columns {
		if inner.columns.Has(col) {
			outer.columns = outer.columns.With(renamed[position])
		}
	}
	return outer
}

func (v pivot) followJoin(join *Join) carriers {
	left := v.follow(join.Left)
	if len(Changing(join.Right)) == 0 {
		return left
	}
	right := v.follow(join.Right)
	tied := slices.ContainsFunc(join.Keys, func(key JoinKey) bool { return left.columns.Has(key.Left) && right.columns.Has(key.Right) })
	switch {
	case !tied || join.Kind == Mark && !join.Exists: // a NULL of another group can make IN unknown
		return carriers{}
	case join.Kind == Inner:
		return carriers{left.columns.With(right.columns...), left.driven || right.driven}
	}
	return left
}

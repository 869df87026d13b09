package prefilter

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// A way leads from the operators of a plan to those that read their rows.
type way struct {
	operators []*bound.Operator
	parents   map[*bound.Operator]*bound.Operator
}

func newWay(root *bound.Operator) way {
	w := way{parents: map[*bound.Operator]*bound.Operator{}}
	root.Walk(func(o *bound.Operator) {
		w.operators = append(w.operators, o)
		for _, child := range o.Children {
			w.parents[child] = o
		}
	})
	return w
}

// only returns the operator that passes a test, or nil unless there is just one.
func (w way) only(test func(*bound.Operator) bool) *bound.Operator {
	if found := seq.Filter(w.operators, test); len(found) == 1 {
		return found[0]
	}
	return nil
}

func (w way) find(mark string) *bound.Operator {
	return w.only(func(o *bound.Operator) bool { return hasMark(o, mark) })
}

// A hop is an operator together with the child of it that gives the groups.
type hop struct {
	*bound.Operator
	side int
}

// above returns the operators through which the rows of one pass, for as long as there is just one
// that reads them. It goes from the definition of a CTE to its use.
func (w way) above(o *bound.Operator) []hop {
	var hops []hop
	for o != nil && w.parents[o] != nil {
		parent := w.parents[o]
		side := slices.Index(parent.Children, o)
		o = parent
		switch {
		case parent.Kind != bound.CTE:
			hops = append(hops, hop{parent, side})
		case side == 0:
			o = w.only(func(use *bound.Operator) bool { return use.Kind == bound.CTERef && use.Table == parent.Table })
		}
	}
	return hops
}

// definitionOf returns the plan of the CTE that an operator reads, or else that operator.
func (w way) definitionOf(o *bound.Operator) *bound.Operator {
	cte := w.only(func(cte *bound.Operator) bool {
		return o.Kind == bound.CTERef && cte.Kind == bound.CTE && cte.Table == o.Table
	})
	if cte == nil {
		return o
	}
	return cte.Children[0]
}

// keepsRowsApart reports whether a hop is a join whose result for one of the groups does not depend on the others.
func (h hop) keepsRowsApart() bool {
	onLeft := h.side == 0 && slices.Contains([]bound.JoinType{bound.Left, bound.Single, bound.Semi, bound.Anti, bound.Mark}, h.JoinType)
	return h.Kind == bound.Join && h.Kept == nil && (h.JoinType == bound.Inner || onLeft)
}

// joined returns the columns of a join, given those of the groups and of its other child.
func (h hop) joined(own, other []int) []int {
	if h.side == 0 {
		return slices.Concat(own, other)
	}
	return slices.Concat(other, own)
}

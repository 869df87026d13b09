package proof

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/hypergraph"
)

// What a step does with the rows of a graph: the edge that it follows, the columns that it only passes
// on, and the path by which it avoids cycles.

// Base returns the column whose very values e has, through definitions and widening casts, or None.
func (f *Facts) Base(e *expr.Expr) int {
	switch {
	case e.Is(expr.Cast) && e.Type.Integral() && e.Args[0].Type.Integral():
		return f.Base(e.Args[0])
	case e.Kind != expr.Column:
		return algebra.None
	case f.Definition(e.Index) != nil:
		if base := f.Base(f.Definition(e.Index)); base != algebra.None {
			return base
		}
	}
	return e.Index
}

// Equated returns a test of whether two columns have the same value in each row of n that has both.
func (f *Facts) Equated(n algebra.Node) func(a, b int) bool {
	var classes hypergraph.Classes[int]
	algebra.Walk(n, func(n algebra.Node) {
		for _, condition := range algebra.Conjuncts(algebra.Required(n)...) {
			if !condition.Is(expr.Equal) || !condition.Args[0].Type.Exact() {
				continue
			}
			if a, b := f.Base(condition.Args[0]), f.Base(condition.Args[1]); a != algebra.None && b != algebra.None {
				classes.Equate(a, b)
			}
		}
	})
	return func(a, b int) bool {
		return a != algebra.None && b != algebra.None && classes.Add(f.Base(f.plan.Ref(a))) == classes.Add(f.Base(f.plan.Ref(b)))
	}
}

// Edge says that each row of a step follows a row of an input: the frontier's node, which is at Position,
// equals the input's column From, and the next node is its column To.
type Edge struct{ Position, Input, From, To int }

// SoleReading returns the step's reading of the frontier, if there is one and the step goes row by row.
func SoleReading(r *algebra.Recursion) *algebra.Scan {
	frontier := algebra.Frontier{Of: r}
	readings := algebra.ScansOf(r.Step.Node, frontier)
	if len(readings) != 1 || !RowByRow(r.Step.Node, frontier) || algebra.ReadsShared(r.Step.Node, frontier) {
		return nil
	}
	return readings[0]
}

// Edge returns the edge that a step follows, if it has one.
func (f *Facts) Edge(r *algebra.Recursion) (edge Edge, found bool) {
	frontier := SoleReading(r)
	if frontier == nil {
		return edge, false
	}
	equated := f.Equated(r.Step.Node)
	algebra.Walk(r.Step.Node, func(n algebra.Node) {
		scan, _ := n.(*algebra.Scan)
		for position := 0; f.InputOf(scan) != algebra.None && !found && position < len(r.Candidate); position++ {
			from := slices.IndexFunc(scan.Columns, func(col int) bool { return equated(col, frontier.Columns[position]) })
			to := slices.IndexFunc(scan.Columns, func(col int) bool { return equated(col, r.Step.Columns[position]) })
			edge, found = Edge{position, f.InputOf(scan), from, to}, from >= 0 && to >= 0 && from != to && r.Stable(position)
		}
	})
	return edge, found
}

// Passengers returns the positions at which each row of the step has the value of its row of the frontier.
func (f *Facts) Passengers(r *algebra.Recursion) algebra.Set {
	var positions algebra.Set
	for position, col := range r.Step.Columns {
		if f.passesOn(col, place{r, position}) && r.Stable(position) {
			positions = append(positions, position)
		}
	}
	return positions
}

func (f *Facts) passesOn(col int, at place) bool {
	from := f.origins[col]
	switch {
	case f.padded[col] || from.aggregated:
		return false
	case from.scan != nil:
		return from.scan.Source == (algebra.Frontier{Of: at.of}) && from.position == at.position
	}
	return len(from.choices) > 0 && !slices.ContainsFunc(from.choices, func(choice int) bool { return !f.passesOn(choice, at) })
}

// Guard is a test that keeps a path from visiting a node twice.
type Guard struct {
	// Condition says that the list at the position Path lacks Next, which the step then adds to it.
	Condition, Next *expr.Expr
	Path            int
}

// Guard returns the step's guard against cycles, or nil. Neither the path nor its new item may be NULL.
func (f *Facts) Guard(r *algebra.Recursion) *Guard {
	frontier := SoleReading(r)
	if frontier == nil || r.Key != nil {
		return nil
	}
	var conditions []*expr.Expr
	algebra.Walk(r.Step.Node, func(n algebra.Node) { conditions = append(conditions, algebra.Conjuncts(algebra.Required(n)...)...) })
	for _, condition := range conditions {
		list, next := absence(condition)
		if list == nil || list.Kind != expr.Column || !next.Type.Exact() {
			continue
		}
		path := slices.Index(frontier.Columns, list.Index)
		if path >= 0 && appends(f.Definition(r.Step.Columns[path]), list, next) && !f.Range(next).Nullable {
			return &Guard{condition, next, path}
		}
	}
	return nil
}

// absence returns the operands of a condition that holds only where a list lacks a value, or nil.
func absence(condition *expr.Expr) (list, value *expr.Expr) {
	if condition.Is(expr.Not) {
		return algebra.Membership(condition.Args[0])
	}
	positions := []string{"list_position", "list_indexof", "array_position", "array_indexof"}
	if condition.Is(expr.IsNull) && slices.ContainsFunc(positions, condition.Args[0].Is) {
		return condition.Args[0].Args[0], condition.Args[0].Args[1]
	}
	return nil, nil
}

// appends reports whether e is a list with one more item at either end.
func appends(e, list, item *expr.Expr) bool {
	if e == nil || len(e.Args) != 2 || e.Type.ID != column.List || !e.Is("||") && !slices.ContainsFunc(listConcatenations, e.Is) {
		return false
	}
	adds := func(old, more *expr.Expr) bool {
		return old.Same(list) && len(more.Items()) == 1 && more.Items()[0].Same(item)
	}
	return adds(e.Args[0], e.Args[1]) || adds(e.Args[1], e.Args[0])
}

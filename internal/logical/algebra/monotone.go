package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Monotone reports whether the recursion keeps the least or the greatest value for each key, and
// a better value of a key always leads to the same candidates or to better ones, row by row. The
// result then does not depend on the order in which changed keys are passed on. Shortest paths and
// connected components are of this kind.
func (r *Recursion) Monotone() bool {
	if r.Key == nil || r.All || len(r.Key.Payloads) != 1 || len(r.Key.Prepare) > 0 {
		return false
	}
	payload := r.Key.Payloads[0]
	m := &monotony{of: r, position: slices.Index(r.Result, payload.Column), function: payload.Function.Name}
	if m.function != "min" && m.function != "max" || payload.Arguments[0] != r.Candidate[m.position] || !m.holds(r.Step.Node) {
		return false
	}
	return !m.following.Meets(slices.Delete(slices.Clone(r.Step.Columns), m.position, m.position+1))
}

// monotony follows the payload of the frontier through a step.
type monotony struct {
	of       *Recursion
	position int
	function string
	// following are the columns that rise and fall with the payload. No other depends on it.
	following Set
}

func (m *monotony) holds(n Node) bool {
	if len(Changing(n)) == 0 {
		return true
	}
	switch n := n.(type) {
	case *Scan:
		if n.Source != (Frontier{m.of}) {
			return false
		}
		m.following = m.following.With(n.Columns[m.position])
		return true
	case *Filter:
		return m.holds(n.Input) && !slices.ContainsFunc(n.Conditions, func(c *expr.Expr) bool { return !m.bounds(c) })
	case *Project:
		return m.holds(n.Input) && m.define(n.Definitions)
	case *Join:
		matching := *n
		matching.Early = nil
		return len(Changing(n.Right)) == 0 && m.holds(n.Left) && !m.following.Meets(matching.Reads()) && m.define(n.Early)
	case *Aggregate:
		return m.holds(n.Input) && m.groups(n)
	case *Union:
		return !slices.ContainsFunc(n.Branches, func(b Branch) bool { return !m.holds(b.Node) || !m.rename(b.Columns, n.Columns) })
	}
	return false
}

func (m *monotony) rename(from, to []int) bool {
	for i, col := range from {
		if m.following.Has(col) {
			m.following = m.following.With(to[i])
		}
	}
	return true
}

func (m *monotony) define(definitions []Definition) bool {
	for _, d := range definitions {
		if !m.keepsOrder(d.Value) {
			return false
		}
		if !m.ignores(d.Value) {
			m.following = m.following.With(d.Column)
		}
	}
	return true
}

// groups accepts a DISTINCT, and a GROUP BY that takes the best values as the state would.
func (m *monotony) groups(a *Aggregate) bool {
	for _, call := range a.Calls {
		if call.Function.Name != m.function || call.Filter != None || m.following.Meets(a.Keys) {
			return false
		}
		m.following = m.following.With(call.Column)
	}
	return len(a.Keys) > 0 && SetOf(a.Keys...).Covers(a.Carried)
}

func (m *monotony) ignores(e *expr.Expr) bool { return !m.following.Meets(e.Columns()) }

// keepsOrder reports whether e never falls as the payload rises.
func (m *monotony) keepsOrder(e *expr.Expr) bool {
	if e.Kind == expr.Column || m.ignores(e) {
		return true
	}
	if !numeric(e.Type) || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !numeric(arg.Type) || !m.keepsOrder(arg) }) {
		return false
	}
	return e.Is("+") || e.Is(expr.Cast) || e.Is("-") && len(e.Args) == 2 && m.ignores(e.Args[1])
}

func numeric(t *column.Type) bool {
	_, _, integer := t.IntegerRange()
	return integer || t.Floating() || t.ID == column.Decimal || t.ID == column.HugeInt
}

// bounds reports whether a condition that holds of a payload also holds of every better one.
func (m *monotony) bounds(condition *expr.Expr) bool {
	if m.ignores(condition) {
		return true
	}
	var better int // the argument that may follow the payload
	switch {
	case condition.Is(expr.Less) || condition.Is(expr.LessOrEqual):
	case condition.Is(expr.Greater) || condition.Is(expr.GreaterOrEqual):
		better = 1
	default:
		return false
	}
	if m.function == "max" {
		better = 1 - better
	}
	return m.keepsOrder(condition.Args[better]) && m.ignores(condition.Args[1-better])
}

package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/join"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

func (c *compiler) join(n *algebra.Join, wanted algebra.Set) pipeline.Operator {
	if scan, keys := n.StateByComputedKeys(); scan != nil && !algebra.SetOf(join.Payloads(n, wanted)...).Meets(algebra.DefinedBy(keys)) {
		state, restarts := c.side(scan, nil), &c.fixpoints[algebra.RecursionOf(scan.Source)].restarts
		return join.New(c.exec, n, wanted, state, index.NewGrowing(c.exec, state, keys, join.RightKeys(n), restarts, pipeline.PartialKeyProbes))
	}
	compile := func() pipeline.Operator {
		right := c.side(n.Right, algebra.Needs(n, n.Right, wanted))
		return join.New(c.exec, n, wanted, right, c.chooseIndex(n, right, join.Payloads(n, wanted)))
	}
	if len(algebra.Changing(n.Right)) > 0 {
		return compile()
	}
	return c.invariants.operator(n, compile)
}

func (c *compiler) multiway(n *algebra.Multiway, wanted algebra.Set) pipeline.Operator {
	return c.invariants.operator(n, func() pipeline.Operator {
		atoms := make([]index.Side, len(n.Atoms))
		for i, atom := range n.Atoms {
			atoms[i] = c.side(atom.Node, algebra.Needs(n, atom.Node, wanted))
		}
		return join.NewMultiway(c.exec, n, wanted, atoms)
	})
}

// side returns the stored rows of n, with at least the needed columns.
func (c *compiler) side(n algebra.Node, needed algebra.Set) index.Side {
	if scan, ok := n.(*algebra.Scan); ok {
		return index.Side{Relation: c.relationOf(scan.Source), Columns: scan.Columns}
	}
	return index.Side{Relation: c.materialize(n, needed), Columns: needed}
}

// chooseIndex returns an index of the right side, for a join that reads the payloads.
func (c *compiler) chooseIndex(n *algebra.Join, right index.Side, payloads []int) index.Index {
	keys := join.RightKeys(n)
	recursion, positions := n.ProbedState()
	switch {
	case n.Band != nil && len(keys) > 0:
		return c.indexes.KeyedBand(right, keys, payloads, n.Band)
	case n.Band != nil:
		return index.NewBand(c.exec, n.Band, right)
	case len(keys) == 0:
		return index.NewEveryRow(right.Relation)
	case recursion != nil:
		f := c.fixpoints[recursion]
		if order := keyOrder(recursion, positions); order != nil {
			return index.NewFullKey(f.form.slots(), f.form.recurring(), order)
		}
		x := index.NewGrowing(c.exec, right, nil, keys, &f.restarts, pipeline.PartialKeyProbes)
		if !slices.ContainsFunc(right.Positions(payloads), func(position int) bool { return !recursion.Stable(position) }) {
			x.AllowCopies(right, payloads)
		}
		return x
	case len(right.Clocks) > 0:
		return index.NewChanging(c.exec, right, keys, payloads)
	default:
		return c.indexes.Grouped(right, keys, payloads)
	}
}

// keyOrder returns where each key of a state is among positions, or nil unless they are the full key.
func keyOrder(r *algebra.Recursion, positions []int) []int {
	if r.Key == nil || len(positions) != len(r.Key.Columns) {
		return nil
	}
	order := make([]int, len(positions))
	for i, key := range r.Key.Columns {
		order[i] = slices.Index(positions, slices.Index(r.Result, key))
		if order[i] < 0 {
			return nil
		}
	}
	return order
}

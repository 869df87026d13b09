// Package pipeline is the fourth phase of a join. It compiles an ordered join, and streams its rows
// as batches of tuples: from the walker of the multiway join, through stages that expand and filter them.
package pipeline

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/walk"
)

// Plan is a compiled join, with its indexes built. Any number of streams share it.
type Plan struct {
	*relation.Join
	// Layout is that of the tuples that leave the last stage.
	Layout relation.Layout
	// Leading is the variable by which the tuples of a task are clustered, or relation.NoVariable.
	Leading int
	// Unique says that no two tuples agree in all outputs.
	Unique bool

	multiway *walk.Plan
}

// Compile builds the plan of an ordered join.
func Compile(tree *order.Tree) *Plan {
	multiway := walk.Compile(tree)
	p := &Plan{Join: tree.Join, Layout: multiway.Layout(), multiway: multiway}
	listed := multiway.Listed()
	p.Leading = listed[0]
	p.Unique = !slices.ContainsFunc(p.Relations, (*relation.Relation).Listed) &&
		!slices.ContainsFunc(listed, func(v int) bool { return !p.IsOutput(v) })
	return p
}

// newChain returns the stages for one goroutine, over tuples with so many lanes.
func (p *Plan) newChain(lanes int) chain {
	var c chain
	for i, lane := range p.Layout {
		if lane.Relation != nil {
			c.stages = append(c.stages, newExpander(p.Run.Arena, lanes, &rowSource{lane.Relation, p.multiway.Trie(i), i}))
		}
	}
	for _, e := range p.Conditions {
		operands := p.NewOperandReader(p.Layout, e)
		c.stages = append(c.stages, filter{operands, expr.NewEvaluator(e, p.Run, operands.Heap)})
	}
	if p.Form == query.Rows {
		c.stages = append(c.stages, newExpander(p.Run.Arena, lanes, nil))
	}
	return c
}

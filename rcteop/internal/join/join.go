// Package join holds the operators that match the rows of a pipeline with those of other relations.
package join

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// shared is what the workers of a binary join have in common.
type shared struct {
	*algebra.Join
	right index.Side
	index index.Index
	// wanted are the columns that leave the join.
	wanted algebra.Set
	// payloads are the right columns that a pair needs, and positions says where the index has them.
	payloads, positions []int
	// unknowns is nil unless the join is a mark whose keys can be unknown.
	unknowns *unknownMatches
}

// paired returns the columns that each pair of a left and a right row needs.
func paired(n *algebra.Join, wanted algebra.Set) algebra.Set {
	return wanted.With((&algebra.Filter{Conditions: n.Conditions}).Reads()...)
}

// Payloads returns the right columns that the index of a join must supply.
func Payloads(n *algebra.Join, wanted algebra.Set) algebra.Set {
	return paired(n, wanted).Within(n.Right.Outputs())
}

// RightKeys returns the right column of each key of a join.
func RightKeys(n *algebra.Join) []int {
	columns := make([]int, len(n.Keys))
	for i, key := range n.Keys {
		columns[i] = key.Right
	}
	return columns
}

// New returns the operator of a binary join.
func New(exec *pipeline.Executor, n *algebra.Join, wanted algebra.Set, right index.Side, x index.Index) pipeline.Operator {
	j := &shared{Join: n, right: right, index: x, wanted: wanted, payloads: Payloads(n, wanted)}
	j.positions = right.Positions(j.payloads)
	if n.Kind == algebra.Mark && !n.Exists && len(n.Keys) > 0 && !n.Keys[0].NullsMatch {
		j.unknowns = newUnknownMatches(exec, n, right)
	}
	return pipeline.Operator{Prepare: j.prepare, Open: j.open}
}

func (j *shared) outer() bool { return j.Kind == algebra.Left || j.Kind == algebra.Single }

func (j *shared) prepare(sourceRows int) (inline bool) {
	inline = j.index.Prepare(sourceRows)
	if j.unknowns != nil {
		j.unknowns.prepare()
	}
	return inline
}

func (j *shared) open(w *pipeline.Worker, next pipeline.Stage) pipeline.Stage {
	left, leftKeys := j.Left.Outputs(), make([]int, len(j.Keys))
	for i, key := range j.Keys {
		leftKeys[i] = key.Left
	}
	p := &probe{
		shared: j, w: w, next: next, locate: j.index.Open(w), encoder: w.NewKeyEncoder(leftKeys),
		from: w.NewRows(), to: w.NewRows(), chosen: w.NewRows(), truth: w.NewBuffers(1)[0],
		pairs: newPairs(w, j, paired(j.Join, j.wanted).Within(left.With(algebra.DefinedBy(j.Early)...))),
	}
	if j.Kind == algebra.Inner {
		p.matching = w.NewCarrier(j.wanted.With((&algebra.Project{Definitions: j.Early}).Reads()...).Within(left))
		p.early = w.NewProjection(j.Early)
	}
	if len(j.Conditions) > 0 {
		p.heap = w.NewHeap()
		p.condition = expr.NewEvaluator(expr.AllOf(j.Conditions...), w.Run, p.heap)
	}
	return p
}

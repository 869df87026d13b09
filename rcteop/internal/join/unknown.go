package join

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// unknownMatches finds where IN is NULL: no right row equals the left one, but some differs from it
// only where either has a NULL.
type unknownMatches struct {
	keys      []algebra.JoinKey
	types     []*column.Type
	positions []int
	source    *pipeline.Relation
	arena     *mem.Arena
	// right has the rows of that version of the source.
	right   *column.Batch
	version int64
	// withNull lists the right rows that have a NULL key.
	withNull []int32
}

func newUnknownMatches(exec *pipeline.Executor, n *algebra.Join, right index.Side) *unknownMatches {
	right.Readers++
	columns := RightKeys(n)
	return &unknownMatches{
		keys: n.Keys, types: exec.Plan.Types(columns), positions: right.Positions(columns), source: right.Relation, arena: exec.Run.Arena,
	}
}

func (u *unknownMatches) prepare() {
	right := u.source.Rows()
	if u.right != nil && u.version == u.source.Version {
		return
	}
	u.right, u.version, u.withNull = right, u.source.Version, u.withNull[:0]
	for _, position := range u.positions {
		for row, null := range right.Columns[position].Nulls {
			if !null {
				continue
			}
			u.withNull = mem.Append(u.arena, u.withNull, "the NULLs of a subquery", int32(row))
			if len(u.positions) == 1 {
				return // all the others are the same
			}
		}
	}
}

func (u *unknownMatches) mark(w *pipeline.Worker, truth column.Vector) {
	hasNulls := func(key algebra.JoinKey) bool { return column.AnySet(w.Frame.Columns[key.Left].Nulls) }
	if len(u.withNull) == 0 && !slices.ContainsFunc(u.keys, hasNulls) {
		return
	}
	for row, word := range truth.Words {
		switch {
		case word != 0:
		case slices.ContainsFunc(u.keys, func(key algebra.JoinKey) bool { return w.Frame.Columns[key.Left].IsNull(row) }):
			w.Run.Check()
			for other := 0; other < u.right.Rows && !truth.Nulls[row]; other++ {
				truth.Nulls[row] = u.mayEqual(&w.Frame, row, other)
			}
		default:
			truth.Nulls[row] = slices.ContainsFunc(u.withNull, func(other int32) bool { return u.mayEqual(&w.Frame, row, int(other)) })
		}
	}
}

func (u *unknownMatches) mayEqual(frame *column.Batch, row, other int) bool {
	for i, key := range u.keys {
		a, b := frame.Columns[key.Left], u.right.Columns[u.positions[i]]
		if !a.IsNull(row) && !b.IsNull(other) && column.Compare(u.types[i], a.Words[row], b.Words[other]) != 0 {
			return false
		}
	}
	return true
}

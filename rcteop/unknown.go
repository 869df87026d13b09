package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// unknownMatches finds where IN is NULL: no right row equals the left one, but some differs from it
// only where either has a NULL.
type unknownMatches struct {
	keys      []algebra.JoinKey
	types     []*column.Type
	positions []int
	source    *relation
	// right has the rows of source at the stamp.
	right *column.Batch
	stamp int64
	// withNull lists the right rows that have a NULL key.
	withNull []int32
}

func newUnknownMatches(plan *algebra.Plan, join *algebra.Join, source *relation, numbers []int) *unknownMatches {
	source.readers++
	u := &unknownMatches{keys: join.Keys, source: source}
	for _, key := range join.Keys {
		u.types, u.positions = append(u.types, plan.Columns[key.Right].Type), append(u.positions, slices.Index(numbers, key.Right))
	}
	return u
}

func (u *unknownMatches) prepare() {
	right := u.source.rows()
	if u.right != nil && u.stamp == u.source.stamp {
		return
	}
	u.right, u.stamp, u.withNull = right, u.source.stamp, u.withNull[:0]
	for _, position := range u.positions {
		for row, null := range right.Columns[position].Nulls {
			if !null {
				continue
			}
			if u.withNull = append(u.withNull, int32(row)); len(u.positions) == 1 {
				return // all the others are the same
			}
		}
	}
}

func (u *unknownMatches) mark(w *worker, truth column.Vector) {
	for row, word := range truth.Words {
		switch {
		case word != 0:
		case slices.ContainsFunc(u.keys, func(key algebra.JoinKey) bool { return w.frame.Columns[key.Left].IsNull(row) }):
			w.run.Check()
			for other := 0; other < u.right.Rows && !truth.Nulls[row]; other++ {
				truth.Nulls[row] = u.mayEqual(&w.frame, row, other)
			}
		default:
			truth.Nulls[row] = slices.ContainsFunc(u.withNull, func(other int32) bool { return u.mayEqual(&w.frame, row, int(other)) })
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

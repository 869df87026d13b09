package index

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/internal/index/spans"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// spanCopies keeps some columns in the order of a Growing index, so that a join reads each span in one piece.
type spanCopies struct {
	exec    *pipeline.Executor
	columns []Key
	// kept says that target is up to date but for the stale places.
	kept   bool
	stale  []span
	target Target
}

// worthKeeping reports whether rows with so many keys are to be read from the copies.
func (c *spanCopies) worthKeeping(rows *column.Batch, keys int) bool {
	if slices.ContainsFunc(c.columns, func(col Key) bool { return len(rows.Columns[col.Position].Nulls) > 0 }) {
		c.kept = false
		return false
	}
	return c.kept || rows.Rows >= c.exec.Limits.CopiedSpan*keys
}

// update brings the copies up to date with the order, all of whose spans are given.
func (c *spanCopies) update(rows *column.Batch, order []int32, all []span) Target {
	arena, stale := c.exec.Run.Arena, c.stale
	if !c.kept {
		stale = all
	}
	if c.target.Rows == nil {
		c.target = Target{Rows: &column.Batch{Columns: make([]column.Vector, len(rows.Columns))}, Narrow: make([][]int32, len(rows.Columns))}
	}
	for _, col := range c.columns {
		source := rows.Columns[col.Position].Words
		if keys.Plain(col.Type) && col.Type.Layout <= column.LayoutInt32 {
			narrow := &c.target.Narrow[col.Position]
			*narrow = mem.Resize(arena, *narrow, len(order)+spans.Slack, purpose)
			copySpans(*narrow, source, order, stale)
		} else {
			words := &c.target.Rows.Columns[col.Position].Words
			*words = mem.Resize(arena, *words, len(order), purpose)
			copySpans(*words, source, order, stale)
		}
	}
	c.kept, c.stale = true, c.stale[:0]
	return c.target
}

func copySpans[T int32 | int64](into []T, source []int64, order []int32, places []span) {
	for _, s := range places {
		for place := s.from; place < s.to; place++ {
			into[place] = T(source[order[place]])
		}
	}
}

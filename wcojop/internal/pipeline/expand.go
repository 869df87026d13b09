package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// An expander is the stage that turns each tuple into several: one for each row of a listed relation
// at its position or, with no relation, as many as its weight.
type expander struct {
	*rowSource

	in  *tuple.Batch
	out *tuple.Batch
	// at is the tuple in hand, of whose copies some are done.
	at   int
	done int64

	starts, lengths []int32
	counts          []int64
	// origins has the tuple of each copy, and indexes its place among the rows of the trie.
	origins, indexes []int32
}

// A rowSource is a listed relation, whose lane holds positions in its trie until it is expanded.
type rowSource struct {
	*relation.Relation
	index trie.Trie
	lane  int
}

func newExpander(arena *mem.Arena, out *tuple.Batch, source *rowSource) *expander {
	return &expander{
		rowSource: source, out: out, counts: tuple.Scratch[int64](arena),
		starts: tuple.Scratch[int32](arena), lengths: tuple.Scratch[int32](arena),
		origins: tuple.NewLane(arena), indexes: tuple.NewLane(arena),
	}
}

func (e *expander) take(in *tuple.Batch) (inPlace bool) {
	if e.rowSource == nil {
		if !in.Weighted {
			return true
		}
		copy(e.counts, in.Weights[:in.N])
		in.Weighted = false
		e.in, e.at, e.done = in, 0, 0
		return false
	}
	positions := in.Lanes[e.lane][:in.N]
	e.findSpans(positions)
	most := int32(0)
	for i, length := range e.lengths[:in.N] {
		e.counts[i], most = int64(max(length, 1)), max(most, length)
	}
	if most > 1 {
		e.in, e.at, e.done = in, 0, 0
		return false
	}
	copy(positions, e.starts)
	e.resolve(in)
	return true
}

// findSpans gives a tuple without a match in an optional relation the start column.NoRow.
func (e *expander) findSpans(positions []int32) {
	if e.Role != query.Optional {
		e.index.Spans(positions, e.starts, e.lengths)
		return
	}
	for i, position := range positions {
		e.lengths[i] = 0
		if position != trie.Absent {
			e.index.Spans(positions[i:i+1], e.starts[i:], e.lengths[i:])
		}
		if e.lengths[i] == 0 {
			e.starts[i] = column.NoRow
		}
	}
}

// resolve replaces indexes into the trie's rows by the relation's rows, and applies their weights.
func (e *expander) resolve(b *tuple.Batch) {
	rows := b.Lanes[e.lane][:b.N]
	if e.Role == query.Optional {
		relation.RowMap(e.index.Rows()).Follow(rows, rows)
	} else {
		column.Pick(rows, e.index.Rows(), rows)
	}
	applyWeights(b, rows, e.Relation)
}

// applyWeights multiplies the weight of each tuple by that of its row of a relation.
func applyWeights(b *tuple.Batch, rows []int32, r *relation.Relation) {
	if r.Weights == nil {
		return
	}
	weights := b.WritableWeights()
	for i, row := range rows {
		if row != column.NoRow {
			weights[i] = weight.Times(weights[i], r.Weights[row])
		}
	}
}

// next lists the tuple of each copy first, and then fills a lane at a time: most tuples have few copies.
func (e *expander) next() *tuple.Batch {
	in, out := e.in, e.out
	if in == nil {
		return nil
	}
	copies := 0
	for e.at < in.N && copies < column.BatchRows {
		n := int(min(e.counts[e.at]-e.done, int64(column.BatchRows-copies)))
		tuple.Ascend(e.indexes[copies:], e.starts[e.at]+int32(e.done), n)
		tuple.Repeat(e.origins[copies:], int32(e.at), n)
		copies += n
		e.done += int64(n)
		if e.done == e.counts[e.at] {
			e.at, e.done = e.at+1, 0
		}
	}
	out.Gather(in, e.origins[:copies])
	if e.rowSource != nil {
		copy(out.Lanes[e.lane], e.indexes[:copies])
		e.resolve(out)
	}
	if e.at == in.N {
		e.in = nil
	}
	return out
}

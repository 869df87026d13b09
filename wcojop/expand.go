package wcojop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/trie"
)

// An expander turns each tuple into several: one for each row of a listed relation at its position
// or, with no relation, as many as its weight.
type expander struct {
	relation *relation
	index    *index
	lane     int

	in  *tuples
	out tuples
	// at is the tuple in hand, of whose copies some are done.
	at   int
	done int64

	starts, lengths []int32
	counts          []int64
}

func newExpander(arena *mem.Arena, lanes int) *expander {
	return &expander{
		out: newTuples(arena, lanes), counts: batchOf[int64](arena),
		starts: batchOf[int32](arena), lengths: batchOf[int32](arena),
	}
}

func (e *expander) take(in *tuples) (inPlace bool) {
	if e.relation == nil {
		if !in.weighted {
			return true
		}
		e.in, e.at, e.done, in.weighted = in, 0, 0, false
		copy(e.counts, in.weights[:in.n])
		return false
	}
	positions := in.lanes[e.lane][:in.n]
	e.findSpans(positions)
	most := int32(0)
	for i, length := range e.lengths[:in.n] {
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
	if e.relation.role != Optional {
		e.index.Spans(positions, e.starts, e.lengths)
		return
	}
	for i, position := range positions {
		if e.lengths[i] = 0; position != trie.Absent {
			e.index.Spans(positions[i:i+1], e.starts[i:], e.lengths[i:])
		}
		if e.lengths[i] == 0 {
			e.starts[i] = column.NoRow
		}
	}
}

// resolve replaces places in the index's rows by the relation's rows, and applies their weights.
func (e *expander) resolve(t *tuples) {
	rows := t.lanes[e.lane][:t.n]
	if e.relation.role == Optional {
		rowMap(e.index.Rows()).follow(rows, rows)
	} else {
		column.Pick(rows, e.index.Rows(), rows)
	}
	if e.relation.weights == nil {
		return
	}
	weights := t.weigh()
	for i, row := range rows {
		if row != column.NoRow {
			weights[i] = times(weights[i], e.relation.weights[row])
		}
	}
}

func (e *expander) next() *tuples {
	in, out := e.in, &e.out
	if in == nil {
		return nil
	}
	out.n, out.weighted = 0, in.weighted
	for e.at < in.n && !out.full() {
		n := int(min(e.counts[e.at]-e.done, int64(column.BatchRows-out.n)))
		e.copyOut(n)
		if out.n, e.done = out.n+n, e.done+int64(n); e.done == e.counts[e.at] {
			e.at, e.done = e.at+1, 0
		}
	}
	if e.relation != nil {
		e.resolve(out)
	}
	if e.at == in.n {
		e.in = nil
	}
	return out
}

// copyOut writes the next n copies of the tuple in hand.
func (e *expander) copyOut(n int) {
	in, out := e.in, &e.out
	for i, from := range in.lanes {
		if to := out.lanes[i][out.n:]; e.relation != nil && i == e.lane {
			ascend(to, e.starts[e.at]+int32(e.done), n)
		} else {
			repeat(to, from[e.at], n)
		}
	}
	if in.weighted {
		fill(out.weights[out.n:][:n], in.weights[e.at])
	}
}

// A stage changes batches of tuples.
type stage interface {
	// take starts on a batch, or changes it in place and reports true.
	take(in *tuples) (inPlace bool)
	// next returns the next tuples made of the batch in hand, or nil if there is none.
	next() *tuples
}

// A residual is the stage that drops the tuples that fail Query.Residual.
type residual struct {
	operands  func(*tuples) *column.Batch
	evaluator *expr.Evaluator
}

func (r residual) take(in *tuples) bool {
	in.keep(r.evaluator.Select(r.operands(in)))
	return true
}

func (residual) next() *tuples { return nil }

// An expansion is a chain of stages. After it, the lane of a listed relation holds its rows.
type expansion struct {
	stages  []stage
	pending *tuples
}

func (j *join) newExpansion() expansion {
	var x expansion
	for i, l := range j.plan.lanes {
		if l.relation != nil {
			e := newExpander(j.run.Arena, j.laneCount())
			e.relation, e.index, e.lane = l.relation, l.index, i
			x.stages = append(x.stages, e)
		}
	}
	if condition := j.query.Residual; condition != nil {
		d := j.newOperandDecoder()
		x.stages = append(x.stages, residual{d.operandsOf(condition), expr.NewEvaluator(condition, j.run, d.heap)})
	}
	if j.query.Form == Rows {
		x.stages = append(x.stages, newExpander(j.run.Arena, j.laneCount()))
	}
	return x
}

// next returns the next tuples made of the pending ones, which may be none, or nil at their end.
func (x *expansion) next() *tuples { return x.pull(len(x.stages)) }

func (x *expansion) pull(stages int) *tuples {
	if stages == 0 {
		t := x.pending
		x.pending = nil
		return t
	}
	last := x.stages[stages-1]
	if t := last.next(); t != nil {
		return t
	}
	if in := x.pull(stages - 1); in == nil || last.take(in) {
		return in
	}
	return last.next()
}

// laneCount counts a lane for the row of a Prober after those of the plan.
func (j *join) laneCount() int { return len(j.plan.lanes) + min(len(j.given), 1) }

package join

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
)

// probe is the stage of a binary join.
type probe struct {
	*shared
	w       *pipeline.Worker
	next    pipeline.Stage
	locate  index.Cursor
	encoder pipeline.KeyEncoder
	// The matches of left row i are from[i] up to to[i].
	from, to []int32
	chosen   []int32
	pairs    pairs
	// matching narrows the left rows to those with a match, for early to be computed on them.
	matching pipeline.Carrier
	early    pipeline.Projection
	// truth says for each left row whether it has a match that meets the condition.
	truth     column.Buffer
	condition *expr.Evaluator
	heap      *column.Heap
}

func (p *probe) Push() {
	if p.isSmallProduct() {
		p.cross(p.right.Stored)
		return
	}
	from, to := p.findSpans()
	switch outer := p.outer(); {
	case p.Kind == algebra.Inner:
		p.inner(from, to)
	case p.condition == nil && (p.Kind == algebra.Semi || p.Kind == algebra.Anti):
		p.filter(from, to)
	case outer && p.pairs.target.Unique && p.condition == nil:
		for i, start := range from {
			from[i] = start | ^((start - to[i]) >> 31) // NoRow if the span is empty
		}
		p.pairs.gatherRight(from, true)
		p.next.Push()
	default:
		p.decide(p.test(from, to, outer))
	}
}

// isSmallProduct reports whether every left row is paired with each of fewer right rows.
func (p *probe) isSmallProduct() bool {
	if len(p.Keys) > 0 || p.Kind != algebra.Inner {
		return false
	}
	rows := p.right.Stored.Rows
	return rows <= p.w.Frame.Rows && (p.Band == nil || rows < p.w.Limits.BandRows)
}

func (p *probe) findSpans() (from, to []int32) {
	frame := &p.w.Frame
	from, to = p.from[:frame.Rows], p.to[:frame.Rows]
	p.pairs.target = p.locate(p.encoder.Probe(frame), from, to)
	for _, key := range p.Keys {
		if nulls := frame.Columns[key.Left].Nulls; !key.NullsMatch && column.AnySet(nulls) {
			for i, null := range nulls {
				if null {
					to[i] = from[i]
				}
			}
		}
	}
	return from, to
}

// cross puts each of a few right rows beside the whole batch, whose columns then need no copy.
func (p *probe) cross(right *column.Batch) {
	if right.Rows > 0 {
		p.early.Compute()
		p.pairs.Save()
	}
	for row := range right.Rows {
		p.pairs.Restore()
		p.pairs.repeatRight(right, row)
		p.next.Push()
	}
}

func (p *probe) inner(from, to []int32) {
	unique := p.pairs.target.Unique
	if unique || len(p.Early) > 0 {
		n, chosen := 0, p.chosen
		for i, start := range from {
			end := to[i]
			chosen[n], from[n], to[n] = int32(i), start, end
			n += int(uint32(start-end) >> 31)
		}
		if n == 0 {
			return
		}
		from, to = from[:n], to[:n]
		p.matching.Keep(chosen[:n])
		p.early.Compute()
	}
	if unique {
		p.pairs.gatherRight(from, false)
		p.next.Push()
		return
	}
	p.pairs.Start(from, to)
	for p.pairs.advance() {
		p.next.Push()
	}
}

// filter is a semi or anti join that has only keys.
func (p *probe) filter(from, to []int32) {
	n, chosen, to, unwanted := 0, p.chosen, to[:len(from)], int(column.BoolWord(p.Kind == algebra.Anti))
	for i, start := range from {
		chosen[n] = int32(i)
		n += int(uint32(start-to[i])>>31) ^ unwanted
	}
	p.pairs.Forward(chosen[:n], p.next)
}

// test returns whether each left row has a match. For an outer join it also emits the matches.
func (p *probe) test(from, to []int32, outer bool) column.Vector {
	truth := column.Vector{Words: p.truth.Words(len(from))}
	if p.Kind == algebra.Mark {
		truth.Nulls = p.truth.Nulls(len(from))
		clear(truth.Nulls)
	}
	if p.condition == nil && !outer {
		for i := range from {
			truth.Words[i] = int64(uint32(from[i]-to[i]) >> 31)
		}
		return truth
	}
	clear(truth.Words)
	p.pairs.Start(from, to)
	for p.pairs.advance() {
		matched := p.testPairs(truth)
		if matched && outer {
			p.next.Push()
		}
	}
	p.pairs.Restore()
	return truth
}

// testPairs records which pairs in the frame meet the condition, and reports whether any does. For an
// outer join it leaves just those in the frame.
func (p *probe) testPairs(truth column.Vector) bool {
	lefts, _ := p.pairs.rows()
	switch {
	case p.condition == nil:
	case p.Kind == algebra.Mark && !p.Exists:
		p.heap.Reset()
		met := p.condition.Eval(&p.w.Frame)
		for i, left := range lefts {
			truth.Words[left] |= met.Words[i]
			truth.Nulls[left] = truth.Words[left] == 0 && (truth.Nulls[left] || met.IsNull(i))
		}
		return false
	default:
		p.heap.Reset()
		lefts = p.pairs.narrow(p.condition.Select(&p.w.Frame), p.outer())
	}
	for _, left := range lefts {
		if p.Kind == algebra.Single && truth.Words[left] != 0 {
			fault.Raise(fault.InvalidInput, "More than one row returned by a subquery used as an expression")
		}
		truth.Words[left] = 1
	}
	return len(lefts) > 0
}

// decide emits the left rows that the kind of join asks for.
func (p *probe) decide(truth column.Vector) {
	if p.Kind == algebra.Mark {
		if p.unknowns != nil {
			p.unknowns.mark(p.w, truth)
		}
		p.w.Frame.Columns[p.Mark] = column.Trimmed(truth)
		p.next.Push()
		return
	}
	n, unwanted := 0, column.BoolWord(p.Kind != algebra.Semi)
	for i, word := range truth.Words {
		p.chosen[n] = int32(i)
		n += int(word ^ unwanted)
	}
	if n == 0 {
		return
	}
	p.pairs.Keep(p.chosen[:n])
	if p.outer() {
		for i := range n {
			p.chosen[i] = column.NoRow
		}
		p.pairs.gatherRight(p.chosen[:n], true)
	}
	p.next.Push()
}

package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// joiner is what the workers of a join share.
type joiner struct {
	*algebra.Join
	index index
	indexed
	// columns are the right side's that a pair needs, and positions says where the index has them.
	columns, positions []int
	// unknowns is nil unless the join is a mark whose keys can be unknown.
	unknowns *unknownMatches
}

func (inv *invocation) joinStep(join *algebra.Join, wanted algebra.Set) step {
	paired := wanted.With((&algebra.Filter{Conditions: join.Conditions}).Reads()...)
	j := &joiner{Join: join, columns: paired.Within(join.Right.Outputs())}
	right, numbers := inv.stored(join.Right, algebra.Needs(join, join.Right, wanted))
	j.index = inv.indexFor(join, right, numbers, j.columns)
	for _, col := range j.columns {
		j.positions = append(j.positions, slices.Index(numbers, col))
	}
	if join.Kind == algebra.Mark && !join.Exists && len(join.Keys) > 0 && !join.Keys[0].NullsMatch {
		j.unknowns = newUnknownMatches(inv.plan, join, right, numbers)
	}
	return step{
		prepare: func() {
			if j.indexed = j.index.prepare(); j.unknowns != nil {
				j.unknowns.prepare()
			}
		},
		open: func(w *worker, next stage) stage { return j.open(w, next, wanted, paired) },
	}
}

func (j *joiner) outer() bool { return j.Kind == algebra.Left || j.Kind == algebra.Single }

// probe is the stage of a join.
type probe struct {
	*joiner
	w       *worker
	next    stage
	encoder keyEncoder
	// The matches of left row i are from[i] up to to[i].
	from, to []int32
	chosen   []int32
	pairs    pairs
	// matching narrows the left rows to those with a match, for early to be computed on them.
	matching carrier
	early    computer
	// truth says for each left row whether it has a match that meets the condition.
	truth     column.Buffer
	condition *expr.Evaluator
	heap      *column.Heap
}

func (j *joiner) open(w *worker, next stage, wanted, paired algebra.Set) stage {
	left, leftKeys := j.Left.Outputs(), make([]int, len(j.Keys))
	for i, key := range j.Keys {
		leftKeys[i] = key.Left
	}
	p := &probe{
		joiner: j, w: w, next: next, encoder: w.newKeyEncoder(leftKeys),
		from: w.newRows(), to: w.newRows(), chosen: w.newRows(), truth: w.newBuffers(1)[0],
		pairs: newPairs(w, j, paired.Within(left.With(algebra.DefinedBy(j.Early)...))),
	}
	if j.Kind == algebra.Inner {
		p.matching = w.newCarrier(wanted.With((&algebra.Project{Definitions: j.Early}).Reads()...).Within(left))
		p.early = w.newComputer(j.Early)
	}
	if len(j.Conditions) > 0 {
		p.heap = w.newHeap()
		p.condition = expr.NewEvaluator(expr.AllOf(j.Conditions...), w.run, p.heap)
	}
	return p
}

func (p *probe) push() {
	frame := &p.w.frame
	if cross := len(p.Keys) == 0 && (p.Band == nil || p.rows.Rows < worthSorting); cross && p.Kind == algebra.Inner && p.rows.Rows <= frame.Rows {
		p.cross()
		return
	}
	from, to := p.from[:frame.Rows], p.to[:frame.Rows]
	p.index.locate(p.w, p.encoder.encode(frame, false), from, to)
	for _, key := range p.Keys {
		if nulls := frame.Columns[key.Left].Nulls; !key.NullsMatch && column.AnySet(nulls) {
			for i, null := range nulls {
				if null {
					to[i] = from[i]
				}
			}
		}
	}
	switch outer := p.outer(); {
	case p.Kind == algebra.Inner:
		p.inner(from, to)
	case p.condition == nil && (p.Kind == algebra.Semi || p.Kind == algebra.Anti):
		p.filter(from, to)
	case outer && p.unique && p.condition == nil:
		for i := range from {
			if from[i] == to[i] {
				from[i] = column.NoRow
			}
		}
		p.pairs.gatherRight(from, true)
		p.next.push()
	default:
		p.decide(p.test(from, to, outer))
	}
}

// cross puts each of a few right rows beside the whole batch, whose columns then need no copy.
func (p *probe) cross() {
	if p.rows.Rows > 0 {
		p.early.compute()
		p.pairs.left.save()
	}
	for row := range p.rows.Rows {
		p.pairs.left.restore()
		p.pairs.repeatRight(row)
		p.next.push()
	}
}

func (p *probe) inner(from, to []int32) {
	if p.unique || len(p.Early) > 0 {
		n, chosen := 0, p.chosen
		for i, start := range from {
			end := to[i]
			chosen[n], from[n], to[n] = int32(i), start, end
			n += int(uint32(start-end) >> 31)
		}
		if from, to = from[:n], to[:n]; !p.matching.narrow(p.chosen[:n]) {
			return
		}
		p.early.compute()
	}
	if p.unique {
		p.pairs.gatherRight(from, false)
		p.next.push()
		return
	}
	for p.pairs.start(from, to); p.pairs.advance(); {
		p.next.push()
	}
}

// filter is a semi or anti join that has only keys.
func (p *probe) filter(from, to []int32) {
	n, chosen, to, unwanted := 0, p.chosen, to[:len(from)], int(column.BoolWord(p.Kind == algebra.Anti))
	for i, start := range from {
		chosen[n] = int32(i)
		n += int(uint32(start-to[i])>>31) ^ unwanted
	}
	if p.pairs.left.narrow(chosen[:n]) {
		p.next.push()
	}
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
	for p.pairs.start(from, to); p.pairs.advance(); {
		if p.meet(truth) && outer {
			p.next.push()
		}
	}
	p.pairs.left.restore()
	return truth
}

// meet counts the pairs in the frame that meet the condition, and reports whether any does. For an
// outer join it leaves just those in the frame.
func (p *probe) meet(truth column.Vector) bool {
	lefts, _ := p.pairs.rows()
	switch {
	case p.condition == nil:
	case p.Kind == algebra.Mark && !p.Exists:
		p.heap.Reset()
		met := p.condition.Eval(&p.w.frame)
		for i, left := range lefts {
			truth.Words[left] |= met.Words[i]
			truth.Nulls[left] = truth.Words[left] == 0 && (truth.Nulls[left] || met.IsNull(i))
		}
		return false
	default:
		p.heap.Reset()
		lefts = p.pairs.narrow(p.condition.Select(&p.w.frame), p.outer())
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
		p.w.frame.Columns[p.Mark] = column.Trimmed(truth)
		p.next.push()
		return
	}
	n, unwanted := 0, column.BoolWord(p.Kind != algebra.Semi)
	for i, word := range truth.Words {
		p.chosen[n] = int32(i)
		n += int(word ^ unwanted)
	}
	if !p.pairs.left.narrow(p.chosen[:n]) {
		return
	}
	if p.outer() {
		for i := range n {
			p.chosen[i] = column.NoRow
		}
		p.pairs.gatherRight(p.chosen[:n], true)
	}
	p.next.push()
}

package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

const purpose = "the evaluation of an expression"

// Evaluator computes one expression for one goroutine. Its methods raise DuckDB's errors.
type Evaluator struct {
	expr     *Expr
	compiler compiler
	// Each form is compiled when it is first used.
	values node
	filter selector
	frame  frame
}

// NewEvaluator returns an evaluator of an expression that passed Check. Its scratch lasts until the
// run closes. The boxes that it makes go to heap, which the caller resets between batches.
func NewEvaluator(e *Expr, run *work.Run, heap *column.Heap) *Evaluator {
	return &Evaluator{expr: e, compiler: compiler{
		run: run, limits: &run.Thresholds.Expression, heap: heap, lasting: column.NewLastingHeap(run.Arena, purpose),
		capacity: column.BatchRows, cachedColumns: 2, costs: costs{},
	}}
}

// Eval returns the value for each of up to column.BatchRows rows. It reads only the columns that the
// expression names. The result must not be changed, may share memory with the batch, and lasts until
// the evaluator's next use.
func (ev *Evaluator) Eval(batch *column.Batch) column.Vector {
	if batch.Rows == 0 {
		return column.Vector{}
	}
	if ev.values == nil {
		ev.values = ev.compiler.node(ev.expr)
	}
	ev.frame.columns, ev.frame.count = batch.Columns, batch.Rows
	return ev.values.eval(&ev.frame)
}

// Select returns the rows for which a condition is true, in order. They must not be changed, and
// last until the evaluator's next use.
func (ev *Evaluator) Select(batch *column.Batch) []int32 {
	if batch.Rows == 0 {
		return everyRow[:0]
	}
	if ev.filter == nil {
		ev.filter = ev.compiler.selector(ev.expr)
	}
	ev.frame.columns, ev.frame.count = batch.Columns, batch.Rows
	return ev.filter.choose(&ev.frame)
}

var everyRow = column.Ascending(make([]int32, column.BatchRows), 0, column.BatchRows)

// frame is the rows on which a node is evaluated; there is at least one. Results are dense: value i
// belongs to the frame's row i.
type frame struct {
	columns []column.Vector
	// rows picks the frame's rows from the columns. If it is nil, they are the first count.
	rows  []int32
	count int
}

// node is a compiled expression, with the buffer for its result.
type node interface {
	eval(f *frame) column.Vector
}

type compiler struct {
	run           *work.Run
	limits        *tuning.Expression
	heap, lasting *column.Heap
	// capacity is the most rows in a frame.
	capacity int
	// cachedColumns is the most columns of an expression whose results are cached.
	cachedColumns int
	costs         costs
}

func (c compiler) buffer() column.Buffer { return column.NewBuffer(c.run.Arena, c.capacity) }
func (c compiler) rows() []int32         { return mem.Make[int32](c.run.Arena, c.capacity, purpose) }

func (c compiler) nodes(expressions []*Expr) []node {
	nodes := make([]node, len(expressions))
	for i, e := range expressions {
		nodes[i] = c.node(e)
	}
	return nodes
}

func (c compiler) node(e *Expr) node {
	switch {
	case e.Kind == Column:
		return &columnNode{index: e.Index, compiler: c}
	case e.Kind == Constant:
		return &constantNode{compiler: c, word: c.lasting.Put(e.Type, e.Value), null: e.Value.Null}
	case c.capacity == 1:
		return c.plainNode(e)
	case !e.readsColumns():
		once := c
		once.capacity = 1
		return &constantNode{compiler: c, pending: once.node(e), t: e.Type}
	}
	if cached := c.cacheNode(e); cached != nil {
		return cached
	}
	return c.uncachedNode(e)
}

func (c compiler) uncachedNode(e *Expr) node {
	switch {
	case e.gainsByNarrowing():
		return c.speculativeNode(e, NewCast(e.narrowed(), e.Type), 1)
	case e.Is(Case) && c.costs.of(e) <= c.limits.BlendedCost && !slices.ContainsFunc(e.Args, makesBoxes):
		return c.speculativeNode(e, blended(e), c.limits.LeastRows)
	}
	return c.plainNode(e)
}

func (c compiler) plainNode(e *Expr) node {
	switch {
	case e.Name == Case:
		return c.caseNode(e)
	case e.Name == Coalesce:
		return &coalesceNode{c.nodes(e.Args), c.branching()}
	case e.Name == Try:
		return &tryNode{c.node(e.Args[0]), c.run, c.branching()}
	case e.takesLambda():
		return c.lambdaNode(e)
	}
	return c.callNode(e)
}

type columnNode struct {
	index    int
	compiler compiler
	gathered *column.Buffer
}

func (n *columnNode) eval(f *frame) column.Vector {
	if f.rows == nil {
		return f.columns[n.index].Slice(0, f.count)
	}
	if n.gathered == nil {
		n.gathered = new(n.compiler.buffer())
	}
	return n.gathered.Gather(f.columns[n.index], f.rows)
}

// constantNode repeats its value as often as any frame has needed. An expression of constants is
// computed when a row first reaches it, so that its error is raised no sooner than DuckDB's.
type constantNode struct {
	repeated column.Vector
	word     int64
	null     bool
	pending  node
	t        *column.Type
	compiler compiler
}

func (n *constantNode) eval(f *frame) column.Vector {
	if f.count > len(n.repeated.Words) {
		n.repeat(f.count)
	}
	return n.repeated.Slice(0, f.count)
}

func (n *constantNode) repeat(count int) {
	if n.pending != nil {
		value := n.pending.eval(&frame{count: 1})
		n.null = value.IsNull(0)
		if !n.null {
			n.word = n.compiler.lasting.Keep(n.t, value.Words[0])
		}
		n.pending = nil
	}
	filled := len(n.repeated.Words)
	if n.null {
		n.repeated.Nulls = mem.Resize(n.compiler.run.Arena, n.repeated.Nulls, count, purpose)
	}
	n.repeated.Words = mem.Resize(n.compiler.run.Arena, n.repeated.Words, count, purpose)
	for i := filled; i < count; i++ {
		n.repeated.Words[i] = n.word
		if n.null {
			n.repeated.Nulls[i] = true
		}
	}
}

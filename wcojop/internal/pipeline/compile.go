// Package pipeline is the fourth phase of a join. It compiles an ordered join, and streams its rows as
// batches of tuples: from a multiway join or a scan, through stages that expand, probe and filter them.
package pipeline

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/band"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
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

	order *order.Plan
	// The first tuples, with so many lanes, come from one of multiway and scan.
	multiway   *walk.Plan
	scan       *scan
	firstLanes int
	// searches has that of each step.
	searches []*band.Search
}

// Compile builds the indexes of an ordered join.
func Compile(ordered *order.Plan) *Plan {
	p := &Plan{Join: ordered.Join, Leading: ordered.Leading, order: ordered}
	for _, step := range ordered.Steps {
		p.searches = append(p.searches, ordered.NewSearch(step.Lookup))
	}
	if ordered.Multiway != nil {
		p.multiway = walk.Compile(ordered.Multiway)
		p.Layout = p.multiway.Layout()
		p.Unique = !slices.ContainsFunc(p.multiway.Listed(), func(v int) bool { return !p.IsOutput(v) })
	} else {
		p.scan = newScan(ordered, p.searches)
		p.Layout = relation.Layout{relation.RowsOf(ordered.Scan)}
		p.Note("the join starts from the rows of %s", ordered.Scan.Name)
	}
	p.firstLanes = len(p.Layout)
	for _, step := range ordered.Steps {
		if step.Listed {
			p.Layout = append(p.Layout, relation.RowsOf(step.Relation))
		}
	}
	p.Unique = p.Unique && !slices.ContainsFunc(p.Layout, func(l relation.Lane) bool { return l.Relation != nil })
	return p
}

// A chainBuilder makes the stages for one goroutine.
type chainBuilder struct {
	*Plan
	chain
	// known is the layout of the tuples after the stages so far. Lanes that are yet to come are blank.
	known relation.Layout
	// filled says which lanes those tuples have memory for.
	filled  []bool
	recheck recheck
}

var blank = relation.Lane{Variable: relation.NoVariable}

// newChain returns the stages for one goroutine, and the batch for the first tuples. If tagged, the
// tuples have one more lane than the layout, which the stages pass along.
func (p *Plan) newChain(tagged bool) (*chain, *tuple.Batch) {
	b := &chainBuilder{Plan: p, known: slices.Repeat(relation.Layout{blank}, len(p.Layout)), filled: make([]bool, len(p.Layout), len(p.Layout)+1)}
	if tagged {
		b.filled = append(b.filled, true)
	}
	for lane, holds := range p.Layout[:p.firstLanes] {
		b.filled[lane] = true
		if holds.Relation == nil || p.scan != nil {
			b.known[lane] = holds
		}
	}
	first := b.newBatch()
	b.addFirstStages()
	lane := p.firstLanes
	for i, step := range p.order.Steps {
		b.addStep(step, p.searches[i], lane)
		lane += int(column.BoolWord(step.Listed))
	}
	if b.recheck.filters != nil && p.Given == nil { // whoever probes has the last word
		b.stages = append(b.stages, &b.recheck)
	}
	if p.Form == query.Rows {
		b.stages = append(b.stages, newExpander(p.Run.Arena, b.newBatch(), nil))
	}
	return &b.chain, first
}

func (b *chainBuilder) newBatch() *tuple.Batch { return tuple.NewBatch(b.Run.Arena, b.filled) }

// addFirstStages expands the relations of a multiway join in the order in which the conditions need
// them, and tests each condition as soon as it can.
func (b *chainBuilder) addFirstStages() {
	b.stages = append(b.stages, newTests(b.Join, b.known, order.Tests{Comparisons: b.order.First.Comparisons}, &b.recheck)...)
	for untested := slices.Clone(b.order.First.Conditions); len(untested) > 0; {
		at := slices.IndexFunc(untested, func(e *expr.Expr) bool { return b.known.Has(b.ReadBy(e)...) })
		if at < 0 {
			needed := b.ReadBy(untested[0])
			b.expand(b.Layout.Find(needed[slices.IndexFunc(needed, func(c relation.Column) bool { return !b.known.Has(c) })]))
			continue
		}
		b.stages = append(b.stages, newFilter(b.Join, b.known, untested[at], &b.recheck))
		untested = slices.Delete(untested, at, at+1)
	}
	for lane := range b.firstLanes {
		if b.known[lane] == blank {
			b.expand(lane)
		}
	}
}

func (b *chainBuilder) expand(lane int) {
	source := &rowSource{b.Layout[lane].Relation, b.multiway.Trie(lane), lane}
	b.stages = append(b.stages, newExpander(b.Run.Arena, b.newBatch(), source))
	b.known[lane] = b.Layout[lane]
}

// addStep adds a binary step, whose rows go to a lane if it lists them.
func (b *chainBuilder) addStep(step order.Step, search *band.Search, lane int) {
	m := newMatcher(b.Join, b.known, step, search, &b.recheck)
	b.matchers = append(b.matchers, m)
	if !step.Listed {
		b.stages = append(b.stages, newCounter(m))
		return
	}
	b.known[lane], b.filled[lane] = b.Layout[lane], true
	b.stages = append(b.stages, &lister{matcher: m, lane: lane, out: b.newBatch(), origins: tuple.Scratch[int32](b.Run.Arena)})
	b.stages = append(b.stages, newTests(b.Join, b.known, order.Tests{Conditions: step.After}, &b.recheck)...)
}

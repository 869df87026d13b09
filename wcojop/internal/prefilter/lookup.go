package prefilter

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// An index finds the rows of a lookup's input. While no key repeats, the slot of a key is its row.
type index struct {
	input      *column.Table
	table      *keys.Table
	dictionary *keys.Dictionary
}

func newIndex(run *work.Run, lookup *query.Lookup, inputs operator.Inputs) *index {
	input := inputs.Tables[lookup.Input]
	x := &index{input, keys.NewTable(run, len(lookup.Keys), purpose), inputs.Dictionary}
	words := make([]column.Vector, len(lookup.Keys))
	for col := range words {
		scratch := mem.Raw[int64](run.Arena, input.Rows, purpose)
		defer mem.Free(run.Arena, scratch)
		words[col] = keys.NewEncoder(input.Types[col], inputs.Dictionary).Encode(input.Columns[col], scratch)
	}
	slots := mem.Raw[int32](run.Arena, input.Rows, purpose)
	defer mem.Free(run.Arena, slots)
	x.table.Insert(words, slots)
	return x
}

func (x *index) isUnique() bool { return x.table.Len() == x.input.Rows }

// A prober takes the step of a lookup.
type prober struct {
	*query.Lookup
	*index
	filter *Filter

	encoders         []*keys.Encoder
	words            []column.Vector
	wordScratch      [][]int64
	matches, matched []int32
	scratch          keys.Scratch
}

func (f *Filter) newProber(lookup *query.Lookup) *prober {
	arena := f.run.Arena
	p := &prober{
		Lookup: lookup, index: f.indexes[lookup], filter: f, words: make([]column.Vector, len(lookup.Keys)),
		matches: tuple.Scratch[int32](arena), matched: tuple.Scratch[int32](arena),
	}
	for _, col := range lookup.Keys {
		p.encoders = append(p.encoders, keys.NewEncoder(f.Types[col], p.dictionary))
		p.wordScratch = append(p.wordScratch, tuple.Scratch[int64](arena))
	}
	return p
}

func (p *prober) probe() {
	f, matches := p.filter, p.find()
	var signs int32
	for _, row := range matches {
		signs |= row
	}
	hasUnmatched := signs < 0
	if hasUnmatched && !p.Optional {
		matched := tuple.KeepIf(column.Ascending(p.matched, 0, len(matches)), func(i int32) bool { return matches[i] != keys.Absent })
		f.keep(matched)
		matches, hasUnmatched = column.Pick(matches, matches, matched), false
	}
	for i, col := range p.Columns {
		values := p.input.Columns[len(p.Keys)+i]
		if hasUnmatched {
			f.set(col, f.buffer(col).GatherOuter(values, matches))
		} else {
			f.set(col, f.buffer(col).Gather(values, matches))
		}
	}
}

// find returns the input's row for each group, or keys.Absent.
func (p *prober) find() []int32 {
	matches := p.matches[:p.filter.batch.Rows]
	for i, col := range p.Keys {
		p.words[i] = p.encoders[i].Probe(p.filter.column(col), p.wordScratch[i])
	}
	p.table.Find(p.words, matches, &p.scratch)
	for _, key := range p.words {
		for i, null := range key.Nulls {
			if null {
				matches[i] = keys.Absent
			}
		}
	}
	return matches
}

package pin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// ReadsDictionary reports whether the input has boxes of the pin's dictionary. Nil has none.
func (in *Input) ReadsDictionary() bool {
	return in != nil && slices.ContainsFunc(in.Columns, func(col int) bool { return keys.Internable(in.Table.Types[col]) })
}

// ShareDictionary makes a run's empty dictionary extend those of its inputs, of which some may be nil,
// and returns the inputs that the run must read instead.
//
// Within a run, equal strings must have one box. So the largest pin keeps its own, and each further one
// is replaced by a copy whose dictionary extends that of the one before. Later runs reuse the copies.
func ShareDictionary(run *work.Run, dictionary *keys.Dictionary, inputs []*Input) []*Input {
	var pins []*Pin
	for _, in := range inputs {
		if in.ReadsDictionary() && !slices.Contains(pins, in.Pin) {
			pins = append(pins, in.Pin)
		}
	}
	if len(pins) == 0 {
		return inputs
	}
	slices.SortFunc(pins, func(a, b *Pin) int { return cmp.Or(cmp.Compare(b.Rows(), a.Rows()), cmp.Compare(a.id, b.id)) })
	shared, base := slices.Clone(inputs), pins[0]
	for _, p := range pins[1:] {
		base = Keep(run, p, Key{Variant: fmt.Sprint("extending ", base.id)}, func(own *work.Run) *Pin { return p.extending(own, base) })
		for i, in := range inputs {
			if in.ReadsDictionary() && in.Pin == p {
				shared[i] = &Input{base, in.Columns}
			}
		}
	}
	dictionary.Extend(base.Dictionary)
	return shared
}

// extending returns a pin with the same rows, whose dictionary extends that of base.
func (p *Pin) extending(run *work.Run, base *Pin) *Pin {
	copied := newPin(p.budget, run.Arena, p.Name)
	copied.ColumnNames, copied.sources = p.ColumnNames, slices.Concat(base.sources, p.sources)
	copied.Dictionary.Extend(base.Dictionary)
	copied.Table = column.NewTable(run.Arena, p.Table.Types, Purpose)
	copied.Table.Rows = p.Rows()
	for col, v := range p.Table.Columns {
		copied.Table.Columns[col] = v
		if !keys.Internable(p.Table.Types[col]) {
			continue
		}
		words := mem.Raw[int64](run.Arena, p.Rows(), Purpose)
		run.Ranges(len(words), func(_, from, to int) {
			for row := from; row < to; row++ {
				words[row] = column.Uninterned(v.Words[row])
			}
			copied.Dictionary.Intern(words[from:to])
		})
		copied.Table.Columns[col].Words = words
	}
	return copied
}

// Forget frees the copies that rest on another pin, which no run reads any more.
func (p *Pin) Forget(other *Pin) {
	p.discard(func(k *kept) bool {
		copied, isPin := k.value.(*Pin)
		return isPin && slices.Contains(copied.sources, other)
	})
}

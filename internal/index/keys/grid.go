package keys

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// A grid numbers all tuples within some extents from 0 up to size, the first column slowest.
type grid struct {
	extents []Extent
	// size is 0 if the tuples are too many to number.
	size uint64
}

// offGrid is the code of a tuple outside the extents.
const offGrid = math.MaxUint64

func newGrid(extents []Extent) grid {
	g := grid{extents: extents, size: 1}
	for _, e := range extents {
		carry, size := bits.Mul64(g.size, e.places())
		if carry != 0 || size > math.MaxInt64 {
			return grid{extents: extents}
		}
		g.size = size
	}
	return g
}

// number fills codes for the rows of keys that start at from, and reports whether all are on the grid.
func (g *grid) number(keys []column.Vector, from int, codes []uint64) bool {
	if len(keys) == 0 {
		clear(codes)
	}
	if len(keys) == 2 && len(keys[0].Nulls)+len(keys[1].Nulls) == 0 {
		return g.numberPairs(keys[0].Words[from:], keys[1].Words[from:], codes)
	}
	inside := true
	for col, e := range g.extents {
		v := column.Trimmed(keys[col].Slice(from, from+len(codes)))
		words, span, places := v.Words[:len(codes)], e.Span(), e.places()
		switch {
		case len(v.Nulls) > 0 || !inside:
			if col == 0 {
				clear(codes)
			}
			inside = e.numberWithCare(v, codes) && inside
		case col == 0:
			for i, word := range words {
				code := uint64(word - e.Low)
				if code >= span {
					code, inside = offGrid, false
				}
				codes[i] = code
			}
		default:
			for i, word := range words {
				place := uint64(word - e.Low)
				code := codes[i]*places + place
				if place >= span {
					code, inside = offGrid, false
				}
				codes[i] = code
			}
		}
	}
	return inside
}

// numberPairs is number for the most frequent of the wider keys, in one pass.
func (g *grid) numberPairs(firsts, seconds []int64, codes []uint64) bool {
	a, b := g.extents[0], g.extents[1]
	inside, rows, span, places := true, a.Span(), b.Span(), b.places()
	firsts, seconds = firsts[:len(codes)], seconds[:len(codes)]
	for i := range codes {
		row, place := uint64(firsts[i]-a.Low), uint64(seconds[i]-b.Low)
		if codes[i] = row*places + place; row >= rows || place >= span {
			codes[i], inside = offGrid, false
		}
	}
	return inside
}

func (e Extent) numberWithCare(v column.Vector, codes []uint64) bool {
	inside, span, places := true, e.Span(), e.places()
	for i, word := range v.Words {
		place := uint64(word - e.Low)
		fits := place < span
		if v.IsNull(i) {
			place, fits = span, e.HasNull
		}
		if fits && codes[i] != offGrid {
			codes[i] = codes[i]*places + place
		} else {
			codes[i], inside = offGrid, false
		}
	}
	return inside
}

// line returns some words of a column and their extent, if these alone tell the code of each row: no
// key is NULL, and every other column has just the one value that the grid has for it.
func (g *grid) line(keys []column.Vector, from, to int) (words []int64, low int64, span uint64, ok bool) {
	long := max(slices.IndexFunc(g.extents, func(e Extent) bool { return e.places() > 1 }), 0)
	for col, e := range g.extents {
		if v := keys[col].Slice(from, to); len(v.Nulls) > 0 || col != long && (e.places() > 1 || e.Span() == 0) {
			return nil, 0, 0, false
		}
	}
	for col, e := range g.extents {
		if others := keys[col].Words[from:to]; col != long && len(others) > 0 && (others[0] != e.Low || !column.Constant(others)) {
			return nil, 0, 0, false
		}
	}
	if len(keys) == 0 {
		return nil, 0, 0, false
	}
	return keys[long].Words[from:to], g.extents[long].Low, g.extents[long].Span(), true
}

// spell replaces the rows of table by the tuples that have these codes, which it destroys.
func (g *grid) spell(codes []uint64, table *column.Table) {
	table.Reset()
	table.Extend(len(codes))
	for col, e := range slices.Backward(g.extents) {
		words, places, span := table.Columns[col].Words, e.places(), e.Span()
		for row, place := range codes {
			if col > 0 {
				codes[row], place = place/places, place%places
			}
			if words[row] = e.Low + int64(place); place == span {
				words[row], table.Nulls(col)[row] = 0, true
			}
		}
	}
}

func (g *grid) holds(extents []Extent) bool {
	return slices.EqualFunc(g.extents, extents, Extent.holds)
}

// extends reports whether every tuple on an earlier grid has the same code on this one.
func (g *grid) extends(earlier *grid) bool {
	if len(g.extents) == 0 || g.extents[0] == earlier.extents[0] {
		return slices.Equal(g.extents, earlier.extents)
	}
	first, before := g.extents[0], earlier.extents[0]
	return first.Low == before.Low && first.High >= before.High && !before.HasNull && slices.Equal(g.extents[1:], earlier.extents[1:])
}

// slide moves the extents of a grid that numbers nothing yet to the given rows, and reports whether it
// could without changing their spans. So a key that counts epochs, or moves on from part to part of
// an input, never widens the grid. After a failure the extents are only fit to make a new grid.
func (g *grid) slide(keys []column.Vector, from, to int) bool {
	all := true
	for col := range g.extents {
		e, wanted := &g.extents[col], NoExtent
		wanted.Cover(keys[col].Slice(from, to))
		switch width := e.High - e.Low; {
		case e.holds(wanted) || wanted.Span() == 0:
		case wanted.Span() <= e.Span() && wanted.Low+width >= wanted.Low:
			e.Low, e.High = wanted.Low, wanted.Low+width
		case wanted.Low > e.High:
			e.Low, e.High, all = wanted.Low, wanted.High, false
		}
		all = all && e.holds(wanted)
	}
	return all
}

// stretched returns a grid with as much room around the extents as codes can number.
func (g *grid) stretched() grid {
	spare := (62 - bits.Len64(g.size)) / max(len(g.extents), 1)
	extents := slices.Clone(g.extents)
	for col, e := range extents {
		if room := int64(e.Span()<<max(spare-1, 0)) / 2; spare > 1 && e.Low-room < e.Low && e.High+room > e.High {
			extents[col].Low, extents[col].High = e.Low-room, e.High+room
		}
	}
	return newGrid(extents)
}

// find is number for up to a stride of rows on a grid whose codes fit 31 bits.
func (g *grid) find(keys []column.Vector, from int, found []int32, scratch *Scratch) {
	if words, low, span, ok := g.line(keys, from, from+len(found)); ok {
		for i, word := range words {
			code := uint64(word - low)
			if code >= span {
				code = offGrid
			}
			found[i] = int32(code) // offGrid narrows to Absent
		}
		return
	}
	codes := scratch.room(len(found))
	g.number(keys, from, codes)
	for i, code := range codes {
		found[i] = int32(code)
	}
}

// Package keys maps SQL values to small dense numbers, for joins, groups and keyed state.
//
// An Encoder turns values of any type into key words, which are equal exactly when the values are
// not distinct. Table, Set and Index take tuples of key words, one column.Vector a key column, and
// treat NULL as a value. Each watches the ranges of its keys, and addresses an array directly while
// they are dense.
package keys

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/column"
)

var colliding atomic.Bool

// ForceCollisions makes every hash of the indexes built from now on the same, and keeps hash tables
// from turning into arrays. Tests use it to prove that no false match counts.
func ForceCollisions(on bool) { colliding.Store(on) }

// Multiplier returns the factor of multiplicative hashing: 2^64 over the golden ratio.
func Multiplier() uint64 {
	if colliding.Load() {
		return 0
	}
	return 0x9E3779B97F4A7C15
}

// fold mixes a word by multiplying it, and joining the halves of the product.
func fold(word, factor uint64) uint64 {
	high, low := bits.Mul64(word, factor)
	return high ^ low
}

// Extent is the range of the words of a column.
type Extent struct {
	Low, High int64
	HasNull   bool
}

// NoExtent is the extent of no values.
var NoExtent = Extent{Low: math.MaxInt64, High: math.MinInt64}

// Cover widens the extent to hold the values of v.
func (e *Extent) Cover(v column.Vector) {
	low, high := e.Low, e.High
	if len(v.Nulls) == 0 {
		words := v.Words
		for ; len(words) >= 4; words = words[4:] { // in fours, so that the comparisons overlap
			low, high = min(low, min(words[0], words[1], words[2], words[3])), max(high, max(words[0], words[1], words[2], words[3]))
		}
		for _, word := range words {
			low, high = min(low, word), max(high, word)
		}
	}
	for i, null := range v.Nulls {
		if null {
			e.HasNull = true
		} else {
			low, high = min(low, v.Words[i]), max(high, v.Words[i])
		}
	}
	e.Low, e.High = low, high
}

// Union returns the extent that holds both.
func (e Extent) Union(other Extent) Extent {
	return Extent{min(e.Low, other.Low), max(e.High, other.High), e.HasNull || other.HasNull}
}

// Span returns how many words lie in the extent, or the greatest uint64 for all of them.
func (e Extent) Span() uint64 {
	if e.Low > e.High {
		return 0
	}
	return min(uint64(e.High-e.Low), math.MaxUint64-1) + 1
}

// padded leaves room on each side where e has outgrown before, so that a key that keeps growing
// causes only a logarithmic number of rebuilds.
func (e Extent) padded(before Extent) Extent {
	if before.Span() == 0 {
		return e
	}
	e = e.Union(before)
	room := int64(e.Span()/4 + 1)
	if e.Low < before.Low && e.Low-room < e.Low {
		e.Low -= room
	}
	if e.High > before.High && e.High+2*room > e.High {
		e.High += 2 * room
	}
	return e
}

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

// places counts a place for NULL after the words. No column has none.
func (e Extent) places() uint64 {
	if span := e.Span(); e.HasNull && span < math.MaxUint64 {
		return span + 1
	}
	return max(e.Span(), 1)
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
		v := &keys[col]
		words, span, places := v.Words[from:][:len(codes)], e.Span(), e.places()
		switch {
		case len(v.Nulls) > 0 || !inside:
			if col == 0 {
				clear(codes)
			}
			inside = e.numberWithCare(v.Slice(from, from+len(codes)), codes) && inside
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

func (e Extent) holds(other Extent) bool { return e.Union(other) == e }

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

// Scratch is the room that one goroutine needs to look keys up.
type Scratch struct {
	codes []uint64
	slots []int32
	// fetched keeps the compiler from dropping reads that only warm the cache.
	fetched uint64
}

// stride is how many rows are coded at once: few enough to stay in the first-level cache.
const stride = 1024

func (s *Scratch) room(rows int) []uint64 {
	rows = min(rows, stride)
	if cap(s.codes) < rows {
		s.codes = make([]uint64, min(2*rows, stride))
	}
	return s.codes[:rows]
}

func (s *Scratch) slotRoom(rows int) []int32 {
	if cap(s.slots) < rows {
		s.slots = make([]int32, 2*rows)
	}
	return s.slots[:rows]
}

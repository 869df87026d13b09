package keys

import (
	"math"
	"math/bits"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// A packing packs each tuple within some extents into one code from 0 up to size, as the digits of a
// mixed-radix number. The first column is the most significant.
type packing struct {
	extents []Extent
	// size is 0 if the tuples are too many for a code.
	size uint64
}

// outOfRange is the code of a tuple outside the extents.
const outOfRange = math.MaxUint64

func newPacking(extents []Extent) packing {
	p := packing{extents: extents, size: 1}
	for _, e := range extents {
		carry, size := bits.Mul64(p.size, e.radix())
		if carry != 0 || size > math.MaxInt64 {
			return packing{extents: extents}
		}
		p.size = size
	}
	return p
}

// hasCodes reports whether pack gives each tuple a code of its own, which for one column may take all 64 bits.
func (p *packing) hasCodes() bool {
	return p.size > 0 || len(p.extents) == 1 && p.extents[0].radix() < math.MaxUint64
}

// pack fills codes for the rows of keys that start at from, and reports whether all lie within the extents.
func (p *packing) pack(keys []column.Vector, from int, codes []uint64) bool {
	if len(keys) == 0 {
		clear(codes)
	}
	if len(keys) == 2 && len(keys[0].Nulls)+len(keys[1].Nulls) == 0 {
		return p.packPairs(keys[0].Words[from:], keys[1].Words[from:], codes)
	}
	inside := true
	for col, e := range p.extents {
		v := column.Trimmed(keys[col].Slice(from, from+len(codes)))
		words, span, radix := v.Words[:len(codes)], e.Span(), e.radix()
		switch {
		case len(v.Nulls) > 0 || !inside:
			if col == 0 {
				clear(codes)
			}
			inside = e.packNullable(v, codes) && inside
		case col == 0:
			for i, word := range words {
				code := uint64(word - e.Low)
				if code >= span {
					code, inside = outOfRange, false
				}
				codes[i] = code
			}
		default:
			for i, word := range words {
				digit := uint64(word - e.Low)
				code := codes[i]*radix + digit
				if digit >= span {
					code, inside = outOfRange, false
				}
				codes[i] = code
			}
		}
	}
	return inside
}

// packPairs is pack for the most frequent of the wider keys, in one pass.
func (p *packing) packPairs(firsts, seconds []int64, codes []uint64) bool {
	a, b := p.extents[0], p.extents[1]
	inside, rows, span, radix := true, a.Span(), b.Span(), b.radix()
	firsts, seconds = firsts[:len(codes)], seconds[:len(codes)]
	if fours := len(codes) &^ 3; vectorised && min(rows, span) > 0 && max(rows, radix) <= math.MaxUint32 {
		packed := packPairsAVX2(codes[:fours], firsts, seconds, a.Low, a.High, b.Low, b.High, radix)
		if packed {
			codes, firsts, seconds = codes[fours:], firsts[fours:], seconds[fours:]
		}
	}
	for i := range codes {
		row, digit := uint64(firsts[i]-a.Low), uint64(seconds[i]-b.Low)
		codes[i] = row*radix + digit
		if row >= rows || digit >= span {
			codes[i], inside = outOfRange, false
		}
	}
	return inside
}

func (e Extent) packNullable(v column.Vector, codes []uint64) bool {
	inside, span, radix := true, e.Span(), e.radix()
	for i, word := range v.Words {
		digit := uint64(word - e.Low)
		fits := digit < span
		if v.IsNull(i) {
			digit, fits = span, e.HasNull
		}
		if fits && codes[i] != outOfRange {
			codes[i] = codes[i]*radix + digit
		} else {
			codes[i], inside = outOfRange, false
		}
	}
	return inside
}

// soleColumn returns some words of a column and their extent, if these alone tell the code of each row: no
// key is NULL, and every other column has just the one value that the packing has for it.
func (p *packing) soleColumn(keys []column.Vector, from, to int) (words []int64, low int64, span uint64, ok bool) {
	long := max(slices.IndexFunc(p.extents, func(e Extent) bool { return e.radix() > 1 }), 0)
	for col, e := range p.extents {
		if v := keys[col].Slice(from, to); len(v.Nulls) > 0 || col != long && (e.radix() > 1 || e.Span() == 0) {
			return nil, 0, 0, false
		}
	}
	for col, e := range p.extents {
		if others := keys[col].Words[from:to]; col != long && len(others) > 0 && (others[0] != e.Low || !column.Constant(others)) {
			return nil, 0, 0, false
		}
	}
	if len(keys) == 0 {
		return nil, 0, 0, false
	}
	return keys[long].Words[from:to], p.extents[long].Low, p.extents[long].Span(), true
}

// unpack replaces the rows of table by the tuples that have these codes, which it destroys.
func (p *packing) unpack(codes []uint64, table *column.Table) {
	table.Reset()
	table.Extend(len(codes))
	for col, e := range slices.Backward(p.extents) {
		words, radix, span := table.Columns[col].Words, e.radix(), e.Span()
		for row, digit := range codes {
			if col > 0 {
				codes[row], digit = digit/radix, digit%radix
			}
			words[row] = e.Low + int64(digit)
			if digit == span {
				words[row], table.Nulls(col)[row] = 0, true
			}
		}
	}
}

func (p *packing) holds(extents []Extent) bool {
	return slices.EqualFunc(p.extents, extents, Extent.holds)
}

// extends reports whether every tuple of an earlier packing has the same code in this one.
func (p *packing) extends(earlier *packing) bool {
	if len(p.extents) == 0 || p.extents[0] == earlier.extents[0] {
		return slices.Equal(p.extents, earlier.extents)
	}
	first, before := p.extents[0], earlier.extents[0]
	return first.Low == before.Low && first.High >= before.High && !before.HasNull && slices.Equal(p.extents[1:], earlier.extents[1:])
}

// slide moves the extents of a packing that holds nothing yet to the given rows, and reports whether it
// could without changing their spans. So a key that counts epochs, or moves on from part to part of
// an input, never widens the packing. After a failure the extents are only fit to make a new packing.
func (p *packing) slide(keys []column.Vector, from, to int) bool {
	all := true
	for col := range p.extents {
		e, wanted := &p.extents[col], NoExtent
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

// stretched returns a packing with as much margin around the extents as codes can hold.
func (p *packing) stretched() packing {
	if len(p.extents) == 1 {
		widest := newPacking([]Extent{p.extents[0].Union(Extent{math.MinInt64 + 2, math.MaxInt64 - 2, true})})
		if widest.hasCodes() {
			return widest
		}
		return *p
	}
	spare := (62 - bits.Len64(p.size)) / max(len(p.extents), 1)
	extents := slices.Clone(p.extents)
	for col, e := range extents {
		if margin := int64(e.Span()<<max(spare-1, 0)) / 2; spare > 1 && e.Low-margin < e.Low && e.High+margin > e.High {
			extents[col].Low, extents[col].High = e.Low-margin, e.High+margin
		}
	}
	return newPacking(extents)
}

// find is pack for up to a stride of rows with a packing whose codes fit 31 bits.
func (p *packing) find(keys []column.Vector, from int, found []int32, scratch *Scratch) {
	if words, low, span, ok := p.soleColumn(keys, from, from+len(found)); ok {
		for i, word := range words {
			code := uint64(word - low)
			if code >= span {
				code = outOfRange
			}
			found[i] = int32(code) // outOfRange narrows to Absent
		}
		return
	}
	codes := scratch.codeBuffer(len(found))
	p.pack(keys, from, codes)
	for i, code := range codes {
		found[i] = int32(code)
	}
}

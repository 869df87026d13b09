package keys

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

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
	if !column.AnySet(v.Nulls) {
		v.Nulls = nil
		words := v.Words
		if eights := len(words) &^ 7; vectorised && eights > 32 {
			var bounds [16]int64
			boundsAVX2(words[:eights], &bounds)
			low, high, words = min(low, slices.Min(bounds[:])), max(high, slices.Max(bounds[:])), words[eights:]
		}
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

// padded leaves a margin on each side where e has outgrown before, so that a key that keeps growing
// causes only a logarithmic number of rebuilds.
func (e Extent) padded(before Extent) Extent {
	if before.Span() == 0 {
		return e
	}
	e = e.Union(before)
	margin := int64(e.Span()/4 + 1)
	if e.Low < before.Low && e.Low-margin < e.Low {
		e.Low -= margin
	}
	if e.High > before.High && e.High+2*margin > e.High {
		e.High += 2 * margin
	}
	return e
}

// radix counts the values that a column can have, with NULL after the words. It is at least 1.
func (e Extent) radix() uint64 {
	if span := e.Span(); e.HasNull && span < math.MaxUint64 {
		return span + 1
	}
	return max(e.Span(), 1)
}

func (e Extent) holds(other Extent) bool { return e.Union(other) == e }

// ExtentOf returns the extent of a long vector.
func ExtentOf(run *work.Run, v column.Vector) Extent {
	parts := slices.Repeat([]Extent{NoExtent}, run.Threads)
	run.Ranges(len(v.Words), func(worker, from, to int) { parts[worker].Cover(v.Slice(from, to)) })
	all := NoExtent
	for _, part := range parts {
		all = all.Union(part)
	}
	return all
}

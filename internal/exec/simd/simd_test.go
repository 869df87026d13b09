package simd_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
)

type loop = func(out, a, b []int64) bool

func unchecked(f func(out, a, b []int64)) loop {
	return func(out, a, b []int64) bool {
		f(out, a, b)
		return true
	}
}

func loops() []loop {
	all := []loop{unchecked(simd.And), unchecked(simd.Or), unchecked(simd.Xor)}
	for _, high := range []int64{math.MaxInt8, math.MaxInt32, math.MaxInt64} {
		for _, f := range []func(out, a, b []int64, low, high int64) bool{simd.Add, simd.Subtract, simd.Multiply} {
			all = append(all, func(out, a, b []int64) bool { return f(out, a, b, ^high, high) })
		}
		all = append(all, func(out, a, b []int64) bool { return simd.ShiftLeft(out, a, b, uint64(high)) })
	}
	for flag := range int64(2) {
		for _, f := range []func(out, a, b []int64, negated int64){simd.Equal, simd.Less, simd.LessFloats} {
			all = append(all, unchecked(func(out, a, b []int64) { f(out, a, b, flag) }))
		}
		all = append(all, unchecked(func(out, a, b []int64) { simd.ShiftRight(out, a, b, 64>>flag, flag == 0) }))
	}
	return all
}

// A single row takes the portable loop, so a batch must give what its rows give.
func TestBatchesAgreeWithSingleRows(t *testing.T) {
	edges := []int64{0, 1, -1, 2, 31, 32, 63, 64, 127, -128, math.MaxInt32, math.MinInt32, 1 << 31, 1 << 62, math.MaxInt64, math.MinInt64,
		column.FloatWord(1.5), column.FloatWord(-2), column.FloatWord(math.Inf(1))}
	for number, f := range loops() {
		for _, x := range edges {
			for place, y := range edges {
				a, b := []int64{1, 2, 3, 4, 5, 6, 7, 8, 9}, []int64{1, 0, 2, 1, 3, 0, 1, 2, 1}
				a[place%len(a)], b[place%len(b)] = x, y
				want, got, fits := make([]int64, len(a)), make([]int64, len(a)), true
				for i := range a {
					fits = f(want[i:i+1], a[i:], b[i:]) && fits
				}
				if f(got, a, b) != fits || fits && !slices.Equal(want, got) {
					t.Fatalf("loop %d of %d and %d gives %v, not %v", number, x, y, got, want)
				}
			}
		}
	}
}

func TestTruthsChooseRowsAndValues(t *testing.T) {
	const rows = 10
	for mask := range 1 << rows {
		truths, values, out := make([]int64, rows), make([]int64, rows), make([]int64, rows)
		chosen, blended := []int32{}, make([]int64, rows)
		for i := range rows {
			truths[i], values[i], out[i], blended[i] = int64(mask>>i&1), int64(-i), 7, 7
			if truths[i] == 1 {
				chosen, blended[i] = append(chosen, int32(i)), values[i]
			}
		}
		simd.Overwrite(out, truths, values)
		require.Equal(t, blended, out)
		require.Equal(t, chosen, simd.Select(make([]int32, rows), truths))
	}
}

func TestIndexAgreesWithPackageStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	letters := func(most int) string {
		text := make([]byte, r.IntN(most))
		for i := range text {
			text[i] = "abc"[r.IntN(3)]
		}
		return string(text)
	}
	for range 50_000 {
		text, part := letters(120), letters(8)
		if got := simd.Index(text, part); got != strings.Index(text, part) {
			t.Fatalf("%q is not first at %d in %q", part, got, text)
		}
	}
}

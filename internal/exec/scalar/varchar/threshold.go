package varchar

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// Thresholded maps a similarity to its form for a comparison with a threshold, which is its third
// argument. Where a cheap bound already misses the threshold, that form returns the bound, which
// compares as the exact value would.
var Thresholded = map[string]string{
	"levenshtein": "bounded_levenshtein", "editdist3": "bounded_levenshtein",
	"jaro_similarity": "bounded_jaro", "jaro_winkler_similarity": "bounded_jaro_winkler",
}

var thresholds = []kernel.Definition{
	kernel.Define("bounded_levenshtein", kernel.Args(column.Varchar, column.Varchar, column.BigInt), bindBounded(editDistance, leastDistance)),
	kernel.Define("bounded_jaro", kernel.Args(column.Varchar, column.Varchar, column.Double), bindBounded(plainJaro, greatestSimilarity(0))),
	kernel.Define("bounded_jaro_winkler", kernel.Args(column.Varchar, column.Varchar, column.Double), bindBounded(jaroWinkler, greatestSimilarity(prefixWeight))),
}

// sketch is what the bounds need of a short ASCII string. Its length is 0 for any other.
type sketch struct {
	length int64
	// letters has a bit for each character, which others may share. Start is the first eight.
	letters, start uint64
}

func sketchOf(word int64) sketch {
	length, first, second := column.Head(word)
	if length > column.HeadBytes || (first|second)&highBits != 0 {
		return sketch{}
	}
	letters := lettersOf(first)
	if second != 0 {
		letters |= lettersOf(second)
	}
	return sketch{int64(length), letters &^ 1, first} // the padding sets bit 0
}

func lettersOf(eight uint64) uint64 {
	return 1<<(eight&63) | 1<<(eight>>8&63) | 1<<(eight>>16&63) | 1<<(eight>>24&63) |
		1<<(eight>>32&63) | 1<<(eight>>40&63) | 1<<(eight>>48&63) | 1<<(eight>>56&63)
}

// mostCommon is the most characters that two strings can have in common.
func mostCommon(a, b sketch) int64 {
	return min(a.length-int64(bits.OnesCount64(a.letters&^b.letters)), b.length-int64(bits.OnesCount64(b.letters&^a.letters)))
}

// bound returns the best result that two strings could have, and whether even that misses a threshold.
type bound func(a, b sketch, threshold int64) (best int64, misses bool)

//go:noinline
func bindBounded(exact kernel.RowFunc, best bound) kernel.Binding {
	return kernel.Always(kernel.Overload{Total: true, Cost: 20, Kernel: func(c *kernel.Call) {
		out, lefts, rights := c.Operands()
		var a, b sketch
		for i, threshold := range c.Args[2].Words[:len(out)] {
			if i == 0 || lefts[i] != lefts[i-1] { // a join repeats one side
				a = sketchOf(lefts[i])
			}
			if i == 0 || rights[i] != rights[i-1] {
				b = sketchOf(rights[i])
			}
			misses := false
			if a.length > 0 && b.length > 0 {
				out[i], misses = best(a, b, threshold)
			}
			if !misses {
				c.Run.Check()
				out[i] = exact(c, i)
			}
		}
	}})
}

// leastDistance counts an edit for each character of the longer string that cannot be kept.
func leastDistance(a, b sketch, threshold int64) (best int64, misses bool) {
	best = max(a.length, b.length) - mostCommon(a, b)
	return best, best > threshold
}

// greatestSimilarity pairs all common characters in order, and gives each of a common prefix a weight.
//
//go:noinline
func greatestSimilarity(weight float64) bound {
	const rounding = 1e-9
	return func(a, b sketch, threshold int64) (best int64, misses bool) {
		similarity := (float64(mostCommon(a, b)*(a.length+b.length))/float64(a.length*b.length) + 1) * (1.0 / 3)
		prefix := min(bits.TrailingZeros64(a.start^b.start)/8, longestPrefix)
		similarity += float64(prefix)*weight*(1-similarity) + rounding
		return column.FloatWord(similarity), similarity < column.FloatOf(threshold)
	}
}

package varchar

import (
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var similarities = []kernel.Definition{
	kernel.Define("levenshtein editdist3", kernel.Args(column.Varchar, column.Varchar), byCharacters(editDistance)),
	kernel.Define("jaro_similarity", kernel.Args(column.Varchar, column.Varchar), byCharacters(plainJaro)),
	kernel.Define("jaro_winkler_similarity", kernel.Args(column.Varchar, column.Varchar), byCharacters(jaroWinkler)),
}

// byCharacters leaves a function to DuckDB 2.0.0, which compares bytes.
func byCharacters(f kernel.RowFunc) kernel.Binding {
	return func(*kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(!release.First(), kernel.Total(f).Costing(80))
	}
}

// occurrences has, for each ASCII character, a bit for each of its positions in a string.
type occurrences [utf8.RuneSelf]uint64

// index fills in the occurrences in a, and reports whether both strings are ASCII and have at most 64 bytes.
func (o *occurrences) index(a, b string) bool {
	if len(a) > 64 || len(b) > 64 {
		return false
	}
	var all byte
	for i := range len(b) {
		all |= b[i]
	}
	for i := range len(a) {
		all |= a[i]
		o[a[i]%utf8.RuneSelf] |= 1 << (i & 63)
	}
	return all < utf8.RuneSelf
}

func editDistance(c *kernel.Call, i int) int64 {
	a, b := c.Text(0, i), c.Text(1, i)
	var inA occurrences
	if a != "" && inA.index(a, b) {
		return bitParallelDistance(&inA, len(a), b)
	}
	scratch := c.ScratchWords(2 * len(b))
	ofB := decode(b, scratch)
	costs := scratch[len(b):][:len(ofB)]
	for y := range costs {
		costs[y] = int64(y) + 1
	}
	x, cost := int64(0), int64(len(ofB))
	for _, r := range a {
		c.Run.Check()
		diagonal := x
		x++
		cost = x
		for y, above := range costs {
			cost = min(cost+1, above+1, diagonal+column.BoolWord(int64(r) != ofB[y]))
			diagonal, costs[y] = above, cost
		}
	}
	return cost
}

// bitParallelDistance holds a column of the table of costs as the bits of its rises and falls (Myers, 1999).
func bitParallelDistance(inA *occurrences, length int, b string) int64 {
	rises, falls := uint64(math.MaxUint64), uint64(0)
	for i := range len(b) {
		equal := inA[b[i]%utf8.RuneSelf] | falls
		unchanged := (equal&rises + rises) ^ rises | equal
		risesAcross := (falls|^(unchanged|rises))<<1 | 1
		fallsAcross := (unchanged & rises) << 1
		rises, falls = fallsAcross|^(unchanged|risesAcross), unchanged&risesAcross
	}
	unused := 64 - length
	return int64(len(b) + bits.OnesCount64(rises<<unused) - bits.OnesCount64(falls<<unused))
}

func plainJaro(c *kernel.Call, i int) int64 {
	return column.FloatWord(jaro(c, c.Text(0, i), c.Text(1, i)))
}

// Winkler adds to a similarity above leastBoosted for each character of a common prefix.
const longestPrefix, prefixWeight, leastBoosted = 4, 0.1, 0.7

func jaroWinkler(c *kernel.Call, i int) int64 {
	a, b := c.Text(0, i), c.Text(1, i)
	similarity := jaro(c, a, b)
	if similarity <= leastBoosted {
		return column.FloatWord(similarity)
	}
	prefix := 0.0
	for _, r := range a {
		other, size := utf8.DecodeRuneInString(b)
		if prefix == longestPrefix || size == 0 || r != other {
			break
		}
		prefix, b = prefix+1, b[size:]
	}
	// DuckDB rounds the product and the sum as one.
	return column.FloatWord(math.FMA(prefix*prefixWeight, 1-similarity, similarity))
}

// jaro pairs each character of b with the first like it in a that is near enough and still free.
func jaro(c *kernel.Call, a, b string) float64 {
	var inA occurrences
	var pairs, unordered int64
	lengthA, lengthB := int64(len(a)), int64(len(b))
	if inA.index(a, b) {
		pairs, unordered = pairShort(&inA, b, jaroReach(lengthA, lengthB))
	} else {
		lengthA, lengthB = Characters(a), Characters(b)
		pairs, unordered = pairLong(c, a, b, jaroReach(lengthA, lengthB))
	}
	if pairs == 0 {
		return 0
	}
	n := float64(pairs)
	return (n/float64(lengthA) + n/float64(lengthB) + float64(pairs-unordered/2)/n) / 3
}

func jaroReach(lengthA, lengthB int64) int64 { return max(max(lengthA, lengthB)/2-1, 0) }

// pairShort counts the pairs, and the places at which the paired characters of both strings differ.
func pairShort(inA *occurrences, b string, reach int64) (pairs, unordered int64) {
	var pairedA, pairedB uint64
	window := uint64(1)<<(reach+1) - 1
	for j := range len(b) {
		free := inA[b[j]%utf8.RuneSelf] & window &^ pairedA
		pairedA |= free & -free
		pairedB |= uint64(column.BoolWord(free != 0)) << (j & 63)
		window = window<<1 | uint64(column.BoolWord(int64(j) < reach))
	}
	pairs = int64(bits.OnesCount64(pairedB))
	for pairedB != 0 {
		first := pairedA & -pairedA
		unordered += column.BoolWord(inA[b[bits.TrailingZeros64(pairedB)]%utf8.RuneSelf]&first == 0)
		pairedA, pairedB = pairedA^first, pairedB&(pairedB-1)
	}
	return pairs, unordered
}

// pairLong is pairShort for any strings. It merges the sorted positions of each character.
func pairLong(c *kernel.Call, a, b string, reach int64) (pairs, unordered int64) {
	scratch := c.ScratchWords(len(a) + len(b))
	ofA, ofB := sortedCharacters(c, a, scratch), sortedCharacters(c, b, scratch[len(a):])
	byPosition := func(entry int64) int64 { return positionIn(entry)<<21 | int64(characterIn(entry)) }
	for x, y := 0, 0; x < len(ofA) && y < len(ofB); {
		distance := ofA[x] - ofB[y]
		switch {
		case characterIn(ofA[x]) == characterIn(ofB[y]) && max(distance, -distance) <= reach:
			ofA[pairs], ofB[pairs] = byPosition(ofA[x]), byPosition(ofB[y])
			pairs, x, y = pairs+1, x+1, y+1
		case distance < 0:
			x++
		default:
			y++
		}
	}
	c.SortIntegers(ofA[:pairs])
	c.SortIntegers(ofB[:pairs])
	for n := range pairs {
		unordered += column.BoolWord((ofA[n]^ofB[n])&(1<<21-1) != 0)
	}
	return pairs, unordered
}

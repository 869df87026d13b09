package varchar

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// reverse keeps each grapheme cluster whole, unless the text is ASCII.
func reverse(c *kernel.Call, i int) int64 {
	text := c.Text(0, i)
	result, content := c.Heap.NewBytes(len(text))
	if Characters(text) == int64(len(text)) {
		copy(content, text)
		slices.Reverse(content)
		return result
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= firstCombining || r == '\r' }) {
		for offset, r := range text {
			utf8.EncodeRune(content[len(text)-offset-utf8.RuneLen(r):], r)
		}
		return result
	}
	// The clusters of package uniseg are those of Unicode 15.0, which still breaks conjuncts.
	rest, state := withoutReserved(c, text), -1
	for rest != "" {
		c.Run.Check()
		var cluster string
		cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if !formConjunct(cluster, rest) {
			copy(content[len(rest):], text[:len(text)-len(rest)])
			text = text[len(text)-len(rest):]
		}
	}
	return result
}

// withoutReserved returns text, in scratch, with a private character of the same size for each that is
// not assigned. Unicode gives some of those a part in clusters, but DuckDB does not.
func withoutReserved(c *kernel.Call, text string) string {
	const firstWithPart = 0x2065
	plain := append(c.Scratch(len(text)), text...)
	for offset, r := range text {
		c.Run.Check()
		if r >= firstWithPart && unicode.Is(unicode.Cn, r) {
			copy(plain[offset:], privateOfSize[utf8.RuneLen(r)])
		}
	}
	return kernel.View(plain)
}

var privateOfSize = [...]string{3: "\ue000", 4: "\U000f0000"}

// formConjunct reports whether a virama at the end of a cluster links its consonant to one that follows.
func formConjunct(cluster, rest string) bool {
	if next, _ := utf8.DecodeRuneInString(rest); !isConjunctConsonant(next) {
		return false
	}
	linked := false
	for cluster != "" {
		r, size := utf8.DecodeLastRuneInString(cluster)
		last := cluster[len(cluster)-size:]
		switch {
		case strings.Contains(viramas, last):
			linked = true
		case r != zeroWidthJoiner && !isCombining(r, last):
			return linked && isConjunctConsonant(r)
		}
		cluster = cluster[:len(cluster)-size]
	}
	return false
}

func isCombining(r rune, encoded string) bool {
	extends := unicode.In(r, unicode.Mn, unicode.Other_Grapheme_Extend)
	return extends && norm.NFD.PropertiesString(encoded).CCC() != 0 && !strings.Contains(otherViramas, encoded)
}

const (
	firstCombining  = 0x300
	zeroWidthJoiner = 0x200d
	// viramas are the linkers of Devanagari, Bengali, Gujarati, Oriya, Telugu and Malayalam.
	viramas = "\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d"
	// otherViramas neither link consonants nor may stand between linked ones.
	otherViramas = "\u0a4d\u0bcd\u0ccd\u0dca\ua806\ua8c4\U00011046\U000110b9\U00011442\U000114c2\U000115bf\U0001163f\U00011839\U000119e0\U00011c3f"
)

// conjunctConsonants are the ranges whose letters have Indic_Conjunct_Break=Consonant in Unicode 15.1.
var conjunctConsonants = [][2]rune{
	{0x915, 0x939}, {0x958, 0x95f}, {0x978, 0x97f}, {0x995, 0x9b9}, {0x9dc, 0x9df}, {0x9f0, 0x9f1}, {0xa95, 0xab9}, {0xaf9, 0xaf9},
	{0xb15, 0xb39}, {0xb5c, 0xb5f}, {0xb71, 0xb71}, {0xc15, 0xc39}, {0xc58, 0xc5a}, {0xd15, 0xd3a},
}

func isConjunctConsonant(r rune) bool {
	return slices.ContainsFunc(conjunctConsonants, func(span [2]rune) bool { return span[0] <= r && r <= span[1] }) && unicode.IsLetter(r)
}

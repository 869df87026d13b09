package varchar

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// characterSet finds the characters of a string. A long one is sorted, so that a search need not read it all.
type characterSet struct {
	text   string
	sorted []int64
}

// newCharacterSet takes a word of scratch for each byte of a long text.
func newCharacterSet(c *kernel.Call, text string, scratch []int64) characterSet {
	if len(text) <= c.Limits().SortedBytes {
		return characterSet{text: text}
	}
	return characterSet{sorted: sortedCharacters(c, text, scratch)}
}

// sortedCharacters returns each character above its position, in order, in scratch.
func sortedCharacters(c *kernel.Call, text string, scratch []int64) []int64 {
	entries := scratch[:0]
	for _, r := range text {
		entries = append(entries, int64(r)<<32|int64(len(entries)))
	}
	c.SortIntegers(entries)
	return entries
}

func characterIn(entry int64) rune { return rune(entry >> 32) }
func positionIn(entry int64) int64 { return int64(uint32(entry)) }

// position returns how many characters come before the first r, or -1.
func (s characterSet) position(r rune) int64 {
	if s.sorted == nil {
		if offset := strings.IndexRune(s.text, r); offset >= 0 {
			return Characters(s.text[:offset])
		}
		return -1
	}
	at, _ := slices.BinarySearch(s.sorted, int64(r)<<32)
	if at == len(s.sorted) || characterIn(s.sorted[at]) != r {
		return -1
	}
	return positionIn(s.sorted[at])
}

// decode returns the characters of a text, in scratch.
func decode(text string, scratch []int64) []int64 {
	characters := scratch[:0]
	for _, r := range text {
		characters = append(characters, int64(r))
	}
	return characters
}

//go:noinline
func bindTrim(left, right bool) kernel.Binding {
	return bindTexts(kernel.Total(func(c *kernel.Call, i int) int64 {
		unwanted := func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }
		if len(c.Args) > 1 {
			set := newCharacterSet(c, c.Text(1, i), c.ScratchWords(len(c.Text(1, i))))
			unwanted = func(r rune) bool {
				c.Run.Check()
				return set.position(r) >= 0
			}
		}
		text := c.Text(0, i)
		if left {
			text = strings.TrimLeftFunc(text, unwanted)
		}
		if right {
			text = strings.TrimRightFunc(text, unwanted)
		}
		return partOf(c, i, text)
	}))
}

func translate(c *kernel.Call, i int) int64 {
	from, to := c.Text(1, i), c.Text(2, i)
	scratch := c.ScratchWords(len(from) + len(to))
	set, replacements := newCharacterSet(c, from, scratch), decode(to, scratch[len(from):])
	built := c.Scratch(0)
	for _, r := range c.Text(0, i) {
		c.Run.Check()
		position := set.position(r)
		if position >= int64(len(replacements)) {
			continue
		}
		if position >= 0 {
			r = rune(replacements[position])
		}
		built = utf8.AppendRune(c.Grow(built, utf8.UTFMax), r)
	}
	return c.Heap.PutBytes(built)
}

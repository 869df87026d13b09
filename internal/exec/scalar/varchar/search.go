package varchar

import (
	"math/bits"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
)

var searches = []kernel.Definition{
	kernel.Define("contains", kernel.Args(column.Varchar, column.Varchar), kernel.Always(textTest(contains))),
	kernel.Define("prefix starts_with ^@", kernel.Args(column.Varchar, column.Varchar), kernel.Always(kernel.Overload{Kernel: startsWith, Total: true})),
	kernel.Define("suffix ends_with", kernel.Args(column.Varchar, column.Varchar), kernel.Always(textTest(strings.HasSuffix))),
	kernel.Define("instr strpos position", kernel.Args(column.Varchar, column.Varchar), kernel.Always(kernel.Total(func(c *kernel.Call, i int) int64 {
		if before, _, found := cut(c.Text(0, i), c.Text(1, i)); found {
			return Characters(before) + 1
		}
		return 0
	}))),
	kernel.Define("replace", kernel.Args(column.Varchar, column.Varchar, column.Varchar), kernel.Always(kernel.Total(replace).Costing(80))),
	kernel.Define("string_split str_split string_to_array split", kernel.Args(column.Varchar, column.Varchar), kernel.Always(kernel.Total(splitText).SeeingNulls())),
	kernel.Define(Piece, kernel.Args(column.Varchar, column.Varchar, column.BigInt), kernel.Always(kernel.Total(piece))),
}

// Piece is an item of string_split, by a separator that is not empty.
const Piece = "string_split_item"

func contains(text, part string) bool { return simd.Index(text, part) >= 0 }

// cut is strings.Cut, with a search that suits paths.
func cut(text, separator string) (before, after string, found bool) {
	if at := simd.Index(text, separator); at >= 0 {
		return text[:at], text[at+len(separator):], true
	}
	return text, "", false
}

func startsWith(c *kernel.Call) {
	out, texts, prefixes := c.Operands()
	for i := range out {
		length, first, _ := column.Head(prefixes[i])
		_, start, _ := column.Head(texts[i])
		out[i] = 0
		if shared := uint(bits.TrailingZeros64(first^start)) / 8; shared >= uint(min(length, 8)) {
			c.Run.Check()
			out[i] = column.BoolWord(strings.HasPrefix(column.Text(texts[i]), column.Text(prefixes[i])))
		}
	}
}

// separators returns where a separator that is not empty stands in a text, in scratch.
func separators(c *kernel.Call, text, separator string) []int64 {
	offsets := c.ScratchWords(0)
	for from := 0; ; from += len(separator) {
		// A search for the first byte is the quickest over the short way to the next one.
		skipped := strings.IndexByte(text[from:], separator[0])
		if skipped >= 0 && !strings.HasPrefix(text[from+skipped:], separator) {
			skipped = strings.Index(text[from:], separator)
		}
		if skipped < 0 {
			return offsets
		}
		c.Run.Check()
		from += skipped
		if len(offsets) == cap(offsets) {
			offsets = c.ScratchWords(len(offsets) + 1)[:len(offsets)]
		}
		offsets = append(offsets, int64(from))
	}
}

// between returns the piece of a text that has so many separators before it.
func between(text, separator string, offsets []int64, number int) string {
	if number < len(offsets) {
		text = text[:offsets[number]]
	}
	if number > 0 {
		text = text[int(offsets[number-1])+len(separator):]
	}
	return text
}

func piece(c *kernel.Call, i int) int64 {
	text, separator, number := c.Text(0, i), c.Text(1, i), c.Word(2, i)-1
	offsets := separators(c, text, separator)
	if c.Word(2, i) < 0 {
		number = c.Word(2, i) + int64(len(offsets)) + 1
	}
	if uint64(number) > uint64(len(offsets)) {
		return c.Null(i)
	}
	return partOf(c, i, between(text, separator, offsets, int(number)))
}

//go:noinline
func textTest(test func(text, part string) bool) kernel.Overload {
	return kernel.Total(func(c *kernel.Call, i int) int64 { return column.BoolWord(test(c.Text(0, i), c.Text(1, i))) })
}

func replace(c *kernel.Call, i int) int64 {
	text, old, replacement := c.Text(0, i), c.Text(1, i), c.Text(2, i)
	if old == "" {
		return c.Word(0, i)
	}
	offsets := separators(c, text, old)
	if len(offsets) == 0 {
		return c.Word(0, i)
	}
	result, content := c.Heap.NewBytes(len(text) + len(offsets)*(len(replacement)-len(old)))
	for number := range offsets {
		c.Run.Check()
		content = content[copy(content, between(text, old, offsets, number)):]
		content = content[copy(content, replacement):]
	}
	copy(content, between(text, old, offsets, len(offsets)))
	return result
}

func splitText(c *kernel.Call, i int) int64 {
	if c.IsNull(0, i) {
		return c.Null(i)
	}
	text := c.Text(0, i)
	if c.IsNull(1, i) || text == "" && release.First() {
		result, items := c.Heap.NewItems(1, false)
		items.Words[0] = c.Word(0, i)
		return result
	}
	separator := c.Text(1, i)
	if separator == "" {
		return splitCharacters(c, text)
	}
	offsets := separators(c, text, separator)
	result, items := c.Heap.NewItems(len(offsets)+1, false)
	for number := range items.Words {
		c.Run.Check()
		items.Words[number] = c.Heap.PutPart(between(text, separator, offsets, number))
	}
	return result
}

func splitCharacters(c *kernel.Call, text string) int64 {
	result, items := c.Heap.NewItems(int(Characters(text)), false)
	for number := range items.Words {
		c.Run.Check()
		size := offsetOf(text, 1)
		items.Words[number], text = c.Heap.PutPart(text[:size]), text[size:]
	}
	return result
}

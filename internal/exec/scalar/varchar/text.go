// Package varchar is the string functions, but for regular expressions.
package varchar

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// Functions are the overloads of this package.
var Functions = slices.Concat(texts, formats, searches, likes, similarities, thresholds, substrings)

var texts = []kernel.Definition{
	kernel.Define("length len char_length character_length", kernel.Args(column.Varchar), kernel.Always(kernel.Overload{Kernel: countCharacters, Total: true})),
	kernel.Define("strlen", kernel.Args(column.Varchar), kernel.Always(kernel.Total(func(c *kernel.Call, i int) int64 { return int64(len(c.Text(0, i))) }))),
	kernel.Define("||", nil, bindTexts(kernel.Overload{Kernel: concatenate, Total: true})),
	kernel.Define("concat", nil, bindTexts(kernel.Overload{Kernel: concatenate, Total: true, SeesNulls: true})),
	kernel.Define("concat_ws", nil, bindTexts(kernel.Total(concatenateWithSeparator).SeeingNulls())),
	kernel.Define("lower lcase", kernel.Args(column.Varchar), kernel.Always(mapCase('A', 'Z', unicode.ToLower))),
	kernel.Define("upper ucase", kernel.Args(column.Varchar), kernel.Always(mapCase('a', 'z', toUpper))),
	kernel.Define("trim", nil, bindTrim(true, true)),
	kernel.Define("ltrim", nil, bindTrim(true, false)),
	kernel.Define("rtrim", nil, bindTrim(false, true)),
	kernel.Define("lpad", kernel.Args(column.Varchar, column.Integer, column.Varchar), kernel.Always(pad(true))),
	kernel.Define("rpad", kernel.Args(column.Varchar, column.Integer, column.Varchar), kernel.Always(pad(false))),
	kernel.Define("repeat", kernel.Args(column.Varchar, column.BigInt), kernel.Always(kernel.Fallible(repeatText))),
	kernel.Define("reverse", kernel.Args(column.Varchar), kernel.Always(kernel.Total(reverse))),
	kernel.Define("ascii", kernel.Args(column.Varchar), kernel.Always(firstCodePoint(0))),
	kernel.Define("unicode ord", kernel.Args(column.Varchar), kernel.Always(firstCodePoint(-1))),
	kernel.Define("chr", kernel.Args(column.Integer), kernel.Always(kernel.Fallible(character))),
	kernel.Define("translate", kernel.Args(column.Varchar, column.Varchar, column.Varchar), kernel.Always(kernel.Total(translate))),
}

func bindTexts(o kernel.Overload) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload { return kernel.OnlyIf(s.TakesOnly(column.Varchar), o) }
}

// highBits has the top bit of each of eight bytes.
const highBits = 0x8080808080808080

func eightBytes(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

func countCharacters(c *kernel.Call) {
	for i, word := range c.Args[0].Words[:len(c.Out)] {
		if length, first, second := column.Head(word); length <= column.HeadBytes && (first|second)&highBits == 0 {
			c.Out[i] = int64(length)
		} else {
			c.Run.Check()
			c.Out[i] = Characters(column.Text(word))
		}
	}
}

// Characters counts the code points of a string.
func Characters(text string) int64 {
	count := len(text)
	if count >= 16 {
		all := eightBytes(text[count-16:]) | eightBytes(text[count-8:])
		for rest := text; len(rest) > 16; rest = rest[16:] {
			all |= eightBytes(rest) | eightBytes(rest[8:])
		}
		if all&highBits == 0 {
			return int64(count)
		}
	}
	for ; len(text) >= 8; text = text[8:] {
		if word := eightBytes(text); word&highBits != 0 {
			count -= bits.OnesCount64(word &^ (word << 1) & highBits)
		}
	}
	for i := range len(text) {
		count -= int(column.BoolWord(!utf8.RuneStart(text[i])))
	}
	return int64(count)
}

// offsetOf returns where a character starts, counted from 0, or the length of a text that is shorter.
func offsetOf(text string, character int64) int {
	ascii := 0
	for character >= 8 && ascii+8 <= len(text) && eightBytes(text[ascii:])&highBits == 0 {
		ascii, character = ascii+8, character-8
	}
	for offset := range text[ascii:] {
		if character--; character < 0 {
			return ascii + offset
		}
	}
	return len(text)
}

// partOf returns the box of a part of the first argument, which is that argument if it is all of it.
func partOf(c *kernel.Call, i int, text string) int64 {
	if len(text) == len(c.Text(0, i)) {
		return c.Word(0, i)
	}
	return c.Heap.PutPart(text)
}

func concatenate(c *kernel.Call) { c.Heap.PutTexts(c.Out, c.Args) }

func concatenateWithSeparator(c *kernel.Call, i int) int64 {
	if c.IsNull(0, i) {
		return c.Null(i)
	}
	size := 0
	for arg := 1; arg < len(c.Args); arg++ {
		if !c.IsNull(arg, i) {
			size += len(c.Text(0, i)) + len(c.Text(arg, i))
		}
	}
	built, separator := c.Scratch(size), ""
	for arg := 1; arg < len(c.Args); arg++ {
		if !c.IsNull(arg, i) {
			built, separator = append(append(built, separator...), c.Text(arg, i)...), c.Text(0, i)
		}
	}
	return c.Heap.PutBytes(built)
}

func toUpper(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

// mapCase takes the range of the ASCII letters that change, and the mapping of all other characters.
//
//go:noinline
func mapCase(first, last rune, mapping func(rune) rune) kernel.Overload {
	return kernel.Total(func(c *kernel.Call, i int) int64 {
		if length, a, b := column.Head(c.Word(0, i)); length <= column.HeadBytes && (a|b)&highBits == 0 {
			return c.Heap.PutHead(int(length), switchCase(a, first, last), switchCase(b, first, last))
		}
		return c.Heap.PutBytes(mapped(c, c.Text(0, i), first, last, mapping))
	})
}

// switchCase changes eight ASCII characters. The sums carry into the top bit of those from first to last.
func switchCase(word uint64, first, last rune) uint64 {
	const ones = highBits >> 7
	changing := (word + ones*uint64(0x80-first)) &^ (word + ones*uint64(0x7f-last)) & highBits
	return word ^ changing>>2
}

// mapped returns a string in another case, in scratch.
func mapped(c *kernel.Call, text string, first, last rune, mapping func(rune) rune) []byte {
	built := c.Scratch(len(text))
	for ; len(text) >= 8 && len(built) < kernel.CheckEvery && eightBytes(text)&highBits == 0; text = text[8:] {
		built = binary.LittleEndian.AppendUint64(built, switchCase(eightBytes(text), first, last))
	}
	for offset, r := range text {
		if offset%kernel.CheckEvery < utf8.UTFMax {
			c.Run.Check()
		}
		switch {
		case r >= utf8.RuneSelf:
			built = utf8.AppendRune(c.Grow(built, len(text)-offset+utf8.UTFMax), mapping(r))
		case first <= r && r <= last:
			built = append(built, byte(r)^('a'-'A'))
		default:
			built = append(built, byte(r))
		}
	}
	return built
}

// fill repeats a pattern until target is full.
func fill(c *kernel.Call, target []byte, pattern string) {
	kernel.Repeat(c, target, copy(target, pattern))
}

//go:noinline
func pad(left bool) kernel.Overload {
	return kernel.Fallible(func(c *kernel.Call, i int) int64 {
		text, length, padding := c.Text(0, i), c.Word(1, i), c.Text(2, i)
		missing := length - Characters(text)
		if missing <= 0 {
			return partOf(c, i, text[:offsetOf(text, length)])
		}
		if padding == "" {
			fault.Raise(fault.InvalidInput, "Insufficient padding")
		}
		size := int(missing/Characters(padding))*len(padding) + offsetOf(padding, missing%Characters(padding))
		result, content := c.Heap.NewBytes(size + len(text))
		if left {
			fill(c, content[:size], padding)
			copy(content[size:], text)
		} else {
			fill(c, content[copy(content, text):], padding)
		}
		return result
	})
}

func repeatText(c *kernel.Call, i int) int64 {
	size, lost := wide.MulWords(int64(len(c.Text(0, i))), max(c.Word(1, i), 0))
	if lost != 0 {
		fault.Raise(fault.OutOfRange, "the repeated string is too long")
	}
	result, content := c.Heap.NewBytes(int(size))
	fill(c, content, c.Text(0, i))
	return result
}

//go:noinline
func firstCodePoint(ofEmpty int64) kernel.Overload {
	return kernel.Total(func(c *kernel.Call, i int) int64 {
		if r, size := utf8.DecodeRuneInString(c.Text(0, i)); size > 0 {
			return int64(r)
		}
		return ofEmpty
	})
}

func character(c *kernel.Call, i int) int64 {
	r := rune(c.Word(0, i))
	if !utf8.ValidRune(r) {
		fault.Raise(fault.InvalidInput, "Invalid UTF8 Codepoint %d", r)
	}
	return c.Heap.PutBytes(utf8.AppendRune(c.Scratch(utf8.UTFMax), r))
}

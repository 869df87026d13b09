package scalar

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

var texts = []definition{
	{"length len char_length character_length", oneText, always(Overload{Kernel: countCharacters, Total: true})},
	{"strlen", oneText, always(total(func(c *Call, i int) int64 { return int64(len(c.text(0, i))) }))},
	{"||", nil, bindTexts(Overload{Kernel: concatenate, Total: true})},
	{"concat", nil, bindTexts(Overload{Kernel: concatenate, Total: true, SeesNulls: true})},
	{"concat_ws", nil, bindTexts(total(concatenateWithSeparator).seeingNulls())},
	{"lower lcase", oneText, always(mapCase('A', 'Z', unicode.ToLower))},
	{"upper ucase", oneText, always(mapCase('a', 'z', toUpper))},
	{"trim", nil, bindTrim(true, true)},
	{"ltrim", nil, bindTrim(true, false)},
	{"rtrim", nil, bindTrim(false, true)},
	{"lpad", of(column.Varchar, column.Integer, column.Varchar), always(pad(true))},
	{"rpad", of(column.Varchar, column.Integer, column.Varchar), always(pad(false))},
	{"repeat", of(column.Varchar, column.BigInt), always(fallible(repeatText))},
	{"reverse", oneText, always(total(reverse))},
	{"ascii", oneText, always(firstCodePoint(0))},
	{"unicode ord", oneText, always(firstCodePoint(-1))},
	{"chr", of(column.Integer), always(fallible(character))},
	{"translate", threeTexts, always(total(translate))},
}

func bindTexts(o Overload) binding {
	return func(s *Signature) Overload { return onlyIf(s.takesOnly(column.Varchar), o) }
}

// highBits has the top bit of each of eight bytes.
const highBits = 0x8080808080808080

func eightBytes(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

func countCharacters(c *Call) {
	for i, word := range c.Args[0].Words[:len(c.Out)] {
		if length, first, second := column.Head(word); length <= column.HeadBytes && (first|second)&highBits == 0 {
			c.Out[i] = int64(length)
		} else {
			c.Out[i] = characters(column.Text(word))
		}
	}
}

// characters counts the bytes that do not continue a character.
func characters(text string) int64 {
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

// part returns the box of a part of the first argument, which is that argument if it is all of it.
func (c *Call) part(i int, text string) int64 {
	if len(text) == len(c.text(0, i)) {
		return c.word(0, i)
	}
	return c.Heap.PutText(text)
}

func concatenate(c *Call) { c.Heap.PutTexts(c.Out, c.Args) }

func concatenateWithSeparator(c *Call, i int) int64 {
	if c.isNull(0, i) {
		return c.null(i)
	}
	size := 0
	for arg := 1; arg < len(c.Args); arg++ {
		if !c.isNull(arg, i) {
			size += len(c.text(0, i)) + len(c.text(arg, i))
		}
	}
	built, separator := c.scratchFor(size), ""
	for arg := 1; arg < len(c.Args); arg++ {
		if !c.isNull(arg, i) {
			built, separator = append(append(built, separator...), c.text(arg, i)...), c.text(0, i)
		}
	}
	return c.put(built)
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
func mapCase(first, last rune, mapping func(rune) rune) Overload {
	return total(func(c *Call, i int) int64 {
		return c.put(appendMapped(c.scratch(), c.text(0, i), first, last, mapping))
	})
}

func appendMapped(built []byte, text string, first, last rune, mapping func(rune) rune) []byte {
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			built = utf8.AppendRune(built, mapping(r))
		case first <= r && r <= last:
			built = append(built, byte(r)^('a'-'A'))
		default:
			built = append(built, byte(r))
		}
	}
	return built
}

//go:noinline
func bindTrim(left, right bool) binding {
	return bindTexts(total(func(c *Call, i int) int64 {
		unwanted := func(r rune) bool {
			if len(c.Args) > 1 {
				return strings.ContainsRune(c.text(1, i), r)
			}
			return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r)
		}
		text := c.text(0, i)
		if left {
			text = strings.TrimLeftFunc(text, unwanted)
		}
		if right {
			text = strings.TrimRightFunc(text, unwanted)
		}
		return c.part(i, text)
	}))
}

// fill repeats a pattern that is not empty until room is full.
func fill(room []byte, pattern string) {
	for filled := copy(room, pattern); filled < len(room); {
		filled += copy(room[filled:], room[:filled])
	}
}

//go:noinline
func pad(left bool) Overload {
	return fallible(func(c *Call, i int) int64 {
		text, length, padding := c.text(0, i), c.word(1, i), c.text(2, i)
		missing := length - characters(text)
		if missing <= 0 {
			return c.part(i, text[:offsetOf(text, length)])
		}
		if padding == "" {
			fault.Raise(fault.InvalidInput, "Insufficient padding")
		}
		size := int(missing/characters(padding))*len(padding) + offsetOf(padding, missing%characters(padding))
		result, room := c.Heap.NewBytes(size + len(text))
		if left {
			fill(room[:size], padding)
			copy(room[size:], text)
		} else {
			fill(room[copy(room, text):], padding)
		}
		return result
	})
}

func repeatText(c *Call, i int) int64 {
	size, lost := multiply(int64(len(c.text(0, i))), max(c.word(1, i), 0))
	if lost != 0 {
		fault.Raise(fault.OutOfRange, "the repeated string is too long")
	}
	result, room := c.Heap.NewBytes(int(size))
	fill(room, c.text(0, i))
	return result
}

// reverse keeps each grapheme cluster whole, unless the text is ASCII.
func reverse(c *Call, i int) int64 {
	text := c.text(0, i)
	result, room := c.Heap.NewBytes(len(text))
	if characters(text) == int64(len(text)) {
		copy(room, text)
		slices.Reverse(room)
		return result
	}
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		copy(room[len(text):], cluster)
	}
	return result
}

//go:noinline
func firstCodePoint(ofEmpty int64) Overload {
	return total(func(c *Call, i int) int64 {
		if r, size := utf8.DecodeRuneInString(c.text(0, i)); size > 0 {
			return int64(r)
		}
		return ofEmpty
	})
}

func character(c *Call, i int) int64 {
	r := rune(c.word(0, i))
	if !utf8.ValidRune(r) {
		fault.Raise(fault.InvalidInput, "Invalid UTF8 Codepoint %d", r)
	}
	return c.put(utf8.AppendRune(c.scratch(), r))
}

func translate(c *Call, i int) int64 {
	built, from, to := c.scratch(), c.text(1, i), c.text(2, i)
	for _, r := range c.text(0, i) {
		if found := strings.IndexRune(from, r); found >= 0 {
			var size int
			if r, size = utf8.DecodeRuneInString(to[offsetOf(to, characters(from[:found])):]); size == 0 {
				continue
			}
		}
		built = utf8.AppendRune(built, r)
	}
	return c.put(built)
}

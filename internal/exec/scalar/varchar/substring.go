package varchar

import (
	"math"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var substrings = []kernel.Definition{
	kernel.Define("substring substr", kernel.Args(column.Varchar, column.BigInt, column.BigInt), bindSubstring(0)),
	kernel.Define("substring substr", kernel.Args(column.Varchar, column.BigInt), kernel.Always(substringOf(math.MaxUint32))),
	kernel.Define("array_extract list_extract list_element", kernel.Args(column.Varchar, column.BigInt), bindSubstring(1)),
	kernel.Define("left", kernel.Args(column.Varchar, column.BigInt), kernel.Always(kernel.Fallible(leftPart))),
	kernel.Define("right", kernel.Args(column.Varchar, column.BigInt), kernel.Always(kernel.Fallible(rightPart))),
}

//go:noinline
func bindSubstring(usualLength int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		o := substringOf(usualLength)
		if len(s.Args) == 2 || s.Literals[2] != nil && s.Literals[2].Word == 1 {
			o.Kernel = characterAt(o.Kernel)
		}
		return o
	}
}

// characterAt takes the batches that pick one character of each short ASCII string. It has a box ready for each.
//
//go:noinline
func characterAt(general kernel.Func) kernel.Func {
	var boxes []int64
	return func(c *kernel.Call) {
		if boxes == nil {
			heap := column.NewLastingHeap(c.Run.Arena, kernel.Purpose)
			for character := range uint64(utf8.RuneSelf) {
				boxes = append(boxes, heap.PutHead(1, character, 0))
			}
		}
		out, words, positions := c.Operands()
		ready, previous, text := (*[utf8.RuneSelf]int64)(boxes), int64(0), ""
		for i, word := range words {
			if word != previous {
				previous, text = word, column.Text(word)
				if len(text) > c.Limits().ScannedBytes || Characters(text) != int64(len(text)) {
					text = ""
				}
			}
			at := uint64(positions[i] - 1)
			if at >= uint64(len(text)) {
				general(c)
				return
			}
			out[i] = ready[text[at]%utf8.RuneSelf]
		}
	}
}

// substringOf takes the length for a call that has no third argument.
//
//go:noinline
func substringOf(usualLength int64) kernel.Overload {
	return kernel.Overload{Kernel: func(c *kernel.Call) {
		out, words, positions := c.Operands()
		previous, ascii, longest := int64(0), false, c.Limits().ScannedBytes
		for i, word := range words {
			text, start, length := column.Text(word), positions[i]-1, usualLength
			if len(c.Args) > 2 {
				length = c.Word(2, i)
			}
			if word != previous { // a join repeats its strings
				previous, ascii = word, len(text) <= longest && Characters(text) == int64(len(text))
			}
			switch {
			case !ascii || uint64(start) >= uint64(len(text)) || uint64(length) > math.MaxUint32:
				c.Run.Check()
				out[i] = partOf(c, i, substring(text, start+1, length))
			default:
				out[i] = partOf(c, i, text[start:min(start+length, int64(len(text)))])
			}
		}
	}}
}

func checkPosition(n int64) {
	if n < -1<<32 || n >= 1<<32 {
		fault.Raise(fault.OutOfRange, "Substring offset or length %d is outside of the supported range", n)
	}
}

// Between returns the characters from start up to end, counted from 0.
func Between(text string, start, end int64) string {
	text = text[offsetOf(text, start):]
	if length := end - max(start, 0); length < int64(len(text)) {
		return text[:offsetOf(text, length)]
	}
	return text
}

func substring(text string, position, length int64) string {
	checkPosition(position)
	checkPosition(length)
	start := position - 1
	if position < 0 {
		start = Characters(text) + position
	}
	return Between(text, start+min(length, 0), start+max(length, 0))
}

func leftPart(c *kernel.Call, i int) int64 {
	text, count := c.Text(0, i), c.Word(1, i)
	if count < 0 {
		count = max(count+Characters(text), 0)
	}
	checkPosition(count)
	return partOf(c, i, text[:offsetOf(text, count)])
}

func rightPart(c *kernel.Call, i int) int64 {
	text, count := c.Text(0, i), c.Word(1, i)
	length := Characters(text)
	if count < 0 {
		count = max(count+length, 0)
	}
	return partOf(c, i, text[offsetOf(text, length-count):])
}

package scalar

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

var slicing = []definition{
	{"substring substr", of(column.Varchar, column.BigInt, column.BigInt), always(fallible(func(c *Call, i int) int64 {
		return c.part(i, substring(c.text(0, i), c.word(1, i), c.word(2, i)))
	}))},
	{"substring substr", textAndPosition, always(fallible(func(c *Call, i int) int64 {
		return c.part(i, substring(c.text(0, i), c.word(1, i), math.MaxUint32))
	}))},
	{"array_extract list_extract list_element", textAndPosition, always(fallible(func(c *Call, i int) int64 {
		return c.part(i, substring(c.text(0, i), c.word(1, i), 1))
	}))},
	{"left", textAndPosition, always(fallible(leftPart))},
	{"right", textAndPosition, always(fallible(rightPart))},
	{"array_extract list_extract list_element", of(column.List, column.BigInt), always(Overload{Kernel: extractItems, Total: true})},
	{"array_slice list_slice", nil, bindSlice},
}

func checkPosition(n int64) {
	if n < -1<<32 || n >= 1<<32 {
		fault.Raise(fault.OutOfRange, "Substring offset or length %d is outside of the supported range", n)
	}
}

// between returns the characters from start up to end, counted from 0.
func between(text string, start, end int64) string {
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
		start = characters(text) + position
	}
	return between(text, start+min(length, 0), start+max(length, 0))
}

func leftPart(c *Call, i int) int64 {
	text, count := c.text(0, i), c.word(1, i)
	if count < 0 {
		count = max(count+characters(text), 0)
	}
	return c.part(i, substring(text, 1, count))
}

func rightPart(c *Call, i int) int64 {
	text, count := c.text(0, i), c.word(1, i)
	length := characters(text)
	if count < 0 {
		count = max(count+length, 0)
	}
	return c.part(i, text[offsetOf(text, length-count):])
}

func extractItems(c *Call) {
	out, lists, positions := c.operands()
	for i, list := range lists {
		items, position := column.ItemWords(list), positions[i]-1
		if positions[i] < 0 {
			position = positions[i] + int64(len(items))
		}
		switch {
		case uint64(position) >= uint64(len(items)):
			out[i] = c.null(i)
		case column.HasNullFlags(list):
			out[i] = c.item(i, list, int(position))
		default:
			out[i] = items[position]
		}
	}
}

// bindSlice binds x[first:last] and x[first:last:step]. DuckDB passes a list for an omitted bound.
func bindSlice(s *Signature) Overload {
	openStart, openEnd := s.Args[1].ID == column.List, s.Args[2].ID == column.List
	bounds := func(c *Call, i int, length, step int64) (start, end int64) {
		first, last, openFirst, openLast := c.word(1, i), c.word(2, i), openStart, openEnd
		if step < 0 {
			first, last, openFirst, openLast = last, first, openLast, openFirst
		}
		if !openFirst {
			start = positionIn(first, length) - 1
		}
		if end = length; !openLast {
			end = positionIn(last, length)
		}
		start = min(max(start, 0), length)
		return start, max(min(end, length), start)
	}
	if s.Result.ID == column.Varchar && len(s.Args) == 3 {
		return total(func(c *Call, i int) int64 {
			start, end := bounds(c, i, characters(c.text(0, i)), 1)
			return c.part(i, between(c.text(0, i), start, end))
		})
	}
	o := fallible(func(c *Call, i int) int64 {
		step, items := int64(1), c.list(0, i)
		if len(c.Args) > 3 {
			step = c.word(3, i)
		}
		start, end := bounds(c, i, int64(len(items.Words)), step)
		return stride(c, items.Slice(int(start), int(end)), step)
	})
	o.Total = len(s.Args) == 3
	return onlyIf(s.Args[0].ID == column.List, o)
}

// positionIn turns a position that counts from the end into one that counts from 1.
func positionIn(position, length int64) int64 {
	if position < 0 {
		return max(position+length+1, 0)
	}
	return position
}

// stride returns the list of every step-th item, from the end if step is negative.
func stride(c *Call, source column.Vector, step int64) int64 {
	length := int64(len(source.Words))
	if length == 0 || step == 1 {
		return listOf(c, source)
	}
	if step == 0 {
		fault.Raise(fault.InvalidInput, "Slice step cannot be zero")
	}
	steps, position := (length-1)/step, (length-1)&(step>>63)
	result, items := c.Heap.NewItems(int(max(steps, -steps))+1, len(source.Nulls) > 0)
	for i := range items.Words {
		copyItems(items.Slice(i, i+1), source.Slice(int(position), int(position)+1))
		position += step
	}
	return result
}

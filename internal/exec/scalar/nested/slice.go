package nested

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/varchar"
)

func extractItems(c *kernel.Call) {
	out, lists, positions := c.Operands()
	for i, list := range lists {
		items, position := column.ItemWords(list), positions[i]-1
		if positions[i] < 0 {
			position = positions[i] + int64(len(items))
		}
		switch {
		case uint64(position) >= uint64(len(items)):
			out[i] = c.Null(i)
		case column.HasNullFlags(list):
			out[i] = c.Item(i, list, int(position))
		default:
			out[i] = items[position]
		}
	}
}

// bindSlice binds x[first:last] and x[first:last:step]. DuckDB passes a list for an omitted bound.
func bindSlice(s *kernel.Signature) kernel.Overload {
	openStart, openEnd := s.Args[1].ID == column.List, s.Args[2].ID == column.List
	limits := func(c *kernel.Call, i int, length, step int64) (start, end int64) {
		first, last, openFirst, openLast := c.Word(1, i), c.Word(2, i), openStart, openEnd
		if step < 0 {
			first, last, openFirst, openLast = last, first, openLast, openFirst
		}
		if !openFirst {
			start = positionIn(first, length) - 1
		}
		end = length
		if !openLast {
			end = positionIn(last, length)
		}
		start = min(max(start, 0), length)
		return start, max(min(end, length), start)
	}
	if s.Result.ID == column.Varchar && len(s.Args) == 3 {
		return kernel.Total(func(c *kernel.Call, i int) int64 {
			start, end := limits(c, i, varchar.Characters(c.Text(0, i)), 1)
			return c.Heap.PutPart(varchar.Between(c.Text(0, i), start, end))
		})
	}
	o := kernel.Fallible(func(c *kernel.Call, i int) int64 {
		if list := c.Word(0, i); len(c.Args) == 3 && !column.HasNullFlags(list) {
			start, end := limits(c, i, int64(len(column.ItemWords(list))), 1)
			return c.Heap.PutItems(column.ItemWords(list)[start:end])
		}
		step, items := int64(1), c.List(0, i)
		if len(c.Args) > 3 {
			step = c.Word(3, i)
		}
		start, end := limits(c, i, int64(len(items.Words)), step)
		return stride(c, items.Slice(int(start), int(end)), step)
	})
	o.Total = len(s.Args) == 3
	return kernel.OnlyIf(s.Args[0].ID == column.List, o)
}

// positionIn turns a position that counts from the end into one that counts from 1.
func positionIn(position, length int64) int64 {
	if position < 0 {
		return max(position+length+1, 0)
	}
	return position
}

// stride returns the list of every step-th item, from the end if step is negative.
func stride(c *kernel.Call, source column.Vector, step int64) int64 {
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
		items.Words[i] = source.Words[position]
		if len(items.Nulls) > 0 {
			items.Nulls[i] = source.Nulls[position]
		}
		position += step
	}
	return result
}

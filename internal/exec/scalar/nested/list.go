// Package nested is the functions of lists, arrays and structs.
package nested

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// Functions are the overloads of this package.
var Functions = slices.Concat(lists, listSearches, series, structs)

var lists = []kernel.Definition{
	kernel.Define("list_value list_pack array_value", nil, kernel.Always(kernel.Overload{Kernel: pack, Total: true, SeesNulls: true})),
	kernel.Define("length len array_length char_length character_length", kernel.Args(kernel.Any), func(s *kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(kernel.IsSequence(s.Args[0]), kernel.Overload{Kernel: countItems, Total: true})
	}),
	kernel.Define("array_length", kernel.Args(column.List, column.BigInt), func(s *kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(s.Literals[1] != nil && s.Literals[1].Word == 1, kernel.Overload{Kernel: countItems, Total: true})
	}),
	kernel.Define("array_extract list_extract list_element", kernel.Args(column.List, column.BigInt), kernel.Always(kernel.Overload{Kernel: extractItems, Total: true})),
	kernel.Define("array_slice list_slice", nil, bindSlice),
	kernel.Define("||", nil, bindConcatenation(false)),
	kernel.Define("list_concat list_cat array_concat array_cat", nil, bindConcatenation(true)),
	kernel.Define("flatten", kernel.Args(column.List), func(s *kernel.Signature) kernel.Overload {
		return kernel.OnlyIf(s.Args[0].Item(0).ID == column.List, kernel.Total(func(c *kernel.Call, i int) int64 { return joinLists(c, c.List(0, i).Words) }))
	}),
	kernel.Define("repeat", kernel.Args(column.List, column.BigInt), kernel.Always(kernel.Fallible(repeatList))),
	kernel.Define("list_sort", kernel.Args(column.List, column.Boolean, column.Boolean, column.Boolean), bindSort),
	kernel.Define("list_aggregate list_aggr array_aggregate array_aggr aggregate", nil, bindListAggregate),
}

func countItems(c *kernel.Call) {
	for i, list := range c.Args[0].Words[:len(c.Out)] {
		c.Out[i] = int64(len(column.ItemWords(list)))
	}
}

// pack makes a list or a struct of the arguments.
func pack(c *kernel.Call) {
	args := c.Args
	c.Heap.PutRows(c.Out, args)
	for arg := range args {
		for i, null := range args[arg].Nulls {
			if !null || column.HasNullFlags(c.Out[i]) {
				continue
			}
			result, items := c.Heap.NewItems(len(args), true)
			for item := range args {
				items.Words[item], items.Nulls[item] = args[item].Words[i], args[item].IsNull(i)
			}
			c.Out[i] = result
		}
	}
}

// copyItems fills the start of target, which has null flags if the source has, and returns its rest.
func copyItems(target, source column.Vector) column.Vector {
	n := copy(target.Words, source.Words)
	if len(target.Nulls) > 0 {
		clear(target.Nulls[copy(target.Nulls, source.Nulls):n])
	}
	return target.Slice(n, len(target.Words))
}

// listOf returns a list with a copy of the items.
func listOf(c *kernel.Call, source column.Vector) int64 {
	result, items := c.Heap.NewItems(len(source.Words), len(source.Nulls) > 0)
	copyItems(items, source)
	return result
}

// joinLists concatenates lists, and skips NULLs by their word.
func joinLists(c *kernel.Call, lists []int64) int64 {
	length, withNulls := 0, false
	for _, list := range lists {
		if list != 0 {
			length, withNulls = length+len(column.ItemWords(list)), withNulls || column.HasNullFlags(list)
		}
	}
	result, target := c.Heap.NewItems(length, withNulls)
	for _, list := range lists {
		switch {
		case list == 0:
		case withNulls:
			target = copyItems(target, column.Items(list))
		default:
			target.Words = target.Words[copy(target.Words, column.ItemWords(list)):]
		}
	}
	return result
}

//go:noinline
func bindConcatenation(skipsNulls bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		lists := make([]int64, len(s.Args))
		o := kernel.Overload{Total: true, SeesNulls: skipsNulls, Kernel: func(c *kernel.Call) {
			for i := 0; i < len(c.Out); i++ {
				if len(lists) == 2 {
					i += c.Heap.PutJoined(c.Out[i:], c.Args[0].Words[i:], c.Args[1].Words[i:])
					if i == len(c.Out) {
						return
					}
				}
				c.Run.Check()
				for arg := range lists {
					lists[arg] = c.Word(arg, i)
				}
				c.Out[i] = joinLists(c, lists)
			}
		}}
		differs := slices.ContainsFunc(s.Args, func(t *column.Type) bool { return t.ID != column.Null && !kernel.Alike(t, s.Result) })
		return kernel.OnlyIf(s.Result.ID == column.List && !differs, o)
	}
}

func repeatList(c *kernel.Call, i int) int64 {
	source := c.List(0, i)
	length, lost := wide.MulWords(int64(len(source.Words)), max(c.Word(1, i), 0))
	if lost != 0 {
		fault.Raise(fault.OutOfRange, "the repeated list is too long")
	}
	result, target := c.Heap.NewItems(int(length), len(source.Nulls) > 0)
	kernel.Repeat(c, target.Words, copy(target.Words, source.Words))
	kernel.Repeat(c, target.Nulls, copy(target.Nulls, source.Nulls))
	return result
}

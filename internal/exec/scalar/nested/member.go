package nested

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var listSearches = []kernel.Definition{
	kernel.Define("list_contains array_contains list_has array_has contains", kernel.Args(column.List, kernel.Any), bindContains),
	kernel.Define("list_position list_indexof array_position array_indexof", kernel.Args(column.List, kernel.Any), bindPosition),
	kernel.Define("list_has_any array_has_any &&", kernel.Args(column.List, column.List), bindOverlap(0, true)),
	kernel.Define("list_has_all array_has_all @>", kernel.Args(column.List, column.List), bindOverlap(0, false)),
	kernel.Define("<@", kernel.Args(column.List, column.List), bindOverlap(1, false)),
}

// indexOf returns the position in a list of a value that is not NULL, or -1.
func indexOf(c *kernel.Call, t *column.Type, list, value int64) int {
	items := column.ItemWords(list)
	if !column.HasNullFlags(list) {
		switch {
		case kernel.Plain(t):
			return slices.Index(items, value)
		case t.Layout == column.LayoutBytes:
			return indexOfText(c, items, value)
		}
	}
	for i, item := range items {
		c.Run.Check()
		if (item != 0 || !column.Items(list).IsNull(i)) && kernel.Equal(t, item, value) {
			return i
		}
	}
	return -1
}

func indexOfText(c *kernel.Call, items []int64, value int64) int {
	length, first, second := column.Head(value)
	for i, item := range items {
		if column.Interned(item & value) {
			if item == value {
				return i
			}
			continue
		}
		itemLength, itemFirst, itemSecond := column.Head(item)
		if uint64(length^itemLength)|(first^itemFirst)|(second^itemSecond) != 0 {
			continue
		}
		c.Run.Check()
		if column.Text(item) == column.Text(value) {
			return i
		}
	}
	return -1
}

func bindContains(s *kernel.Signature) kernel.Overload {
	t := s.Args[1]
	return kernel.OnlyIf(kernel.Alike(s.Args[0].Item(0), t), kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
		out, lists, values := c.Operands()
		if len(c.Args[0].Nulls)+len(c.Args[1].Nulls) == 0 && (kernel.Plain(t) || t.Layout == column.LayoutBytes) {
			containsEach(c, t)
			return
		}
		for i, list := range lists {
			c.Run.Check()
			switch {
			case list != 0 && (values[i] != 0 || !c.IsNull(1, i)):
				out[i] = column.BoolWord(indexOf(c, t, list, values[i]) >= 0)
			case list != 0 && len(column.ItemWords(list)) == 0 && !release.First():
				out[i] = 0
			default:
				out[i] = c.Null(i)
			}
		}
	}})
}

func bindPosition(s *kernel.Signature) kernel.Overload {
	t := s.Args[1]
	return kernel.OnlyIf(kernel.Alike(s.Args[0].Item(0), t), kernel.Overload{Total: true, SeesNulls: true, Kernel: func(c *kernel.Call) {
		out, lists, values := c.Operands()
		for i, list := range lists {
			c.Run.Check()
			position := -1
			switch {
			case list == 0:
			case values[i] != 0 || !c.IsNull(1, i):
				position = indexOf(c, t, list, values[i])
			case column.HasNullFlags(list):
				position = slices.Index(column.Items(list).Nulls, true)
			}
			out[i] = int64(position) + 1
			if position < 0 {
				c.Null(i)
			}
		}
	}})
}

// bindOverlap looks in the list at position haystack for each item of the other, until finding it
// or missing it is decisive.
//
//go:noinline
func bindOverlap(haystack int, decisive bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		t := s.Args[0].Item(0)
		return kernel.OnlyIf(s.Comparable(), kernel.Total(func(c *kernel.Call, i int) int64 {
			list, needles := c.Word(haystack, i), c.List(1-haystack, i)
			has := func(needle int64) bool { return indexOf(c, t, list, needle) >= 0 }
			if min(len(column.ItemWords(list)), len(needles.Words)) > c.Limits().SortedItems {
				sorted := sortedItems(c, t, column.Items(list), false)
				has = func(needle int64) bool { return hasSorted(t, sorted, needle) }
			}
			for position, needle := range needles.Words {
				c.Run.Check()
				if !needles.IsNull(position) && has(needle) == decisive {
					return column.BoolWord(decisive)
				}
			}
			return column.BoolWord(!decisive)
		}))
	}
}

func hasSorted(t *column.Type, sorted []int64, value int64) (found bool) {
	if kernel.Plain(t) && kernel.InWord(t) {
		_, found = slices.BinarySearch(sorted, value)
	} else {
		_, found = slices.BinarySearchFunc(sorted, value, func(a, b int64) int { return column.Compare(t, a, b) })
	}
	return found
}

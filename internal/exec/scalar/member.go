package scalar

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

var listSearches = []definition{
	{"list_contains array_contains list_has array_has contains", of(column.List, anyType), bindContains},
	{"list_position list_indexof array_position array_indexof", of(column.List, anyType), bindPosition},
	{"list_has_any array_has_any &&", twoLists, bindOverlap(0, true)},
	{"list_has_all array_has_all @>", twoLists, bindOverlap(0, false)},
	{"<@", twoLists, bindOverlap(1, false)},
}

// indexOf returns the position in a list of a value that is not NULL, or -1.
func indexOf(t *column.Type, list, value int64) int {
	items := column.ItemWords(list)
	if !column.HasNullFlags(list) {
		switch {
		case plain(t):
			return slices.Index(items, value)
		case t.Layout == column.LayoutBytes:
			return indexOfText(items, value)
		}
	}
	for i, item := range items {
		if (item != 0 || !column.Items(list).IsNull(i)) && equal(t, item, value) {
			return i
		}
	}
	return -1
}

func indexOfText(items []int64, value int64) int {
	for i, item := range items {
		if item == value || !column.Interned(item&value) && column.Text(item) == column.Text(value) {
			return i
		}
	}
	return -1
}

func bindContains(s *Signature) Overload {
	t := s.Args[1]
	return onlyIf(alike(s.Args[0].Item(0), t), Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		out, lists, values := c.operands()
		for i, list := range lists {
			switch {
			case list != 0 && (values[i] != 0 || !c.isNull(1, i)):
				out[i] = column.BoolWord(indexOf(t, list, values[i]) >= 0)
			case list != 0 && len(column.ItemWords(list)) == 0 && !firstRelease.Load():
				out[i] = 0
			default:
				out[i] = c.null(i)
			}
		}
	}})
}

func bindPosition(s *Signature) Overload {
	t := s.Args[1]
	return onlyIf(alike(s.Args[0].Item(0), t), Overload{Total: true, SeesNulls: true, Kernel: func(c *Call) {
		out, lists, values := c.operands()
		for i, list := range lists {
			position := -1
			switch {
			case list == 0:
			case values[i] != 0 || !c.isNull(1, i):
				position = indexOf(t, list, values[i])
			case column.HasNullFlags(list):
				position = slices.Index(column.Items(list).Nulls, true)
			}
			if out[i] = int64(position) + 1; position < 0 {
				c.null(i)
			}
		}
	}})
}

// bindOverlap looks in the list at position haystack for each item of the other, until finding it
// or missing it is decisive.
//
//go:noinline
func bindOverlap(haystack int, decisive bool) binding {
	return func(s *Signature) Overload {
		t := s.Args[0].Item(0)
		return onlyIf(s.comparable(), total(func(c *Call, i int) int64 {
			items, needles := c.word(haystack, i), c.list(1-haystack, i)
			for position, needle := range needles.Words {
				if !needles.IsNull(position) && indexOf(t, items, needle) >= 0 == decisive {
					return column.BoolWord(decisive)
				}
			}
			return column.BoolWord(!decisive)
		}))
	}
}

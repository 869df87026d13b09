package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// unnester is the stage of an Unnest. The span of a row is the positions in its longest list.
type unnester struct {
	*algebra.Unnest
	frame     *column.Batch
	next      Stage
	expansion Expansion
	from, to  []int32
	lists     [][]int64
	items     []column.Buffer // the last is for the ordinal
}

// Unnest returns the operator that repeats the kept columns of each row for the items of its lists.
func Unnest(n *algebra.Unnest, kept algebra.Set) Operator {
	return Operator{Open: func(w *Worker, next Stage) Stage {
		return &unnester{
			Unnest: n, frame: &w.Frame, next: next, expansion: w.NewExpansion(kept), from: w.NewRows(), to: w.NewRows(),
			lists: make([][]int64, len(n.Lists)), items: w.NewBuffers(len(n.Lists) + 1),
		}
	}}
}

func (u *unnester) Push() {
	from, to := u.from[:u.frame.Rows], u.to[:u.frame.Rows]
	clear(from)
	clear(to)
	for i, col := range u.Lists {
		u.lists[i] = u.frame.Columns[col].Words[:len(to)]
		raiseToLengths(to, u.lists[i])
	}
	u.expansion.Start(from, to)
	for u.expansion.Next() {
		u.expansion.Repeat()
		parents, positions := u.expansion.Rows()
		for i, col := range u.Items {
			u.frame.Columns[col] = pickItems(&u.items[i], u.lists[i], parents, positions)
		}
		if u.Ordinal != algebra.None {
			ordinals := u.items[len(u.Items)].Words(len(positions))
			for at, position := range positions {
				ordinals[at] = int64(position) + 1
			}
			u.frame.Columns[u.Ordinal] = column.Vector{Words: ordinals}
		}
		u.next.Push()
	}
}

func raiseToLengths(longest []int32, lists []int64) {
	for row, list := range lists {
		if list == 0 {
			continue
		}
		length := len(column.ItemWords(list))
		if length > column.MaxRows {
			fault.Raise(fault.OutOfRange, "unnest of more than %d items, which is quiver's limit", column.MaxRows)
		}
		longest[row] = max(longest[row], int32(length))
	}
}

// pickItems returns the item at each position of the list of each parent, or NULL past its end.
func pickItems(out *column.Buffer, lists []int64, parents, positions []int32) column.Vector {
	words, nulls := out.Words(len(parents)), out.Nulls(len(parents))
	clear(nulls)
	for at, position := range positions[:len(parents)] {
		list := lists[parents[at]]
		if list == 0 || int(position) >= len(column.ItemWords(list)) {
			words[at], nulls[at] = 0, true
			continue
		}
		words[at] = column.ItemWords(list)[position]
		if column.HasNullFlags(list) {
			nulls[at] = column.Items(list).Nulls[position]
		}
	}
	return column.Trimmed(column.Vector{Words: words, Nulls: nulls})
}

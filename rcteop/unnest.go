package rcteop

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// unnester is the stage of an Unnest.
type unnester struct {
	*algebra.Unnest
	w       *worker
	next    stage
	kept    carrier
	lists   []column.Vector
	items   []column.Buffer // the last is for the ordinal
	parents []int32
}

func unnestStep(n *algebra.Unnest, kept algebra.Set) step {
	return step{open: func(w *worker, next stage) stage {
		return &unnester{
			Unnest: n, w: w, next: next, kept: w.newCarrier(kept),
			lists: make([]column.Vector, len(n.Lists)), items: w.newBuffers(len(n.Lists) + 1), parents: w.newRows(),
		}
	}}
}

func (u *unnester) push() {
	u.kept.save()
	for i, col := range u.Lists {
		u.lists[i] = u.w.frame.Columns[col]
	}
	filled := 0
	for row := range u.kept.rows {
		length := 0
		for i := range u.lists {
			length = max(length, len(u.itemsOf(i, row).Words))
		}
		for done := 0; done < length; {
			n := min(length-done, column.BatchRows-filled)
			u.place(row, done, filled, filled+n)
			if done, filled = done+n, filled+n; filled == column.BatchRows {
				u.emit(filled)
				filled = 0
			}
		}
	}
	if filled > 0 {
		u.emit(filled)
	}
}

func (u *unnester) itemsOf(list, row int) column.Vector {
	if word := u.lists[list].Words[row]; word != 0 {
		return column.Items(word)
	}
	return column.Vector{}
}

// place writes the items of a row, from the first on, to the output from up to to.
func (u *unnester) place(row, first, from, to int) {
	for i := range u.lists {
		items, words, nulls := u.itemsOf(i, row), u.items[i].Words(to), u.items[i].Nulls(to)
		for at, item := from, first; at < to; at, item = at+1, item+1 {
			if words[at], nulls[at] = 0, item >= len(items.Words) || items.IsNull(item); !nulls[at] {
				words[at] = items.Words[item]
			}
		}
	}
	ordinals := u.items[len(u.lists)].Words(to)
	for at := from; at < to; at++ {
		u.parents[at], ordinals[at] = int32(row), int64(first+at-from+1)
	}
}

func (u *unnester) emit(n int) {
	u.w.handle(joinedRows, n)
	u.kept.gather(u.parents[:n])
	for i, col := range u.Items {
		u.w.frame.Columns[col] = column.Trimmed(column.Vector{Words: u.items[i].Words(n), Nulls: u.items[i].Nulls(n)})
	}
	if u.Ordinal != algebra.None {
		u.w.frame.Columns[u.Ordinal] = column.Vector{Words: u.items[len(u.Items)].Words(n)}
	}
	u.next.push()
}

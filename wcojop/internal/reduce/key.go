package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/intersect"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// A variable is a key of a relation if no id repeats there. A join by a key does not grow, so it is
// a plain lookup: the person of an edge's end, or the customer of an order.

// isKey reports whether each id of a variable has at most one row in a relation that holds it.
func (x *reducer) isKey(r *relation.Relation, v int) bool {
	ids, size := r.ColumnOf(v), x.Size(v)
	unique, known := x.unique[relation.Identify(ids)]
	if known || len(ids) > size {
		return unique
	}
	seen := intersect.Bitset(mem.Make[uint32](x.Run.Arena, intersect.Words(size), relation.Purpose))
	defer mem.Free(x.Run.Arena, seen)
	unique = true
	for row := 0; row < len(ids) && unique; row++ {
		if row%column.BatchRows == 0 {
			x.Run.Check()
		}
		unique = !seen.Has(ids[row])
		seen.Add(ids[row])
	}
	x.unique[relation.Identify(ids)] = unique
	return unique
}

// byKey returns, for each id of a key of r, where values lead from its row, or column.NoRow.
func (x *reducer) byKey(r *relation.Relation, key int, values relation.RowMap) []int32 {
	found := mem.Raw[int32](x.Run.Arena, x.Size(key), relation.Purpose)
	x.Run.Ranges(len(found), func(_, from, to int) { tuple.Fill(found[from:to], column.NoRow) })
	ids := r.ColumnOf(key)
	x.Run.Ranges(r.Rows, func(_, from, to int) {
		for row := from; row < to; row++ {
			found[ids[row]] = int32(values.Of(row))
		}
	})
	return found
}

// followKey joins one relation into another by its key, on the way to losing that variable, and
// reports whether there was one.
func (x *reducer) followKey() bool {
	for v := range x.Variables {
		if !x.disposable(v) {
			continue
		}
		holders := x.Holders(v)
		slices.SortStableFunc(holders, func(a, b *relation.Relation) int { return b.Rows - a.Rows })
		mayRepeat := func(r *relation.Relation) bool { return r.Role != query.Inner || !x.isKey(r, v) }
		for _, parent := range holders {
			children := slices.DeleteFunc(slices.Clone(holders), func(r *relation.Relation) bool { return r == parent || canAbsorb(parent, r) })
			if parent.Role == query.Inner && len(children) > 0 && !slices.ContainsFunc(children, mayRepeat) {
				x.joinByKey(parent, children[0], v)
				return true
			}
		}
	}
	return false
}

// joinByKey gives each row of parent all that its one match in child has, and drops those without.
func (x *reducer) joinByKey(parent, child *relation.Relation, key int) {
	rowOf := x.byKey(child, key, nil)
	defer mem.Free(x.Run.Arena, rowOf)
	probes := parent.ColumnOf(key)
	matched := x.selectRows(parent.Rows, func(rows []int32) []int32 {
		rows = tuple.KeepIf(rows, func(row int32) bool { return rowOf[probes[row]] != column.NoRow })
		for i, v := range child.Variables {
			if v != key && parent.Holds(v) {
				own, theirs := parent.ColumnOf(v), child.Columns[i]
				rows = tuple.KeepIf(rows, func(row int32) bool { return own[row] == theirs[rowOf[probes[row]]] })
			}
		}
		return rows
	})
	if len(matched.Rows) < parent.Rows {
		parent.Narrow(x.Run, matched)
	} else {
		mem.Free(x.Run.Arena, matched.Rows)
	}
	matches := work.Gather(x.Run, rowOf, parent.ColumnOf(key), relation.Purpose)
	for _, v := range parent.Variables {
		if child.Holds(v) {
			child.Drop(v)
		}
	}
	child.Narrow(x.Run, relation.NewSelection(matches))
	x.takeOver(parent, child)
	x.Note("%s is looked up by its key from %s", child.Name, parent.Name)
}

// takeOver makes one relation of two whose rows line up.
func (x *reducer) takeOver(parent, child *relation.Relation) {
	parent.Variables, parent.Columns = append(parent.Variables, child.Variables...), append(parent.Columns, child.Columns...)
	parent.Origins, parent.Aggregates = append(parent.Origins, child.Origins...), append(parent.Aggregates, child.Aggregates...)
	switch {
	case parent.Weights == nil:
		parent.Weights = child.Weights
	case child.Weights != nil:
		parent.Reweigh()
		x.Run.Ranges(parent.Rows, func(_, from, to int) {
			for row := from; row < to; row++ {
				parent.Weights[row] = weight.Times(parent.Weights[row], child.Weights[row])
			}
		})
	}
	x.Remove(child)
}

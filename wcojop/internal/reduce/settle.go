package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
	"github.com/quiver-duckdb/quiver/wcojop/internal/weight"
)

// settleRelations readies what elimination left for the tries: no row of weight 0, no two weighted
// rows alike, and no relation without a variable.
func (x *reducer) settleRelations() {
	for _, r := range x.Relations {
		if len(r.Variables) == 0 && !r.Listed() && r.Role == query.Inner {
			total := int64(r.Rows)
			if r.Weights != nil {
				total = weight.Total(r.Weights)
			}
			r.Weights, r.Rows = []int64{total}, 1
		}
		switch {
		case r.Listed() && x.Form != query.Rows && x.hasFewCombinations(r):
			x.condenseByDigits(r)
		case !r.Listed() && r.Weights != nil && len(r.Variables) > 1:
			x.condense(r)
		}
		if r.Listed() || len(r.Variables) > 1 || x.HasConditions() { // otherwise it is summed by id, to roots
			x.dropWeightless(r)
		}
	}
	x.connectLooseRelations()
}

// connectLooseRelations joins the relations without a variable on a new one, which has one id.
func (x *reducer) connectLooseRelations() {
	loose := slices.DeleteFunc(slices.Clone(x.Relations), func(r *relation.Relation) bool { return len(r.Variables) > 0 })
	if len(loose) == 0 {
		return
	}
	if !slices.ContainsFunc(loose, func(r *relation.Relation) bool { return r.Role == query.Inner }) {
		x.Relations = append(x.Relations, &relation.Relation{Name: "()", Rows: 1}) // a variable needs an inner relation
	}
	constant := len(x.Variables)
	x.Variables = append(x.Variables, &relation.Variable{Name: "()", Domain: &relation.Domain{Size: 1}})
	for _, r := range x.Relations {
		if len(r.Variables) == 0 {
			r.Variables, r.Columns = []int{constant}, [][]int32{mem.Make[int32](x.Run.Arena, r.Rows, relation.Purpose)}
		}
	}
}

func (x *reducer) dropWeightless(r *relation.Relation) {
	if slices.Contains(r.Weights, 0) {
		r.Narrow(x.Run, x.selectRows(r.Rows, func(rows []int32) []int32 { return tuple.KeepPositive(rows, r.Weights) }))
	}
}

// hasFewCombinations reports whether the variables and the payload can agree in far fewer ways than
// there are rows.
func (x *reducer) hasFewCombinations(r *relation.Relation) bool {
	combinations := 1.0
	for _, v := range r.Variables {
		combinations *= float64(x.Size(v))
	}
	for _, c := range x.Payload(r) {
		if c.Domain == nil || !c.Type.Exact() {
			return false
		}
		combinations *= float64(c.Domain.Size)
	}
	affordable := r.Rows > 0 && combinations < float64(max(r.Rows, column.BatchRows))
	return affordable && x.Limits().Condensing.Decide(2*combinations < float64(r.Rows))
}

// condense merges the rows that agree in all variables. It may leave rows of weight 0.
func (x *reducer) condense(r *relation.Relation) {
	if x.hasFewCombinations(r) {
		x.condenseByDigits(r)
		return
	}
	x.dropWeightless(r)
	numbers := relation.NumberTuples(x.Run, r.Columns, r.Rows)
	count := numbers.Len()
	numbers.Free()
	x.mergeRows(r, numbers.Slots, count)
}

// condenseByDigits merges the rows that also agree in their payload. It numbers each by reading its
// ids as digits.
func (x *reducer) condenseByDigits(r *relation.Relation) {
	slots, count := mem.Make[int32](x.Run.Arena, r.Rows, relation.Purpose), 1
	addDigit := func(ids []int32, origins relation.RowMap, base int) {
		x.Run.Ranges(r.Rows, func(_, from, to int) {
			for row := from; row < to; row++ {
				slots[row] = slots[row]*int32(base) + ids[origins.Of(row)]
			}
		})
		count *= base
	}
	for i, v := range r.Variables {
		addDigit(r.Columns[i], nil, x.Size(v))
	}
	for _, c := range x.Payload(r) {
		addDigit(c.IDs, r.Origin(c.Atom).Rows, c.Domain.Size)
	}
	x.mergeRows(r, slots, count)
}

// mergeRows leaves one row for each slot, and frees slots.
func (x *reducer) mergeRows(r *relation.Relation, slots []int32, count int) {
	merged := x.sumBySlot(r, slots, count)
	examples := mem.Make[int32](x.Run.Arena, count, relation.Purpose)
	for row, slot := range slots {
		examples[slot] = int32(row)
	}
	mem.Free(x.Run.Arena, slots)
	r.Weights, r.Aggregates = nil, nil
	r.Narrow(x.Run, relation.NewSelection(examples))
	r.Weights, r.Aggregates = merged.weights, merged.aggregates
}

package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// settleRelations readies what elimination left for the tries: no row of weight 0, no two weighted
// rows alike, and no relation without a variable.
func (j *join) settleRelations() {
	for _, r := range j.relations {
		if len(r.variables) == 0 && !r.listed() && r.role == Inner {
			weight := int64(r.rows)
			if r.weights != nil {
				weight = total(r.weights)
			}
			r.weights, r.rows = []int64{weight}, 1
		}
		if j.worthCondensing(r) {
			j.condense(r)
		}
		if r.listed() || len(r.variables) > 1 {
			j.dropWeightless(r)
		}
	}
	if !slices.ContainsFunc(j.relations, func(r *relation) bool { return len(r.variables) == 0 }) {
		return
	}
	j.variables = append(j.variables, &variable{name: "()", domain: &domain{size: 1}})
	j.relations = append(j.relations, &relation{name: "()", rows: 1})
	for _, r := range j.relations {
		if len(r.variables) == 0 {
			r.variables, r.columns = []int{len(j.variables) - 1}, [][]int32{mem.Make[int32](j.run.Arena, r.rows, idsPurpose)}
		}
	}
}

func (j *join) dropWeightless(r *relation) {
	if !slices.Contains(r.weights, 0) {
		return
	}
	r.narrow(j.run, newSelection(j.run.Select(r.rows, idsPurpose, func(_, from int, room []int32) (n int) {
		for i, weight := range r.weights[from:][:len(room)] {
			room[n] = int32(from + i)
			n += int(min(weight, 1))
		}
		return n
	})))
}

func (j *join) worthCondensing(r *relation) bool {
	if !r.listed() {
		return r.weights != nil && len(r.variables) > 1
	}
	return j.query.Form != Rows && j.hasFewCombinations(r)
}

// hasFewCombinations reports whether the variables and outputs can agree in far fewer ways than
// there are rows.
func (j *join) hasFewCombinations(r *relation) bool {
	combinations := 1.0
	for _, v := range r.variables {
		combinations *= float64(j.variables[v].domain.size)
	}
	for _, o := range r.payload {
		if j.ids[o.place] == nil || !j.typeAt(o.place).Exact() {
			return false
		}
		combinations *= float64(j.domains[o.place].size)
	}
	return 2*combinations < float64(r.rows)
}

// condense merges the rows that agree in all variables and outputs. It may leave rows of weight 0.
func (j *join) condense(r *relation) {
	var slots []int32
	var count int
	if j.hasFewCombinations(r) {
		slots, count = j.combinations(r)
	} else {
		j.dropWeightless(r)
		table := keys.NewTable(j.run, len(r.columns), idsPurpose)
		slots, count = j.number(table, r.columns, r.rows), table.Len()
		table.Free()
	}
	weights, measures := j.summarise(r, slots, count)
	examples := mem.Make[int32](j.run.Arena, count, idsPurpose)
	for row, slot := range slots {
		examples[slot] = int32(row)
	}
	mem.Free(j.run.Arena, slots)
	r.weights, r.measures = nil, nil
	r.narrow(j.run, newSelection(examples))
	r.weights, r.measures = weights, measures
}

// combinations numbers each row by reading the ids of its variables and outputs as digits.
func (j *join) combinations(r *relation) (slots []int32, count int) {
	slots, count = mem.Make[int32](j.run.Arena, r.rows, idsPurpose), 1
	addDigit := func(ids []int32, origins rowMap, base int) {
		j.run.Ranges(r.rows, func(_, from, to int) {
			for row := from; row < to; row++ {
				slots[row] = slots[row]*int32(base) + ids[origins.of(row)]
			}
		})
		count *= base
	}
	for i, v := range r.variables {
		addDigit(r.columns[i], nil, j.variables[v].domain.size)
	}
	for _, o := range r.payload {
		addDigit(j.ids[o.place], o.origins, j.domains[o.place].size)
	}
	return slots, count
}

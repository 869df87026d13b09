package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/mem"
	"github.com/quiver-duckdb/quiver/internal/work"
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
		if r.weights != nil && (r.listed() || len(r.variables) > 1) {
			j.dropWeightless(r)
		}
		if j.worthCondensing(r) {
			j.condense(r)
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
	combinations := 1.0
	for _, v := range r.variables {
		combinations *= float64(j.variables[v].domain.size)
	}
	for _, p := range r.payload {
		if j.ids[p] == nil || !j.typeAt(p).Exact() {
			return false
		}
		combinations *= float64(j.domains[p].size)
	}
	return j.query.Form != Rows && 2*combinations < float64(r.rows)
}

// condense merges the rows that agree in all variables and outputs.
func (j *join) condense(r *relation) {
	columns := slices.Clone(r.columns)
	for _, p := range r.payload {
		ids := j.ids[p]
		if r.origins != nil {
			ids = work.Gather(j.run, ids, r.origins, idsPurpose)
		}
		columns = append(columns, ids)
	}
	table := keys.NewTable(j.run, len(columns), idsPurpose)
	defer table.Free()
	slots := j.number(table, columns, r.rows)
	weights, measures := j.summarise(r, slots, table.Len())
	examples := mem.Make[int32](j.run.Arena, table.Len(), idsPurpose)
	for row, slot := range slots {
		examples[slot] = int32(row)
	}
	mem.Free(j.run.Arena, slots)
	r.weights, r.measures = nil, nil
	r.narrow(j.run, newSelection(examples))
	r.weights, r.measures = weights, measures
}

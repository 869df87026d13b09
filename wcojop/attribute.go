package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// An attribute is a variable whose id follows from that of a key, through the source relation.
type attribute struct {
	variable int
	source   *relation
}

// A reading is a column of keys with the two columns that turn them into an attribute. It is the
// same for relations that share all three.
type reading struct{ column, keys, values columnID }

// pruneByAttributes drops the rows in which two keys lead to different ids of one attribute, as in
// an edge between persons who must be of the same country.
func (j *join) pruneByAttributes() {
	selections := map[[2]reading]*selection{}
	for _, r := range j.relations {
		for i, x := range r.variables {
			for _, y := range r.variables[i+1:] {
				j.pruneByPair(r, [2]int{x, y}, selections)
			}
		}
	}
}

func (j *join) pruneByPair(r *relation, keys [2]int, selections map[[2]reading]*selection) {
	for _, first := range j.attributesOf(keys[0], r) {
		others := j.attributesOf(keys[1], r)
		at := slices.IndexFunc(others, func(a attribute) bool { return a.variable == first.variable })
		if at < 0 {
			continue
		}
		var readings [2]reading
		attributes := [2]attribute{first, others[at]}
		for i, a := range attributes {
			readings[i] = reading{identify(r.columnOf(keys[i])), identify(a.source.columnOf(keys[i])), identify(a.source.columnOf(a.variable))}
		}
		kept, known := selections[readings]
		if !known {
			kept = j.agreeingRows(r, keys, attributes)
			selections[readings], selections[[2]reading{readings[1], readings[0]}] = kept, kept
		}
		if kept != nil {
			j.pruneTo(r, kept)
		}
	}
}

// attributesOf returns what follows from a variable through the relations that are smaller than r.
func (j *join) attributesOf(key int, r *relation) (attributes []attribute) {
	for _, source := range j.relations {
		if source.rows >= r.rows || !source.role.Required() || len(source.variables) < 2 || !source.holds(key) || !j.isKey(source, key) {
			continue
		}
		for _, v := range source.variables {
			if v != key {
				attributes = append(attributes, attribute{v, source})
			}
		}
	}
	return attributes
}

// agreeingRows selects the rows in which two keys have the same attribute, or returns nil if most do.
func (j *join) agreeingRows(r *relation, keys [2]int, attributes [2]attribute) *selection {
	var values [2][]int32
	for i, a := range attributes {
		values[i] = j.byKey(a.source, keys[i], a.source.columnOf(a.variable))
		defer mem.Free(j.run.Arena, values[i])
	}
	first, second := r.columnOf(keys[0]), r.columnOf(keys[1])
	agrees := func(row int32) bool { return values[0][first[row]] == values[1][second[row]] }
	if shareOf(r.rows, agrees) > prunedShare {
		return nil
	}
	return newSelection(j.run.Select(r.rows, idsPurpose, func(_, from int, room []int32) int {
		countFrom(room, from)
		return len(keepIf(room, agrees))
	}))
}

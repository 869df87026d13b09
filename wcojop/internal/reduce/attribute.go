package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// An attribute is a variable whose id follows from that of a key, through the source relation.
type attribute struct {
	variable int
	source   *relation.Relation
}

// A lookup is a column of keys with the two columns that turn them into an attribute. It is the same
// for relations that share all three.
type lookup struct{ column, keys, values relation.ColumnID }

// pruneByAttributes drops the rows in which two keys lead to different ids of one attribute, as in
// an edge between persons who must be of the same country.
func (x *reducer) pruneByAttributes() {
	selections := map[[2]lookup]*relation.Selection{}
	for _, r := range x.Relations {
		for i, a := range r.Variables {
			for _, b := range r.Variables[i+1:] {
				x.pruneByPair(r, [2]int{a, b}, selections)
			}
		}
	}
}

func (x *reducer) pruneByPair(r *relation.Relation, pair [2]int, selections map[[2]lookup]*relation.Selection) {
	for _, first := range x.attributesOf(pair[0], r) {
		others := x.attributesOf(pair[1], r)
		at := slices.IndexFunc(others, func(a attribute) bool { return a.variable == first.variable })
		if at < 0 {
			continue
		}
		var lookups [2]lookup
		attributes := [2]attribute{first, others[at]}
		for i, a := range attributes {
			lookups[i] = lookup{
				column: relation.Identify(r.ColumnOf(pair[i])),
				keys:   relation.Identify(a.source.ColumnOf(pair[i])), values: relation.Identify(a.source.ColumnOf(a.variable)),
			}
		}
		kept, known := selections[lookups]
		if !known {
			kept = x.agreeingRows(r, pair, attributes)
			selections[lookups], selections[[2]lookup{lookups[1], lookups[0]}] = kept, kept
		}
		if kept != nil {
			x.pruneTo(r, kept)
		}
	}
}

// attributesOf returns what follows from a variable through the relations that are smaller than r.
func (x *reducer) attributesOf(key int, r *relation.Relation) (attributes []attribute) {
	for _, source := range x.Holders(key) {
		if source.Rows >= r.Rows || !source.Role.Required() || len(source.Variables) < 2 || !x.isKey(source, key) {
			continue
		}
		for _, v := range source.Variables {
			if v != key {
				attributes = append(attributes, attribute{v, source})
			}
		}
	}
	return attributes
}

// agreeingRows selects the rows in which two keys have the same attribute, or returns nil if most do.
func (x *reducer) agreeingRows(r *relation.Relation, pair [2]int, attributes [2]attribute) *relation.Selection {
	var values [2][]int32
	for i, a := range attributes {
		values[i] = x.byKey(a.source, pair[i], a.source.ColumnOf(a.variable))
		defer mem.Free(x.Run.Arena, values[i])
	}
	first, second := r.ColumnOf(pair[0]), r.ColumnOf(pair[1])
	agrees := func(row int32) bool { return values[0][first[row]] == values[1][second[row]] }
	if !x.worthPruning(selectivity(r.Rows, agrees)) {
		return nil
	}
	return x.selectRows(r.Rows, func(rows []int32) []int32 { return tuple.KeepIf(rows, agrees) })
}

package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// Pairs are often grouped by columns that a key determines, as by a product's name beside its id. The
// key's id then tells the groups apart by itself, and the columns are read only for the finished groups.

// deriveDependentKeys has such outputs read from the ids of their relation's key.
func (x *reducer) deriveDependentKeys() {
	keys := x.Keys()
	ofSeveralAtoms := slices.ContainsFunc(keys, func(c relation.Column) bool { return c.Atom != keys[0].Atom })
	if x.Form != query.Groups || !ofSeveralAtoms {
		return
	}
	for _, r := range x.Relations {
		dependent := x.keysOnlyIn(r)
		if r.Role != query.Inner || dependent == nil {
			continue
		}
		determinant := x.determinantOf(r, dependent)
		if determinant == relation.NoVariable {
			continue
		}
		for _, c := range dependent {
			byID := x.valuesByKey(r, determinant, *c)
			c.Variable, c.Domain, c.ByID = determinant, x.Variables[determinant].Domain, &byID
		}
		x.ForgetUnread()
		x.Note("the groups' columns of %s are read by its key", r.Name)
	}
}

// keysOnlyIn returns the grouping keys that no other relation could give.
func (x *reducer) keysOnlyIn(r *relation.Relation) (keys []*relation.Column) {
	for i, c := range x.Keys() {
		isPayload := c.Variable == relation.NoVariable && r.Origin(c.Atom) != nil
		if isPayload || r.Holds(c.Variable) && len(x.Holders(c.Variable)) == 1 {
			keys = append(keys, &x.Outputs[i])
		}
	}
	return keys
}

// determinantOf returns a variable by which a relation joins, that is its key, and whose ids make just
// the groups that there are: it is grouped by, or one of the dependent columns is a key too.
func (x *reducer) determinantOf(r *relation.Relation, dependent []*relation.Column) int {
	isUnique := func(c *relation.Column) bool { return c.Variable != relation.NoVariable && x.isKey(r, c.Variable) }
	for _, v := range r.Variables {
		if len(x.Holders(v)) > 1 && x.isKey(r, v) && (x.IsKey(v) || slices.ContainsFunc(dependent, isUnique)) {
			return v
		}
	}
	return relation.NoVariable
}

// valuesByKey returns a column of a relation by the ids of its key.
func (x *reducer) valuesByKey(r *relation.Relation, key int, c relation.Column) column.Vector {
	arena, ids := x.Run.Arena, r.ColumnOf(key)
	byID := column.Vector{Words: mem.Make[int64](arena, x.Size(key), relation.Purpose), Nulls: mem.Make[bool](arena, x.Size(key), relation.Purpose)}
	reader := x.NewReader(c, relation.Layout{relation.RowsOf(r)})
	tuple.InBatches(x.Run, 0, r.Rows, func(rows []int32) {
		values := reader.Read([][]int32{rows}, len(rows))
		for i, row := range rows {
			byID.Words[ids[row]], byID.Nulls[ids[row]] = values.Words[i], values.IsNull(i)
		}
	})
	return column.Trimmed(byID)
}

package choice

import (
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// rows returns the size of a relation's table, before any filter.
func (c candidate) rows(r *block.Relation) (count int64, known bool) {
	return c.estimates.Rows(r.Table)()
}

// largest returns the multiplier with the most rows, or nil if no size is known.
func (c candidate) largest() (largest *block.Relation, most int64) {
	for _, r := range c.Multipliers() {
		if count, known := c.rows(r); known && (largest == nil || count > most) {
			largest, most = r, count
		}
	}
	return largest, most
}

// hasMoreValues asks whether the keys of a lookup have more than so many distinct values in its table.
func (c candidate) hasMoreValues(lookup graph.Lookup, values float64) estimate.Verdict {
	return c.estimates.Exceeds(c.over(lookup.Relation, ast.Select(nil, lookup.Keys...).WithDistinct()), int64(values))
}

// filteredScan returns a query with a row for each that passes a relation's filters.
func (c candidate) filteredScan(r *block.Relation) *ast.Node {
	plain := seq.Filter(c.Filters[r], func(filter block.Value) bool { return !filter.Node.Contains((*ast.Node).IsQuery) })
	return c.over(r, ast.Select(nil, ast.Integer(1)).WithWhere(seq.Map(plain, block.Value.OrNull)...))
}

// over gives a SELECT the table of a relation, under an alias that makes equal questions the same.
func (c candidate) over(r *block.Relation, query *ast.Node) *ast.Node {
	return c.MapFields(query, func(f block.Field) *ast.Node { return ast.Column("t", f.Column().Name) }).WithFrom(r.Table.As("t"))
}

// aliasesOf returns the multipliers that read the same table as a relation.
func (c candidate) aliasesOf(r *block.Relation) []*block.Relation {
	return seq.Filter(c.Multipliers(), func(other *block.Relation) bool { return c.Resolver.SameSource(r.Table, other.Table) })
}

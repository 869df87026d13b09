package choice

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/aggregation"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// source is what a relation's rows come from, one for one, before any filter.
type source struct {
	// base is the table reference at the bottom of the subqueries and CTEs that only filter and compute.
	base *ast.Node
	// unfiltered is the relation's table reference with the filters of those left out.
	unfiltered *ast.Node
	isFiltered bool
}

func (chooser *Chooser) sourceOf(table *ast.Node) source {
	body, aliases := table.Subquery(), table.ColumnAliases()
	if reference, isCTE := chooser.query.Resolver.Reference(table); isCTE {
		body = reference.CTE.Query()
		if len(aliases) == 0 {
			aliases = reference.CTE.Columns()
		}
	}
	if !block.OnlySelects(body) || len(body.Modifiers()) > 0 || aggregation.Summarizes(body) || body.From().IsTable(ast.TableJoin) {
		return source{base: table, unfiltered: table}
	}
	below := chooser.sourceOf(body.From())
	unfiltered := ast.Derived(body.WithFrom(below.unfiltered).WithWhere()).As(resolve.Alias(table)).WithColumnAliases(aliases...)
	return source{below.base, unfiltered, below.isFiltered || body.Where() != nil}
}

// askRows asks for the size of a table reference, before any filter.
func (chooser *Chooser) askRows(table *ast.Node) estimate.Count {
	return chooser.estimates.Rows(chooser.sourceOf(table).base)
}

func (c candidate) rows(r *block.Relation) (count int64, known bool) { return c.askRows(r.Table)() }

func (c candidate) isFiltered(r *block.Relation) bool {
	return len(c.Filters[r]) > 0 || c.sourceOf(r.Table).isFiltered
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
	table := c.sourceOf(lookup.Relation.Table).unfiltered
	return c.estimates.Exceeds(c.over(table, ast.Select(nil, lookup.Keys...).WithDistinct()), int64(values))
}

// hasMoreValuesInRange is hasMoreValues for a Parquet file. It can only tell that integer columns have
// not, if their ranges are too narrow.
func (c candidate) hasMoreValuesInRange(lookup graph.Lookup, values float64) estimate.Verdict {
	table := c.sourceOf(lookup.Relation.Table).unfiltered
	var spans []func() (float64, bool)
	for _, key := range lookup.Keys {
		f, plain := c.PlainField(key)
		if !plain || !block.IsInteger(f.Column().Type) && f.Column().Type.ID != column.UBigInt {
			return estimate.Unknown
		}
		spans = append(spans, c.estimates.Span(table, f.Column().Name))
	}
	return func() (exceeds, known bool) {
		most := 1.0
		for _, span := range spans {
			count, known := span()
			if !known {
				return false, false
			}
			most *= count
		}
		return false, most <= values
	}
}

// filteredScan returns a query with a row for each that passes a relation's filters.
func (c candidate) filteredScan(r *block.Relation) *ast.Node {
	plain := seq.Filter(c.Filters[r], func(filter block.Value) bool { return !filter.Node.Contains((*ast.Node).IsQuery) })
	return c.over(r.Table, ast.Select(nil, ast.Integer(1)).WithWhere(seq.Map(plain, block.Value.OrNull)...))
}

// over gives a SELECT the table of a relation, under an alias that makes equal questions the same.
func (c candidate) over(table, query *ast.Node) *ast.Node {
	return c.MapFields(query, func(f block.Field) *ast.Node { return ast.Column("t", f.Column().Name) }).WithFrom(table.As("t"))
}

// aliasesOf returns the multipliers that read the same table as a relation.
func (c candidate) aliasesOf(r *block.Relation) []*block.Relation {
	return seq.Filter(c.Multipliers(), func(other *block.Relation) bool { return c.Resolver.SameSource(r.Table, other.Table) })
}

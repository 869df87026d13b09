package graph

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Feed is one input of the operator: the rows of a table that pass its filters, for all the
// relations that read just those rows.
type Feed struct {
	Relations []*block.Relation
	// Columns are values of the first relation.
	Columns []block.Value
	// Pin and Scan are nil unless the operator reads a pin in the place of the feed.
	Pin  *pin.Input
	Scan *wcojop.PinScan

	graph *Graph
}

// Feeds are the inputs of one join.
type Feeds []*Feed

// AskRepeats queues the questions that decide whether the relations of a SELECT may share a feed.
// Call it before the first round, which they then share.
func AskRepeats(q *block.Query, node *ast.Node) {
	var leaves []*ast.Node
	node.Walk(func(n *ast.Node) bool {
		if q.Resolver.IsLeaf(n) && n.Sample() == nil {
			if slices.ContainsFunc(leaves, func(other *ast.Node) bool { return q.Resolver.SameSource(n, other) }) {
				q.Resolver.Repeats(n)
			}
			leaves = append(leaves, n)
		}
		return true
	})
}

// NewFeeds returns the feeds of some relations, as yet without columns.
func (g *Graph) NewFeeds(relations []*block.Relation) Feeds {
	var feeds []*Feed
	for _, r := range relations {
		at := seq.AddFunc(&feeds, &Feed{graph: g}, func(f *Feed) bool {
			return g.readAlike(r, f.Relations[0]) && g.filterAlike(r, f.Relations[0])
		})
		feeds[at].Relations = append(feeds[at].Relations, r)
	}
	return feeds
}

// readAlike reports whether two relations are sure to read the same rows before their filters.
func (g *Graph) readAlike(r, other *block.Relation) bool {
	if !g.Resolver.SameSource(r.Table, other.Table) || len(r.RowType.Columns) != len(other.RowType.Columns) ||
		r.Table.Sample() != nil || other.Table.Sample() != nil {
		return false
	}
	if reference, ok := g.Resolver.Reference(r.Table); ok && reference.CTE.Materialization() != ast.MaterializeNever {
		return true // DuckDB too computes it once
	}
	return g.Resolver.Repeats(r.Table)() == nil
}

func (g *Graph) filterAlike(r, other *block.Relation) bool {
	return len(g.Filters[r]) == len(g.Filters[other]) && seq.All(g.Filters[r], func(own block.Value) bool {
		return !own.Node.Contains((*ast.Node).IsQuery) && slices.ContainsFunc(g.Filters[other], g.rebased(own, other).Same)
	})
}

func (g *Graph) rebased(v block.Value, onto *block.Relation) block.Value {
	v.Relation, v.Node = onto, g.Rebased(v.Node, onto)
	return v
}

// Index returns the position of a relation's feed.
func (feeds Feeds) Index(r *block.Relation) int {
	return slices.IndexFunc(feeds, func(f *Feed) bool { return slices.Contains(f.Relations, r) })
}

// Add makes a value a column of its relation's feed, unless it is one, and returns its position there.
func (feeds Feeds) Add(v block.Value) int {
	f := feeds[feeds.Index(v.Relation)]
	v = f.graph.rebased(v, f.Relations[0])
	return seq.AddFunc(&f.Columns, v, v.Same)
}

// ColumnName returns the name of a column of a feed.
func ColumnName(position int) string { return "c" + strconv.Itoa(position) }

// Rows returns the query of the feed. Where a filter or a column would raise an error it gives NULL.
func (f *Feed) Rows() *ast.Node {
	g, first := f.graph, f.Relations[0]
	var list []*ast.Node
	for i, v := range f.Columns {
		list = append(list, v.OrNull().As(ColumnName(i)))
	}
	if list == nil {
		list = []*ast.Node{ast.Boolean(true).As(ColumnName(0))} // only the number of rows counts
	}
	filters := seq.Map(g.Filters[first], func(filter block.Value) *ast.Node { return g.Rewritten(filter.OrNull()) })
	return ast.Select(g.Source(first), list...).WithWhere(filters...)
}

// Input returns the feed as an input of the operator.
func (f *Feed) Input() binder.Input {
	table := f.Relations[0].Table
	name := strings.Join(seq.Map(f.Relations, func(r *block.Relation) string { return r.Name }), ", ")
	if table.IsTable(ast.TableBase) && table.Name() != name {
		name = table.Name() + " (" + name + ")"
	}
	types := seq.Map(f.Columns, func(v block.Value) *column.Type { return v.Type })
	return binder.Input{Name: name, Query: f.Rows(), Types: types, Pin: f.Pin}
}

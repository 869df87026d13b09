package joinplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// feed is one input of the operator: the rows of a table that pass its filters, for all the
// relations that read just those rows.
type feed struct {
	relations []*relation
	// columns are expressions over the first relation.
	columns []*ast.Node
}

// askRepeats queues the questions that decide whether relations may share a feed. It is called
// before the first round, which they then share.
func (p *planner) askRepeats(node *ast.Node) {
	var leaves []*ast.Node
	node.Walk(func(n *ast.Node) bool {
		if p.resolver.IsLeaf(n) && n.Get("sample") == nil {
			if slices.ContainsFunc(leaves, func(other *ast.Node) bool { return p.resolver.SameSource(n, other) }) {
				p.resolver.Repeats(n)
			}
			leaves = append(leaves, n)
		}
		return true
	})
}

// readAlike reports whether two relations are sure to read the same rows before their filters.
func (b *block) readAlike(r, other *relation) bool {
	if !b.resolver.SameSource(r.table, other.table) || len(r.rowType.Columns) != len(other.rowType.Columns) ||
		r.table.Get("sample") != nil || other.table.Get("sample") != nil {
		return false
	}
	if reference, ok := b.resolver.Reference(r.table); ok && reference.CTE.Materialization() != ast.MaterializeNever {
		return true // DuckDB too computes it once
	}
	return b.resolver.Repeats(r.table)() == nil
}

func (b *block) filterAlike(r, other *relation) bool {
	return len(r.filters) == len(other.filters) && all(r.filters, func(own value) bool {
		return !own.node.Contains((*ast.Node).IsQuery) && slices.ContainsFunc(other.filters, value{relation: other, node: b.rebased(own.node, other)}.same)
	})
}

// assignFeeds returns the feeds, as yet without columns, and the index of each atom's.
func (b *block) assignFeeds() (feeds []*feed, feedOf map[*relation]int) {
	feedOf = map[*relation]int{}
	for _, r := range b.atoms() {
		at := position(&feeds, &feed{}, func(f *feed) bool {
			return b.readAlike(r, f.relations[0]) && b.filterAlike(r, f.relations[0])
		})
		feeds[at].relations = append(feeds[at].relations, r)
		feedOf[r] = at
	}
	return feeds, feedOf
}

// feedColumn returns the position of a value in a feed, to which it is added if need be.
func (b *block) feedColumn(f *feed, v value) int {
	expression := b.rebased(v.guarded(), f.relations[0])
	return position(&f.columns, expression, expression.Equal)
}

// source returns the table of a relation under its generated alias.
func (b *block) source(r *relation) *ast.Node { return b.rewrite(r.table).As(r.alias()) }

// filtered returns a SELECT from the rows of a relation that pass its filters.
func (b *block) filtered(r *relation, list ...*ast.Node) *ast.Node {
	conditions := make([]*ast.Node, len(r.filters))
	for i, condition := range r.filters {
		conditions[i] = b.rewrite(condition.guarded())
	}
	return ast.Select(b.source(r), list...).WithWhere(conditions...)
}

func (b *block) input(f *feed) binder.Input {
	list := []*ast.Node{ast.Boolean(true).As("c0")} // for a relation of which only the size counts
	if len(f.columns) > 0 {
		list = nil
	}
	for i, expression := range f.columns {
		list = append(list, expression.As("c"+strconv.Itoa(i)))
	}
	names := make([]string, len(f.relations))
	for i, r := range f.relations {
		names[i] = r.name
	}
	name, table := strings.Join(names, ", "), f.relations[0].table
	if table.IsTable(ast.TableBase) && table.Name() != name {
		name = table.Name() + " (" + name + ")"
	}
	return binder.Input{Name: name, Query: b.filtered(f.relations[0], list...)}
}

package block

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// The upper part of a SELECT is all but its FROM and the conditions that were resolved. It stays
// the user's tree, and reads one table: the rows of the block. A bare name in it is left for DuckDB
// to resolve, among aliases, subqueries and columns that go by the same names as before.

// JoinAlias is the one table that the upper part of a rewritten SELECT reads.
const JoinAlias = "quiver_join"

// Upper returns the upper part with its stars spelled out.
func (b *Block) Upper() *ast.Node {
	written := b.Select.SelectList()
	list := b.Scope.ExpandStars(written)
	for i, item := range list {
		e := b.Scope.Plain(item)
		if e == nil || item.Alias() != "" && slices.Contains(written, item) {
			continue
		}
		// An item keeps its name for ORDER BY, but must not take it from an alias that the user wrote.
		name := ItemName(item)
		taken := slices.ContainsFunc(written, func(other *ast.Node) bool { return other != item && ast.SameName(other.Alias(), name) })
		if taken || b.ColumnName(e) == name {
			name = ""
		}
		list[i] = item.As(name)
	}
	return b.Select.WithCTEs().WithFrom(nil).WithWhere(b.Unresolved...).WithSelectList(list...)
}

// ColumnName returns the name of an entry in the table that the upper part reads.
func (b *Block) ColumnName(e *Entry) string {
	if found, _ := b.Scope.lookup([]string{e.name}); found == e {
		return e.name
	}
	return e.table + "." + e.name + "#" + strconv.Itoa(slices.Index(b.Scope.entries, e))
}

// IsAlias reports whether a node is a bare name that the select list gives to an expression.
func (b *Block) IsAlias(n *ast.Node) bool { return isBareName(n) && b.isAlias(n.Name()) }

func (b *Block) isAlias(name string) bool {
	return slices.ContainsFunc(b.Select.SelectList(), func(item *ast.Node) bool {
		return ast.SameName(ItemName(item), name) && item.Name() != name
	})
}

// Reads returns the entries that pieces of the upper part may read.
func (b *Block) Reads(pieces ...*ast.Node) []*Entry {
	q := &qualifier{Block: b}
	q.qualify(ast.List(pieces...))
	return q.entries
}

// Consumer is an upper part that is ready to read the table JoinAlias.
type Consumer struct {
	// Entries are the columns that the table must have, each under its ColumnName.
	Entries []*Entry

	block *Block
	upper *ast.Node
}

// Consume prepares an upper part, which may read any column.
func (b *Block) Consume(upper *ast.Node) Consumer {
	q := &qualifier{Block: b}
	upper = q.qualify(upper)
	return Consumer{q.entries, b, upper}
}

// ConsumeOnly prepares an upper part for a table that is grouped, and has only the given columns.
func (b *Block) ConsumeOnly(upper *ast.Node, entries []*Entry) Consumer {
	q := &qualifier{Block: b, entries: slices.Clip(entries), fixed: true}
	upper = q.qualify(upper)
	if len(q.entries) > len(entries) {
		fault.Refuse("a column that is neither grouped nor aggregated")
	}
	return Consumer{entries, b, upper}
}

// AsWritten returns the upper part under its WITH clause, with no FROM and none of the replacements.
func (c Consumer) AsWritten() *ast.Node { return c.upper.Under(c.block.Select.WithClause()) }

// Over returns the whole SELECT, with columns of the given names, over a query that gives the rows
// of the block. It leaves out the layers that have nothing to do, as DuckDB's parser is much of the
// cost of a small query.
func (c Consumer) Over(rows *ast.Node, names []string) *ast.Node {
	b := c.block
	whole := b.Rewritten(c.upper).WithFrom(ast.Derived(rows).As(JoinAlias)).Under(b.Rewritten(b.Select.WithClause()))
	list := whole.SelectList()
	if len(list) == 1 && len(names) == 1 && len(c.Entries) == 0 && list[0].Alias() == "" && IsColumn(list[0]) {
		return whole.WithSelectList(list[0].As(names[0]))
	}
	if slices.EqualFunc(list, names, func(item *ast.Node, name string) bool { return item.Alias() == name }) {
		return whole
	}
	return resolve.Named(whole, names)
}

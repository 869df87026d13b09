package joinplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// joinAlias is the one table that the upper part of a rewritten SELECT reads.
const joinAlias = "quiver_join"

// The upper part of a SELECT is all but its FROM and the conditions that were resolved. It stays
// the user's tree. A bare name in it is left for DuckDB to resolve, among aliases, subqueries and
// columns that go by the same names as before; only qualified names are rewritten.

// upper returns the upper part with its stars spelled out.
func (b *block) upper() *ast.Node {
	written := b.node.SelectList()
	list := expandStars(written, b.scope)
	for i, item := range list {
		// An item keeps its name for ORDER BY, but must not take it from an alias that the user wrote.
		name := itemName(item)
		taken := slices.ContainsFunc(written, func(other *ast.Node) bool { return other != item && ast.SameName(other.Alias(), name) })
		switch e := b.scope.plain(item); {
		case e == nil || item.Alias() != "" && slices.Contains(written, item):
		case taken || b.exposedName(e) == name:
			list[i] = item.As("")
		default:
			list[i] = item.As(name)
		}
	}
	return b.node.WithCTEs().WithFrom(nil).WithWhere(b.unresolved...).WithSelectList(list...)
}

// exposedName returns the name of an entry in the table that the upper part reads.
func (b *block) exposedName(e *entry) string {
	if found, _ := b.scope.lookup([]string{e.name}); found == e {
		return e.name
	}
	return e.table + "." + e.name + "#" + strconv.Itoa(slices.Index(b.scope.entries, e))
}

// exposure collects the entries that parts of the upper SELECT may read.
type exposure struct {
	*block
	entries []*entry
	// closed says that a bare name that is not among the entries by now must be something else.
	closed bool
}

// reads returns the entries that the nodes may read.
func (b *block) reads(nodes ...*ast.Node) []*entry {
	x := &exposure{block: b}
	x.qualify(ast.List(nodes...))
	return x.entries
}

// qualify returns a part of the upper SELECT as it reads the table of exposed entries.
func (x *exposure) qualify(part *ast.Node) *ast.Node { return part.RewriteBelow(x.visitor(nesting{})) }

// nesting is what may hide the join's names at a place in the upper SELECT.
type nesting struct {
	parameters []string
	// subquery is the outermost one around the place, and tables are those of all around it.
	subquery *ast.Node
	tables   []*ast.Node
}

func (x *exposure) visitor(at nesting) func(*ast.Node) *ast.Node {
	return func(n *ast.Node) *ast.Node {
		switch class := n.Class(); {
		case x.joins[n] != nil:
			return n // it is closed
		case n.IsQuery():
			inside := nesting{at.parameters, at.subquery, appendTables(slices.Clip(at.tables), n.From())}
			if inside.subquery == nil {
				inside.subquery = n
			}
			return n.RewriteBelow(x.visitor(inside))
		case class == ast.ClassLambda:
			return n.RewriteBelow(x.visitor(nesting{slices.Concat(at.parameters, lambdaParameters(n)), at.subquery, at.tables}))
		case class == ast.ClassColumn:
			if path := x.qualifyPath(n.Path(), at); path != nil {
				return ast.Column(path...).As(n.Alias())
			}
		case class == ast.ClassFunction:
			return x.qualifyCall(n, at)
		case at.subquery != nil && class == ast.ClassStar:
			table := n.Text("relation_name")
			own := slices.ContainsFunc(at.tables, func(other *ast.Node) bool { return ast.SameName(resolve.Alias(other), table) })
			if table != "" && !own {
				fault.Refuse("%s.* in a subquery that has no such table", table)
			}
		case at.subquery == nil && class == ast.ClassPositional:
			fault.Refuse("a positional reference to a column of a join")
		case at.subquery == nil && class == ast.ClassStar && !n.Equal(orderByAll):
			fault.Refuse("* or COLUMNS outside the select list")
		}
		return nil
	}
}

var orderByAll = ast.Star().With("columns", ast.Flag(true))

func (x *exposure) qualifyCall(call *ast.Node, at nesting) *ast.Node {
	written := call
	if takesColumnNames(call) {
		if ast.SameName(call.Name(), "alias") {
			fault.Refuse("the function alias")
		}
		call = call.With("arguments", nil)
		for i, argument := range written.Arguments() {
			if name := itemName(argument); name != "" && (i > 0 || ast.SameName(call.Name(), "struct_pack")) {
				call = call.WithNamedArgument(name, argument)
			} else {
				call = call.With("arguments", ast.List(append(call.List("arguments"), written.List("arguments")[i])...))
			}
		}
	}
	if path := x.qualifyPath(receiver(call), at); path != nil {
		call = call.With("qualified_name", ast.Table(append(path, call.Name())...).Get("qualified_name")).
			With("catalog", nil).With("schema", nil)
	}
	return call.RewriteBelow(x.visitor(at))
}

// qualifyPath exposes the entry that a dotted name may read. It returns a new name if one is needed.
func (x *exposure) qualifyPath(path []string, at nesting) []string {
	if len(path) == 0 || containsName(at.parameters, path[0]) {
		return nil
	}
	e, parts := x.scope.lookup(path)
	switch {
	case e == nil:
		if strings.HasPrefix(ast.Fold(path[0]), "unnamed_subquery") && !x.closedSubquery(at) {
			fault.Refuse("the name that DuckDB gives to a subquery without an alias")
		}
		if len(path) == 1 && x.scope.ofTable(path[0]) != nil && !x.isAlias(path[0]) && !x.closedSubquery(at) {
			fault.Refuse("the table %s as a value", path[0])
		}
		return nil
	case parts == 1:
		if !x.closed {
			enter(&x.entries, e)
		}
		return nil
	case x.hidden(path, at):
		return nil
	}
	enter(&x.entries, e)
	return append([]string{joinAlias, x.exposedName(e)}, path[parts:]...)
}

func (b *block) isAlias(name string) bool {
	return slices.ContainsFunc(b.node.SelectList(), func(item *ast.Node) bool { return ast.SameName(itemName(item), name) && item.Name() != name })
}

// hidden reports whether a qualified name reads a subquery's table that has the alias of an outer one.
func (x *exposure) hidden(path []string, at nesting) bool {
	for _, table := range at.tables {
		if !ast.SameName(resolve.Alias(table), path[0]) {
			continue
		}
		rowType, err := x.resolver.RowType(table)()
		if err != nil && !x.closedSubquery(at) {
			fault.Refuse("a correlated subquery that uses the alias %s again", path[0])
		}
		if err != nil || slices.ContainsFunc(rowType.Columns, columnNamed(path[1])) {
			return true
		}
	}
	return false
}

func (x *exposure) closedSubquery(at nesting) bool {
	if at.subquery == nil {
		return false
	}
	_, err := x.resolver.RowType(at.subquery)()
	return err == nil
}

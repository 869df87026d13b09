package block

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// qualifier turns the qualified names in the upper part of a SELECT into columns of JoinAlias, and
// collects the entries that any name may read.
type qualifier struct {
	*Block
	entries []*Entry
	// fixed says that a bare name that is not among the entries must be something else, such as an alias.
	fixed bool
}

// nesting is what may hide the block's names at a place in the upper part.
type nesting struct {
	parameters []string
	// subquery is the outermost one around the place, and tables are those of all around it.
	subquery *ast.Node
	tables   []*ast.Node
}

func (at nesting) inSubquery(query *ast.Node) nesting {
	at.tables = slices.Concat(at.tables, query.From().JoinedTables())
	if at.subquery == nil {
		at.subquery = query
	}
	return at
}

func (at nesting) inLambda(lambda *ast.Node) nesting {
	at.parameters = slices.Concat(at.parameters, lambda.LambdaParameters())
	return at
}

func (q *qualifier) qualify(upper *ast.Node) *ast.Node {
	return upper.RewriteBelow(q.visitor(nesting{}))
}

func (q *qualifier) visitor(at nesting) func(*ast.Node) *ast.Node {
	return func(n *ast.Node) *ast.Node {
		if q.replacements[n] != nil {
			return n // it reads no outer column
		}
		if n.IsQuery() {
			return n.RewriteBelow(q.visitor(at.inSubquery(n)))
		}
		switch n.Class() {
		case ast.ClassLambda:
			return n.RewriteBelow(q.visitor(at.inLambda(n)))
		case ast.ClassColumn:
			if path := q.qualifyPath(n.Path(), at); path != nil {
				return ast.Column(path...).As(n.Alias())
			}
		case ast.ClassFunction:
			return q.qualifyCall(n, at)
		case ast.ClassStar:
			checkStar(n, at)
		case ast.ClassPositional:
			if at.subquery == nil {
				fault.Refuse("a positional reference to a column of a join")
			}
		}
		return nil
	}
}

// checkStar refuses a star that stands for columns of the block, other than that of ORDER BY ALL.
func checkStar(star *ast.Node, at nesting) {
	table := star.StarTable()
	isTable := func(other *ast.Node) bool { return ast.SameName(resolve.Alias(other), table) }
	switch {
	case at.subquery == nil && !star.Equal(ast.Columns()):
		fault.Refuse("* or COLUMNS outside the select list")
	case table != "" && !slices.ContainsFunc(at.tables, isTable):
		fault.Refuse("%s.* in a subquery that has no such table", table)
	}
}

func (q *qualifier) qualifyCall(call *ast.Node, at nesting) *ast.Node {
	if takesColumnNames(call) {
		if ast.SameName(call.Name(), "alias") {
			fault.Refuse("the function alias")
		}
		// The names of the fields must outlast those of the columns. Only struct_pack has no struct first.
		for i, argument := range call.Arguments() {
			if name := ItemName(argument); name != "" && (i > 0 || ast.SameName(call.Name(), "struct_pack")) {
				call = call.WithArgumentName(i, name)
			}
		}
	}
	if path := q.qualifyPath(receiver(call), at); path != nil {
		call = call.WithPath(append(path, call.Name())...)
	}
	return call.RewriteBelow(q.visitor(at))
}

// qualifyPath collects the entry that a dotted name may read. It returns a new name if one is needed.
func (q *qualifier) qualifyPath(path []string, at nesting) []string {
	if len(path) == 0 || containsName(at.parameters, path[0]) {
		return nil
	}
	e, parts := q.Scope.lookup(path)
	switch {
	case e == nil:
		q.checkUnknownName(path, at)
		return nil
	case parts == 1:
		if !q.fixed {
			seq.Add(&q.entries, e)
		}
		return nil
	case q.hidden(path, at):
		return nil
	}
	seq.Add(&q.entries, e)
	return append([]string{JoinAlias, q.ColumnName(e)}, path[parts:]...)
}

// checkUnknownName refuses a name that is no entry, and yet may read one of the block's tables.
func (q *qualifier) checkUnknownName(path []string, at nesting) {
	if strings.HasPrefix(ast.Fold(path[0]), "unnamed_subquery") && !q.inUncorrelatedSubquery(at) {
		fault.Refuse("the name that DuckDB gives to a subquery without an alias")
	}
	if len(path) == 1 && q.Scope.ofTable(path[0]) != nil && !q.isAlias(path[0]) && !q.inUncorrelatedSubquery(at) {
		fault.Refuse("the table %s as a value", path[0])
	}
}

// hidden reports whether a qualified name reads a subquery's table that has the alias of an outer one.
func (q *qualifier) hidden(path []string, at nesting) bool {
	for _, table := range at.tables {
		if !ast.SameName(resolve.Alias(table), path[0]) {
			continue
		}
		rowType, err := q.Resolver.RowType(table)()
		if err != nil && !q.inUncorrelatedSubquery(at) {
			fault.Refuse("a correlated subquery that uses the alias %s again", path[0])
		}
		if err != nil || slices.ContainsFunc(rowType.Columns, columnNamed(path[1])) {
			return true
		}
	}
	return false
}

func (q *qualifier) inUncorrelatedSubquery(at nesting) bool {
	if at.subquery == nil {
		return false
	}
	_, err := q.Resolver.RowType(at.subquery)()
	return err == nil
}

package estimate

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/resolve"
)

// Subqueries and CTEs are estimated from their text, so that those over files are too.

// Column is a column of a leaf. The zero value stands for one that is computed.
type Column struct {
	table *ast.Node
	name  string
	typ   *column.Type
}

// Origin returns the stored column from which a column of a table reference takes its values.
func (e *Estimator) Origin(table *ast.Node, name string) Column {
	if e.resolver.IsLeaf(table) {
		return e.storedColumn(table, name)
	}
	body, aliases := e.bodyOf(table)
	for len(branchesOf(body)) > 0 {
		body = branchesOf(body)[0]
	}
	isNamed := func(other string) bool { return ast.SameName(other, name) }
	list := body.SelectList()
	at := slices.IndexFunc(aliases, isNamed)
	if at < 0 {
		at = slices.IndexFunc(list, func(item *ast.Node) bool { return isNamed(cmp.Or(item.Alias(), item.Name())) })
	}
	switch {
	case 0 <= at && at < len(list):
		return e.originIn(body.From(), list[at])
	case slices.ContainsFunc(list, func(item *ast.Node) bool { return item.Class() == ast.ClassStar }):
		return e.originIn(body.From(), ast.Column(name))
	}
	return Column{}
}

func (e *Estimator) storedColumn(leaf *ast.Node, name string) Column {
	rowType, err := e.resolver.RowType(leaf)()
	if err != nil {
		return Column{}
	}
	for _, c := range rowType.Columns {
		if ast.SameName(c.Name, name) {
			return Column{leaf, c.Name, c.Type}
		}
	}
	return Column{}
}

// originIn is Origin for an expression over a FROM clause.
func (e *Estimator) originIn(from, expression *ast.Node) Column {
	path, tables := expression.ColumnPath(), from.JoinedTables()
	if len(path) == 0 {
		return Column{}
	}
	for _, table := range tables {
		if len(path) > 1 && len(tables) > 1 && !ast.SameName(resolve.Alias(table), path[0]) {
			continue
		}
		if c := e.Origin(table, path[len(path)-1]); c.table != nil {
			return c
		}
	}
	return Column{}
}

// bodyOf returns the query of a subquery or of a CTE that is not recursive, and the names given to its columns.
func (e *Estimator) bodyOf(table *ast.Node) (body *ast.Node, aliases []string) {
	reference, isCTE := e.resolver.Reference(table)
	switch {
	case !isCTE:
		return table.Subquery(), table.ColumnAliases()
	case reference.CTE.Recursive():
		return nil, nil
	case len(table.ColumnAliases()) > 0:
		return reference.CTE.Query(), table.ColumnAliases()
	}
	return reference.CTE.Query(), reference.CTE.Columns()
}

func branchesOf(query *ast.Node) []*ast.Node {
	if query.Type() == ast.QueryRecursive {
		return []*ast.Node{query.Left(), query.Right()}
	}
	return query.Children()
}

// AskSizes queues the questions that Size will have about a table reference or a query.
func (e *Estimator) AskSizes(n *ast.Node) {
	if n == nil || e.sized[n] {
		return
	}
	e.sized[n] = true
	if e.resolver.IsLeaf(n) {
		e.Rows(n)
		return
	}
	body, _ := e.bodyOf(n)
	below := append(branchesOf(n), body, n.From())
	if n.IsTable(ast.TableJoin) {
		below = n.JoinedTables()
	}
	for _, source := range below {
		e.AskSizes(source)
	}
}

// AssumedRows is the size of a table about which nothing can be learned.
const AssumedRows = 100_000

// Size estimates the rows of a table reference or a query. A join in it is taken to follow foreign keys.
func (v *View) Size(n *ast.Node) float64 {
	if _, done := v.sizes[n]; !done {
		v.sizes[n] = max(v.size(n), 1)
	}
	return v.sizes[n]
}

func (v *View) size(n *ast.Node) (rows float64) {
	body, _ := v.bodyOf(n)
	switch {
	case v.resolver.IsLeaf(n):
		return v.leafSize(n)
	case body != nil:
		return v.Size(body)
	case n.IsTable(ast.TableEmpty), n.IsTable(ast.TableValues):
		return float64(len(n.ValueRows()))
	case n.IsTable(ast.TableJoin):
		return max(v.Size(n.Left()), v.Size(n.Right()))
	case n.Type() == ast.QuerySelect:
		rows = v.groups(n, v.Size(n.From())*v.Selectivity(n.From(), n.Where().Conjuncts())) * v.Selectivity(n.From(), n.Having().Conjuncts())
	case n.IsIntersect():
		rows = min(v.Size(n.Children()[0]), v.Size(n.Children()[1])) * keptByAny
	case n.IsExcept():
		rows = v.Size(n.Children()[0])
	case n.IsQuery():
		for _, branch := range branchesOf(n) {
			rows += v.Size(branch)
		}
	default:
		return AssumedRows
	}
	if limit, isConstant := n.Limit().IntegerValue(); isConstant {
		return min(rows, float64(limit))
	}
	return rows
}

func (v *View) leafSize(leaf *ast.Node) float64 {
	if count, counted := v.Rows(leaf)(); counted {
		return float64(count)
	}
	call := leaf.Function()
	if arguments := call.Arguments(); len(arguments) > 0 && slices.Contains([]string{"range", "generate_series"}, ast.Fold(call.Name())) {
		if end, isConstant := arguments[min(len(arguments)-1, 1)].IntegerValue(); isConstant {
			return float64(end)
		}
	}
	return AssumedRows
}

// groups returns how many rows a SELECT makes of so many.
func (v *View) groups(query *ast.Node, rows float64) float64 {
	const guessedRowsPerGroup = 4
	isAggregate := func(n *ast.Node) bool { return n.IsNamedCall() && agg.IsAggregate(ast.Fold(n.Name())) }
	groups, merges := 1.0, query.HasGroupBy() || query.Modifier(ast.ModifierDistinct) != nil
	var keys []*ast.Node
	for _, item := range query.SelectList() {
		if item.Contains(isAggregate) && !item.Contains((*ast.Node).IsQuery) {
			merges = true
		} else if item.Class() == ast.ClassStar || readsColumn(item) {
			keys = append(keys, item)
		}
	}
	if !merges {
		return rows
	}
	for _, key := range keys {
		groups *= v.KnownValues(v.originIn(query.From(), key), rows/guessedRowsPerGroup)
	}
	return min(groups, rows)
}

func readsColumn(expression *ast.Node) bool {
	return expression.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassColumn })
}

package joinplan

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Questions that the parse tree answers alone, and small trees.

func isColumn(n *ast.Node) bool { return n.Class() == ast.ClassColumn }

func isStar(n *ast.Node) bool { return n.Class() == ast.ClassStar }

// isNamedCall reports whether a node calls a function by a name, for which a macro may stand.
func isNamedCall(n *ast.Node) bool { return n.Class() == ast.ClassFunction && !n.Flag("is_operator") }

func isEquality(comparison string) bool {
	return comparison == ast.Equal || comparison == ast.NotDistinct
}

// negated returns what is under a NOT, or nil.
func negated(expression *ast.Node) *ast.Node {
	if children := expression.List("children"); expression.Type() == ast.Not && len(children) == 1 {
		return children[0]
	}
	return nil
}

func grouped(node *ast.Node) bool {
	return len(node.List("group_expressions")) > 0 || len(node.List("group_sets")) > 0 || groupsByAll(node)
}

func groupsByAll(node *ast.Node) bool { return node.Text("aggregate_handling") == "FORCE_AGGREGATES" }

// distinct reports whether a SELECT has DISTINCT without ON.
func distinct(node *ast.Node) bool {
	modifier := node.Modifier(ast.ModifierDistinct)
	return modifier != nil && len(modifier.List("distinct_on_targets")) == 0
}

// laterClauses returns the clauses of a SELECT that are evaluated after grouping, but for its list.
func laterClauses(node *ast.Node) []*ast.Node {
	return []*ast.Node{node.Get("having"), node.Get("qualify"), node.Get("modifiers")}
}

// walkResults visits the expressions in the select list and the later clauses, outside subqueries.
func walkResults(node *ast.Node, visit func(*ast.Node) bool) {
	for _, clause := range append(laterClauses(node), node.Get("select_list")) {
		clause.Walk(func(n *ast.Node) bool { return visit(n) && !n.IsQuery() })
	}
}

// selected returns the select item that a key of GROUP BY names by position or alias, or nil.
func selected(list []*ast.Node, key *ast.Node) *ast.Node {
	literal := key.Get("literal")
	if at, err := strconv.Atoi(literal.Text("text")); err == nil && literal.Text("kind") == "INTEGER" && 1 <= at && at <= len(list) {
		return list[at-1]
	}
	named := filter(list, func(item *ast.Node) bool { return item.Alias() != "" && ast.SameName(item.Alias(), key.Name()) })
	if key.Class() == ast.ClassColumn && len(key.Path()) == 1 && len(named) == 1 {
		return named[0]
	}
	return nil
}

// onlySelects reports whether a query is a SELECT with no clause but FROM, WHERE and modifiers.
func onlySelects(query *ast.Node) bool {
	return query.Type() == ast.QuerySelect && len(query.CTEs()) == 0 && !grouped(query) &&
		query.Get("having") == nil && query.Get("qualify") == nil && query.Get("sample") == nil
}

// rowItems returns the items of (a, b), or nil for any other expression.
func rowItems(expression *ast.Node) []*ast.Node {
	if expression.Class() != ast.ClassFunction || expression.Name() != "row" {
		return nil
	}
	return expression.Arguments()
}

func appendTables(tables []*ast.Node, from *ast.Node) []*ast.Node {
	if from.IsTable(ast.TableJoin) {
		return appendTables(appendTables(tables, from.Get("left")), from.Get("right"))
	}
	if from == nil {
		return tables
	}
	return append(tables, from)
}

// itemName returns the name of a select item that has an alias or is a column.
func itemName(item *ast.Node) string {
	if item.Alias() != "" || item.Class() != ast.ClassColumn {
		return item.Alias()
	}
	return item.Name()
}

// lambdaParameters returns the names that a lambda binds. An arrow binds none: it reads JSON.
func lambdaParameters(lambda *ast.Node) []string {
	if lambda.Text("syntax_type") != "LAMBDA_KEYWORD" {
		return nil
	}
	var names []string
	lambda.Get("lhs").Walk(func(n *ast.Node) bool {
		if n.Class() == ast.ClassColumn {
			names = append(names, n.Name())
		}
		return true
	})
	return names
}

// receiver returns the qualifier of a function, which may be a column, as in name.lower().
func receiver(function *ast.Node) []string {
	path := function.Path()
	if len(path) < 2 || slices.Equal(path[:2], []string{"system", "main"}) || len(path) == 2 && path[0] == "main" {
		return nil
	}
	return path[:len(path)-1]
}

// takesColumnNames reports whether a function's result depends on what its arguments are called.
func takesColumnNames(function *ast.Node) bool {
	return containsName([]string{"struct_pack", "struct_insert", "struct_update", "alias"}, function.Name()) &&
		slices.ContainsFunc(function.Arguments(), func(argument *ast.Node) bool { return argument.Alias() == "" })
}

func crossJoin(left, right *ast.Node) *ast.Node {
	if left == nil {
		return right
	}
	return ast.Join("INNER", left, right, nil).With("is_implicit", nil)
}

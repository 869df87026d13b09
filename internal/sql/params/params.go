// Package params puts the values of the option params in the place of a query's parameters.
//
// A value becomes a constant of the tree, never text. So it reaches DuckDB's scans and quiver's planners just as
// one that the user had written.
package params

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// Values has a constant for each name, in folded case.
type Values map[string]*ast.Node

// OccurIn reports whether a query has a parameter.
func OccurIn(query *ast.Node) bool { return query.Contains((*ast.Node).IsParameter) }

// Missing returns the error for a parameter that has no value.
func Missing(name string) error {
	return fault.New(fault.InvalidInput, "the parameter $%s has no value; give it one with params := {'%[1]s': ...}", name)
}

// Substitute returns the query with a value for each parameter, and with the column names that it had.
func (v Values) Substitute(host binder.Host, query *ast.Node) *ast.Node {
	if !OccurIn(query) {
		return query
	}
	checkCase(host, query)
	names := namesOfItems(host, query)
	var substitute func(n *ast.Node) *ast.Node
	substitute = func(n *ast.Node) *ast.Node {
		if n.IsQuery() && slices.ContainsFunc(n.PositionalKeys(), (*ast.Node).IsParameter) {
			fault.Raise(fault.Binder, "Parameter not supported in ORDER BY, GROUP BY or DISTINCT ON")
		}
		if name, named := names[n]; named {
			return n.As(name).Rewrite(substitute)
		}
		if !n.IsParameter() {
			return nil
		}
		value := v[ast.Fold(n.ParameterName())]
		if value == nil {
			fault.Check(Missing(n.ParameterName()))
		}
		return value.Clone().As(n.Alias())
	}
	return query.Rewrite(substitute)
}

// namesOfItems returns the names of the select items that DuckDB calls by a text with a parameter in it.
func namesOfItems(host binder.Host, query *ast.Node) map[*ast.Node]string {
	names := map[*ast.Node]string{}
	var printed []*ast.Node
	var questions []binder.Question
	for _, item := range itemsNamedByText(query) {
		if item.IsParameter() {
			names[item] = "$" + item.ParameterName()
		} else {
			printed, questions = append(printed, item), append(questions, binder.Question{Kind: binder.Printed, Query: ast.Select(nil, item)})
		}
	}
	for i, answer := range host.Ask(questions...) {
		names[printed[i]] = strings.TrimPrefix(answer.Text, "SELECT ")
	}
	return names
}

// itemsNamedByText passes over the queries whose names nobody sees, which usually saves a round.
func itemsNamedByText(query *ast.Node) (items []*ast.Node) {
	unseen := map[*ast.Node]bool{}
	query.Walk(func(n *ast.Node) bool {
		switch {
		case n.Type() == ast.QueryRecursive:
			unseen[n.Right()] = true
		case n.Class() == ast.ClassSubquery:
			unseen[n.Subquery()] = true
		case n.Type() == ast.QuerySetOperation && !n.MatchesByName():
			for _, branch := range n.Children()[1:] {
				unseen[branch] = true
			}
		}
		for _, item := range n.SelectList() {
			if !unseen[n] && item.Alias() == "" && OccurIn(item) && !expands(item) {
				items = append(items, item)
			}
		}
		return true
	})
	return items
}

// expands reports whether a select item stands for the columns of a star, which keep their own names.
func expands(item *ast.Node) (found bool) {
	item.Walk(func(n *ast.Node) bool {
		found = found || n.Class() == ast.ClassStar
		return !n.IsQuery() && n.Type() != ast.Unpack
	})
	return found
}

// checkCase refuses a query that would lose the case of a quoted name, as DuckDB prints it without its quotes.
func checkCase(host binder.Host, query *ast.Node) {
	const setting = "preserve_identifier_case"
	fold := map[string]func(string) string{"lowercase": strings.ToLower, "uppercase": strings.ToUpper}[strings.ToLower(host.Setting(setting))]
	if fold == nil {
		return
	}
	query.Walk(func(n *ast.Node) bool {
		names := append(n.ColumnAliases(), n.Alias())
		for _, cte := range n.CTEs() {
			names = append(names, cte.Columns()...)
		}
		for _, name := range names {
			if fold(name) != name && !n.IsTable(ast.TableValues) {
				fault.Refuse("a query with params cannot keep the case of the name %q under the setting %s", name, setting)
			}
		}
		return true
	})
}

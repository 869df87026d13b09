package binder

import "github.com/quiver-duckdb/quiver/internal/sql/ast"

// A placeholder stands for an operation in a query that another planner has yet to see. It is a table function
// that DuckDB is never shown:
//
//	quiver_internal_operation(number, stub(...), (input), (input), ...)
//
// That planner can rewrite the inputs like any subquery, and takes the rest for an opaque table.
const placeholderFunction = "quiver_internal_operation"

// Placeholder returns the table reference for an operation, given the Host.Table of its columns.
func Placeholder(number int, stub *ast.Node, inputs []Input) *ast.Node {
	arguments := []*ast.Node{ast.Integer(int64(number)), stub.Function()}
	for _, input := range inputs {
		arguments = append(arguments, ast.Scalar(input.Query))
	}
	return ast.TableFunction(ast.Call(placeholderFunction, arguments...))
}

// IsPlaceholder reports whether a node is a Placeholder, under whatever aliases.
func IsPlaceholder(n *ast.Node) bool {
	return n.IsTable(ast.TableCall) && n.Function().Name() == placeholderFunction
}

// ReadPlaceholder returns the number of a Placeholder, and its inputs as they now are.
func ReadPlaceholder(n *ast.Node) (number int, inputs []*ast.Node) {
	arguments := n.Function().Arguments()
	number, _ = arguments[0].IntegerValue()
	for _, argument := range arguments[2:] {
		inputs = append(inputs, argument.Subquery())
	}
	return number, inputs
}

// StubPlaceholders returns a query that DuckDB can bind, with an empty table for each Placeholder.
func StubPlaceholders(query *ast.Node) *ast.Node {
	return query.Rewrite(func(n *ast.Node) *ast.Node {
		if !IsPlaceholder(n) {
			return nil
		}
		return n.WithFunction(n.Function().Arguments()[1])
	})
}

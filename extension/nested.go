package extension

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// expandCalls returns query with each call of a public function replaced by the body of its macro,
// since DuckDB refuses a table macro inside itself. It returns query itself if there is none.
func expandCalls(query *ast.Node) *ast.Node {
	return query.Rewrite(func(n *ast.Node) *ast.Node {
		if list := n.SelectList(); len(list) > 0 {
			return expandInSelect(n, list)
		}
		index := calledFunction(n)
		if index < 0 || !functions[index].nests {
			return nil
		}
		arguments := functions[index].match(n.Function())
		if arguments == nil {
			return n // for DuckDB to say what is wrong
		}
		return n.WithFunction(nestedCall(index, arguments))
	})
}

// calledFunction returns the number of the public function that a table reference calls, or -1.
func calledFunction(table *ast.Node) int {
	if !table.IsTable(ast.TableCall) {
		return -1
	}
	path := table.Function().Path()
	return slices.IndexFunc(functions, func(f *function) bool { return len(path) == 1 && ast.SameName(path[0], f.name) })
}

// nestedCall returns macroBody for a call that never uses the plan cache, and so gives only the text of its statement.
func nestedCall(index int, arguments []*ast.Node) *ast.Node {
	request := []*ast.Node{ast.Integer(int64(index)), ast.Builtin("current_database"), ast.Null(), ast.Null(), statementText()}
	open := ast.Call(openFunction, append(request, arguments...)...)
	start := ast.Call(startFunction, ast.Builtin("json_serialize_sql", open).WithNamedArgument("skip_default", ast.Boolean(true)))
	source := ast.Cast(arguments[0].Clone(), ast.TypeName("VARCHAR"))
	return ast.Builtin("query", ast.Operator(ast.Coalesce, ast.Builtin("json_deserialize_sql", start), source))
}

// statementText returns the last expression of identifyStatement.
func statementText() *ast.Node {
	inStatement := ast.Compare(ast.Less, ast.Builtin("current_query_id"), ast.Integer(math.MaxInt64))
	return ast.Case(inStatement, ast.Builtin("current_query"), ast.Null())
}

// expandInSelect leaves alone the select items without an alias, whose text is their name.
func expandInSelect(query *ast.Node, list []*ast.Node) *ast.Node {
	return query.RewriteBelow(func(n *ast.Node) *ast.Node {
		if n.Alias() == "" && slices.Contains(list, n) {
			return n
		}
		return expandCalls(n)
	})
}

// match returns the argument for each parameter of the function, or nil if the call does not fit.
func (f *function) match(call *ast.Node) []*ast.Node {
	parameters := append([]string{"sql"}, f.options...)
	arguments := make([]*ast.Node, len(parameters))
	for at, argument := range call.Arguments() {
		if name := argument.Alias(); name != "" {
			at = slices.Index(parameters, ast.Fold(name))
		}
		if at < 0 || at >= len(arguments) || arguments[at] != nil {
			return nil
		}
		arguments[at] = argument.As("")
	}
	for at, argument := range arguments {
		switch {
		case argument != nil:
		case at == 0:
			return nil
		case autoByDefault(parameters[at]):
			arguments[at] = ast.String("auto")
		default:
			arguments[at] = ast.Null()
		}
	}
	return arguments
}

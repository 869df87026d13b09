package extension

import (
	"cmp"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/params"
)

// readParams returns the fields of a struct as constants. Those without a name are $1, $2 and so on.
func (f *function) readParams(context *cabi.Context, option cabi.Value) params.Values {
	if option.IsNull() {
		return nil
	}
	t := transfer.Describe(context, option.Type(&context.Scope))
	if !t.Record() {
		f.reject(optionParams, "a struct such as {source: 1, name: 'a'}", option)
	}
	values := params.Values{}
	for i, item := range option.Items(&context.Scope) {
		name := cmp.Or(t.Fields[i].Name, strconv.Itoa(i+1))
		if t.Item(i).ID != column.Null && typeName(t.Item(i)) == nil {
			fault.Raise(fault.InvalidInput, "%s: $%s cannot be of type %s; cast it in the query", f.name, name, t.Item(i))
		}
		values[ast.Fold(name)] = constant(&context.Scope, item, t.Item(i))
	}
	return values
}

// constant returns the tree of a value. It is a bare literal, which adapts to its place, if that has the value's type.
func constant(scope *cabi.Scope, value cabi.Value, t *column.Type) *ast.Node {
	written := content(scope, value, t)
	_, err := strconv.ParseInt(written.LiteralText(), 10, 32)
	switch {
	case t.Collation != "":
		return ast.Collate(written, t.Collation)
	case t.ID == column.Null, t.Record() && !value.IsNull():
		return written
	case value.IsNull(), t.Alias != "":
	case t.ID == column.Varchar, t.ID == column.Boolean, t.ID == column.BigInt && err != nil,
		t.ID == column.Integer && value.Integer() != math.MinInt32:
		return written
	}
	return ast.Cast(written, typeName(t))
}

// content returns a tree that a cast to the value's type turns into the value.
func content(scope *cabi.Scope, value cabi.Value, t *column.Type) *ast.Node {
	_, _, isInteger := t.IntegerRange()
	switch {
	case value.IsNull():
		return ast.Null()
	case t.ID == column.Boolean:
		return ast.Boolean(value.String() == "true")
	case isInteger:
		return ast.Literal(ast.LiteralInteger, value.String())
	case t.Record():
		return record(scope, value, t)
	case t.ID == column.List, t.ID == column.Array:
		items := value.Items(scope)
		trees := make([]*ast.Node, len(items))
		for i, item := range items {
			trees[i] = constant(scope, item, t.Item(0))
		}
		return ast.Builtin("list_value", trees...)
	}
	return textConstant(value.String())
}

// textConstant spells a NUL as a call, since DuckDB would end the string there as it reads the tree.
func textConstant(text string) *ast.Node {
	if !strings.Contains(text, "\x00") {
		return ast.String(text)
	}
	return ast.Builtin("decode", ast.Builtin("unhex", ast.String(hex.EncodeToString([]byte(text)))))
}

func record(scope *cabi.Scope, value cabi.Value, t *column.Type) *ast.Node {
	named, unnamed := ast.Builtin("struct_pack"), []*ast.Node(nil)
	for i, item := range value.Items(scope) {
		field := constant(scope, item, t.Item(i))
		named, unnamed = named.WithNamedArgument(t.Fields[i].Name, field), append(unnamed, field)
	}
	if t.ID != column.Struct {
		return ast.Builtin("row", unnamed...)
	}
	return named
}

// typeName extends ast.TypeOf to the types that have parts. It is nil for one that text cannot carry, such as a UNION.
func typeName(t *column.Type) *ast.Node {
	fields := t.Fields
	if t.ID == column.Map {
		fields = []column.Field{{Type: t.Item(0).Item(0)}, {Type: t.Item(0).Item(1)}}
	}
	var parts []*ast.Node
	for _, field := range fields {
		part := typeName(field.Type)
		if part == nil {
			return nil
		}
		parts = append(parts, part.As(field.Name))
	}
	for _, label := range t.Labels {
		parts = append(parts, ast.String(label))
	}
	switch {
	case t.Alias != "":
		return ast.TypeName(t.Alias)
	case t.ID == column.Null:
		return ast.TypeName("INTEGER")
	case t.ID == column.Array:
		return ast.TypeName("array", parts[0], ast.Integer(int64(t.Length)))
	case t.ID == column.List:
		return ast.TypeName("list", parts...)
	case t.Record(), t.ID == column.Map, t.ID == column.Enum:
		return ast.TypeName(string(t.ID), parts...)
	}
	return ast.TypeOf(t)
}

// withParams returns the query with the values of params in it, and in the calls inside it that have none of their own.
func (j *job) withParams(query *ast.Node) *ast.Node {
	if j.params == nil {
		j.checkStatementHasParameters(query)
		return query
	}
	return j.params.Substitute(j, query).Rewrite(j.passParamsOn)
}

// checkStatementHasParameters fails on a parameter that the statement around the call cannot supply either.
func (j *job) checkStatementHasParameters(query *ast.Node) {
	query.Walk(func(n *ast.Node) bool {
		if n.IsParameter() && j.TopLevel() {
			text := ast.Fold(j.Statement())
			if !strings.Contains(text, "$"+ast.Fold(n.ParameterName())) && !strings.Contains(text, "?") {
				fault.Check(params.Missing(n.ParameterName()))
			}
		}
		return true
	})
}

func (j *job) passParamsOn(table *ast.Node) *ast.Node {
	index := calledFunction(table)
	if index < 0 {
		return nil
	}
	call := table.Function()
	arguments := functions[index].match(call)
	if arguments == nil || arguments[len(arguments)-1].LiteralKind() != ast.LiteralNull ||
		slices.ContainsFunc(call.Arguments(), func(given *ast.Node) bool { return ast.SameName(given.Alias(), optionParams) }) {
		return nil
	}
	values := ast.Builtin("struct_pack")
	for _, name := range slices.Sorted(maps.Keys(j.params)) {
		values = values.WithNamedArgument(name, j.params[name].Clone())
	}
	return table.WithFunction(call.WithNamedArgument(optionParams, values))
}

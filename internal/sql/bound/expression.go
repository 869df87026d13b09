package bound

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// syntax maps DuckDB's types of expression to the names of calls.
var syntax = map[string]string{
	"CONJUNCTION_AND": expr.And, "CONJUNCTION_OR": expr.Or, "OPERATOR_NOT": expr.Not,
	"OPERATOR_IS_NULL": expr.IsNull, "OPERATOR_IS_NOT_NULL": expr.IsNotNull,
	"COMPARE_EQUAL": expr.Equal, "COMPARE_NOTEQUAL": expr.NotEqual,
	"COMPARE_LESSTHAN": expr.Less, "COMPARE_LESSTHANOREQUALTO": expr.LessOrEqual,
	"COMPARE_GREATERTHAN": expr.Greater, "COMPARE_GREATERTHANOREQUALTO": expr.GreaterOrEqual,
	"COMPARE_DISTINCT_FROM": expr.Distinct, "COMPARE_NOT_DISTINCT_FROM": expr.NotDistinct,
	"COMPARE_IN": expr.In, "OPERATOR_COALESCE": expr.Coalesce, "OPERATOR_TRY": expr.Try,
}

func (d *decoder) expressions(n *node, key string) []*expr.Expr { return each(n, key, d.expression) }

// expression returns nil for an absent member.
func (d *decoder) expression(n *node) *expr.Expr {
	if n == nil {
		return nil
	}
	class := n.Text("expression_class")
	switch class {
	case "BOUND_CONSTANT":
		return constantOf(n.Get("value"))
	case "BOUND_CONJUNCTION":
		return expr.NewPredicate(syntax[n.Text("type")], d.expressions(n, "children")...)
	case "BOUND_UNNEST":
		return d.expression(n.Get("child"))
	}
	t := typeOf(n.Get("return_type"))
	switch class {
	case "BOUND_REF":
		return expr.NewColumn(intOf(n, "index"), t)
	case "BOUND_COLUMN_REF":
		position := slices.Index(d.scope, binding{intOf(n.Get("binding"), "table_index"), intOf(n.Get("binding"), "column_index")})
		if position < 0 {
			return expr.NewCall("a correlated column", t)
		}
		return expr.NewColumn(position, t)
	case "BOUND_LAMBDA":
		return &expr.Expr{Kind: expr.Lambda, Type: t, Index: intOf(n, "parameter_count"), Body: d.expression(n.Get("lambda_expr"))}
	case "BOUND_CASE":
		var args []*expr.Expr
		for _, check := range n.List("case_checks") {
			args = append(args, d.expression(check.Get("when_expr")), d.expression(check.Get("then_expr")))
		}
		return expr.NewCall(expr.Case, t, append(args, d.expression(n.Get("else_expr")))...)
	}
	return d.call(n, t)
}

func (d *decoder) call(n *node, t *column.Type) *expr.Expr {
	form, args, data := n.Text("type"), d.expressions(n, "children"), n.Get("function_data")
	if name, ok := syntax[form]; ok {
		return expr.NewCall(name, t, args...)
	}
	switch {
	case form == "COMPARE_NOT_IN":
		return expr.NewPredicate(expr.Not, expr.NewPredicate(expr.In, args...))
	case form == "OPERATOR_CAST" && len(args) == 1:
		cast := expr.NewCast(args[0], t)
		if cast != args[0] && data.Flag("try_cast") && cast.CanFail() {
			return expr.NewCall(expr.TryCast, t, args...)
		}
		return cast
	case n.Get("qname") == nil:
		return expr.NewCall(form, t, args...)
	}
	switch name := d.function(n); name {
	case "__between":
		lower, upper := expr.Greater, expr.Less
		if data.Flag("lower_inclusive") {
			lower = expr.GreaterOrEqual
		}
		if data.Flag("upper_inclusive") {
			upper = expr.LessOrEqual
		}
		return expr.AllOf(expr.NewPredicate(lower, args[0], args[1]), expr.NewPredicate(upper, args[0], args[2]))
	case "invoke":
		// The binder applies a collation to the fields of a struct through a lambda.
		if len(args) != 2 || args[0].Kind != expr.Lambda {
			return expr.NewCall(name, t, args...)
		}
		return args[0].Body.Substitute(args[1:])
	case "list_sort", "array_sort", "list_reverse_sort", "array_reverse_sort":
		// The order depends on settings and on the arguments, and the binder has resolved both.
		list, distinct := args[0], args[0].Is("list_distinct") || args[0].Is("array_distinct")
		if distinct {
			list = list.Args[0]
		}
		return expr.NewCall("list_sort", t, list, expr.NewBool(data.Text("order_type") == "DESCENDING"),
			expr.NewBool(data.Text("null_order") == "NULLS FIRST"), expr.NewBool(distinct))
	default:
		return expr.NewCall(name, t, args...).Simplified()
	}
}

// function returns the bare name of a built-in function, and the qualified name of any other.
func (d *decoder) function(n *node) string {
	path := n.Get("qname").Texts("path")
	if len(path) == 3 && path[0] == "system" && path[1] == "main" {
		path = path[2:]
	}
	name := strings.Join(path, ".")
	if Volatile(name) {
		d.unrepeatable("the volatile function " + name)
	}
	return name
}

func (d *decoder) orders(n *node, key string) []expr.Order {
	return each(n, key, func(order *node) expr.Order {
		return expr.Order{
			Expression: d.expression(order.Get("expression")),
			Descending: order.Text("type") == "DESCENDING", NullsFirst: order.Text("null_order") == "NULLS FIRST",
		}
	})
}

func (d *decoder) aggregate(n *node) expr.Aggregate {
	a := expr.Aggregate{
		Name: d.function(n), Arguments: d.expressions(n, "children"), Type: typeOf(n.Get("return_type")),
		Distinct: n.Text("aggregate_type") == "DISTINCT",
		Filter:   d.expression(n.Get("filter")), Orders: d.orders(n.Get("order_bys"), "orders"),
	}
	// DuckDB widens a UBIGINT to sum it, which would only cost a box for each row.
	if a.Name == "sum" && len(a.Arguments) == 1 {
		if e := a.Arguments[0]; e.Kind == expr.Call && e.Name == expr.Cast && e.Type.ID == column.HugeInt && e.Args[0].Type.ID == column.UBigInt {
			a.Arguments[0] = e.Args[0]
		}
	}
	return a
}

func (d *decoder) window(n *node) expr.WindowCall {
	call := expr.WindowCall{
		Aggregate: d.aggregate(n), Partitions: d.expressions(n, "partitions"), Sort: d.orders(n, "orders"),
		Start: n.Text("start"), End: n.Text("end"),
		StartOffset: d.expression(n.Get("start_expr")), EndOffset: d.expression(n.Get("end_expr")),
		IgnoreNulls: n.Flag("ignore_nulls"), Excludes: n.Text("exclude_clause") != "NO_OTHER",
	}
	call.Distinct, call.Filter, call.Orders = n.Flag("distinct"), d.expression(n.Get("filters")), d.orders(n, "arg_orders")
	if call.Name == "" {
		call.Name = strings.ToLower(strings.TrimPrefix(n.Text("type"), "WINDOW_"))
	}
	return call
}

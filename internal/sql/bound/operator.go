package bound

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

var bigint = column.Of(column.BigInt)

func (d *decoder) operator(n *node) *Operator {
	o := &Operator{Kind: Kind(n.Text("type")), Children: each(n, "children", d.operator)}
	d.scope = nil
	for _, child := range o.Children {
		d.scope = append(d.scope, child.bindings...)
	}
	d.members(o, n)
	return o
}

// members decodes what is particular to the kind of an operator whose children are in scope.
func (d *decoder) members(o *Operator, n *node) {
	table := intOf(n, "table_index")
	switch o.Kind {
	case Get:
		d.scan(o, n)
	case DummyScan:
		o.produce(table, column.Of(column.Integer))
	case Values:
		o.Rows = each(n, "expressions", d.row)
		o.produce(table, each(n, "expr_types", typeOf)...)
	case EmptyResult:
		o.produce(table, each(n, "return_types", typeOf)...)
	case Projection:
		o.Expressions = d.expressions(n, "expressions")
		o.produce(table, expr.TypesOf(o.Expressions)...)
	case GroupBy:
		d.groupBy(o, n)
	case Join, "LOGICAL_ANY_JOIN", "LOGICAL_CROSS_PRODUCT":
		o.Kind = Join
		d.join(o, n)
	case "LOGICAL_DELIM_JOIN", "LOGICAL_ASOF_JOIN", "LOGICAL_POSITIONAL_JOIN":
		d.join(o, n)
	case Union, Except, Intersect:
		o.All = n.Get("setop_all") == nil || n.Flag("setop_all")
		o.produce(table, o.child(0).Types...)
	case CTE:
		o.Table, o.Name = table, n.Text("ctename")
		o.pass(o.child(1))
	case RecursiveCTE:
		d.recursion(o, n)
	case CTERef:
		o.Table, o.Recurring, o.ColumnNames = intOf(n, "cte_index"), n.Flag("is_recurring"), n.Texts("bound_columns")
		o.produce(table, each(n, "chunk_types", typeOf)...)
	default:
		if len(o.Children) == 0 {
			o.produce(table, each(n, "chunk_types", typeOf)...)
		} else {
			d.passing(o, n)
		}
	}
}

func (d *decoder) row(n *node) []*expr.Expr {
	var values []*expr.Expr
	for _, value := range n.Items() {
		values = append(values, d.expression(value))
	}
	return values
}

// passing decodes the operators that return their child's columns.
func (d *decoder) passing(o *Operator, n *node) {
	o.pass(o.child(0))
	switch o.Kind {
	case Filter:
		o.Expressions = d.expressions(n, "expressions")
		o.keep(intsOf(n, "projection_map"))
	case Window:
		o.Windows = each(n, "expressions", d.window)
		var types []*column.Type
		for _, call := range o.Windows {
			types = append(types, call.Type)
		}
		o.produce(intOf(n, "window_index"), types...)
	case Unnest:
		o.Expressions = d.expressions(n, "expressions")
		o.produce(intOf(n, "unnest_index"), each(n, "expressions", func(e *node) *column.Type { return typeOf(e.Get("return_type")) })...)
	case Distinct:
		o.Keys, o.Orders = d.expressions(n, "distinct_targets"), d.orders(n.Get("order_by"), "orders")
	case OrderBy:
		o.Orders = d.orders(n, "orders")
		o.keep(intsOf(n, "projections"))
	case Limit:
		o.Limit, o.Offset = d.limit(n.Get("limit_val")), d.limit(n.Get("offset_val"))
		form := n.Get("limit_val").Text("type")
		o.Percent = form == "CONSTANT_PERCENTAGE" || form == "EXPRESSION_PERCENTAGE"
	case Sample:
		if !n.Get("sample_options").Flag("repeatable") {
			d.unrepeatable("a sample without a seed")
		}
	default:
	}
}

func (d *decoder) limit(n *node) *expr.Expr {
	switch n.Text("type") {
	case "CONSTANT_VALUE":
		return expr.NewConstant(column.Value{Word: wordOf(n.Get("constant_integer"))}, bigint)
	case "CONSTANT_PERCENTAGE":
		return expr.NewConstant(column.Value{Word: column.FloatWord(floatOf(n.Get("constant_percentage")))}, column.Of(column.Double))
	default:
		return d.expression(n.Get("expression"))
	}
}

func (d *decoder) scan(o *Operator, n *node) {
	all := each(n, "returned_types", typeOf)
	scan := &Scan{
		Function: d.function(n), Parameters: each(n, "parameters", constantOf), Names: n.Texts("names"),
		Inputs: len(n.List("input_table_types")), Passed: intsOf(n, "projected_input"), Ordinality: -1,
	}
	if n.Get("ordinality_idx") != nil {
		scan.Ordinality = intOf(n, "ordinality_idx")
	}
	var types []*column.Type
	for _, index := range n.List("column_indexes") {
		if position := intOf(index, "index"); position >= 0 && position < len(all) {
			scan.Columns, types = append(scan.Columns, position), append(types, all[position])
		} else {
			scan.Columns, types = append(scan.Columns, -1), append(types, bigint)
		}
	}
	o.Scan = scan
	o.produce(intOf(n, "table_index"), types...)
	for _, position := range scan.Passed {
		o.Types, o.bindings = append(o.Types, o.child(0).Types[position]), append(o.bindings, o.child(0).bindings[position])
	}
}

func (d *decoder) groupBy(o *Operator, n *node) {
	o.Keys, o.Aggregates = d.expressions(n, "groups"), each(n, "expressions", d.aggregate)
	sets, calls := n.List("grouping_sets"), len(n.List("grouping_functions"))
	o.GroupingSets = len(sets) > 1 || calls > 0 || len(sets) == 1 && len(sets[0].Items()) != len(o.Keys)
	var types []*column.Type
	for _, aggregate := range o.Aggregates {
		types = append(types, aggregate.Type)
	}
	o.produce(intOf(n, "group_index"), expr.TypesOf(o.Keys)...)
	o.produce(intOf(n, "aggregate_index"), types...)
	o.produce(intOf(n, "groupings_index"), slices.Repeat([]*column.Type{bigint}, calls)...)
}

func (d *decoder) recursion(o *Operator, n *node) {
	o.Table, o.Name = intOf(n, "table_index"), n.Text("ctename")
	o.All, o.Recurring = n.Flag("union_all"), n.Flag("ref_recurring")
	o.Keys, o.Aggregates = d.expressions(n, "key_targets"), each(n, "payload_aggregates", d.aggregate)
	types, payloads := slices.Clone(o.child(0).Types), o.Aggregates
	for position := range types {
		isKey := slices.ContainsFunc(o.Keys, func(key *expr.Expr) bool { return slices.Contains(key.Columns(), position) })
		if !isKey && len(payloads) > 0 {
			types[position], payloads = payloads[0].Type, payloads[1:]
		}
	}
	o.produce(o.Table, types...)
}

func (o *Operator) child(i int) *Operator {
	if i >= len(o.Children) {
		malformed(string(o.Kind))
	}
	return o.Children[i]
}

func (o *Operator) produce(table int, types ...*column.Type) {
	o.Types = append(o.Types, types...)
	for position := range types {
		o.bindings = append(o.bindings, binding{table, position})
	}
}

func (o *Operator) pass(child *Operator) {
	o.Types, o.bindings = append(o.Types, child.Types...), append(o.bindings, child.bindings...)
}

func (o *Operator) keep(positions []int) {
	if positions == nil {
		return
	}
	types, bindings := o.Types, o.bindings
	o.Kept, o.Types, o.bindings = positions, nil, nil
	for _, position := range positions {
		o.Types, o.bindings = append(o.Types, types[position]), append(o.bindings, bindings[position])
	}
}

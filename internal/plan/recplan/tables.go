package recplan

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/nested"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// inputOf returns the input that feeds a part, which it adds to the plan if need be.
func (l *lowering) inputOf(p *part) *algebra.Input {
	if !slices.Contains(l.parts, p) {
		l.parts = append(l.parts, p)
		l.plan.Inputs = append(l.plan.Inputs, &algebra.Input{Name: cmp.Or(p.name, "a subquery"), Single: l.single(p.node), Pinned: l.pinOf(p) != nil})
	}
	return l.plan.Inputs[slices.Index(l.parts, p)]
}

// partOf returns the part behind a scan of an input.
func (l *lowering) partOf(scan *algebra.Scan) *part {
	input, _ := scan.Source.(*algebra.Input)
	return l.parts[slices.Index(l.plan.Inputs, input)]
}

// input returns a scan of all the columns of a part, and of the number of each row.
func (l *lowering) input(p *part) algebra.Branch {
	var names []string
	var types []*column.Type
	for _, c := range must(p.rowType()).Columns {
		names, types = append(names, c.Name), append(types, c.Type)
	}
	return l.scan(l.inputOf(p), append(names, "row number"), append(types, bigint))
}

func (l *lowering) tableFunction(o *bound.Operator) algebra.Branch {
	scan := o.Scan
	if scan.Function == binder.StubFunction {
		b := l.input(l.used[scan.Parameters[len(scan.Parameters)-1].Value.Word])
		b.Columns = l.scanned(scan, &b, b.Columns)
		return b
	}

	in, arguments := l.nulls(nil), scan.Parameters
	if len(o.Children) > 0 {
		in, arguments = l.lower(o.Children[0]), nil
		for position, t := range o.Children[0].Types[:scan.Inputs] {
			arguments = append(arguments, expr.NewColumn(position, t))
		}
	}
	switch {
	case scan.Function == "unnest" && len(arguments) == 1:
	case scan.Function == "range" || scan.Function == "generate_series":
		for i, argument := range arguments {
			if _, _, integer := argument.Type.IntegerRange(); integer {
				arguments[i] = expr.NewCast(argument, bigint)
			}
		}
		arguments = []*expr.Expr{expr.NewCall(scan.Function+nested.TableFunction, column.ListOf(bigint), arguments...)}
	default:
		fault.Refuse("the step calls the table function %s on its rows", scan.Function)
	}
	items, ordinal := l.unnest(&in, arguments, scan.Ordinality >= 0)
	columns := l.scanned(scan, &in, append(items, ordinal))
	return algebra.Branch{Node: in.Node, Columns: append(columns, algebra.Pick(in.Columns, scan.Passed)...)}
}

// scanned picks the columns that a scan returns from all of its function's.
func (l *lowering) scanned(scan *bound.Scan, b *algebra.Branch, all []int) []int {
	columns := make([]int, len(scan.Columns))
	for i, position := range scan.Columns {
		if position < 0 {
			columns[i] = l.compute(b, expr.NewNull(bigint))[0] // asked for only to count rows
		} else {
			columns[i] = all[position]
		}
	}
	return columns
}

// unnest extends the node of a branch with the items of lists.
func (l *lowering) unnest(b *algebra.Branch, lists []*expr.Expr, counted bool) (items []int, ordinal int) {
	for _, list := range lists {
		if list.Type.Layout != column.LayoutList && list.Type.Layout != column.LayoutArray {
			fault.Refuse("the step unnests a value of type %s", list.Type)
		}
		items = append(items, l.plan.NewColumn("", list.Type.Item(0)))
	}
	ordinal = algebra.None
	if counted {
		ordinal = l.plan.NewColumn("ordinality", bigint)
	}
	columns := l.compute(b, lists...)
	b.Node = &algebra.Unnest{Unary: algebra.Unary{Input: b.Node}, Lists: columns, Items: slices.Clone(items), Ordinal: ordinal}
	return items, ordinal
}

// checkMemory leaves the recursion to DuckDB if its tables clearly do not fit.
func (l *lowering) checkMemory() {
	var feeds []estimate.Feed
	for i, p := range l.parts {
		if !l.resolver.IsLeaf(p.node) || len(p.filters) > 0 || p.node.Sample() != nil {
			continue
		}
		feed, columns := estimate.Feed{Table: p.node}, must(p.rowType()).Columns
		for _, position := range l.plan.Inputs[i].Fed {
			var t *column.Type
			if position < len(columns) {
				t = columns[position].Type
			}
			feed.Types = append(feed.Types, t)
		}
		feeds = append(feeds, feed)
	}
	l.estimates.CheckMemory(feeds)
}

package recplan

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// mistakes returns warnings about what is valid, but seldom means what its writer thinks.
func (l *lowering) mistakes() []string {
	root := l.root
	var warnings []string
	if !root.Recurring && meetsItself(root.Children[1], root.Table) {
		warnings = append(warnings, fmt.Sprintf(
			"the step of %[1]s joins %[1]s with itself, but both hold only the rows of the last epoch; for all rows so far, write recurring.%[1]s",
			l.cte.Name))
	}
	if step := root.Children[1]; step.Kind == bound.Projection {
		list := l.step().SelectList()
		for i, e := range step.Expressions {
			written := len(list) == len(step.Expressions) && list[i].Class() == ast.ClassCast
			if e.Is(expr.Cast) && !written && narrower(e.Type, e.Args[0].Type) {
				warnings = append(warnings, fmt.Sprintf(
					"the anchor of %s makes %s of type %s, so the step's values of type %[4]s are cast to that; cast the anchor's value to %[4]s to keep them",
					l.cte.Name, l.names[i], e.Type, e.Args[0].Type))
			}
		}
	}
	return warnings
}

// meetsItself reports whether a join has the frontier of a recursion on both sides.
func meetsItself(step *bound.Operator, table int) bool {
	lacksFrontier := func(side *bound.Operator) bool {
		found := false
		side.Walk(func(o *bound.Operator) { found = found || o.Kind == bound.CTERef && o.Table == table })
		return !found
	}
	found := false
	step.Walk(func(o *bound.Operator) {
		found = found || o.Kind == bound.Join && !slices.ContainsFunc(o.Children, lacksFrontier)
	})
	return found
}

// narrower reports whether a cast between numbers may round or overflow.
func narrower(to, from *column.Type) bool {
	toWhole, toFraction, toNumber := digits(to)
	fromWhole, fromFraction, fromNumber := digits(from)
	return toNumber && fromNumber && (toWhole < fromWhole || toFraction < fromFraction)
}

// digits returns about how many digits a type of number has before and after the point.
func digits(t *column.Type) (whole, fraction int, number bool) {
	switch _, high, integer := t.IntegerRange(); {
	case integer:
		return len(fmt.Sprint(high)), 0, true
	case t.ID == column.UBigInt:
		return 20, 0, true
	case t.ID == column.HugeInt || t.ID == column.UHugeInt:
		return 39, 0, true
	case t.ID == column.Decimal:
		return t.Width - t.Scale, t.Scale, true
	case t.ID == column.Float:
		return 39, 39, true
	}
	return 309, 309, t.ID == column.Double
}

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
	if !root.Recurring && joinsItself(root.Children[1], root.Table) {
		warnings = append(warnings, fmt.Sprintf(
			"the step of %[1]s joins %[1]s with itself, but both hold only the rows of the last epoch; for all rows so far, write recurring.%[1]s",
			l.cte.Name))
	}
	if step := root.Children[1]; step.Kind == bound.Projection {
		list := l.step().SelectList()
		for i, e := range step.Expressions {
			written := len(list) == len(step.Expressions) && list[i].Class() == ast.ClassCast
			if e.Is(expr.Cast) && !written && i < len(l.names) && narrower(e.Type, e.Args[0].Type) {
				warnings = append(warnings, narrowAnchor(l.cte.Name, l.names[i], e)...)
			}
		}
	}
	return warnings
}

// widestWordDecimal is the width at which DuckDB stops widening the sums of decimals.
const widestWordDecimal = 18

// narrowAnchor returns a warning about the implicit cast of a step's value, with advice that silences it.
// Arithmetic on decimals gives a wider type than that of its operands, whichever the anchor has.
func narrowAnchor(cte, name string, cast *expr.Expr) []string {
	to, value := cast.Type, cast.Args[0]
	advice := fmt.Sprintf("cast the anchor's value to %s to keep them", value.Type)
	multiplies := value.Contains(func(e *expr.Expr) bool { return e.Is("*") && e.Type.ID == column.Decimal })
	switch {
	case value.Type.ID != column.Decimal:
	case multiplies && value.Type.Scale > to.Scale:
		advice = "a product of decimals has more digits in each epoch, so write a cast around the step's value if the rounding is meant, or make the anchor's value a DOUBLE"
	case to.ID == column.Decimal && to.Width >= widestWordDecimal && to.Scale >= value.Type.Scale:
		return nil
	default:
		advice = fmt.Sprintf("cast the anchor's value to %s to keep them", column.DecimalOf(max(value.Type.Width, widestWordDecimal), value.Type.Scale))
	}
	return []string{fmt.Sprintf("the anchor of %s makes %s of type %s, so the step's values of type %s are cast to that; %s", cte, name, to, value.Type, advice)}
}

// joinsItself reports whether a join has the frontier of a recursion on both sides.
func joinsItself(step *bound.Operator, table int) bool {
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
	_, high, integer := t.IntegerRange()
	switch {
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

package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/varchar"
)

// fused returns a call in a form that saves work by seeing more than one of its functions at once.
func fused(e *Expr) *Expr {
	if _, compares := Mirror(e.Name); compares {
		return NewCall(e.Name, e.Type, thresholded(e.Args[0], e.Args[1]), thresholded(e.Args[1], e.Args[0]))
	}
	if e.Type.ID == column.UBigInt && (e.Is("%") || e.Is("//")) { // as in hash(x) % 100
		if divisor := e.Args[1]; divisor.Is(Cast) && divisor.Args[0].Kind == Constant && fitsUnchanged(divisor.Args[0], column.Of(column.UInteger)) {
			return NewCall(e.Name, e.Type, e.Args[0], NewConstant(divisor.Args[0].Value, e.Type))
		}
	}
	if e.Is("array_extract") && e.Args[0].Is("string_split") { // as split_part is defined
		text, separator := e.Args[0].Args[0], e.Args[0].Args[1]
		if separator.Kind == Constant && separator.Value.Bytes != "" && e.Args[1].Type.ID == column.BigInt {
			return NewCall(varchar.Piece, e.Type, text, separator, e.Args[1])
		}
	}
	return NewCall(e.Name, e.Type, operandsOf(e)...)
}

// thresholded tells a similarity the constant that it is compared with. Any other operand stays as it is.
func thresholded(operand, other *Expr) *Expr {
	name, literal := varchar.Thresholded[operand.Name], other
	if other.Is(Cast) {
		literal = other.Args[0]
	}
	if name == "" || literal.Kind != Constant || literal.Value.Null {
		return operand
	}
	return NewCall(name, operand.Type, append(slices.Clip(operand.Args), other)...)
}

// operandsOf flattens a chain of ||, so that a path is copied once and not at every link.
func operandsOf(e *Expr) []*Expr {
	if e.Name != "||" {
		return e.Args
	}
	var operands []*Expr
	for _, arg := range e.Args {
		if arg.Is(e.Name) && arg.Type.ID == e.Type.ID {
			operands = append(operands, operandsOf(arg)...)
		} else {
			operands = append(operands, arg)
		}
	}
	return operands
}

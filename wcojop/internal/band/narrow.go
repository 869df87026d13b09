package band

import (
	"math"
	"slices"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// A wide DECIMAL or a HUGEINT is a box, but its values mostly fit a word. Then the integers behind them
// can be added, multiplied and compared as BIGINTs. Where that cannot overflow, neither can the wide
// arithmetic, whose types all have 19 digits or more, and both give the same integers.

var bigint = column.Of(column.BigInt)

func isWide(t *column.Type) bool { return t.Layout == column.LayoutInt128 && isNumber(t) }

// narrowWideNumbers rewrites a comparison of wide numbers, or the cast of one to DOUBLE.
func (a *Analyzer) narrowWideNumbers(e *expr.Expr) *expr.Expr {
	_, compares := expr.Mirror(e.Name)
	switch {
	case e.Kind != expr.Call || len(e.Args) == 0 || !isWide(e.Args[0].Type):
	case compares && e.Args[0].Type.Scale == e.Args[1].Type.Scale:
		if left, right := a.narrowed(e.Args[0]), a.narrowed(e.Args[1]); left != nil && right != nil && a.Safe(left) && a.Safe(right) {
			return expr.NewPredicate(e.Name, left, right)
		}
	case e.Is(expr.Cast) && e.Type.ID == column.Double:
		return a.narrowedToDouble(e.Args[0], e.Type)
	}
	return nil
}

// narrowedToDouble divides as the cast does, for integers that a DOUBLE holds exactly.
func (a *Analyzer) narrowedToDouble(number *expr.Expr, double *column.Type) *expr.Expr {
	const exactInDouble, exactPowers = 1 << 53, 22
	integer := a.narrowed(number)
	if integer == nil || number.Type.Scale > exactPowers {
		return nil
	}
	if known := a.extentOf(integer); known == nil || known.low <= -exactInDouble || known.high >= exactInDouble {
		return nil
	}
	divisor := expr.NewConstant(column.Value{Word: column.FloatWord(math.Pow10(number.Type.Scale))}, double)
	return expr.NewCall("/", double, expr.NewCall(expr.Cast, double, integer), divisor)
}

// narrowed returns a BIGINT expression for the integer behind an exact number, or nil.
func (a *Analyzer) narrowed(e *expr.Expr) *expr.Expr {
	isWord := isNumber(e.Type) && ascendsWithWords(e.Type)
	switch {
	case !isWord && !isWide(e.Type) || e.Kind == expr.Constant && e.Value.Null:
		return nil
	case e.Kind == expr.Constant:
		return narrowConstant(wide.Read(e.Type, a.heap.Put(e.Type, e.Value)))
	case e.Kind == expr.Column && isWord:
		return expr.NewColumn(e.Index, bigint)
	case e.Kind == expr.Column:
		return a.narrowOperand(e.Index)
	case isWord || !slices.ContainsFunc([]string{"+", "-", "*", "abs", expr.Cast}, e.Is):
		return nil
	}
	args, scales := make([]*expr.Expr, len(e.Args)), 0
	for i, arg := range e.Args {
		args[i], scales = a.narrowed(arg), scales+arg.Type.Scale
		if args[i] == nil || !e.Is("*") && !e.Is(expr.Cast) && arg.Type.Scale != e.Type.Scale {
			return nil
		}
	}
	switch shift := e.Type.Scale - scales; {
	case !e.Is(expr.Cast) && (!e.Is("*") || shift == 0):
		return expr.NewCall(e.Name, bigint, args...)
	case !e.Is(expr.Cast) || shift < 0:
		return nil
	case shift == 0:
		return args[0]
	default:
		if factor := narrowConstant(wide.Pow10(shift)); factor != nil {
			return expr.NewCall("*", bigint, args[0], factor)
		}
		return nil
	}
}

func narrowConstant(n wide.Int) *expr.Expr {
	word, fits := n.Int64()
	if !fits {
		return nil
	}
	return expr.NewConstant(column.Value{Word: word}, bigint)
}

// narrowOperand returns a further operand that has the values of a wide one as words, or nil if some do not fit.
func (a *Analyzer) narrowOperand(operand int) *expr.Expr {
	c := a.Operands[operand]
	if c.Variable != relation.NoVariable {
		return nil
	}
	boxes := unsafe.SliceData(c.Values.Words)
	words, tried := a.words[boxes]
	if !tried {
		words = relation.Unboxed(a.Run, c.Values)
		a.words[boxes] = words
	}
	if words == nil {
		return nil
	}
	// It is no column of the input, so it has a number that none has.
	narrow := relation.Column{Output: query.Output{Atom: c.Atom, Column: -1 - c.Column}, Type: bigint, Variable: relation.NoVariable}
	narrow.Values = column.Vector{Words: words, Nulls: c.Values.Nulls}
	if !slices.ContainsFunc(a.Operands, narrow.Same) {
		a.Operands = append(a.Operands, narrow)
	}
	return expr.NewColumn(slices.IndexFunc(a.Operands, narrow.Same), bigint)
}

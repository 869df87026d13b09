package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/predicate"
)

// speculativeNode first tries a faster expression that has the same values, but fails on more rows.
// Only the exact one raises errors.
type speculativeNode struct {
	fast, exact lazyNode
	leastRows   int
	backoff     backoff
}

// lazyNode is compiled when it is first needed.
type lazyNode struct {
	compile  func() node
	compiled node
}

func (n *lazyNode) get() node {
	if n.compiled == nil {
		n.compiled = n.compile()
	}
	return n.compiled
}

func (c compiler) speculativeNode(e, faster *Expr, leastRows int) node {
	return &speculativeNode{
		fast: lazyNode{compile: func() node { return c.node(faster) }}, exact: lazyNode{compile: func() node { return c.plainNode(e) }},
		leastRows: leastRows, backoff: backoff{longest: c.limits.LongestPause},
	}
}

func (n *speculativeNode) eval(f *frame) column.Vector {
	if f.count >= n.leastRows && n.backoff.ready() {
		if values, ok := attempt(n.fast.get(), f); ok {
			return values
		}
		n.backoff.fail()
	}
	return n.exact.get().eval(f)
}

// attempt reports whether a node has a value for every row. It passes on the errors that no value causes.
func attempt(n node, f *frame) (values column.Vector, ok bool) {
	err := fault.Catch(func() { values = n.eval(f) })
	if err == nil {
		return values, true
	}
	if class := fault.ClassOf(err); class != fault.InvalidInput && class != fault.OutOfRange && class != fault.Conversion {
		fault.Check(err)
	}
	return values, false
}

// backoff rests a method for longer after each failure.
type backoff struct{ longest, pause, left int }

func (b *backoff) ready() bool {
	if b.left > 0 {
		b.left--
		return false
	}
	return true
}

func (b *backoff) fail() {
	b.pause = min(4*b.pause+4, b.longest)
	b.left = b.pause
}

// blended returns a CASE that computes every branch for every row, which saves taking the rows apart.
func blended(e *Expr) *Expr { return NewCall(predicate.Blend, e.Type, e.Args...) }

// makesBoxes reports whether an expression computes a value whose size its cost does not bound.
func makesBoxes(e *Expr) bool {
	return e.Contains(func(part *Expr) bool { return part.Kind == Call && part.Type.Boxed() })
}

// scaleFree are the calls that compute exactly or fail, whatever the width of their types.
var scaleFree = []string{
	"+", "-", "*", "//", "%", "abs", "round", "floor", "ceil", "trunc", "least", "greatest", "&", "|", "xor", "<<", Case, Coalesce,
	Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Distinct, NotDistinct, In,
}

// narrowType returns the type of one word that has the small values of a HUGEINT or wide DECIMAL, or else t.
func narrowType(t *column.Type) *column.Type {
	const wordDigits = 18
	switch {
	case t.ID == column.HugeInt:
		return column.Of(column.BigInt)
	case t.ID == column.Decimal && t.Boxed() && t.Scale <= wordDigits:
		return column.DecimalOf(wordDigits, t.Scale)
	}
	return t
}

// narrowable reports whether a call has wide numbers, and gives the same with their narrowType unless it fails.
func (e *Expr) narrowable() bool {
	known := e.Kind == Call && slices.Contains(scaleFree, e.Name)
	if e.Is(Cast) { // DuckDB 2.0.0 rounds a HUGEINT to a DOUBLE in a way of its own
		known = kernel.IsExact(e.Args[0].Type) && (kernel.IsExact(e.Type) || e.Type.ID == column.Double && !release.First())
	}
	return known && e.touchesBoxes() && !slices.ContainsFunc(append(TypesOf(e.Args), e.Type), func(t *column.Type) bool { return narrowType(t).Boxed() })
}

// gainsByNarrowing reports whether narrowing saves the boxes between two calls, or a slow kernel.
func (e *Expr) gainsByNarrowing() bool {
	return e.narrowable() && (slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type.Boxed() && arg.narrowable() && arg.readsColumns() }) ||
		!e.Is(Cast) && !e.isControl() && e.ownCost() > boxedCost)
}

// narrowed returns e in its narrowType. DuckDB widens decimals at each step, but their values seldom need it.
func (e *Expr) narrowed() *Expr {
	if !e.narrowable() {
		return NewCast(e, narrowType(e.Type))
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if arg.Type.Boxed() {
			args[i] = arg.narrowed()
		}
	}
	if e.Is(Cast) {
		return NewCast(args[0], narrowType(e.Type))
	}
	return NewCall(e.Name, narrowType(e.Type), args...)
}

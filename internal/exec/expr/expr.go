// Package expr holds the expressions that quiver computes itself: an immutable tree that planners
// inspect and rewrite, and a vectorized evaluator of it.
//
// The tree comes from DuckDB's binder, so every cast and collation is explicit in it and the
// arguments of a call already have the types of its overload.
package expr

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// Expr is one node of an expression. It is never changed once built.
type Expr struct {
	Kind Kind
	Type *column.Type
	// Name is the function of a Call.
	Name string
	Args []*Expr
	// Index is the position of a Column, or the number of parameters of a Lambda.
	Index int
	// Value belongs to a Constant.
	Value column.Value
	// Body belongs to a Lambda. Its columns are the parameters, last one first, and then the
	// captured values, which are the last arguments of the call that takes the lambda.
	Body *Expr
}

// Kind is the form of an Expr.
type Kind uint8

// The kinds.
const (
	Column Kind = iota
	Constant
	Call
	Lambda
)

// The names of calls that SQL spells as syntax. Any other call has DuckDB's name of the function.
const (
	And            = "AND"
	Or             = "OR"
	Not            = "NOT"
	IsNull         = "IS NULL"
	IsNotNull      = "IS NOT NULL"
	Equal          = "="
	NotEqual       = "<>"
	Less           = "<"
	LessOrEqual    = "<="
	Greater        = ">"
	GreaterOrEqual = ">="
	Distinct       = "IS DISTINCT FROM"
	NotDistinct    = "IS NOT DISTINCT FROM"
	In             = "IN"   // the value, then the candidates
	Case           = "CASE" // pairs of condition and result, then the ELSE
	Coalesce       = "COALESCE"
	Try            = "TRY"
	Cast           = "CAST"
	TryCast        = "TRY_CAST"
)

var boolean = column.Of(column.Boolean)

// NewColumn returns a reference to a column of the batch.
func NewColumn(index int, t *column.Type) *Expr { return &Expr{Kind: Column, Type: t, Index: index} }

// NewConstant returns a constant.
func NewConstant(value column.Value, t *column.Type) *Expr {
	return &Expr{Kind: Constant, Type: t, Value: value}
}

// NewNull returns the NULL of a type.
func NewNull(t *column.Type) *Expr { return NewConstant(column.Value{Null: true}, t) }

// NewBool returns TRUE or FALSE.
func NewBool(truth bool) *Expr {
	return NewConstant(column.Value{Word: column.BoolWord(truth)}, boolean)
}

// NewCall returns a call whose arguments already have the types of the overload.
func NewCall(name string, result *column.Type, args ...*Expr) *Expr {
	return &Expr{Kind: Call, Type: result, Name: name, Args: args}
}

// NewPredicate returns a call that yields a BOOLEAN, such as a comparison.
func NewPredicate(name string, args ...*Expr) *Expr { return NewCall(name, boolean, args...) }

// AllOf returns the conjunction of conditions, which is TRUE if there are none.
func AllOf(conditions ...*Expr) *Expr {
	switch len(conditions) {
	case 0:
		return NewBool(true)
	case 1:
		return conditions[0]
	}
	return NewPredicate(And, conditions...)
}

// Mirror returns the comparison that holds of swapped operands, and whether name is a comparison.
func Mirror(name string) (string, bool) {
	switch name {
	case Less:
		return Greater, true
	case LessOrEqual:
		return GreaterOrEqual, true
	case Greater:
		return Less, true
	case GreaterOrEqual:
		return LessOrEqual, true
	case Equal, NotEqual, Distinct, NotDistinct:
		return name, true
	}
	return "", false
}

// Is reports whether e is a call of the named function.
func (e *Expr) Is(name string) bool { return e.Kind == Call && e.Name == name }

// Same reports whether two trees are alike in every node.
func (e *Expr) Same(other *Expr) bool {
	if e == other || e == nil || other == nil {
		return e == other
	}
	return e.Kind == other.Kind && e.Name == other.Name && e.Index == other.Index && e.Type.Equal(other.Type) &&
		e.Value.Same(other.Value) && e.Body.Same(other.Body) && slices.EqualFunc(e.Args, other.Args, (*Expr).Same)
}

// Conjuncts returns the conditions that must all hold for e to hold, in order.
func (e *Expr) Conjuncts() []*Expr {
	if !e.Is(And) {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Walk visits e and then its arguments. It does not enter the body of a lambda.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Contains reports whether a node that Walk visits passes a test.
func (e *Expr) Contains(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Contains(test) })
}

// Columns returns the positions that e reads, in ascending order.
func (e *Expr) Columns() []int {
	var positions []int
	e.Walk(func(node *Expr) {
		if node.Kind == Column {
			positions = append(positions, node.Index)
		}
	})
	slices.Sort(positions)
	return slices.Compact(positions)
}

// Rewrite returns e with each outermost node replaced for which replace does not return nil.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if replacement := replace(e); replacement != nil {
		return replacement
	}
	if len(e.Args) == 0 {
		return e
	}
	rewritten := *e
	rewritten.Args = make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		rewritten.Args[i] = arg.Rewrite(replace)
	}
	return &rewritten
}

// Substitute returns e with columns[i] in the place of column i.
func (e *Expr) Substitute(columns []*Expr) *Expr {
	return e.Rewrite(func(node *Expr) *Expr {
		if node.Kind != Column {
			return nil
		}
		return columns[node.Index]
	})
}

// Remap returns e with its columns moved.
func (e *Expr) Remap(position func(int) int) *Expr {
	return e.Rewrite(func(node *Expr) *Expr {
		if node.Kind != Column {
			return nil
		}
		return NewColumn(position(node.Index), node.Type)
	})
}

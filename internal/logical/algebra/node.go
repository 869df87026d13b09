package algebra

import (
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/window"
)

// Node is an operator of the algebra.
type Node interface {
	// Children returns the places of the node's inputs.
	Children() []*Node
	// Reads returns the columns that the node itself uses.
	Reads() Set
	// Outputs returns the columns that the nodes above may use.
	Outputs() Set
}

// Unary is the input of a node that has one.
type Unary struct{ Input Node }

// Children implements Node.
func (u *Unary) Children() []*Node { return []*Node{&u.Input} }

// Outputs implements Node, for those that add no column.
func (u *Unary) Outputs() Set { return u.Input.Outputs() }

// Scan reads a source.
type Scan struct {
	Source Source
	// Columns has a number, or None, for each column of the source.
	Columns []int
}

// Children implements Node.
func (*Scan) Children() []*Node { return nil }

// Reads implements Node.
func (*Scan) Reads() Set { return nil }

// Outputs implements Node.
func (s *Scan) Outputs() Set { return SetOf(s.Columns...) }

// Positions returns those of the source's columns that the scan reads.
func (s *Scan) Positions() Set {
	var positions Set
	for position, col := range s.Columns {
		if col != None {
			positions = append(positions, position)
		}
	}
	return positions
}

// Filter keeps the rows that meet all conditions, which it tests in order.
type Filter struct {
	Unary
	Conditions []*expr.Expr
}

// Where returns the rows of input that meet the conditions.
func Where(input Node, conditions ...*expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Unary{input}, conditions}
}

// Reads implements Node.
func (f *Filter) Reads() Set { return ColumnsOf(f.Conditions...) }

// ColumnsOf returns the columns that expressions read.
func ColumnsOf(expressions ...*expr.Expr) Set {
	var cols []int
	for _, e := range expressions {
		cols = append(cols, e.Columns()...)
	}
	return SetOf(cols...)
}

// Definition gives a column its value.
type Definition struct {
	Column int
	Value  *expr.Expr
}

func readBy(definitions []Definition) Set {
	values := make([]*expr.Expr, len(definitions))
	for i, d := range definitions {
		values[i] = d.Value
	}
	return ColumnsOf(values...)
}

// DefinedBy returns the columns of definitions.
func DefinedBy(definitions []Definition) Set {
	cols := make([]int, len(definitions))
	for i, d := range definitions {
		cols[i] = d.Column
	}
	return SetOf(cols...)
}

// Project adds columns, none of which reads another. Even with none it marks the edge of a
// subquery, which a condition that can fail must not cross.
type Project struct {
	Unary
	Definitions []Definition
}

// Extend returns input with more columns.
func Extend(input Node, definitions ...Definition) Node {
	if len(definitions) == 0 {
		return input
	}
	return &Project{Unary{input}, definitions}
}

// Reads implements Node.
func (p *Project) Reads() Set { return readBy(p.Definitions) }

// Outputs implements Node.
func (p *Project) Outputs() Set { return p.Input.Outputs().With(DefinedBy(p.Definitions)...) }

// Call is an aggregate over columns.
type Call struct {
	Column    int
	Function  *agg.Function
	Arguments []int
	// Filter is None, or a column that says which rows count.
	Filter   int
	Distinct bool
}

// Aggregate returns a row for each value of Keys, and with no keys always one.
type Aggregate struct {
	Unary
	Keys []int
	// Carried are the columns that pass from the first row of each group.
	Carried Set
	Calls   []Call
}

// Reads implements Node.
func (a *Aggregate) Reads() Set {
	cols := a.Carried.With(a.Keys...)
	for _, call := range a.Calls {
		cols = cols.With(call.Arguments...).With(call.Filter)
	}
	return cols
}

// Outputs implements Node.
func (a *Aggregate) Outputs() Set {
	cols := a.Carried
	for _, call := range a.Calls {
		cols = cols.With(call.Column)
	}
	return cols
}

// Order is a term of an ORDER BY.
type Order struct {
	Column                 int
	Descending, NullsFirst bool
}

// Sort orders rows.
type Sort struct {
	Unary
	Orders []Order
}

// Reads implements Node.
func (s *Sort) Reads() Set {
	var cols Set
	for _, order := range s.Orders {
		cols = cols.With(order.Column)
	}
	return cols
}

// Limit keeps up to Count rows after the first Offset.
type Limit struct {
	Unary
	Count, Offset int
}

// Reads implements Node.
func (*Limit) Reads() Set { return nil }

// Union returns the rows of all its branches.
type Union struct {
	Branches []Branch
	Columns  []int
}

// Children implements Node.
func (u *Union) Children() []*Node {
	children := make([]*Node, len(u.Branches))
	for i := range u.Branches {
		children[i] = &u.Branches[i].Node
	}
	return children
}

// Reads implements Node.
func (u *Union) Reads() Set {
	var cols []int
	for _, branch := range u.Branches {
		cols = append(cols, branch.Columns...)
	}
	return SetOf(cols...)
}

// Outputs implements Node.
func (u *Union) Outputs() Set { return SetOf(u.Columns...) }

// Unnest repeats each row for the items of its lists, side by side; shorter ones give NULL.
type Unnest struct {
	Unary
	Lists, Items []int
	// Ordinal is None, or a column that counts the items of a row from 1.
	Ordinal int
}

// Reads implements Node.
func (u *Unnest) Reads() Set { return SetOf(u.Lists...) }

// Outputs implements Node.
func (u *Unnest) Outputs() Set { return u.Input.Outputs().With(u.Items...).With(u.Ordinal) }

// Window adds the results of window functions.
type Window struct {
	Unary
	Calls []WindowCall
}

// WindowCall is a window function, with a column for each of its inputs.
type WindowCall struct {
	Column   int
	Function *window.Function
	Inputs   []int
}

// Reads implements Node.
func (w *Window) Reads() Set {
	var cols Set
	for _, call := range w.Calls {
		cols = cols.With(call.Inputs...)
	}
	return cols
}

// Outputs implements Node.
func (w *Window) Outputs() Set {
	cols := w.Input.Outputs()
	for _, call := range w.Calls {
		cols = cols.With(call.Column)
	}
	return cols
}

// Needs returns the columns that a child must supply if those in wanted are to leave its parent.
func Needs(parent, child Node, wanted Set) Set {
	return wanted.With(parent.Reads()...).Within(child.Outputs())
}

// Package algebra is the relational algebra in which a recursion is written.
//
// Every column of a plan has one number, which it keeps from the node that makes it up to its last
// use. Moving a node therefore never renumbers anything, and an executor needs no copy to pass a
// column along.
package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// None stands for a column that is absent, or that nothing reads.
const None = -1

// Plan is one recursive CTE.
type Plan struct {
	Root *Recursion
	// Summary, unless nil, is a query over the result of Root whose rows the plan returns instead.
	Summary *Shared
	// Unread are positions in the plan's rows whose values nothing outside the plan reads.
	Unread Set
	// Unordered says that what is outside the plan reads all its rows, and takes them in any order.
	Unordered bool
	// Top is nil unless what is outside the plan reads only the first of its rows in some order.
	Top *Top
	// CountsEpochs says that the number of epochs is limited, and so must be what DuckDB's would be.
	CountsEpochs bool
	// Columns describes each column by its number.
	Columns []column.Field
	Inputs  []*Input
	// Defined lists the sources that the plan computes, each after those that it reads.
	Defined []Source

	// Schedule and Rewrites, which names the rules that were applied, are set by the optimizer.
	Schedule Schedule
	Rewrites []string
	// Written is nil unless the statistics of the inputs may lead to a better plan. Then it is the plan
	// before optimization.
	Written *Plan
}

// Top is an ORDER BY with a LIMIT. Order is its first term.
type Top struct {
	Order Order
	Rows  int
}

// Returned returns the columns of the plan's rows.
func (p *Plan) Returned() []int {
	if p.Summary != nil {
		return p.Summary.Query.Columns
	}
	return p.Root.Result
}

// NewColumn numbers a new column.
func (p *Plan) NewColumn(name string, t *column.Type) int {
	p.Columns = append(p.Columns, column.Field{Name: name, Type: t})
	return len(p.Columns) - 1
}

// Ref returns a column as an expression.
func (p *Plan) Ref(col int) *expr.Expr { return expr.NewColumn(col, p.Columns[col].Type) }

// Types returns the types of columns.
func (p *Plan) Types(cols []int) []*column.Type {
	types := make([]*column.Type, len(cols))
	for i, col := range cols {
		types[i] = p.Columns[col].Type
	}
	return types
}

// Define returns a column with the value of e. Unless e is a column, it is added to definitions.
func (p *Plan) Define(definitions *[]Definition, e *expr.Expr) int {
	if e.Kind == expr.Column {
		return e.Index
	}
	if at := slices.IndexFunc(*definitions, func(d Definition) bool { return d.Value.Same(e) }); at >= 0 {
		return (*definitions)[at].Column
	}
	col := p.NewColumn("", e.Type)
	*definitions = append(*definitions, Definition{col, e})
	return col
}

// Source is stored rows: an *Input, a *Shared, a *Recursion, its Frontier or Recurring, or OneRow.
type Source interface{ source() }

// Input is rows that the host feeds once.
type Input struct {
	Name string
	// Fed are the positions of the columns that are read, in the order in which the host feeds them.
	Fed Set
	// Single says that the input is known to have at most one row.
	Single bool
	// Pinned says that the input is expected to be a pin, which keeps its indexes.
	Pinned bool
}

// PinnedScan returns n if it is the scan of a Pinned input, and otherwise nil.
func PinnedScan(n Node) *Scan {
	if scan, isScan := n.(*Scan); isScan {
		if input, isInput := scan.Source.(*Input); isInput && input.Pinned {
			return scan
		}
	}
	return nil
}

// Shared is a query that is computed once for all its readers.
type Shared struct {
	Name string
	// A column of Query that no reader uses is None.
	Query Branch
}

// Frontier is the rows that the last epoch of a recursion passed on.
type Frontier struct{ Of *Recursion }

// Recurring is the result of a recursion as it stood before the present epoch.
type Recurring struct{ Of *Recursion }

// OneRow is a row with no columns.
type OneRow struct{}

// Recursion is a recursive CTE. As a Source it is the finished result.
type Recursion struct {
	Name         string
	Anchor, Step Branch
	// All tells UNION ALL from UNION.
	All bool
	// Candidate names the columns of a row of the anchor or the step.
	Candidate []int
	// Result gives each column of the result: one of Candidate, or the column of a payload.
	Result []int
	// Key is nil without USING KEY.
	Key *Key
}

// Key is the USING KEY clause of a recursion.
type Key struct {
	// Prepare computes, from a candidate, the collated keys and the arguments of the payloads.
	Prepare  []Definition
	Columns  []int
	Payloads []Call
	// Differs tells, for each payload, whether its values in the columns 0 and 1 are distinct.
	Differs []*expr.Expr
}

func (*Input) source()     {}
func (*Shared) source()    {}
func (*Recursion) source() {}
func (Frontier) source()   {}
func (Recurring) source()  {}
func (OneRow) source()     {}

// Stable reports whether a column of the result keeps its value once its row exists.
func (r *Recursion) Stable(position int) bool { return r.Result[position] == r.Candidate[position] }

// Branch is a query with its columns in order.
type Branch struct {
	Node    Node
	Columns []int
}

// Branches returns the queries that define a source.
func Branches(source Source) []*Branch {
	switch source := source.(type) {
	case *Shared:
		return []*Branch{&source.Query}
	case *Recursion:
		return []*Branch{&source.Anchor, &source.Step}
	}
	return nil
}

// RecursionOf returns the recursion whose rows a source has, finished or not, or nil.
func RecursionOf(source Source) *Recursion {
	switch source := source.(type) {
	case *Recursion:
		return source
	case Frontier:
		return source.Of
	case Recurring:
		return source.Of
	}
	return nil
}

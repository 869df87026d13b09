package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// What several rules need to read and change a plan.

var bigint = column.Of(column.BigInt)

func (w *rewriter) frontier() algebra.Source { return algebra.Frontier{Of: w.Root} }

// readings returns the summary's readings of the root.
func (w *rewriter) readings() []*algebra.Scan {
	if w.Summary == nil {
		return nil
	}
	return algebra.ScansOf(w.Summary.Query.Node, w.Root)
}

// outerConditions returns the conditions that a row of the root must meet to be read, over the columns of
// its result. None of them can fail.
func (w *rewriter) outerConditions() []*expr.Expr {
	readings := w.readings()
	if len(readings) != 1 {
		return nil
	}
	return algebra.Renamed(slices.DeleteFunc(w.ConditionsOn(readings[0]), w.facts.MayFail), readings[0].Columns, w.Root.Result)
}

// identical reports whether equal values of a column are the same, so that one can stand for another.
func (w *rewriter) identical(col int) bool {
	t := w.Columns[col].Type
	return t.Exact() && !t.Opaque()
}

// live returns the positions of the root's columns, but for those that are NULL in every row and that nothing reads.
func (w *rewriter) live() algebra.Set {
	isNull := func(col int) bool {
		value := w.facts.Definition(col)
		return value != nil && value.Kind == expr.Constant && value.Value.Null
	}
	var positions algebra.Set
	for _, scan := range w.scansOfRoot() {
		positions = positions.With(scan.Positions()...)
	}
	for position, col := range w.Root.Step.Columns {
		if !isNull(col) || !isNull(w.Root.Anchor.Columns[position]) {
			positions = positions.With(position)
		}
	}
	return positions
}

// allIdentical is identical for columns of the root. Floats are, unless they may be -0.0 or NaN.
func (w *rewriter) allIdentical(positions []int) bool {
	return !slices.ContainsFunc(positions, func(position int) bool {
		col := w.Root.Candidate[position]
		return !w.identical(col) && (!w.Columns[col].Type.Floating() || !w.facts.Positive(w.Root, position))
	})
}

// call returns an aggregate that is known to exist, with a new column for its result.
func (w *rewriter) call(name string, result *column.Type, arguments ...int) algebra.Call {
	function, err := agg.Bind(name, w.Types(arguments), result)
	fault.Check(err)
	return algebra.Call{Column: w.NewColumn("", result), Function: function, Arguments: arguments, Filter: algebra.None}
}

func integer(value int64, t *column.Type) *expr.Expr {
	return expr.NewCast(expr.NewConstant(column.Value{Word: value}, bigint), t)
}

// define adds a definition of a new column, which it returns.
func (w *rewriter) define(definitions *[]algebra.Definition, e *expr.Expr) int {
	*definitions = append(*definitions, algebra.Definition{Column: w.NewColumn("", e.Type), Value: e})
	return (*definitions)[len(*definitions)-1].Column
}

// twins returns new columns with the names and types of others.
func (w *rewriter) twins(cols []int) []int {
	twins := make([]int, len(cols))
	for i, col := range cols {
		twins[i] = w.NewColumn(w.Columns[col].Name, w.Columns[col].Type)
	}
	return twins
}

// scan returns a new reading of a source whose columns are like the given ones.
func (w *rewriter) scan(source algebra.Source, like []int) *algebra.Scan {
	return &algebra.Scan{Source: source, Columns: w.twins(like)}
}

// defineBefore adds sources to the plan ahead of one that will read them.
func (w *rewriter) defineBefore(reader algebra.Source, sources ...algebra.Source) {
	w.Defined = slices.Insert(w.Defined, slices.Index(w.Defined, reader), sources...)
}

// where returns the rows of a query that meet conditions over other columns, which stand for its own.
func where(b algebra.Branch, conditions []*expr.Expr, over []int) algebra.Branch {
	return algebra.Branch{Node: algebra.Where(b.Node, algebra.Renamed(conditions, over, b.Columns)...), Columns: b.Columns}
}

// scansOfRoot returns the readings of the root's frontier and of its result.
func (w *rewriter) scansOfRoot() []*algebra.Scan {
	return slices.Concat(algebra.ScansOf(w.Root.Step.Node, w.frontier()), w.readings())
}

// keepColumns leaves a root without a key only the columns at some positions. Nothing may read the others.
func (w *rewriter) keepColumns(positions []int) {
	r := w.Root
	for _, scan := range w.scansOfRoot() {
		scan.Columns = algebra.Pick(scan.Columns, positions)
	}
	r.Candidate, r.Result = algebra.Pick(r.Candidate, positions), algebra.Pick(r.Result, positions)
	r.Anchor.Columns, r.Step.Columns = algebra.Pick(r.Anchor.Columns, positions), algebra.Pick(r.Step.Columns, positions)
}

// addPassenger gives a root without a key one more column, which the step passes on. The step goes row by row.
func (w *rewriter) addPassenger(name string, start *expr.Expr) (position int) {
	r := w.Root
	position = len(r.Candidate)
	var definitions []algebra.Definition
	r.Anchor.Columns = append(slices.Clip(r.Anchor.Columns), w.define(&definitions, start))
	r.Anchor.Node = algebra.Extend(r.Anchor.Node, definitions...)
	r.Candidate = append(slices.Clip(r.Candidate), w.NewColumn(name, start.Type))
	r.Result = r.Candidate
	for _, scan := range w.scansOfRoot() {
		scan.Columns = append(slices.Clip(scan.Columns), w.NewColumn(name, start.Type))
	}
	r.Step.Columns = append(slices.Clip(r.Step.Columns), w.carry(r.Step.Node, w.frontier(), position))
	return position
}

// carry returns the column in which a query that goes row by row has its source's value at a position.
func (w *rewriter) carry(n algebra.Node, source algebra.Source, position int) int {
	switch n := n.(type) {
	case *algebra.Scan:
		return n.Columns[position]
	case *algebra.Union:
		var col int
		for i, branch := range n.Branches {
			col = w.carry(branch.Node, source, position)
			n.Branches[i].Columns = append(slices.Clip(branch.Columns), col)
		}
		n.Columns = append(slices.Clip(n.Columns), w.twins([]int{col})...)
		return n.Columns[len(n.Columns)-1]
	}
	children := n.Children()
	at := slices.IndexFunc(children, func(child *algebra.Node) bool { return len(algebra.ScansOf(*child, source)) > 0 })
	return w.carry(*children[at], source, position)
}

// readBy returns the columns that the nodes of a query read.
func readBy(n algebra.Node) algebra.Set {
	var read algebra.Set
	algebra.Walk(n, func(n algebra.Node) { read = read.With(n.Reads()...) })
	return read
}

// resolved returns e over columns that no projection below n defines, or nil if that is too large.
func resolved(e *expr.Expr, n algebra.Node) *expr.Expr {
	for e != nil {
		switch top := n.(type) {
		case *algebra.Project:
			e, n = algebra.Inlined(e, top.Definitions), top.Input
		case *algebra.Filter:
			n = top.Input
		default:
			return e
		}
	}
	return nil
}

func without(cols []int, position int) []int {
	return slices.Delete(slices.Clone(cols), position, position+1)
}

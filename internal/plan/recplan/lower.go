package recplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

var bigint = column.Of(column.BigInt)

// lowering turns DuckDB's bound plan, whose columns are positions, into the algebra.
type lowering struct {
	*recursion
	plan *algebra.Plan
	// root is the recursive CTE, and names are those of its columns.
	root  *bound.Operator
	names []string
	// parts has the part behind each input of the plan.
	parts []*part
	// inlined has the joins of correlated subqueries that were lowered ahead of their turn.
	inlined map[*bound.Operator]algebra.Branch
	// outerRows are the readings by which correlated subqueries are joined back to their outer rows.
	outerRows []*algebra.Scan
	// readers returns a new reading of each CTE in scope, by DuckDB's number for it.
	readers map[int]func(ref *bound.Operator) algebra.Branch
}

func newLowering(r *recursion) *lowering {
	return &lowering{recursion: r, plan: &algebra.Plan{}, inlined: map[*bound.Operator]algebra.Branch{}, readers: map[int]func(*bound.Operator) algebra.Branch{}}
}

// lower returns the node of an operator, with the column at each of its positions.
func (l *lowering) lower(o *bound.Operator) algebra.Branch {
	b := l.lowerWhole(o)
	if o.Kept != nil {
		b.Columns = algebra.Pick(b.Columns, o.Kept)
	}
	return b
}

func (l *lowering) lowerWhole(o *bound.Operator) algebra.Branch {
	switch o.Kind {
	case bound.Get:
		return l.tableFunction(o)
	case bound.DummyScan:
		return l.nulls(o.Types)
	case bound.EmptyResult:
		b := l.nulls(o.Types)
		return algebra.Branch{Node: algebra.Where(b.Node, expr.NewBool(false)), Columns: b.Columns}
	case bound.CTERef:
		if read := l.readers[o.Table]; read != nil {
			return read(o)
		}
	case bound.CTE:
		if c, lowerJoin := l.inlinable(o); lowerJoin != nil {
			l.inlineSubquery(c, lowerJoin)
		} else {
			l.readers[o.Table] = l.defineCTE(o)
		}
		return l.lower(o.Children[1])
	case bound.RecursiveCTE:
		return l.finished(o)
	case bound.Join:
		return l.join(o)
	case bound.Union:
		branches := make([]algebra.Branch, len(o.Children))
		for i, child := range o.Children {
			branches[i] = l.lower(child)
		}
		return l.union(branches)
	case bound.Except, bound.Intersect:
		return l.setOperation(o)
	default:
		if len(o.Children) == 1 {
			return l.lowerUnary(o, l.lower(o.Children[0]))
		}
	}
	return unknown(o)
}

func unknown(o *bound.Operator) algebra.Branch {
	fault.Refuse("the step has an operator that quiver lacks: %s", strings.ReplaceAll(strings.TrimPrefix(string(o.Kind), "LOGICAL_"), "_", " "))
	return algebra.Branch{}
}

func (l *lowering) lowerUnary(o *bound.Operator, in algebra.Branch) algebra.Branch {
	switch o.Kind {
	case bound.Projection:
		return l.project(in, o.Expressions)
	case bound.Filter:
		return algebra.Branch{Node: algebra.Where(in.Node, l.over(in.Columns, o.Expressions...)...), Columns: in.Columns}
	case bound.Values:
		return l.values(in, o.Rows)
	case bound.GroupBy:
		return l.groupBy(o, in)
	case bound.Distinct:
		l.sort(&in, o.Orders)
		keys := l.compute(&in, o.Keys...)
		distinct := &algebra.Aggregate{Unary: algebra.Unary{Input: in.Node}, Keys: keys, Carried: algebra.SetOf(in.Columns...)}
		return algebra.Branch{Node: distinct, Columns: in.Columns}
	case bound.OrderBy:
		l.sort(&in, o.Orders)
		return in
	case bound.Limit:
		return l.limit(o, in)
	case bound.Window:
		return l.window(o, in)
	case bound.Unnest:
		items, _ := l.unnest(&in, o.Expressions, false)
		return algebra.Branch{Node: in.Node, Columns: slices.Concat(in.Columns, items)}
	default:
		return unknown(o)
	}
}

// over returns expressions over positions as expressions over the columns at those positions.
func (l *lowering) over(columns []int, expressions ...*expr.Expr) []*expr.Expr {
	mapped := make([]*expr.Expr, len(expressions))
	for i, e := range expressions {
		mapped[i] = e.Folded(l.resolver.Host.Setting).Remap(func(position int) int { return columns[position] })
	}
	return mapped
}

// compute extends the node of a branch with columns for the expressions, and returns these.
func (l *lowering) compute(b *algebra.Branch, expressions ...*expr.Expr) []int {
	var definitions []algebra.Definition
	columns := make([]int, len(expressions))
	for i, e := range l.over(b.Columns, expressions...) {
		columns[i] = l.plan.Define(&definitions, e)
	}
	b.Node = algebra.Extend(b.Node, definitions...)
	return columns
}

func (l *lowering) project(in algebra.Branch, expressions []*expr.Expr) algebra.Branch {
	input := in.Node
	in.Columns = l.compute(&in, expressions...)
	if in.Node == input {
		in.Node = &algebra.Project{Unary: algebra.Unary{Input: input}}
	}
	return in
}

// nulls returns one row of NULLs.
func (l *lowering) nulls(types []*column.Type) algebra.Branch {
	values := make([]*expr.Expr, len(types))
	for i, t := range types {
		values[i] = expr.NewNull(t)
	}
	return l.project(algebra.Branch{Node: &algebra.Scan{Source: algebra.OneRow{}}}, values)
}

func (l *lowering) newColumns(names []string, types []*column.Type) []int {
	columns := make([]int, len(types))
	for i, t := range types {
		name := ""
		if i < len(names) {
			name = names[i]
		}
		columns[i] = l.plan.NewColumn(name, t)
	}
	return columns
}

// copies returns new columns of the same names and types.
func (l *lowering) copies(columns []int) []int {
	copies := make([]int, len(columns))
	for i, col := range columns {
		copies[i] = l.plan.NewColumn(l.plan.Columns[col].Name, l.plan.Columns[col].Type)
	}
	return copies
}

func (l *lowering) scan(source algebra.Source, names []string, types []*column.Type) algebra.Branch {
	columns := l.newColumns(names, types)
	return algebra.Branch{Node: &algebra.Scan{Source: source, Columns: slices.Clone(columns)}, Columns: columns}
}

// store returns a reading of a new source that has the rows of b, under the columns of b.
func (l *lowering) store(name string, b algebra.Branch) *algebra.Scan {
	shared := &algebra.Shared{Name: name, Query: algebra.Branch{Node: b.Node, Columns: slices.Clone(b.Columns)}}
	l.plan.Defined = append(l.plan.Defined, shared)
	return &algebra.Scan{Source: shared, Columns: b.Columns}
}

// share returns a function that gives a new reading of b each time, all from one computation.
func (l *lowering) share(name string, b algebra.Branch) func() algebra.Branch {
	node := b.Node
	for project, ok := node.(*algebra.Project); ok && len(project.Definitions) == 0; project, ok = node.(*algebra.Project) {
		node = project.Input
	}
	stored, isStored := node.(*algebra.Scan)
	if !isStored {
		stored = l.store(name, b)
	}
	return func() algebra.Branch {
		scan := &algebra.Scan{Source: stored.Source, Columns: l.copies(stored.Columns)}
		columns := make([]int, len(b.Columns))
		for i, col := range b.Columns {
			columns[i] = scan.Columns[slices.Index(stored.Columns, col)]
		}
		return algebra.Branch{Node: scan, Columns: columns}
	}
}

func (l *lowering) defineCTE(o *bound.Operator) func(*bound.Operator) algebra.Branch {
	if readings(o.Children[1], o) <= 1 {
		return func(*bound.Operator) algebra.Branch { return l.lower(o.Children[0]) }
	}
	if c, _ := correlationOf(o); c.runsRecursion() {
		return l.defineOuterRows(c)
	}
	read := l.share(o.Name, l.lower(o.Children[0]))
	return func(*bound.Operator) algebra.Branch { return read() }
}

func (l *lowering) union(branches []algebra.Branch) algebra.Branch {
	columns := l.copies(branches[0].Columns)
	return algebra.Branch{Node: &algebra.Union{Branches: branches, Columns: columns}, Columns: columns}
}

func (l *lowering) values(in algebra.Branch, rows [][]*expr.Expr) algebra.Branch {
	if len(rows) == 1 {
		return l.project(in, rows[0])
	}
	read := l.share("the input of VALUES", in)
	branches := make([]algebra.Branch, len(rows))
	for i, row := range rows {
		branches[i] = l.project(read(), row)
	}
	return l.union(branches)
}

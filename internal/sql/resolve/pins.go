package resolve

import (
	"cmp"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// Pinned returns the pin whose rows a table reference or a query has, or nil. It sees through the views,
// CTEs and subqueries that only pick and rename columns. It asks nothing in a database without pins.
func (s *Resolver) Pinned(node *ast.Node) *pin.Input {
	if !s.Host.HasPins() {
		return nil
	}
	in, _ := s.tracePin(node)
	return in
}

// tracePin also returns the names of the node's columns.
func (s *Resolver) tracePin(node *ast.Node) (in *pin.Input, names []string) {
	reference, isCTE := s.references[node]
	switch {
	case node.Sample() != nil:
	case s.IsLeaf(node):
		if in = s.pinOfLeaf(s.leaves[node]); in != nil {
			names = s.leaves[node].rowType.Names()
		}
	case isCTE && !reference.CTE.Recursive():
		in, names = s.tracePin(reference.CTE.Query())
		copy(names, reference.CTE.Columns())
	case node.IsTable(ast.TableSubquery):
		in, names = s.tracePin(node.Subquery())
	case onlyPicks(node):
		return s.traceSelect(node)
	}
	copy(names, node.ColumnAliases())
	return in, names
}

// onlyPicks reports whether a query is a SELECT with no clause but FROM and WITH.
func onlyPicks(query *ast.Node) bool {
	return query.Type() == ast.QuerySelect && query.Where() == nil && !query.HasGroupBy() && query.Having() == nil &&
		query.Qualify() == nil && len(query.Modifiers()) == 0
}

func (s *Resolver) traceSelect(query *ast.Node) (in *pin.Input, names []string) {
	below, available := s.tracePin(query.From())
	// DuckDB numbers a name that is there twice.
	if distinct := slices.Compact(slices.Sorted(slices.Values(foldAll(slices.Clone(available))))); below == nil || len(distinct) < len(available) {
		return nil, nil
	}
	var positions []int
	for _, item := range query.SelectList() {
		path := item.ColumnPath()
		if len(path) == 2 && ast.SameName(path[0], Alias(query.From())) {
			path = path[1:]
		}
		found := len(positions)
		for position, name := range available {
			if isPlainStar(item) || len(path) == 1 && ast.SameName(path[0], name) {
				positions, names = append(positions, position), append(names, cmp.Or(item.Alias(), name))
			}
		}
		if len(positions) == found {
			return nil, nil
		}
	}
	return below.Pick(positions), names
}

func isPlainStar(item *ast.Node) bool {
	return item.Class() == ast.ClassStar && !item.IsColumns() && item.StarTable() == "" && item.StarPattern() == nil &&
		item.Alias() == "" && len(item.Excluded())+len(item.Replacements())+len(item.Renamings()) == 0
}

// callsPinned reports whether a table reference is spelled like a call of quiver_pinned.
func callsPinned(table *ast.Node) bool {
	return table.IsTable(ast.TableCall) && !table.HasOrdinality() && slices.EqualFunc(table.Function().Path(), []string{binder.PinMacro}, ast.SameName)
}

// pinOfLeaf reads the plan of a leaf, which says what its name stands for.
func (s *Resolver) pinOfLeaf(l *leaf) *pin.Input {
	if l.pinKnown {
		return l.pin
	}
	l.pinKnown = true
	if kind := s.origin(l).kind; kind != fromCatalog && kind != fromMacro {
		return nil
	}
	answer, err := s.Ask(binder.PlanApart, s.probeApart(l))()
	if err != nil {
		return nil
	}
	in, _, _ := s.pinOfPlan(answer.Plan)
	if in == nil || !slices.EqualFunc(in.Columns, l.rowType.Columns, func(col int, c binder.Column) bool { return c.Type.Equal(in.Table.Types[col]) }) {
		return nil
	}
	// This also checks that the plan means the same where the call stands.
	if s.leafRepeats(l)() == nil {
		l.pin = in
	}
	return l.pin
}

// pinOfPlan returns nil unless a plan only projects the columns of a pin. It also returns all the pin's
// columns, and the number of projections.
func (s *Resolver) pinOfPlan(plan *ast.Node) (in *pin.Input, all *binder.RowType, projections int) {
	bottom := plan
	for len(bottom.Children()) == 1 {
		bottom = bottom.Children()[0]
	}
	if !bottom.IsPlanScan() || bound.FunctionName(bottom) != binder.PinFunction {
		return nil, nil, 0
	}
	decoded, err := bound.Decode(plan)
	if err != nil {
		return nil, nil, 0
	}
	o, positions := decoded.Root, make([]int, len(decoded.Root.Types))
	for i := range positions {
		positions[i] = i
	}
	for ; o.Kind == bound.Projection; o = o.Children[0] {
		for i, position := range positions {
			if o.Expressions[position].Kind != expr.Column {
				return nil, nil, 0
			}
			positions[i] = o.Expressions[position].Index
		}
		projections++
	}
	if o.Kind != bound.Get || o.Scan.Ordinality >= 0 || slices.Contains(o.Scan.Columns, -1) {
		return nil, nil, 0
	}
	p, all := s.Host.Pin(o.Scan.Parameters[0].Value.Bytes)
	if p == nil || !slices.Equal(p.ColumnNames, o.Scan.Names) {
		return nil, nil, 0
	}
	return (&pin.Input{Pin: p, Columns: o.Scan.Columns}).Pick(positions), all, projections
}

// describePin is describeTable for a call of quiver_pinned. A user's macro of that name would add a projection
// to those of the question and of quiver's own macro.
func (s *Resolver) describePin(l *leaf) bool {
	const ownProjections = 2
	in, rowType, projections := s.pinOfPlan(s.tablePlans[l.key()])
	if in == nil || projections != ownProjections || len(in.Columns) != len(rowType.Columns) || !slices.IsSorted(in.Columns) {
		return false
	}
	l.rowType, l.origin = rowType, origin{kind: fromMacro}
	return true
}

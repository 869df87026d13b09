package prefilter

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// A join is one of the groups with a table that the operator can be fed.
type join struct {
	*lookupTable
	optional, canFail bool
	// columns are those of the prefilter for each of the table's. keys are the positions of those that it is joined by.
	columns, keys []int
}

func (b *builder) addJoin(h hop) {
	own := b.columns
	other := b.addColumns(h.Children[1-h.side].Types)
	b.columns = h.joined(own, other)
	conditions := seq.Map(h.Residuals, func(e *expr.Expr) *expr.Expr { return over(e, b.columns) })
	left, right := own, other
	if h.side == 1 {
		left, right = other, own
	}
	for _, c := range h.Conditions {
		conditions = append(conditions, expr.NewPredicate(c.Comparison, over(c.Left, left), over(c.Right, right)))
	}
	j := b.joinWith(h.Children[1-h.side], other)
	switch {
	case h.JoinType == bound.Inner && j != nil:
		b.conditions, b.joins = append(b.conditions, conditions...), append(b.joins, j)
	case h.JoinType == bound.Inner:
		b.conditions, b.missesRows = append(b.conditions, conditions...), true
	case (h.JoinType == bound.Left || h.JoinType == bound.Single) && j != nil:
		b.settle()
		j.optional = true
		b.addLookup(j, conditions)
	default:
		b.columns, b.missesRows = slices.Concat(own, b.addColumns(h.Types[len(own):])), true
	}
}

// joinWith returns the join with a part of the plan that has these columns, or nil if it cannot be fed.
func (b *builder) joinWith(o *bound.Operator, columns []int) *join {
	for _, t := range b.tables {
		if marked := t.find(o); marked != nil {
			definition := b.way.definitionOf(marked.Children[0].Children[0])
			if !t.mayBeFed(definition) {
				return nil
			}
			return &join{lookupTable: t, optional: t.scalar, canFail: canFail(definition), columns: columns}
		}
	}
	return nil
}

// addLookup makes a step of a join by those of the conditions that are keys, and returns the others.
// An outer join gets none unless they all are.
func (b *builder) addLookup(j *join, conditions []*expr.Expr) (others []*expr.Expr) {
	lookup := &wcojop.Lookup{Optional: j.optional}
	for _, condition := range conditions {
		key, probe := b.keyOf(j, condition)
		if probe == nil {
			others = append(others, condition)
			continue
		}
		j.keys, lookup.Keys = append(j.keys, key), append(lookup.Keys, b.columnFor(probe))
	}
	if j.optional && !j.scalar && len(others) > 0 {
		b.missesRows = true
		return nil
	}
	for _, col := range j.columns {
		b.filled[col] = block.Equatable(b.Types[col])
	}
	b.Steps, b.lookups[lookup] = append(b.Steps, wcojop.Step{Lookup: lookup}), j
	return others
}

// keyOf returns the position of the table's column that a condition equates with a value of the groups,
// and that value, or nil.
func (b *builder) keyOf(j *join, condition *expr.Expr) (position int, probe *expr.Expr) {
	if !condition.Is(expr.Equal) || j.scalar {
		return 0, nil
	}
	for side, arg := range condition.Args {
		key, value := withoutWidening(arg), withoutWidening(condition.Args[1-side])
		position := slices.Index(j.columns, key.Index)
		if key.Kind == expr.Column && position >= 0 && b.Groupable(key.Type) && b.StoredAlike(key.Type, value.Type) && b.canEvaluate(value) {
			return position, value
		}
	}
	return 0, nil
}

// withoutWidening returns an integer without the casts that leave its word as it is.
func withoutWidening(e *expr.Expr) *expr.Expr {
	for e.Is(expr.Cast) {
		low, high, fromInteger := e.Args[0].Type.IntegerRange()
		least, most, toInteger := e.Type.IntegerRange()
		if !fromInteger || !toInteger || low < least || high > most {
			break
		}
		e = e.Args[0]
	}
	return e
}

// feed returns the input of a lookup: its keys, and then the columns that are read, which it lists in the lookup.
func (b *builder) feed(j *join, lookup *wcojop.Lookup, read map[int]bool) binder.Input {
	positions := slices.Clone(j.keys)
	var names []string
	for position, col := range j.columns {
		names = append(names, graph.ColumnName(position))
		if read[col] {
			positions, lookup.Columns = append(positions, position), append(lookup.Columns, col)
		}
	}
	var list []*ast.Node
	var types []*column.Type
	for i, position := range positions {
		list, types = append(list, ast.Column(lookupAlias, names[position]).As(graph.ColumnName(i))), append(types, b.Types[j.columns[position]])
	}
	if list == nil {
		list = []*ast.Node{ast.Boolean(true).As(graph.ColumnName(0))} // only the number of rows counts
	}
	return binder.Input{Name: j.name, Query: ast.Select(ast.Derived(j.query).As(lookupAlias).WithColumnAliases(names...), list...), Types: types}
}

const lookupAlias = "quiver_lookup"

package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// worthGrouping is how many rows for each group make it pay to aggregate a table before its join.
const worthGrouping = 4

// aggregateEagerly groups a table before the summary joins it, as when a roll-up sums the entries of all
// the accounts below each account.
//
// The table is grouped by all that the joins and the outer GROUP BY read of it, so the rows of a group
// meet the same partners and end in the same groups. What is computed early is also computed for rows
// that join nothing, so it must not fail. Under a left join it must also be NULL for a row without a match.
func (w *rewriter) aggregateEagerly() func() {
	if w.Summary == nil {
		return nil
	}
	var apply func()
	algebra.Walk(w.Summary.Query.Node, func(n algebra.Node) {
		a, ok := n.(*algebra.Aggregate)
		if !ok || len(a.Calls) == 0 || !algebra.SetOf(a.Keys...).Covers(a.Carried) ||
			slices.ContainsFunc(a.Calls, func(call algebra.Call) bool { return !decomposable(call) }) {
			return
		}
		for _, table := range w.joinedTables(a.Input, false) {
			if early := w.earlyGrouping(a, table); apply == nil && early != nil {
				apply = early.apply
			}
		}
	})
	return apply
}

// joinedTable is a reading of an input whose rows reach an aggregate through joins.
type joinedTable struct {
	*algebra.Scan
	// padded says that a left join may put NULLs in its place.
	padded bool
}

func (w *rewriter) joinedTables(n algebra.Node, padded bool) []joinedTable {
	switch n := n.(type) {
	case *algebra.Scan:
		if w.facts.InputOf(n) != algebra.None {
			return []joinedTable{{n, padded}}
		}
	case *algebra.Filter, *algebra.Project:
		return w.joinedTables(*n.Children()[0], padded)
	case *algebra.Join:
		tables := w.joinedTables(n.Left, padded)
		if n.Kind == algebra.Inner || n.Kind == algebra.Left {
			tables = append(tables, w.joinedTables(n.Right, padded || n.Kind == algebra.Left)...)
		}
		return tables
	}
	return nil
}

// earlyGrouping is the plan for grouping one table.
type earlyGrouping struct {
	*rewriter
	outer *algebra.Aggregate
	table joinedTable
	// values has the expression over the table for each of the outer aggregate's columns that move down.
	values map[int]*expr.Expr
	// joined are the table's columns that anything else reads.
	joined algebra.Set
}

func (w *rewriter) earlyGrouping(a *algebra.Aggregate, table joinedTable) *earlyGrouping {
	g := &earlyGrouping{rewriter: w, outer: a, table: table, values: map[int]*expr.Expr{}}
	arguments := argumentsOf(a)
	for _, col := range arguments.With(a.Keys...) {
		value := resolved(w.Ref(col), a.Input)
		moves := value != nil && algebra.IsOver(value, table.Outputs()) && (!table.padded || algebra.IsStrict(value))
		switch {
		case moves && (arguments.Has(col) || value.Kind != expr.Column && w.identical(col)) && !w.facts.MayFail(value):
			g.values[col] = value
		case arguments.Has(col):
			return nil
		}
	}
	g.joined = g.readOfTable(a.Input, algebra.SetOf(slices.DeleteFunc(slices.Clone(a.Keys), g.movesKey)...))
	if len(g.joined) == 0 || slices.ContainsFunc(g.joined, func(col int) bool { return !w.identical(col) }) || len(algebra.ScansOf(a.Input, w.Root)) == 0 {
		return nil
	}
	positions := make([]int, len(g.joined))
	for i, col := range g.joined {
		positions[i] = slices.Index(table.Columns, col)
	}
	if !w.choices.EagerAggregation.Decide(w.data.FanOut(w.facts.InputOf(table.Scan), positions) >= worthGrouping) {
		return nil
	}
	return g
}

// movesKey reports whether a key of the outer aggregate is computed before the join.
func (g *earlyGrouping) movesKey(col int) bool {
	return g.values[col] != nil && !argumentsOf(g.outer).Has(col)
}

// readOfTable returns the table's columns that n needs to supply some columns of its own.
func (g *earlyGrouping) readOfTable(n algebra.Node, wanted algebra.Set) algebra.Set {
	if n == algebra.Node(g.table.Scan) {
		return wanted.Within(n.Outputs())
	}
	if project, ok := n.(*algebra.Project); ok {
		for _, d := range project.Definitions {
			if wanted.Has(d.Column) {
				wanted = wanted.With(d.Value.Columns()...)
			}
		}
	} else {
		wanted = wanted.With(n.Reads()...)
	}
	var read algebra.Set
	for _, child := range n.Children() {
		read = read.With(g.readOfTable(*child, wanted)...)
	}
	return read
}

func (g *earlyGrouping) apply() {
	a := g.outer
	var below, above []algebra.Definition
	moved := func(col int) int {
		if col == algebra.None {
			return col
		}
		return g.Define(&below, g.values[col])
	}
	grouped := &algebra.Aggregate{Keys: slices.Clone(g.joined)}
	var partials []int
	for _, call := range a.Calls {
		early := call
		early.Filter, early.Arguments = moved(call.Filter), nil
		for _, argument := range call.Arguments {
			early.Arguments = append(early.Arguments, moved(argument))
		}
		for _, partial := range g.partsOf(early) {
			grouped.Calls = append(grouped.Calls, partial)
			value := g.Ref(partial.Column)
			if len(call.Arguments) == 0 && call.Filter == algebra.None && g.table.padded {
				value = expr.NewCall(expr.Coalesce, bigint, value, integer(1, bigint)) // count(*) counts a row without a match
			}
			partials = append(partials, g.Define(&above, value))
		}
	}
	for _, key := range a.Keys {
		if g.movesKey(key) {
			grouped.Keys = append(grouped.Keys, moved(key))
			g.redefine(key, g.Ref(moved(key)))
		}
	}
	grouped.Input, grouped.Carried = algebra.Extend(g.table.Scan, below...), algebra.SetOf(grouped.Keys...)
	algebra.Replace(&a.Input, g.table.Scan, grouped)
	a.Input = algebra.Extend(a.Input, above...)
	algebra.Replace(&g.Summary.Query.Node, a, g.combineAll(a, partials))
}

// redefine gives a computed column of the outer aggregate's input another value.
func (g *earlyGrouping) redefine(col int, value *expr.Expr) {
	algebra.Walk(g.outer.Input, func(n algebra.Node) {
		if project, ok := n.(*algebra.Project); ok {
			if at := slices.IndexFunc(project.Definitions, func(d algebra.Definition) bool { return d.Column == col }); at >= 0 {
				project.Definitions[at].Value = value
			}
		}
	})
}

package recplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/plan/cost"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/estimate"
)

// screen declines, from the text alone, a recursion that its reader stops after a few rows.
func (r *recursion) screen() {
	const fewRows = 100
	reader := r.readerOf(r.cte.Uses[0])
	limit, isLimited := reader.Limit().IntegerValue()
	streams := reader.From() == r.cte.Uses[0] && len(reader.Modifiers()) == 1 && !reduces(reader) && len(r.cte.Query().KeyTargets()) == 0
	if r.call.Mode == binder.Auto && isLimited && limit <= fewRows && len(r.cte.Uses) == 1 && streams && !searches(reader) {
		fault.Refuse("LIMIT %d ends it before the planning is repaid", limit)
	}
}

// searches guesses whether a SELECT keeps few of the rows that it reads, so that its LIMIT may be reached late.
func searches(reader *ast.Node) bool {
	return reader.Qualify() != nil || reader.Offset() != nil ||
		slices.ContainsFunc(reader.Where().Conjuncts(), func(c *ast.Node) bool { return c.Type() != ast.IsNull && c.Type() != ast.IsNotNull })
}

// justify returns why quiver should run the plan, or declines it.
func (l *lowering) justify() string {
	if l.looksUpOnlyPins() {
		return "its tables are pinned"
	}
	l.estimates.AskSizes(l.cte.Query().Left())
	for _, p := range l.parts {
		l.estimates.AskSizes(p.node)
	}
	machine := cost.MachineOf(l.resolver.Host.Setting)
	view := l.estimates.Settle(func(view *estimate.View) bool { return l.describe(view).Compare(machine).Take })
	described := l.describe(view)
	comparison := described.Compare(machine)
	if comparison.Take {
		return comparison.String()
	}
	if len(described.Later) == 0 {
		l.narrower = nil // which would feed the same tables
	}
	fault.Refuse("%s", comparison)
	return ""
}

func (l *lowering) describe(view *estimate.View) *cost.Recursion {
	root := l.plan.Root
	described := &cost.Recursion{Anchor: view.Size(l.cte.Query().Left()), Epochs: l.epochLimit()}
	if l.anchor == anchorCorrelated {
		described.Anchor = max(described.Anchor, estimate.AssumedRows)
	}
	for _, t := range l.plan.Types(root.Candidate) {
		if t.Boxed() {
			described.Boxes++
		}
	}
	described.VisitsOnce = !root.All && len(root.Candidate) == 1
	for i, input := range l.plan.Inputs {
		lookup, leadsOn := l.describeInput(view, l.parts[i], input)
		switch {
		case len(algebra.ScansOf(root.Step.Node, input)) > 0:
			described.Tables = append(described.Tables, lookup)
			described.VisitsOnce = described.VisitsOnce || leadsOn && lookup.FanOut > cost.LeastFanOut
		case len(algebra.ScansOf(root.Anchor.Node, input)) == 0:
			described.Later = append(described.Later, lookup)
		}
	}
	return described
}

// describeInput also reports whether the step goes on from a unique column of the input.
func (l *lowering) describeInput(view *estimate.View, p *part, input *algebra.Input) (lookup cost.Lookup, leadsOn bool) {
	const guessedFanOut = 4
	columns, table := must(p.rowType()).Columns, p.node
	if table.IsQuery() {
		table = ast.Derived(table)
	}
	filters := slices.Clone(p.filters)
	for i, filter := range filters {
		filters[i] = filter.Rewrite(func(n *ast.Node) *ast.Node {
			if position := n.Position(); 0 < position && position <= len(columns) {
				return ast.Column(columns[position-1].Name)
			}
			return nil
		})
	}
	stored := view.Size(table)
	lookup.Input = cost.Input{Stored: stored, Rows: max(stored*view.Selectivity(table, filters), 1), Pinned: l.pinOf(p) != nil}
	lookup.FanOut = lookup.Rows
	sought, keyed := l.soughtPositions(input), l.plan.KeysOf(input)
	for i, t := range p.types(input.Fed) {
		position := input.Fed[i]
		described := cost.Column{Type: t, Values: stored, Dense: true, Indexed: slices.Contains(sought, position)}
		if position < len(columns) && (t.Boxed() || slices.Contains(keyed, i)) {
			spread := view.Spread(l.estimates.Origin(table, columns[position].Name), stored/guessedFanOut)
			described.Values, described.Dense = spread.Values, spread.Dense
			leadsOn = leadsOn || !described.Indexed && slices.Contains(keyed, i) && stored <= cost.LeastFanOut*spread.Values
		}
		if described.Indexed { // of a composite key, the further columns often follow from the first
			lookup.FanOut = min(lookup.FanOut, lookup.Rows/described.Values)
		}
		lookup.Columns = append(lookup.Columns, described)
	}
	return lookup, leadsOn
}

// soughtPositions returns those of the columns by which a join first looks up rows of an input.
func (l *lowering) soughtPositions(input *algebra.Input) (positions []int) {
	l.plan.Walk(func(n algebra.Node) {
		join, isJoin := n.(*algebra.Join)
		if !isJoin || positions != nil {
			return
		}
		for _, scan := range algebra.ScansOf(join.Right, input) {
			for _, key := range join.Keys {
				if position := slices.Index(scan.Columns, key.Right); position >= 0 {
					positions = append(positions, position)
				}
			}
		}
	})
	return positions
}

// epochLimit guesses the depth at which a condition such as hops < 3 ends the recursion, or returns 0.
func (l *lowering) epochLimit() (epochs float64) {
	algebra.Walk(l.plan.Root.Step.Node, func(n algebra.Node) {
		filter, isFilter := n.(*algebra.Filter)
		if !isFilter || algebra.Invariant(filter) {
			return
		}
		for _, c := range filter.Conditions {
			if (c.Is(expr.Less) || c.Is(expr.LessOrEqual)) && c.Args[1].Kind == expr.Constant && c.Args[1].Type.Integral() {
				epochs = max(epochs, float64(c.Args[1].Value.Word))
			}
		}
	})
	const mostLikely = 1000 // a greater number is a budget or a safeguard
	return min(epochs, mostLikely)
}

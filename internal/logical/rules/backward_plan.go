package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// apply builds the plan that backward describes:
//
//	first   the anchor
//	states  the states of first, UNION those that the step makes of them
//	edges   the step, applied to all states
//	values  own(states), UNION [ALL] the values of the frontier, moved back along the edges
//	result  first JOIN values, grouped by the source
func (b *reversal) apply() {
	old, a := b.Root, b.outer
	first := &algebra.Shared{Name: "the anchor of " + old.Name, Query: old.Anchor}
	states := b.statesFrom(first)
	b.defineBefore(b.Summary, first, states)
	values := b.valuesOf(states)
	b.defineBefore(b.Summary, values)
	b.Defined = slices.DeleteFunc(b.Defined, func(source algebra.Source) bool { return source == algebra.Source(old) })
	b.Root = values

	sources, found := b.scan(first, old.Candidate), b.scan(values, values.Result)
	for _, position := range b.source {
		if col := b.reading.Columns[position]; col != algebra.None {
			sources.Columns[position] = col
		}
	}
	var partials []int
	a.Input, partials = b.moveBack(found, algebra.Branch{Node: sources, Columns: sources.Columns})
	algebra.Replace(&b.Summary.Query.Node, a, b.combineAll(a, partials))
}

// over returns a copy of a query that reads states, with a quantity of 1, where it read the rows of the
// old root. It also returns the columns that hold the state.
func (b *reversal) over(query algebra.Branch, old, states algebra.Source) (algebra.Branch, []int) {
	query = b.Copy(query)
	reading := algebra.ScansOf(query.Node, old)[0]
	scan := b.scan(states, algebra.Pick(b.Root.Candidate, b.state))
	var definitions []algebra.Definition
	for position, col := range reading.Columns {
		switch {
		case col == algebra.None:
		case b.state.Has(position):
			scan.Columns[slices.Index(b.state, position)] = col
		case position == b.weight:
			definitions = append(definitions, algebra.Definition{Column: col, Value: integer(1, b.Columns[col].Type)})
		default:
			definitions = append(definitions, algebra.Definition{Column: col, Value: expr.NewNull(b.Columns[col].Type)})
		}
	}
	algebra.Replace(&query.Node, reading, algebra.Extend(scan, definitions...))
	state := make([]int, len(b.state))
	for i := range state {
		state[i] = b.carry(query.Node, states, i)
	}
	return query, state
}

func (b *reversal) statesFrom(first *algebra.Shared) *algebra.Recursion {
	old := b.Root
	states := &algebra.Recursion{Name: "the states of " + old.Name, Candidate: b.twins(algebra.Pick(old.Candidate, b.state))}
	anchor := b.scan(first, old.Candidate)
	step, _ := b.over(old.Step, b.frontier(), algebra.Frontier{Of: states})
	states.Result = states.Candidate
	states.Anchor = algebra.Branch{Node: anchor, Columns: algebra.Pick(anchor.Columns, b.state)}
	states.Step = algebra.Branch{Node: step.Node, Columns: algebra.Pick(step.Columns, b.state)}
	return states
}

// edgesOf returns the rows that the step makes of all states, and the columns of the state that each came
// from. They are stored, so that they are indexed once as a whole.
func (b *reversal) edgesOf(states *algebra.Recursion) (algebra.Branch, []int) {
	step, from := b.over(b.Root.Step, b.frontier(), states)
	step.Columns = slices.Concat(step.Columns, from)
	edges := &algebra.Shared{Name: "the edges of " + b.Root.Name, Query: step}
	b.defineBefore(b.Summary, edges)
	scan, width := b.scan(edges, step.Columns), len(b.Root.Candidate)
	return algebra.Branch{Node: scan, Columns: slices.Clone(scan.Columns[:width])}, slices.Clone(scan.Columns[width:])
}

// valuesOf returns the recursion whose rows are a state and then a partial result for each call.
func (b *reversal) valuesOf(states *algebra.Recursion) *algebra.Recursion {
	old, a := b.Root, b.outer
	values := &algebra.Recursion{Name: old.Name + " backward", All: old.All}

	own, state := b.over(algebra.Branch{Node: a.Input, Columns: argumentsOf(a)}, old, states)
	partial := &algebra.Aggregate{Unary: algebra.Unary{Input: own.Node}, Keys: state, Carried: algebra.SetOf(state...)}
	renamed := func(col int) int {
		if col == algebra.None {
			return col
		}
		return own.Columns[slices.Index(argumentsOf(a), col)]
	}
	values.Anchor = algebra.Branch{Node: partial, Columns: slices.Clone(state)}
	for _, call := range a.Calls {
		call.Column, call.Filter, call.Arguments = b.NewColumn("", call.Function.Result), renamed(call.Filter), slices.Clone(call.Arguments)
		for i, argument := range call.Arguments {
			call.Arguments[i] = renamed(argument)
		}
		partial.Calls, values.Anchor.Columns = append(partial.Calls, call), append(values.Anchor.Columns, call.Column)
	}
	values.Candidate = b.twins(values.Anchor.Columns)
	values.Result = slices.Clone(values.Candidate)

	edges, from := b.edgesOf(states)
	moved, partials := b.moveBack(b.scan(algebra.Frontier{Of: values}, values.Candidate), edges)
	if !old.All {
		values.Step = algebra.Branch{Node: moved, Columns: slices.Concat(from, partials)}
		b.keepExtremes(values)
		return values
	}
	combined := &algebra.Aggregate{Unary: algebra.Unary{Input: moved}, Keys: from, Carried: algebra.SetOf(from...)}
	values.Step.Columns = slices.Clone(from)
	for _, call := range a.Calls {
		call.Column = b.NewColumn("", call.Function.Result)
		combined.Calls, values.Step.Columns = append(combined.Calls, call), append(values.Step.Columns, call.Column)
	}
	values.Step.Node = b.combineAll(combined, partials)
	return values
}

func (b *reversal) keepExtremes(values *algebra.Recursion) {
	var payloads []algebra.Call
	for i, call := range b.outer.Calls {
		position := len(b.state) + i
		payloads = append(payloads, b.call(call.Function.Name, call.Function.Result, values.Candidate[position]))
		values.Result[position] = payloads[i].Column
	}
	values.Key = keyOf(values.Candidate[:len(b.state)], payloads...)
}

// moveBack joins values with rows like those of the old root, by their state. It returns the columns
// that hold the partial results, times the quantity of the row.
func (b *reversal) moveBack(values *algebra.Scan, rows algebra.Branch) (algebra.Node, []int) {
	join := &algebra.Join{Kind: algebra.Inner, Left: values, Right: rows.Node}
	for i, position := range b.state {
		join.Conditions = append(join.Conditions, expr.NewPredicate(expr.NotDistinct, b.Ref(values.Columns[i]), b.Ref(rows.Columns[position])))
	}
	quantity := algebra.None
	if b.weight != algebra.None {
		quantity = rows.Columns[b.weight]
	}
	var definitions []algebra.Definition
	partials := make([]int, len(b.outer.Calls))
	for i := range partials {
		partials[i] = b.Define(&definitions, b.scaled(i, values.Columns[len(b.state)+i], quantity))
	}
	return algebra.Extend(join, definitions...), partials
}

package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// ignoresDuplicates reports whether it is of no account to a call how often a row comes.
func ignoresDuplicates(call algebra.Call) bool {
	properties, _ := agg.Lookup(call.Function.Name, len(call.Arguments))
	return call.Distinct || properties.DuplicateInsensitive
}

// readsSet reports whether an aggregate depends only on which rows there are. A tie in arg_min is open.
func readsSet(a *algebra.Aggregate) bool {
	return algebra.SetOf(a.Keys...).Covers(a.Carried) && !slices.ContainsFunc(a.Calls, func(call algebra.Call) bool {
		ranks := call.Function.Name == "arg_min" || call.Function.Name == "arg_max"
		return !ignoresDuplicates(call) || !call.Function.Mergeable && !ranks
	})
}

// setReader returns the aggregate that alone reads the root, if it ignores duplicates; or nil.
//
// DISTINCT ON with ORDER BY, and row_number() = 1, take the first row of each group. A row that another
// beats in one term of the order and equals in the rest is never that row. So for the purpose of a proof
// they are a min of that term, grouped by the others.
func (w *rewriter) setReader() (found *algebra.Aggregate) {
	if a := proof.Reduction(w.Plan); a != nil {
		if readsSet(a) {
			return a
		}
		return nil
	}
	if len(w.readings()) != 1 {
		return nil
	}
	algebra.Walk(w.Summary.Query.Node, func(n algebra.Node) {
		input, groups, orders := firstOfEachGroup(n)
		at := slices.IndexFunc(orders, func(order algebra.Order) bool { return !slices.Contains(groups, order.Column) })
		if at < 0 || orders[at].NullsFirst || !proof.RowByRow(input, w.Root) || algebra.ReadsShared(input, w.Root) {
			return
		}
		best := algebra.Call{Function: &agg.Function{Name: extreme(orders[at].Descending)}, Arguments: []int{orders[at].Column}, Filter: algebra.None}
		found = &algebra.Aggregate{Unary: algebra.Unary{Input: input}, Keys: slices.Clone(groups), Calls: []algebra.Call{best}}
		for _, order := range orders[at+1:] {
			found.Keys = append(found.Keys, order.Column)
		}
	})
	return found
}

func extreme(greatest bool) string {
	if greatest {
		return "max"
	}
	return "min"
}

// firstOfEachGroup returns the rows, the groups and the order of a node that keeps the first row of each group.
func firstOfEachGroup(n algebra.Node) (input algebra.Node, groups []int, orders []algebra.Order) {
	switch n := n.(type) {
	case *algebra.Aggregate:
		if sorted, ok := n.Input.(*algebra.Sort); ok && len(n.Calls) == 0 {
			return sorted.Input, n.Keys, sorted.Orders
		}
	case *algebra.Filter:
		window, ok := belowRenaming(n.Input).(*algebra.Window)
		if !ok || len(window.Calls) != 1 || window.Calls[0].Function.Name != "row_number" {
			break
		}
		call := window.Calls[0]
		isFirst := expr.NewPredicate(expr.Equal, expr.NewColumn(call.Column, bigint), integer(1, bigint))
		if !slices.ContainsFunc(algebra.Conjuncts(n.Conditions...), isFirst.Same) {
			break
		}
		partitions, terms := call.Function.Ordering()
		for i, term := range terms {
			orders = append(orders, algebra.Order{Column: call.Inputs[partitions+i], Descending: term.Descending, NullsFirst: term.NullsFirst})
		}
		return window.Input, call.Inputs[:partitions], orders
	}
	return nil, nil, nil
}

// belowRenaming skips the projections that compute nothing.
func belowRenaming(n algebra.Node) algebra.Node {
	if project, ok := n.(*algebra.Project); ok && len(project.Definitions) == 0 {
		return belowRenaming(project.Input)
	}
	return n
}

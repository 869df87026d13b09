package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

var (
	listDistincts = []string{"list_distinct", "array_distinct"}
	// carriesItems are the functions whose result has the items of their arguments, in an order that follows theirs.
	carriesItems = []string{"list_concat", "list_cat", "array_concat", "array_cat", "||", "flatten", "list_value", expr.Coalesce}
	// ignoresItemOrder are those that give the same for any order of the items of a flat list.
	ignoresItemOrder = []string{
		"len", "length", "array_length", "list_contains", "array_contains", "list_has", "array_has", "contains",
		"list_has_any", "array_has_any", "&&", "list_has_all", "array_has_all", "@>", "<@", "list_sort", expr.IsNull, expr.IsNotNull,
	}
)

// sortDistinctLists computes list_distinct by sorting. DuckDB gives the items in the order of a hash table,
// which quiver cannot match, so this is only for lists whose order nothing looks at.
func (w *rewriter) sortDistinctLists() func() {
	found := false
	w.Walk(func(n algebra.Node) {
		for _, e := range algebra.Expressions(n) {
			found = found || (*e).Contains(isListDistinct)
		}
	})
	if !found || w.itemOrderShows() {
		return nil
	}
	var sorted func(e *expr.Expr) *expr.Expr
	sorted = func(e *expr.Expr) *expr.Expr {
		if !isListDistinct(e) {
			return nil
		}
		descending, nullsFirst, distinct := expr.NewBool(false), expr.NewBool(false), expr.NewBool(true)
		return expr.NewCall("list_sort", e.Type, e.Args[0].Rewrite(sorted), descending, nullsFirst, distinct)
	}
	return func() { w.rewriteExpressions(sorted) }
}

func isListDistinct(e *expr.Expr) bool {
	return slices.ContainsFunc(listDistincts, e.Is) && isFlatList(e.Type) && e.Type.Item(0).Collation == ""
}

func isFlatList(t *column.Type) bool { return t.ID == column.List && t.Item(0).Exact() }

// itemOrder follows the lists whose order may differ from DuckDB's.
type itemOrder struct {
	*rewriter
	// shuffled are the columns that hold such lists, perhaps inside others.
	shuffled algebra.Set
	shows    bool
}

func (w *rewriter) itemOrderShows() bool {
	o := &itemOrder{rewriter: w}
	for before := -1; before < len(o.shuffled) && !o.shows; {
		before = len(o.shuffled)
		w.Walk(o.visit)
		for _, source := range w.Defined {
			if r, ok := source.(*algebra.Recursion); ok {
				o.flow(r.Anchor.Columns, r.Candidate)
				o.flow(r.Step.Columns, r.Candidate)
				o.shows = o.shows || (!r.All || r.Key != nil) && o.shuffled.Meets(r.Candidate)
				o.shows = o.shows || r.Key != nil && slices.ContainsFunc(r.Key.Prepare, func(d algebra.Definition) bool { return o.shuffles(d.Value) })
			}
		}
	}
	for position, col := range w.Returned() {
		o.shows = o.shows || o.shuffled.Has(col) && !w.Unread.Has(position)
	}
	return o.shows
}

func (o *itemOrder) flow(from, to []int) {
	for i, col := range from {
		if o.shuffled.Has(col) {
			o.shuffled = o.shuffled.With(to[i])
		}
	}
}

func (o *itemOrder) visit(n algebra.Node) {
	switch n := n.(type) {
	case *algebra.Scan:
		if shared, ok := n.Source.(*algebra.Shared); ok {
			o.flow(shared.Query.Columns, n.Columns)
		} else if r := algebra.RecursionOf(n.Source); r != nil {
			o.flow(r.Candidate, n.Columns)
		}
	case *algebra.Project:
		for _, d := range n.Definitions {
			if o.shuffles(d.Value) {
				o.shuffled = o.shuffled.With(d.Column)
			}
		}
	case *algebra.Filter, *algebra.Join:
		for _, condition := range algebra.Expressions(n) {
			o.shuffles(*condition)
		}
	case *algebra.Union:
		for _, branch := range n.Branches {
			o.flow(branch.Columns, n.Columns)
		}
	case *algebra.Aggregate:
		o.shows = o.shows || o.shuffled.Meets(n.Keys)
		for _, call := range n.Calls {
			if o.shuffled.Meets(call.Arguments) {
				o.shuffled = o.shuffled.With(call.Column)
				o.shows = o.shows || call.Distinct || !slices.Contains([]string{"list", "any_value", "first", "last"}, call.Function.Name)
			}
		}
	case *algebra.Unnest:
		o.shows = o.shows || o.shuffled.Meets(n.Lists) && !o.hidesRowOrder(n)
	default:
		o.shows = o.shows || o.shuffled.Meets(n.Reads())
	}
}

// hidesRowOrder reports whether the items of one flat list go into an aggregate that ignores their order.
func (o *itemOrder) hidesRowOrder(unnest *algebra.Unnest) bool {
	a := proof.Reduction(o.Plan)
	return len(unnest.Lists) == 1 && unnest.Ordinal == algebra.None && isFlatList(o.Columns[unnest.Lists[0]].Type) &&
		a != nil && !algebra.DependsOnOrder(a) && algebra.Contains(a, func(n algebra.Node) bool { return n == algebra.Node(unnest) })
}

// shuffles reports whether e is such a list, and notes if any part of it shows the order of one.
func (o *itemOrder) shuffles(e *expr.Expr) bool {
	if e.Kind == expr.Column {
		return o.shuffled.Has(e.Index)
	}
	reads, flat := false, true
	for _, arg := range e.Args {
		if o.shuffles(arg) {
			reads, flat = true, flat && isFlatList(arg.Type)
		}
	}
	switch {
	case isListDistinct(e):
		return true
	case !reads:
		return false
	case e.Type.ID == column.List && (e.Is(expr.Case) || slices.ContainsFunc(carriesItems, e.Is)):
		return true
	}
	// A list that is sought in another is compared item by item.
	seeksList := len(e.Args) == 2 && e.Args[0].Type.ID == column.List && !isFlatList(e.Args[0].Type)
	o.shows = o.shows || !flat || seeksList || !slices.ContainsFunc(ignoresItemOrder, e.Is)
	return false
}

package encode

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

const (
	// A longer ring is cut down enough by each comparison to repay binding it early.
	longestPostponingRing = 4
	// Above so many rows for each combination of keys, counting them by a range beats listing them.
	mostParallelRows = 3
)

// postponeComparisons moves comparisons between the attributes of a short ring's edges, such as
// their times, to the residual. As variables they would need sorting and a further trie level, and
// be bound one value at a time, only to test one row. It reports whether it moved any.
func (e *encoder) postponeComparisons() bool {
	q, stated := &e.query, e.query.Comparisons
	owners := e.attributeOwners()
	postponed := func(c query.Comparison) bool {
		left, right := owners[c.Left], owners[c.Right]
		return left != nil && right != nil && left.Atom != right.Atom
	}
	if !slices.ContainsFunc(stated, postponed) || !e.isShortRingOfSingleEdges() {
		return false
	}
	var conditions []*expr.Expr
	for _, c := range stated {
		if postponed(c) {
			conditions = append(conditions, e.compare(*owners[c.Left], c.Operator, *owners[c.Right]))
		}
	}
	if q.Residual != nil {
		conditions = append(conditions, q.Residual)
	}
	q.Residual, q.Comparisons = expr.AllOf(conditions...), slices.DeleteFunc(slices.Clone(stated), postponed)
	for i := range q.Atoms {
		q.Atoms[i].Terms = slices.DeleteFunc(slices.Clone(q.Atoms[i].Terms), func(t query.Term) bool {
			isIn := func(c query.Comparison) bool { return c.Involves(t.Variable) }
			return owners[t.Variable] != nil && slices.ContainsFunc(stated, isIn) && !slices.ContainsFunc(q.Comparisons, isIn)
		})
	}
	return true
}

// compare returns the comparison of two columns as an expression.
func (e *encoder) compare(left query.Output, comparison query.Operator, right query.Output) *expr.Expr {
	// Integers of any width are the same words, and collations were applied before.
	t := *e.typeOf(e.locate(left))
	t.Collation = ""
	if !t.Boxed() && !t.Floating() && t.Layout != column.LayoutUint64 {
		t = *column.Of(column.BigInt)
	}
	name := [...]string{query.Less: expr.Less, query.LessOrEqual: expr.LessOrEqual, query.NotEqual: expr.NotEqual}[comparison]
	return expr.NewPredicate(name, e.addOperand(left, &t), e.addOperand(right, &t))
}

// uses counts the terms of each variable.
func (e *encoder) uses() []int {
	uses := make([]int, len(e.query.Variables))
	for _, atom := range e.query.Atoms {
		for _, term := range atom.Terms {
			uses[term.Variable]++
		}
	}
	return uses
}

// attributeOwners returns the column of each variable that joins nothing, and nil for the others.
func (e *encoder) attributeOwners() []*query.Output {
	q := &e.query
	owners, uses := make([]*query.Output, len(q.Variables)), e.uses()
	for index, atom := range q.Atoms {
		for _, term := range atom.Terms {
			if v := term.Variable; uses[v] == 1 && !slices.Contains(q.Order, v) && !slices.Contains(e.given, v) {
				owners[v] = &query.Output{Atom: index, Column: term.Column}
			}
		}
	}
	return owners
}

func (e *encoder) isShortRingOfSingleEdges() bool {
	uses, edges := e.uses(), 0
	corners := map[int]int{}
	for _, atom := range e.query.Atoms {
		joining := slices.DeleteFunc(slices.Clone(atom.Terms), func(t query.Term) bool { return uses[t.Variable] == 1 })
		if atom.Role != query.Inner || len(joining) < 2 {
			continue
		}
		var columns []int
		for _, term := range joining {
			columns = append(columns, term.Column)
			corners[term.Variable]++
		}
		edges++
		if edges > longestPostponingRing || keys.FanOut(e.run, e.Dictionary, e.Tables[atom.Input], columns) > mostParallelRows {
			return false
		}
	}
	return edges >= 3 && len(corners) >= edges && slices.Min(slices.Collect(maps.Values(corners))) >= 2
}

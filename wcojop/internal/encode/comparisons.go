package encode

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// A comparison can be one of two variables, or a condition on rows. As variables, its sides are trie
// levels: that suits the vertices of a graph, and the columns by which pairs are grouped. A time or an
// amount is better left as it is. It would need dense ids in order, and be bound one value at a time
// only to test a row or two, while as a condition it can be part of a band.

// mostRepeatedRows is how many rows may agree in all their variables before it pays to bind those once.
const mostRepeatedRows = 3

// A use is where a variable stands in a query.
type use struct {
	// column is that of its first inner atom.
	column query.Output
	// attribute says that it joins nothing, and that no one asked to bind it.
	attribute bool
}

// comparisonsToConditions moves the comparisons that are better off as conditions.
func (e *encoder) comparisonsToConditions() {
	q, stated, uses := &e.query, e.query.Comparisons, e.uses()
	inequality := func(c query.Comparison) bool { return c.Operator != query.NotEqual && e.suitsRows(c, uses, false) }
	hasOn := func(atom query.Atom) bool { return len(atom.On) > 0 }
	testsRows := len(q.Conditions) > 0 || slices.ContainsFunc(q.Atoms, hasOn) || slices.ContainsFunc(stated, inequality)
	q.Comparisons = nil
	for _, c := range stated {
		if e.suitsRows(c, uses, testsRows) {
			q.Conditions = append(slices.Clip(q.Conditions), e.compare(uses[c.Left].column, c.Operator, uses[c.Right].column))
		} else {
			q.Comparisons = append(q.Comparisons, c)
		}
	}
	for i := range q.Atoms {
		q.Atoms[i].Terms = slices.DeleteFunc(slices.Clone(q.Atoms[i].Terms), func(t query.Term) bool {
			isIn := func(c query.Comparison) bool { return c.Involves(t.Variable) }
			return uses[t.Variable].attribute && slices.ContainsFunc(stated, isIn) && !slices.ContainsFunc(q.Comparisons, isIn)
		})
	}
}

// suitsRows reports whether a comparison is to be a condition, given whether there are others anyway.
func (e *encoder) suitsRows(c query.Comparison, uses []use, testsRows bool) bool {
	left, right := uses[c.Left], uses[c.Right]
	if !left.attribute && !right.attribute || left.column.Atom == right.column.Atom {
		return false
	}
	isBound := func(u use) bool { return !u.attribute || e.isGrouped(u.column) }
	isVertex := func(u use) bool { return !u.attribute || e.joinsElsewhere(u.column, uses) }
	suits := true
	switch {
	case isBound(left) && isBound(right):
		suits = false
	case testsRows:
	case isVertex(left) && isVertex(right):
		suits = false
	case c.Operator == query.NotEqual: // which variables count by subtraction
		suits = e.isEdge(left.column.Atom, uses) && e.isEdge(right.column.Atom, uses)
	default:
		suits = !e.groupsRepeatedRows(left.column.Atom) || !e.groupsRepeatedRows(right.column.Atom)
	}
	return e.run.Thresholds.Join.ComparingRows.Decide(suits)
}

func (e *encoder) uses() []use {
	q := &e.query
	uses, terms := make([]use, len(q.Variables)), make([]int, len(q.Variables))
	for index, atom := range slices.Backward(q.Atoms) {
		for _, term := range atom.Terms {
			terms[term.Variable]++
			if atom.Role == query.Inner {
				uses[term.Variable].column = query.Output{Atom: index, Column: term.Column}
			}
		}
	}
	for v := range uses {
		uses[v].attribute = terms[v] == 1 && !slices.Contains(q.Order, v) && !slices.Contains(e.given, v)
	}
	return uses
}

func (e *encoder) isGrouped(o query.Output) bool {
	return e.query.Form != query.Rows && slices.Contains(e.query.Outputs, o)
}

// joinsElsewhere reports whether some atom joins by the same column of the input.
func (e *encoder) joinsElsewhere(o query.Output, uses []use) bool {
	return slices.ContainsFunc(e.query.Atoms, func(atom query.Atom) bool {
		joins := func(t query.Term) bool { return t.Column == o.Column && !uses[t.Variable].attribute }
		return atom.Input == e.locate(o).input && slices.ContainsFunc(atom.Terms, joins)
	})
}

// isEdge reports whether an atom joins by several variables.
func (e *encoder) isEdge(atom int, uses []use) bool {
	isAttribute := func(t query.Term) bool { return uses[t.Variable].attribute }
	return len(slices.DeleteFunc(slices.Clone(e.query.Atoms[atom].Terms), isAttribute)) > 1
}

// groupsRepeatedRows reports whether the result is grouped by columns of an atom, and many of its rows
// agree in those and in all their variables.
func (e *encoder) groupsRepeatedRows(index int) bool {
	atom := e.query.Atoms[index]
	var columns []int
	for _, o := range e.query.Outputs {
		if o.Atom == index && e.isGrouped(o) && e.typeOf(e.locate(o)).Exact() {
			columns = append(columns, o.Column)
		}
	}
	if columns == nil {
		return false
	}
	for _, term := range atom.Terms {
		columns = append(columns, term.Column)
	}
	return keys.FanOut(e.run, e.Dictionary, e.Tables[atom.Input], columns) > mostRepeatedRows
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

// Package condition holds the rules for the conditions of a WHERE or ON clause that do not depend on
// how an expression is stored. The join's planner applies them to parse trees, and the recursion's
// optimizer to bound expressions.
package condition

import "slices"

// Syntax tells Split how to read and build expressions of type E.
type Syntax[E any] interface {
	// Conjuncts returns the operands of nested ANDs, or else e alone.
	Conjuncts(e E) []E
	// Disjuncts returns the operands of an OR, or else nil.
	Disjuncts(e E) []E
	// IsTrue reports whether e is the constant TRUE.
	IsTrue(e E) bool
	// Same reports whether two expressions are alike in every node.
	Same(a, b E) bool
	// ComparedRows returns the fields on each side of (a, b) = (c, d) or of IS NOT DISTINCT FROM. A
	// side that is not a written-out row has none, and neither has any other expression.
	ComparedRows(e E) (left, right []E)
	// NotDistinct returns a IS NOT DISTINCT FROM b.
	NotDistinct(a, b E) E
	// MeansTheSameAlone reports whether a comparison of two fields means what it did inside its rows.
	MeansTheSameAlone(comparison E) bool
	// Hoistable reports whether a conjunct inside an OR may be tested on rows that would not reach it there.
	Hoistable(conjunct E) bool
}

// Split returns the simplest conditions that all hold exactly where the given ones all do. Simple
// conditions can serve as join keys, or move to one table.
func Split[E any](syntax Syntax[E], conditions ...E) []E {
	var simple []E
	for _, condition := range conditions {
		for _, conjunct := range syntax.Conjuncts(condition) {
			simple = append(simple, splitConjunct(syntax, conjunct)...)
		}
	}
	return simple
}

func splitConjunct[E any](syntax Syntax[E], conjunct E) []E {
	disjuncts := syntax.Disjuncts(conjunct)
	switch {
	case syntax.IsTrue(conjunct), len(disjuncts) > 0 && syntax.IsTrue(disjuncts[0]):
		return nil
	case len(disjuncts) > 0:
		return append(Split(syntax, commonConjuncts(syntax, disjuncts)...), conjunct)
	}
	return splitRowEquality(syntax, conjunct)
}

// commonConjuncts returns what every disjunct requires. Without it a join might be a cross product.
func commonConjuncts[E any](syntax Syntax[E], disjuncts []E) []E {
	return slices.DeleteFunc(slices.Clone(syntax.Conjuncts(disjuncts[0])), func(candidate E) bool {
		lacks := func(disjunct E) bool {
			return !slices.ContainsFunc(syntax.Conjuncts(disjunct), func(other E) bool { return syntax.Same(candidate, other) })
		}
		return !syntax.Hoistable(candidate) || slices.ContainsFunc(disjuncts[1:], lacks)
	})
}

// splitRowEquality turns (a, b) = (c, d) into a comparison for each field. Inside a row, DuckDB takes
// NULL to equal NULL.
func splitRowEquality[E any](syntax Syntax[E], equality E) []E {
	left, right := syntax.ComparedRows(equality)
	if len(left) == 0 || len(left) != len(right) {
		return []E{equality}
	}
	var parts []E
	for i := range left {
		part := syntax.NotDistinct(left[i], right[i])
		if !syntax.MeansTheSameAlone(part) {
			return []E{equality}
		}
		parts = append(parts, splitRowEquality(syntax, part)...)
	}
	return parts
}

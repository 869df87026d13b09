package algebra

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// JoinKind says what a join makes of a left row and its matches.
type JoinKind string

// The kinds of join.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Semi  JoinKind = "semi"
	Anti  JoinKind = "anti"
	// Mark adds a column: the disjunction, in SQL's three values, of the conditions over all right rows.
	Mark JoinKind = "mark"
	// Single is Left, where a second match is an error.
	Single JoinKind = "single"
)

// Join looks up each left row among the right ones.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// Keys are the equalities that an index serves, and Conditions the rest.
	Keys       []JoinKey
	Conditions []*expr.Expr
	// Band is nil unless a sorted index may serve some of the conditions.
	Band *Band
	// Mark is the column that a Mark join adds.
	Mark int
	// Exists says that the mark is false, and not unknown, where no condition is true.
	Exists bool
	// Early are computed once for each left row that has a match, not once for each match.
	Early []Definition
}

// JoinKey is an equality of two columns.
type JoinKey struct {
	Left, Right int
	// NullsMatch tells IS NOT DISTINCT FROM from =.
	NullsMatch bool
}

// Children implements Node.
func (j *Join) Children() []*Node { return []*Node{&j.Left, &j.Right} }

// Reads implements Node.
func (j *Join) Reads() Set {
	cols := ColumnsOf(j.Conditions...).With(readBy(j.Early)...)
	for _, key := range j.Keys {
		cols = cols.With(key.Left, key.Right)
	}
	if b := j.Band; b != nil {
		cols = cols.With(b.Floor.Left, b.Floor.Right, b.Ceiling.Left, b.Ceiling.Right)
	}
	return cols
}

// Outputs implements Node.
func (j *Join) Outputs() Set { return j.Left.Outputs().With(j.Added()...) }

// Added returns the columns that the join adds to a left row.
func (j *Join) Added() Set {
	switch j.Kind {
	case Semi, Anti:
		return nil
	case Mark:
		return Set{j.Mark}
	default:
		return j.Right.Outputs().With(DefinedBy(j.Early)...)
	}
}

// Band narrows a join to the right rows that may meet two of its inequalities. The join still tests
// them. If it has keys, both limit the same column of an invariant right side, and a NULL in one lifts both.
type Band struct {
	// Floor says that a right column is at least a left one, and Ceiling that one is at most a left
	// one. One of the two may be None on both sides. A NULL on the left sets no limit.
	Floor, Ceiling JoinKey
}

// ProbedState returns the recursion whose state the join can probe in place, with the position of
// each key in that state, or nil.
func (j *Join) ProbedState() (*Recursion, []int) {
	scan, isScan := j.Right.(*Scan)
	if !isScan || len(j.Keys) == 0 {
		return nil, nil
	}
	recurring, isState := scan.Source.(Recurring)
	if !isState {
		return nil, nil
	}
	positions := make([]int, len(j.Keys))
	for i, key := range j.Keys {
		if positions[i] = slices.Index(scan.Columns, key.Right); !recurring.Of.Stable(positions[i]) {
			return nil, nil
		}
	}
	return recurring.Of, positions
}

// StableIn reports whether some columns of a scan of a recurring table keep their values once a row exists.
func StableIn(state *Scan, columns Set) bool {
	return !slices.ContainsFunc(columns, func(col int) bool { return !RecursionOf(state.Source).Stable(slices.Index(state.Columns, col)) })
}

// StateByComputedKeys returns the scan of a recurring table that the join can probe in place by values
// which are computed from its stable columns, with the definitions of those. Otherwise it returns nil.
func (j *Join) StateByComputedKeys() (*Scan, []Definition) {
	project, isProject := j.Right.(*Project)
	if !isProject || len(j.Keys) == 0 || j.Kind == Mark && !j.Exists {
		return nil, nil
	}
	scan, isScan := project.Input.(*Scan)
	if !isScan {
		return nil, nil
	}
	read := project.Reads()
	for _, key := range j.Keys {
		read = read.With(key.Right)
	}
	if _, isState := scan.Source.(Recurring); !isState || !StableIn(scan, read.Within(scan.Outputs())) {
		return nil, nil
	}
	return scan, project.Definitions
}

// Multiway joins its input with several invariant relations at once, one variable at a time. It
// takes the place of a cycle of joins, in which a chain of lookups would build rows only to drop them.
type Multiway struct {
	Unary
	Atoms []Atom
	// Given are the columns of the input that hold a variable, at most one for each.
	Given []Term
	// Variables has, for each variable, a column that holds it.
	Variables []int
	// Conditions read the atoms only. A row on which one fails passes, to be tested again above.
	Conditions []*expr.Expr
}

// Atom is one of the relations of a Multiway.
type Atom struct {
	Node  Node
	Terms []Term
}

// Term says that a column holds a variable.
type Term struct{ Column, Variable int }

// Children implements Node.
func (m *Multiway) Children() []*Node {
	children := []*Node{&m.Input}
	for i := range m.Atoms {
		children = append(children, &m.Atoms[i].Node)
	}
	return children
}

// Reads implements Node.
func (m *Multiway) Reads() Set {
	terms := slices.Clone(m.Given)
	for _, atom := range m.Atoms {
		terms = append(terms, atom.Terms...)
	}
	cols := ColumnsOf(m.Conditions...)
	for _, term := range terms {
		cols = cols.With(term.Column)
	}
	return cols
}

// Outputs implements Node.
func (m *Multiway) Outputs() Set {
	var cols Set
	for _, child := range m.Children() {
		cols = cols.With((*child).Outputs()...)
	}
	return cols
}

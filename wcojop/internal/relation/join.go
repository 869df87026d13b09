// Package relation holds a join together with its data: the value that the phases of the operator
// pass on. Keys are dense ids here, and all other columns stay in the inputs until they are read.
package relation

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

// Purpose names the columns of ids in an Out of Memory error.
const Purpose = "the keys of a join input"

// NoVariable stands for none.
const NoVariable = -1

// Join is an encoded query. Reducing it changes what is left to join, but never its result.
type Join struct {
	Run       *work.Run
	Form      query.Form
	Algorithm query.Algorithm
	// Given are the variables that the caller sets for each probe. They are bound first, and those of
	// Order after them.
	Given, Order []int

	Variables []*Variable
	Relations []*Relation
	Pinned    Pinned
	// Comparisons are those that no single relation settles.
	Comparisons []query.Comparison
	// Conditions are expressions over Operands that the rows must meet.
	Conditions []*expr.Expr

	Outputs, Operands []Column
	// An aggregate that is neither count(*) nor Computed is a PartialAggregate of some relation.
	Aggregates []query.Aggregate
	// Distinct has the positions of the distinct counts among the query's aggregates. They are not in
	// Aggregates: their arguments are the last Outputs, and only the output phase tells them from keys.
	Distinct []int
	// RankedWithin are the columns of the prefilter that partition the groups.
	RankedWithin []int
}

// Reduced is a join of which only relations are left that need an index, with their statistics.
type Reduced struct {
	*Join
	*Statistics
}

// Variable is the columns that equalities connect.
type Variable struct {
	Name   string
	Domain *Domain
	// Wanted says that the variable's values are read, or given.
	Wanted   bool
	Nullable bool
}

// Column is a column of an atom. It is read from the id of a variable or, failing that, from a row.
type Column struct {
	query.Output
	Type     *column.Type
	Variable int
	// Values are those of the input, unless there is a variable.
	Values column.Vector
	// IDs are those of Values in Domain, if it is not nil. Any output that is grouped by has a Domain.
	IDs    []int32
	Domain *Domain
	// ByID, if set, has the values for the ids of Variable, which determines the column.
	ByID *column.Vector
}

// Same reports whether two columns are read from the same ids or values in every row of the join.
func (c Column) Same(other Column) bool {
	return c.Variable == other.Variable && (c.Variable != NoVariable || c.Output == other.Output)
}

// Note records a decision for the profile.
func (j *Join) Note(format string, args ...any) {
	if j.Run.Profile != nil {
		j.Run.Profile.Add(work.Measurement{Kind: "choice", Name: "join", Detail: fmt.Sprintf(format, args...)})
	}
}

// Limits returns the thresholds of the run.
func (j *Join) Limits() *tuning.Join { return &j.Run.Thresholds.Join }

// LocalIDs returns the size of the largest domain for which each thread may have an array.
func (j *Join) LocalIDs() int { return j.Limits().LocalIDsPerThread(j.Run.Threads) }

// Size returns the number of ids of a variable.
func (j *Join) Size(variable int) int { return j.Variables[variable].Domain.Size }

// IsOutput reports whether the result has a variable's values.
func (j *Join) IsOutput(variable int) bool {
	return slices.ContainsFunc(j.Outputs, func(c Column) bool { return c.Variable == variable })
}

// Existential reports whether nothing asks how many rows there are, only whether there is one.
func (j *Join) Existential() bool {
	counts := func(a query.Aggregate) bool { return a.Function == nil || !a.Function.Idempotent }
	return j.Form != query.Rows && !slices.ContainsFunc(j.Aggregates, counts)
}

// HasConditions reports whether more than variables and their comparisons decide what joins.
func (j *Join) HasConditions() bool { return len(j.AllConditions()) > 0 }

// AllConditions returns Conditions, and those of the relations' own.
func (j *Join) AllConditions() []*expr.Expr {
	all := slices.Clip(j.Conditions)
	for _, r := range j.Relations {
		all = append(all, r.On...)
	}
	return all
}

// Remove takes a relation out of the join.
func (j *Join) Remove(r *Relation) {
	j.Relations = slices.DeleteFunc(j.Relations, func(other *Relation) bool { return other == r })
}

// Holders returns the relations that hold a variable.
func (j *Join) Holders(variable int) []*Relation {
	return slices.DeleteFunc(slices.Clone(j.Relations), func(r *Relation) bool { return !r.Holds(variable) })
}

// ReadBy returns the operands of some expressions.
func (j *Join) ReadBy(expressions ...*expr.Expr) []Column {
	var columns []Column
	for _, e := range expressions {
		for _, operand := range e.Columns() {
			columns = append(columns, j.Operands[operand])
		}
	}
	return columns
}

// Computed returns the arguments of the aggregates that are evaluated on the rows of the join.
func (j *Join) Computed() []*expr.Expr {
	var arguments []*expr.Expr
	for _, a := range j.Aggregates {
		if a.Computed != nil {
			arguments = append(arguments, a.Computed)
		}
	}
	return arguments
}

// reads returns the columns that are read from the rows of the join, some perhaps twice.
func (j *Join) reads() []Column {
	return slices.Concat(j.Outputs, j.ReadBy(j.Computed()...), j.ReadBy(j.AllConditions()...))
}

// Payload returns the columns that are read from the rows of a relation.
func (j *Join) Payload(r *Relation) []Column {
	var payload []Column
	for _, c := range j.reads() {
		if c.Variable == NoVariable && r.Origin(c.Atom) != nil && !slices.ContainsFunc(payload, c.Same) {
			payload = append(payload, c)
		}
	}
	return payload
}

// ForgetUnread is called when an expression has gone. It frees the variables and rows that nothing
// reads any more to be summed away.
func (j *Join) ForgetUnread() {
	reads := j.reads()
	for v, variable := range j.Variables {
		variable.Wanted = slices.Contains(j.Given, v) || slices.ContainsFunc(reads, func(c Column) bool { return c.Variable == v })
	}
	for _, r := range j.Relations {
		r.Origins = slices.DeleteFunc(r.Origins, func(o Origin) bool {
			return !slices.ContainsFunc(reads, func(c Column) bool { return c.Variable == NoVariable && c.Atom == o.Atom })
		})
	}
}

// Package binder is how a planner talks to DuckDB while the user's statement is being bound.
//
// quiver has no parser and infers no types: it asks. A planner runs as straight-line code, and
// each call of Host.Ask suspends it for one round through the host's binder. Rounds are most of
// the fixed cost of a call, so a planner asks all that it can at once.
package binder

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Host is DuckDB, as the planner of one call sees it.
type Host interface {
	// Ask returns an answer for each question. It raises an Interrupt if the statement was dropped, and
	// an Unsupported error if a question is too deep for DuckDB to read.
	Ask(questions ...Question) []Answer
	// Setting returns the text of one of the host's settings, or "" if it has none of that name.
	Setting(name string) string
	// Database returns the name of the connection's default database.
	Database() string
	// Statement returns the text of the user's statement, with Source wherever it has the call's first
	// argument as a string. It is empty if the call is bound outside any statement.
	Statement() string
	// TopLevel reports whether the call surely stands where a statement of its own would: outside any view,
	// macro, WITH clause or subquery that sees other columns. A name then means the same apart as in place.
	TopLevel() bool
	// Capacity returns the bytes that quiver may use in memory and on disk together, and whether there
	// is ample room to spill.
	Capacity() (bytes int64, spills bool)
	// Table returns a table reference, with no alias, that has the columns of row type and no rows. In
	// a bound plan it is a LOGICAL_GET of StubFunction whose last parameter is rowType.ID.
	Table(rowType *RowType) *ast.Node
	// HasPins reports whether the database has any pin.
	HasPins() bool
	// Pin returns the pin that the statement sees under a name, with its columns, or nil.
	Pin(name string) (*pin.Pin, *RowType)
	// Install returns a query node that feeds the inputs, runs the plan and selects its columns.
	// The planner places it where every input's query can be bound.
	Install(operation Operation) *ast.Node
}

// Source marks the place of a call in its statement. No SQL text has this character.
const Source = "\x00"

// StubFunction is the table function behind Host.Table.
const StubFunction = "quiver_internal_stub"

// PinMacro returns the rows of a pin. In a bound plan it is a LOGICAL_GET of PinFunction whose first
// parameter is the pin's name.
const (
	PinMacro    = "quiver_pinned"
	PinFunction = "quiver_internal_pinned"
)

// Question is a query node that DuckDB binds but does not run.
type Question struct {
	Kind  Kind
	Query *ast.Node
}

// Kind is what a Question wants to know.
type Kind uint8

// The kinds of question.
const (
	// RowTypeInPlace binds the query where the call stands, so it sees the caller's CTEs and columns.
	// An error is not returned: it fails the user's statement, as DuckDB's own.
	RowTypeInPlace Kind = iota
	// PlanApart binds the query as a statement of its own, in the caller's transaction, and returns
	// the plan before optimization. Given an ast.List of queries, it stops at the first that fails.
	PlanApart
	// RowTypeApart is PlanApart, and also returns the row type. It may do so even where it has no plan.
	RowTypeApart
	// OptimizedApart returns the plan after optimization.
	OptimizedApart
	// Definitions takes an ast.Table that names a database, and returns a plan with its CatalogEntries.
	Definitions
	// Printed returns the SQL text of the query, which is not bound.
	Printed
)

// Answer is DuckDB's reply to a Question.
type Answer struct {
	RowType *RowType
	// Plan is one element of "plans" from json_serialize_plan, with null, empty and default members
	// left out. It is nil, and there is a Failure, if DuckDB cannot bind or print the query.
	Plan    *ast.Node
	Failure *Failure
	// Plans has the Plan of each query in a list.
	Plans []*ast.Node
	// Text is the answer to Printed.
	Text string
}

// Failure is DuckDB's error for a question that was bound apart.
type Failure struct {
	// Type is json_serialize_plan's error_type, such as "binder" or "catalog".
	Type, Message string
}

// RowType is the columns of a query, named as they would be in a subquery.
type RowType struct {
	ID      int
	Columns []Column
}

// Names returns those of the columns.
func (t *RowType) Names() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// Column is a column that DuckDB described or that quiver will return.
type Column struct {
	Name string
	Type *column.Type
	// Origin stands for the host's own copy of the type, with everything that Type leaves out. If it
	// is 0 the host builds the type from Type.
	Origin int
}

// Operation is one operator with its inputs.
type Operation struct {
	Plan operator.Plan
	// Inputs are query nodes, each with at least one column. Their rows arrive in no fixed order.
	Inputs []Input
	// Columns are those of the batches that the plan returns; there is at least one.
	Columns []Column
}

// Input is a query whose rows are fed to an operator.
type Input struct {
	// Name is for explanations, profiles and errors.
	Name  string
	Query *ast.Node
	// Types are those that the plan expects of the query's first columns. The feed refuses any other.
	Types []*column.Type
	// Pin, unless nil, is read in place, and Query is not run.
	Pin *pin.Input
}

// Call is one use of a public function.
type Call struct {
	// Query is the query node of the user's one SELECT statement.
	Query *ast.Node
	Mode  Mode
	Focus Focus
	// Algorithm is "auto", "hash_trie" or "leapfrog".
	Algorithm     string
	VariableOrder []string
	// MaxEpochs is negative if there is no limit.
	MaxEpochs int64
}

// Focus is what a function insists on in the mode Force. It plans the rest as in Auto.
type Focus uint8

// The foci.
const (
	// OnEither is OnRecursions for a query that has any, and else OnJoin.
	OnEither Focus = iota
	OnJoin
	OnRecursions
)

// Mode says when quiver's operators are used.
type Mode uint8

// The modes.
const (
	Auto Mode = iota
	Force
	Native
)

// Outcome is what planning a Call came to.
type Outcome struct {
	// Query is what DuckDB runs in the call's place.
	Query *ast.Node
	// Improved says that Query is better than the user's even if it has no operator.
	Improved bool
	// Notes say what quiver runs, and what stays in DuckDB and why.
	Notes []operator.Note
	// Warnings name likely mistakes in the user's query.
	Warnings []string
	// Settled says that only a statement can make Query wrong, where otherwise a file that changes could.
	Settled bool
}

// Package bound decodes the plans that DuckDB's binder makes, as json_serialize_plan prints them
// before optimization.
//
// By then DuckDB has expanded views and macros, chosen overloads, inserted casts and collations,
// and turned subqueries into joins. Decoding is tolerant: an operator, function or type that quiver
// does not know is kept by name, for the planner or expr.Check to refuse.
package bound

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// Plan is one bound statement.
type Plan struct {
	Root *Operator
	// Unrepeatable names the first volatile function or unseeded sample in the plan, if it has one.
	Unrepeatable string
}

// Kind is DuckDB's name of a logical operator.
type Kind string

// The kinds that have members here. Each comment says which columns the operator returns.
const (
	Get          Kind = "LOGICAL_GET"                    // Scan.Columns, then Scan.Passed
	DummyScan    Kind = "LOGICAL_DUMMY_SCAN"             // one row of one INTEGER that nothing reads
	Values       Kind = "LOGICAL_EXPRESSION_GET"         // each of Rows, for each row of the child
	EmptyResult  Kind = "LOGICAL_EMPTY_RESULT"           // no rows
	Projection   Kind = "LOGICAL_PROJECTION"             // Expressions
	Filter       Kind = "LOGICAL_FILTER"                 // the child's, where all Expressions hold
	GroupBy      Kind = "LOGICAL_AGGREGATE_AND_GROUP_BY" // Keys, then Aggregates, then GROUPING calls
	Window       Kind = "LOGICAL_WINDOW"                 // the child's, then Windows
	Unnest       Kind = "LOGICAL_UNNEST"                 // the child's, then an item of each list in Expressions
	Distinct     Kind = "LOGICAL_DISTINCT"               // the child's first row by Orders for each value of Keys
	OrderBy      Kind = "LOGICAL_ORDER_BY"               // the child's
	Limit        Kind = "LOGICAL_LIMIT"                  // the child's
	Sample       Kind = "LOGICAL_SAMPLE"                 // the child's
	Join         Kind = "LOGICAL_COMPARISON_JOIN"        // see JoinType; also a cross product or a join on any condition
	Union        Kind = "LOGICAL_UNION"                  // of two or more children; a Distinct above makes it a set
	Except       Kind = "LOGICAL_EXCEPT"                 // likewise, of two
	Intersect    Kind = "LOGICAL_INTERSECT"              // likewise, of two
	CTE          Kind = "LOGICAL_MATERIALIZED_CTE"       // the second child's, which may read the first as Table
	RecursiveCTE Kind = "LOGICAL_RECURSIVE_CTE"          // the result; the children are the anchor and the step
	CTERef       Kind = "LOGICAL_CTE_REF"                // those of the CTE with the same Table
)

// Operator is one logical operator. Its expressions read the columns of its child by position.
type Operator struct {
	Kind     Kind
	Children []*Operator
	// Types are those of the columns that the operator returns.
	Types []*column.Type
	// Kept, unless nil, picks the returned columns of a Filter, OrderBy or Join from those that
	// its Kind describes.
	Kept []int

	Expressions []*expr.Expr
	Rows        [][]*expr.Expr
	// Keys and Aggregates also hold the USING KEY of a RecursiveCTE, over the columns of its children.
	Keys       []*expr.Expr
	Aggregates []expr.Aggregate
	// GroupingSets says that a GroupBy has several grouping sets, or calls GROUPING.
	GroupingSets bool
	Windows      []expr.WindowCall
	Orders       []expr.Order
	// Limit and Offset are nil if absent. Percent says that Limit is a percentage.
	Limit, Offset *expr.Expr
	Percent       bool

	JoinType   JoinType
	Conditions []Condition
	// Residuals are a Join's other conditions, over the left child's columns and then the right's.
	Residuals []*expr.Expr
	// Correlated is the number of leading Conditions that tie a subquery to the columns of its outer row.
	Correlated int

	// All tells UNION ALL from UNION, and so on, in a set operation or a RecursiveCTE.
	All bool
	// Table identifies a CTE or RecursiveCTE, and is what a CTERef reads.
	Table int
	// Name is that of a CTE or RecursiveCTE.
	Name string
	// Recurring says that a CTERef reads recurring.name, or that a RecursiveCTE has such a reference.
	Recurring bool
	// ColumnNames are those of a CTERef.
	ColumnNames []string

	Scan *Scan

	bindings []binding
}

// JoinType is DuckDB's name of a kind of join.
type JoinType string

// The kinds of join. Each returns the left child's columns and then the right's, unless it says otherwise.
const (
	Inner  JoinType = "INNER"
	Left   JoinType = "LEFT"
	Right  JoinType = "RIGHT"
	Full   JoinType = "FULL"
	Single JoinType = "SINGLE" // Left, where a second match is an error
	Semi   JoinType = "SEMI"   // only the left child's
	Anti   JoinType = "ANTI"   // only the left child's
	Mark   JoinType = "MARK"   // the left child's, then the BOOLEAN of IN or EXISTS
)

// Condition compares an expression of a join's left child with one of its right child.
type Condition struct {
	Left, Right *expr.Expr
	// Comparison is expr.Equal or another name that expr.Mirror knows.
	Comparison string
}

// Scan is the call of a table function, which is seq_scan for a table.
type Scan struct {
	Function string
	// Parameters are constants. A function that has a child takes its leading columns instead.
	Parameters []*expr.Expr
	// Columns are positions among the function's columns, or -1 for a virtual one such as rowid.
	Columns []int
	// Names are those of all the function's columns.
	Names []string
	// Inputs is the number of the child's columns that the function takes.
	Inputs int
	// Passed are the child's columns that are repeated beside each row of the function.
	Passed []int
	// Ordinality is the position of WITH ORDINALITY among the function's columns, or -1.
	Ordinality int
}

// Walk visits o and then all operators below it.
func (o *Operator) Walk(visit func(*Operator)) {
	visit(o)
	for _, child := range o.Children {
		child.Walk(visit)
	}
}

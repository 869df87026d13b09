package ast

import "strconv"

// A bound plan, as json_serialize_plan gives it, is a tree of the same nodes. Package bound decodes
// it in full; these accessors serve those who only look for one thing in it.

// The types of operators in a bound plan, as Type returns them, and that of a bound constant.
const (
	PlanAggregate       = "LOGICAL_AGGREGATE_AND_GROUP_BY"
	PlanCrossProduct    = "LOGICAL_CROSS_PRODUCT"
	PlanJoin            = "LOGICAL_COMPARISON_JOIN"
	PlanMaterializedCTE = "LOGICAL_MATERIALIZED_CTE"
	PlanValues          = "LOGICAL_EXPRESSION_GET"
	PlanConstant        = "VALUE_CONSTANT"
)

// Plans returns the plans in the output of json_serialize_plan, one for each statement.
func (n *Node) Plans() []*Node { return n.List("plans") }

// Failure returns the error that json_serialize_plan or json_serialize_sql reports in place of a tree.
func (n *Node) Failure() (errorType, message string) {
	return n.Text("error_type"), n.Text("error_message")
}

// PlanExpressions returns the expressions of an operator. Those of PlanValues are its rows.
func (n *Node) PlanExpressions() []*Node { return n.List("expressions") }

// PlanCTEName returns the name of a PlanMaterializedCTE.
func (n *Node) PlanCTEName() string { return n.Text("ctename") }

// PlanFunctionPath returns the qualified name of the function that a bound call or scan uses.
func (n *Node) PlanFunctionPath() []string { return n.Get("qname").Texts("path") }

// PlanValue returns the text of a PlanConstant.
func (n *Node) PlanValue() string { return n.Get("value").Text("value") }

// PlanSamplesWithoutSeed reports whether an operator takes a sample that does not repeat.
func (n *Node) PlanSamplesWithoutSeed() bool {
	options := n.Get("sample_options")
	return options != nil && !options.Flag("repeatable")
}

// IsPlanColumn reports whether a bound expression is a plain column.
func (n *Node) IsPlanColumn() bool { return n.Type() == "BOUND_REF" }

// PlanColumn returns the position of a plain column in the rows below its operator.
func (n *Node) PlanColumn() int {
	position, _ := strconv.Atoi(n.Text("index")) // 0 is left out
	return position
}

// PlanTablePath returns the full name of the table that a scan reads.
func (n *Node) PlanTablePath() []string { return n.Get("function_data").Path() }

// PlanScanColumns returns the names and types of all the columns that a scan could read.
func (n *Node) PlanScanColumns() (names []string, types []*Node) {
	return n.Texts("names"), n.List("returned_types")
}

// PlanResultType returns the type of a bound expression.
func (n *Node) PlanResultType() *Node {
	if n.Type() == PlanConstant {
		return n.Get("value").Get("type")
	}
	return n.Get("return_type")
}

// PlanCallHasState reports whether a bound call was printed with state of its own, as that of a client's function never is.
func (n *Node) PlanCallHasState() bool { return n.Flag("has_serialize") }

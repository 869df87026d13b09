package joinplan

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// describeQuery fills in the operator's query, and adds to the feeds the columns that it reads.
func (j *join) describeQuery(algorithm wcojop.Algorithm, ordered []block.Field) {
	j.query = wcojop.Query{
		Variables: j.variableNames(), Comparisons: j.Comparisons, Form: j.result.Form,
		Algorithm: algorithm, Order: j.variablesOf(ordered),
	}
	j.query.Atoms = seq.Map(j.Atoms(), j.atom)
	j.query.Conditions = j.conditions(j.Residuals)
	j.describeResult()
}

func (j *join) atom(r *block.Relation) wcojop.Atom {
	atom := wcojop.Atom{Name: r.Name, Input: j.feeds.Index(r), Role: r.Role, On: j.conditions(j.On[r])}
	for _, t := range j.TermsOf(r) {
		atom.Terms = append(atom.Terms, wcojop.Term{Column: j.feeds.Add(t.Value), Variable: t.Variable, KeepNulls: t.KeepNulls})
	}
	return atom
}

// variableNames names each variable after its value in the first inner relation that holds it.
func (j *join) variableNames() []string {
	names := make([]string, j.Variables)
	for _, r := range j.InnerRelations() {
		for _, t := range j.TermsOf(r) {
			if names[t.Variable] == "" {
				names[t.Variable] = j.describeValue(t.Value)
			}
		}
	}
	return names
}

func (j *join) describeValue(v block.Value) string {
	names := seq.Map(j.FieldsOf(v.Node), func(f block.Field) string { return f.Relation.Name + "." + f.Column().Name })
	if _, plain := j.PlainField(v.Node); plain {
		return names[0]
	}
	return "f(" + strings.Join(names, ", ") + ")"
}

// variablesOf returns the variables of some fields. A field that nothing compares has none.
func (j *join) variablesOf(fields []block.Field) []int {
	var variables []int
	for _, f := range fields {
		for _, t := range j.TermsOf(f.Relation) {
			if t.Node.Contains(f.Reference().Equal) {
				seq.Add(&variables, t.Variable)
			}
		}
	}
	return variables
}

func (j *join) conditions(typed []*typing.Condition) []*expr.Expr {
	return seq.Map(typed, func(c *typing.Condition) *expr.Expr { return j.overOperands(c.Bound) })
}

func (j *join) describeResult() {
	for _, f := range j.outputs {
		j.query.Outputs = append(j.query.Outputs, j.column(f.Value()))
	}
	for _, f := range j.result.Passes {
		j.query.Passes = append(j.query.Passes, slices.Index(j.outputs, f))
	}
	for _, a := range j.result.Aggregates {
		aggregate := wcojop.Aggregate{Function: a.Function, Distinct: a.Distinct}
		if a.OnJoinedRows.Expr != nil {
			aggregate.Computed = j.overOperands(a.OnJoinedRows)
		} else if a.Function != nil {
			aggregate.Argument = j.column(a.Value)
		}
		j.query.Aggregates = append(j.query.Aggregates, aggregate)
	}
}

// column has a value fed, and returns where the operator finds it.
func (j *join) column(v block.Value) wcojop.Output {
	return wcojop.Output{Atom: slices.Index(j.Atoms(), v.Relation), Column: j.feeds.Add(v)}
}

// overOperands returns an expression as it reads the query's operands, to which it adds its fields.
func (j *join) overOperands(e typing.Expression) *expr.Expr {
	return e.Expr.Remap(func(at int) int {
		value := e.Fields[at].Value()
		operand := seq.Add(&j.query.Operands, j.column(value))
		if operand == len(j.query.OperandNames) {
			j.query.OperandNames = append(j.query.OperandNames, j.describeValue(value))
		}
		return operand
	})
}

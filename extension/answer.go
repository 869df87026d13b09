package extension

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/transfer"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// readAnswers completes a round with the output of json_serialize_plan for each question that was bound apart.
func (r *round) readAnswers(context *cabi.Context, outputs []cabi.Vector) {
	apart := r.indexes(false)
	if len(outputs) != len(apart) {
		refuse()
	}
	for _, i := range r.indexes(true) {
		if r.answers[i].RowType == nil {
			fault.Raise(fault.Binder, "DuckDB could not bind a part of the query; run it without quiver to see why")
		}
	}
	for i, number := range apart {
		answer := &r.answers[number]
		if r.questions[number].Kind == binder.Printed {
			answer.Text = textOf(context, outputs[i])
			continue
		}
		answer.Plans, answer.Failure = readPlans(textOf(context, outputs[i]))
		if answer.Failure == nil && unprintable(r.questions[number]) {
			answer.Plans, answer.Failure = nil, &unprintableFailure
		}
		if answer.Failure != nil {
			continue
		}
		answer.Plan = answer.Plans[0]
		if r.questions[number].Kind == binder.RowTypeApart {
			answer.Plan = belowProbe(answer.Plan)
		}
	}
}

func readPlans(output string) ([]*ast.Node, *binder.Failure) {
	if output == "" { // the plan has a constant whose bytes are not text, such as a BIT
		return nil, &binder.Failure{Type: "serialization", Message: "DuckDB cannot serialize a constant of the query"}
	}
	decoded, err := ast.Decode(output)
	if err != nil {
		return nil, &binder.Failure{Type: "serialization", Message: err.Error()}
	}
	if plans := decoded.Plans(); len(plans) > 0 {
		return plans, nil
	}
	errorType, message := decoded.Failure()
	return nil, &binder.Failure{Type: errorType, Message: message}
}

// belowProbe returns the plan of a question from that of its probe, whose first aggregate reads it.
func belowProbe(plan *ast.Node) *ast.Node {
	for len(plan.Children()) == 1 {
		probe := plan.Type() == ast.PlanAggregate
		plan = plan.Children()[0]
		if probe {
			break
		}
	}
	return plan
}

// bindProbe answers a question for a row type. Its last argument is the row of that query.
func (db *database) bindProbe(binding cabi.Binding) cabi.Target {
	j, done := db.lock(binding.Value(0))
	defer done()
	question := j.currentQuestion(binding.Value(1))
	j.rowTypeCount++
	rowType := &binder.RowType{ID: j.rowTypeCount}
	for _, field := range binding.Type(2).Parameters(&binding.Scope) {
		origin := field.Value.AsType(&j.scope)
		j.origins = append(j.origins, origin)
		rowType.Columns = append(rowType.Columns, binder.Column{Name: field.Name, Type: transfer.Describe(binding.Context, origin), Origin: len(j.origins)})
	}
	j.round.answers[question].RowType = rowType
	return neverRun{}
}

// neverRun is a bound probe.
type neverRun struct{ nothing }

func (neverRun) NewState() cabi.State {
	refuse()
	return nil
}

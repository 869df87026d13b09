package extension

import (
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/pattern"
)

// round is what the planner waits for, or else what it came to.
type round struct {
	questions []binder.Question
	answers   []binder.Answer

	done    bool
	outcome binder.Outcome
	err     error
}

// start is the scalar function behind every public function. Its arguments are planAnew, the parse
// tree of the user's query, and a request.
func (db *database) start(context *cabi.Context, arguments []cabi.Vector) string {
	if len(arguments) < 2 {
		refuse()
	}
	r := readRequest(&context.Scope, arguments[2:])
	if !r.function.takesPattern {
		query, err := ast.ParseQuery(textOf(context, arguments[1]))
		fault.Check(err)
		if r.call.Mode == binder.Native && r.function.finish == nil && !pattern.OccursIn(query) && expandCalls(query) == query {
			return ast.Statement(verbatim(r.source))
		}
		r.call.Query = query
	}
	return db.begin(context, &planning{request: r, token: newToken(), settings: map[string]string{}})
}

// resume is start for a request whose plan is on the shelf. For any other it returns nothing.
func (db *database) resume(context *cabi.Context, arguments []cabi.Vector) string {
	r := readRequest(&context.Scope, arguments)
	db.sweep(func(earlier statement) bool {
		return earlier.connection == r.statement.connection && earlier.number < r.statement.number
	})
	p := db.shelf.take(r)
	switch {
	case p == nil:
		return ""
	case !p.keepsSettings(context):
		p.scope.Close()
		return ""
	case len(p.probes) > 0:
		return db.begin(context, p)
	}
	j := db.newJob(p)
	defer j.Release()
	if len(j.operations) > 0 {
		j.awaitClaim()
	}
	return ast.Statement((&round{outcome: *p.outcome}).conclude(context))
}

// begin makes a job, and returns its first stage.
func (db *database) begin(context *cabi.Context, p *planning) string {
	j := db.newJob(p)
	defer j.Release()
	j.context = context
	go j.runPlanner()
	first := <-j.rounds
	if first.done && len(j.operations) == 0 {
		return ast.Statement(first.conclude(context))
	}
	j.setRound(first)
	j.awaitClaim()
	// A CTE stays bound for as long as anything inside its scope is being bound, and is then dropped
	// from the plan, since nothing that remains refers to it.
	hold := ast.NewCTE(holdFunction, from(ast.Call(holdFunction, j.tokenNode())), ast.MaterializeDefault)
	return ast.Statement(j.stage(first, ast.Exists(ast.Select(ast.Table(holdFunction), ast.Star()))).WithCTEs(hold))
}

// verbatim returns a query that expands into the user's own text.
func verbatim(sql string) *ast.Node { return from(ast.Builtin("query", ast.String(sql))) }

func textOf(context *cabi.Context, argument cabi.Vector) string {
	if argument.Type(&context.Scope).ID() != cabi.Varchar {
		refuse()
	}
	text, _ := argument.Text()
	return text
}

func (j *job) setRound(r *round) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.round = r
}

// takeRound returns the current round, which no other step can then take.
func (j *job) takeRound() *round {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	r := j.round
	if r == nil {
		refuse()
	}
	j.round = nil
	return r
}

// step follows a stage. Its arguments are the token and the plans of the questions that were bound apart.
func (db *database) step(context *cabi.Context, arguments []cabi.Vector) string {
	j := db.acquire(arguments[0].Value(&context.Scope, 0))
	defer j.Release()
	r := j.takeRound()
	if !r.done {
		r.readAnswers(context, arguments[1:])
		j.context = context
		j.answers <- r.answers
		r = <-j.rounds
	}
	if r.done {
		return ast.Statement(r.conclude(context))
	}
	j.setRound(r)
	return ast.Statement(j.stage(r))
}

// stage returns the query that binds the given conditions and the questions of a round:
//
//	FROM query(json_deserialize_sql(step(after((SELECT probe(...) FROM question) AND ..., token), plan(...), ...)))
func (j *job) stage(r *round, conditions ...*ast.Node) *ast.Node {
	for _, i := range r.indexes(true) {
		conditions = append(conditions, ast.Scalar(j.probe(r, i)))
	}
	arguments := []*ast.Node{j.tokenNode()}
	if len(conditions) > 0 {
		arguments[0] = ast.Call(afterFunction, ast.And(conditions...), j.tokenNode())
	}
	for _, i := range r.indexes(false) {
		optimize := ast.Boolean(r.questions[i].Kind == binder.OptimizedApart)
		arguments = append(arguments, ast.Call(planFunction, j.tokenNode(), ast.Integer(int64(i)), optimize))
	}
	return from(expansionOf(ast.Call(stepFunction, arguments...)))
}

// expansionOf returns the call of a table function that runs the parse tree which an expression gives.
func expansionOf(tree *ast.Node) *ast.Node {
	return ast.Builtin("query", ast.Builtin("json_deserialize_sql", tree))
}

func (j *job) probe(r *round, question int) *ast.Node {
	return overRows(r.questions[question].Query, probeFunction, j.tokenNode(), ast.Integer(int64(question)))
}

// indexes numbers the questions that are bound in place, or those that are bound apart.
func (r *round) indexes(inPlace bool) []int {
	var indexes []int
	for i, question := range r.questions {
		if (question.Kind == binder.ShapeInPlace) == inPlace {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// currentQuestion checks the number of a question. The caller holds the mutex.
func (j *job) currentQuestion(number cabi.Value) int {
	if j.round == nil {
		refuse()
	}
	element(j.round.questions, number)
	return int(number.Integer())
}

func (db *database) question(context *cabi.Context, arguments []cabi.Vector) string {
	j, done := db.lock(arguments[0].Value(&context.Scope, 0))
	defer done()
	i := j.currentQuestion(arguments[1].Value(&context.Scope, 0))
	if question := j.round.questions[i]; question.Kind != binder.ShapeApart {
		return ast.Statement(question.Query)
	}
	return ast.Statement(j.probe(j.round, i))
}

// readAnswers completes a round with the output of json_serialize_plan for each question that was bound apart.
func (r *round) readAnswers(context *cabi.Context, outputs []cabi.Vector) {
	apart := r.indexes(false)
	if len(outputs) != len(apart) {
		refuse()
	}
	for _, i := range r.indexes(true) {
		if r.answers[i].Shape == nil {
			fault.Raise(fault.Binder, "DuckDB could not bind a part of the query; run it without quiver to see why")
		}
	}
	for i, number := range apart {
		answer := &r.answers[number]
		if answer.Plan, answer.Failure = readPlan(textOf(context, outputs[i])); r.questions[number].Kind == binder.ShapeApart {
			answer.Plan = belowProbe(answer.Plan)
		}
	}
}

func readPlan(output string) (*ast.Node, *binder.Failure) {
	if output == "" { // the plan has a constant whose bytes are not text, such as a BIT
		return nil, &binder.Failure{Type: "serialization", Message: "DuckDB cannot serialize a constant of the query"}
	}
	decoded, err := ast.Decode(output)
	if err != nil {
		return nil, &binder.Failure{Type: "serialization", Message: err.Error()}
	}
	if plans := decoded.List("plans"); len(plans) > 0 {
		return plans[0], nil
	}
	return nil, &binder.Failure{Type: decoded.Text("error_type"), Message: decoded.Text("error_message")}
}

// belowProbe returns the plan of a question from that of its probe, whose first aggregate reads it.
func belowProbe(plan *ast.Node) *ast.Node {
	for len(plan.List("children")) == 1 {
		probe := plan.Type() == "LOGICAL_AGGREGATE_AND_GROUP_BY"
		if plan = plan.List("children")[0]; probe {
			break
		}
	}
	return plan
}

// conclude logs what the planner had to say, and returns the last stage.
func (r *round) conclude(context *cabi.Context) *ast.Node {
	const logType = "quiver"
	fault.Check(r.err)
	if len(r.outcome.Notes) > 0 {
		context.Log(cabi.Info, logType, strings.Join(draw(r.outcome.Notes), "\n"))
	}
	for _, warning := range r.outcome.Warnings {
		context.Log(cabi.Warning, logType, warning)
	}
	return r.outcome.Query
}

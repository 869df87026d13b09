package extension

import (
	"cmp"
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// round is what the planner waits for, or else what it came to.
type round struct {
	questions []binder.Question
	answers   []binder.Answer

	done    bool
	outcome binder.Outcome
	err     error
}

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
	r.readAnswers(context, arguments[1:])
	j.context = context
	j.answers <- r.answers
	next := <-j.rounds
	if next.done {
		return ast.Statement(j.lastStage(context, next))
	}
	return ast.Statement(j.stage(next))
}

// stage makes a round the current one, and returns the query that binds its questions:
//
//	FROM query(json_deserialize_sql(step(after((SELECT probe(...) FROM question) AND ..., token), plan(...), ...)))
func (j *job) stage(r *round) *ast.Node {
	j.setRound(r)
	var conditions []*ast.Node
	var ctes []ast.CTE
	inPlace := r.indexes(true)
	// A question in place can fail the statement, and the job should end with it. A CTE stays bound for as long
	// as anything inside its scope is being bound, and is then dropped, since nothing that remains refers to it.
	if len(inPlace) > 0 && !j.enclosed.Swap(true) {
		ctes = append(ctes, ast.NewCTE(holdFunction, from(ast.Call(holdFunction, j.tokenNode())), ast.MaterializeDefault))
		conditions = append(conditions, ast.Exists(ast.Select(ast.Table(holdFunction), ast.Star())))
	}
	for _, i := range inPlace {
		conditions = append(conditions, ast.Scalar(j.probe(r, i)))
	}
	arguments := []*ast.Node{j.tokenNode()}
	if len(conditions) > 0 {
		arguments[0] = ast.Call(afterFunction, ast.And(conditions...), j.tokenNode())
	}
	for _, i := range r.indexes(false) {
		arguments = append(arguments, j.planOf(r.questions[i], i))
	}
	return from(expansionOf(ast.Call(stepFunction, arguments...))).WithCTEs(ctes...)
}

// planOf returns the expression that binds a question apart.
func (j *job) planOf(question binder.Question, number int) *ast.Node {
	if question.Kind == binder.Printed {
		return ast.Builtin("json_deserialize_sql", ast.Call(questionFunction, j.tokenNode(), ast.Integer(int64(number))))
	}
	if question.Kind != binder.Definitions {
		return ast.Call(planFunction, j.tokenNode(), ast.Integer(int64(number)), ast.Boolean(question.Kind == binder.OptimizedApart))
	}
	// The statement is only bound, and copies nothing. Its plan holds the parse trees of the views and macros.
	database := `"` + strings.ReplaceAll(question.Query.Name(), `"`, `""`) + `"`
	return ast.Builtin("json_serialize_plan", ast.String("COPY FROM DATABASE "+database+" TO temp (SCHEMA)")).
		WithNamedArgument("skip_default", ast.Boolean(true))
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
		if (question.Kind == binder.RowTypeInPlace) == inPlace {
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
	question := j.round.questions[i]
	query := question.Query
	if question.Kind == binder.RowTypeApart {
		query = j.probe(j.round, i)
	}
	if unprintable(question) {
		query = j.boundOnly(query)
	}
	return ast.Statement(query)
}

// lastStage returns the query that DuckDB runs in the place of the call.
func (j *job) lastStage(context *cabi.Context, r *round) *ast.Node {
	if r.err == nil && len(j.operations) > 0 && !j.enclosed.Load() {
		j.awaitClaim(claimTimeout)
	} else {
		j.claim()
	}
	fault.Check(r.err)
	r.report(context)
	return cmp.Or(r.outcome.Query, verbatim(j.source))
}

// report logs what the planner had to say.
func (r *round) report(context *cabi.Context) {
	const logType = "quiver"
	if len(r.outcome.Notes) > 0 {
		context.Log(cabi.Info, logType, strings.Join(draw(r.outcome.Notes), "\n"))
	}
	level := cabi.Warning
	if len(r.outcome.Warnings) > 0 && settingOf(context, "warnings_as_errors") == "true" {
		level = cabi.Info // DuckDB has no objection to the query, so it must not fail
	}
	for _, warning := range r.outcome.Warnings {
		context.Log(level, logType, warning)
	}
}

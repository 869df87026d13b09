package extension

import (
	"slices"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/pattern"
	"github.com/quiver-duckdb/quiver/internal/rewrite"
	"github.com/quiver-duckdb/quiver/internal/transfer"
)

// planner is a variable so that tests can drive the host with operators of their own.
var planner = rewrite.Plan

// runPlanner is the goroutine of a job.
func (j *job) runPlanner() {
	last := &round{done: true}
	last.err = fault.Catch(func() {
		if j.outcome == nil || !j.keepsColumns() {
			clear(j.settings)
			j.probes, j.operations = nil, nil
			j.outcome = new(j.plan(j.call))
			j.shelvable.Store(j.function.finish == nil)
		}
		if last.outcome = *j.outcome; len(j.operations) > 0 { // the host does not tell when memory_limit changes
			j.db.budget.SetLimit(j.MemoryLimit())
		}
	})
	j.send(last)
}

// send hands a round to the callback that waits for it, unless the statement was dropped.
func (j *job) send(r *round) {
	select {
	case j.rounds <- r:
	case <-j.closed:
	}
}

func (j *job) plan(call binder.Call) binder.Outcome {
	native := verbatim(j.source)
	if j.function.takesPattern {
		var err error
		call, err = pattern.Expand(j, j.source, call)
		fault.Check(err)
		native = call.Query
	} else if call.Joins {
		inlined, err := pattern.Inline(j, call.Query)
		fault.Check(err)
		if inlined != call.Query {
			call.Query, native = inlined, inlined
		}
	}
	if expanded := expandCalls(call.Query); expanded != call.Query {
		call.Query, native = expanded, expanded
	}
	if call.Mode != binder.Native && j.Setting("preserve_identifier_case") != "preserve_case" {
		// Names that were printed without quotes would change their case when DuckDB parses them again.
		if call.Mode == binder.Force {
			fault.Check(fault.Unsupported("mode is force, but quiver cannot run while preserve_identifier_case is off"))
		}
		call.Mode = binder.Native
	}
	ofPatterns := len(j.probes)
	outcome, err := planner(j, call)
	if fault.Check(err); outcome.Settled {
		j.probes = j.probes[:ofPatterns]
	}
	if !outcome.Query.Contains(j.isScan) {
		outcome.Query, j.operations = native, nil
	}
	if j.function.finish != nil {
		outcome = j.function.finish(j, call, outcome)
	}
	return outcome
}

func (j *job) isScan(n *ast.Node) bool {
	return n.Class() == ast.ClassFunction && n.Name() == scanFunction
}

// Ask implements binder.Host.
func (j *job) Ask(questions ...binder.Question) []binder.Answer {
	if len(questions) == 0 {
		return nil
	}
	j.context = nil // it ends with its callback
	j.send(&round{questions: questions, answers: make([]binder.Answer, len(questions))})
	select {
	case answers := <-j.answers:
		for i, question := range questions {
			if question.Kind == binder.ShapeInPlace {
				j.probes = append(j.probes, probed{question, answers[i].Shape.Columns})
			}
		}
		return answers
	case <-j.closed:
		fault.Raise(fault.Interrupt, "the statement was dropped")
		return nil
	}
}

// Setting implements binder.Host.
func (j *job) Setting(name string) string {
	value, known := j.settings[name]
	if !known {
		value = j.context.Setting(name)
		j.settings[name] = value
	}
	return value
}

// MemoryLimit implements binder.Host.
func (j *job) MemoryLimit() int64 { return memoryLimit(j.Setting(memoryLimitSetting), j.Setting) }

// Table implements binder.Host.
func (j *job) Table(shape *binder.Shape) *ast.Node {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	// Equal tables are spelled alike, so that equal questions are.
	at := slices.IndexFunc(j.tables, func(known *binder.Shape) bool { return slices.Equal(known.Columns, shape.Columns) })
	if at < 0 {
		at, j.tables = len(j.tables), append(j.tables, shape)
	}
	return ast.TableFunction(ast.Call(binder.ShapeFunction, j.tokenNode(), ast.Integer(int64(at)), ast.Integer(int64(shape.ID))))
}

func (db *database) bindShape(binding cabi.TableBinding) cabi.Source {
	j, done := db.lock(binding.Value(0))
	defer done()
	for _, c := range element(j.tables, binding.Value(1)).Columns {
		binding.AddColumn(c.Name, j.hostType(binding.Context, c))
	}
	return noRows{nothing{}}
}

// hostType returns DuckDB's type for a column. The caller holds the mutex.
func (j *job) hostType(context *cabi.Context, c binder.Column) cabi.Type {
	if c.Origin != 0 {
		return j.origins[c.Origin-1]
	}
	return transfer.Build(context, c.Type)
}

// bindProbe answers a question for a shape. Its last argument is the row of that query.
func (db *database) bindProbe(binding cabi.Binding) cabi.Target {
	j, done := db.lock(binding.Value(0))
	defer done()
	question := j.currentQuestion(binding.Value(1))
	j.shapeCount++
	shape := &binder.Shape{ID: j.shapeCount}
	for _, field := range binding.Type(2).Parameters(&binding.Scope) {
		origin := field.Value.AsType(&j.scope)
		j.origins = append(j.origins, origin)
		shape.Columns = append(shape.Columns, binder.Column{Name: field.Name, Type: transfer.Describe(binding.Context, origin), Origin: len(j.origins)})
	}
	j.round.answers[question].Shape = shape
	return neverRun{}
}

// neverRun is a bound probe.
type neverRun struct{ nothing }

func (neverRun) NewState() cabi.State {
	refuse()
	return nil
}

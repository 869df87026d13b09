package extension

import (
	"strconv"
	"sync"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/keys"
	"github.com/quiver-duckdb/quiver/internal/work"
)

// operation is an operator that the planner installed. The job's mutex guards its fields.
type operation struct {
	binder.Operation
	profile *work.Profile
	// rowTypes are the types of the rows of each input, from their first binding.
	rowTypes []*column.Type
	// latest is the instance that DuckDB is binding.
	latest *instance
}

// instance is one place of an operation in DuckDB's plan: a scan with a feed for each input. An
// operation has several if DuckDB copies a part of the plan, which binds all its calls again.
type instance struct {
	*operation
	job *job
	// bound has a flag for each feed, and then one for the scan.
	bound []bool

	mutex sync.Mutex
	holds int
	// pending is the execution that is being fed, until a scan takes it.
	pending *execution
}

// aliveColumn is the scan's first column. It is false in the rows that only let DuckDB check for
// an interrupt.
const aliveColumn = "quiver_alive"

func scanColumn(index int) string { return "quiver_column" + strconv.Itoa(index) }

// everything is the clause USING SAMPLE 100% (system). It drops no row, but DuckDB takes it to be
// unrepeatable, and so feeds an input anew whenever a recursive CTE restarts the scan. A volatile
// feed would do that too, but would be run for each row when it stands in a correlated subquery.
var everything, _ = ast.Decode(`{"sample_size": {"type": {"id": "DOUBLE"}, "is_null": false, "value": 100.0},
	"is_percentage": true, "method": "System", "seed": -1, "repeatable": false}`)

// Install implements binder.Host. The query that it returns reads:
//
//	SELECT column0 AS name, ...
//	FROM scan(token, operation), (SELECT feed(token, operation, 0, row) AS fed0 FROM (input) row), ...
//	WHERE CASE WHEN fed0 AND ... THEN alive ELSE false END
//
// The scan claims so many rows that DuckDB completes the feeds first. The CASE makes a join that
// the optimizer does not take apart.
func (j *job) Install(installed binder.Operation) *ast.Node {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	number := ast.Integer(int64(len(j.operations)))
	j.operations = append(j.operations, &operation{Operation: installed, rowTypes: make([]*column.Type, len(installed.Inputs))})

	const scanAlias = "quiver_internal_result"
	tables := ast.TableFunction(ast.Call(scanFunction, j.tokenNode(), number)).As(scanAlias)
	condition := ast.Column(scanAlias, aliveColumn)
	var fed []*ast.Node
	for i, input := range installed.Inputs {
		alias := "quiver_internal_input" + strconv.Itoa(i)
		feed := overRows(withProgress(input.Query), feedFunction, j.tokenNode(), number, ast.Integer(int64(i)))
		feed = feed.WithSelectList(feed.SelectList()[0].As(alias)).With("sample", everything)
		tables = ast.Join("INNER", tables, ast.Derived(feed).As(alias), nil)
		fed = append(fed, ast.Column(alias, alias))
	}
	if len(fed) > 0 {
		condition = ast.Case(ast.And(fed...), condition, ast.Boolean(false))
	}
	columns := make([]*ast.Node, len(installed.Columns))
	for i, c := range installed.Columns {
		columns[i] = ast.Column(scanAlias, scanColumn(i)).As(c.Name)
	}
	return ast.Select(tables, columns...).WithWhere(condition)
}

// withProgress gives a table of one row to a query that selects from nothing. DuckDB shows no
// progress for a statement that has such a query in it.
func withProgress(query *ast.Node) *ast.Node {
	switch from := query.From(); {
	case from.IsTable(ast.TableEmpty):
		return query.WithFrom(ast.TableFunction(ast.Builtin("range", ast.Integer(1))).As("quiver_one").WithColumnAliases("quiver_one"))
	case from.IsTable(ast.TableSubquery):
		return query.WithFrom(from.WithSubquery(withProgress(from.Subquery())))
	default:
		return query
	}
}

// place returns the instance that a call of the scan or of a feed belongs to. The calls of one
// instance are bound one after the other, so the first that repeats begins a new one. The caller
// holds the job's mutex.
func (j *job) place(op *operation, call int) *instance {
	if j.running.Load() {
		refuse()
	}
	if op.latest == nil || op.latest.bound[call] {
		op.latest = &instance{operation: op, job: j, bound: make([]bool, len(op.Inputs)+1)}
	}
	op.latest.bound[call] = true
	return op.latest
}

// hold keeps the instance and its job alive for one bound call.
func (in *instance) hold() *instance {
	in.job.hold()
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.holds++
	return in
}

// Release gives up a hold. The last frees inputs that no scan came for.
func (in *instance) Release() {
	defer in.job.Release()
	in.mutex.Lock()
	in.holds--
	last, pending := in.holds == 0, in.pending
	in.mutex.Unlock()
	if last && pending != nil {
		in.abandon(pending)
	}
}

// current returns the pending execution, beginning one if need be. The caller holds the mutex.
func (in *instance) current() *execution {
	if in.pending == nil {
		in.job.running.Store(true)
		in.job.claim()
		run := work.NewRun(&in.job.db.budget, 1)
		run.Profile = in.profile
		in.pending = &execution{run: run, dictionary: keys.NewDictionary(run.Arena), inputs: make([]*input, len(in.Inputs))}
	}
	return in.pending
}

// take hands the pending execution to a scan, which must close it.
func (in *instance) take() *execution {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	taken := in.current()
	in.pending = nil
	return taken
}

// abandon frees an execution, unless a scan has taken it.
func (in *instance) abandon(e *execution) {
	in.mutex.Lock()
	untaken := in.pending == e
	if untaken {
		in.pending = nil
	}
	in.mutex.Unlock()
	if untaken {
		e.close()
	}
}

// execution is one run of an instance. A prepared statement has one for each time that it runs, and
// a call inside a recursive CTE one for each epoch.
type execution struct {
	run        *work.Run
	dictionary *keys.Dictionary
	// scope owns the host's values that boxes refer to.
	scope  cabi.Scope
	inputs []*input

	// life is read-locked by callbacks while they use the run's memory.
	life   sync.RWMutex
	closed bool
}

// use calls f and returns true, unless the execution is closed.
func (e *execution) use(f func()) bool {
	e.life.RLock()
	defer e.life.RUnlock()
	if !e.closed {
		f()
	}
	return !e.closed
}

func (e *execution) close() {
	e.life.Lock()
	defer e.life.Unlock()
	e.closed = true
	e.run.Close()
	e.scope.Close()
}

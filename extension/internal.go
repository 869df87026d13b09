package extension

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// The functions that only generated SQL calls. All but the first two take the token of a job.
const (
	openFunction     = "quiver_internal_open"     // reads a request, and returns the text to parse
	startFunction    = "quiver_internal_start"    // begins its job, and returns the first stage
	stepFunction     = "quiver_internal_step"     // takes the plans that a stage made, and returns the next
	questionFunction = "quiver_internal_question" // returns a question that is bound apart
	planFunction     = "quiver_internal_plan"     // binds it, and returns its plan or its error
	afterFunction    = "quiver_internal_after"    // binds an expression, drops it, and returns the token
	holdFunction     = "quiver_internal_hold"     // keeps a job alive for as long as it is bound
	probeFunction    = "quiver_internal_probe"    // learns the columns of a query
	feedFunction     = "quiver_internal_feed"     // collects an input
	scanFunction     = "quiver_internal_scan"     // runs an operation

	// rowAlias names a subquery, and so stands for its whole row.
	rowAlias = "quiver_internal_row"
)

func (db *database) defineInternalFunctions(loader *cabi.Loader) {
	integer, anything := loader.NewType(cabi.BigInt), loader.NewType(cabi.Any)
	json := loader.NewAlias(loader.NewType(cabi.Varchar), "JSON")
	number := func(name string) cabi.Parameter { return cabi.Parameter{Name: name, Type: integer} }
	token, row := number("token"), cabi.Parameter{Name: "row", Type: anything}
	rest := cabi.Parameter{Name: "rest", Type: anything, Variadic: true}
	signature := func(name string, parameters ...cabi.Parameter) cabi.Signature {
		return cabi.Signature{Name: name, Parameters: parameters}
	}

	loader.AddScalar(cabi.Scalar{Signature: signature(openFunction, rest), Returns: loader.NewType(cabi.Varchar), Exec: db.open})
	loader.AddScalar(cabi.Scalar{Signature: signature(startFunction, cabi.Parameter{Name: "tree", Type: json}), Returns: json, Exec: db.start})
	loader.AddScalar(cabi.Scalar{Signature: signature(stepFunction, token, rest), Returns: json, Exec: db.step})
	loader.AddScalar(cabi.Scalar{Signature: signature(questionFunction, token, number("question")), Returns: json, Exec: db.question})
	loader.AddTable(cabi.Table{Signature: signature(holdFunction, token), Bind: db.bindHold})
	loader.AddTable(cabi.Table{Signature: signature(binder.StubFunction, token, number("row_type"), number("id")), Bind: db.bindStub})
	loader.AddTable(cabi.Table{Signature: signature(scanFunction, token, number("operation")), Bind: db.bindScan})
	loader.AddSink(cabi.Sink{Signature: signature(probeFunction, token, number("question"), row), Bind: db.bindProbe, Grouped: errGrouped})
	loader.AddSink(cabi.Sink{Signature: signature(feedFunction, token, number("operation"), number("input"), row), Bind: db.bindFeed, Grouped: errGrouped})

	untyped := func(name string) cabi.Parameter { return cabi.Parameter{Name: name, Type: anything} }
	loader.AddMacro(cabi.Macro{
		Signature: signature(planFunction, untyped("token"), untyped("question"), untyped("optimized")),
		Body: "system.main.json_serialize_plan(system.main.json_deserialize_sql(" + questionFunction + "(token, question)), " +
			"skip_null := true, skip_empty := true, skip_default := true, optimize := optimized)",
		Scalar: true,
	})
	// DuckDB binds the argument of a typed parameter to check its type, even if the body does not use it.
	loader.AddMacro(cabi.Macro{
		Signature: signature(afterFunction, cabi.Parameter{Name: "bound", Type: loader.NewType(cabi.Boolean)}, untyped("token")),
		Body:      "token",
		Scalar:    true,
	})
}

// from returns FROM call.
func from(call *ast.Node) *ast.Node { return ast.Select(ast.TableFunction(call), ast.Star()) }

// overRows returns SELECT aggregate(arguments, row) FROM (query) row.
func overRows(query *ast.Node, aggregate string, arguments ...*ast.Node) *ast.Node {
	return ast.Select(ast.Derived(query).As(rowAlias), ast.Call(aggregate, append(arguments, ast.Column(rowAlias))...))
}

// noRows is a table that is bound for its columns or for its effect, and holds a job while it is.
type noRows struct{ cabi.Releaser }

func (noRows) Open(*cabi.Context, []int) (cabi.Scan, int) { return noRows{nothing{}}, 1 }
func (noRows) NewReader() func(cabi.Chunk)                { return func(cabi.Chunk) {} }
func (noRows) Progress() float64                          { return 1 }

type nothing struct{}

func (nothing) Release() {}

package extension

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension/internal/pins"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// The options of the public functions.
const (
	optionMode          = "mode"
	optionAlgorithm     = "algorithm"
	optionVariableOrder = "variable_order"
	optionMaxEpochs     = "max_epochs"
	optionParams        = "params"
)

var allOptions = []string{optionMode, optionAlgorithm, optionVariableOrder, optionMaxEpochs, optionParams}

// autoByDefault reports whether the default of an option is 'auto'. Otherwise it is NULL.
func autoByDefault(option string) bool { return option == optionMode || option == optionAlgorithm }

// function is a public function: a table macro that hands its arguments to a job.
type function struct {
	name, description, example string
	// options are all of allOptions, in the order in which they are taken by position.
	options []string
	focus   binder.Focus
	// takesPattern says that the first argument is a pattern and not SQL.
	takesPattern bool
	// stores says that a name comes before the SQL, and that DuckDB runs that as it is.
	stores bool
	// nests says that the function may be called inside its own first argument.
	nests bool
	// finish turns the plan of the query into the plan of the call, if they differ. native is the query as it was written.
	finish func(j *job, native *ast.Node, outcome binder.Outcome) binder.Outcome
	// around returns the body of the macro, if that is more than the call. native is the call in that mode.
	around func(call, native string) string
}

const exampleJoin = "$$SELECT count(*) FROM edge ab, edge bc, edge ac " +
	"WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src$$"

var functions = []*function{
	{
		name:        "wcoj_join",
		description: "Returns the result of a query, running its cyclic and many-to-many joins as worst-case optimal joins, and its recursive CTEs on quiver's runtime",
		example:     "FROM wcoj_join(" + exampleJoin + ")",
		options:     allOptions, focus: binder.OnJoin, nests: true,
	},
	{
		name:        "recursive_keyed",
		description: "Returns the result of a query, running its recursive CTEs, with or without USING KEY, on quiver's runtime, and its joins as wcoj_join does",
		example: "FROM recursive_keyed($$WITH RECURSIVE reached(node) AS " +
			"(SELECT 1 UNION SELECT dst FROM reached JOIN edge ON src = node) FROM reached$$)",
		options: []string{optionMode, optionMaxEpochs, optionAlgorithm, optionVariableOrder, optionParams},
		focus:   binder.OnRecursions, nests: true,
	},
	{
		name:        "wcoj_match",
		description: "Returns the matches of a pattern over tables and views, with one column for each variable",
		example:     "FROM wcoj_match('edge(a, b), edge(b, c), edge(a, c), a < b')",
		options:     allOptions, focus: binder.OnJoin, takesPattern: true,
	},
	{
		name:        "quiver_explain",
		description: "Returns quiver's plan for a query without running it, and says what stays in DuckDB and why",
		example:     "FROM quiver_explain(" + exampleJoin + ")",
		options:     allOptions, finish: explain,
	},
	{
		name:        "quiver_profile",
		description: "Runs a query, and returns the rows, time and memory of each input, variable and epoch, and the choices made",
		example:     "FROM quiver_profile(" + exampleJoin + ")",
		options:     allOptions, finish: profile,
	},
	{
		name:        "quiver_verify",
		description: "Runs a query both through quiver and natively, and returns whether the results are equal",
		example:     "FROM quiver_verify(" + exampleJoin + ")",
		options:     allOptions, around: verify,
	},
	{
		name:        "quiver_pin",
		description: "Runs a query, and keeps its rows in memory under a name for all connections, in the place of any pin of that name",
		example:     "CALL quiver_pin('roads', 'SELECT src, dst, metres FROM road')",
		options:     []string{optionParams}, stores: true, around: func(rows, _ string) string { return pins.LoadMacro(rows) },
	},
}

// definePublicFunctions leaves every parameter untyped, since DuckDB would bind the arguments twice.
func definePublicFunctions(loader *cabi.Loader) {
	untyped, auto, null := loader.NewType(cabi.Any), loader.NewText("auto"), loader.NewNull(loader.NewType(cabi.Varchar))
	for index, f := range functions {
		source := "sql"
		if f.takesPattern {
			source = "pattern"
		}
		parameters := []cabi.Parameter{{Name: source, Type: untyped}}
		if f.stores {
			parameters = []cabi.Parameter{{Name: "name", Type: untyped}, parameters[0]}
		}
		for _, option := range f.options {
			parameter := cabi.Parameter{Name: option, Type: untyped, Default: null}
			if autoByDefault(option) {
				parameter.Default = auto
			}
			parameters = append(parameters, parameter)
		}
		body := macroBody(index, source, f.options)
		if f.around != nil {
			native := []string{"'native'", "'auto'", "NULL", "NULL", optionParams}
			body = f.around(body, macroBody(index, source, native))
		}
		loader.AddMacro(cabi.Macro{
			Signature: cabi.Signature{Name: f.name, Parameters: parameters},
			Body:      body, Description: f.description, Example: f.example,
		})
	}
}

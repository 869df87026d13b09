package extension

import (
	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// The options of the public functions.
const (
	optionMode          = "mode"
	optionAlgorithm     = "algorithm"
	optionVariableOrder = "variable_order"
	optionMaxEpochs     = "max_epochs"
)

var allOptions = []string{optionMode, optionAlgorithm, optionVariableOrder, optionMaxEpochs}

// autoByDefault reports whether the default of an option is 'auto'. Otherwise it is NULL.
func autoByDefault(option string) bool { return option == optionMode || option == optionAlgorithm }

// function is a public function: a table macro that hands its arguments to a job.
type function struct {
	name, description, example string
	options                    []string
	joins, recursions          bool
	// takesPattern says that the first argument is a pattern and not SQL.
	takesPattern bool
	// nests says that the function may be called inside its own first argument.
	nests bool
	// finish turns the plan of the query into the plan of the call, if they differ. native is the query as it was written.
	finish func(j *job, native *ast.Node, outcome binder.Outcome) binder.Outcome
	// around returns the body of the macro, if that is more than the call.
	around func(call string) string
}

const exampleJoin = "$$SELECT count(*) FROM edge ab, edge bc, edge ac " +
	"WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src$$"

var functions = []*function{
	{
		name:        "wcoj_join",
		description: "Returns the result of a query, running its cyclic and many-to-many joins as worst-case optimal joins",
		example:     "FROM wcoj_join(" + exampleJoin + ")",
		options:     []string{optionMode, optionAlgorithm, optionVariableOrder}, joins: true, nests: true,
	},
	{
		name:        "recursive_keyed",
		description: "Returns the result of a query, running its recursive CTEs, with or without USING KEY, on quiver's runtime",
		example: "FROM recursive_keyed($$WITH RECURSIVE reached(node) AS " +
			"(SELECT 1 UNION SELECT dst FROM reached JOIN edge ON src = node) FROM reached$$)",
		options: []string{optionMode, optionMaxEpochs}, recursions: true, nests: true,
	},
	{
		name:        "wcoj_match",
		description: "Returns the matches of a pattern over tables and views, with one column for each variable",
		example:     "FROM wcoj_match('edge(a, b), edge(b, c), edge(a, c), a < b')",
		options:     allOptions, joins: true, takesPattern: true,
	},
	{
		name:        "quiver_explain",
		description: "Returns quiver's plan for a query without running it, and says what stays in DuckDB and why",
		example:     "FROM quiver_explain(" + exampleJoin + ")",
		options:     allOptions, joins: true, recursions: true, finish: explain,
	},
	{
		name:        "quiver_profile",
		description: "Runs a query, and returns the rows, time and memory of each input, variable and epoch, and the choices made",
		example:     "FROM quiver_profile(" + exampleJoin + ")",
		options:     allOptions, joins: true, recursions: true, finish: profile,
	},
	{
		name:        "quiver_verify",
		description: "Runs a query both through quiver and natively, and returns whether the results are equal",
		example:     "FROM quiver_verify(" + exampleJoin + ")",
		options:     allOptions, joins: true, recursions: true, around: verify,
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
		for _, option := range f.options {
			parameter := cabi.Parameter{Name: option, Type: untyped, Default: null}
			if autoByDefault(option) {
				parameter.Default = auto
			}
			parameters = append(parameters, parameter)
		}
		body := macroBody(index, source, f.options)
		if f.around != nil {
			body = f.around(body)
		}
		loader.AddMacro(cabi.Macro{
			Signature: cabi.Signature{Name: f.name, Parameters: parameters},
			Body:      body, Description: f.description, Example: f.example,
		})
	}
}

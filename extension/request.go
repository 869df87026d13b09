package extension

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/params"
)

// request is what a user's call of a public function asks for, and in which statement.
type request struct {
	statement statement
	// text is that of the statement, also for a call that cannot use the plan cache.
	text     string
	database string
	function *function
	source   string
	// call lacks its query until that has been parsed.
	call binder.Call
	// params is nil unless the option is given.
	params params.Values
}

// identifyStatement selects the default database and the fields of a statement. A client can also bind a call
// outside any, as for a relation of Python or R. The number is then 2^64 - 1, and asking for the text is an
// internal error.
//
// current_database also makes DuckDB bind a prepared statement each time that it runs, and so spend no time on
// optimizing it before. A plan depends on settings, variables and the size of tables.
const identifyStatement = "system.main.current_database(), system.main.current_connection_id(), system.main.current_query_id(), " +
	"CASE WHEN system.main.current_query_id() < 9223372036854775807 THEN system.main.current_query() END"

// readRequest takes the number of a function, the fields of the statement, and the user's arguments.
func readRequest(context *cabi.Context, arguments []cabi.Vector) request {
	scope := &context.Scope
	const beforeOptions = 6
	if len(arguments) < beforeOptions {
		refuse()
	}
	values := make([]cabi.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = argument.Value(scope, 0)
	}
	f := element(functions, values[0])
	source := values[beforeOptions-1]
	if source.IsNull() {
		fault.Raise(fault.InvalidInput, "%s: the first argument is NULL", f.name)
	}
	r := request{statement: noStatement, function: f, source: source.String(), call: f.call(scope, values[beforeOptions:])}
	r.database, r.params = values[1].String(), f.readParams(context, values[len(values)-1])
	connection, number, text := values[2], values[3], values[4]
	if text.IsNull() {
		return r
	}
	r.text = text.String()
	if !connection.IsNull() {
		r.statement = statement{connection: connection.Integer(), number: number.Integer()}
	}
	return r
}

// outsideSource returns the text of the statement, with binder.Source wherever it has the source as a string.
func (r request) outsideSource() string {
	text := strings.ReplaceAll(r.text, "$"+r.source+"$", binder.Source)
	return strings.ReplaceAll(text, "'"+strings.ReplaceAll(r.source, "'", "''")+"'", binder.Source)
}

func (r request) equal(other request) bool {
	a, b := r.call, other.call
	return r.statement == other.statement && r.text == other.text && r.function == other.function && r.source == other.source &&
		a.Mode == b.Mode && a.Algorithm == b.Algorithm && a.MaxEpochs == b.MaxEpochs && slices.Equal(a.VariableOrder, b.VariableOrder) &&
		maps.EqualFunc(r.params, other.params, (*ast.Node).Equal)
}

// call returns the call that the options describe, as yet without its query.
func (f *function) call(scope *cabi.Scope, options []cabi.Value) binder.Call {
	call := binder.Call{Focus: f.focus, Algorithm: "auto", MaxEpochs: -1}
	if f.stores {
		call.Mode = binder.Native
	}
	if len(options) != len(f.options) {
		refuse()
	}
	for i, value := range options {
		switch name := f.options[i]; {
		case name == optionMode:
			modes := []string{binder.Auto: "auto", binder.Force: "force", binder.Native: "native"}
			call.Mode = binder.Mode(f.choice(name, value, modes))
		case name == optionAlgorithm:
			algorithms := []string{"auto", "hash_trie", "leapfrog"}
			call.Algorithm = algorithms[f.choice(name, value, algorithms)]
		case value.IsNull(), name == optionParams:
		case name == optionVariableOrder:
			call.VariableOrder = f.variableOrder(scope, value)
		default:
			call.MaxEpochs = f.maxEpochs(value)
		}
	}
	if call.MaxEpochs >= 0 && call.Mode == binder.Native {
		fault.Raise(fault.InvalidInput, "%s: %s cannot be enforced with mode := 'native'", f.name, optionMaxEpochs)
	}
	return call
}

func (f *function) choice(option string, value cabi.Value, choices []string) int {
	index := slices.Index(choices, strings.ToLower(value.String()))
	if index < 0 {
		f.reject(option, "one of '"+strings.Join(choices, "', '")+"'", value)
	}
	return index
}

func (f *function) variableOrder(scope *cabi.Scope, list cabi.Value) []string {
	const wanted = "a list of columns such as ['a.src', 'a.dst']"
	if list.Type(scope).ID() != cabi.List {
		f.reject(optionVariableOrder, wanted, list)
	}
	var order []string
	for _, item := range list.Items(scope) {
		if item.IsNull() || item.Type(scope).ID() != cabi.Varchar {
			f.reject(optionVariableOrder, wanted, list)
		}
		order = append(order, item.String())
	}
	return order
}

func (f *function) maxEpochs(value cabi.Value) int64 {
	epochs, err := strconv.ParseInt(value.String(), 10, 64)
	if err != nil || epochs < 0 {
		f.reject(optionMaxEpochs, "a whole number that is not negative", value)
	}
	return epochs
}

func (f *function) reject(option, wanted string, value cabi.Value) {
	fault.Raise(fault.InvalidInput, "%s: %s must be %s, not %s", f.name, option, wanted, value)
}

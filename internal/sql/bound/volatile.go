package bound

import (
	_ "embed" // builtins.txt
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// volatile lists the built-in functions that duckdb_functions() calls VOLATILE.
var volatile = []string{
	"current_connection_id", "current_query", "current_query_id", "current_transaction_id", "currval", "error",
	"gen_random_uuid", "nextval", "random", "setseed", "setval", "sleep_ms", "stats", "uuid", "uuidv4", "uuidv7",
	"vector_type", "write_log",
}

// stableText lists DuckDB's other scalar functions. One that it lacks only costs a question to DuckDB.
//
//go:embed builtins.txt
var stableText string

var stable = sync.OnceValue(func() []string { return strings.Fields(stableText) })

// volatileSchema is where MarkVolatile puts a function.
const volatileSchema = "volatile"

// Volatile reports whether two calls of a function with the same arguments may differ. That leaves
// out error, which DuckDB calls volatile only so that it is never folded.
func Volatile(name string) bool {
	return name != "error" && slices.Contains(volatile, name) || strings.HasPrefix(name, volatileSchema+".")
}

// IsForeignCall reports whether a node of a plan calls a scalar function of a client or of another
// extension. The plan does not say whether such a function is volatile.
func IsForeignCall(n *ast.Node) bool {
	path := n.PlanFunctionPath()
	if !n.IsPlanScalarCall() || len(path) == 0 {
		return false
	}
	name := path[len(path)-1]
	isOperator := !strings.ContainsFunc(name, unicode.IsLetter)
	isInternal := strings.HasPrefix(name, "__") || strings.HasPrefix(name, "icu_collate_")
	return !isOperator && !isInternal && !slices.Contains(volatile, name) && !slices.Contains(stable(), name)
}

// MayBeOverloaded reports whether a node of a plan calls a function or operator that counts as stable by its name,
// and that DuckDB has looked up under that name, where a client may have added to it.
func MayBeOverloaded(n *ast.Node) bool {
	if !n.IsPlanScalarCall() || n.PlanCallHasState() {
		return false
	}
	name := FunctionName(n)
	return slices.Contains(stable(), name) || slices.Contains(overloadableOperators, name)
}

// overloadableOperators leaves out comparisons, which DuckDB binds without its catalog.
var overloadableOperators = strings.Fields("+ - * / // % ** ^ & | ~ << >> || @ ^@ && @> <@ <-> <=> ->> ~~ !~~ ~~* !~~* ~~~")

// MarkVolatile returns a plan whose foreign calls have names that Volatile knows.
func MarkVolatile(plan *ast.Node) *ast.Node {
	return plan.Rewrite(func(n *ast.Node) *ast.Node {
		if !IsForeignCall(n) {
			return nil
		}
		path := n.PlanFunctionPath()
		return n.WithPlanFunctionPath(volatileSchema, path[len(path)-1]).RewriteBelow(MarkVolatile)
	})
}

// FunctionName returns the bare name of the built-in function that a node of a plan calls, and the
// qualified name of any other.
func FunctionName(n *ast.Node) string {
	return strings.TrimPrefix(strings.Join(n.PlanFunctionPath(), "."), "system.main.")
}

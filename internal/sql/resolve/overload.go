package resolve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
)

// A client can add a volatile overload to one of DuckDB's functions or operators, and a plan prints it exactly
// like DuckDB's own. Only the binder knows: it refuses such a call under TRY.

// signature is a built-in name with the types of its arguments.
type signature struct {
	name      string
	arguments []*column.Type
}

// CheckOverloads returns an Unsupported error if a call in any plan so far is volatile, although its name is that
// of a stable function. That takes one round, unless there is no call.
func (s *Resolver) CheckOverloads() error {
	signatures := s.stableSignatures()
	if len(signatures) == 0 || s.await(s.askUnderTry(signatures...)).Failure == nil {
		return nil
	}
	// Some of DuckDB's own functions fail too, as they want constants.
	requests := make([]*request, len(signatures))
	for i, one := range signatures {
		requests[i] = s.askUnderTry(one)
	}
	for i, r := range requests {
		if failure := s.await(r).Failure; failure != nil && strings.Contains(failure.Message, "volatile") {
			return fault.Unsupported("a volatile overload of %s", signatures[i].name)
		}
	}
	return nil
}

// stableSignatures returns those of the calls that planners have taken for stable because of their names.
func (s *Resolver) stableSignatures() []signature {
	var signatures []signature
	seen := map[string]bool{}
	visit := func(n *ast.Node) bool {
		if !bound.MayBeOverloaded(n) {
			return true
		}
		found := signature{name: bound.FunctionName(n)}
		for _, argument := range n.Children() {
			found.arguments = append(found.arguments, bound.TypeOf(argument.PlanResultType()))
		}
		if key := fmt.Sprint(found.name, found.arguments); !seen[key] && !slices.ContainsFunc(found.arguments, isNoColumnType) {
			seen[key] = true
			signatures = append(signatures, found)
		}
		return true
	}
	for _, r := range s.requests[:s.answered] {
		if r.question.Kind == binder.PlanApart || r.question.Kind == binder.RowTypeApart {
			r.answer.Plan.Walk(visit)
		}
	}
	return signatures
}

// isNoColumnType reports whether a type, such as that of a lambda, is of no use to a client's function.
func isNoColumnType(t *column.Type) bool {
	if t.Nested() {
		return slices.ContainsFunc(t.Fields, func(field column.Field) bool { return isNoColumnType(field.Type) })
	}
	return column.Of(t.ID) == nil && t.ID != column.Decimal && t.ID != column.Enum && t.ID != column.Variant
}

// askUnderTry queues SELECT TRY(f(c0, c1)), ... FROM a stub with a column for each argument.
func (s *Resolver) askUnderTry(signatures ...signature) *request {
	rowType := &binder.RowType{}
	var calls []*ast.Node
	for _, one := range signatures {
		var arguments []*ast.Node
		for _, t := range one.arguments {
			name := "c" + strconv.Itoa(len(rowType.Columns))
			rowType.Columns = append(rowType.Columns, binder.Column{Name: name, Type: t})
			arguments = append(arguments, ast.Column(name))
		}
		calls = append(calls, ast.Operator(ast.Try, ast.Builtin(one.name, arguments...)))
	}
	var stub *ast.Node
	if len(rowType.Columns) > 0 {
		stub = s.Host.Table(rowType)
	}
	return s.enqueue(binder.PlanApart, ast.Select(stub, calls...))
}

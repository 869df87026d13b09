package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// A call inside a view finds names in the view's schema first, while a question that is bound apart
// searches only the connection's path. A bare name that the witness places off that path gives it away.

// schema is a database and a schema in it.
type schema [2]string

func (s schema) String() string { return s[0] + "." + s[1] }

// foreignSchema returns the schema of a leaf that the connection's search path does not reach.
func (s *Resolver) foreignSchema(l *leaf) (found schema, foreign bool) {
	_, seen := s.leafRowType(l)
	if found = seen.schema; found == (schema{}) || found[0] == "temp" || found[0] == "system" {
		return found, false
	}
	path := strings.Split(strings.ReplaceAll(s.Host.Setting("search_path"), `"`, "")+",main", ",")
	return found, !slices.ContainsFunc(path, func(entry string) bool {
		return ast.SameName(entry, found.String()) || ast.SameName(entry, found[1]) && ast.SameName(found[0], s.Host.Database())
	})
}

// CheckMacros returns an Unsupported error if the query calls a macro of a schema that only a view reaches.
func (s *Resolver) CheckMacros() error {
	for _, l := range s.distinct {
		found, foreign := s.foreignSchema(l)
		if !foreign {
			continue
		}
		answers := map[string]Future[binder.Answer]{}
		s.Query.Walk(func(n *ast.Node) bool {
			if n.Class() == ast.ClassFunction && len(n.Path()) == 1 && !n.Flag("is_operator") {
				answers[n.Name()] = s.Ask(binder.PlanApart, ast.Select(nil, n.Blank(found[0], found[1], n.Name())))
			}
			return true
		})
		for _, name := range slices.Sorted(maps.Keys(answers)) {
			if answer, _ := answers[name](); !missed(answer.Failure) {
				return fault.Unsupported("the macro %s of the view's schema, which quiver finds only as %s.%[1]s", name, found)
			}
		}
	}
	return nil
}

// missed reports whether a call failed for lack of the function in its schema. Where another of the name
// exists, DuckDB tries that one with the schema for a column as one more argument.
func missed(failure *binder.Failure) bool {
	return failure != nil && (failure.Type == "catalog" && strings.HasPrefix(failure.Message, "Scalar Function with name") ||
		strings.Contains(failure.Message, "does not support the supplied arguments") || strings.HasPrefix(failure.Message, "Referenced table"))
}

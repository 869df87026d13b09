package resolve

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// DuckDB prints no plan that scans a file, so a view of files is judged by other means.

// HasNoPlan reports whether an earlier round has shown that a table reference is a view of files.
func (s *Resolver) HasNoPlan(table *ast.Node) bool {
	l := s.leaves[table]
	return l != nil && slices.ContainsFunc(s.requests[:s.answered], func(r *request) bool {
		return r.answer.Failure != nil && readsFile(r.answer.Failure) && r.question.Query.Equal(l.probe)
	})
}

// HasPlan reports whether an earlier round has shown that a table reference reads no file.
func (s *Resolver) HasPlan(table *ast.Node) bool {
	l := s.leaves[table]
	return l != nil && s.knownPlan(l) != nil
}

// readsFile reports whether DuckDB bound a query, and then could not print its scan of a file.
func readsFile(failure *binder.Failure) bool {
	return strings.Contains(failure.Message, "'LOGICAL_GET' does not support serialization") || strings.Contains(failure.Message, "CSVReaderSerialize")
}

// fileReaderRepeats judges a view or macro that has no plan to look at, by its definition.
func (s *Resolver) fileReaderRepeats(name string, query *ast.Node, found origin) error {
	if found.schema.IsTemporary() {
		return s.undefinedRepeats(name, query)
	}
	definitions := s.withDefinitions(query)
	if definitions.Contains((*ast.Node).SamplesWithoutSeed) {
		return mayChange(name, unseededSample)
	}
	used := catalog.NamesIn(definitions)
	if slices.ContainsFunc(used, func(one catalog.Name) bool { return s.isUndefined(one, definitions) }) {
		return s.undefinedRepeats(name, query)
	}
	// The first name is the view's own, whose origin is known.
	if s.hasTemporaryNamesake(used[1:]) {
		return s.undefinedRepeats(name, query)
	}
	if s.hasVolatileArgument(definitions) {
		return mayChange(name, volatileArgument)
	}
	// Asking DuckDB opens the files again, which for CSV is slow.
	if hasCalls(definitions) && s.mayBeVolatile(query) {
		return mayChange(name, volatileCall)
	}
	return nil
}

// isUndefined reports whether a name in some definitions gives rows whose source they do not show.
func (s *Resolver) isUndefined(name catalog.Name, definitions *ast.Node) bool {
	if len(s.catalog.Namesakes(name)) > 0 {
		return false
	}
	if name.Kind == catalog.Relation {
		return !IsFile(ast.Table(name.Path...)) && !definesCTE(definitions, name.Last())
	}
	return name.Kind == catalog.TableFunction && !s.isSelfContained(name)
}

// undefinedRepeats judges a view whose definition is not to be had, such as a temporary one. If the
// optimizer can count its rows from the metadata of a file, then it has no sample and no other source.
func (s *Resolver) undefinedRepeats(name string, query *ast.Node) error {
	count := s.enqueue(binder.OptimizedApart, ast.Select(ast.Derived(query), ast.Builtin("count_star")))
	if s.mayBeVolatile(query) {
		return mayChange(name, volatileCall)
	}
	if _, folded := FoldedCount(s.await(count).Plan); !folded {
		return s.opaque(name)
	}
	return nil
}

// NoteCounted records that the optimizer has folded the count of a leaf, which therefore holds no join or recursion.
func (s *Resolver) NoteCounted(table *ast.Node) { s.leaves[table].counted = true }

// FoldedCount returns the constant to which DuckDB's optimizer has reduced a count(*), if it has.
func FoldedCount(plan *ast.Node) (rows string, folded bool) {
	var values []*ast.Node
	computed := plan.Contains(func(n *ast.Node) bool {
		if n.Type() == ast.PlanValues {
			values = append(values, n.PlanExpressions()...)
		}
		return n.Type() == ast.PlanAggregate
	})
	if computed || len(values) != 1 {
		return "", false
	}
	return values[0].Items()[0].PlanValue(), true
}

package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// Reading the definitions of a database takes time in proportion to their number, so it is left for
// when a plan has shown the need.

func (s *Resolver) connectionPath() catalog.SearchPath {
	return catalog.ConnectionPath(s.Host.Database(), s.Host.Setting("search_path"))
}

// readDatabases adds the databases on the search path, and those named, to the catalog. It takes one
// round, and reports whether there was any to add.
func (s *Resolver) readDatabases(names ...string) bool {
	requests := s.askDatabases(names...)
	for _, r := range requests {
		s.catalog.Add(r.question.Query.Name(), s.await(r).Plan)
	}
	return len(requests) > 0
}

// askDatabases queues the questions of readDatabases.
func (s *Resolver) askDatabases(names ...string) []*request {
	for _, schema := range s.connectionPath() {
		names = append(names, schema.Database)
	}
	slices.Sort(foldAll(names))
	var requests []*request
	for _, name := range slices.Compact(names) {
		if !s.catalog.HasDatabase(name) && name != "temp" && name != "system" {
			requests = append(requests, s.enqueue(binder.Definitions, ast.Table(name)))
		}
	}
	return requests
}

// withDefinitions returns a list of a tree and the definitions of all the views and macros that it
// could expand.
func (s *Resolver) withDefinitions(tree *ast.Node) *ast.Node {
	s.readDatabasesOf(tree)
	return s.catalog.WithDefinitions(tree)
}

// readDatabasesOf adds the databases that a tree names, itself or through views and macros.
func (s *Resolver) readDatabasesOf(tree *ast.Node) {
	s.readDatabases()
	for added := true; added; {
		var databases []string
		for _, name := range catalog.NamesIn(s.catalog.WithDefinitions(tree)) {
			// A database cannot be named like a schema of the default one without making that ambiguous.
			if len(name.Path) > 1 && !s.catalog.HasSchema(s.Host.Database(), name.Path[0]) {
				databases = append(databases, name.Path[0])
			}
		}
		added = s.readDatabases(databases...)
	}
}

// readAllDatabases adds every attached database to the catalog, and reports whether it surely did.
//
// DuckDB lists its databases only at run time. But each has the built-in types in its main schema, so the
// error for such a type in a schema that lacks it suggests them all: "a.uhugeint, b.uhugeint, or c.uhugeint".
func (s *Resolver) readAllDatabases() (complete bool) {
	const (
		typeName = "uhugeint"
		// ownSchemas is an upper bound for the schemas of the system and temporary catalogs.
		ownSchemas = 8
	)
	missing := ast.TypeName(typeName).WithPath("system", "pg_catalog", typeName)
	suggestions := s.enqueue(binder.PlanApart, ast.Select(nil, ast.Cast(ast.Null(), missing)))
	s.readDatabases()
	failure := s.await(suggestions).Failure
	if failure == nil {
		return false
	}
	_, list, listed := strings.Cut(failure.Message, `Did you mean "`)
	var names []string
	items := strings.Split(list, "."+typeName)
	for i, item := range items[:len(items)-1] {
		if i > 0 {
			item = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(item, ","), " "), "or ")
		}
		if item != catalog.MainSchema {
			names = append(names, strings.TrimSuffix(item, "."+catalog.MainSchema))
		}
	}
	s.readDatabases(names...)
	searched, _ := strconv.Atoi(s.Host.Setting("catalog_error_max_schemas"))
	return listed && len(s.catalog.Schemas())+ownSchemas < searched
}

// definesCTE reports whether a WITH clause anywhere in a tree defines a name.
func definesCTE(tree *ast.Node, name string) bool {
	return tree.Contains(func(n *ast.Node) bool { return hasCTE(n, name) })
}

func hasCTE(query *ast.Node, name string) bool {
	return slices.ContainsFunc(query.CTEs(), func(cte ast.CTE) bool { return ast.SameName(cte.Name, name) })
}

// isSelfContained reports whether a name is that of a built-in table function that reads only its
// arguments and files, or a pin, and of no macro.
func (s *Resolver) isSelfContained(function catalog.Name) bool {
	name := ast.Fold(function.String())
	return (slices.Contains(selfContained, name) || name == binder.PinMacro) && len(s.catalog.Namesakes(function)) == 0
}

// callsOpenFunction reports whether a tree calls a table function that may bind SQL of its own.
func (s *Resolver) callsOpenFunction(tree *ast.Node) bool {
	return slices.ContainsFunc(catalog.NamesIn(tree), func(name catalog.Name) bool {
		return name.Kind == catalog.TableFunction && !s.isSelfContained(name)
	})
}

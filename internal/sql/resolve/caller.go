package resolve

import (
	"regexp"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// A question that is bound apart has the connection's search path, and none of the caller's CTEs or
// columns. This file finds the cases in which that makes a difference. There is none at the top level, and
// elsewhere the catalog and the text of the statement decide. Each pattern errs towards doubt.
var (
	createsView = regexp.MustCompile(`(?is)\bcreate\b.*\bview\b`)
	hasWith     = regexp.MustCompile(`(?i)\bwith\b`)
	// hasInnerWith finds a WITH clause that can see the columns of a query around it.
	hasInnerWith = regexp.MustCompile(`(?is)\b(select|from|update|merge)\b.*\((\s|--[^\n]*\n|/\*.*?\*/)*with\b`)
)

// isWritten reports whether the statement has the text of the call in it.
func (s *Resolver) isWritten() bool { return strings.Contains(s.Host.Statement(), binder.Source) }

// CheckSearchPath returns an Unsupported error if the call may stand in a view whose schema gives a
// macro or a type of the query another meaning than it has for the connection.
func (s *Resolver) CheckSearchPath() error {
	if s.topLevel() {
		return nil
	}
	if !s.readAllDatabases() {
		return fault.Unsupported("a call that may stand in a view, with more schemas than catalog_error_max_schemas lets quiver search")
	}
	// The probes have found the tables that the query itself names.
	names := slices.DeleteFunc(catalog.NamesIn(s.Query), func(name catalog.Name) bool { return name.Kind == catalog.Relation })
	names = append(names, catalog.NamesIn(ast.List(s.catalog.WithMacros(s.Query).Items()[1:]...))...)
	path := s.connectionPath()
	for _, schema := range s.schemasWithCalls() {
		for _, name := range names {
			if entry := s.catalog.Find(name, path.InView(schema)); entry != s.catalog.Find(name, path) {
				return fault.Unsupported("the name %s, which in a view of %s stands for %s.%s; writing its schema before it would lift this",
					name, schema, entry.Schema, entry.Name)
			}
			if bindsText(name) && schema != path[0] {
				return fault.Unsupported("the function %s, which in a view of %s finds that schema's names", name, schema)
			}
		}
	}
	return nil
}

func bindsText(name catalog.Name) bool {
	return name.Kind == catalog.TableFunction && (ast.SameName(name.Last(), "query") || ast.SameName(name.Last(), "query_table"))
}

// schemasWithCalls returns the schemas of the views in which the call could stand.
func (s *Resolver) schemasWithCalls() []catalog.Schema {
	if createsView.MatchString(s.Host.Statement()) {
		return s.catalog.Schemas() // the view is not in the catalog yet
	}
	var schemas []catalog.Schema
	for _, view := range s.catalog.Views() {
		if !slices.Contains(schemas, view.Schema) && s.callsOpenFunction(s.catalog.WithMacros(view.Definition)) {
			schemas = append(schemas, view.Schema)
		}
	}
	return schemas
}

// CheckCorrelation returns an Unsupported error if the query may read a CTE of the caller that depends
// on the row of an enclosing query. DuckDB would have to run the operator once for each such row.
func (s *Resolver) CheckCorrelation() error {
	if s.topLevel() {
		return nil
	}
	for _, l := range s.distinct {
		kind := s.origin(l).kind
		if kind != fromCaller && kind != fromMacro {
			continue
		}
		if hasInnerWith.MatchString(s.Host.Statement()) || kind == fromCaller && !s.isOutermostCTE(l.source.Name()) {
			return fault.Unsupported("%s may depend on a column of an enclosing query; mode := 'force' would lift this if it does not", Alias(l.source))
		}
	}
	return nil
}

// isOutermostCTE reports whether a name that the caller defines is, wherever that is done, defined by
// the first WITH clause of the statement or of a view. One in a macro can read the macro's arguments.
func (s *Resolver) isOutermostCTE(name string) bool {
	s.readAllDatabases()
	text := s.Host.Statement()
	asWord := regexp.MustCompile(`(?i)\W` + regexp.QuoteMeta(name) + `\W`)
	found := s.isWritten() || hasWith.MatchString(text) && asWord.MatchString(text)
	for _, view := range s.catalog.Views() {
		query := view.Definition.ViewQuery()
		if definesCTE(ast.List(query.Items()...), name) && s.callsOpenFunction(query) {
			return false
		}
		found = found || hasCTE(query, name)
	}
	return found && !slices.ContainsFunc(s.catalog.TableMacros(), func(macro *catalog.Entry) bool { return definesCTE(macro.Definition, name) })
}

// hiddenCTE returns the name of a CTE that a macro of a query reads, where the plan that was bound
// apart has read a table or view of that name instead. It returns "" if there is none.
func (s *Resolver) hiddenCTE(query, plan *ast.Node) string {
	var probes []*leaf
	for _, name := range s.namesBehindMacros(query, plan) {
		if definesCTE(s.Query, name) && !definesCTE(query, name) {
			return name
		}
		table := ast.Table(name)
		probes = append(probes, &leaf{source: table, probe: AsQuery(table)})
	}
	if s.topLevel() {
		return ""
	}
	// A probe of a name that does not exist would fail the statement.
	for _, l := range probes {
		s.enqueue(binder.PlanApart, l.probe)
	}
	probes = slices.DeleteFunc(probes, func(l *leaf) bool {
		failure := s.await(s.enqueue(binder.PlanApart, l.probe)).Failure
		return failure != nil && !readsFile(failure)
	})
	for _, l := range probes {
		s.askProbe(l)
	}
	for _, l := range probes {
		if s.origin(l).kind == fromCaller {
			return l.source.Name()
		}
	}
	return ""
}

// namesBehindMacros returns the bare names of the tables and views that the macros of a query may read.
func (s *Resolver) namesBehindMacros(query, plan *ast.Node) []string {
	var names []string
	plan.Walk(func(n *ast.Node) bool {
		if n.PlanTable() != "" {
			names = append(names, n.PlanTable())
		}
		return true
	})
	s.readDatabasesOf(query)
	expanded := s.catalog.WithMacros(query)
	expanded.Walk(func(n *ast.Node) bool {
		if n.IsTable(ast.TableBase) && len(n.Path()) == 1 {
			names = append(names, n.Name())
		}
		if text, isString := n.StringValue(); isString { // for query and query_table
			for _, view := range s.catalog.Views() {
				if strings.Contains(ast.Fold(text), ast.Fold(view.Name)) {
					names = append(names, view.Name)
				}
			}
		}
		return true
	})
	slices.Sort(foldAll(names))
	return slices.Compact(names)
}

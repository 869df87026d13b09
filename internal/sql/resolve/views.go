package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// HasJoinOrRecursion reports whether a parse tree has something that quiver might run.
func HasJoinOrRecursion(tree *ast.Node) bool {
	return tree.Contains(func(n *ast.Node) bool { return n.IsTable(ast.TableJoin) || n.Type() == ast.QueryRecursive })
}

func planHasJoinOrRecursion(plan *ast.Node) bool {
	return plan.Contains(func(n *ast.Node) bool {
		kind := n.Type()
		return strings.HasSuffix(kind, "_JOIN") || kind == ast.PlanCrossProduct || strings.HasSuffix(kind, "_RECURSIVE_CTE")
	})
}

// ExpandViews returns a Resolver of the query with a subquery in the place of each view that holds a
// join or a recursion, or nil if there is none to replace. It also returns the names of such views
// that stay as they are. A query over tables costs one round at the most.
func (s *Resolver) ExpandViews() (expanded *Resolver, kept []string) {
	leaves := s.leavesThatMayHold()
	if len(leaves) == 0 {
		return nil, nil
	}
	replacements := map[*ast.Node]*ast.Node{}
	for _, l := range leaves {
		found := s.origin(l)
		if found.kind != fromCatalog {
			continue
		}
		s.readDatabases(found.schema.Database)
		name := catalog.Name{Kind: catalog.Relation, Path: []string{l.source.Name()}}
		view := s.catalog.Find(name, catalog.SearchPath{found.schema})
		if query := s.expandView(view, l.source, s.Query); query != nil {
			s.replaceLeaf(l, query, replacements)
		} else if s.holds(view) || found.schema.IsTemporary() && planHasJoinOrRecursion(s.await(s.enqueue(binder.PlanApart, l.probe)).Plan) {
			kept = append(kept, l.name())
		}
	}
	if len(replacements) == 0 {
		return nil, kept
	}
	expanded = newResolver(s.Host, s.Query.Replace(replacements), s.knowledge)
	if s.written != nil {
		expanded.written = s.written
	}
	return expanded, kept
}

// leavesThatMayHold returns the leaves that may be views with a join or a recursion, and nothing if none is.
func (s *Resolver) leavesThatMayHold() []*leaf {
	var leaves []*leaf
	var rows, counts []*ast.Node
	for _, l := range s.distinct {
		known := s.knownPlan(l)
		if l.source.IsTable(ast.TableBase) && !IsFile(l.source) && (known == nil && !l.counted || planHasJoinOrRecursion(known)) {
			leaves = append(leaves, l)
			rows = append(rows, l.probe.WithSelectList(ast.Integer(1)))
			counts = append(counts, l.probe.WithSelectList(ast.Builtin("count_star")))
		}
	}
	if len(leaves) == 0 {
		return nil
	}
	answer := s.await(s.enqueue(binder.PlanApart, ast.List(rows...)))
	if answer.Failure == nil && !planHasJoinOrRecursion(ast.List(answer.Plans...)) {
		return nil
	}
	if answer.Failure == nil {
		return leaves
	}
	// The optimizer reduces a view that only reads a Parquet file to a constant, which it can print.
	all := ast.UnionAll(counts...)
	answer = s.await(s.enqueue(binder.OptimizedApart, all))
	if planHasJoinOrRecursion(answer.Plan) || answer.Failure != nil && HasJoinOrRecursion(s.withDefinitions(all)) {
		return leaves
	}
	return nil
}

func (s *Resolver) holds(view *catalog.Entry) bool {
	return view != nil && view.IsView() && HasJoinOrRecursion(s.withDefinitions(view.Definition))
}

// replaceLeaf puts a copy of a query in the place of each reference to a leaf. Every column gets
// an alias, since DuckDB may name one by a text that is not the same in the copy.
func (s *Resolver) replaceLeaf(l *leaf, query *ast.Node, replacements map[*ast.Node]*ast.Node) {
	for table, read := range s.leaves {
		if read != l {
			continue
		}
		rowType := l.rowType
		if len(table.ColumnAliases()) > 0 {
			rowType = s.await(s.enqueue(binder.RowTypeInPlace, AsQuery(table))).RowType
		}
		replacements[table] = inPlaceOf(table.WithColumnAliases(), query.Clone(), rowType.Names())
	}
}

// inPlaceOf returns the query of a view, whose first columns get these names, as DuckDB binds a reference to it.
func inPlaceOf(table, query *ast.Node, names []string) *ast.Node {
	aliases := table.ColumnAliases()
	aliases = append(aliases, names[min(len(aliases), len(names)):]...)
	return ast.Derived(query).As(cmp.Or(table.Alias(), table.Name())).WithColumnAliases(aliases...).WithSample(table.Sample())
}

// expandView returns the query of a view, which a table reference in the query outer reads, such that it
// means the same in any place: its tables have their full names, or give way to their own queries. It
// returns nil if the view has no join or recursion, and in any doubt.
func (s *Resolver) expandView(view *catalog.Entry, table, outer *ast.Node) *ast.Node {
	if !s.holds(view) || view.Definition.IsSecureView() || table.ReadsEarlierVersion() || namesWithSchema(outer, view.Name) ||
		view.Schema.IsNested() || slices.Contains(s.expanding, view) {
		return nil
	}
	s.expanding = append(s.expanding, view)
	defer func() { s.expanding = s.expanding[:len(s.expanding)-1] }()

	query, path := view.Definition.ViewQuery(), s.connectionPath().InView(view.Schema)
	if !s.keepsFunctions(query, path) {
		return nil
	}
	inside := &Resolver{references: map[*ast.Node]Reference{}, leaves: map[*ast.Node]*leaf{}}
	inside.visitQuery(query, scope{}, nil)
	if s.hasTemporaryNamesake(catalog.NamesIn(query)) {
		return nil
	}
	replacements := map[*ast.Node]*ast.Node{}
	for read := range inside.leaves {
		if !read.IsTable(ast.TableBase) {
			continue
		}
		entry := s.catalog.Find(catalog.Name{Kind: catalog.Relation, Path: read.Path()}, path)
		if entry == nil && IsFile(read) {
			continue
		}
		if entry == nil {
			return nil
		}
		if nested := s.expandView(entry, read, query); nested != nil {
			replacements[read] = inPlaceOf(read, nested, entry.Definition.ColumnAliasesOfView())
		} else {
			replacements[read] = read.WithPath(entry.Schema.Qualify(entry.Name)...)
		}
	}
	if expanded := query.Replace(replacements); HasJoinOrRecursion(expanded) {
		return expanded
	}
	return nil
}

// namesWithSchema reports whether a query may name a column as schema.table.column.
func namesWithSchema(query *ast.Node, table string) bool {
	return query.Contains(func(n *ast.Node) bool {
		path := n.ColumnPath()
		return len(path) > 2 && slices.ContainsFunc(path[1:len(path)-1], func(part string) bool { return ast.SameName(part, table) })
	})
}

// keepsFunctions reports whether the macros and types of a view's query are the same outside the view,
// and whether all its tables are in plain sight.
func (s *Resolver) keepsFunctions(query *ast.Node, path catalog.SearchPath) bool {
	expanded := s.catalog.WithMacros(query)
	if s.callsOpenFunction(expanded) || ast.AnyContains(expanded.Items()[1:], func(n *ast.Node) bool { return n.IsTable(ast.TableBase) }) {
		return false
	}
	return !slices.ContainsFunc(catalog.NamesIn(expanded), func(name catalog.Name) bool {
		return name.Kind != catalog.Relation && s.catalog.Find(name, path) != s.catalog.Find(name, s.connectionPath())
	})
}

// hasTemporaryNamesake reports whether something temporary hides one of the user's tables, views or table macros
// that a view names, as it does even there.
func (s *Resolver) hasTemporaryNamesake(names []catalog.Name) bool {
	var requests []*request
	for _, name := range names {
		path := []string{"temp", catalog.MainSchema, name.Last()}
		switch {
		case len(s.catalog.Namesakes(name)) == 0:
		case name.Kind == catalog.Relation:
			requests = append(requests, s.enqueue(binder.PlanApart, AsQuery(ast.Table(path...))))
		case name.Kind == catalog.TableFunction:
			requests = append(requests, s.enqueue(binder.PlanApart, AsQuery(ast.TableFunction(ast.Call("").WithPath(path...)))))
		}
	}
	return slices.ContainsFunc(requests, func(r *request) bool {
		// DuckDB may take a table that the schema lacks for a file, as in temp.main.csv.
		failure := s.await(r).Failure
		return failure == nil || !slices.Contains([]string{"catalog", "io", "permission"}, failure.Type)
	})
}

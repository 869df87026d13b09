// Package resolve finds out what the names in a query stand for. Both planners start from it.
//
// The leaves of a query are the tables, views, files, table functions and caller's CTEs that it
// reads. Their columns are probed where the call stands, or read from the plan of a plain table.
// After that any part of the query has a stubbed query, in which empty tables of the same row type stand
// for the leaves, and which DuckDB can bind apart without risk to the user's statement.
//
//	leaf.go, origin.go       the leaves, and what each turns out to be; lookup.go finds plain tables faster
//	ask.go, stub.go          questions, and the stubbed queries that they ask about
//	repeat.go, files.go      whether an input gives the same rows each time (volatile.go, overload.go)
//	caller.go, virtual.go    what a stubbed query cannot see: a view's search path, the caller's CTEs, rowid
//	text.go                  the size of a CSV file
//	pins.go                  the leaves, CTEs and subqueries that read a pin
//	views.go                 a view's query in the place of its name (definitions.go)
package resolve

import (
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// Resolver describes one query. Its methods take nodes of that query, and know them by address; they
// also take new trees that are built around such nodes.
type Resolver struct {
	*knowledge
	Host  binder.Host
	Query *ast.Node
	// CTEs are those that DuckDB binds, each after the ones it reads. It ignores the unreferenced.
	CTEs []*CTE
	// Selects are the SELECT nodes that DuckDB binds, outer ones first.
	Selects []Select

	// written is the query as the user wrote it, if Query names its columns differently.
	written    *ast.Node
	references map[*ast.Node]Reference
	leaves     map[*ast.Node]*leaf
	rowIDs     map[*ast.Node]bool
	distinct   []*leaf
	probed     bool
	rowTypes   map[*ast.Node]Future[*binder.RowType]

	// lookup is the question for the plans of the leaves that may be plain tables, until it has been read.
	lookup *request

	beforeRound                    []func()
	hasParameters, hasPlaceholders bool
	// expanding are the views that expandView is inside of.
	expanding []*catalog.Entry
}

// knowledge is what the Resolvers of one call share.
type knowledge struct {
	// requests are all the questions so far, of which the first are answered.
	requests []*request
	answered int
	// tablePlans are those that lookups have given, by the dotted name in folded case.
	tablePlans map[string]*ast.Node
	// topLevel is Host.TopLevel.
	topLevel func() bool
	// catalog has the databases whose definitions were needed.
	catalog     *catalog.Catalog
	opaqueNames map[string]error
}

// Select is a SELECT node and its place.
type Select struct {
	Node *ast.Node
	// InStep says that it lies in the step of a recursive CTE, which runs once for each epoch.
	InStep bool
}

// CTE is a definition in one of the query's WITH clauses.
type CTE struct {
	ast.CTE
	// Owner is the query node that holds the WITH clause.
	Owner *ast.Node
	// Uses are the table references that read the finished CTE.
	Uses []*ast.Node
	// SelfUses are the references in its own step, to the frontier or to recurring.
	SelfUses []*ast.Node
	// InStep says that it is defined in the step of a recursive CTE.
	InStep bool

	// inside is the scope of its query, and depth counts the CTEs in that scope.
	inside  scope
	depth   int
	reached bool
}

// Recursive reports whether the CTE reads itself or has a key. DuckDB also gives a node of type
// ast.QueryRecursive to any other UNION under WITH RECURSIVE.
func (c *CTE) Recursive() bool {
	return len(c.SelfUses) > 0 || len(c.Query().KeyTargets()) > 0
}

// Reference is what a table reference reads of a CTE.
type Reference struct {
	CTE  *CTE
	Kind ReferenceKind
}

// ReferenceKind says which rows of a CTE are read.
type ReferenceKind uint8

// The kinds of reference.
const (
	Finished  ReferenceKind = iota // all rows, from outside the CTE
	Frontier                       // the last epoch's rows, from its step
	Recurring                      // all rows so far, from its step
)

// scope is what is known at one place in the query.
type scope struct {
	visible *binding
	inStep  bool
	// correlated says that columns of an enclosing SELECT of the query may be visible.
	correlated bool
}

// binding is a list of the visible CTEs, innermost first.
type binding struct {
	cte   *CTE
	own   bool // seen from its own step
	depth int
	outer *binding
}

func (sc scope) with(cte *CTE, own bool) scope {
	sc.visible = &binding{cte: cte, own: own, depth: sc.depth() + 1, outer: sc.visible}
	return sc
}

func (sc scope) depth() int {
	if sc.visible == nil {
		return 0
	}
	return sc.visible.depth
}

// New starts to resolve the names of a query. It asks DuckDB nothing until an answer is needed.
func New(host binder.Host, query *ast.Node) *Resolver {
	return newResolver(host, query, &knowledge{
		tablePlans: map[string]*ast.Node{}, topLevel: sync.OnceValue(host.TopLevel), catalog: &catalog.Catalog{}, opaqueNames: map[string]error{},
	})
}

func newResolver(host binder.Host, query *ast.Node, known *knowledge) *Resolver {
	stable := withStableNames(query)
	s := &Resolver{
		knowledge: known, Host: host, Query: withoutSchemas(stable),
		references: map[*ast.Node]Reference{},
		leaves:     map[*ast.Node]*leaf{},
		rowTypes:   map[*ast.Node]Future[*binder.RowType]{},

		hasParameters: query.Contains((*ast.Node).IsParameter),
	}
	if stable != query {
		s.written = query
	}
	s.visitQuery(s.Query, scope{}, nil)
	return s
}

// For returns a Resolver of a query that has been rewritten from this one's. Neither asks again what the other has.
func (s *Resolver) For(rewritten *ast.Node) *Resolver {
	return newResolver(s.Host, rewritten.Clone(), s.knowledge)
}

// Reference returns the CTE of the query that a table reference reads, if it reads one.
func (s *Resolver) Reference(table *ast.Node) (Reference, bool) {
	reference, ok := s.references[table]
	return reference, ok
}

// IsLeaf reports whether a table reference reads something that is not written in the query.
func (s *Resolver) IsLeaf(table *ast.Node) bool { return s.leaves[table] != nil }

// visitQuery walks a query node, which is the body of defined if that is not nil.
func (s *Resolver) visitQuery(query *ast.Node, sc scope, defined *CTE) {
	for _, definition := range query.CTEs() {
		sc = sc.with(&CTE{CTE: definition, Owner: query, InStep: sc.inStep, inside: sc, depth: sc.depth()}, false)
	}
	if query.Type() == ast.QuerySelect {
		s.Selects = append(s.Selects, Select{query, sc.inStep})
	}
	for _, clause := range query.Clauses() {
		if clause == query.Right() && defined != nil && query.Type() == ast.QueryRecursive {
			s.visitStep(clause, sc, defined)
		} else {
			s.visit(clause, sc)
		}
	}
}

func (s *Resolver) visitStep(step *ast.Node, sc scope, cte *CTE) {
	inner := sc.with(cte, true)
	inner.inStep = true
	s.visit(step, inner)
}

func (s *Resolver) visit(node *ast.Node, sc scope) {
	correlated := sc
	correlated.correlated = true
	node.Walk(func(n *ast.Node) bool {
		switch {
		case n.IsQuery():
			s.visitQuery(n, sc, nil)
		case n.Class() == ast.ClassSubquery:
			s.visit(n.Child(), sc)
			s.visit(n.Subquery(), correlated)
		case n.IsTable(ast.TableJoin):
			s.visit(n.Left(), sc)
			s.visit(n.Right(), correlated)
			s.visit(n.On(), sc)
			s.visit(n.Ranking(), sc)
		case n.IsTable(ast.TableBase):
			s.visitName(n, sc)
		case n.IsTable(ast.TableCall):
			return !s.visitCall(n, sc)
		default:
			return true
		}
		return false
	})
}

func (s *Resolver) visitName(table *ast.Node, sc scope) {
	path := table.Path()
	recurring := len(path) == 2 && ast.SameName(path[0], "recurring")
	for b := sc.visible; b != nil && (len(path) == 1 || recurring); b = b.outer {
		if !ast.SameName(b.cte.Name, table.Name()) || recurring && !b.own {
			continue
		}
		switch {
		case recurring:
			s.references[table] = Reference{b.cte, Recurring}
		case b.own:
			s.references[table] = Reference{b.cte, Frontier}
		default:
			s.references[table] = Reference{b.cte, Finished}
			b.cte.Uses = append(b.cte.Uses, table)
			s.reach(b.cte)
			return
		}
		b.cte.SelfUses = append(b.cte.SelfUses, table)
		return
	}
	s.addLeaf(table, nil)
}

func (s *Resolver) reach(cte *CTE) {
	if !cte.reached {
		cte.reached = true
		s.visitQuery(cte.Query(), cte.inside, cte)
		s.CTEs = append(s.CTEs, cte)
	}
}

// visitCall reports whether a table function is a leaf, which one with lateral arguments is not.
func (s *Resolver) visitCall(table *ast.Node, sc scope) bool {
	if binder.IsPlaceholder(table) {
		s.hasPlaceholders = true
		return false
	}
	function := table.Function()
	for _, argument := range function.Arguments() {
		if argument.Type() == ast.Equal && len(argument.Left().Path()) == 1 {
			argument = argument.Right() // the older spelling of name := value
		}
		if argument.Contains(func(n *ast.Node) bool { return n.Class() == ast.ClassColumn || n.IsQuery() }) {
			return false
		}
	}
	if readsOnlyArguments(function) || callsPinned(table) {
		s.addLeaf(table, nil)
		return true
	}
	// A table macro or query() may read any visible CTE, so its probe takes them along.
	var visible []*CTE
	for b := sc.visible; b != nil; b = b.outer {
		if b.cte.inside.correlated || b.cte.InStep {
			return false
		}
		visible = append(visible, b.cte)
	}
	s.addLeaf(table, slices.Clip(visible))
	return true
}

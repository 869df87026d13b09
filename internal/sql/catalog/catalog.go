// Package catalog holds the definitions of a user's views and macros, and finds names among them as
// DuckDB does. It never has those of the temporary catalog, which DuckDB does not give while it binds.
package catalog

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// Kind is a namespace of a schema.
type Kind uint8

// The namespaces.
const (
	Relation Kind = iota // tables and views
	Function
	TableFunction
	Type
)

var entryKinds = map[string]Kind{
	ast.EntryTable: Relation, ast.EntryView: Relation, ast.EntryMacro: Function, ast.EntryTableMacro: TableFunction, ast.EntryType: Type,
}

// Entry is a table, view, macro or type.
type Entry struct {
	Schema Schema
	Name   string
	// Definition is nil for a table and a type.
	Definition *ast.Node
}

// IsView reports whether the entry is a view.
func (e *Entry) IsView() bool { return e.Definition.Type() == ast.EntryView }

// Catalog is the entries of the databases that have been added. The zero value is empty.
type Catalog struct {
	entries   map[key][]*Entry
	views     []*Entry
	databases []string
	schemas   []Schema
}

type key struct {
	kind Kind
	name string
}

// Add takes the plan that copies the schema of a database. That is nil if there is no such database.
func (c *Catalog) Add(database string, plan *ast.Node) {
	c.databases = append(c.databases, ast.Fold(database))
	if plan == nil {
		return
	}
	if c.entries == nil {
		c.entries = map[key][]*Entry{}
	}
	c.schemas = append(c.schemas, NewSchema(database, MainSchema))
	for _, node := range plan.CatalogEntries() {
		kind, named := entryKinds[node.Type()]
		path := node.Path()
		if len(path) < 3 {
			continue
		}
		entry := &Entry{Schema: NewSchema(database, path[1:len(path)-1]...), Name: node.Name()}
		if node.Type() == ast.EntrySchema {
			c.schemas = append(c.schemas, entry.Schema)
		}
		if !named {
			continue
		}
		if node.Type() != ast.EntryTable && node.Type() != ast.EntryType {
			entry.Definition = node
		}
		if entry.IsView() {
			c.views = append(c.views, entry)
		}
		at := key{kind, ast.Fold(entry.Name)}
		c.entries[at] = append(c.entries[at], entry)
	}
}

// HasDatabase reports whether Add was called for a name.
func (c *Catalog) HasDatabase(name string) bool { return slices.Contains(c.databases, ast.Fold(name)) }

// HasSchema reports whether a name is that of a schema in a database.
func (c *Catalog) HasSchema(database, name string) bool {
	return slices.Contains(c.schemas, NewSchema(database, name))
}

// Schemas returns all the schemas.
func (c *Catalog) Schemas() []Schema { return c.schemas }

// Views returns all the views.
func (c *Catalog) Views() []*Entry { return c.views }

// TableMacros returns all the table macros.
func (c *Catalog) TableMacros() []*Entry {
	var macros []*Entry
	for at, entries := range c.entries {
		if at.kind == TableFunction {
			macros = append(macros, entries...)
		}
	}
	return macros
}

// Namesakes returns the entries that a name could stand for under any search path.
func (c *Catalog) Namesakes(name Name) []*Entry {
	return c.entries[key{name.Kind, ast.Fold(name.Last())}]
}

// Find returns the entry that a name stands for under a search path, or nil.
func (c *Catalog) Find(name Name, path SearchPath) *Entry {
	for _, schema := range path.schemasFor(name.Path[:len(name.Path)-1]) {
		for _, entry := range c.Namesakes(name) {
			if entry.Schema == schema {
				return entry
			}
		}
	}
	return nil
}

// Reach returns the views and macros that binding a tree could expand, under any search path. It
// goes only into those that enter accepts.
func (c *Catalog) Reach(tree *ast.Node, enter func(*Entry) bool) []*Entry {
	var reached []*Entry
	var visit func(*ast.Node)
	visit = func(node *ast.Node) {
		for _, name := range NamesIn(node) {
			for _, entry := range c.Namesakes(name) {
				if entry.Definition != nil && enter(entry) && !slices.Contains(reached, entry) {
					reached = append(reached, entry)
					visit(entry.Definition)
				}
			}
		}
	}
	visit(tree)
	return reached
}

// WithMacros returns a list of a tree and the definitions of the macros that it could expand. DuckDB
// binds all of them with one search path and the same CTEs.
func (c *Catalog) WithMacros(tree *ast.Node) *ast.Node {
	return withDefinitions(tree, c.Reach(tree, func(e *Entry) bool { return !e.IsView() }))
}

// WithDefinitions is WithMacros, and also goes into views.
func (c *Catalog) WithDefinitions(tree *ast.Node) *ast.Node {
	return withDefinitions(tree, c.Reach(tree, func(*Entry) bool { return true }))
}

func withDefinitions(tree *ast.Node, entries []*Entry) *ast.Node {
	trees := []*ast.Node{tree}
	for _, entry := range entries {
		trees = append(trees, entry.Definition)
	}
	return ast.List(trees...)
}

// Name is a use of a name in a parse tree.
type Name struct {
	Kind Kind
	Path []string
}

// Last returns the name without its qualifiers.
func (n Name) Last() string { return n.Path[len(n.Path)-1] }

func (n Name) String() string { return strings.Join(n.Path, ".") }

// NamesIn returns the names that a tree uses. Those of its CTEs count as relations.
func NamesIn(tree *ast.Node) []Name {
	var names []Name
	inFrom := map[*ast.Node]bool{}
	tree.Walk(func(n *ast.Node) bool {
		var kind Kind
		switch {
		case n.IsTable(ast.TableCall):
			inFrom[n.Function()] = true
			return true
		case n.IsTable(ast.TableBase):
			kind = Relation
		case inFrom[n]:
			kind = TableFunction
		case n.Class() == ast.ClassFunction, n.Class() == ast.ClassWindow:
			kind = Function
		case n.Class() == ast.ClassType:
			kind = Type
		default:
			return true
		}
		if path := n.Path(); len(path) > 0 {
			names = append(names, Name{kind, path})
		}
		return true
	})
	return names
}

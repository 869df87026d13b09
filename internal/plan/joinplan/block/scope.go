package block

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// entryQualifier marks a reference to an entry by its number, as a star expands to.
const entryQualifier = "quiver_entry"

// Entry is a name by which the user's query reads a field.
type Entry struct {
	table, name string
	Field       Field
}

// Scope is the names that a FROM clause, or a part of one, makes visible.
type Scope struct {
	// entries can be read with their table's name.
	entries []*Entry
	// star lists those that * returns and that a bare name can read: USING leaves one of each pair.
	star []*Entry
	// outer is searched for the names that this scope lacks.
	outer *Scope
}

func tableScope(entries []*Entry) *Scope { return &Scope{entries: entries, star: entries} }

// beside returns the scope of two tables that are joined without USING.
func (s *Scope) beside(right *Scope) *Scope {
	return &Scope{entries: slices.Concat(s.entries, right.entries), star: slices.Concat(s.star, right.star)}
}

// within returns the scope with another one around it.
func (s *Scope) within(outer *Scope) *Scope {
	return &Scope{entries: s.entries, star: s.star, outer: outer}
}

// bare returns the entries that go by a name without a qualifier.
func (s *Scope) bare(name string) []*Entry {
	return seq.Filter(s.star, func(e *Entry) bool { return ast.SameName(e.name, name) })
}

// ofTable returns the entries of the tables that go by a name.
func (s *Scope) ofTable(table string) []*Entry {
	return seq.Filter(s.entries, func(e *Entry) bool { return ast.SameName(e.table, table) })
}

// Reference returns a column reference that the scope takes for the entry, whatever its name.
func (s *Scope) Reference(e *Entry) *ast.Node {
	return ast.Column(entryQualifier, strconv.Itoa(slices.Index(s.entries, e)))
}

// ReferenceTo returns the Reference of the first entry for a field, which the scope must have.
func (s *Scope) ReferenceTo(f Field) *ast.Node {
	return s.Reference(s.entries[slices.IndexFunc(s.entries, func(e *Entry) bool { return e.Field == f })])
}

// Spelled returns an expression with a name of the user's in the place of each Reference, or nil if
// one of the entries has no name of its own.
func (s *Scope) Spelled(expression *ast.Node) *ast.Node {
	complete := true
	spelled := expression.Rewrite(func(n *ast.Node) *ast.Node {
		if path := n.ColumnPath(); len(path) != 2 || path[0] != entryQualifier {
			return nil
		}
		e := s.Plain(n)
		name := ast.Column(e.table, e.name)
		if e.table == "" {
			name = ast.Column(e.name)
		}
		complete = complete && s.Plain(name) == e
		return name.As(n.Alias())
	})
	if !complete {
		return nil
	}
	return spelled
}

// lookup returns the entry that a dotted name begins with, and how many parts name it; the others
// pick members of a struct. The entry is nil if the name is unknown or ambiguous.
func (s *Scope) lookup(path []string) (found *Entry, parts int) {
	if s == nil || len(path) == 0 {
		return nil, 0
	}
	var matches []*Entry
	if len(path) > 1 {
		matches, parts = s.qualified(path[0], path[1]), 2
	}
	if len(matches) == 0 {
		matches, parts = s.bare(path[0]), 1
	}
	switch len(matches) {
	case 0:
		return s.outer.lookup(path)
	case 1:
		return matches[0], parts
	}
	return nil, 0
}

// qualified returns the entries that go by table.name.
func (s *Scope) qualified(table, name string) []*Entry {
	if table == entryQualifier {
		if at, err := strconv.Atoi(name); err == nil && 0 <= at && at < len(s.entries) {
			return s.entries[at : at+1]
		}
	}
	return seq.Filter(s.entries, func(e *Entry) bool { return ast.SameName(e.table, table) && ast.SameName(e.name, name) })
}

// Plain returns the entry that an expression is nothing but a reference to, or nil.
func (s *Scope) Plain(expression *ast.Node) *Entry {
	path := expression.ColumnPath()
	if found, parts := s.lookup(path); parts == len(path) {
		return found
	}
	return nil
}

// Excludes reports whether an expression surely reads nothing of the scope.
func (s *Scope) Excludes(expression *ast.Node) bool {
	return !expression.Contains(func(n *ast.Node) bool {
		switch n.Class() {
		case ast.ClassColumn:
			first := n.Path()[0]
			return s.ofTable(first) != nil || s.bare(first) != nil
		case ast.ClassFunction:
			return receiver(n) != nil
		}
		return n.IsQuery()
	})
}

// Resolve returns an expression with each column as a reference to its field. It returns nil if the
// expression holds anything else that DuckDB would look up: an alias, an outer column, a subquery.
func (s *Scope) Resolve(expression *ast.Node) *ast.Node {
	complete := true
	var rewrite func(parameters []string) func(*ast.Node) *ast.Node
	rewrite = func(parameters []string) func(*ast.Node) *ast.Node {
		return func(n *ast.Node) *ast.Node {
			switch n.Class() {
			case ast.ClassColumn:
				path := n.Path()
				if len(path) > 0 && containsName(parameters, path[0]) {
					return n
				}
				if found, parts := s.lookup(path); found != nil {
					return found.Field.Reference(path[parts:]...).As(n.Alias())
				}
				complete = false
			case ast.ClassLambda:
				return n.RewriteBelow(rewrite(slices.Concat(parameters, n.LambdaParameters())))
			case ast.ClassFunction:
				found, _ := s.lookup(receiver(n))
				complete = complete && found == nil && !takesColumnNames(n)
			case ast.ClassSubquery, ast.ClassStar, ast.ClassPositional, ast.ClassWindow, ast.ClassParameter:
				complete = false
				return n
			}
			return nil
		}
	}
	resolved := expression.As("").Rewrite(rewrite(nil))
	if !complete {
		return nil
	}
	return resolved
}

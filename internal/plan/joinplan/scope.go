package joinplan

import (
	"slices"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// entryQualifier marks a reference to an entry by its number, as a star expands to.
const entryQualifier = "quiver_entry"

// entry is a name by which the user's query reads a field.
type entry struct {
	table, name string
	field       field
}

// scope is the names that a FROM clause, or a part of one, makes visible.
type scope struct {
	// entries can be read with their table's name.
	entries []*entry
	// star lists those that * returns and that a bare name can read: USING leaves one of each pair.
	star []*entry
	// outer is searched for the names that this scope lacks.
	outer *scope
}

func tableScope(entries []*entry) *scope { return &scope{entries: entries, star: entries} }

// beside returns the scope of two tables that are joined without USING.
func (s *scope) beside(right *scope) *scope {
	return &scope{entries: slices.Concat(s.entries, right.entries), star: slices.Concat(s.star, right.star)}
}

// within returns the scope with another one around it.
func (s *scope) within(outer *scope) *scope {
	return &scope{entries: s.entries, star: s.star, outer: outer}
}

// bare returns the entries that go by a name without a qualifier.
func (s *scope) bare(name string) []*entry {
	return filter(s.star, func(e *entry) bool { return ast.SameName(e.name, name) })
}

// ofTable returns the entries of the tables that go by a name.
func (s *scope) ofTable(table string) []*entry {
	return filter(s.entries, func(e *entry) bool { return ast.SameName(e.table, table) })
}

// reference returns a column reference that lookup takes for the entry, whatever its name.
func (s *scope) reference(e *entry) *ast.Node {
	return ast.Column(entryQualifier, strconv.Itoa(slices.Index(s.entries, e)))
}

// lookup returns the entry that a dotted name begins with, and how many parts name it; the others
// pick members of a struct. The entry is nil if the name is unknown or ambiguous.
func (s *scope) lookup(path []string) (found *entry, parts int) {
	if s == nil || len(path) == 0 {
		return nil, 0
	}
	var matches []*entry
	if len(path) > 1 {
		if at, err := strconv.ParseUint(path[1], 10, 31); path[0] == entryQualifier && err == nil && int(at) < len(s.entries) {
			return s.entries[at], 2
		}
		matches, parts = filter(s.entries, func(e *entry) bool {
			return ast.SameName(e.table, path[0]) && ast.SameName(e.name, path[1])
		}), 2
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

// plain returns the entry that an expression is nothing but a reference to, or nil.
func (s *scope) plain(expression *ast.Node) *entry {
	if expression.Class() != ast.ClassColumn {
		return nil
	}
	path := expression.Path()
	if found, parts := s.lookup(path); parts == len(path) {
		return found
	}
	return nil
}

// resolve returns an expression with each column as a reference to its field. It returns nil if the
// expression holds anything else that DuckDB would look up: an alias, an outer column, a subquery.
func (s *scope) resolve(expression *ast.Node) *ast.Node {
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
					return found.field.reference(path[parts:]...).As(n.Alias())
				}
				complete = false
			case ast.ClassLambda:
				return n.RewriteBelow(rewrite(slices.Concat(parameters, lambdaParameters(n))))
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

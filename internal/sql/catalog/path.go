package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// MainSchema is the schema that every database has.
const MainSchema = "main"

// Schema is a database and a schema in it, in folded case.
type Schema struct {
	Database string
	// name has the parts of a nested schema, with separator between them.
	name string
}

const separator = "\x00"

// NewSchema returns the schema with these names.
func NewSchema(database string, path ...string) Schema {
	return Schema{ast.Fold(database), ast.Fold(strings.Join(path, separator))}
}

// IsTemporary reports whether the schema is in the connection's temporary catalog.
func (s Schema) IsTemporary() bool { return s.Database == "temp" }

// IsNested reports whether the schema lies in another.
func (s Schema) IsNested() bool { return strings.Contains(s.name, separator) }

// Qualify returns the full name of an entry of the schema.
func (s Schema) Qualify(entry ...string) []string {
	return slices.Concat([]string{s.Database}, strings.Split(s.name, separator), entry)
}

func (s Schema) String() string { return strings.Join(s.Qualify(), ".") }

// SearchPath is the schemas in which DuckDB seeks a name, after the temporary and before the system one.
type SearchPath []Schema

// ConnectionPath returns the path of a connection from its default database and its setting search_path.
func ConnectionPath(database, setting string) SearchPath {
	var path SearchPath
	for _, entry := range SplitNames(setting) {
		if len(entry) == 1 {
			path = append(path, NewSchema(database, entry[0]))
		} else {
			path = append(path, NewSchema(entry[0], entry[1:]...))
		}
	}
	return append(path, NewSchema(database, MainSchema))
}

// InView returns the path with which a connection binds the query of a view in a schema.
func (p SearchPath) InView(schema Schema) SearchPath {
	return slices.Concat(SearchPath{schema, {schema.Database, MainSchema}}, p)
}

// schemasFor returns where a name with these qualifiers is sought.
func (p SearchPath) schemasFor(qualifiers []string) []Schema {
	if len(qualifiers) == 0 {
		return p
	}
	var schemas []Schema
	for _, onPath := range p {
		schemas = append(schemas, NewSchema(onPath.Database, qualifiers...))
	}
	if len(qualifiers) > 1 {
		return append(schemas, NewSchema(qualifiers[0], qualifiers[1:]...))
	}
	for _, onPath := range p {
		if onPath.Database == ast.Fold(qualifiers[0]) {
			schemas = append(schemas, onPath)
		}
	}
	return append(schemas, NewSchema(qualifiers[0], MainSchema))
}

var namePart = regexp.MustCompile(`((?:"[^"]*")+|[^.,"\s]+)\s*([.,]?)`)

// SplitNames returns the parts of each dotted name in a list that DuckDB has printed, such as a.b, "c.d".
func SplitNames(list string) [][]string {
	var names [][]string
	var parts []string
	for _, match := range namePart.FindAllStringSubmatch(list, -1) {
		part, separator := match[1], match[2]
		if strings.HasPrefix(part, `"`) {
			part = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
		parts = append(parts, part)
		if separator != "." {
			names, parts = append(names, parts), nil
		}
	}
	return names
}

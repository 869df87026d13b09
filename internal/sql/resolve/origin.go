package resolve

import (
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// The spelling of a leaf does not say what it is: raw.json can be a view, glob(...) a macro, and edge a
// CTE of the caller. Its probe tells, by one more column. DuckDB names that column after those which
// it unpacks, and qualifies them by where they come from:
//
//	typeof(row(memory.main.edge.src, ...))    a table or view
//	typeof(row(edge.src, ...))                a CTE, or the file edge.csv
//	typeof(row(range.range))                  a table function, where a macro has a generated name
var originColumn = ast.Builtin("typeof", ast.Builtin("row", ast.Operator(ast.Unpack, ast.Columns())))

// origin is what a leaf turned out to be.
type origin struct {
	kind originKind
	// schema is that of a table or view.
	schema catalog.Schema
}

type originKind uint8

const (
	// fromCaller is a CTE of the caller, or a data frame of the client.
	fromCaller originKind = iota
	fromCatalog
	fromFile
	// fromArguments is a built-in table function that reads only its arguments and files.
	fromArguments
	// fromMacro is a table macro, or any other table function.
	fromMacro
)

// needsOrigin reports whether the spelling of a leaf leaves its origin open.
func (l *leaf) needsOrigin() bool {
	return l.source.IsTable(ast.TableBase) || readsOnlyArguments(l.source.Function())
}

// probeWithOrigin returns the leaf's probe, with originColumn as its last column if it needs that.
func (l *leaf) probeWithOrigin() *ast.Node {
	if !l.needsOrigin() {
		return l.probe
	}
	return l.probe.WithSelectList(ast.Star(), originColumn)
}

// readProbe returns the leaf's own columns of its probe, and its origin.
func (l *leaf) readProbe(probed *binder.RowType) (*binder.RowType, origin) {
	if !l.needsOrigin() {
		return probed, origin{kind: fromMacro}
	}
	last := len(probed.Columns) - 1
	return &binder.RowType{ID: probed.ID, Columns: probed.Columns[:last]}, l.originOf(probed.Columns[last].Name)
}

func (l *leaf) originOf(columnName string) origin {
	const schemaTableColumn = 3
	unpacked := strings.SplitN(columnName, "(", 3)[2]
	path := catalog.SplitNames(strings.TrimSuffix(unpacked, "))"))[0]
	switch {
	case l.source.IsTable(ast.TableCall) && ast.SameName(path[0], l.source.Function().Name()):
		return origin{kind: fromArguments}
	case l.source.IsTable(ast.TableCall):
		return origin{kind: fromMacro}
	case len(path) > schemaTableColumn:
		return origin{fromCatalog, catalog.NewSchema(path[0], path[1:len(path)-2]...)}
	case IsFile(l.source) && (path[0] != l.source.Name() || isGlob(l.source)):
		return origin{kind: fromFile}
	}
	return origin{kind: fromCaller}
}

// origin waits for the probe of a leaf, and returns what that turned out to be.
func (s *Resolver) origin(l *leaf) origin {
	s.awaitProbe(l)
	return l.origin
}

func (s *Resolver) awaitProbe(l *leaf) {
	s.probe()
	if l.isLookedUp() {
		s.readLookup()
	}
	if l.rowType == nil {
		l.rowType, l.origin = l.readProbe(s.await(l.probed).RowType)
	}
}

// probeApart returns a query that reads a leaf when it is bound apart, with the connection's search
// path. Inside a view the name that was written may have been found by another path.
func (s *Resolver) probeApart(l *leaf) *ast.Node {
	found := s.origin(l)
	if found.kind != fromCatalog || found.schema.IsTemporary() || s.topLevel() {
		return l.probe
	}
	if path := s.connectionPath(); len(path) == 1 && path[0] == found.schema && len(l.source.Path()) == 1 {
		return l.probe
	}
	return l.probe.WithFrom(l.probe.From().WithPath(found.schema.Qualify(l.source.Name())...))
}

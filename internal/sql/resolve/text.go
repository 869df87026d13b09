package resolve

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

var (
	lineReaders    = []string{"read_csv", "read_csv_auto", "read_ndjson", "read_ndjson_auto"}
	lineExtensions = []string{".csv", ".tsv", ".jsonl", ".ndjson"}
)

// TextRows estimates the rows of a leaf that reads local files with a row on each line, itself or through views
// that keep all rows. DuckDB has no estimate that it could print.
func (s *Resolver) TextRows(table *ast.Node) (rows int64, known bool) {
	l := s.leaves[table]
	if l == nil {
		return 0, false
	}
	// The probe has shown by now that DuckDB itself may read the files.
	source, found := l.source, s.origin(l)
	if found.kind == fromCaller || found.kind == fromMacro || found.schema.IsTemporary() {
		return 0, false
	}
	if found.kind == fromCatalog {
		if s.knownPlan(l) != nil {
			return 0, false
		}
		source = s.sourceOfView(source.Name(), found.schema)
	}
	return linesIn(textPattern(source))
}

// sourceOfView returns the table reference whose rows a view has, or nil.
func (s *Resolver) sourceOfView(name string, schema catalog.Schema) *ast.Node {
	const deepest = 8
	s.readDatabases(schema.Database)
	source := ast.Table(schema.Qualify(name)...)
	for range deepest {
		view := s.catalog.Find(catalog.Name{Kind: catalog.Relation, Path: source.Path()}, s.connectionPath().InView(schema))
		if view == nil || !view.IsView() {
			return source
		}
		query := view.Definition.ViewQuery()
		if !query.Equal(ast.Select(query.From(), query.SelectList()...)) || query.From().Sample() != nil || mayAggregate(query) {
			return nil
		}
		source, schema = query.From(), view.Schema
		if !source.IsTable(ast.TableBase) {
			return source
		}
	}
	return nil
}

func mayAggregate(query *ast.Node) bool {
	return slices.ContainsFunc(computingCalls(ast.List(query.SelectList()...)), func(call *ast.Node) bool {
		return agg.IsAggregate(ast.Fold(call.Name()))
	})
}

// textPattern returns the file name or glob of a table reference that reads lines, or "".
func textPattern(source *ast.Node) string {
	if source.IsTable(ast.TableBase) && slices.Contains(lineExtensions, ast.Fold(path.Ext(source.Name()))) {
		return source.Name()
	}
	call := source.Function()
	if !slices.Contains(lineReaders, ast.Fold(call.Name())) || len(call.Arguments()) == 0 {
		return ""
	}
	return call.Arguments()[0].LiteralText()
}

// linesIn extrapolates from the first lines of the first file.
func linesIn(pattern string) (lines int64, known bool) {
	const sampleBytes = 1 << 15
	files, _ := filepath.Glob(pattern) // a malformed pattern has none
	var total int64
	for _, name := range files {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() || slices.Contains([]string{".gz", ".zst"}, path.Ext(name)) {
			return 0, false
		}
		total += info.Size()
	}
	if total == 0 {
		return 0, false
	}
	file, err := os.Open(files[0])
	if err != nil {
		return 0, false
	}
	defer file.Close()
	sample, err := io.ReadAll(io.LimitReader(file, sampleBytes))
	if err != nil || len(sample) == 0 {
		return 0, false
	}
	return total * int64(bytes.Count(sample, []byte("\n"))) / int64(len(sample)), true
}

package resolve

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// leaf is one thing that the query reads, under however many aliases.
type leaf struct {
	// source is the table reference without alias, column aliases or sample.
	source *ast.Node
	// probe selects all its columns.
	probe  *ast.Node
	probed *request
	// rowType and origin are what the probe found.
	rowType *binder.RowType
	origin  origin
	repeats func() error
	// pin is what the leaf reads, or nil, once pinKnown is set.
	pin      *pin.Input
	pinKnown bool
	// counted says that DuckDB's optimizer knows the number of its rows.
	counted bool
}

// name is for messages.
func (l *leaf) name() string {
	if l.source.IsTable(ast.TableCall) {
		return l.source.Function().Name()
	}
	return l.probe.From().Name()
}

func (s *Resolver) addLeaf(table *ast.Node, visible []*CTE) {
	source := table.Bare()
	if source.IsTable(ast.TableBase) && !IsFile(source) {
		source = source.WithPath(foldAll(table.Path())...)
	}
	probe := enclose(ast.Select(table.Bare(), ast.Star()), visible,
		func(cte *CTE) ast.CTE { return cte.CTE })
	at := slices.IndexFunc(s.distinct, func(known *leaf) bool {
		return known.source.Equal(source) && (source.IsTable(ast.TableBase) || known.probe.Equal(probe))
	})
	if at < 0 {
		at = len(s.distinct)
		s.distinct = append(s.distinct, &leaf{source: source, probe: probe})
	}
	s.leaves[table] = s.distinct[at]
}

// SameSource reports whether two table references read the same leaf, or the same rows of a CTE.
func (s *Resolver) SameSource(a, b *ast.Node) bool {
	if first, ok := s.references[a]; ok {
		return first == s.references[b]
	}
	first, second := s.leaves[a], s.leaves[b]
	return first != nil && second != nil && (first == second || first.foundSameTable(second))
}

// foundSameTable reports whether the probes have shown two leaves to be names of one table or view.
func (l *leaf) foundSameTable(other *leaf) bool {
	return l.origin.kind == fromCatalog && l.origin == other.origin && ast.SameName(l.name(), other.name()) &&
		!l.source.ReadsEarlierVersion() && !other.source.ReadsEarlierVersion()
}

// knownPlan returns the plan of a leaf if an earlier round has given it, or nil.
func (s *Resolver) knownPlan(l *leaf) *ast.Node {
	for _, r := range s.requests {
		if r.answer != nil && r.answer.Plan != nil && r.question.Query.Equal(l.probe) {
			return r.answer.Plan
		}
	}
	return nil
}

// InCatalog reports whether all leaves have turned out to be series, or tables and views that read no file.
// DuckDB prints the plan of no other.
func (s *Resolver) InCatalog() bool {
	return !slices.ContainsFunc(s.distinct, func(l *leaf) bool {
		if name := ast.Fold(l.source.Function().Name()); name == "range" || name == "generate_series" {
			return s.origin(l).kind != fromArguments
		}
		return s.origin(l).kind == fromCaller || s.knownPlan(l) == nil || s.probeApart(l) != l.probe
	})
}

// selfContained lists the table functions whose rows depend on their arguments and on files alone.
var selfContained = []string{
	"generate_series", "glob", "json_each", "json_tree", "parquet_scan", "range", "read_blob", "read_csv",
	"read_csv_auto", "read_json", "read_json_auto", "read_json_objects", "read_json_objects_auto",
	"read_ndjson", "read_ndjson_auto", "read_ndjson_objects", "read_parquet", "read_text", "repeat", "repeat_row", "test_all_types", "unnest",
}

func readsOnlyArguments(function *ast.Node) bool {
	return len(function.Path()) == 1 && slices.Contains(selfContained, ast.Fold(function.Name()))
}

var fileExtensions = []string{".csv", ".gz", ".json", ".jsonl", ".ndjson", ".parquet", ".tsv", ".zst"}

// IsFile reports whether a table reference is spelled like a file, as in FROM 'edges.csv'.
func IsFile(table *ast.Node) bool {
	return table.IsTable(ast.TableBase) &&
		slices.Contains(fileExtensions, ast.Fold(path.Ext(strings.Join(table.Path(), "."))))
}

func isGlob(file *ast.Node) bool { return strings.ContainsAny(file.Name(), "*?[") }

// Alias returns the name that qualifies the columns of a table reference; "" if it has none.
func Alias(table *ast.Node) string {
	switch {
	case table.Alias() != "":
		return table.Alias()
	case table.IsTable(ast.TableCall):
		return table.Function().Name()
	case IsFile(table) && !isGlob(table):
		base, _, _ := strings.Cut(path.Base(strings.Join(table.Path(), ".")), ".")
		return base
	}
	return table.Name()
}

// Rename returns the columns under the names that a list of column aliases gives them. As in
// DuckDB, a name that is taken gets a number.
func Rename(columns []binder.Column, aliases []string) []binder.Column {
	if len(aliases) == 0 {
		return columns
	}
	renamed := slices.Clone(columns)
	taken := map[string]bool{}
	for i := range renamed {
		if i < len(aliases) {
			renamed[i].Name = aliases[i]
		}
		wanted := renamed[i].Name
		for n := 1; taken[ast.Fold(renamed[i].Name)]; n++ {
			renamed[i].Name = wanted + "_" + strconv.Itoa(n)
		}
		taken[ast.Fold(renamed[i].Name)] = true
	}
	return renamed
}

func foldAll(names []string) []string {
	for i, name := range names {
		names[i] = ast.Fold(name)
	}
	return names
}

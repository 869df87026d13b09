package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

var (
	//go:embed cases
	caseFiles embed.FS
	//go:embed macros.sql
	macros string
)

// A suite is one file of cases: the SQL that makes the data, then queries that each follow a line
// "-- case NAME KIND", where a textbook case has no KIND. $FOLDER stands for a scratch folder. A
// query that calls quiver itself passes it $OPTIONS.
type suite struct {
	name, setup string
	cases       []benchCase
}

type benchCase struct {
	name, sql string
	kind      kind
}

// A kind says why a case is in the benchmark.
type kind string

const (
	textbook kind = ""         // A graph pattern or a classic recursion.
	everyday kind = "everyday" // A query as people write it.
	unsuited kind = "unsuited" // One that quiver cannot help, and should not slow down.
	pinned   kind = "pinned"   // A question to a table that an application has pinned under its own name.
)

func (c benchCase) isRecursion() bool { return strings.Contains(c.sql, "WITH RECURSIVE") }

var pinnedTable = regexp.MustCompile(`quiver_pinned\('(\w+)'\)`)

// native returns the query as DuckDB runs it alone, on tables.
func (c benchCase) native() workload {
	return workload{query: pinnedTable.ReplaceAllString(strings.ReplaceAll(c.sql, "$OPTIONS", "mode := 'native'"), "$1")}
}

// own returns the query as quiver runs it. An untimed first run builds the indexes that its pins keep.
func (c benchCase) own(mode, algorithm string) workload {
	w := workload{query: c.wrapped(mode, algorithm)}
	if c.kind != pinned {
		return w
	}
	for _, table := range pinnedTable.FindAllStringSubmatch(c.sql, -1) {
		w.preparation += fmt.Sprintf("CALL quiver_pin('%[1]s', 'FROM %[1]s');\n", table[1])
	}
	w.preparation += "CREATE TEMP TABLE result AS " + w.query + ";\n"
	return w
}

func (c benchCase) wrapped(mode, algorithm string) string {
	options := "mode := " + textdb.Literal(mode)
	if c.isRecursion() {
		return fmt.Sprintf("FROM recursive_keyed($$%s$$, %s)", c.sql, options)
	}
	options += ", algorithm := " + textdb.Literal(algorithm)
	if strings.Contains(c.sql, "$OPTIONS") {
		return strings.ReplaceAll(c.sql, "$OPTIONS", options)
	}
	return fmt.Sprintf("FROM wcoj_join($$%s$$, %s)", c.sql, options)
}

func parseSuite(name, text string) suite {
	parts := strings.Split(text, "\n-- case ")
	s := suite{name: name, setup: parts[0]}
	for _, part := range parts[1:] {
		heading, sql, _ := strings.Cut(part, "\n")
		caseName, caseKind, _ := strings.Cut(heading, " ")
		s.cases = append(s.cases, benchCase{caseName, strings.TrimSuffix(strings.TrimSpace(sql), ";"), kind(caseKind)})
	}
	return s
}

var createdTable = regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`)

// overParquet returns the everyday and unsuited cases, with each table a view of a Parquet file.
func (s suite) overParquet() suite {
	setup := s.setup
	for _, created := range createdTable.FindAllStringSubmatch(s.setup, -1) {
		setup += fmt.Sprintf("COPY %[1]s TO '$FOLDER/%[1]s.parquet'; DROP TABLE %[1]s; CREATE VIEW %[1]s AS FROM '$FOLDER/%[1]s.parquet';\n", created[1])
	}
	cases := slices.DeleteFunc(slices.Clone(s.cases), func(c benchCase) bool { return c.kind == textbook || c.kind == pinned })
	return suite{s.name + ".parquet", setup, cases}
}

// loadSuites returns the generated suites and one for each graph, with the cases that only selects.
func loadSuites(graphFolder string, only *regexp.Regexp) ([]suite, error) {
	files, err := fs.ReadDir(caseFiles, "cases")
	if err != nil {
		return nil, err
	}
	var suites []suite
	for _, file := range files {
		text, err := fs.ReadFile(caseFiles, "cases/"+file.Name())
		if err != nil {
			return nil, err
		}
		overTables := parseSuite(strings.TrimSuffix(file.Name(), ".sql"), string(text))
		suites = append(suites, overTables, overTables.overParquet())
	}
	if graphFolder != "" {
		model := suites[slices.IndexFunc(suites, func(s suite) bool { return s.name == "skewed" })]
		graphs, err := graphSuites(graphFolder, model.cases)
		if err != nil {
			return nil, err
		}
		suites = append(suites, graphs...)
	}
	for index, s := range suites {
		suites[index].cases = slices.DeleteFunc(s.cases, func(c benchCase) bool { return !only.MatchString(s.name + "/" + c.name) })
	}
	suites = slices.DeleteFunc(suites, func(s suite) bool { return len(s.cases) == 0 })
	if len(suites) == 0 {
		return nil, fmt.Errorf("no case matches %s", only)
	}
	return suites, nil
}

var edgeListName = regexp.MustCompile(`^(.+)\.(parquet|(?:csv|tsv|txt)(?:\.gz)?)$`)

const graphSetup = `
CREATE TABLE edge AS
  SELECT DISTINCT least(a, b) AS src, greatest(a, b) AS dst FROM %s t(a, b) WHERE a <> b ORDER BY hash(src, dst);
CREATE TABLE link AS FROM edge UNION ALL SELECT dst, src FROM edge;`

// graphSuites reads the first two columns of each edge list in a folder as an undirected graph.
func graphSuites(folder string, cases []benchCase) ([]suite, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var suites []suite
	for _, file := range files {
		parts := edgeListName.FindStringSubmatch(file.Name())
		if parts == nil {
			continue
		}
		source := textdb.Literal(filepath.Join(folder, file.Name()))
		if parts[2] != "parquet" {
			source = `(SELECT unnest(regexp_extract(line, '^\s*(\d+)[\s,;|]+(\d+)', ['a', 'b'])) FROM read_csv(` + source +
				`, columns = {line: 'VARCHAR'}, delim = '', quote = '', header = false, auto_detect = false))`
			source = "(SELECT COLUMNS(*)::BIGINT FROM " + source + " WHERE a <> '')"
		}
		suites = append(suites, suite{parts[1], fmt.Sprintf(graphSetup, source), slices.Clone(cases)})
	}
	if len(suites) == 0 {
		return nil, fmt.Errorf("%s holds no .csv, .tsv, .txt or .parquet file", folder)
	}
	return suites, nil
}

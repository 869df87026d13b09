package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	graph     = "CREATE TABLE edge AS SELECT i AS src, i + step AS dst FROM range(100) n(i), range(1, 4) s(step) WHERE i + step < 100;"
	triangles = "SELECT count(*) AS n FROM edge ab, edge bc, edge ac WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src; -- the end;"
	reach     = "WITH RECURSIVE seen(node) AS (SELECT 90::BIGINT UNION SELECT dst FROM seen, edge WHERE src = node) FROM seen"
)

func quiver(ctx context.Context, stdin string, arguments ...string) (status int, out, errOut string) {
	var stdout, stderr strings.Builder
	status = run(ctx, arguments, strings.NewReader(stdin), &stdout, &stderr)
	return status, stdout.String(), stderr.String()
}

func succeed(t *testing.T, arguments ...string) string {
	status, out, errOut := quiver(t.Context(), "", arguments...)
	require.Empty(t, errOut)
	require.Zero(t, status)
	return out
}

func TestFormats(t *testing.T) {
	const sql = `FROM (VALUES (1.50, 'a,"b"', [DATE '2020-01-02'], 'nan'::DOUBLE), (NULL, '', NULL, 2)) t(n, "é s", l, f)`
	require.Equal(t, `┌──────────────┬─────────┬──────────────┬────────┐
│            n │ é s     │ l            │      f │
│ DECIMAL(3,2) │ VARCHAR │ DATE[]       │ DOUBLE │
├──────────────┼─────────┼──────────────┼────────┤
│         1.50 │ a,"b"   │ [2020-01-02] │    nan │
│         NULL │         │ NULL         │    2.0 │
└──────────────┴─────────┴──────────────┴────────┘
`, succeed(t, "-c", sql))
	require.Equal(t, "n,é s,l,f\n1.50,\"a,\"\"b\"\"\",[2020-01-02],nan\n,\"\",,2.0\n", succeed(t, "-c", sql, "--format", "csv"))
	require.JSONEq(t, `[{"n": 1.5, "é s": "a,\"b\"", "l": ["2020-01-02"], "f": "NaN"}, {"n": null, "é s": "", "l": null, "f": 2}]`,
		succeed(t, "-c", sql, "--format", "json"))
	require.Equal(t, "[]\n", succeed(t, "-c", "FROM range(0)", "--format", "json"))
	require.Contains(t, succeed(t, "-c", "FROM range(5000)", "--max-rows", "2"), "2 of 5,000 rows")
	require.Contains(t, succeed(t, "-c", "SELECT chr(27) || '[2J'"), `\x1b[2J`)
}

func TestSourcesOfSQL(t *testing.T) {
	folder := t.TempDir()
	database, file := filepath.Join(folder, "graph?.duckdb"), filepath.Join(folder, "setup.sql")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(graph + "\r\nSELECT 'é' AS a;\r\n")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, []byte(utf16), 0o600))
	require.Equal(t, "a\né\nb\n2\n", succeed(t, database, "--format", "csv", "-c", "SELECT 2 AS b", "-f", file))

	status, out, _ := quiver(t.Context(), "\ufeffFROM wcoj_join($$"+triangles+"$$, mode := 'force')", database, "--read-only", "--format", "csv")
	require.Zero(t, status)
	require.Equal(t, "n\n292\n", out)
}

func TestParams(t *testing.T) {
	require.Equal(t, "a,b,c,d\nINTEGER,007,7,it's; --\n", succeed(t, "--format", "csv", "--param", "n=7", "--param", "code=007", "--param", "quoted='7'",
		"--param", "text=it's; --", "-c", "FROM wcoj_join('SELECT typeof($n) a, $code b, concat($quoted) c, $text d', params := {n: $n, code: $code, quoted: $quoted, text: $text})"))
	query := graph + "WITH RECURSIVE seen(node) AS (SELECT $start UNION SELECT dst FROM seen, edge WHERE src = node) SELECT count(*) AS n FROM seen"
	require.Contains(t, succeed(t, "compare", "--mode", "force", "--param", "start=90", "-c", query), "equal (n = 10)")
	require.Contains(t, succeed(t, "explain", "--mode", "force", "--param", "start=90", "-c", query), "seen")
}

func TestErrorsGoToStandardError(t *testing.T) {
	for want, arguments := range map[string][]string{
		"Catalog Error":                {"-c", "FROM missing; SELECT 1"},
		"NAME=VALUE":                   {"--param", "start", "-c", "SELECT 1"},
		"$start has no value":          {"explain", "-c", "SELECT $start"},
		"Parser Error":                 {"-c", "SELEC 1"},
		"not UTF-8":                    {"-c", "SELECT '\xe9'"},
		"no such file":                 {"-f", filepath.Join(t.TempDir(), "missing.sql")},
		"table, csv or json":           {"-c", "SELECT 1", "--format", "xml"},
		"see quiver compare --help":    {"compare", "--fast"},
		"give the plain query":         {"compare", "-c", "FROM wcoj_join('SELECT 1')"},
		"SELECT":                       {"compare", "-c", graph},
		"fastest":                      {"compare", "-c", graph + triangles, "--algorithm", "fastest"},
		"max_epochs":                   {"compare", "-c", graph + reach, "--max-epochs", "1"},
		"Table with name edge does no": {"profile", "-c", reach},
	} {
		status, out, errOut := quiver(t.Context(), "", arguments...)
		require.Equal(t, 1, status, arguments)
		require.Empty(t, out)
		require.Contains(t, errOut, want)
	}
}

func TestCompare(t *testing.T) {
	require.Regexp(t, `(?s)DuckDB .* ms.*wcoj_join .* ms.*speed-up: [\d.]+x\nresults:  equal \(n = 292\)`,
		succeed(t, "compare", "-c", graph+triangles, "--mode", "force", "--algorithm", "leapfrog", "--variable-order", "ab.dst,ab.src"))
	require.Regexp(t, `(?s)recursive_keyed.*equal \(10 rows\)`, succeed(t, "compare", "-c", graph, "-c", reach, "--mode", "force"))

	require.Contains(t, succeed(t, "compare", "--mode", "force", "-c", graph+"FROM wcoj_match('edge(a, b), edge(b, c), edge(a, c)')"), "equal (292 rows)")

	status, out, errOut := quiver(t.Context(), "CREATE SEQUENCE s; SELECT nextval('s')", "compare")
	require.Equal(t, 1, status)
	require.Contains(t, out, "results:  different")
	require.Contains(t, errOut, "row 1 is")
}

func TestExplainAndProfile(t *testing.T) {
	require.Contains(t, succeed(t, "explain", "-c", graph+triangles, "--mode", "force"), "ab.dst")
	require.Regexp(t, `(?s)│ input .*│ variable .*█`, succeed(t, "profile", "-c", graph+triangles, "--mode", "force"))
	require.Regexp(t, `│ epoch (?s:.*) 3 │ █{20} `, succeed(t, "profile", "-c", graph+reach, "--mode", "force"))

	long := succeed(t, "profile", "--mode", "force", "-c", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e6) FROM n")
	require.Less(t, strings.Count(long, "\n"), 80)
}

func TestEpochsAreCondensedToTheirMeanFrontier(t *testing.T) {
	recursions := byRecursion([]measurement{
		{name: "0", rows: 1, detail: "inline"}, {name: "1", rows: 9, detail: "parallel"}, {name: "2-41", rows: 80},
		{name: "0", rows: 7},
	})
	require.Len(t, recursions, 2)
	require.Equal(t, []measurement{{name: "0-1", rows: 5, detail: "inline, parallel"}, {name: "2-41", rows: 2}}, condense(recursions[0]))
	require.Equal(t, recursions[1], condense(recursions[1]))
}

func TestInterrupt(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	status, _, errOut := quiver(ctx, "", "-c",
		"FROM recursive_keyed('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n', mode := 'force')")
	require.Equal(t, exitInterrupted, status)
	require.Equal(t, "Interrupted\n", errOut)
}

func TestProgressIsDrawnAndErased(t *testing.T) {
	var terminal strings.Builder
	bar := progress{terminal: &terminal}
	bar.Running(patience/2, 0.1)
	bar.Ended()
	require.Empty(t, terminal.String())
	bar.Running(3*time.Second, 0.4)
	require.Regexp(t, `3s +40% \|█+ +\|`, terminal.String())
	bar.Ended()
	require.Regexp(t, `\r +\r$`, terminal.String())
}

func TestDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("DuckDB takes seconds")
	}
	require.Equal(t, len(demoQueries), strings.Count(succeed(t, "demo"), "results:  equal"))
}

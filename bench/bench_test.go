package main

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestMain lets the test program be its own worker.
func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestEveryCaseGivesDuckDBsAnswer(t *testing.T) {
	if testing.Short() {
		t.Skip("starts two processes for each case")
	}
	graphs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(graphs, "square.txt"), []byte("# a comment\r\n1 2\r\n2\t3\r\n3,4\r\n4 1\r\n3 1\r\n"), 0o600))
	suites, err := loadSuites(graphs, regexp.MustCompile(""))
	require.NoError(t, err)
	require.Equal(t, "square", suites[len(suites)-1].name)
	for _, s := range suites {
		data, err := generate(t.Context(), s, 0.01, t.TempDir())
		require.NoError(t, err)
		quick := trial{client{program: worker("static")}, data, 2, time.Minute}
		for _, c := range s.cases {
			mode := "force"
			if c.kind == unsuited {
				mode = "auto"
			}
			o := outcome{native: quick.repeat(t.Context(), c.native(), 1), own: quick.repeat(t.Context(), c.own(mode, "auto"), 1)}
			require.NoError(t, o.failure(), "%s/%s", s.name, c.name)
		}
	}
}

func TestAnotherAnswerIsAFailure(t *testing.T) {
	quick := trial{client{program: worker("static")}, dataset{t.TempDir()}, 1, time.Minute}
	native := quick.repeat(t.Context(), workload{query: "FROM (VALUES (1), (1), (2)) t(x)"}, 1)
	require.NoError(t, outcome{native: native, own: quick.repeat(t.Context(), workload{query: "FROM (VALUES (2), (1), (1)) t(x)"}, 1)}.failure())
	for _, other := range []string{"FROM (VALUES (1), (2), (2)) t(x)", "FROM (VALUES (1), (1), (2)) t(y)", "FROM (VALUES (1), (1), (2::BIGINT)) t(x)"} {
		require.ErrorContains(t, outcome{native: native, own: quick.repeat(t.Context(), workload{query: other}, 1)}.failure(), "wrong answer")
	}
}

func TestPublishing(t *testing.T) {
	page, chart := filepath.Join(t.TempDir(), "page.md"), filepath.Join(t.TempDir(), "chart.svg")
	require.NoError(t, os.WriteFile(page, []byte("above\n"+beginMarker+"\nstale\n"+endMarker+"\nbelow\n"), 0o600))
	var out strings.Builder
	o := parseOptions([]string{"--only", "^tiny/", "--interface", "static", "--threads", "1,2", "--update", page, "--chart", chart})
	require.NoError(t, run(t.Context(), o, &out, io.Discard))
	require.Contains(t, out.String(), "| tiny/triangles | 1 |")
	require.Contains(t, out.String(), "- Worst case: tiny/")
	require.Contains(t, out.String(), "Interface `static`, scale 1, 2 threads")

	updated, err := os.ReadFile(page)
	require.NoError(t, err)
	require.Equal(t, "above\n"+beginMarker+"\n"+out.String()+endMarker+"\nbelow\n", string(updated))

	svg, err := os.ReadFile(chart)
	require.NoError(t, err)
	var drawn struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &drawn))
	require.Subset(t, drawn.Texts, []string{"tiny/triangles", "tiny/reach"})
}

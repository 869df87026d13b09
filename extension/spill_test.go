package extension_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

const scattered = "CREATE TABLE edge AS SELECT (hash(i) %% %[1]d)::BIGINT AS src, (hash(i, 1) %% %[1]d)::BIGINT AS dst FROM range(%[2]d) t(i)"

func TestSixConnectionsSpillUnderOneLimit(t *testing.T) {
	directory := t.TempDir()
	db, requireIdle := open(t, fmt.Sprintf(scattered, 30_000, 200_000), "SET quiver_memory_limit = '6MB'", "SET temp_directory = '"+directory+"'")
	wanted := map[string]int{join(triangles): hosttest.Value[int](t, db, triangles), recursion(reach): hosttest.Value[int](t, db, reach)}
	db.SetMaxOpenConns(6)
	var connections sync.WaitGroup
	for range 6 {
		connections.Go(func() {
			for statement, want := range wanted {
				var got int
				assert.NoError(t, db.QueryRowContext(t.Context(), statement).Scan(&got))
				assert.Equal(t, want, got)
			}
		})
	}
	connections.Wait()
	db.SetMaxIdleConns(0)
	requireIdle()
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestDefaultLimitsFitTheMachine(t *testing.T) {
	for hostLimit, want := range map[int64]int64{100: 50, 600: 300, 800: 150, 950: 50, 5000: 500} {
		require.Equal(t, want, extension.DefaultMemoryLimit(hostLimit, 1000))
	}
}

var anonymousLine = regexp.MustCompile(`RssAnon:\s*(\d+)`)

// anonymousMiB returns the process's memory that no file backs.
func anonymousMiB(b *testing.B) float64 {
	b.Helper()
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		b.Skip("memory is measured on Linux")
	}
	kibibytes, err := strconv.ParseFloat(string(anonymousLine.FindSubmatch(status)[1]), 64)
	require.NoError(b, err)
	return kibibytes / 1024
}

// BenchmarkSpill gives quiver all, a half and a tenth of the memory that it needs, and DuckDB the same
// limit. It reports the time, and how far the process's anonymous memory rose.
func BenchmarkSpill(b *testing.B) {
	file := b.TempDir() + "/edge.parquet"
	hosttest.Open(b, fmt.Sprintf(scattered, 1_000_000, 3_000_000), "COPY edge TO '"+file+"'")
	view := "CREATE VIEW edge AS FROM '" + file + "'"
	for _, c := range []struct{ name, native, wrapped string }{{"join", triangles, join(triangles)}, {"recursion", reach, recursion(reach)}} {
		profile := "SELECT bytes FROM quiver_profile($$" + c.native + "$$, mode := 'force') WHERE kind = 'operator'"
		needed := hosttest.Value[int64](b, hosttest.Open(b, view), profile)
		for _, divisor := range []int64{1, 2, 10} {
			limit := fmt.Sprintf("%dMiB", needed/divisor>>20)
			b.Run(c.name+"/"+limit+"/quiver", func(b *testing.B) { measure(b, c.wrapped, view, "SET quiver_memory_limit = '"+limit+"'") })
			b.Run(c.name+"/"+limit+"/duckdb", func(b *testing.B) { measure(b, c.native, view, "SET memory_limit = '"+limit+"'") })
		}
	}
}

func measure(b *testing.B, statement string, setup ...string) {
	b.Helper()
	db := hosttest.Open(b, append(setup, "SET temp_directory = '"+b.TempDir()+"'")...)
	time.Sleep(1100 * time.Millisecond) // until the pages of the last case have left the pool
	before := anonymousMiB(b)
	peak := before
	for b.Loop() {
		ended := make(chan error, 1)
		go func() {
			_, err := db.ExecContext(b.Context(), statement)
			ended <- err
		}()
		for len(ended) == 0 {
			peak = max(peak, anonymousMiB(b))
			time.Sleep(2 * time.Millisecond)
		}
		if err := <-ended; err != nil {
			b.Skipf("%.60s", err)
		}
	}
	b.ReportMetric(peak-before, "peak-MiB")
}

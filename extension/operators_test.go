package extension_test

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

// These tests hold the real operators to the rules for code that runs in the user's process.

func join(query string) string { return "FROM wcoj_join($$" + query + "$$, mode := 'force')" }

func recursion(query string) string {
	return "FROM recursive_keyed($$" + query + "$$, mode := 'force')"
}

const dense = "CREATE TABLE dense AS SELECT a.range AS src, b.range AS dst FROM range(1500) a, range(1500) b WHERE hash(src, dst) % 3 > 0"

var (
	// The cliques of five nodes take hours to count.
	endlessCount = join(`SELECT count(*) FROM dense ab, dense ac, dense ad, dense ae, dense bc, dense bd, dense be, dense cd, dense ce, dense de
		WHERE ab.src = ac.src AND ab.src = ad.src AND ab.src = ae.src AND ab.dst = bc.src AND ab.dst = bd.src AND ab.dst = be.src
		  AND ac.dst = bc.dst AND ac.dst = cd.src AND ac.dst = ce.src AND ad.dst = bd.dst AND ad.dst = cd.dst AND ad.dst = de.src
		  AND ae.dst = be.dst AND ae.dst = ce.dst AND ae.dst = de.dst`)
	endlessEpochs = recursion("WITH RECURSIVE r(k, n) USING KEY (k) AS (SELECT 0, 0::BIGINT UNION SELECT k, n + 1 FROM r) FROM r")
	hugeEpoch     = recursion(`WITH RECURSIVE r(n) AS (SELECT 0::BIGINT UNION
		SELECT (n + a.dst * b.src * c.dst) % 7 FROM r, dense a, dense b, dense c WHERE a.src > n AND a.dst = b.src AND b.dst = c.src) FROM r`)
	endlessGrowth = recursion("WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION SELECT (n * 31 + range) % 1000000000000037 FROM r, range(20)) SELECT count(*) FROM r")
)

// No statement would ever end. Each is interrupted as its operator starts, and again while it is being read.
func TestInterruptEndsTheOperators(t *testing.T) {
	db, requireIdle := open(t, dense)
	defer onStall.Store(nil)
	for phase, statement := range map[string]string{"count": endlessCount, "tiny epochs": endlessEpochs, "one epoch": hugeEpoch} {
		for _, moment := range []moment{atStart, whileReading} {
			ctx, cancel := context.WithCancel(t.Context())
			onStall.Store(&cancel)
			stallAt.Store(int32(moment))
			_, err := db.ExecContext(ctx, statement)
			stallAt.Store(int32(never))
			require.ErrorIs(t, err, context.Canceled, phase)
			requireIdle()
		}
	}
}

// The run keeps to the setting threads, so an operator does as long as it starts no goroutine itself.
func TestOperatorsTakeTheirGoroutinesFromTheRun(t *testing.T) {
	for _, folder := range []string{"wcojop", "rcteop", "hashtrie", "internal/exec", "internal/index"} {
		require.NoError(t, filepath.WalkDir("../"+folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			assert.NotRegexp(t, `(?m)^\s*go \w`, string(source), path)
			return err
		}))
	}
}

// resident returns the bytes of memory that the process holds.
func resident(t *testing.T) int64 {
	t.Helper()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil || raceDetector {
		t.Skip("resident memory is measured on Linux, without the race detector")
	}
	pages, err := strconv.ParseInt(strings.Fields(string(statm))[1], 10, 64)
	require.NoError(t, err)
	return pages * int64(os.Getpagesize())
}

func TestEndlessGrowthStaysWithinTheLimit(t *testing.T) {
	db, requireIdle := open(t, "SET memory_limit = '300MB'")
	before := resident(t)
	ended := make(chan error, 1)
	go func() {
		_, err := db.ExecContext(t.Context(), endlessGrowth)
		ended <- err
	}()
	peak := before
	for len(ended) == 0 {
		peak = max(peak, resident(t))
		time.Sleep(time.Millisecond)
	}
	require.ErrorContains(t, <-ended, "Out of Memory Error: quiver needs")
	require.Less(t, peak-before, int64(200e6))
	requireIdle()
}

func TestAutoLeavesInputsThatCannotFitToDuckDB(t *testing.T) {
	db, _ := open(t, "CREATE TABLE edge AS SELECT range AS src, range + 1 + range % 2 AS dst FROM range(600000)", "SET quiver_memory_limit = '4MB'")
	const climb = "WITH RECURSIVE r(n) AS (SELECT 599000::BIGINT UNION SELECT dst FROM r JOIN edge ON src = n) SELECT count(*) FROM r"
	for _, c := range []struct{ function, query string }{{"wcoj_join", triangles}, {"recursive_keyed", climb}} {
		require.Equal(t, hosttest.Value[int](t, db, c.query), hosttest.Value[int](t, db, "FROM "+c.function+"($$"+c.query+"$$)"))
		require.ErrorContains(t, failure(t, db, "FROM "+c.function+"($$"+c.query+"$$, mode := 'force')"), "Out of Memory")
	}
}

// endings are the ways in which a query can end.
func endings(t *testing.T, db *sql.DB) []func() {
	t.Helper()
	listed := join("SELECT a.src, b.dst::VARCHAR, c.dst FROM edge a, edge b, edge c, edge d WHERE a.dst % 3 = b.src % 3 AND b.dst = c.src AND c.dst = d.src")
	return []func(){
		func() { hosttest.Exec(t, db, join(triangles)) },
		func() { hosttest.Exec(t, db, recursion(reach)) },
		func() { hosttest.Exec(t, db, listed+" LIMIT 3") },
		func() { _ = failure(t, db, join("FROM edge JOIN nowhere USING (src)")) },
		func() { _ = failure(t, db, "SELECT error('above') "+listed) },
		func() {
			_ = failure(t, db, recursion("WITH RECURSIVE r(n) AS (SELECT 2 UNION ALL SELECT n * n FROM r) FROM r"))
		},
		func() { interrupt(t, db, endlessEpochs, 5*time.Millisecond) },
		func() {
			rows, err := db.QueryContext(t.Context(), listed)
			require.NoError(t, err)
			defer func() { require.NoError(t, rows.Close()) }()
			require.True(t, rows.Next())
			require.NoError(t, rows.Err())
		},
		func() {
			prepared, err := db.PrepareContext(t.Context(), listed)
			require.NoError(t, err)
			defer func() { require.NoError(t, prepared.Close()) }()
		},
		func() { hosttest.Exec(t, db, "FROM quiver_profile($$"+triangles+"$$, mode := 'force')") },
	}
}

// watchHandles counts the handles of all databases, which must be idle.
func watchHandles(t *testing.T) (requireNoNew func()) {
	t.Helper()
	before := cabi.LiveHandles()
	return func() {
		t.Helper()
		require.Equal(t, before, cabi.LiveHandles())
	}
}

func TestManyQueriesLeaveNothingBehind(t *testing.T) {
	db, requireIdle := open(t, strings.Replace(edges, "300", "100", 1))
	ways := endings(t, db)
	run := func(queries int) {
		for i := range queries {
			ways[i%len(ways)]()
		}
		requireIdle()
	}
	run(200)
	if testing.Short() {
		return
	}
	requireNoNewHandles, goroutines := watchHandles(t), runtime.NumGoroutine()
	before := resident(t)
	run(1800)
	requireNoNewHandles()
	require.Eventually(t, func() bool { return runtime.NumGoroutine() <= goroutines+1 }, time.Minute, time.Millisecond) // Eventually has one
	require.Less(t, resident(t)-before, int64(32<<20))
}

func TestConnectionsSeeTheirOwnSnapshots(t *testing.T) {
	db, requireIdle := open(t, edges)
	db.SetMaxOpenConns(9)
	ctx, stop := context.WithCancel(t.Context())
	var writer, readers sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_, err := db.ExecContext(t.Context(), "INSERT INTO edge VALUES (?, ?)", i%90, i*7%97)
			assert.NoError(t, err)
			time.Sleep(2 * time.Millisecond)
		}
	})
	for reader := range 8 {
		readers.Go(func() {
			for range 10 {
				assert.NoError(t, compareInTransaction(t.Context(), db, reader))
			}
		})
	}
	readers.Wait()
	stop()
	writer.Wait()
	db.SetMaxIdleConns(0)
	requireIdle()
}

func compareInTransaction(ctx context.Context, db *sql.DB, own int) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, "INSERT INTO edge VALUES (1, $1), ($1, $1), ($1, 1)", 1000+own); err != nil {
		return err
	}
	for native, wrapped := range map[string]string{triangles: join(triangles), reach: recursion(reach)} {
		var want, got int
		if err := tx.QueryRowContext(ctx, native).Scan(&want); err != nil {
			return err
		}
		if err := tx.QueryRowContext(ctx, wrapped).Scan(&got); err != nil {
			return err
		}
		if want != got {
			return fmt.Errorf("%s: want %d, got %d", wrapped, want, got)
		}
	}
	return nil
}

func TestClosingADatabaseDuringAQuery(t *testing.T) {
	other, requireIdle := open(t, edges)
	requireIdle()
	requireNoNewHandles := watchHandles(t)
	db, err := textdb.Open("", nil)
	require.NoError(t, err)
	conn, err := db.Connect()
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	ended, earlier := make(chan error), lastPlanned.Load()
	go func() { ended <- conn.Exec(ctx, endlessEpochs) }()
	require.Eventually(t, func() bool {
		_, bytes := lastPlanned.Load().usage()
		return lastPlanned.Load() != earlier && bytes > 0
	}, time.Minute, time.Millisecond)
	db.Close()
	require.Equal(t, hosttest.Value[int](t, other, triangles), hosttest.Value[int](t, other, join(triangles)))
	cancel()
	require.Error(t, <-ended)
	conn.Close()
	requireIdle()
	requireNoNewHandles()
}

// progressWatcher cancels a statement once it has shown some progress.
type progressWatcher struct{ cancel func() }

func (w progressWatcher) Running(_ time.Duration, share float64) {
	if share > 0.0001 && share < 0.9 {
		w.cancel()
	}
}

func (progressWatcher) Ended() {}

func TestLongQueriesMoveTheProgressBar(t *testing.T) {
	require.NoError(t, extension.Register())
	db, err := textdb.Open("", nil)
	require.NoError(t, err)
	defer db.Close()
	conn, err := db.Connect()
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.Exec(t.Context(), "SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 0;"+
		strings.ReplaceAll(dense, "1500", "500")))
	for _, statement := range []string{"FROM " + stallStart.over("SELECT 1"), "FROM " + stallNext.over("SELECT 1"), endlessCount, endlessEpochs} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		conn.Watcher = progressWatcher{cancel}
		require.Error(t, conn.Exec(ctx, statement))
		assert.ErrorIs(t, ctx.Err(), context.Canceled, statement)
		cancel()
	}
}

func TestClientBindsAVariable(t *testing.T) {
	db, _ := open(t, edges)
	_, err := db.ExecContext(t.Context(), "SET VARIABLE start = ?", 7)
	require.NoError(t, err)
	require.Equal(t, hosttest.Value[int](t, db, triangles+" AND ab.src < 7"), hosttest.Value[int](t, db, join(triangles+" AND ab.src < getvariable('start')")))
}

func TestGrowingStringsCountAgainstTheLimit(t *testing.T) {
	db, requireIdle := open(t, "SET quiver_memory_limit = '30MB'")
	copies := strings.Repeat(", s", 500)[1:]
	for _, step := range []string{
		"regexp_replace(s, 'a', '" + strings.Repeat("a", 500) + "', 'g')",
		"concat_ws('/'," + copies + ")",
		"printf('" + strings.Repeat("%s", 500) + "'," + copies + ")",
		"[" + copies + "]::VARCHAR",
	} {
		growing := recursion("WITH RECURSIVE r(s) AS (SELECT 'a' UNION ALL SELECT " + step + " FROM r) FROM r")
		require.ErrorContains(t, failure(t, db, growing), "for the evaluation of a function")
		requireIdle()
	}
	const long = "WITH RECURSIVE r(s) AS (SELECT repeat('a', 300000) UNION ALL SELECT [concat_ws('/', s, printf('%s.', s))]::VARCHAR FROM r WHERE length(s) < 1e6) SELECT md5(s) FROM r"
	require.ElementsMatch(t, hosttest.Rows(t, db, long), hosttest.Rows(t, db, recursion(long)))
}

// TestThreadsThatWorkApartEndTogether covers the recursions in which no epoch waits for all threads.
func TestThreadsThatWorkApartEndTogether(t *testing.T) {
	const (
		fromSources = "WITH RECURSIVE r(source, n) AS (SELECT 's' || range, range FROM range(5000) UNION SELECT source, %s FROM r) SELECT count(*), max(n) FROM r"
		depthFirst  = "WITH RECURSIVE r(path, n) AS (SELECT 's', 1::BIGINT UNION ALL SELECT path || range, %s FROM r, range(3)) SELECT max(path), max(n) FROM r"
	)
	db, requireIdle := open(t)
	for _, threads := range []int{1, 4} {
		hosttest.Exec(t, db, "SET threads = "+strconv.Itoa(threads))
		for _, query := range []string{fromSources, depthFirst} {
			step := func(next string) string { return recursion(strings.Replace(query, "%s", next, 1)) }
			hosttest.Exec(t, db, "SET quiver_memory_limit = '4GB'")
			interrupt(t, db, step("n + 1"), 30*time.Millisecond)
			require.ErrorContains(t, failure(t, db, step("n * 8")), "Overflow")
			require.ErrorContains(t, failure(t, db, strings.Replace(step("n + 1"), "mode := 'force'", "max_epochs := 14", 1)), "max_epochs")
			hosttest.Exec(t, db, "SET quiver_memory_limit = '12MB'")
			require.ErrorContains(t, failure(t, db, step("n + 1")), "Out of Memory")
			requireIdle()
		}
	}
}

package extension_test

import (
	"context"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

func failure(t *testing.T, db *sql.DB, statement string) error {
	t.Helper()
	_, err := db.ExecContext(t.Context(), statement)
	require.Error(t, err, statement)
	return err
}

func TestPanicBecomesAnError(t *testing.T) {
	db, requireIdle := open(t, edges, "SET threads = 4")
	for _, b := range []behaviour{panicPlanner, panicStart, panicWorker, panicReader, panicNext, badAddress} {
		require.ErrorContains(t, failure(t, db, "FROM "+b.over("FROM edge")), "a bug in quiver", b)
		require.Equal(t, 300, hosttest.Value[int](t, db, "SELECT count(*) FROM "+echo.over("FROM edge")))
		requireIdle()
	}
}

func TestFailedStatementsFreeTheirJobs(t *testing.T) {
	db, requireIdle := open(t, edges)
	for statement, message := range map[string]string{
		"FROM ⟦FROM nowhere⟧":                    "nowhere does not exist",
		"FROM ⟦SELECT nothing FROM edge⟧":        `"nothing" not found`,
		"SELECT nothing FROM ⟦FROM edge⟧":        `"nothing" not found`,
		"SELECT error('above') FROM ⟦FROM edge⟧": "above",
		"FROM ⟦FROM range(500000) WHERE CASE WHEN range = 400000 THEN error('inside') ELSE true END⟧": "inside",
	} {
		require.ErrorContains(t, failure(t, db, fill(statement, twoInputs.over)), message)
		jobs, _ := lastPlanned.Load().usage()
		require.Zero(t, jobs, statement)
		requireIdle()
	}
}

func TestJobThatIsNeverClaimedIsSwept(t *testing.T) {
	db, requireIdle := open(t)
	hosttest.Exec(t, db, "SELECT quiver_internal_start(json_serialize_sql(quiver_internal_open(0, 'memory', 0, 0, '', 'SELECT 1', 'auto', 'auto', ['fake: echo'], NULL, NULL)))")
	jobs, _ := lastPlanned.Load().usage()
	require.Equal(t, 1, jobs)
	requireIdle()
}

func TestAFeedRefusesOtherTypesThanThePlanExpects(t *testing.T) {
	db, requireIdle := open(t)
	require.Equal(t, 2, hosttest.Value[int](t, db, "FROM "+wrongTypes.over("SELECT 2")))
	require.ErrorContains(t, failure(t, db, "FROM "+wrongTypes.over("SELECT 2.5")), "planned for INTEGER in the input echoed, but DuckDB gives DECIMAL(2,1)")
	requireIdle()
}

func TestMemoryLimit(t *testing.T) {
	db, requireIdle := open(t, "SET memory_limit = '200MiB'")
	require.ErrorContains(t, failure(t, db, "FROM "+hog.over("SELECT 1")), "of its 100 MiB")
	hosttest.Exec(t, db, "SET quiver_memory_limit = '16MiB'")
	err := failure(t, db, "FROM "+echo.over("FROM range(10000000)"))
	require.ErrorContains(t, err, "Out of Memory Error")
	require.ErrorContains(t, err, "for the input echoed")
	require.ErrorContains(t, err, "Raise quiver_memory_limit")
	requireIdle()
	hosttest.Exec(t, db, "RESET quiver_memory_limit")
	require.Equal(t, 5000000, hosttest.Value[int](t, db, "SELECT count(*) FROM "+echo.over("FROM range(5000000)")))
}

func TestQueriesShareTheMemoryLimit(t *testing.T) {
	if raceDetector {
		t.Skip("a column then needs its old and its new place while it grows")
	}
	db, requireIdle := open(t, "SET quiver_memory_limit = '60MiB'")
	usage := lastPlanned.Load().usage
	db.SetMaxOpenConns(2)
	const input = "FROM range(4000000)" // over half of the limit
	ctx, cancel := context.WithCancel(t.Context())
	stalled := make(chan error)
	go func() {
		_, err := db.ExecContext(ctx, "FROM "+stallStart.over(input))
		stalled <- err
	}()
	require.Eventually(t, func() bool { _, bytes := usage(); return bytes > 31<<20 }, time.Minute, time.Millisecond)
	require.ErrorContains(t, failure(t, db, "FROM "+discard.over(input)), "Out of Memory")
	cancel()
	require.Error(t, <-stalled)
	hosttest.Exec(t, db, "FROM "+discard.over(input))
	requireIdle()
}

func TestThreadsBoundTheWork(t *testing.T) {
	for _, threads := range []int64{1, 3} {
		db, _ := open(t, fmt.Sprint("SET threads = ", threads))
		mostWorking.Store(0)
		hosttest.Exec(t, db, fill("FROM ⟦SELECT 1⟧ UNION ALL FROM ⟦SELECT 2⟧", countsThreads.over))
		require.LessOrEqual(t, mostWorking.Load(), threads)
		require.Equal(t, threads, lastThreads.Load())
	}
}

// interrupt cancels a statement after a while, and returns how long it then took to end.
func interrupt(t *testing.T, db *sql.DB, statement string, after time.Duration) time.Duration {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := make(chan time.Time, 1)
	time.AfterFunc(after, func() { cancelled <- time.Now(); cancel() })
	_, err := db.ExecContext(ctx, statement)
	require.Regexp(t, "Interrupted|context canceled", err, statement)
	return time.Since(<-cancelled)
}

// Each statement is interrupted from within a phase that would never end.
func TestInterruptEndsEveryPhase(t *testing.T) {
	db, requireIdle := open(t)
	defineFunction(t, db, "stall", true, func() int64 { stall(); return 1 })
	defer onStall.Store(nil)
	for phase, statement := range map[string]string{
		"feed":  "FROM " + echo.over("FROM range(1000000000000) WHERE CASE WHEN range = 50000 THEN stall() > 0 ELSE hash(range) % 100 = 0 END"),
		"start": "FROM " + stallStart.over("SELECT 1"),
		"scan":  "SELECT count(*) FROM " + stallNext.over("SELECT 1"),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		onStall.Store(&cancel)
		_, err := db.ExecContext(ctx, statement)
		require.ErrorIs(t, err, context.Canceled, phase)
		requireIdle()
	}
}

func TestHeartbeatsAreNeverSeen(t *testing.T) {
	db, _ := open(t, edges)
	for _, query := range []string{
		"SELECT count(*) FROM ⟦FROM edge⟧",
		"SELECT count(*) FROM ⟦FROM edge⟧ WHERE CASE WHEN src IS NULL THEN error('a heartbeat') ELSE true END",
		"SELECT count(*) FROM ⟦FROM edge⟧ WHERE 1 // coalesce(src + 1, 0) >= 0",
		"SELECT count(*) FROM ⟦FROM edge⟧ JOIN range(50) ON CASE WHEN src IS NULL THEN error('a heartbeat') ELSE src END = range",
	} {
		assert.Equal(t, 300, hosttest.Value[int](t, db, fill(query, countsThreads.over)))
	}
}

func TestInternalFunctionsRefuseOtherCallers(t *testing.T) {
	db, requireIdle := open(t, edges)
	stale := lastPlanned.Load().token
	other, _ := open(t, edges)
	hosttest.Exec(t, other, "PREPARE p AS FROM "+echo.over("FROM edge"))
	foreign := lastPlanned.Load().token
	hosttest.Exec(t, db, "PREPARE p AS FROM "+echo.over("FROM range(9)"), "EXECUTE p")
	live := lastPlanned.Load().token

	for _, token := range []string{fmt.Sprint(stale), fmt.Sprint(foreign), fmt.Sprint(live), "42", "NULL"} {
		for _, statement := range []string{
			"FROM quiver_internal_scan(%s, 0)", "FROM quiver_internal_scan(%s, -1)", "FROM quiver_internal_stub(%s, 0, 0)",
			"SELECT quiver_internal_feed(%s, 0, 0, edge) FROM edge", "SELECT quiver_internal_feed(%s, 0, 0, 1)",
			"SELECT quiver_internal_probe(%s, 0, edge) FROM edge", "SELECT quiver_internal_step(%s)",
			"SELECT quiver_internal_question(%s, 0)", "SELECT quiver_internal_start(to_json(%s))", "FROM quiver_internal_hold(%s)",
			"SELECT quiver_internal_open(%s)",
		} {
			assert.ErrorContains(t, failure(t, db, fmt.Sprintf(statement, token)), "internal to quiver")
		}
	}
	require.Equal(t, 0, hosttest.Value[int](t, db, "EXECUTE p"))
	hosttest.Exec(t, db, "DEALLOCATE p")
	requireIdle()
}

package cabi_test

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/cabi"
	"github.com/quiver-duckdb/quiver/cabi/internal/forked"
	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

const paths = `FROM wcoj_join('SELECT count(*) FROM range(5000) a(x), range(5000) b(x) WHERE a.x % 10 = b.x % 10', mode := 'force')`

func TestEachVersionHasEveryFunction(t *testing.T) {
	files, err := os.ReadDir("slots")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		table, err := cabi.ReadSlots(strings.TrimSuffix(file.Name(), ".tsv"))
		require.NoError(t, err)
		require.Len(t, table, len(cabi.FunctionNames()))
	}
	_, err = cabi.ReadSlots("v1.5.0")
	require.ErrorContains(t, err, "does not support DuckDB v1.5.0")
}

func TestPanicInAnyCallbackBecomesAnError(t *testing.T) {
	db := hosttest.Open(t, "SET enable_progress_bar = true", "SET enable_progress_bar_print = false", "SET progress_bar_time = 0", "SET threads = 1")
	failed := 0
	for kind := range cabi.CallbackKinds - 1 {
		idle := cabi.LiveHandles()
		stop := cabi.PanicIn(kind)
		_, err := db.ExecContext(t.Context(), "SET quiver_memory_limit = '1GB'; "+paths)
		stop()
		if err != nil {
			require.ErrorContains(t, err, "a bug in quiver: injected", "kind %d", kind)
			failed++
		}
		require.Equal(t, 2500000, hosttest.Value[int](t, db, paths), "kind %d", kind)
		hosttest.Exec(t, db, "SELECT 1")
		if kind != cabi.InitKind {
			require.Equal(t, idle, cabi.LiveHandles(), "kind %d", kind)
		}
	}
	require.GreaterOrEqual(t, failed, cabi.CallbackKinds-3, "DuckDB drops only the error of a destructor, and need not ask for progress")
}

func TestPanicWhileLoadingBecomesAnError(t *testing.T) {
	require.NoError(t, extension.Register())
	stop := cabi.PanicIn(cabi.CallbackKinds - 1)
	_, err := sql.Open("duckdb", "")
	stop()
	require.ErrorContains(t, err, "injected")
	require.Equal(t, 2500000, hosttest.Value[int](t, hosttest.Open(t), paths))
}

func TestClosingADatabaseReleasesEveryHandle(t *testing.T) {
	before := cabi.LiveHandles()
	db := hosttest.Open(t, paths, "PREPARE p AS "+paths)
	require.Greater(t, cabi.LiveHandles(), before)
	require.NoError(t, db.Close())
	require.Equal(t, before, cabi.LiveHandles())
}

func TestForkedChildGetsAnError(t *testing.T) {
	require.NoError(t, extension.Register())
	require.True(t, forked.FailsOnlyInChild(paths, "forked"))
}

func TestErrorOfTheHostKeepsItsClass(t *testing.T) {
	db := hosttest.Open(t)
	_, err := db.ExecContext(t.Context(), "SELECT quiver_internal_probe(range, 0, 1) FROM range(3)")
	require.ErrorContains(t, err, "Binder Error")
	require.ErrorContains(t, err, "constant")
}

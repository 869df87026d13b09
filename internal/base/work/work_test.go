package work_test

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

func TestEachRunsAllTasksWithinItsThreads(t *testing.T) {
	run := work.NewRun(new(mem.Budget), 3)
	defer run.Close()
	var running, sum atomic.Int64
	run.Each(1000, func(worker, task int) {
		assert.LessOrEqual(t, running.Add(1), int64(3))
		assert.Less(t, worker, 3)
		runtime.Gosched()
		sum.Add(int64(task))
		running.Add(-1)
	})
	require.EqualValues(t, 999*1000/2, sum.Load())
}

func TestAPanicInAWorkerBecomesAnError(t *testing.T) {
	run := work.NewRun(new(mem.Budget), 4)
	defer run.Close()
	err := <-run.Go(func() {
		run.Each(100, func(_, task int) {
			if task == 50 {
				panic("out of order")
			}
		})
	})
	require.Equal(t, fault.Bug, fault.ClassOf(err))
	require.ErrorContains(t, err, "out of order")
}

func TestCloseStopsWorkBeforeItFreesMemory(t *testing.T) {
	budget := new(mem.Budget)
	run := work.NewRun(budget, 2)
	counters := mem.Make[int64](run.Arena, 1, "a test")
	done := run.Go(func() {
		for ; ; counters[0]++ {
			run.Check()
		}
	})
	run.Close()
	require.Equal(t, fault.Interrupt, fault.ClassOf(<-done))
	require.Zero(t, budget.Used())
}

package extension_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

// These tests drive the host with an operator that returns its input. The option variable_order
// picks how it behaves, or else the real planner runs.
type behaviour string

const (
	echo          behaviour = "echo"
	ordered       behaviour = "ordered"
	rebuiltTypes  behaviour = "rebuilt types" // declares its columns without their origins
	wrongTypes    behaviour = "wrong types"   // expects an INTEGER in its input
	twoInputs     behaviour = "two inputs"
	unsampled     behaviour = "unsampled" // lets DuckDB group its feed
	discard       behaviour = "discard"
	stallStart    behaviour = "stall in Start"
	stallNext     behaviour = "stall in Next"
	hog           behaviour = "hog"
	panicPlanner  behaviour = "panic in the planner"
	panicStart    behaviour = "panic in Start"
	panicWorker   behaviour = "panic in a worker"
	panicReader   behaviour = "panic in NewReader"
	panicNext     behaviour = "panic in Next"
	badAddress    behaviour = "bad address"
	countsThreads behaviour = "count threads"
)

const fakePrefix = "fake: "

func (b behaviour) over(query string) string {
	return fmt.Sprintf("wcoj_join($q$%s$q$, variable_order := ['%s%s'])", query, fakePrefix, b)
}

type inspection struct {
	token  int64
	usage  func() (jobs int, bytes int64)
	expire func()
}

var (
	lastPlanned atomic.Pointer[inspection]
	// working counts the tasks of countsThreads that run, and mostWorking is its maximum.
	working, mostWorking atomic.Int64
	// lastThreads is the number of threads that the last operator was given.
	lastThreads atomic.Int64
	// onStall is called whenever an operator stalls.
	onStall atomic.Pointer[context.CancelFunc]
)

func TestMain(m *testing.M) {
	extension.StopTimeouts()
	extension.WrapPlanner(func(plan extension.Planner) extension.Planner {
		return func(host binder.Host, call binder.Call) (binder.Outcome, error) {
			token, usage := extension.Inspect(host)
			lastPlanned.Store(&inspection{token, usage, extension.Expire(host)})
			if name, ok := strings.CutPrefix(strings.Join(call.VariableOrder, ""), fakePrefix); ok {
				return behaviour(name).plan(host, call), nil
			}
			return plan(watchingHost{host}, call)
		}
	})
	os.Exit(m.Run())
}

// open returns a database, and a function that requires it to hold no job and no memory.
func open(t testing.TB, setup ...string) (db *sql.DB, requireIdle func()) {
	db = hosttest.Open(t, "SET temp_directory = ''") // or endless growth would fill the disk
	hosttest.Exec(t, db, setup...)
	hosttest.Exec(t, db, "FROM "+echo.over("SELECT 1"))
	usage, expire := lastPlanned.Load().usage, lastPlanned.Load().expire
	return db, func() {
		t.Helper()
		hosttest.Exec(t, db, "SELECT 1")
		_, bytes := usage()
		require.Zero(t, bytes, "bytes")
		// A job whose statement was interrupted just before its first stage waits for its timeout.
		expire()
		jobs, _ := usage()
		require.Zero(t, jobs, "jobs")
	}
}

func stall() {
	if notify := onStall.Load(); notify != nil {
		(*notify)()
	}
}

func (b behaviour) panicIf(when behaviour) {
	if b == when {
		panic("injected")
	}
}

func (b behaviour) plan(host binder.Host, call binder.Call) binder.Outcome {
	columns := host.Ask(binder.Question{Kind: binder.RowTypeInPlace, Query: call.Query})[0].RowType.Columns
	b.panicIf(panicPlanner)
	inputs := []binder.Input{{Name: "echoed", Query: call.Query}}
	if b == twoInputs {
		inputs = append(inputs, inputs[0])
	}
	if b == wrongTypes {
		inputs[0].Types = []*column.Type{column.Of(column.Integer)}
	}
	for i := range columns {
		if b == rebuiltTypes {
			columns[i].Origin = 0
		}
	}
	query := host.Install(binder.Operation{Plan: b, Inputs: inputs, Columns: columns})
	if feed := query.From().Right().Subquery(); b == unsampled {
		query = query.Replace(map[*ast.Node]*ast.Node{feed: feed.WithSample(nil)})
	}
	return binder.Outcome{Query: query}
}

func (behaviour) Keys(int) []int           { return []int{0} }
func (b behaviour) Ordered() bool          { return b == ordered }
func (b behaviour) Explain() operator.Note { return operator.Note{Text: string(b)} }

func (b behaviour) Start(run *work.Run, inputs operator.Inputs) (operator.Result, error) {
	b.panicIf(panicStart)
	lastThreads.Store(int64(run.Threads))
	switch b {
	case stallStart:
		stall()
		<-run.Closing()
		run.Check()
	case hog:
		for {
			mem.Make[int64](run.Arena, 1<<20, "a test")
		}
	case badAddress:
		_ = strings.Clone(column.Text(1 << 16))
	case discard:
		inputs.Tables[0].Reset()
	case panicWorker, countsThreads:
		run.Each(16, func(int, int) {
			b.panicIf(panicWorker)
			mostWorking.Store(max(mostWorking.Load(), working.Add(1)))
			time.Sleep(20 * time.Millisecond)
			working.Add(-1)
		})
	default:
	}
	return &echoed{behaviour: b, table: inputs.Tables[len(inputs.Tables)-1]}, nil
}

type echoed struct {
	behaviour
	table *column.Table
	next  atomic.Int64
}

func (*echoed) Progress() float64 { return 0.5 }

func (e *echoed) NewReader() operator.Reader {
	e.panicIf(panicReader)
	return &echoReader{echoed: e}
}

type echoReader struct {
	*echoed
	batch column.Batch
}

func (r *echoReader) Next() (*column.Batch, error) {
	r.panicIf(panicNext)
	if r.behaviour == stallNext {
		stall()
		time.Sleep(time.Millisecond)
		return &r.batch, nil
	}
	first := int(r.next.Add(column.BatchRows) - column.BatchRows)
	if first >= r.table.Rows {
		return nil, nil //nolint:nilnil // the end
	}
	r.table.View(&r.batch, first, min(first+column.BatchRows, r.table.Rows))
	return &r.batch, nil
}

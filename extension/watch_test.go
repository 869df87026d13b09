package extension_test

import (
	"sync/atomic"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// moment is a point in the life of a real operator.
type moment int32

const (
	never moment = iota
	atStart
	whileReading // after a reader has returned to the host several times
)

// stallAt is the moment at which the operators that are planned from now on call stall.
var stallAt atomic.Int32

type watchingHost struct{ binder.Host }

func (h watchingHost) Install(operation binder.Operation) *ast.Node {
	if at := moment(stallAt.Load()); at != never {
		operation.Plan = watchedPlan{operation.Plan, at}
	}
	return h.Host.Install(operation)
}

type watchedPlan struct {
	operator.Plan
	at moment
}

func (p watchedPlan) Start(run *work.Run, inputs operator.Inputs) (operator.Result, error) {
	if p.at == atStart {
		stall()
	}
	result, err := p.Plan.Start(run, inputs)
	return watchedResult{result}, err
}

type watchedResult struct{ operator.Result }

func (r watchedResult) NewReader() operator.Reader {
	return &watchedReader{Reader: r.Result.NewReader()}
}

type watchedReader struct {
	operator.Reader
	calls int
}

func (r *watchedReader) Next() (*column.Batch, error) {
	const several = 10
	r.calls++
	if r.calls == several {
		stall()
	}
	return r.Reader.Next()
}

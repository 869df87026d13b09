package pipeline

import (
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/condition"
	"github.com/quiver-duckdb/quiver/wcojop/internal/order"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// inPlace is embedded by the stages that make no batch of their own.
type inPlace struct{}

func (inPlace) next() *tuple.Batch { return nil }

// newTests returns a stage for each test.
func newTests(j *relation.Join, layout relation.Layout, tests order.Tests, pending *recheck) (stages []stage) {
	for _, c := range tests.Comparisons {
		left, right := j.NewReader(j.VariableColumn(c.Left), layout), j.NewReader(j.VariableColumn(c.Right), layout)
		stages = append(stages, newIDFilter(j, left, right, idTests[c.Operator]))
	}
	for _, e := range tests.Conditions {
		stages = append(stages, newFilter(j, layout, e, pending))
	}
	return stages
}

var idTests = [...]tuple.Test{query.Less: tuple.Less, query.LessOrEqual: tuple.Less | tuple.Equal, query.NotEqual: tuple.Less | tuple.Greater}

// An idFilter is the stage that compares the ids of two columns.
type idFilter struct {
	inPlace
	left, right *relation.Reader
	test        tuple.Test
	indexes     []int32
}

func newIDFilter(j *relation.Join, left, right *relation.Reader, test tuple.Test) *idFilter {
	return &idFilter{left: left, right: right, test: test, indexes: tuple.Scratch[int32](j.Run.Arena)}
}

func (f *idFilter) take(in *tuple.Batch) bool {
	left, right, kept := f.left.ReadIDs(in.Lanes, in.N), f.right.ReadIDs(in.Lanes, in.N), 0
	for i, id := range left {
		f.indexes[kept] = int32(i)
		kept += f.test.Passes(id, right[i])
	}
	in.Keep(f.indexes[:kept])
	return true
}

// A filter is the stage that drops the tuples for which a condition is not true. It passes those on
// which the condition fails: a later stage may drop them, and DuckDB might have run that one first.
type filter struct {
	inPlace
	operands *relation.OperandReader
	// lenient is nil if the condition cannot fail.
	strict, lenient *expr.Evaluator
	failed          bool
}

func newFilter(j *relation.Join, layout relation.Layout, e *expr.Expr, pending *recheck) *filter {
	f := &filter{operands: j.NewOperandReader(layout, e)}
	f.strict = expr.NewEvaluator(e, j.Run, f.operands.Heap)
	if e.CanFail() {
		f.lenient = expr.NewEvaluator(condition.Lenient(e), j.Run, f.operands.Heap)
		pending.filters = append(pending.filters, f)
	}
	return f
}

func (f *filter) take(in *tuple.Batch) bool {
	operands := f.operands.Read(in.Lanes, in.N)
	var passing []int32
	switch {
	case f.lenient == nil:
		passing = f.strict.Select(operands)
	case !f.failed:
		f.failed = !relation.Attempt(func() { passing = f.strict.Select(operands) })
	}
	if f.failed {
		passing = f.lenient.Select(operands)
	}
	in.Keep(passing)
	return true
}

// A recheck is the stage that raises the errors of filters on the tuples that nothing has dropped. As a
// rule none has failed, and it does nothing.
type recheck struct {
	inPlace
	filters []*filter
}

func (r *recheck) take(in *tuple.Batch) bool {
	for _, f := range r.filters {
		if f.failed {
			in.Keep(f.strict.Select(f.operands.Read(in.Lanes, in.N)))
		}
	}
	return true
}

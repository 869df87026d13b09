package reduce

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
	"github.com/quiver-duckdb/quiver/wcojop/internal/tuple"
)

// simplifyConditions splits the conditions into their conjuncts, in the form that band analyzes best.
func (x *reducer) simplifyConditions() {
	simplified := func(conditions []*expr.Expr) (conjuncts []*expr.Expr) {
		for _, condition := range conditions {
			conjuncts = append(conjuncts, x.analyzer.Simplify(condition).Conjuncts()...)
		}
		return conjuncts
	}
	x.Conditions = simplified(x.Conditions)
	for _, r := range x.Relations {
		r.On = simplified(r.On)
	}
}

// findAntiJoins makes an anti join of each outer join that is only there to be tested for IS NULL, in a
// column whose data has no NULL.
func (x *reducer) findAntiJoins() {
	for _, test := range slices.Clone(x.Conditions) {
		if !test.Is(expr.IsNull) || test.Args[0].Kind != expr.Column {
			continue
		}
		c := x.Operands[test.Args[0].Index]
		r, others := x.Relations[c.Atom], slices.DeleteFunc(slices.Clone(x.Conditions), func(e *expr.Expr) bool { return e == test })
		read := slices.Concat(x.Outputs, x.ReadBy(x.Computed()...), x.ReadBy(others...))
		isRead := len(r.Aggregates) > 0 || slices.ContainsFunc(read, func(other relation.Column) bool { return other.Atom == c.Atom })
		if r.Role == query.Optional && !isRead && !column.AnySet(c.Values.Nulls) {
			r.Role, x.Conditions = query.Anti, others
		}
	}
}

// readerOf returns the first inner relation whose rows have all operands of an expression, or nil.
func (x *reducer) readerOf(e *expr.Expr) *relation.Relation {
	columns := x.ReadBy(e)
	for _, r := range x.Relations {
		if r.Role == query.Inner && r.Has(columns...) {
			return r
		}
	}
	return nil
}

// applyLocalCondition filters one relation by a condition that reads no other, as those do whose
// relations a key has made into one. It reports whether there was such a condition that does not fail.
func (x *reducer) applyLocalCondition() bool {
	for i, condition := range x.Conditions {
		r := x.readerOf(condition)
		if r == nil || x.failing[condition] {
			continue
		}
		var passes column.Vector
		x.failing[condition] = !relation.Attempt(func() { passes = x.Materialize(condition, r) })
		if x.failing[condition] {
			continue
		}
		r.Narrow(x.Run, x.selectRows(r.Rows, func(rows []int32) []int32 {
			return tuple.KeepIf(rows, func(row int32) bool { return passes.Words[row] != 0 && !passes.IsNull(int(row)) })
		}))
		x.Conditions = slices.Delete(x.Conditions, i, i+1)
		x.ForgetUnread()
		return true
	}
	return false
}

// precomputeArguments makes a partial aggregate of each whose argument reads one relation and fails on
// none of its rows. That relation can then be summed like any other.
func (x *reducer) precomputeArguments() {
	for i, a := range x.Aggregates {
		if a.Computed == nil {
			continue
		}
		columns := x.ReadBy(a.Computed)
		at := slices.IndexFunc(x.Relations, func(r *relation.Relation) bool { return r.Has(columns...) })
		if at < 0 || len(columns) == 0 {
			continue
		}
		r := x.Relations[at]
		var values column.Vector
		usable := false
		relation.Attempt(func() {
			if r.Role == query.Inner || x.isNullWithoutMatch(a.Computed) {
				values = x.Materialize(a.Computed, r)
				usable = relation.MaySumEarly(x.Run, a.Function, values)
			}
		})
		if usable {
			r.Aggregates = append(r.Aggregates, relation.PartialAggregate{Index: i, Function: a.Function, Values: values})
			x.Aggregates[i].Computed = nil
		}
	}
	x.ForgetUnread()
}

// isNullWithoutMatch reports whether an expression over an optional relation is NULL on the row of NULLs.
func (x *reducer) isNullWithoutMatch(e *expr.Expr) bool {
	heap, null := column.NewHeap(x.Run.Arena, relation.Purpose), column.Vector{Words: []int64{0}, Nulls: []bool{true}}
	defer heap.Free()
	unmatched := column.Batch{Columns: slices.Repeat([]column.Vector{null}, len(x.Operands)), Rows: 1}
	return expr.NewEvaluator(e, x.Run, heap).Eval(&unmatched).IsNull(0)
}

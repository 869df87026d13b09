package band

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// An extent holds all values of an expression other than NULL. An expression that has one cannot fail.
type extent struct {
	t         *column.Type
	low, high int64
	// fromCorners says that the expression is abs or a call on the list of slopesOf, and slopes are its slopes.
	fromCorners bool
	slopes      []slope
}

// extentOf returns nil if the expression may fail, or nothing is known of its values.
func (a *Analyzer) extentOf(e *expr.Expr) *extent {
	if known, analyzed := a.extents[e]; analyzed {
		return known
	}
	var found *extent
	switch {
	case e.Kind == expr.Lambda || !e.Type.Ordered() || e.Type.Nested() || e.Kind == expr.Constant && e.Value.Null:
	case e.Kind == expr.Constant:
		word := a.heap.Put(e.Type, e.Value)
		found = &extent{t: e.Type, low: word, high: word}
	case e.Type.Layout == column.LayoutBytes:
	case e.Kind == expr.Call:
		found = a.cornerExtent(e)
		if found == nil && e.Type.ID != column.Boolean {
			found = a.scannedExtent(e)
		}
	default:
		found = a.scannedExtent(e)
	}
	a.extents[e] = found
	return found
}

// cornerExtent evaluates a call at the corners of the extents of its arguments.
func (a *Analyzer) cornerExtent(e *expr.Expr) *extent {
	if _, compares := expr.Mirror(e.Name); compares || len(e.Args) > 3 {
		return nil
	}
	args := make([]*extent, len(e.Args))
	corners := column.Batch{Columns: make([]column.Vector, len(args)), Rows: 1 << len(args)}
	for i, arg := range e.Args {
		args[i] = a.extentOf(arg)
		if args[i] == nil || !args[i].finite() {
			return nil
		}
		for corner := range corners.Rows {
			corners.Columns[i].Words = append(corners.Columns[i].Words, [2]int64{args[i].low, args[i].high}[corner>>i&1])
		}
	}
	slopes, isAbs := slopesOf(e, args), e.Is("abs") && isNumber(e.Type)
	if slopes == nil && !isAbs {
		return nil
	}
	var found *extent
	relation.Attempt(func() {
		if values := expr.NewEvaluator(overColumns(e), a.Run, a.heap).Eval(&corners); !column.AnySet(values.Nulls) {
			found = found.including(e.Type, values)
		}
	})
	if found == nil || !found.finite() {
		return nil
	}
	if isAbs && args[0].sign() == either {
		found.low = zeroOf(e.Type, a.heap)
	}
	found.fromCorners, found.slopes = true, slopes
	return found
}

// scannedExtent evaluates an expression on all rows of the one relation that it reads. A variable may
// come from any relation that holds it.
func (a *Analyzer) scannedExtent(e *expr.Expr) *extent {
	columns := a.ReadBy(e)
	readsRows := slices.ContainsFunc(columns, func(c relation.Column) bool { return c.Variable == relation.NoVariable })
	if !readsRows && len(columns) != 1 {
		return nil
	}
	var all *extent
	for _, r := range a.Relations {
		if !r.Has(columns...) {
			continue
		}
		if r.Role == query.Optional && e.Kind != expr.Column {
			return nil // the row of NULLs is none of its rows
		}
		own := a.scan(e, r)
		if own == nil {
			return nil
		}
		all = all.including(e.Type, column.Vector{Words: []int64{own.low, own.high}})
	}
	return all
}

func (a *Analyzer) scan(e *expr.Expr, r *relation.Relation) *extent {
	id := a.Identify(e, r)
	if known, analyzed := a.scanned[id]; analyzed {
		return known
	}
	var all *extent
	var mutex sync.Mutex
	succeeded := relation.Attempt(func() {
		a.Evaluate(e, r, func(_, _ int, values column.Vector) {
			part := (*extent)(nil).including(e.Type, values)
			if part == nil {
				return
			}
			mutex.Lock()
			defer mutex.Unlock()
			all = all.including(e.Type, column.Vector{Words: []int64{part.low, part.high}})
			all.low, all.high = a.heap.Keep(e.Type, all.low), a.heap.Keep(e.Type, all.high)
		})
	})
	if !succeeded {
		all = nil
	}
	a.scanned[id] = all
	return all
}

// including returns an extent that also holds some values. The nil extent holds none.
func (x *extent) including(t *column.Type, values column.Vector) *extent {
	if x == nil && ascendsWithWords(t) {
		words := keys.NoExtent
		words.Cover(values)
		if words.Span() == 0 {
			return nil
		}
		return &extent{t: t, low: words.Low, high: words.High}
	}
	for i, word := range values.Words {
		switch {
		case values.IsNull(i):
		case x == nil:
			x = &extent{t: t, low: word, high: word}
		case column.Compare(t, word, x.low) < 0:
			x.low = word
		case column.Compare(t, word, x.high) > 0:
			x.high = word
		}
	}
	return x
}

// ascendsWithWords reports whether the values of a type are in the order of their words.
func ascendsWithWords(t *column.Type) bool {
	return !t.Boxed() && !t.Floating() && t.Layout != column.LayoutUint64
}

// finite reports whether arithmetic on the values is plain. It leaves out numbers beyond 64 bits, whose
// conversion to a float rounds twice.
func (x *extent) finite() bool {
	isFinite := func(word int64) bool {
		switch {
		case x.t.Floating():
			return math.Abs(column.FloatOf(word)) <= math.MaxFloat64
		case x.t.Layout == column.LayoutInt128:
			_, fits := wide.Load(word).Int64()
			return fits
		case x.t.ID == column.Date:
			return max(word, -word) < math.MaxInt32
		case isMoment(x.t):
			return max(word, -word) < math.MaxInt64
		default:
			return true
		}
	}
	return isFinite(x.low) && isFinite(x.high)
}

// signOf returns -1, 0 or 1 for a number.
func signOf(t *column.Type, word int64) int {
	if t.Floating() {
		return cmp.Compare(column.FloatOf(word), 0)
	}
	return wide.Read(t, word).Cmp(wide.Int{})
}

func zeroOf(t *column.Type, heap *column.Heap) int64 { return wide.Int{}.Word(t, heap) }

// sign returns the slope that a factor with this extent gives to the other.
func (x *extent) sign() slope {
	switch {
	case signOf(x.t, x.low) >= 0:
		return rising
	case signOf(x.t, x.high) <= 0:
		return falling
	default:
		return either
	}
}

func (x *extent) excludesZero() bool { return signOf(x.t, x.low) > 0 || signOf(x.t, x.high) < 0 }

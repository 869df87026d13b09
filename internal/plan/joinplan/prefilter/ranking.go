package prefilter

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// Beyond these, selecting the top groups costs about as much as it saves.
const mostRanks, mostDenseRanks = 100_000, 100

var rankings = map[string]wcojop.Ranking{
	"row_number": wcojop.RowNumber, "rank": wcojop.Rank, "dense_rank": wcojop.DenseRank, "rank_dense": wcojop.DenseRank,
}

// addTop sets Top if a hop sorts the groups, and those above it keep only the first.
func (b *builder) addTop(h hop, above []hop) {
	var top wcojop.TopK
	var order []expr.Order
	switch {
	case h.Kind == bound.OrderBy:
		top.K, order = limitOf(above), h.Orders
	case h.Kind == bound.Window && ranksAlike(h.Windows):
		top.K, top.Ranking = rankLimitOf(h, above)
		order = h.Windows[0].Sort
		for _, partition := range h.Windows[0].Partitions {
			b.compute(partition) // for its errors: rows that agree in its columns are in one partition
			top.Partitions = append(top.Partitions, over(partition, b.columns).Columns()...)
		}
	}
	if top.K < 1 || top.K > mostRanks || top.Ranking == wcojop.DenseRank && top.K > mostDenseRanks {
		return
	}
	top.Order = b.sortKeys(order)
	if len(top.Order) < len(order) {
		top.Ranking = max(top.Ranking, wcojop.Rank) // which leaves the ties to DuckDB
	}
	if len(top.Order) > 0 && seq.All(top.Partitions, b.isFilled) && !b.missesRows && !b.missesErrors {
		b.Top = &top
	}
}

// sortKeys returns the first keys of an order, up to one that the operator cannot compare.
func (b *builder) sortKeys(order []expr.Order) []wcojop.SortKey {
	keys := seq.Map(order, func(o expr.Order) wcojop.SortKey {
		return wcojop.SortKey{Column: b.compute(o.Expression), Descending: o.Descending, NullsFirst: o.NullsFirst}
	})
	for i, key := range keys {
		t := b.Types[key.Column]
		hasDigits := !t.Boxed() || t.Layout == column.LayoutInt128 || t.Layout == column.LayoutBytes
		if !b.filled[key.Column] || !hasDigits || !b.Groupable(t) && !t.Floating() {
			return keys[:i]
		}
	}
	return keys
}

// limitOf returns how many rows of an ORDER BY the LIMIT above it reads, or 0.
func limitOf(above []hop) int {
	at := slices.IndexFunc(above, func(h hop) bool { return h.Kind != bound.Projection })
	if at < 0 || above[at].Kind != bound.Limit || above[at].Percent {
		return 0
	}
	limit, limitKnown := countOf(above[at].Limit)
	offset, offsetKnown := countOf(above[at].Offset)
	if !limitKnown || !offsetKnown && above[at].Offset != nil {
		return 0
	}
	return limit + offset
}

// countOf returns the value of an integer constant that is not negative, and not huge.
func countOf(e *expr.Expr) (count int, known bool) {
	if e == nil {
		return 0, false
	}
	e = withoutWidening(e)
	if e.Kind != expr.Constant || e.Value.Null || !block.IsInteger(e.Type) || e.Value.Word < 0 || e.Value.Word > math.MaxInt32 {
		return 0, false
	}
	return int(e.Value.Word), true
}

// ranksAlike reports whether all windows are ranks in one order. A row's value of each then depends
// only on the rows before it.
func ranksAlike(windows []expr.WindowCall) bool {
	sameOrder := func(a, b expr.Order) bool {
		return a.Expression.Same(b.Expression) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
	}
	return len(windows) > 0 && seq.All(windows, func(w expr.WindowCall) bool {
		_, ranks := rankings[w.Name]
		return ranks && len(w.Orders) == 0 && !w.Excludes &&
			slices.EqualFunc(w.Partitions, windows[0].Partitions, (*expr.Expr).Same) && slices.EqualFunc(w.Sort, windows[0].Sort, sameOrder)
	})
}

// rankLimitOf returns the greatest value of a window that a filter above it passes, or 0.
func rankLimitOf(window hop, above []hop) (int, wcojop.Ranking) {
	const none = -1
	others := func(n int) []int { return slices.Repeat([]int{none}, n) }
	// windows says by column which of them it holds.
	windows := others(len(window.Children[0].Types))
	for i := range window.Windows {
		windows = append(windows, i)
	}
	for _, h := range above {
		var conditions []*expr.Expr
		switch {
		case h.Kind == bound.Filter && h.Kept == nil:
			conditions = expr.AllOf(h.Expressions...).Conjuncts()
		case h.Kind == bound.Projection:
			windows = seq.Map(h.Expressions, func(e *expr.Expr) int {
				if e.Kind != expr.Column {
					return none
				}
				return windows[e.Index]
			})
		case h.keepsRowsApart():
			windows = h.joined(windows, others(len(h.Types)-len(windows)))
		default:
			return 0, 0
		}
		for _, condition := range conditions {
			if col, most, bounds := upperBound(condition); bounds && windows[col] != none {
				return most, rankings[window.Windows[windows[col]].Name]
			}
		}
	}
	return 0, 0
}

// upperBound returns the column that a condition keeps at or below some count.
func upperBound(condition *expr.Expr) (col, most int, bounds bool) {
	mirrored, isComparison := expr.Mirror(condition.Name)
	if condition.Kind != expr.Call || !isComparison {
		return 0, 0, false
	}
	name, value, limit := condition.Name, condition.Args[0], condition.Args[1]
	if limit.Kind == expr.Column {
		name, value, limit = mirrored, limit, value
	}
	most, known := countOf(limit)
	if name == expr.Less {
		most--
	}
	return value.Index, most, known && value.Kind == expr.Column && (name == expr.Less || name == expr.LessOrEqual || name == expr.Equal)
}

package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// In a graph with fewer edges into a node than this, paths hardly ever meet.
const treeInDegree = 1.02

// mergeRows lets the identical rows of a frontier go on as one row with their count, so that a graph with
// many paths between two nodes costs no more than its edges in each epoch.
//
// The step and the way to the aggregate go row by row, so identical rows lead to identical rows, and to
// the same errors in the same epochs. The aggregate ignores their order, and takes each as often as its
// count says. The runtime decides whether merging pays.
func (w *rewriter) mergeRows() func() {
	r, a := w.Root, proof.Reduction(w.Plan)
	if a == nil || !proof.DepthFirst(w.Plan) || w.Schedule.Cutoff != nil || algebra.ReadsShared(r.Step.Node, w.frontier()) {
		return nil
	}
	if len(w.live()) == 0 || !algebra.Contains(r.Step.Node, repeatsRows) || slices.ContainsFunc(w.live(), w.recordsPath) {
		return nil
	}
	if edge, ok := w.facts.Edge(r); ok && w.data.FanOut(edge.Input, []int{edge.To}) < treeInDegree {
		return nil
	}
	return func() {
		w.keepColumns(w.live())
		w.Schedule.Merge = &algebra.Merge{Count: algebra.None}
		if readsSet(a) {
			return
		}
		w.Schedule.Merge.Count = w.addPassenger("count", integer(1, bigint))
		count := w.carry(a.Input, r, w.Schedule.Merge.Count)
		for i, call := range a.Calls {
			if !ignoresDuplicates(call) {
				a.Calls[i].Arguments, a.Calls[i].Function = append(slices.Clip(call.Arguments), count), agg.Weighted(call.Function)
			}
		}
	}
}

func repeatsRows(n algebra.Node) bool {
	switch n := n.(type) {
	case *algebra.Join:
		return n.Kind == algebra.Inner || n.Kind == algebra.Left
	case *algebra.Union, *algebra.Unnest:
		return true
	}
	return false
}

// recordsPath reports whether the column at a position is likely to differ for all paths, or cannot be compared.
func (w *rewriter) recordsPath(position int) bool {
	col := w.Root.Step.Columns[position]
	if t := w.Columns[col].Type; t.Boxed() && !w.identical(col) {
		return true
	}
	value := w.facts.Definition(col)
	return value != nil && slices.ContainsFunc([]string{"||", "concat", "concat_ws"}, value.Is)
}

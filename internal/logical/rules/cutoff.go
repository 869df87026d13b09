package rules

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/internal/logical/proof"
)

// mostSought is the greatest number of rows for which a search stops early.
const mostSought = 1 << 12

// cutOff ends a search once it has found what the query seeks: given keys, the top few rows, or the least cost.
//
// No step improves the rank. So once the rows that are sought have been found, the worst of their ranks
// is a bound: a row beyond it leads only to rows beyond it, which can neither be among the best nor
// improve a key that is within it. Under USING KEY, the keys within the bound therefore end with their
// final values. Others may be missing or too bad, and the query reads none of them.
func (w *rewriter) cutOff() func() {
	if w.Summary == nil {
		return nil
	}
	cutoff := w.seeksKeys()
	if cutoff == nil {
		cutoff = w.seeksBest()
	}
	if cutoff == nil || cutoff.Rows < 1 || cutoff.Rows > mostSought || !w.treatsRowsAlone() || !w.onlyWorsens(cutoff.Position, cutoff.Greatest) {
		return nil
	}
	if w.Columns[w.Root.Result[cutoff.Position]].Type.Boxed() || !w.facts.Harmless(w.Root, proof.ScanColumns) || w.skipsWitness() {
		return nil
	}
	return func() { w.Schedule.Cutoff = cutoff }
}

// seeksKeys recognizes a query that reads only some given keys, and perhaps the routes to them.
func (w *rewriter) seeksKeys() *algebra.Cutoff {
	r, readings := w.Root, w.readings()
	rank := w.facts.Monotone(r)
	if rank == nil {
		return nil
	}
	if len(readings) == 2 {
		readings = w.withoutWalkBack(readings)
	}
	if len(readings) != 1 {
		return nil
	}
	cutoff := &algebra.Cutoff{Position: rank.Position, Greatest: rank.Greatest, Rows: 1}
	conditions := w.ConditionsOn(readings[0])
	for _, key := range r.Key.Columns {
		col := readings[0].Columns[slices.Index(r.Result, key)]
		at := slices.IndexFunc(conditions, func(condition *expr.Expr) bool { return w.admitted(condition, col) > 0 && !w.facts.MayFail(condition) })
		if at < 0 {
			return nil
		}
		cutoff.Rows = min(cutoff.Rows*w.admitted(conditions[at], col), mostSought+1)
		cutoff.Among = append(cutoff.Among, algebra.Renamed(conditions[at:at+1], readings[0].Columns, r.Result)...)
	}
	return cutoff
}

// admitted returns how many values of a column at most meet a condition, or 0 if that is not known.
func (w *rewriter) admitted(condition *expr.Expr, col int) int {
	if condition.Is(expr.Or) {
		total := 0
		for _, term := range condition.Args {
			if w.admitted(term, col) == 0 {
				return 0
			}
			total += w.admitted(term, col)
		}
		return total
	}
	if col == algebra.None || !condition.Is(expr.Equal) && !condition.Is(expr.In) {
		return 0
	}
	value, constants := condition.Args[0], condition.Args[1:]
	if len(constants) == 1 && len(value.Columns()) == 0 {
		value, constants = constants[0], condition.Args[:1]
	}
	if w.facts.Base(value) != col || len(algebra.ColumnsOf(constants...)) > 0 {
		return 0
	}
	return len(constants)
}

// withoutWalkBack returns the reading in the anchor of a second recursion, if the other reading is in
// its step and finds only the key that the row before names as its predecessor. That key is no worse.
func (w *rewriter) withoutWalkBack(readings []*algebra.Scan) []*algebra.Scan {
	r := w.Root
	for _, source := range w.Defined {
		back, ok := source.(*algebra.Recursion)
		if !ok || back == r || back.Key != nil || len(r.Key.Columns) != 1 {
			continue
		}
		first, later, frontier := algebra.ScansOf(back.Anchor.Node, r), algebra.ScansOf(back.Step.Node, r), proof.SoleReading(back)
		if len(first) != 1 || len(later) != 1 || frontier == nil || algebra.ReadsShared(back.Step.Node, r) {
			continue
		}
		key, equated := slices.Index(r.Result, r.Key.Columns[0]), w.facts.Equated(back.Step.Node)
		for position, col := range frontier.Columns {
			anchorScan, via := w.facts.Copied(back.Anchor.Columns[position])
			stepScan, stepVia := w.facts.Copied(back.Step.Columns[position])
			follows := equated(col, later[0].Columns[key]) && anchorScan == first[0] && stepScan == later[0] && via == stepVia
			if follows && w.namesPredecessor(via, key) {
				return first
			}
		}
	}
	return readings
}

// namesPredecessor reports whether the payload at a position is the key from which a candidate came. In
// the anchor it is NULL, the row's own key, or a number that is no key.
func (w *rewriter) namesPredecessor(via, key int) bool {
	r, f := w.Root, w.facts
	frontier := proof.SoleReading(r)
	if r.Stable(via) || frontier == nil || !f.Equated(r.Step.Node)(r.Step.Columns[via], frontier.Columns[key]) {
		return false
	}
	start := f.Definition(r.Anchor.Columns[via])
	if r.Anchor.Columns[via] == r.Anchor.Columns[key] || start != nil && start.Kind == expr.Constant && start.Value.Null {
		return true
	}
	vias, keys := f.ColumnRange(r.Anchor.Columns[via]), f.ColumnRange(r.Anchor.Columns[key]).Hull(f.ColumnRange(r.Step.Columns[key]))
	return w.Columns[r.Result[key]].Type.Integral() && (vias.High < keys.Low || vias.Low > keys.High)
}

// seeksBest recognizes ORDER BY with LIMIT, and a lone min or max, over a filter of the result.
func (w *rewriter) seeksBest() *algebra.Cutoff {
	rows, top := w.Summary.Query.Node, w.Top
	if a := proof.Reduction(w.Plan); a != nil {
		rows, top = a.Input, soleBest(a)
	}
	readings := w.readings()
	if top == nil || top.Order.NullsFirst || len(readings) != 1 {
		return nil
	}
	r, scan := w.Root, readings[0]
	cutoff := &algebra.Cutoff{Position: slices.Index(scan.Columns, top.Order.Column), Greatest: top.Order.Descending, Rows: top.Rows}
	for n := rows; n != algebra.Node(scan); n = *n.Children()[0] {
		switch n := n.(type) {
		case *algebra.Project:
		case *algebra.Filter:
			cutoff.Among = append(cutoff.Among, n.Conditions...)
		default:
			return nil
		}
	}
	read := algebra.ColumnsOf(cutoff.Among...)
	if cutoff.Position < 0 || !scan.Outputs().Covers(read) || slices.ContainsFunc(cutoff.Among, w.facts.MayFail) {
		return nil
	}
	// A key that counts must still do so when its payloads change.
	if slices.ContainsFunc(read, func(col int) bool { return !r.Stable(slices.Index(scan.Columns, col)) }) {
		return nil
	}
	cutoff.Among = algebra.Renamed(cutoff.Among, scan.Columns, r.Result)
	return cutoff
}

// soleBest returns the order of which an aggregate takes only the first row, or nil.
func soleBest(a *algebra.Aggregate) *algebra.Top {
	if len(a.Keys) > 0 || len(a.Calls) != 1 || a.Calls[0].Filter != algebra.None {
		return nil
	}
	call := a.Calls[0]
	if call.Function.Name != "min" && call.Function.Name != "max" {
		return nil
	}
	return &algebra.Top{Order: algebra.Order{Column: call.Arguments[0], Descending: call.Function.Name == "max"}, Rows: 1}
}

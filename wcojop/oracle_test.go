package wcojop_test

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// null stands for NULL in the tests' rows.
const null = math.MinInt64

// nestedLoops is the naive twin of the join. It returns, for each row of the result, the row of each
// atom: nil for a semi or anti join, or a left join without a match.
func nestedLoops(q *wcojop.Query, inputs [][][]int64) (result [][][]int64) {
	var visit func(order []int, values map[int]int64, rows [][]int64)
	visit = func(order []int, values map[int]int64, rows [][]int64) {
		if len(order) == 0 {
			if !slices.ContainsFunc(q.Comparisons, func(c wcojop.Comparison) bool { return !holds(c, values) }) {
				result = append(result, slices.Clone(rows))
			}
			return
		}
		atom, matches := q.Atoms[order[0]], 0
		for _, row := range inputs[atom.Input] {
			rows[order[0]] = row
			if extended := match(atom, row, values); extended != nil && allHold(q, atom.On, rows) {
				rows[order[0]] = nil
				if matches++; atom.Role == wcojop.Inner || atom.Role == wcojop.Optional {
					rows[order[0]] = row
					visit(order[1:], extended, rows)
				}
			}
		}
		if rows[order[0]] = nil; matches > 0 && atom.Role == wcojop.Semi || matches == 0 && atom.Role >= wcojop.Anti {
			visit(order[1:], values, rows)
		}
	}
	order := make([]int, len(q.Atoms))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(q.Atoms[a].Role) - int(q.Atoms[b].Role) })
	visit(order, map[int]int64{}, make([][]int64, len(q.Atoms)))
	return result
}

func match(atom wcojop.Atom, row []int64, values map[int]int64) map[int]int64 {
	extended := maps.Clone(values)
	for _, term := range atom.Terms {
		value := row[term.Column]
		if known, bound := extended[term.Variable]; bound && known != value || value == null && !term.KeepNulls {
			return nil
		}
		extended[term.Variable] = value
	}
	return extended
}

// allHold evaluates the conditions that the tests draw, given the row of each atom.
func allHold(q *wcojop.Query, conditions []*expr.Expr, rows [][]int64) bool {
	return !slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return evaluate(q, e, rows) != 1 })
}

func evaluate(q *wcojop.Query, e *expr.Expr, rows [][]int64) int64 {
	switch e.Kind {
	case expr.Constant:
		return e.Value.Word
	case expr.Column:
		return read(q.Operands[e.Index], rows)
	}
	x, y := evaluate(q, e.Args[0], rows), evaluate(q, e.Args[len(e.Args)-1], rows)
	switch {
	case e.Is(expr.IsNull):
		return column.BoolWord(x == null)
	case x == null || y == null:
		return null
	}
	return map[string]int64{
		"+": x + y, "-": x - y, "*": x * y, "abs": max(x, -x), expr.Less: column.BoolWord(x < y), expr.LessOrEqual: column.BoolWord(x <= y),
		expr.Greater: column.BoolWord(x > y), expr.Equal: column.BoolWord(x == y), expr.NotEqual: column.BoolWord(x != y),
	}[e.Name]
}

func read(o wcojop.Output, rows [][]int64) int64 {
	if rows[o.Atom] == nil {
		return null
	}
	return rows[o.Atom][o.Column]
}

func holds(c wcojop.Comparison, values map[int]int64) bool {
	left, right := values[c.Left], values[c.Right]
	return left != null && right != null &&
		[...]bool{wcojop.Less: left < right, wcojop.LessOrEqual: left <= right, wcojop.NotEqual: left != right}[c.Operator]
}

// expected returns the rows of the query, with those of the form Partial added up as Groups.
func expected(q *wcojop.Query, inputs [][][]int64) [][]int64 {
	var result [][]int64
	for _, rows := range nestedLoops(q, inputs) {
		if !allHold(q, q.Conditions, rows) {
			continue
		}
		row := []int64{}
		for _, o := range q.Outputs {
			row = append(row, read(o, rows))
		}
		for _, a := range q.Aggregates {
			if a.Function == nil {
				row = append(row, 1)
			} else {
				row = append(row, read(a.Argument, rows)) // a computed aggregate of the tests just repeats Argument
			}
		}
		result = append(result, row)
	}
	if q.Form == wcojop.Groups && len(q.Outputs) == 0 && len(result) == 0 {
		row := slices.Repeat([]int64{null}, len(q.Aggregates))
		for i, a := range q.Aggregates {
			if a.Function == nil {
				row[i] = 0
			}
		}
		return [][]int64{row}
	}
	if q.Form != wcojop.Rows {
		return addUp(q, result)
	}
	return result
}

func addUp(q *wcojop.Query, rows [][]int64) (groups [][]int64) {
	width, known := len(q.Outputs), map[string][]int64{}
	for _, row := range rows {
		key := fmt.Sprint(row[:width])
		group, seen := known[key]
		if !seen {
			known[key], groups = row, append(groups, row)
			continue
		}
		for i, a := range q.Aggregates {
			if sum, value := &group[width+i], row[width+i]; value != null && (*sum == null || a.Function != nil && a.Function.Name == "max") {
				*sum = max(*sum, value)
			} else if value != null {
				*sum += value
			}
		}
	}
	return groups
}

// rowsOf reads a batch whose boxes are all HUGEINTs that fit 64 bits.
func rowsOf(batch *column.Batch, boxed func(col int) bool) [][]int64 {
	rows := make([][]int64, batch.Rows)
	for i := range rows {
		rows[i] = make([]int64, len(batch.Columns))
		for col, v := range batch.Columns {
			if rows[i][col] = v.Words[i]; v.IsNull(i) {
				rows[i][col] = null
			} else if boxed(col) {
				low, _ := column.Halves(v.Words[i])
				rows[i][col] = int64(low)
			}
		}
	}
	return rows
}

package textdb

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Table is a whole result.
type Table struct {
	Columns []Column
	Rows    []Row
	// Elapsed is that of the Result.
	Elapsed time.Duration
}

// String returns the values with tabs between them.
func (r Row) String() string {
	texts := make([]string, len(r))
	for index, cell := range r {
		texts[index] = cell.String()
	}
	return strings.Join(texts, "\t")
}

// rounding is the relative difference that another order of summation can explain.
var rounding = map[Kind]float64{Float: 1e-5, Double: 1e-9}

// Near reports whether two texts are finite numbers within a relative tolerance of each other.
func Near(a, b string, tolerance float64) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && !math.IsInf(x-y, 0) && math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y))
}

// Sort orders the rows so that two tables line up even if their floating-point values were
// rounded differently.
func (t *Table) Sort() {
	slices.SortFunc(t.Rows, func(a, b Row) int {
		for index, column := range t.Columns {
			if rounding[column.Kind] == 0 && a[index] != b[index] {
				return cmp.Or(strings.Compare(a[index].Text, b[index].Text), strings.Compare(a[index].String(), b[index].String()))
			}
		}
		for index, column := range t.Columns {
			if !same(column, a[index], b[index]) {
				// By value first: as text, -nan would fall between the two zeros, which are the same.
				x, _ := strconv.ParseFloat(strings.Replace(a[index].Text, "-nan", "nan", 1), 64)
				y, _ := strconv.ParseFloat(strings.Replace(b[index].Text, "-nan", "nan", 1), 64)
				return cmp.Or(cmp.Compare(x, y), strings.Compare(a[index].Text, b[index].Text))
			}
		}
		return 0
	})
}

func same(column Column, a, b Cell) bool {
	return a == b || rounding[column.Kind] > 0 && Near(a.Text, b.Text, rounding[column.Kind])
}

// RowDifference describes the first place where other has different values, or returns "".
func (t *Table) RowDifference(other *Table) string {
	if len(t.Columns) != len(other.Columns) {
		return fmt.Sprintf("%d columns against %d", len(t.Columns), len(other.Columns))
	}
	counts := ""
	if len(t.Rows) != len(other.Rows) {
		counts = fmt.Sprintf("%d rows against %d; ", len(t.Rows), len(other.Rows))
	}
	for rowIdx := range min(len(t.Rows), len(other.Rows)) {
		for colIdx, column := range t.Columns {
			if !same(column, t.Rows[rowIdx][colIdx], other.Rows[rowIdx][colIdx]) {
				return fmt.Sprintf("%srow %d is (%s) against (%s)", counts, rowIdx+1, t.Rows[rowIdx], other.Rows[rowIdx])
			}
		}
	}
	return strings.TrimSuffix(counts, "; ")
}

// Difference describes how other differs in its names, types or rows, or returns "". It sorts both.
func (t *Table) Difference(other *Table) string {
	if len(t.Columns) == len(other.Columns) {
		for index, column := range t.Columns {
			if theirs := other.Columns[index]; column != theirs {
				return fmt.Sprintf("column %d is %s %s against %s %s", index+1, column.Name, column.Type, theirs.Name, theirs.Type)
			}
		}
	}
	t.Sort()
	other.Sort()
	return t.RowDifference(other)
}

package optimizer

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
)

// unknownData gives answers that allow nothing, and notes that better ones would be of use.
type unknownData struct{ consulted bool }

func (u *unknownData) Rows(int) int {
	u.consulted = true
	return column.MaxRows
}

func (u *unknownData) FanOut(int, []int) float64 {
	u.consulted = true
	return unknownFanOut
}

func (u *unknownData) Range(int, int) algebra.Range {
	u.consulted = true
	return algebra.Unbounded
}

func (u *unknownData) Whole(int, int) bool {
	u.consulted = true
	return false
}

func (u *unknownData) LongestPath(int, int, int) float64 {
	u.consulted = true
	return math.Inf(1)
}

func (u *unknownData) Constant(*expr.Expr) (algebra.Range, bool) {
	u.consulted = true
	return algebra.Unbounded, false
}

// benignData describes small inputs that hold nothing but the number 1.
type benignData struct{}

func (benignData) Rows(int) int                                { return 1 }
func (benignData) FanOut(int, []int) float64                   { return unknownFanOut }
func (benignData) Range(int, int) algebra.Range                { return algebra.Range{Low: 1, High: 1} }
func (benignData) Whole(int, int) bool                         { return true }
func (benignData) LongestPath(int, int, int) float64           { return 1 }
func (b benignData) Constant(*expr.Expr) (algebra.Range, bool) { return b.Range(0, 0), true }

// Package band finds the rows of a relation that can meet some inequalities, without testing the others.
//
// A condition is a limit on a sort key if it is monotone in it: for fixed values of the other side, it
// is true up to some value of the key, or from some value on. The rows of each join key are sorted by
// the sort key, and a binary search that evaluates the condition itself finds that value. No inverse
// is needed, and the range is exact, whatever the condition rounds or truncates.
//
//	monotone.go   the functions that keep or reverse an order
//	extent.go     the least and greatest values of expressions, which show their signs and that they cannot fail
//	narrow.go     128-bit arithmetic as that of words, where the values allow
//	limit.go      conditions as limits, and the band of those with one sort key
//	implied.go    limits that follow from chains such as a < b < c < a + 7
//	index.go      the sorted rows; seek.go searches them a batch at a time, and linear.go faster in the usual case
package band

import (
	"slices"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Analyzer knows what the data of a join says of its expressions. What it has found stays true while
// relations only lose rows.
type Analyzer struct {
	*relation.Join
	// heap holds the boxes of extents.
	heap    *column.Heap
	extents map[*expr.Expr]*extent
	limits  map[limitsKey]limits

	// sources and values number what aliases of a table have in common, so that they share the work.
	sources []source
	values  []*expr.Expr
	scanned map[int]*extent
	indexes map[string]*index
	// words has the columns of wide numbers as words, by the address of their first box.
	words map[*int64][]int64
}

// NewAnalyzer returns an analyzer that has read no data yet.
func NewAnalyzer(j *relation.Join) *Analyzer {
	return &Analyzer{
		Join: j, heap: column.NewLastingHeap(j.Run.Arena, purpose), extents: map[*expr.Expr]*extent{},
		limits: map[limitsKey]limits{}, scanned: map[int]*extent{}, indexes: map[string]*index{}, words: map[*int64][]int64{},
	}
}

// A source is the memory from which a column of a relation is read.
type source struct {
	values  *int64
	through relation.ColumnID
	rows    int
}

// Identify returns a number that is the same for expressions with the same value in each row of
// their relations.
func (a *Analyzer) Identify(e *expr.Expr, r *relation.Relation) int {
	canonical := e.Remap(func(operand int) int {
		c, s := a.Operands[operand], source{rows: r.Rows}
		if c.Variable == relation.NoVariable {
			s.values, s.through = unsafe.SliceData(c.Values.Words), relation.Identify(r.Origin(c.Atom).Rows)
		} else {
			s.through = relation.Identify(r.ColumnOf(c.Variable))
		}
		if !slices.Contains(a.sources, s) {
			a.sources = append(a.sources, s)
		}
		return slices.Index(a.sources, s)
	})
	if !slices.ContainsFunc(a.values, canonical.Same) {
		a.values = append(a.values, canonical)
	}
	return slices.IndexFunc(a.values, canonical.Same)
}

// Simplify returns a condition in a form that is easier to analyze and faster to test.
func (a *Analyzer) Simplify(e *expr.Expr) *expr.Expr {
	return e.Rewrite(a.foldConstant).Rewrite(a.compareMicroseconds).Rewrite(a.narrowWideNumbers)
}

// foldConstant returns the value of a call without operands, unless it fails. Strings stay as they
// are, since a kernel may be chosen by whether they are literals.
func (a *Analyzer) foldConstant(e *expr.Expr) (folded *expr.Expr) {
	if e.Kind != expr.Call || e.Type.Layout >= column.LayoutBytes || len(e.Columns()) > 0 {
		return nil
	}
	relation.Attempt(func() {
		folded = expr.NewConstant(expr.NewEvaluator(e, a.Run, a.heap).Eval(&column.Batch{Rows: 1}).Value(e.Type, 0), e.Type)
	})
	return folded
}

// compareMicroseconds rewrites a comparison of the difference of two timestamps with a constant, so
// that it makes no INTERVAL for each row. Intervals are ordered by their length, with 30 days to a month.
func (a *Analyzer) compareMicroseconds(e *expr.Expr) *expr.Expr {
	mirrored, compares := expr.Mirror(e.Name)
	if e.Kind != expr.Call || !compares {
		return nil
	}
	name, difference, constant := e.Name, e.Args[0], e.Args[1]
	if difference.Kind == expr.Constant {
		name, difference, constant = mirrored, constant, difference
	}
	if difference.Is(normalizedInterval) {
		difference = difference.Args[0]
	}
	isNoTimestamp := func(arg *expr.Expr) bool {
		return arg.Kind != expr.Column || !isMoment(arg.Type) || arg.Type.ID == column.Date
	}
	if !difference.Is("-") || slices.ContainsFunc(difference.Args, isNoTimestamp) || constant.Kind != expr.Constant || constant.Value.Null {
		return nil
	}
	const microsPerDay, daysPerMonth, mostMonths = 24 * 60 * 60 * 1_000_000, 30, 1 << 20
	length := column.NormalInterval(a.heap.Put(constant.Type, constant.Value))
	if known := a.extentOf(difference); known == nil || !known.fromCorners || max(length[0], -length[0]) > mostMonths {
		return nil
	}
	micros := column.Value{Word: (length[0]*daysPerMonth+length[1])*microsPerDay + length[2]}
	later, earlier := expr.NewColumn(difference.Args[0].Index, bigint), expr.NewColumn(difference.Args[1].Index, bigint)
	words := expr.NewCall("-", bigint, later, earlier)
	if a.extentOf(words) == nil {
		return nil // an interval can be longer than a word of microseconds
	}
	return expr.NewPredicate(name, words, expr.NewConstant(micros, bigint))
}

// Safe reports whether an expression is sure not to fail on any combination of rows.
func (a *Analyzer) Safe(e *expr.Expr) bool {
	if !e.CanFail() || a.extentOf(e) != nil {
		return true
	}
	unsafeArgument := func(arg *expr.Expr) bool { return arg.Kind == expr.Lambda || !a.Safe(arg) }
	return !slices.ContainsFunc(e.Args, unsafeArgument) && !overColumns(e).CanFail()
}

// overColumns returns a call as it reads argument i from column i, unless that is a constant.
func overColumns(call *expr.Expr) *expr.Expr {
	args := slices.Clone(call.Args)
	for i, arg := range args {
		if arg.Kind != expr.Constant {
			args[i] = expr.NewColumn(i, arg.Type)
		}
	}
	return expr.NewCall(call.Name, call.Type, args...)
}

package pin

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

// Indexable reports whether a pin can keep an index on a type. The key words of the others would have
// to be added to its dictionary, which runs have already extended.
func Indexable(t *column.Type) bool { return !t.Boxed() || keys.Internable(t) }

// Index groups the rows of a pin by some columns.
type Index struct {
	*keys.Index
	// Order has the row at each position.
	Order []int32
}

// Index returns the index on some Indexable columns.
func (p *Pin) Index(run *work.Run, columns []int) Index {
	return Keep(run, p, Key{Kind: KeyIndex, Columns: columns}, func(own *work.Run) Index {
		by := (&Input{p, columns}).View(own)
		order := mem.Raw[int32](own.Arena, p.Rows(), Purpose)
		return Index{keys.GroupValues(own, p.Dictionary, by.Batch, by.Types, nil, Purpose, keys.RowNumbers(order)), order}
	})
}

// FewRows returns the most rows that are better looked up than scanned for.
func (p *Pin) FewRows(run *work.Run) int { return p.Rows() / run.Thresholds.Index.ScansPerLookup }

// Lookup returns the rows that have one of some values in an Indexable column, NULL included, unless
// they are more than FewRows. The dictionary is the run's.
func (p *Pin) Lookup(run *work.Run, dictionary *keys.Dictionary, col int, values column.Vector) (rows []int32, few bool) {
	index, count := p.Index(run, []int{col}), len(values.Words)
	words, groups := mem.Raw[int64](run.Arena, count, Purpose), mem.Raw[int32](run.Arena, count, Purpose)
	defer mem.Free(run.Arena, words)
	defer mem.Free(run.Arena, groups)
	index.Find([]column.Vector{keys.NewEncoder(p.Table.Types[col], dictionary).Probe(values, words)}, groups, new(keys.Scratch))
	found := slices.DeleteFunc(groups, func(group int32) bool { return group == keys.Absent })
	slices.Sort(found)
	found = slices.Compact(found)
	total := 0
	for _, group := range found {
		total += int(index.Starts[group+1] - index.Starts[group])
	}
	if total > p.FewRows(run) {
		return nil, false
	}
	rows = mem.Raw[int32](run.Arena, total, Purpose)[:0]
	for _, group := range found {
		rows = append(rows, index.Order[index.Starts[group]:index.Starts[group+1]]...)
	}
	return rows, true
}

// Restriction is a condition that a column equals one of some constants.
type Restriction struct {
	Column    int
	constants []*expr.Expr
}

// Restrictions returns those among the conjuncts of a condition that an index can serve.
func Restrictions(condition *expr.Expr) []Restriction {
	var found []Restriction
	readsRow := func(e *expr.Expr) bool { return len(e.Columns()) > 0 }
	for _, conjunct := range condition.Conjuncts() {
		if !conjunct.Is(expr.Equal) && !conjunct.Is(expr.In) {
			continue
		}
		operands := conjunct.Args
		if conjunct.Is(expr.Equal) && readsRow(operands[1]) {
			operands = []*expr.Expr{operands[1], operands[0]}
		}
		if key := KeyColumn(operands[0]); key != nil && !slices.ContainsFunc(operands[1:], readsRow) {
			found = append(found, Restriction{key.Index, operands[1:]})
		}
	}
	return found
}

// KeyColumn returns the Indexable column whose words an expression has, or nil. A cast to a wider
// integer changes no word.
func KeyColumn(e *expr.Expr) *expr.Expr {
	if e.Is(expr.Cast) {
		low, high, toInteger := e.Type.IntegerRange()
		least, most, fromInteger := e.Args[0].Type.IntegerRange()
		if toInteger && fromInteger && low <= least && most <= high {
			return KeyColumn(e.Args[0])
		}
	}
	if e.Kind == expr.Column && Indexable(e.Type) {
		return e
	}
	return nil
}

// Candidates returns, ascending, few rows among which are all that meet a condition over the input's
// columns. It fails if the condition has no restriction that leaves so few.
func (in *Input) Candidates(run *work.Run, dictionary *keys.Dictionary, condition *expr.Expr) (rows []int32, few bool) {
	for _, restriction := range Restrictions(condition) {
		var values column.Vector
		// A constant that fails is left to the condition, which raises its error where a scan would.
		if err := fault.Catch(func() { values = restriction.values(run) }); err != nil {
			return nil, false
		}
		rows, few = in.Lookup(run, dictionary, in.Columns[restriction.Column], values)
		if few {
			slices.Sort(rows)
			break
		}
	}
	return rows, few
}

// values leaves out NULL, which nothing equals.
func (r Restriction) values(run *work.Run) (values column.Vector) {
	heap := column.NewLastingHeap(run.Arena, Purpose)
	for _, constant := range r.constants {
		if constant.Kind == expr.Constant { // a long list is spared an evaluator for each
			if !constant.Value.Null {
				values.Words = append(values.Words, heap.Put(constant.Type, constant.Value))
			}
			continue
		}
		if v := expr.NewEvaluator(constant, run, heap).Eval(&column.Batch{Rows: 1}); !v.IsNull(0) {
			values.Words = append(values.Words, v.Words[0])
		}
	}
	return values
}

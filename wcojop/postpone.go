package wcojop

import (
	"maps"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

const (
	// A longer ring is cut down enough by each comparison to repay binding it early.
	longestPostponingRing = 4
	// Above so many rows for each combination of keys, counting them by a range beats listing them.
	mostParallelRows = 3
)

// postponeComparisons moves comparisons between the attributes of a short ring's edges, such as
// their times, to the residual. As variables they would need sorting and a further trie level, and
// be bound one value at a time, only to test one row.
func (j *join) postponeComparisons(dictionary *keys.Dictionary) {
	if len(j.query.Comparisons) == 0 {
		return
	}
	q := *j.query
	owners := j.attributeOwners()
	postponed := func(c Comparison) bool {
		left, right := owners[c.Left], owners[c.Right]
		return left != nil && right != nil && left.Atom != right.Atom
	}
	if !slices.ContainsFunc(q.Comparisons, postponed) || !j.isShortRingOfSingleEdges(dictionary) {
		return
	}
	var conditions []*expr.Expr
	q.Operands = slices.Clone(q.Operands)
	for _, c := range q.Comparisons {
		if postponed(c) {
			conditions = append(conditions, c.Operator.over(len(q.Operands), *j.typeAt(j.placeOf(*owners[c.Left]))))
			q.Operands = append(q.Operands, *owners[c.Left], *owners[c.Right])
		}
	}
	if q.Residual != nil {
		conditions = append(conditions, q.Residual)
	}
	q.Residual, q.Comparisons = expr.AllOf(conditions...), slices.DeleteFunc(slices.Clone(q.Comparisons), postponed)
	q.Atoms = slices.Clone(q.Atoms)
	for i := range q.Atoms {
		q.Atoms[i].Terms = slices.DeleteFunc(slices.Clone(q.Atoms[i].Terms), func(t Term) bool {
			isIn := func(c Comparison) bool { return c.involves(t.Variable) }
			return owners[t.Variable] != nil && slices.ContainsFunc(j.query.Comparisons, isIn) && !slices.ContainsFunc(q.Comparisons, isIn)
		})
	}
	j.query = &q
	j.note("comparisons between the ring's relations are tested on its rows")
}

// over returns the comparison of an operand with the next one.
func (o Operator) over(operand int, t column.Type) *expr.Expr {
	// Integers of any width are the same words, and collations were applied before.
	if t.Collation = ""; !t.Boxed() && !t.Floating() && t.Layout != column.LayoutUint64 {
		t = *column.Of(column.BigInt)
	}
	name := [...]string{Less: expr.Less, LessOrEqual: expr.LessOrEqual, NotEqual: expr.NotEqual}[o]
	return expr.NewPredicate(name, expr.NewColumn(operand, &t), expr.NewColumn(operand+1, &t))
}

// uses counts the terms of each variable.
func (q *Query) uses() []int {
	uses := make([]int, len(q.Variables))
	for _, atom := range q.Atoms {
		for _, term := range atom.Terms {
			uses[term.Variable]++
		}
	}
	return uses
}

// attributeOwners returns the column of each variable that joins nothing, and nil for the others.
func (j *join) attributeOwners() []*Output {
	q := j.query
	owners, uses := make([]*Output, len(q.Variables)), q.uses()
	for index, atom := range q.Atoms {
		for _, term := range atom.Terms {
			if v := term.Variable; uses[v] == 1 && !slices.Contains(q.Order, v) && !slices.Contains(j.given, v) {
				owners[v] = &Output{index, term.Column}
			}
		}
	}
	return owners
}

func (j *join) isShortRingOfSingleEdges(dictionary *keys.Dictionary) bool {
	uses, edges := j.query.uses(), 0
	corners := map[int]int{}
	for _, atom := range j.query.Atoms {
		joining := slices.DeleteFunc(slices.Clone(atom.Terms), func(t Term) bool { return uses[t.Variable] == 1 })
		if atom.Role != Inner || len(joining) < 2 {
			continue
		}
		if edges++; edges > longestPostponingRing || j.rowsPerKey(atom.Input, joining, dictionary) > mostParallelRows {
			return false
		}
		for _, term := range joining {
			corners[term.Variable]++
		}
	}
	return edges >= 3 && len(corners) >= edges && slices.Min(slices.Collect(maps.Values(corners))) >= 2
}

// rowsPerKey estimates how many rows share the keys of a row, from how often a sample repeats keys.
func (j *join) rowsPerKey(input int, terms []Term, dictionary *keys.Dictionary) float64 {
	const largePrime = 2_147_483_659 // above any number of rows, so that its multiples visit each once
	table := j.inputs[input]
	rows := batchOf[int32](j.run.Arena)[:min(table.Rows, column.BatchRows)]
	for i := range rows {
		rows[i] = int32(i * largePrime % table.Rows)
	}
	var sample []column.Vector
	for _, term := range terms {
		buffer := column.NewBuffer(j.run.Arena, len(rows))
		v := buffer.Gather(table.Columns[term.Column], rows)
		sample = append(sample, keys.NewEncoder(table.Types[term.Column], dictionary).Encode(v, v.Words))
	}
	seen := keys.NewTable(j.run, len(terms), idsPurpose)
	defer seen.Free()
	seen.Insert(sample, rows)
	size := float64(max(len(rows), 1))
	return 1 + 2*(size-float64(max(seen.Len(), 1)))*float64(table.Rows)/(size*size)
}

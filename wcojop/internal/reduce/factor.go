package reduce

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// An aggregate of an expression over several relations needs no listing if it distributes over the
// expression's operator. Each row is then annotated with its factor, and elimination adds and
// multiplies the annotations as it does the weights (semiring.go). That is done only if all of this holds:
//
//  1. The aggregate is sum over *, or sum, min or max over + and -. These distribute in exact
//     arithmetic. Of doubles only the first is taken: it changes just the rounding, as any other order
//     of summation does.
//  2. Between the operators there are only casts that keep the value, and each factor below them reads
//     one inner relation. A NULL factor makes the expression NULL, so such a row is not counted.
//  3. No factor fails on any row of its relation. Only listing could tell whether that row joins.
//  4. The greatest magnitudes of the factors keep every part of the expression within its type, in any
//     order of combining them. So DuckDB meets no overflow on any combination of rows, and no double is
//     infinite, NaN or close to underflow.
//  5. The join has no other expression, and elimination brings all factors into one relation.

// A factoring is one aggregate on its way through elimination.
type factoring struct {
	semiring
	// index is its position among the aggregates of the join.
	index    int
	argument *expr.Expr
	// annotations holds one for each row of the relations that have a factor so far.
	annotations map[*relation.Relation][]annotation
}

// A factor is a part of an expression that reads one inner relation.
type factor struct {
	*expr.Expr
	source  *relation.Relation
	negated bool
}

// factorAggregates factors all the aggregates of expressions, or none: one that is listed makes
// listing the others cheap. It must come first, while there is a relation for each atom.
func (x *reducer) factorAggregates() {
	if len(x.Computed()) == 0 {
		return
	}
	factored := x.planFactorings()
	if factored == nil || !x.gathersFactors() {
		return
	}
	for _, f := range factored {
		succeeded := x.annotate(f)
		if !succeeded {
			x.freeAnnotations(factored)
			return
		}
	}
	x.adopt(factored)
	x.Note("the aggregates of expressions are factored")
}

// planFactorings returns factorings whose annotations are yet empty, or nil if some aggregate has none.
func (x *reducer) planFactorings() (factored []*factoring) {
	for index, a := range x.Aggregates {
		if a.Computed == nil {
			continue
		}
		ring, known := semiringOf(a.Function, a.Computed)
		if !known {
			return nil
		}
		f := &factoring{semiring: ring, index: index, argument: a.Computed, annotations: map[*relation.Relation][]annotation{}}
		bound := x.walkFactors(ring, factor{Expr: a.Computed}, func(part factor) float64 {
			f.annotations[part.source] = nil
			return 0
		})
		if bound != 0 {
			return nil
		}
		factored = append(factored, f)
	}
	return factored
}

// adopt replaces the expressions of the aggregates by their factorings.
func (x *reducer) adopt(factored []*factoring) {
	x.factored = factored
	for _, f := range factored {
		x.Aggregates[f.index].Computed = nil
	}
	x.ForgetUnread()
}

func (x *reducer) freeAnnotations(factored []*factoring) {
	for _, f := range factored {
		for _, annotations := range f.annotations {
			mem.Free(x.Run.Arena, annotations)
		}
	}
}

// walkFactors visits the factors of an expression. Given the greatest magnitude of each, it returns
// that of the whole, or infinity if some part is no factor or might overflow its type.
func (x *reducer) walkFactors(ring semiring, e factor, visit func(factor) float64) (bound float64) {
	source, single := x.soleRelation(e.Expr)
	arg := func(i int, negated bool) float64 {
		return x.walkFactors(ring, factor{e.Args[i], source, e.negated != negated}, visit)
	}
	limit, signed := safeMagnitude(e.Type)
	switch {
	case limit == 0 || e.Type.Floating() != ring.floating:
		return math.Inf(1)
	case single && source.Role == query.Inner:
		bound = visit(factor{e.Expr, source, e.negated})
	case e.Is(expr.Cast) && signed && e.Type.Scale == e.Args[0].Type.Scale:
		bound = arg(0, false)
	case len(e.Args) != 2:
		return math.Inf(1)
	case ring.multiplies && e.Is("*"):
		bound = arg(0, false) * arg(1, false)
	case !ring.multiplies && (e.Is("+") || e.Is("-") && signed):
		bound = arg(0, false) + arg(1, e.Is("-"))
	default:
		return math.Inf(1)
	}
	if bound < limit {
		return bound
	}
	return math.Inf(1) // also for NaN
}

// soleRelation returns a relation that an expression reads, and whether it reads no other. A
// constant goes with the first operand.
func (x *reducer) soleRelation(e *expr.Expr) (source *relation.Relation, single bool) {
	columns := x.ReadBy(e)
	if len(columns) == 0 {
		return x.Relations[x.Operands[0].Atom], true
	}
	atom := columns[0].Atom
	return x.Relations[atom], !slices.ContainsFunc(columns, func(c relation.Column) bool { return c.Atom != atom })
}

// safeMagnitude returns that below which values of a type are safe, or 0 if it cannot be factored.
// Exact ones then fit a word, so that 128 bits hold the sum of any number that can be counted.
func safeMagnitude(t *column.Type) (limit float64, signed bool) {
	const exactLimit, floatLimit = 1 << 62, 1e200
	if low, high, isInteger := t.IntegerRange(); isInteger {
		return min(float64(high), exactLimit), low < 0
	}
	switch t.ID {
	case column.Double:
		return floatLimit, true
	case column.HugeInt:
		return exactLimit, true
	case column.Decimal:
		return min(math.Pow10(t.Width)/2, exactLimit), true
	default:
		return 0, false
	}
}

// gathersFactors reports whether elimination brings all factors of each aggregate into one relation.
// That depends on no data, so it is tried on a copy of the join without rows.
func (x *reducer) gathersFactors() bool {
	empty := *x.Join
	empty.Run, empty.Aggregates, empty.Variables, empty.Relations = x.Run.Alone(), slices.Clone(x.Aggregates), nil, nil
	for _, v := range x.Variables {
		empty.Variables = append(empty.Variables, &relation.Variable{Name: v.Name, Domain: &relation.Domain{Size: 1}})
	}
	for _, r := range x.Relations {
		empty.Relations = append(empty.Relations, &relation.Relation{
			Role: r.Role, Variables: slices.Clone(r.Variables), Columns: make([][]int32, len(r.Columns)), Origins: slices.Clone(r.Origins),
		})
	}
	trial := &reducer{Join: &empty}
	trial.adopt(trial.planFactorings())
	trial.absorbEars()
	return !slices.ContainsFunc(trial.factored, func(f *factoring) bool { return len(f.annotations) > 1 })
}

// annotate evaluates the factors on all rows of their relations. It reports false if some row fails
// or might overflow, or if memory runs out.
func (x *reducer) annotate(f *factoring) bool {
	bound := math.Inf(1)
	relation.Attempt(func() {
		bound = x.walkFactors(f.semiring, factor{Expr: f.argument}, func(part factor) float64 { return x.addFactor(f, part) })
	})
	return !math.IsInf(bound, 1)
}

// addFactor multiplies the annotations of a relation by a factor, and returns its greatest magnitude.
func (x *reducer) addFactor(f *factoring, part factor) float64 {
	if f.annotations[part.source] == nil {
		f.annotations[part.source] = x.neutralAnnotations(f.semiring, part.source.Rows, func(int) int64 { return 1 })
	}
	annotations, greatest := f.annotations[part.source], make([]float64, x.Run.Threads)
	x.Evaluate(part.Expr, part.source, func(thread, firstRow int, values column.Vector) {
		greatest[thread] = max(greatest[thread], f.multiply(annotations[firstRow:][:len(values.Words)], part, values))
	})
	// The factors are combined in another order than written, so a small one must not excuse the others.
	return max(slices.Max(greatest), 1)
}

package band

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop/internal/relation"
)

// Limit is a test that cannot fail, and that reads the sought relation only through Key. It is false
// where Key is NULL.
type Limit struct {
	Test, Key *expr.Expr
	// Lower says that the test is true from some value of Key on. Otherwise it is true up to one.
	Lower bool
}

// Band is the limits that are sought in the rows of a relation, which are sorted by Key.
type Band struct {
	Key    *expr.Expr
	Limits []Limit
	// Loose are limits on other columns that tend to ascend with Key, as the end of a period does with
	// its start. They are sought in the running maximum or minimum of their columns, which only narrows
	// the range.
	Loose []Limit
	// Settled are the conditions that hold for just the rows in the range, and need no further test.
	Settled []*expr.Expr
}

// limits are those that a condition implies. If they are exact, together they also imply it.
type limits struct {
	all   []Limit
	exact bool
}

func (l limits) and(other limits) limits {
	return limits{slices.Concat(l.all, other.all), l.exact && other.exact}
}

type limitsKey struct {
	condition *expr.Expr
	sought    string
}

// Bands returns a band for each key on which the conditions have limits. The rows that are sought
// supply all operands that the known tuples lack.
func (a *Analyzer) Bands(conditions []*expr.Expr, known relation.Layout) []*Band {
	var bands []*Band
	for _, condition := range conditions {
		sought := slices.DeleteFunc(condition.Columns(), func(operand int) bool { return known.Has(a.Operands[operand]) })
		found := a.limitsOf(condition, sought)
		for i, l := range found.all {
			at := slices.IndexFunc(bands, func(b *Band) bool { return sameKey(b.Key, l.Key) })
			if at < 0 {
				at, bands = len(bands), append(bands, &Band{Key: l.Key})
			}
			bands[at].Limits = append(bands[at].Limits, l)
			onOtherKey := func(other Limit) bool { return !sameKey(l.Key, other.Key) }
			if i == 0 && found.exact && !slices.ContainsFunc(found.all, onOtherKey) {
				bands[at].Settled = append(bands[at].Settled, condition)
			}
		}
	}
	return bands
}

// sameKey takes a column for itself under any type with the same words.
func sameKey(a, b *expr.Expr) bool {
	return a.Kind == expr.Column && b.Kind == expr.Column && a.Index == b.Index || a.Same(b)
}

func (a *Analyzer) limitsOf(condition *expr.Expr, sought []int) limits {
	key := limitsKey{condition, fmt.Sprint(sought)}
	found, analyzed := a.limits[key]
	if !analyzed {
		found = limitFinder{a, sought}.ofCondition(condition)
		a.limits[key] = found
	}
	return found
}

// A limitFinder follows a comparison down to the operands that are sought.
type limitFinder struct {
	*Analyzer
	sought []int
}

func (f limitFinder) isSought(e *expr.Expr) bool {
	return e.Kind == expr.Column && slices.Contains(f.sought, e.Index)
}

// soleArgument returns the one argument that reads what is sought, or -1.
func (f limitFinder) soleArgument(e *expr.Expr) int {
	reads := func(arg *expr.Expr) bool { return arg.Contains(f.isSought) }
	at := slices.IndexFunc(e.Args, reads)
	if at < 0 || slices.ContainsFunc(e.Args[at+1:], reads) {
		return -1
	}
	return at
}

func (f limitFinder) ofCondition(test *expr.Expr) limits {
	if test.Is(expr.Equal) {
		atMost, atLeast := expr.NewPredicate(expr.LessOrEqual, test.Args...), expr.NewPredicate(expr.GreaterOrEqual, test.Args...)
		return f.ofCondition(atMost).and(f.ofCondition(atLeast))
	}
	less := test.Is(expr.Less) || test.Is(expr.LessOrEqual)
	side := f.soleArgument(test)
	if !less && !test.Is(expr.Greater) && !test.Is(expr.GreaterOrEqual) || side < 0 || !f.Safe(test.Args[1-side]) {
		return limits{}
	}
	return f.ofPart(test, test.Args[side], less == (side == 1))
}

// ofPart returns the limits of a test that is monotone in one part of it: true from some value of that
// part on if lower is set, and otherwise up to one.
func (f limitFinder) ofPart(test, part *expr.Expr, lower bool) limits {
	if part.Kind == expr.Column {
		return f.onKey(test, part, lower)
	}
	known, arg := f.extentOf(part), f.soleArgument(part)
	switch {
	case known == nil:
		return limits{}
	case !known.fromCorners || arg < 0:
	case part.Is("abs") && !lower:
		// abs(x) is the greater of x and -x, so it is small enough just if both are.
		x := part.Args[0]
		return f.ofCondition(replace(test, part, x)).and(f.ofCondition(replace(test, part, negative(x))))
	case known.slopes != nil && known.slopes[arg] != either:
		return f.ofPart(test, part.Args[arg], lower == (known.slopes[arg] == rising))
	}
	readsOthers := part.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Column && !f.isSought(e) })
	if readsOthers || part.Type.Boxed() {
		return limits{}
	}
	return f.onKey(test, part, lower)
}

func (f limitFinder) onKey(test, key *expr.Expr, lower bool) limits {
	if !key.Type.Ordered() || key.Type.Nested() {
		return limits{}
	}
	return limits{[]Limit{{test, key, lower}}, true}
}

// replace returns e with another expression in the place of one of its nodes.
func replace(e, node, replacement *expr.Expr) *expr.Expr {
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		switch {
		case part == node:
			return replacement
		case !part.Contains(func(inner *expr.Expr) bool { return inner == node }):
			return part // it keeps its known extent
		}
		return nil
	})
}

// negative subtracts from zero, which every number has. If that could fail, it will have no extent.
func negative(x *expr.Expr) *expr.Expr {
	if x.Is("-") && len(x.Args) == 2 && x.Args[0].Type.Equal(x.Args[1].Type) {
		return expr.NewCall("-", x.Type, x.Args[1], x.Args[0])
	}
	var zero column.Value
	if x.Type.Boxed() {
		zero = column.HalvesValue(0, 0)
	}
	return expr.NewCall("-", x.Type, expr.NewConstant(zero, x.Type), x)
}

package estimate

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// The shares of the rows that conditions keep, where no statistic tells.
const (
	keptByMost     = 0.9
	keptByAny      = 0.3
	keptByEquality = 0.1
	keptByPattern  = 0.02
	// keptAtLeast is what a range is assumed to keep at worst, until it has been asked about.
	keptAtLeast = 1e-6
)

var patternFunctions = []string{"~~", "~~*", "contains", "ends_with", "prefix", "regexp_full_match", "regexp_matches", "starts_with", "suffix"}

// limit is one end of the range to which conditions restrict a column.
type limit struct {
	constant *ast.Node
	isUpper  bool
}

// Selectivity estimates the share of the rows of a FROM clause that meet all the conjuncts.
func (v *View) Selectivity(from *ast.Node, conjuncts []*ast.Node) float64 {
	kept := 1.0
	var limited []Column
	limits := map[Column][]limit{}
	for _, conjunct := range conjuncts {
		operand, found := limitsIn(conjunct)
		c := v.originIn(from, operand)
		if !c.hasRange() {
			kept *= v.keptBy(from, conjunct)
			continue
		}
		if limits[c] == nil {
			limited = append(limited, c)
		}
		limits[c] = append(limits[c], found...)
	}
	for _, c := range limited {
		kept *= v.keptInRange(c, limits[c])
	}
	return kept
}

// limitsIn returns what a condition compares with constants by their order, or nil.
func limitsIn(condition *ast.Node) (operand *ast.Node, limits []limit) {
	switch typ := condition.Type(); typ {
	case ast.Between:
		input, lower, upper := condition.Between()
		if isConstant(lower) && isConstant(upper) {
			return input, []limit{{lower, false}, {upper, true}}
		}
	case ast.Less, ast.LessOrEqual, ast.Greater, ast.GreaterOrEqual:
		ascends := typ == ast.Less || typ == ast.LessOrEqual
		if isConstant(condition.Right()) {
			return condition.Left(), []limit{{condition.Right(), ascends}}
		}
		if isConstant(condition.Left()) {
			return condition.Right(), []limit{{condition.Left(), !ascends}}
		}
	}
	return nil, nil
}

func isConstant(expression *ast.Node) bool {
	return !expression.Contains(func(n *ast.Node) bool {
		return n.Class() == ast.ClassColumn || n.Class() == ast.ClassParameter || n.IsQuery()
	})
}

func (v *View) keptInRange(c Column, limits []limit) float64 {
	guess := math.Pow(keptByAny, float64(len(limits)))
	rows, counted := v.storedRows(c)
	if !counted || ast.TypeOf(c.typ) == nil {
		return guess
	}
	least, greatest, rangeState := v.valueRange(c, &v.others)
	low, high, states := least, greatest, []state{rangeState}
	for _, l := range limits {
		s := v.lookUp(statistic{kind: constantValue, constant: ast.TryCast(l.constant, ast.TypeOf(c.typ))}, &v.others)
		states = append(states, s.state)
		if l.isUpper {
			high = min(high, s.value)
		} else {
			low = max(low, s.value)
		}
	}
	switch {
	case slices.Contains(states, unknowable):
		return guess
	case slices.Contains(states, unasked):
		return v.assume(guess, 1, keptAtLeast)
	case high < low:
		return 0
	}
	step := (greatest - least) / rows
	if c.isDiscrete() || step == 0 {
		step = 1
	}
	length := greatest - least + step
	even := (high - low + step) / length
	isTime := !c.isInteger() && !c.typ.Floating() && c.typ.ID != column.Decimal
	if isTime || c.isInteger() && length >= rows && length <= denseSlack*rows {
		return even
	}
	// Amounts and counts, unlike times and ids, tend to crowd at the low end of their range.
	crowded := math.Log((high-least+2*step)/(low-least+step)) / math.Log(1+length/step)
	return max(even, math.Sqrt(even*crowded))
}

// keptBy estimates the selectivity of a condition that is no range of a column.
func (v *View) keptBy(from, condition *ast.Node) float64 {
	switch condition.Type() {
	case ast.ConjunctionOr:
		rejected := 1.0
		for _, alternative := range condition.Disjuncts() {
			rejected *= 1 - v.Selectivity(from, alternative.Conjuncts())
		}
		return 1 - rejected
	case ast.Equal, ast.NotDistinct:
		operand, other := condition.Left(), condition.Right()
		if !readsColumn(operand) || operand.Class() == ast.ClassSubquery {
			operand, other = other, operand
		}
		if readsColumn(other) && other.Class() != ast.ClassSubquery || !readsColumn(operand) {
			return 1 // a join condition, or a constant one
		}
		return v.keptByValue(v.originIn(from, operand))
	case ast.In:
		operands := condition.Children()
		return min(1, float64(len(operands)-1)*v.keptByValue(v.originIn(from, operands[0])))
	case ast.IsNull:
		return keptByEquality
	case ast.NotEqual, ast.Distinct:
		if readsColumn(condition.Left()) && readsColumn(condition.Right()) {
			return 1
		}
		return keptByMost
	case ast.NotIn, ast.IsNotNull, ast.Not:
		return keptByMost
	}
	switch name := ast.Fold(condition.Name()); {
	case !readsColumn(condition):
		return 1
	case condition.Class() != ast.ClassFunction:
		return keptByAny
	case slices.Contains(patternFunctions, name):
		return keptByPattern
	case name == "!~~" || name == "!~~*":
		return keptByMost
	}
	return keptByAny
}

// keptByValue estimates the share of the rows that have one value in a column.
func (v *View) keptByValue(c Column) float64 {
	const labels = 4
	switch {
	case c.table == nil:
		return keptByEquality
	case c.typ.ID == column.Boolean:
		return keptByAny
	case v.timesRestricted(c) > 1: // as the kind of an edge is, in each alias of its table
		return 1 / v.Spread(c, labels).Values
	}
	return 1 / v.Spread(c, math.Sqrt(v.Size(c.table))).Values
}

// timesRestricted counts the equalities in the query between a constant and a column of this name.
func (v *View) timesRestricted(c Column) (count int) {
	restricts := func(operand, other *ast.Node) bool {
		return operand.Class() == ast.ClassColumn && ast.SameName(operand.Name(), c.name) && isConstant(other)
	}
	if known, done := v.restrictions[c.name]; done {
		return known
	}
	v.resolver.Query.Walk(func(n *ast.Node) bool {
		if n.Type() == ast.Equal && (restricts(n.Left(), n.Right()) || restricts(n.Right(), n.Left())) {
			count++
		}
		return true
	})
	v.restrictions[c.name] = count
	return count
}

package cost

import (
	"cmp"
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop"
)

// A good binary plan is what DuckDB is expected to run. It is found greedily from the estimates, so the
// order in which the tables were written does not matter.

// binaryPlan is a tree of hash joins, and the rows that it returns.
type binaryPlan struct {
	steps []step
	rows  float64
}

// step is one hash join.
type step struct {
	build, probe *operand
	// pairs is the number of rows that agree in their keys, on which the conditions are then tested.
	pairs      float64
	conditions []Condition
	// variables is the number that the sides share.
	variables int
}

// limits returns how many ends of bands the conditions set.
func (s step) limits() (limits int) {
	for _, c := range s.conditions {
		limits += c.Limits
	}
	return limits
}

// share returns that of the pairs which meet some of the conditions.
func (s step) share(counts func(Condition) bool) float64 {
	share := 1.0
	for _, c := range s.conditions {
		if counts(c) {
			share *= c.Selectivity
		}
	}
	return share
}

// operand is a relation, or the result of a step.
type operand struct {
	relations []int
	role      wcojop.Role
	rows      float64
	keys      []Key
	columns   []Column
	// isEdge says that it is a table of which a cycle has several aliases.
	isEdge bool
}

// skew returns how many times more pairs two columns with so many values make than if all values were equally frequent.
type skew func(values float64) float64

func usualSkew(values float64) float64 { return min(3, heavySkew(values)) }
func heavySkew(values float64) float64 { return math.Sqrt(values) }

func (j *Join) operands() []*operand {
	operands := make([]*operand, len(j.Relations))
	for i, r := range j.Relations {
		o := &operand{relations: []int{i}, role: r.Role, rows: r.Rows, keys: slices.Clone(r.Keys), columns: slices.Clone(r.Payload)}
		o.isEdge = j.Cyclic && j.readers(i) > 1
		if j.Preaggregated {
			o.rows = min(r.Groups, r.Rows)
		}
		for k, key := range r.Keys {
			o.columns = append(o.columns, key.Column)
			o.keys[k].Repeats = key.Repeats && (!j.Preaggregated || r.Groups > key.Values)
		}
		operands[i] = o
	}
	return operands
}

func (o *operand) keyOf(variable int) int {
	return slices.IndexFunc(o.keys, func(key Key) bool { return key.Variable == variable })
}

// matches returns the number of rows that each row of another operand finds in this one, and how many
// variables the two share.
func (o *operand) matches(other *operand, skew skew) (rows float64, shared int) {
	var counts []float64
	repeats := true
	for _, key := range o.keys {
		if at := other.keyOf(key.Variable); at >= 0 {
			counts = append(counts, max(key.Values, other.keys[at].Values, 1))
			repeats = repeats && key.Repeats && other.keys[at].Repeats
		}
	}
	values := combinations(counts)
	if len(counts) > 1 && o.isEdge && other.isEdge {
		const leastDegree = 4
		values = min(values, max(slices.Max(counts), o.rows/leastDegree))
	}
	switch {
	case len(counts) > 1 && !repeats:
		// Beside a unique key, a further equality is a filter, and as a rule one that many rows pass.
		const kept = 0.5
		values = min(values, slices.Max(counts)/kept)
	case len(counts) > 0 && repeats && o.rows*other.rows > values:
		values /= skew(min(values, o.rows, other.rows))
	}
	return o.rows / values, len(counts)
}

// combinations estimates the values that columns have together. They are seldom independent, so each
// further one counts for less.
func combinations(counts []float64) float64 {
	slices.Sort(counts)
	product := 1.0
	for _, count := range counts {
		product = count * math.Sqrt(product)
	}
	return product
}

// planFor joins, again and again, the two connected operands that give the fewest rows.
func (j *Join) planFor(operands []*operand, skew skew) binaryPlan {
	var plan binaryPlan
	for len(operands) > 1 {
		left, right := nextPair(operands, skew)
		s, joined := j.join(left, right, skew)
		plan.steps = append(plan.steps, s)
		operands = append(slices.DeleteFunc(operands, func(o *operand) bool { return o == left || o == right }), joined)
	}
	plan.rows = operands[0].rows
	return plan
}

// nextPair returns an inner operand and the one to join to it. Cross products come last.
func nextPair(operands []*operand, skew skew) (left, right *operand) {
	var bestLacking int
	var bestRows float64
	for i, a := range operands {
		for k, b := range operands {
			if a.role != wcojop.Inner || b.role == wcojop.Inner && k <= i {
				continue
			}
			matches, shared := b.matches(a, skew)
			lacking, rows := 0, a.rows*b.multiplier(matches)
			if shared == 0 || b.role != wcojop.Inner && shared < len(b.keys) {
				lacking = 1
			}
			if left == nil || cmp.Or(cmp.Compare(lacking, bestLacking), cmp.Compare(rows, bestRows)) < 0 {
				left, right, bestLacking, bestRows = a, b, lacking, rows
			}
		}
	}
	return left, right
}

// multiplier returns the rows that a row becomes if it has so many matches in the operand.
func (o *operand) multiplier(matches float64) float64 {
	switch o.role {
	case wcojop.Semi:
		return min(matches, 1)
	case wcojop.Anti:
		return 1
	case wcojop.Optional:
		return max(matches, 1)
	}
	return matches
}

// bandMatches is the number of rows that one is taken to find in a band with no key.
const bandMatches = 16

func (j *Join) join(left, right *operand, skew skew) (step, *operand) {
	matches, shared := right.matches(left, skew)
	s := step{build: right, probe: left, pairs: left.rows * right.multiplier(matches), variables: shared}
	if left.rows < right.rows {
		s.build, s.probe = left, right
	}
	joined := &operand{
		relations: slices.Concat(left.relations, right.relations), role: wcojop.Inner,
		keys: slices.Clone(left.keys), columns: slices.Concat(left.columns, right.columns),
	}
	for _, key := range right.keys {
		at := joined.keyOf(key.Variable)
		switch {
		case at < 0:
			joined.keys = append(joined.keys, key)
		case right.role == wcojop.Inner:
			joined.keys[at].Values = min(joined.keys[at].Values, key.Values)
			fallthrough
		case right.role == wcojop.Optional:
			joined.keys[at].Repeats = joined.keys[at].Repeats || key.Repeats
		}
	}
	for _, c := range j.Conditions {
		if joined.has(c.Relations) && !left.has(c.Relations) && !right.has(c.Relations) {
			s.conditions = append(s.conditions, c)
		}
	}
	if shared == 0 && s.limits() >= 2 {
		matches = min(matches, bandMatches*s.probe.rows/left.rows)
	}
	if len(s.conditions) > 0 {
		s.pairs = left.rows * matches
	}
	joined.rows = left.rows * right.multiplier(matches*s.share(func(Condition) bool { return true }))
	return s, joined
}

func (o *operand) has(relations []int) bool {
	return !slices.ContainsFunc(relations, func(r int) bool { return !slices.Contains(o.relations, r) })
}

// core returns the operands whose rows quiver enumerates for a grouping. It folds each of the others
// into a neighbour that has all the variables which it shares with the rest.
func (j *Join) core(needed []int) []*operand {
	for _, c := range j.Conditions {
		needed = slices.Concat(needed, c.Relations)
	}
	operands := j.operands()
	for {
		at := slices.IndexFunc(operands, func(o *operand) bool {
			return !slices.Contains(needed, o.relations[0]) && parentOf(o, operands) != nil
		})
		if at < 0 {
			return operands
		}
		child, parent := operands[at], parentOf(operands[at], operands)
		matches, _ := child.matches(parent, usualSkew)
		parent.rows *= min(child.multiplier(matches), 1)
		operands = slices.Delete(operands, at, at+1)
	}
}

func parentOf(child *operand, operands []*operand) *operand {
	others := slices.DeleteFunc(slices.Clone(operands), func(o *operand) bool { return o == child })
	for _, parent := range others {
		leadsElsewhere := func(key Key) bool {
			return parent.keyOf(key.Variable) < 0 && slices.ContainsFunc(others, func(o *operand) bool { return o.keyOf(key.Variable) >= 0 })
		}
		if parent.role == wcojop.Inner && !slices.ContainsFunc(child.keys, leadsElsewhere) {
			return parent
		}
	}
	return nil
}

package cost

import (
	"slices"

	"github.com/quiver-duckdb/quiver/wcojop"
)

// Join describes a join, and what its SELECT wants of it.
type Join struct {
	Relations  []Relation
	Conditions []Condition
	// Inputs are the feeds, which several relations may share.
	Inputs []Input
	// Groupings has one for each DISTINCT aggregate, and one for the others. It is empty if every row is wanted.
	Groupings []Grouping
	// Regrouped says that DuckDB groups quiver's groups again.
	Regrouped bool
	// Preaggregated says that DuckDB groups each relation before it joins them.
	Preaggregated bool
	Cyclic        bool
}

// Relation is one use of a table in a join.
type Relation struct {
	Role wcojop.Role
	// Stored rows are scanned, and Rows of them pass the filters.
	Stored, Rows float64
	// Groups is the number of those that differ in a key or a grouping column.
	Groups float64
	Keys   []Key
	// Input is the position of its feed.
	Input int
	// Payload are the other columns that are read.
	Payload []Column
}

// Key is a column that an equality ties to those with the same variable.
type Key struct {
	Column
	Variable int
	// Repeats says that the table has several rows for a value.
	Repeats bool
	// Filtered says that a filter reads only this column, and so narrows all that are joined to it.
	Filtered bool
}

// Condition is one over several relations that is no equality.
type Condition struct {
	Relations   []int
	Selectivity float64
	// Limits is the number of ends of a band that it sets, which quiver can seek.
	Limits int
	// Cheap says that it only compares two columns.
	Cheap bool
}

// Grouping is one pass of aggregation.
type Grouping struct {
	// Relations are those whose rows must be seen together. quiver aggregates the others before the join.
	Relations []int
	// Groups is the number of possible groups.
	Groups float64
}

// Compare decides which engine runs a join.
func (j *Join) Compare(m Machine) Comparison {
	expected, grows := j.compare(m, usualSkew)
	// Without a cycle, DuckDB mostly does better than expected, as the keys of one input filter the scans of the others.
	const margin = 1.4
	needsMargin := !j.Cyclic && len(j.Inputs) > 1 && expected.Quiver > smallStake
	if needsMargin {
		expected.Take = margin*expected.Quiver < expected.DuckDB
	}
	switch {
	case !grows && j.Preaggregated && expected.winsClearly():
		expected.Reason = "it aggregates a many-to-many join, and groups the tables faster than DuckDB"
	case !grows && j.Preaggregated:
		expected.Take, expected.Reason = false, "DuckDB aggregates both tables before it joins them"
	case grows && j.keepsItsPairs():
		expected.Take, expected.Reason = false, "each of its rows is needed, and DuckDB lists them as fast"
	case expected.Take && grows && j.Cyclic:
		expected.Reason = "it has a cycle, and a binary plan builds rows only to drop them"
	case expected.Take && grows && j.lists():
		expected.Reason = "its conditions drop most pairs of a many-to-many join"
	case expected.Take && grows:
		expected.Reason = "it aggregates a many-to-many join"
	case !needsMargin && expected.keepsPromise() && j.winsWithHeavyKeys(m):
		expected.Take, expected.Reason = true, "a few frequent keys would make it grow, and little is lost if there are none"
	default:
		if small := j.compareAsSmall(m); small.Take {
			return m.overridden(small)
		}
		expected.Take, expected.Reason = false, j.whyNot(expected, grows)
	}
	return m.overridden(expected)
}

func (j *Join) winsWithHeavyKeys(m Machine) bool {
	c, grows := j.compare(m, heavySkew)
	return grows && c.winsClearly()
}

func (j *Join) whyNot(c Comparison, grows bool) string {
	unfiltered := j.unfiltered()
	switch {
	case !grows && !unfiltered.grows(unfiltered.binaryPlan(usualSkew)):
		return "it does not grow beyond its largest table"
	case !grows:
		return "its filters leave so few rows that DuckDB reads little of the other tables"
	case c.DuckDB < joinStart:
		return "it is too small to repay the planning"
	}
	return costlyInputs(j.Inputs)
}

func (j *Join) lists() bool { return len(j.Groupings) == 0 }

// keepsItsPairs reports whether all rows are wanted of a join that drops hardly any on the way. DuckDB
// may then do much better than expected, by filters that it derives from the query around the join.
func (j *Join) keepsItsPairs() bool {
	dropsPairs := func(c Condition) bool { return c.Selectivity < 1 }
	return j.lists() && !j.Cyclic && !slices.ContainsFunc(j.Conditions, dropsPairs)
}

func (j *Join) compare(m Machine, skew skew) (c Comparison, grows bool) {
	plan := j.binaryPlan(skew)
	return m.compare(joinStart, j.quiverCost(plan, skew), j.duckDBCost(plan), j.Inputs), j.grows(plan)
}

func (j *Join) binaryPlan(skew skew) binaryPlan { return j.planFor(j.operands(), skew) }

// grows reports whether a step of a plan has clearly more rows than any input.
func (j *Join) grows(plan binaryPlan) bool {
	const clearly = 1.5
	largest := 0.0
	for _, r := range j.Relations {
		largest = max(largest, r.Rows)
	}
	return slices.ContainsFunc(plan.steps, func(s step) bool { return s.pairs > clearly*largest })
}

func (j *Join) duckDBCost(plan binaryPlan) (total float64) {
	// A row that has no match is mostly dropped by a filter in its scan.
	const missedProbe, probe, pair, condition = 1.5, 12, 7, 12
	// A band without a key is joined by nested loops, or by sorting both sides.
	const nestedLoop, sorted = 2, 200
	for _, r := range j.Relations {
		total += r.Stored * scanCost
		if j.Preaggregated {
			total += r.Rows * groupCost(r.Groups)
		}
	}
	for _, s := range plan.steps {
		if s.variables == 0 && s.limits() > 0 {
			total += min(s.build.rows*s.probe.rows*nestedLoop, (s.build.rows+s.probe.rows)*sorted+s.pairs*pair)
			continue
		}
		slowdown := cacheFactor(s.build.rows)
		total += s.build.rows * buildCost(s.build.rows, s.build.columns)
		total += s.probe.rows*missedProbe + min(s.probe.rows, s.pairs)*probe*slowdown + s.pairs*pair*slowdown
		if s.variables > 1 {
			total += s.probe.rows * probe * slowdown // no filter on one column drops its rows
		}
		if len(s.conditions) > 0 {
			total += s.pairs * condition
		}
	}
	for _, g := range j.Groupings {
		total += plan.rows * groupCost(min(g.Groups, plan.rows))
	}
	return total
}

func (j *Join) quiverCost(plan binaryPlan, skew skew) float64 {
	const pass, returned, groupingRatio = 10, 20, 0.5
	total := feedCost(j.Inputs)
	for _, r := range j.Relations {
		total += r.Rows * pass * float64(1+len(r.Payload))
	}
	if j.lists() {
		return total + j.enumerationCost(plan) + plan.rows*returned
	}
	for _, g := range j.Groupings {
		core := j.planFor(j.core(g.Relations), skew)
		groups := min(g.Groups, core.rows)
		total += j.enumerationCost(core) + core.rows*groupingRatio*groupCost(groups)
		if j.Regrouped {
			total += groups * (returned + groupCost(groups))
		}
	}
	return total
}

// enumerationCost is that of sorting relations into tries, and of walking those. quiver visits no more
// than the rows that a binary plan builds, and does not copy them.
func (j *Join) enumerationCost(plan binaryPlan) (total float64) {
	const trieLevel, seek, visit, condition = 10, 25, 3, 12
	const triesOfFeed = 2
	for _, s := range plan.steps {
		for _, o := range []*operand{s.build, s.probe} {
			if len(o.relations) == 1 {
				share := min(triesOfFeed/j.readers(o.relations[0]), 1)
				total += share * o.rows * trieLevel * cacheFactor(o.rows) * float64(len(o.keys))
			}
		}
		visited := s.pairs
		if s.limits() > 0 {
			total += (s.build.rows + s.probe.rows) * seek
			visited *= s.share(func(c Condition) bool { return c.Limits > 0 })
		}
		total += visited * visit
		if slices.ContainsFunc(s.conditions, func(c Condition) bool { return !c.Cheap }) {
			total += visited * condition
		}
	}
	return total
}

// readers returns the number of relations that share the feed of one.
func (j *Join) readers(relation int) (count float64) {
	for _, r := range j.Relations {
		if r.Input == j.Relations[relation].Input {
			count++
		}
	}
	return count
}

package cost

import (
	"slices"
	"time"
)

// stakeOfTable is the expected time of quiver that is worth as much as the questions about one table.
const stakeOfTable = 5 * float64(time.Millisecond)

// compareAsSmall takes a many-to-many join of small tables whatever its filters keep. To estimate those
// takes about as long as to run it, and errs by far where values are skewed.
func (j *Join) compareAsSmall(m Machine) Comparison {
	for _, r := range j.Relations {
		if slices.ContainsFunc(r.Keys, func(key Key) bool { return key.Filtered }) {
			return Comparison{}
		}
	}
	whole := j.ofForeignKeys()
	c, grows := whole.compare(m, usualSkew)
	stake := stakeOfTable * float64(len(j.Relations))
	isCheapSelfJoin := j.hasSelfJoin() && c.Quiver <= stake/2
	c.Take = isCheapSelfJoin || grows && !j.Cyclic && c.Quiver <= stake && whole.winsWithHeavyKeys(m)
	c.Reason = "it may grow, and its tables are so small that little is lost if it does not"
	return c
}

// hasSelfJoin reports whether a table is joined with itself, which as a rule is many-to-many although its size
// cannot show that, and has enough rows for that to matter.
func (j *Join) hasSelfJoin() bool {
	const leastRows = 5000
	for i, r := range j.Relations {
		if j.readers(i) > 1 && r.Stored >= leastRows {
			return true
		}
	}
	return false
}

// unfiltered returns the join of all stored rows.
func (j *Join) unfiltered() *Join {
	whole := *j
	whole.Relations, whole.Inputs = slices.Clone(j.Relations), slices.Clone(j.Inputs)
	for i, r := range j.Relations {
		whole.Relations[i].Rows, whole.Relations[i].Keys = r.Stored, slices.Clone(r.Keys)
	}
	for i, input := range j.Inputs {
		whole.Inputs[i].Rows, whole.Inputs[i].Columns = input.Stored, slices.Clone(input.Columns)
	}
	return &whole
}

// ofForeignKeys returns the unfiltered join as the sizes of its tables alone suggest it: each key is a dense
// id, and has no more values than the smallest table that shares it has rows.
func (j *Join) ofForeignKeys() *Join {
	smallest := map[int]float64{}
	for _, r := range j.Relations {
		for _, key := range r.Keys {
			if rows, seen := smallest[key.Variable]; !seen || r.Stored < rows {
				smallest[key.Variable] = r.Stored
			}
		}
	}
	whole := j.unfiltered()
	for _, r := range whole.Relations {
		for k := range r.Keys {
			key := &r.Keys[k]
			key.Values = min(key.Values, smallest[key.Variable])
			key.Repeats = r.Stored > LeastFanOut*key.Values
		}
	}
	for _, input := range whole.Inputs {
		for k := range input.Columns {
			input.Columns[k].Dense = true
		}
	}
	return whole
}

package relation

import "slices"

// Keys returns the outputs by which the result is grouped: all but the arguments of distinct counts.
func (j *Join) Keys() []Column { return j.Outputs[:len(j.Outputs)-len(j.Distinct)] }

// IsKey reports whether the result is grouped by a variable, which may be NoVariable.
func (j *Join) IsKey(variable int) bool {
	return variable != NoVariable && slices.ContainsFunc(j.Keys(), func(c Column) bool { return c.Variable == variable })
}

// ScattersRanked reports whether groups are ranked within partitions by which a variable does not cluster them.
func (j *Join) ScattersRanked(leading int) bool {
	isLeading := func(col int) bool { return col < len(j.Keys()) && j.Outputs[col].Variable == leading }
	return len(j.RankedWithin) > 0 && (leading == NoVariable || !slices.ContainsFunc(j.RankedWithin, isLeading))
}

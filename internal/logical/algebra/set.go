package algebra

import "slices"

// Set is numbers in ascending order. It is never changed in place.
type Set []int

// SetOf returns the set of the columns that are not None.
func SetOf(cols ...int) Set { return Set(nil).With(cols...) }

// Has reports whether the set holds col.
func (s Set) Has(col int) bool {
	_, found := slices.BinarySearch(s, col)
	return found
}

// With returns the set with more columns. It ignores None.
func (s Set) With(cols ...int) Set {
	all := slices.DeleteFunc(slices.Concat(s, cols), func(col int) bool { return col == None })
	slices.Sort(all)
	return slices.Compact(all)
}

// Within returns the part of s that is also in other.
func (s Set) Within(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(col int) bool { return !other.Has(col) })
}

// Without returns the part of s that is not in other.
func (s Set) Without(other Set) Set { return slices.DeleteFunc(slices.Clone(s), other.Has) }

// Covers reports whether the set holds all of cols.
func (s Set) Covers(cols []int) bool {
	return !slices.ContainsFunc(cols, func(col int) bool { return !s.Has(col) })
}

// Meets reports whether the set holds any of cols.
func (s Set) Meets(cols []int) bool { return slices.ContainsFunc(cols, s.Has) }

// Pick returns the items at the given positions.
func Pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

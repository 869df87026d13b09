// Package seq has the few operations on short slices that package slices lacks.
package seq

import "slices"

// Filter returns a new slice of the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Map returns the result of convert for each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// All reports whether every item meets the test.
func All[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// Add appends an item unless it is there already, and returns its index.
func Add[T comparable](items *[]T, item T) int {
	return AddFunc(items, item, func(other T) bool { return other == item })
}

// AddFunc is Add, with a function that tells whether another item is the same.
func AddFunc[T any](items *[]T, item T, same func(T) bool) int {
	at := slices.IndexFunc(*items, same)
	if at < 0 {
		at = len(*items)
		*items = append(*items, item)
	}
	return at
}

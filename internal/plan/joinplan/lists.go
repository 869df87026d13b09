package joinplan

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return ast.SameName(name, other) })
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// position returns the index of the item that same accepts, which it appends if there is none.
func position[T any](items *[]T, item T, same func(T) bool) int {
	at := slices.IndexFunc(*items, same)
	if at < 0 {
		at = len(*items)
		*items = append(*items, item)
	}
	return at
}

// enter is position for items that == tells apart.
func enter[T comparable](items *[]T, item T) int {
	return position(items, item, func(other T) bool { return other == item })
}

func columnNamed(name string) func(binder.Column) bool {
	return func(c binder.Column) bool { return ast.SameName(c.Name, name) }
}

package ast

import "strings"

// Fold returns the form in which DuckDB compares names: only ASCII letters lose their case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// SameName reports whether DuckDB takes two names for the same.
func SameName(a, b string) bool { return a == b || len(a) == len(b) && Fold(a) == Fold(b) }

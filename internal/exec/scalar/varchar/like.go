package varchar

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
)

var likes = []kernel.Definition{
	kernel.Define("~~", kernel.Args(column.Varchar, column.Varchar), bindLike(0)),
	kernel.Define("!~~", kernel.Args(column.Varchar, column.Varchar), bindLike(1)),
	kernel.Define("~~*", kernel.Args(column.Varchar, column.Varchar), bindLikeInAnyCase(0)),
	kernel.Define("!~~*", kernel.Args(column.Varchar, column.Varchar), bindLikeInAnyCase(1)),
}

//go:noinline
func bindLike(negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		pattern, constant := s.LiteralText(1)
		if part, test := plainTest(pattern); constant && test != nil {
			return kernel.Total(func(c *kernel.Call, i int) int64 { return column.BoolWord(test(c.Text(0, i), part)) ^ negated })
		}
		return kernel.Total(func(c *kernel.Call, i int) int64 {
			return column.BoolWord(like(c, c.Text(0, i), c.Text(1, i))) ^ negated
		}).Costing(40)
	}
}

// plainTest returns the search that a pattern stands for if it has wildcards only at its ends, or nil.
func plainTest(pattern string) (part string, test func(text, part string) bool) {
	part, openStart := strings.CutPrefix(pattern, "%")
	part, openEnd := strings.CutSuffix(part, "%")
	switch {
	case strings.ContainsAny(part, "%_"):
	case openStart && openEnd:
		return part, contains
	case openStart:
		return part, strings.HasSuffix
	case openEnd:
		return part, strings.HasPrefix
	}
	return "", nil
}

//go:noinline
func bindLikeInAnyCase(negated int64) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		literal, constant := s.LiteralText(1)
		literal = strings.ToLower(literal)
		return kernel.Total(func(c *kernel.Call, i int) int64 {
			pattern := literal
			if !constant {
				pattern = column.Text(c.Heap.PutBytes(mapped(c, c.Text(1, i), 'A', 'Z', unicode.ToLower)))
			}
			text := kernel.View(mapped(c, c.Text(0, i), 'A', 'Z', unicode.ToLower))
			return column.BoolWord(like(c, text, pattern)) ^ negated
		})
	}
}

// like matches each run of the pattern between two % at its first place, which never loses a match.
func like(c *kernel.Call, text, pattern string) bool {
	if last := len(pattern) - 1; last > 0 && pattern[0] == '%' && pattern[last] == '%' && strings.IndexByte(pattern[1:last], '%') < 0 {
		_, found := cutThroughRun(c, text, pattern[1:last]) // as a guard against cycles has it
		return found
	}
	run, pattern, open := strings.Cut(pattern, "%")
	text, matched := cutRun(text, run)
	for matched && open {
		run, pattern, open = strings.Cut(pattern, "%")
		if open {
			text, matched = cutThroughRun(c, text, run)
			continue
		}
		if !strings.Contains(run, "_") {
			return strings.HasSuffix(text, run)
		}
		text, matched = cutRun(text[offsetOf(text, Characters(text)-Characters(run)):], run)
	}
	return matched && text == ""
}

// cutRun removes from the start of text what matches a pattern that has no %.
func cutRun(text, run string) (string, bool) {
	for i := range len(run) {
		size := 1
		switch {
		case text == "" || run[i] != '_' && run[i] != text[0]:
			return "", false
		case run[i] == '_':
			_, size = utf8.DecodeRuneInString(text)
		}
		text = text[size:]
	}
	return text, true
}

// cutThroughRun removes the first match of a run, and all before it. It searches for the last literal
// part of the run, since names differ most at their ends.
func cutThroughRun(c *kernel.Call, text, run string) (string, bool) {
	if strings.IndexByte(run, '_') < 0 {
		_, after, found := cut(text, run)
		return after, found
	}
	end := len(strings.TrimRight(run, "_"))
	start := strings.LastIndexByte(run[:end], '_') + 1
	for at := 0; at <= len(text); at++ {
		c.Run.Check()
		skipped := simd.Index(text[at:], run[start:end])
		if skipped < 0 {
			break
		}
		at += skipped
		if endsWithRun(text[:at], run[:start]) {
			return cutRun(text[at+end-start:], run[end:])
		}
	}
	return "", false
}

// endsWithRun reports whether the end of text matches a pattern that has no %.
func endsWithRun(text, run string) bool {
	for i := len(run) - 1; i >= 0; i-- {
		size := 1
		switch {
		case text == "" || run[i] != '_' && run[i] != text[len(text)-1]:
			return false
		case run[i] == '_':
			_, size = utf8.DecodeLastRuneInString(text)
		}
		text = text[:len(text)-size]
	}
	return true
}

package varchar

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

var likes = []kernel.Definition{
	kernel.Define("~~", kernel.Args(column.Varchar, column.Varchar), kernel.Always(likeInSameCase(0))),
	kernel.Define("!~~", kernel.Args(column.Varchar, column.Varchar), kernel.Always(likeInSameCase(1))),
	kernel.Define("~~*", kernel.Args(column.Varchar, column.Varchar), bindLikeInAnyCase(0)),
	kernel.Define("!~~*", kernel.Args(column.Varchar, column.Varchar), bindLikeInAnyCase(1)),
}

//go:noinline
func likeInSameCase(negated int64) kernel.Overload {
	return kernel.Total(func(c *kernel.Call, i int) int64 {
		return column.BoolWord(like(c, c.Text(0, i), c.Text(1, i))) ^ negated
	})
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

// cutThroughRun removes the first match of a run, and all before it.
func cutThroughRun(c *kernel.Call, text, run string) (string, bool) {
	if !strings.Contains(run, "_") {
		_, after, found := strings.Cut(text, run)
		return after, found
	}
	for offset := range text {
		c.Run.Check()
		if after, found := cutRun(text[offset:], run); found {
			return after, true
		}
	}
	return "", false
}

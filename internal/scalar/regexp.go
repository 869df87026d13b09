package scalar

import (
	"regexp"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/column"
)

// Go and DuckDB both have the syntax and the matching of RE2. Patterns and options must be constant.
var patterns = []definition{
	{"regexp_matches", twoTexts, bindRegexpTest("", "")},
	{"regexp_full_match", twoTexts, bindRegexpTest(`\A(?:`, `)\z`)},
	{"regexp_extract", twoTexts, bindRegexpExtract},
	{"regexp_extract", of(column.Varchar, column.Varchar, column.Integer), bindRegexpExtract},
	{"regexp_replace", nil, bindRegexpReplace},
}

// literalRegexp returns the pattern in the second argument between two affixes, or nil.
func literalRegexp(s *Signature, prefix, suffix string) *regexp.Regexp {
	pattern, ok := s.literalText(1)
	if _, err := regexp.Compile(pattern); !ok || err != nil {
		return nil
	}
	compiled, _ := regexp.Compile(prefix + pattern + suffix)
	return compiled
}

func bindRegexpTest(prefix, suffix string) binding {
	return func(s *Signature) Overload {
		pattern := literalRegexp(s, prefix, suffix)
		return onlyIf(pattern != nil, total(func(c *Call, i int) int64 { return column.BoolWord(pattern.MatchString(c.text(0, i))) }))
	}
}

func bindRegexpExtract(s *Signature) Overload {
	const lastGroup = 9
	pattern, group := literalRegexp(s, "", ""), 0
	if len(s.Args) > 2 {
		if s.Literals[2] == nil {
			return Overload{}
		}
		group = int(s.Literals[2].Word)
	}
	matches := pattern != nil && group >= 0 && group <= min(pattern.NumSubexp(), lastGroup)
	return onlyIf(matches, total(func(c *Call, i int) int64 {
		if groups := pattern.FindStringSubmatch(c.text(0, i)); groups != nil {
			return c.Heap.PutText(groups[group])
		}
		return c.Heap.PutText("")
	}))
}

// bindRegexpReplace takes a replacement that refers to no group, and no option but 'g'.
func bindRegexpReplace(s *Signature) Overload {
	pattern := literalRegexp(s, "", "")
	replacement, constant := s.literalText(2)
	options, _ := s.literalText(3)
	global := options == "g"
	matches := pattern != nil && constant && !strings.Contains(replacement, `\`) && (len(s.Args) == 3 || global)
	return onlyIf(matches, total(func(c *Call, i int) int64 {
		text := c.text(0, i)
		if global {
			return c.Heap.PutText(pattern.ReplaceAllLiteralString(text, replacement))
		}
		match := pattern.FindStringIndex(text)
		if match == nil {
			return c.word(0, i)
		}
		return c.put(append(append(append(c.scratch(), text[:match[0]]...), replacement...), text[match[1]:]...))
	}))
}

package scalar

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// Go and DuckDB both have the syntax and the matching of RE2. Patterns and options must be constant.
var patterns = []definition{
	{"regexp_matches", twoTexts, bindRegexpTest("", "")},
	{"regexp_full_match", twoTexts, bindRegexpTest(`\A(?:`, `)\z`)},
	{"regexp_extract", twoTexts, bindRegexpExtract},
	{"regexp_extract", of(column.Varchar, column.Varchar, column.Integer), bindRegexpExtract},
	{"string_split_regex str_split_regex regexp_split_to_array", twoTexts, bindRegexpSplit},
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

//go:noinline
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

// bindRegexpSplit takes a pattern that has to consume a character, and looks at no other.
func bindRegexpSplit(s *Signature) Overload {
	pattern := literalRegexp(s, "", "")
	matches := pattern != nil && !pattern.MatchString("") && !looksAround.MatchString(pattern.String())
	return onlyIf(matches, total(func(c *Call, i int) int64 {
		pieces := pattern.Split(c.text(0, i), -1)
		result, items := c.Heap.NewItems(len(pieces), false)
		for position, piece := range pieces {
			items.Words[position] = c.Heap.PutText(piece)
		}
		return result
	}))
}

var (
	looksAround = regexp.MustCompile(`(^|[^[])\^|\$|\\[bBAz]`)
	escapes     = regexp.MustCompile(`(?s)\\.?|\$`)
)

// bindRegexpReplace takes no option but 'g'.
func bindRegexpReplace(s *Signature) Overload {
	pattern := literalRegexp(s, "", "")
	replacement, known := s.literalText(2)
	options, _ := s.literalText(3)
	global := options == "g"
	if pattern == nil || len(s.Args) > 3 && !global {
		return Overload{}
	}
	template := escapes.ReplaceAllStringFunc(replacement, func(escape string) string {
		switch escape {
		case "$":
			return "$$"
		case `\\`:
			return `\`
		}
		group, err := strconv.Atoi(escape[1:])
		known = known && err == nil && group <= pattern.NumSubexp()
		return "${" + escape[1:] + "}"
	})
	return onlyIf(known, total(func(c *Call, i int) int64 {
		text := c.text(0, i)
		if global {
			return c.replaceAll(pattern, text, template)
		}
		match := pattern.FindStringSubmatchIndex(text)
		if match == nil {
			return c.word(0, i)
		}
		return c.put(append(pattern.ExpandString(append(c.scratch(), text[:match[0]]...), template, text, match), text[match[1]:]...))
	}))
}

// replaceAll first charges the arena for a result that may be long, since package regexp builds it,
// and copies it, on Go's heap.
func (c *Call) replaceAll(pattern *regexp.Regexp, text, template string) int64 {
	const copies = 3
	if len(text)*len(template) > longText {
		size, groups := len(text), strings.Count(template, "${")
		pattern.ReplaceAllStringFunc(text, func(match string) string {
			size += len(template) + (groups-1)*len(match)
			return ""
		})
		defer mem.Free(c.Arena, mem.Raw[byte](c.Arena, copies*size, "the result of regexp_replace"))
	}
	return c.Heap.PutText(pattern.ReplaceAllString(text, template))
}

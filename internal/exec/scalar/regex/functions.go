// Package regex is the functions of regular expressions.
//
// Go's regexp/syntax parses and compiles them. The matching is done here, since package regexp has no
// deterministic automaton, cannot be interrupted, and builds its results outside the memory limit.
package regex

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
)

// Functions are the overloads of this package. Patterns, options and replacements must be constant.
var Functions = []kernel.Definition{
	kernel.Define("regexp_matches", nil, bindTest(false)),
	kernel.Define("regexp_full_match", nil, bindTest(true)),
	kernel.Define("regexp_extract", nil, bindExtract),
	kernel.Define("string_split_regex str_split_regex regexp_split_to_array", nil, bindSplit),
	kernel.Define("regexp_replace", nil, bindReplace),
}

func costly(f kernel.RowFunc) kernel.Overload { return kernel.Total(f).Costing(120) }

// literalOptions returns the options in an argument that may be absent, and whether they are constant.
func literalOptions(s *kernel.Signature, arg int) (string, bool) {
	options, constant := s.LiteralText(arg)
	return options, constant || arg >= len(s.Args)
}

// literalTree parses the second argument, or returns nil.
func literalTree(s *kernel.Signature, options string) *syntax.Regexp {
	expression, constant := s.LiteralText(1)
	if !constant {
		return nil
	}
	return parse(expression, options)
}

// locatingPattern returns the second argument for a function that asks where it matches, or nil.
func locatingPattern(s *kernel.Signature, options string) *pattern {
	tree := literalTree(s, options)
	if tree == nil || loopsOnEmpty(tree) {
		return nil
	}
	return compile(tree)
}

//go:noinline
func bindTest(whole bool) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		options, constant := literalOptions(s, 2)
		tree := literalTree(s, options)
		if whole && tree != nil {
			tree = anchored(tree)
		}
		p := compile(tree)
		return kernel.OnlyIf(constant && p != nil, costly(func(c *kernel.Call, i int) int64 {
			return column.BoolWord(p.matches(c.Run, c.Text(0, i)))
		}))
	}
}

func bindExtract(s *kernel.Signature) kernel.Overload {
	options, constant := literalOptions(s, 3)
	p, group := locatingPattern(s, options), 0
	if len(s.Args) > 2 {
		if s.Args[2].ID != column.Integer || s.Literals[2] == nil {
			return kernel.Overload{}
		}
		group = int(s.Literals[2].Word)
	}
	supported := constant && p != nil && group >= 0 && group <= min(p.tree.MaxCap(), lastGroup)
	return kernel.OnlyIf(supported, costly(func(c *kernel.Call, i int) int64 {
		var g groups
		text := c.Text(0, i)
		if !p.findGroups(c.Run, text, 0, group, &g) {
			return c.Heap.PutText("")
		}
		return c.Heap.PutPart(g.text(text, group))
	}))
}

func bindSplit(s *kernel.Signature) kernel.Overload {
	options, constant := literalOptions(s, 2)
	p := locatingPattern(s, options)
	return kernel.OnlyIf(constant && p != nil, costly(func(c *kernel.Call, i int) int64 {
		text, from, pieces := c.Text(0, i), 0, c.ScratchWords(0)
		for from < len(text) {
			if release.First() { // it searches each rest as a text of its own, so ^ matches again
				text, from = text[from:], 0
			}
			start, end, found := p.find(c.Run, text, from)
			if found && end == from {
				// An empty separator at the start counts after the first character, unless that is the last.
				_, size := runeAt(text, from)
				start, end, found = from+size, from+size, from+size < len(text)
			}
			if !found {
				break
			}
			pieces = c.ScratchWords(len(pieces) + 1)
			pieces[len(pieces)-1], from = c.Heap.PutPart(text[from:start]), end
		}
		result, items := c.Heap.NewItems(len(pieces)+1, false)
		copy(items.Words, pieces)
		items.Words[len(pieces)] = c.Heap.PutPart(text[from:])
		return result
	}))
}

// replacement is the third argument of regexp_replace: a text before each group, and one after the last.
type replacement struct {
	texts  []string
	groups []int
}

func parseReplacement(template string) (r replacement, valid bool) {
	text := ""
	for {
		before, rest, escaped := strings.Cut(template, `\`)
		text += before
		switch {
		case !escaped:
			r.texts = append(r.texts, text)
			return r, true
		case strings.HasPrefix(rest, `\`):
			text += `\`
		case rest != "" && '0' <= rest[0] && rest[0] <= '9':
			r.texts, r.groups = append(r.texts, text), append(r.groups, int(rest[0]-'0'))
			text = ""
		default:
			return r, false
		}
		template = rest[1:]
	}
}

func (r replacement) appendTo(c *kernel.Call, built []byte, text string, g *groups) []byte {
	for n, group := range r.groups {
		built = c.Append(c.Append(built, r.texts[n]), g.text(text, group))
	}
	return c.Append(built, r.texts[len(r.groups)])
}

func bindReplace(s *kernel.Signature) kernel.Overload {
	options, constantOptions := literalOptions(s, 3)
	template, constantTemplate := s.LiteralText(2)
	r, valid := parseReplacement(template)
	p, global := locatingPattern(s, strings.ReplaceAll(options, "g", "")), strings.Contains(options, "g")
	last := slices.Max(append([]int{0}, r.groups...))
	supported := constantOptions && constantTemplate && valid && p != nil && last <= p.tree.MaxCap()
	return kernel.OnlyIf(supported, costly(func(c *kernel.Call, i int) int64 {
		var g groups
		text, built := c.Text(0, i), c.Scratch(0)
		copied, replaced := 0, false
		for from := 0; from <= len(text) && (global || !replaced); {
			if !p.findGroups(c.Run, text, from, last, &g) {
				break
			}
			if replaced && g[1] == copied { // an empty match right after another does not count
				_, size := runeAt(text, from)
				from += max(size, 1)
				continue
			}
			built = r.appendTo(c, c.Append(built, text[copied:g[0]]), text, &g)
			from, copied, replaced = g[1], g[1], true
		}
		if !replaced {
			return c.Word(0, i)
		}
		return c.Heap.PutBytes(c.Append(built, text[copied:]))
	}))
}

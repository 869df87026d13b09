package regex

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// pattern is a compiled regular expression. It serves one goroutine.
type pattern struct {
	tree    *syntax.Regexp
	program *syntax.Prog
	// prefix begins every match.
	prefix string
	// atStart says that a match can begin only where the text does, and atEnd that it ends with it.
	atStart, atEnd bool
	// The automata are made when they are first needed.
	forward, backward *dfa
	backtracker       backtracker
}

// parse returns the tree of an expression, or nil unless DuckDB's RE2 is known to read it alike.
func parse(expression, options string) *syntax.Regexp {
	flags := syntax.Perl
	for _, option := range options {
		switch option {
		case 'i':
			flags |= syntax.FoldCase
		case 'c':
			flags &^= syntax.FoldCase
		case 's':
			flags |= syntax.DotNL
		default:
			return nil
		}
	}
	tree, err := syntax.Parse(expression, flags)
	if err != nil || strings.Contains(expression, "(?<") || !knowsClasses(expression) {
		return nil
	}
	// RE2 works on bytes, and finds \B inside a character too.
	if holds(tree, func(node *syntax.Regexp) bool { return node.Op == syntax.OpNoWordBoundary }) {
		return nil
	}
	return tree
}

var unicodeClass = regexp.MustCompile(`\\[pP](?:\{\^?([^}]*)\}|(.))`)

// knowsClasses reports whether RE2 has each Unicode class. It lacks Go's aliases and unassigned characters.
func knowsClasses(expression string) bool {
	for _, match := range unicodeClass.FindAllStringSubmatch(expression, -1) {
		name := match[1] + match[2]
		category := unicode.Categories[name] != nil && name != "C" && name != "Cn" && name != "LC"
		if !category && unicode.Scripts[name] == nil && name != "Any" {
			return false
		}
	}
	return true
}

func holds(tree *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(tree) || slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return holds(sub, test) })
}

// loopsOnEmpty reports whether a loop may pass without reading, as in (a*)*. Engines agree on whether
// such an expression matches, but not on where.
func loopsOnEmpty(tree *syntax.Regexp) bool {
	return holds(tree, func(node *syntax.Regexp) bool {
		loops := node.Op == syntax.OpStar || node.Op == syntax.OpPlus || node.Op == syntax.OpRepeat && node.Max < 0
		return loops && mayBeEmpty(node.Sub[0])
	})
}

func mayBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(tree.Sub, mayBeEmpty)
	case syntax.OpConcat:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	case syntax.OpRepeat:
		return tree.Min == 0 || mayBeEmpty(tree.Sub[0])
	default:
		return true
	}
}

// compile returns nil for no tree, and for one that might be too large for RE2.
func compile(tree *syntax.Regexp) *pattern {
	// RE2 allows some 700,000 instructions, and takes a few for each range of characters.
	const mostRanges = 30_000
	if tree == nil {
		return nil
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil
	}
	ranges := 0
	for _, inst := range program.Inst {
		ranges += max(len(inst.Rune)/2, 1)
	}
	if ranges > mostRanges {
		return nil
	}
	prefix, _ := program.Prefix()
	return &pattern{
		tree: tree, program: program, prefix: prefix, atStart: program.StartCond()&syntax.EmptyBeginText != 0,
		atEnd: tree.Op == syntax.OpConcat && tree.Sub[len(tree.Sub)-1].Op == syntax.OpEndText,
	}
}

// anchored returns the expression that matches only whole strings.
func anchored(tree *syntax.Regexp) *syntax.Regexp {
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{{Op: syntax.OpBeginText}, tree, {Op: syntax.OpEndText}}}
}

var mirrored = map[syntax.Op]syntax.Op{
	syntax.OpBeginLine: syntax.OpEndLine, syntax.OpEndLine: syntax.OpBeginLine,
	syntax.OpBeginText: syntax.OpEndText, syntax.OpEndText: syntax.OpBeginText,
}

// reversed returns the expression that matches the same strings, read from their end.
func reversed(tree *syntax.Regexp) *syntax.Regexp {
	mirror := *tree
	mirror.Op, mirror.Sub = cmp.Or(mirrored[tree.Op], tree.Op), nil
	for _, sub := range slices.Backward(tree.Sub) {
		mirror.Sub = append(mirror.Sub, reversed(sub))
	}
	if tree.Op == syntax.OpLiteral {
		mirror.Rune = slices.Clone(tree.Rune)
		slices.Reverse(mirror.Rune)
	}
	return &mirror
}

// matches reports whether any part of a text matches.
func (p *pattern) matches(run *work.Run, text string) bool { return p.findEnd(run, text, 0, true) >= 0 }

// find returns the first match that starts at or after an offset.
func (p *pattern) find(run *work.Run, text string, from int) (start, end int, found bool) {
	end = len(text)
	if p.atStart || !p.atEnd {
		end = p.findEnd(run, text, from, false)
	}
	if end < 0 {
		return 0, 0, false
	}
	if p.atStart {
		return 0, end, true
	}
	if p.backward == nil {
		program, err := syntax.Compile(reversed(p.tree).Simplify())
		fault.Check(err)
		p.backward = newDFA(program, true)
	}
	start = p.backward.scanBackward(run, text, from, end)
	return start, end, start >= 0
}

func (p *pattern) findEnd(run *work.Run, text string, from int, earliest bool) int {
	if p.prefix != "" {
		skipped := strings.Index(text[from:], p.prefix)
		if skipped < 0 {
			return -1
		}
		from += skipped
	}
	if p.forward == nil {
		p.forward = newDFA(p.program, false)
	}
	return p.forward.scanForward(run, text, from, earliest)
}

// runeBefore and runeAt give -1 and a size of 0 at the ends of the text, as package syntax expects.
func runeBefore(text string, at int) (rune, int) {
	if at == 0 {
		return -1, 0
	}
	return utf8.DecodeLastRuneInString(text[:at])
}

func runeAt(text string, at int) (rune, int) {
	if at == len(text) {
		return -1, 0
	}
	return utf8.DecodeRuneInString(text[at:])
}

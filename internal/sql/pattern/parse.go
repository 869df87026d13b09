// Package pattern is the shorthand that wcoj_match takes, and its expansion to a SQL join.
//
//	pattern    = item {"," item}
//	item       = ["not"] (atom | comparison)
//	atom       = (name {"." name} | string) "(" term {"," term} ")"
//	comparison = term operator term {operator term}
//	term       = variable | "_" | number | string | "true" | "false" | "$" name | "getvariable" "(" string ")"
package pattern

import (
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// maxTerms bounds the size of the expansion, far above what a person writes.
const maxTerms = 4096

// A term is a variable, a constant or, with neither, the wildcard.
type term struct {
	offset   int
	variable string
	constant *ast.Node
}

func (t term) isWildcard() bool { return t.variable == "" && t.constant == nil }

type atom struct {
	negated bool
	table   []string
	terms   []term
}

// A comparison is a chain such as a < b <= c, with one operator fewer than it has terms.
type comparison struct {
	negated   bool
	terms     []term
	operators []string
}

type pattern struct {
	source
	atoms       []atom
	comparisons []comparison
}

var operators = map[string]string{
	"=": ast.Equal, "==": ast.Equal, "<>": ast.NotEqual, "!=": ast.NotEqual,
	"<": ast.Less, "<=": ast.LessOrEqual, ">": ast.Greater, ">=": ast.GreaterOrEqual,
}

type parser struct {
	pattern
	// next is the first token that is not yet taken, and end is where it ends.
	next  token
	end   int
	terms int
}

func parse(text string) pattern {
	p := parser{pattern: pattern{source: source(text)}}
	p.take()
	for p.item(); p.next.kind != tokenEnd; p.item() {
		p.expect(",")
	}
	return p.pattern
}

func (p *parser) take() token {
	taken := p.next
	p.next, p.end = p.scan(p.end)
	return taken
}

func (t token) isSymbol(text string) bool { return t.kind == tokenSymbol && t.text == text }

func (t token) isKeyword(text string) bool { return t.kind == tokenWord && ast.SameName(t.text, text) }

func (t token) isName() bool { return t.kind == tokenWord || t.kind == tokenQuotedName }

func (p *parser) accept(symbol string) bool {
	found := p.next.isSymbol(symbol)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(`"` + symbol + `"`)
	}
}

func (p *parser) expected(what string) { p.fail(fault.Parser, p.next.offset, "expected %s", what) }

func (p *parser) item() {
	negated := p.next.isKeyword("not")
	if negated {
		p.take()
	}
	if p.next.kind == tokenSymbol || p.next.kind == tokenEnd {
		p.expected("an atom such as edge(a, b) or a comparison such as a < b")
	}
	second, _ := p.scan(p.end)
	namesTable := p.next.isName() && !p.next.isKeyword("getvariable") || p.next.kind == tokenString
	if namesTable && (second.isSymbol("(") || second.isSymbol(".")) {
		p.atom(negated)
	} else {
		p.comparison(negated)
	}
}

func (p *parser) atom(negated bool) {
	if p.next.text == "" {
		p.expected("a name")
	}
	a := atom{negated: negated, table: []string{p.take().text}}
	for p.accept(".") {
		if !p.next.isName() {
			p.expected("a name")
		}
		a.table = append(a.table, p.take().text)
	}
	p.expect("(")
	for a.terms = []term{p.term()}; !p.accept(")"); a.terms = append(a.terms, p.term()) {
		if !p.accept(",") {
			p.expected(`"," or ")"`)
		}
	}
	p.atoms = append(p.atoms, a)
}

func (p *parser) comparison(negated bool) {
	c := comparison{negated: negated, terms: []term{p.term()}}
	for p.next.kind == tokenSymbol && operators[p.next.text] != "" {
		c.operators = append(c.operators, operators[p.take().text])
		c.terms = append(c.terms, p.term())
	}
	if len(c.operators) == 0 {
		p.expected(`"(" or a comparison operator`)
	}
	p.comparisons = append(p.comparisons, c)
}

func (p *parser) term() term {
	if p.next.kind == tokenSymbol || p.next.kind == tokenEnd {
		p.expected("a variable, a constant or _")
	}
	first := p.take()
	p.terms++
	if p.terms > maxTerms {
		p.fail(fault.InvalidInput, first.offset, "a pattern has at most %d terms", maxTerms)
	}
	t := term{offset: first.offset}
	switch {
	case first.isKeyword("_"):
	case first.isKeyword("null"):
		p.fail(fault.Parser, first.offset, "NULL equals nothing; test for it in a view")
	case first.isKeyword("true"), first.isKeyword("false"):
		t.constant = ast.Boolean(first.isKeyword("true"))
	case first.isKeyword("getvariable"):
		p.expect("(")
		if p.next.kind != tokenString {
			p.expected("a name in single quotes")
		}
		t.constant = ast.Builtin("getvariable", ast.String(p.take().text))
		p.expect(")")
	case first.kind == tokenParameter:
		t.constant = ast.Parameter(first.text)
	case first.kind == tokenString:
		t.constant = ast.String(first.text)
	case first.kind == tokenNumber && strings.ContainsAny(first.text, ".eE"):
		t.constant = ast.Literal("NUMERIC", first.text)
	case first.kind == tokenNumber:
		t.constant = ast.Literal("INTEGER", first.text)
	default:
		t.variable = first.text
	}
	return t
}

package pattern

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
)

type tokenKind uint8

// The first six are the groups of tokenForm.
const (
	tokenWord tokenKind = iota + 1
	tokenQuotedName
	tokenString
	tokenNumber
	tokenSymbol
	tokenParameter
	tokenEnd
)

type token struct {
	kind tokenKind
	// text is without quotes.
	text   string
	offset int
}

var (
	blankForm = regexp.MustCompile(`^(?:[\s\p{Z}]+|--[^\n]*)*`)
	tokenForm = regexp.MustCompile(`^(?:([\pL_][\pL\pM\pN_]*)|"((?:[^"]|"")+)"|'((?:[^']|'')*)'|` +
		`(-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)|(<>|[<>=!]=|[<>=(),.])|\$([\pL\pN_]+))`)
)

// source is the text of a pattern.
type source string

// scan returns the first token from offset on, and where it ends.
func (s source) scan(offset int) (token, int) {
	offset += len(blankForm.FindString(string(s[offset:])))
	rest := string(s[offset:])
	if rest == "" {
		return token{kind: tokenEnd, offset: offset}, offset
	}
	groups := tokenForm.FindStringSubmatchIndex(rest)
	if groups == nil {
		first, _ := utf8.DecodeRuneInString(rest)
		if first == '\'' || first == '"' {
			s.fail(fault.Parser, offset, "this quote is not closed")
		}
		s.fail(fault.Parser, offset, "unexpected %q", string(first))
	}
	kind := tokenWord
	for groups[2*kind] < 0 {
		kind++
	}
	text := rest[groups[2*kind]:groups[2*kind+1]]
	if kind == tokenQuotedName || kind == tokenString {
		quote := rest[:1]
		text = strings.ReplaceAll(text, quote+quote, quote)
	}
	return token{kind, text, offset}, offset + groups[1]
}

// shownAround is how many characters of a long line an error shows on each side of its place.
const shownAround = 60

// fail raises an error that shows the line of the pattern, with a caret under the place.
func (s source) fail(class fault.Class, offset int, format string, args ...any) {
	flatten := strings.NewReplacer("\t", " ", "\r", "")
	head := string(s[:offset])
	before := []rune(flatten.Replace(head[strings.LastIndexByte(head, '\n')+1:]))
	tail, _, _ := strings.Cut(string(s[offset:]), "\n")
	shown := string(before[max(0, len(before)-shownAround):])
	fault.Raise(class, "%s, at line %d, column %d of the pattern\n  %s%.*s\n  %s^",
		fmt.Sprintf(format, args...), strings.Count(head, "\n")+1, len(before)+1,
		shown, shownAround, flatten.Replace(tail), strings.Repeat(" ", utf8.RuneCountInString(shown)))
}

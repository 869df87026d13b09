package extension

import (
	"regexp"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// DuckDB does not say where a call stands, but the text of the statement usually shows it. DuckDB binds the
// leftmost table of FROM before the rest of a SELECT. So if a statement begins
//
//	SELECT ... FROM (SELECT ... FROM function(
//
// then the first call that it binds is that one, whatever views and macros it reads afterwards.

// selectList matches expressions whose parentheses are balanced, up to three deep.
const selectList = `(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*`

var (
	quoteOrComment = regexp.MustCompile(`'[^']*'|"[^"]*"|--[^\n]*|/\*[^*]*\*/`)
	// doubtful finds what quoteOrComment may have misread, and what is bound before the FROM that follows it.
	doubtful   = regexp.MustCompile(`['";$]|/\*|\*/|\b(with|union|intersect|except|distinct\s+from)\b`)
	leadingUse = regexp.MustCompile(`^\s*(explain(\s+analyze)?\s|copy\b|create\s[\w\s]*\btable\s[\w.\s]*\sas\b)?` +
		`[\s(]*((select\b` + selectList + `)?\bfrom\b[\s(]*)+(system\.main\.)?\w+\($`)
)

// bindsFirst reports whether a statement surely binds a call of the function before anything else.
func bindsFirst(statement, function string) bool {
	before, _, found := strings.Cut(ast.Fold(statement), function+"(")
	if !found || strings.Contains(before, `\`) || strings.TrimRight(before, " \t\r\n(.") == before {
		return false
	}
	opening := quoteOrComment.ReplaceAllString(before+function+"(", " ")
	return strings.HasSuffix(opening, function+"(") && !doubtful.MatchString(opening) && leadingUse.MatchString(opening)
}

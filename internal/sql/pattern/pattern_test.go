package pattern

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// edges is a host in which every table has the columns src and dst.
type edges struct{ asked int }

func (e *edges) Ask(questions ...binder.Question) []binder.Answer {
	e.asked += len(questions)
	answers := make([]binder.Answer, len(questions))
	for index := range answers {
		answers[index].RowType = &binder.RowType{Columns: []binder.Column{{Name: "src"}, {Name: "dst"}}}
	}
	return answers
}

func TestExpansion(t *testing.T) {
	var host edges
	call, err := Expand(&host, "e(a, b), E(B, 7), e(_, a), a < b", binder.Call{VariableOrder: []string{"B", "e_1.src"}})
	require.NoError(t, err)
	from := ast.Join("INNER", ast.Join("INNER", ast.Table("e").As("e_1"), ast.Table("E").As("E_2"), nil), ast.Table("e").As("e_3"), nil)
	a, b := ast.Column("e_1", "src"), ast.Column("e_1", "dst")
	require.True(t, call.Query.Equal(ast.Select(from, a.As("a"), b.As("b")).WithWhere(
		ast.Compare(ast.Equal, ast.Column("E_2", "src"), b),
		ast.Compare(ast.Equal, ast.Column("E_2", "dst"), ast.Integer(7)),
		ast.Compare(ast.Equal, ast.Column("e_3", "dst"), a),
		ast.Compare(ast.Less, a, b))))
	require.Equal(t, []string{"e_1.dst", "e_1.src"}, call.VariableOrder)
	require.Equal(t, 2, host.asked)
}

// In each pattern, ^ marks the place of the error.
var mistakes = map[string]string{
	"^":                       "expected an atom",
	"e(a, b),^":               "expected an atom",
	"e(a, b) ^e(b, c)":        `expected ","`,
	"e(a ^b)":                 `expected "," or ")"`,
	"e(a, b^":                 `expected "," or ")"`,
	"e(^)":                    "expected a variable",
	"e.^(a)":                  "expected a name",
	"^''(a)":                  "expected a name",
	"é(ü, b), ü^":             `expected "(" or a comparison operator`,
	"e(a, ^'b)":               "this quote is not closed",
	"e(a, b)^; DROP TABLE e":  `unexpected ";"`,
	"e(a, ^null)":             "NULL equals nothing",
	"e(a, getvariable(^x))":   "expected a name in single quotes",
	"e(a, b, ^c)":             "e has no column 3",
	"e(a, b), a < ^c":         "the variable c is in no atom",
	"e(a, b), not e(b, ^c)":   "the variable c is in no atom",
	"e(a, b), a < ^_":         "_ cannot be compared",
	"^e(_, 1)":                "the pattern has no variable",
	"e(a, b), not ^, a < b":   "expected an atom",
	"e(a, b), a ^+ 1 < b, x(": `unexpected "+"`,
}

func TestErrorsPointAtThePlace(t *testing.T) {
	for marked, message := range mistakes {
		before, after, _ := strings.Cut(marked, "^")
		_, err := Expand(&edges{}, before+after, binder.Call{})
		require.ErrorContains(t, err, message, marked)
		require.True(t, strings.HasSuffix(err.Error(), "\n  "+before+after+"\n  "+strings.Repeat(" ", len([]rune(before)))+"^"), err)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	_, err := Expand(&edges{}, "e(a, b), -- first\r\n\te(b c)\r\n", binder.Call{})
	require.EqualError(t, err, "expected \",\" or \")\", at line 2, column 6 of the pattern\n   e(b c)\n       ^")
}

func TestSizeIsBounded(t *testing.T) {
	_, err := Expand(&edges{}, strings.Repeat("e(a, b), ", maxTerms), binder.Call{})
	require.ErrorContains(t, err, "at most 4096 terms")
	require.Less(t, len(err.Error()), 400)
}

func FuzzExpand(f *testing.F) {
	f.Add(`s."t"(a, -1.5e3), 'f.csv'(_, 'it''s'), not e(a, true), 1 <= a != getvariable('x') -- end`)
	for marked := range mistakes {
		f.Add(strings.Replace(marked, "^", "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		call, err := Expand(&edges{}, text, binder.Call{})
		if err != nil {
			require.NotEqual(t, fault.Bug, fault.ClassOf(err), err)
			require.True(t, strings.HasSuffix(err.Error(), "^"), err)
			return
		}
		require.NotEmpty(t, call.Query.SelectList())
		require.NotEqual(t, ast.TableEmpty, call.Query.From().Type())
	})
}

package expr_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar"
	"github.com/quiver-duckdb/quiver/internal/sql/bound/boundtest"
)

// These tests ask DuckDB and the library what there is to compare, so no overload can lack a case.

// edgeRows are the first rows of the sample, which have every edge value.
const edgeRows = 64

func TestEveryCastAgreesWithDuckDB(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.limit = edgeRows
	targets := map[string]*column.Type{}
	for _, domain := range boundtest.Domains() {
		targets[boundtest.TypeOf(domain)] = f.bind(t, domain+"_a").Type
	}
	for _, domain := range boundtest.Domains() {
		source := f.bind(t, domain+"_a")
		for name, target := range targets {
			sql := domain + "_a::" + name
			if !isLeftOut(sql) && !source.Type.Equal(target) && expr.NewCast(source, target).Check(defaultSettings) == nil {
				t.Run(sql, func(t *testing.T) { f.agree(t, sql) })
			}
		}
	}
}

func TestEveryOverloadAgreesWithDuckDB(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.limit = edgeRows
	domains := map[string]string{"DECIMAL": "d9", "TIMESTAMP WITH TIME ZONE": "instant", "VARCHAR": "text", "INTERVAL": "span", "ANY[]": "ints", "T[]": "texts"}
	for _, domain := range boundtest.Domains() {
		name := boundtest.TypeOf(domain)
		domains[name] = cmp.Or(domains[name], domain)
	}
	// These would make values of gigabytes from the edges of an integer.
	names := slices.DeleteFunc(scalar.Names(), func(name string) bool {
		return slices.Contains([]string{"range", "generate_series", "repeat", "lpad", "rpad", "error"}, name)
	})
	overloads, _ := f.Value(t, `SELECT list(DISTINCT [function_name] || parameter_types) FROM duckdb_functions()
		WHERE function_type = 'scalar' AND function_name IN ('`+strings.Join(names, "', '")+"')")
	require.NotEmpty(t, overloads.Items)
	for _, overload := range overloads.Items {
		var args []string
		for i, parameter := range overload.Items[1:] {
			if domain := domains[parameter.Bytes]; domain != "" {
				args = append(args, domain+"_"+"abc"[i%3:][:1])
			}
		}
		sql := `"` + overload.Items[0].Bytes + `"(` + strings.Join(args, ", ") + ")"
		if len(args) == len(overload.Items)-1 && !isLeftOut(sql) && f.supports(t, sql) {
			t.Run(sql, func(t *testing.T) { f.agree(t, sql) })
		}
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	pattern := ""
	for range 1 + r.IntN(3) {
		switch draw := r.IntN(8); {
		case draw == 0:
			pattern += pick("^", "$", `\b`, "(?m:^)", "(?m:$)")
		case draw < 3 && depth > 0:
			pattern += "(" + randomPattern(r, depth-1) + pick("", "|"+randomPattern(r, depth-1)) + ")" + pick("", "?", "{2}", "+")
		default:
			pattern += pick("a", "b", "ab", "é", ".", "[^a]", `\s`, `\w`, `\pL`, "(?i:b)", ",") + pick("", "", "*", "+", "?", "*?", "+?")
		}
	}
	return pattern
}

func TestRandomPatternsAgreeWithDuckDB(t *testing.T) {
	t.Parallel()
	f, r, compared := newFixture(t), rand.New(rand.NewPCG(*seed, 0)), 0
	f.limit = 2 * edgeRows
	for range 40 {
		sql := strings.ReplaceAll(`(regexp_matches(@, 'is'), regexp_full_match(@), regexp_extract(@, 1), regexp_replace(@, '<\0|\1>', 'g'),
			string_split_regex(@))`, "@", "text_a, '"+randomPattern(r, 2)+"("+randomPattern(r, 1)+")'")
		if f.supports(t, sql) {
			compared++
			t.Run(sql, func(t *testing.T) { f.agree(t, sql) })
		}
	}
	assert.Greater(t, compared, 20)
}

func TestPatternsThatDuckDBReadsOtherwiseAreRefused(t *testing.T) {
	f := newFixture(t)
	for _, pattern := range []string{`(?<x>a)`, `\p{Letter}`, `\p{greek}`, `\pC`, `\B`, `\pL{500}`, `(a*)*`} {
		assert.False(t, f.supports(t, "regexp_extract(text_a, '"+pattern+"')"), pattern)
	}
}

func TestReverseKeepsTheClustersOfEveryCharacter(t *testing.T) {
	if testing.Short() {
		t.Skip("it reverses megabytes")
	}
	t.Parallel()
	f := newFixture(t)
	// The rest is ideographs, syllables, private or empty.
	const varied = "i < 13312 OR i BETWEEN 42240 AND 44100 OR i BETWEEN 64256 AND 94207 OR i BETWEEN 110500 AND 131071 OR i BETWEEN 917504 AND 921600"
	for _, around := range []string{"'a' || # || 'b'", "'क्' || #", "# || '्क'", "'क्' || # || 'ष'", "'क' || # || 'ष'", "'👩' || chr(8205) || #"} {
		all := "(SELECT string_agg(" + strings.ReplaceAll(around, "#", "chr(i::INTEGER)") + ", chr(10) ORDER BY i) FROM range(32, 921601) t(i) WHERE " + varied + ")"
		texts, _ := f.Value(t, "SELECT [s, reverse(s)] FROM "+all+" u(s)")
		text := column.Of(column.Varchar)
		e := expr.NewCall("reverse", text, expr.NewConstant(texts.Items[0], text))
		got := expr.NewEvaluator(e, f.Run, column.NewHeap(f.Arena, "a test")).Eval(&column.Batch{Rows: 1}).Value(text, 0)
		lines, wrong := strings.Split(got.Bytes, "\n"), ""
		for i, want := range strings.Split(texts.Items[1].Bytes, "\n") {
			if lines[i] != want && len(wrong) < 500 {
				wrong += fmt.Sprintf(" %+q", want)
			}
		}
		assert.Empty(t, wrong, around)
	}
}

// The automaton of this pattern has a state for each run of 17 characters.
func TestPatternOutgrowsTheCacheOfStates(t *testing.T) {
	f := newFixture(t)
	f.limit = 1
	f.agree(t, `regexp_replace(translate(array_to_string(list_transform(range(1500), lambda i: md5((i + id)::VARCHAR)), ''),
		'0123456789abcdef', 'abababababababab'), 'a([ab]{16})bbbbb', '<\1>', 'g')`)
}

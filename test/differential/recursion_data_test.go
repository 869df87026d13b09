package differential_test

import (
	"fmt"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// recursionKey is a type of node.
type recursionKey struct {
	// of makes the node numbered ?. Some types spell one node in two ways, by the parity of i.
	of string
	// normal gives the node ? the one spelling that a result may depend on.
	normal string
}

var recursionKeys = []recursionKey{
	{"?::INTEGER", "?"},
	{"?::BIGINT * 1000003 - 7", "?"},
	{"hash(?)", "?"},
	{"?::HUGEINT * 18446744073709551616", "?"},
	{"(? / 4)::DECIMAL(9, 2)", "?"},
	{"CASE WHEN ? = 1 THEN 'nan'::DOUBLE ELSE ? * 0.5::DOUBLE * if(? = 0 AND i % 2 = 0, -1, 1) END", "(? + 0.0)"},
	{"'node number ' || ?", "?"},
	{"(if(i % 2 = 0, 'N', 'n') || ?) COLLATE NOCASE", "lower(?)"},
	{"DATE '2020-01-01' + ?::INTEGER", "?"},
	{"if(i % 2 = 0, to_months(?::INTEGER), to_days(30 * ?::INTEGER))", "normalized_interval(?)"},
	{"md5(?::VARCHAR)::UUID", "?"},
	{"[nullif(?, 0), 7]", "?"},
	{"{x: ? // 3, y: nullif(? % 3, 0)::VARCHAR}", "?"},
}

func (k recursionKey) normalOf(column string) string {
	return strings.ReplaceAll(k.normal, "?", column)
}

// recursionGraph is the tables that a recursion reads: e(a, b, w, s) and n(k, w).
type recursionGraph struct {
	key    recursionKey
	script string
	// large says that an epoch spans several batches, so that no step may be quadratic.
	large bool
	nodes int
}

// node returns the constant for a node.
func (g recursionGraph) node(number int) string {
	return "(" + strings.NewReplacer("?", strconv.Itoa(number), "i % 2", "1").Replace(g.key.of) + ")"
}

func drawRecursionGraph(t *rapid.T) recursionGraph {
	g := recursionGraph{key: recursionKeys[0]}
	if rapid.Bool().Draw(t, "another key type") {
		g.key = rapid.SampledFrom(recursionKeys).Draw(t, "key type")
	}
	nodes := rapid.SampledFrom([]int{3, 5, 5, 12, 12, 40, 4000}).Draw(t, "nodes")
	g.nodes, g.large = nodes, nodes > 100
	edges, seed := nodes*rapid.IntRange(0, 5).Draw(t, "density")/2, rapid.IntRange(0, 999).Draw(t, "seed")
	nullEvery := rapid.SampledFrom([]int{1 << 30, 7}).Draw(t, "NULLs")
	random := func(salt, limit int) string {
		return fmt.Sprintf("if(hash(i, %[1]d, 1) %% %[3]d = 0, NULL, hash(i, %[1]d) %% %[2]d)::INTEGER", seed*10+salt, limit, max(nullEvery, nodes/3))
	}
	node := func(number string) string {
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", number, strings.ReplaceAll(g.key.of, "?", number))
	}
	g.script = fmt.Sprintf(`CREATE OR REPLACE TABLE e AS SELECT %s AS a, %s AS b, w, 's' || w AS s
	FROM (SELECT i, %s AS x, %s AS y, %s AS w FROM range(%d) r(i));
CREATE OR REPLACE TABLE n AS SELECT %s AS k, %s AS w FROM range(%d) r(i);
`, node("x"), node("y"), random(1, nodes), random(2, nodes), random(3, 9), edges, node("(i::INTEGER)"), random(4, 9), nodes)
	return g
}

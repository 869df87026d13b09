package differential_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// recursionDraw builds a recursion t whose result SQL leaves no freedom in, and which ends. Its step
// calls the frontier f and an edge e, and may call a row of the state s.
type recursionDraw struct {
	*rapid.T
	recursionGraph
	keyed bool
}

func (d *recursionDraw) one(label string, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(d.T, label)
}

// upTo draws from choices, and for a small graph also from those that are costly.
func (d *recursionDraw) upTo(label string, choices []string, costly ...string) string {
	if !d.large {
		choices = slices.Concat(choices, costly)
	}
	return d.one(label, choices...)
}

// mostly draws what a rule needs, and now and then something else. A query then seldom breaks more than one
// precondition, so that a missing check shows.
func (d *recursionDraw) mostly(label, usual string, others ...string) string {
	if !d.sometimes("unusual " + label) {
		return usual
	}
	return d.one(label, others...)
}

func (d *recursionDraw) sometimes(label string) bool {
	return rapid.IntRange(0, 2).Draw(d.T, label) == 2
}

func drawRecursion(t *rapid.T, graph recursionGraph) string {
	d := &recursionDraw{T: t, recursionGraph: graph}
	families := []func() string{d.general, d.general, d.general, d.fromManySources, d.ranked, d.underOuterQuery, d.underOuterQuery, d.overRecurring, d.lateral}
	return rapid.SampledFrom(families).Draw(t, "family")()
}

// general is a whole query over a recursion with any kind of step.
func (d *recursionDraw) general() string {
	definition := rapid.SampledFrom([]func() string{d.converging, d.bounded, d.bounded}).Draw(d.T, "kind")()
	result := "SELECT * REPLACE (" + d.key.normalOf("k") + " AS k) FROM "
	return "WITH RECURSIVE " + definition + "\n" + d.one("outer query",
		result+"t",
		result+"t",
		"SELECT count(*) AS n, count(k) AS keys, min(v) AS least FROM t",
		"SELECT count(*) AS n FROM (FROM t ORDER BY ALL LIMIT 4)",
		"SELECT v, count(*) AS n FROM t WHERE k IN (SELECT k FROM t WHERE v > 1) GROUP BY v",
		", u(k, v) AS (SELECT k, 0 FROM n WHERE w < 3 UNION SELECT e.b, u.v + 1 FROM u JOIN e ON e.a = u.k SEMI JOIN t ON t.k = e.b WHERE u.v < 2) "+result+"u",
	)
}

// converging is a recursion t(k, v) that ends because its state can only improve.
func (d *recursionDraw) converging() string {
	key, value := "", d.one("value", "f.v", "(f.v + e.w) % 3", "least(f.v, e.w)")
	d.keyed = rapid.Bool().Draw(d.T, "keyed")
	if d.keyed {
		payload := rapid.SampledFrom([][2]string{
			{"min(v)", "f.v + e.w"}, {"min(v)", "f.v"}, {"min(v)", "f.v + 1"}, {"max(v)", "least(f.v, e.w)"}, {"bit_or(v)", "f.v | e.w"},
		}).Draw(d.T, "payload")
		key, value = " USING KEY (k, "+payload[0]+")", payload[1]
	}
	from, where, _ := d.body()
	return fmt.Sprintf("t(k, v)%s AS (\nSELECT k, w FROM n %s\nUNION\nSELECT %s, %s FROM %s WHERE %s)", key, d.anchorFilter(), d.target(), value, from, where)
}

// target is the node that a step reaches. Without a key, UNION tells the spellings of a string apart,
// while it is open which of them a DISTINCT in the step keeps.
func (d *recursionDraw) target() string {
	if d.keyed {
		return "e.b"
	}
	return d.key.normalOf("e.b")
}

func (d *recursionDraw) anchorFilter() string {
	return d.one("anchor", "WHERE w < 3", "", "WHERE w = 4", "WHERE false", ", range(2)")
}

// recursionPayloads aggregate the column p, which no step reads unless it has no key.
var recursionPayloads = []struct {
	aggregate, anchor, step string
	ordered                 bool
}{
	{"min(p)", "0", "e.w", false},
	{"max(p)", "'s'", "e.s", false},
	{"sum(p)", "0.5::DECIMAL(9, 2)", "e.w * 0.25", false},
	{"avg(p)", "1", "e.w", false},
	{"count(p)", "'s'", "e.s", false},
	{"bool_and(p)", "true", "e.w > 1", false},
	{"bit_and(p)", "-1", "e.w", false},
	{"min(p + 1) AS p", "7", "e.w", false},
	{"max(p)", "[0, 1]", "[e.w, f.d]", false},
	{"", "'s'", "e.s", true},
	{"first(p)", "NULL::INTEGER", "e.w", true},
	{"any_value(p)", "NULL::VARCHAR", "e.s", true},
	{"arg_min(p, v)", "'s'", "e.s", true},
	{"arg_max(p, v)", "0", "e.w", true},
	{"list(p)", "0", "e.w", true},
	{"string_agg(p, '/')", "'s'", "e.s", true},
}

var recursionPaths = [][2]string{
	{"0", "e.w"}, {"'r'", "f.p || '/' || e.s"}, {"[w]", "list_append(f.p, e.w)"}, {"['r']", "list_prepend(e.s, f.p)"},
	{"{n: 0, s: 'r'}", "{n: f.p.n + 1, s: e.s}"}, {"100.00::DECIMAL(12, 2)", "f.p * 1.015"}, {"DATE '2024-01-31'", "f.p + INTERVAL 1 MONTH"},
}

// bounded is a recursion t(k, v, d, p) that ends because its depth d grows.
func (d *recursionDraw) bounded() string {
	path := rapid.SampledFrom(recursionPaths).Draw(d.T, "path")
	key, anchorPayload, stepPayload, ordered := "", path[0], path[1], false
	d.keyed = rapid.Bool().Draw(d.T, "keyed")
	if d.keyed {
		payload := rapid.SampledFrom(recursionPayloads).Draw(d.T, "payload")
		value := d.one("aggregate", "min(v)", "max(v)", "sum(v)", "count(v)", "avg(v)", "v", "")
		parts := slices.DeleteFunc([]string{d.one("key", "k, max(d)", "k, max(d)", "k, d", "d, k"), value, payload.aggregate}, func(part string) bool { return part == "" })
		key, anchorPayload, stepPayload, ordered = " USING KEY ("+strings.Join(parts, ", ")+")", payload.anchor, payload.step, payload.ordered || value == ""
	}
	anchor := fmt.Sprintf("SELECT k, w, 0, %s FROM n %s", anchorPayload, d.anchorFilter())
	depth := rapid.IntRange(1, 3).Draw(d.T, "depth")
	step := d.branch(stepPayload, depth)
	if d.sometimes("two branches") {
		operations := []string{"UNION ALL", "UNION ALL", "UNION"}
		if !strings.Contains(d.key.of, "COLLATE") {
			operations = append(operations, "EXCEPT", "INTERSECT")
		}
		step = "(" + step + ") " + d.one("set operation", operations...) + " (" + d.branch(stepPayload, depth) + ")"
	}
	if ordered {
		anchor, step = anchor+" ORDER BY ALL", "FROM ("+step+") ORDER BY ALL "+d.one("direction", "ASC", "DESC")
	}
	return fmt.Sprintf("t(k, v, d, p)%s AS (\n(%s)\n%s\n(%s))", key, anchor, d.one("union", "UNION", "UNION ALL"), step)
}

func (d *recursionDraw) branch(payload string, depth int) string {
	from, where, joinsState := d.body()
	values := []string{
		"f.v + e.w", "f.v", "1", "(f.v * 7 + e.w) % 5", "CASE WHEN e.w <> 0 THEN f.v // e.w ELSE -1 END", "coalesce(e.w, f.v, 0)",
		"(SELECT max(x.w) FROM e x WHERE x.a = e.b)", "(SELECT count(*) FROM t x WHERE x.k = e.b)", "(SELECT min(v) FROM recurring.t)",
		"(SELECT n.w FROM n WHERE n.k = e.b)", "(e.b IN (SELECT k FROM n WHERE w > 4))::INTEGER", "rank() OVER (PARTITION BY e.b ORDER BY e.w)",
		"sum(e.w) OVER (ORDER BY f.v)", "(f.v * 2 + e.w) % 7 + if(e.w > 4, (f.v * 2 + e.w) % 7, 0)", "try(f.v * 1000000000)::BIGINT % 7",
		"(SELECT x.w FROM e x WHERE x.a = e.b ORDER BY x.w DESC LIMIT 1)", "EXISTS (FROM recurring.t r WHERE r.k = e.b AND r.v > e.w)",
		"(SELECT sum(item) FROM unnest([e.w, 2]) u(item) WHERE item <> f.v)",
	}
	if joinsState {
		values = append(values, "coalesce(s.v, 0) + 1", "least(s.v, f.v)", "s.v")
	}
	rows := fmt.Sprintf("SELECT %s AS k, (%s)::INTEGER AS v, f.d + 1 AS d, %s AS p FROM %s WHERE f.d < %d AND %s",
		d.target(), d.one("value", values...), payload, from, depth, where)
	return strings.ReplaceAll(d.one("shape",
		"?", "?", "?",
		"SELECT DISTINCT * FROM (?)",
		"SELECT k, "+d.one("group", "min(v)", "sum(v)", "count(*)", "count(DISTINCT v)", "max(v) FILTER (v < 6)", "first(v ORDER BY v DESC)")+
			"::INTEGER AS v, d, max(p) AS p FROM (?) GROUP BY k, d "+d.one("having", "", "HAVING count(*) < 3"),
		"FROM (?) ORDER BY ALL LIMIT 3 "+d.one("offset", "", "OFFSET 1"),
		"SELECT DISTINCT ON (k) * FROM (?) ORDER BY ALL",
		"FROM (?) QUALIFY row_number() OVER (PARTITION BY k ORDER BY v, d, p) = 1",
		"WITH c AS MATERIALIZED (?), b AS (FROM c WHERE v < 4 UNION ALL SELECT k, v % 3, d, p FROM c WHERE v > 2) "+
			"FROM b WHERE v <> 1 UNION ALL FROM b SEMI JOIN n ON n.k = b.k AND n.w > b.v",
		"WITH c AS "+d.one("materialized", "", "MATERIALIZED")+" (?) FROM c WHERE v <= (SELECT avg(v) FROM c)",
	), "?", rows)
}

// body returns the FROM and the WHERE of a step, and whether they have the row s.
func (d *recursionDraw) body() (from, where string, joinsState bool) {
	from = d.upTo("join", []string{
		"t f JOIN e ON e.a = f.k",
		"t f JOIN e ON e.a = f.k",
		"e JOIN t f ON f.k = e.a AND f.v <> e.w",
		"t f LEFT JOIN e ON e.a = f.k AND e.w > 2",
		"e RIGHT JOIN t f ON e.a = f.k",
		"t f FULL JOIN e ON e.a = f.k",
		"t f JOIN e ON e.a IS NOT DISTINCT FROM f.k",
		"t f JOIN (FROM e WHERE w < 6 UNION ALL SELECT b, a, w, s FROM e WHERE w = 0) e ON e.a = f.k",
		"t f JOIN e x ON x.a = f.k JOIN e ON e.a = x.b",
		"t f JOIN e ON e.a = f.k JOIN n ON n.k = e.b AND n.w <> f.v",
		"t f JOIN e x ON x.a = f.k JOIN e ON e.a = x.b JOIN e y ON y.a = f.k AND y.b = e.b",
		"t f JOIN e ON e.a = f.k JOIN t g ON g.k = e.b",
		"t f JOIN e ON e.a = f.k ANTI JOIN t g ON g.k = e.b AND g.v < f.v",
		"t f JOIN e ON e.a = f.k, unnest([1, e.w]) u(item)",
		"t f, LATERAL (FROM e WHERE e.a = f.k ORDER BY ALL LIMIT 2) e",
		"t f JOIN e ON e.a = f.k OR e.b = f.k",
		"t f JOIN e ON e.a = f.k AND ('[1, 2]' ->> 1)::INTEGER <= length(bin(e.w))",
		"t f JOIN e ON e.a = f.k, LATERAL (SELECT count(*) AS n FROM e z WHERE z.a = e.b AND z.w < f.v) c JOIN range(2) r(i) ON i <= c.n",
		"t f LEFT JOIN LATERAL (SELECT DISTINCT * FROM e WHERE e.a = f.k AND e.w > f.v) e ON true",
		"t f JOIN e ON e.a = f.k, generate_series(1, e.w % 3) g(i)",
		"t f JOIN e ON f.k IN (e.a, e.b) AND e.w < 5",
		"t f JOIN e x ON x.a = f.k JOIN e ON e.a = x.b AND e.w = x.w JOIN n ON n.k = e.b AND n.w = f.v",
		"t f JOIN e x ON x.a = f.k JOIN e ON e.a = x.b JOIN e y ON y.a = e.b JOIN e z ON z.a = y.b AND z.b = e.a AND z.w > 1",
	}, "t f JOIN e ON (e.a = f.k AND e.w > 3) OR (e.w + 1 = f.v AND e.b <> f.k) OR e.b = f.k",
		"t f JOIN e ON abs(e.w - f.v::INTEGER) <= 1 AND e.a <> f.k", "t f LEFT JOIN e ON f.v BETWEEN e.w AND e.w + 1 AND e.a < f.k",
		"t f JOIN e ON e.a = f.k OR e.w = 8", "t f JOIN e ON e.a > f.k AND e.w = f.v", "t f JOIN e ON e.w = f.v + 1")
	conditions := []string{"true"}
	joinsState = d.sometimes("joins the state")
	if joinsState {
		from += " " + d.one("state join", "LEFT JOIN", "JOIN") + " recurring.t s ON " +
			d.one("state condition", "s.k = e.b", "s.k = e.b AND s.v = f.v", "s.k = f.k AND s.v >= e.w", "s.k IS NOT DISTINCT FROM e.b")
		conditions[0] = d.one("state filter", "true", "s.k IS NULL", "(s.v IS NULL OR f.v + e.w < s.v)")
	}
	for range rapid.IntRange(0, 2).Draw(d.T, "conditions") {
		conditions = append(conditions, d.upTo("condition", []string{
			"e.b IS NOT NULL", "e.w <> 3", "(f.v < 5 OR e.s LIKE '%2')", "e.w <> 0 AND 8 // e.w > 1", "e.b <> f.k",
			"NOT EXISTS (FROM recurring.t r WHERE r.k = e.b)",
			"NOT EXISTS (FROM recurring.t r WHERE r.k = e.b AND r.v <= f.v)",
			"EXISTS (FROM e z WHERE z.a = e.b AND z.w <> e.w)",
			"e.b NOT IN (SELECT k FROM recurring.t)",
			"e.b NOT IN (SELECT k FROM n WHERE w = 1)",
			"(e.w = 2 OR e.b IN (SELECT k FROM t))",
			"e.w NOT IN (SELECT z.w FROM e z WHERE z.a = e.b)",
			"f.v >= (SELECT avg(v) FROM t)",
		}, "e.w > ANY (SELECT v FROM t)", "(SELECT count(*) FROM recurring.t r WHERE r.v < e.w) < 4"))
	}
	return from, strings.Join(conditions, " AND "), joinsState
}

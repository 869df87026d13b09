package differential_test

import (
	"fmt"
	"strings"
)

// fromManySources is a whole query over a recursion t(o, k, v), which searches from each origin o.
// Most of its steps keep the origins apart, and the others only seem to.
func (d *recursionDraw) fromManySources() string {
	key := d.one("key", "", "", " USING KEY (o, k, min(v))", " USING KEY (k, o, sum(v))", " USING KEY (k, min(o), min(v))")
	origin := "a"
	d.keyed = key != ""
	if !d.keyed {
		origin = d.key.normalOf(origin)
	}
	const edge = "t f JOIN e ON e.a = f.k"
	from := d.upTo("join", []string{
		edge, edge,
		edge + " JOIN n ON n.k = f.o AND n.w > 1",
		edge + " JOIN t g ON g.o = f.o AND g.k = f.k",
		edge + " JOIN t g ON g.o = e.b AND g.k = f.k",
		edge + " ANTI JOIN recurring.t s ON s.o = f.o AND s.k = e.b",
		edge + " ANTI JOIN recurring.t s ON s.k = e.b",
		edge + " ANTI JOIN recurring.t s ON s.o = f.o AND s.k // 2 = e.b // 2",
		edge + " SEMI JOIN recurring.t s ON s.k % 3 = e.b % 3 AND s.v < 2",
		edge + " SEMI JOIN recurring.t s ON s.o IS NOT DISTINCT FROM f.o AND s.v = f.v",
		edge + " LEFT JOIN recurring.t s ON s.o = f.o AND s.k = e.b AND s.v < 1",
		"t f FULL JOIN e ON e.a = f.k",
	}, "recurring.t f JOIN e ON e.a = f.k AND f.v = (SELECT max(v) FROM t)", "t f, e")
	where := d.upTo("condition", []string{"true", "true", "e.b <> f.o", "f.o IN (SELECT o FROM t WHERE v < 2)"},
		"(f.o, e.b) NOT IN (SELECT o, k FROM recurring.t)", "NOT EXISTS (FROM recurring.t r WHERE r.o = f.o AND r.k = e.b)")
	handedOn := d.one("origin", "f.o", "f.o", "f.o", d.key.normalOf("f.k"))
	rows := fmt.Sprintf("SELECT %s AS o, %s AS k, (f.v + 1)::INTEGER AS v FROM %s WHERE f.v < 3 AND %s", handedOn, d.target(), from, where)
	step := strings.ReplaceAll(d.one("shape",
		"?", "?", "?",
		"SELECT DISTINCT * FROM (?)",
		"SELECT o, k, max(v) FROM (?) GROUP BY ALL",
		"SELECT min(o), k, max(v) FROM (?) GROUP BY k",
		"FROM (?) ORDER BY ALL LIMIT 5",
		"FROM (?) QUALIFY rank() OVER (PARTITION BY k ORDER BY o) = 1",
		"FROM (?) UNION ALL SELECT "+origin+", "+d.target()+", 3 FROM e WHERE w = 0 AND EXISTS (FROM t WHERE v < 2)",
		"WITH c AS MATERIALIZED (?) FROM c WHERE v < 2 UNION ALL SELECT "+d.one("second branch", "o, k", "k, o", "o, o")+", v FROM c",
	), "?", rows)
	o, k := d.key.normalOf("o"), d.key.normalOf("k")
	return fmt.Sprintf("WITH RECURSIVE t(o, k, v)%s AS (\nSELECT %s, %s, 0 FROM e\n%s\n(%s))\n%s",
		key, origin, d.target(), d.one("union", "UNION", "UNION ALL"), step, d.one("outer query",
			"SELECT "+o+" AS o, "+k+" AS k, v FROM t",
			"SELECT count(*) AS n, count(DISTINCT k) AS reached, sum(v) AS total FROM t",
			"SELECT n.w, count(*) AS pairs, sum(v) AS total FROM t JOIN n ON n.k = t.o GROUP BY n.w",
			"SELECT "+o+" AS origin, count(*) AS n, max(v) AS deepest FROM t GROUP BY ALL",
		))
}

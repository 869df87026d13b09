package differential_test

import (
	"fmt"
	"strings"
)

// underOuterQuery is a whole query over a search t(o, k, d, c, q, p) from origins o, with a depth, a cost, a
// quantity and a path. The outer query is one that a rule may move inward, or one that only looks so.
func (d *recursionDraw) underOuterQuery() string {
	k := d.key.normalOf
	anchor := fmt.Sprintf("SELECT %s, %s, 0, %s, %s, %s FROM e %s", k("a"), k("b"),
		d.mostly("first cost", "w", "coalesce(w, 1)", "w::DOUBLE", "(w * 10)::TINYINT"),
		d.mostly("first quantity", "1::BIGINT", "w", "2.0::DECIMAL(18, 3)", "0.5::DECIMAL(12, 2)", "1.0::DOUBLE"),
		d.one("first path", "["+k("b")+"]", "["+k("a")+", "+k("b")+"]", "["+k("a")+"]"),
		d.upTo("anchor", []string{"WHERE w = 1"}, "", "WHERE a IS NOT NULL AND b IS NOT NULL", "WHERE a IS NOT NULL AND b IS NOT NULL"))
	acyclic := "e.a < e.b"
	ends := d.upTo("end", []string{"f.d < 2", "f.d + 1 <= 3", "3 > len(f.p)", "f.d < 3 AND NOT list_contains(f.p, " + k("e.b") + ")", "f.d <> 2"},
		acyclic, acyclic, "len(f.p) < 5 AND NOT "+k("e.b")+" = ANY(f.p)", "f.c < 9 AND e.w > 2", "f.d < 4 AND list_position(f.p, "+k("e.b")+") IS NULL")
	if d.nodes <= 5 && d.sometimes("only a guard") {
		ends = "NOT list_contains(f.p, " + k("e.b") + ")"
	}
	cost := "f.c + e.w"
	if !strings.Contains(ends, "f.c") {
		cost = d.mostly("cost", cost, "f.c + coalesce(e.w, 2)", "f.c + e.w - 2", "greatest(f.c, e.w)", "f.c + 7 // e.w")
	}
	step := fmt.Sprintf("SELECT %s, %s, f.d + 1, %s, %s, list_append(f.p, %s) FROM t f JOIN e ON e.a = f.k WHERE %s AND %s",
		d.mostly("origin", "f.o", "f.o", "f.k"), k("e.b"), cost, d.mostly("quantity", "f.q * e.w", "f.q * (e.w * 0.5)", "f.q + 1"), k("e.b"), ends,
		d.mostly("condition", "e.a IS NOT NULL AND e.b IS NOT NULL", "true", "e.b <> f.o", "f.c > 1", "f.q < 40"))
	node := func(number int) string { return k(d.node(number)) }
	return fmt.Sprintf("WITH RECURSIVE t(o, k, d, c, q, p) AS (\n%s\n%s\n%s)\n%s", anchor, d.one("union", "UNION ALL", "UNION ALL", "UNION"), step,
		d.one("outer query",
			"SELECT count(*) AS n, sum(c) AS total, avg(d) AS depth, count(DISTINCT k) AS reached FROM t",
			"SELECT d, count(c) FILTER (q > 2) AS n, bit_xor(d) AS bits FROM t GROUP BY d",
			"SELECT k, min(d) AS depth FROM t GROUP BY k",
			"SELECT o, k, min(c) AS cost FROM t WHERE d < 3 GROUP BY ALL",
			"SELECT k, min(len(p)) AS stops, min(c) AS cost FROM t GROUP BY k",
			"SELECT k, min(d) AS nearest, max(d) AS farthest FROM t GROUP BY k",
			"SELECT k, min(d) AS depth FROM t WHERE d > 0 GROUP BY k",
			"SELECT DISTINCT k FROM t",
			"SELECT DISTINCT ON (k) k, c FROM t ORDER BY k, c "+d.one("first", "", "DESC", "NULLS FIRST"),
			"SELECT w FROM n WHERE "+k("k")+" NOT IN (SELECT k FROM t WHERE d < 3)",
			"SELECT o, min(k) AS least, max(d) AS depth FROM t GROUP BY o",
			"SELECT o, count(*) AS n, sum(q) AS quantity FROM t GROUP BY o",
			"SELECT o, sum(q * n.w) AS cost, min(n.w) AS least FROM t JOIN n ON n.k = t.k WHERE NOT EXISTS (FROM e WHERE e.a = t.k) GROUP BY o",
			"SELECT o, sum(q + 1) AS shifted, count(q) AS n FROM t GROUP BY o",
			"SELECT o, e.w % 2 AS odd, sum(e.w) AS total, avg(e.w) AS mean, count(*) AS n FROM t JOIN e ON e.a = t.k GROUP BY ALL",
			"SELECT d, count(*) AS n, count(e.s) AS matches, max(e.s) AS last, sum(e.w + 1) AS total FROM t LEFT JOIN e ON e.a = t.k GROUP BY d",
			"SELECT d, sum(coalesce(e.w, 1)) AS total FROM t LEFT JOIN e ON e.a = t.k GROUP BY d",
			"SELECT d, sum(24 // e.w) AS total FROM t JOIN e ON e.a = t.k AND e.w > t.d GROUP BY d",
			"SELECT d, c, p FROM t WHERE k = "+node(2),
			"SELECT d, p FROM t WHERE k = o AND d > 0",
			"SELECT k, d, c FROM t WHERE o = "+node(1)+" AND c < 9",
			"SELECT k, c FROM t WHERE c > 6",
			"SELECT c FROM t WHERE d > 0 ORDER BY c LIMIT 3",
			"SELECT c FROM t ORDER BY c "+d.one("order", "DESC", "NULLS FIRST", "")+" LIMIT 2 OFFSET 1",
			"SELECT min(c) AS cost FROM t WHERE k = "+node(2),
			"SELECT t.d, n.w FROM n LEFT JOIN t ON t.k = n.k WHERE t.d IS NULL OR t.d < 2",
		))
}

// overRecurring is a whole query whose step joins the result with itself, as rules of Datalog do.
func (d *recursionDraw) overRecurring() string {
	k := d.key.normalOf
	branch := func(label string) string {
		sides := []string{"t", "recurring.t", "recurring.t"}
		x, y := d.one(label+" left", sides...), d.one(label+" right", sides...)
		return d.one(label,
			"SELECT x.a, y.b FROM "+x+" x JOIN "+y+" y ON x.b = y.a",
			"SELECT x.a, y.b FROM "+x+" x JOIN "+y+" y ON x.b = y.a",
			"SELECT y.b, x.a FROM "+x+" x JOIN "+y+" y ON x.b = y.a",
			"SELECT x.a, y.b FROM "+x+" x JOIN "+y+" y ON x.b = y.a WHERE x.a <> y.b",
			"SELECT x.a, z.b FROM "+x+" x JOIN "+y+" y ON x.b = y.b JOIN e ON e.a = y.a JOIN recurring.t z ON z.a = e.b",
			"SELECT x.a, x.b FROM "+x+" x ANTI JOIN "+y+" y ON x.b = y.a",
			"SELECT x.a, y.b FROM "+x+" x LEFT JOIN "+y+" y ON x.b = y.a",
			"SELECT a, max(b) FROM "+x+" GROUP BY a",
		)
	}
	step := branch("first")
	if d.sometimes("two branches") {
		step += d.one("set operation", " UNION ", " UNION ALL ") + branch("second")
	}
	return fmt.Sprintf("WITH RECURSIVE t(a, b) AS (SELECT %s, %s FROM e WHERE w < %s\nUNION (%s))\n%s", k("a"), k("b"), d.upTo("edges", []string{"1"}, "5"), step,
		d.one("outer query", "SELECT count(*) AS n, count(DISTINCT a) AS sources FROM t", "FROM t", "SELECT a, max(b) AS last FROM t GROUP BY a"))
}

// lateral is a whole query with a recursion for each row of a table.
func (d *recursionDraw) lateral() string {
	key := d.one("key", "", "", " USING KEY (k, min(d))")
	search := fmt.Sprintf("WITH RECURSIVE t(k, d)%s AS (SELECT %s, 0 %s SELECT %s, d + 1 FROM t JOIN e ON e.a = t.k WHERE d < %s)", key,
		d.key.normalOf("n.k"), d.one("union", "UNION", "UNION ALL"), d.key.normalOf("e.b"), d.one("limit", "2", "n.w % 3"))
	return strings.ReplaceAll(d.one("outer query",
		"SELECT n.w, s.d FROM n, LATERAL (? SELECT d FROM t) s WHERE n.w < 4",
		"SELECT n.w, s.d FROM n LEFT JOIN LATERAL (? SELECT d FROM t WHERE d > 0) s ON true",
		"SELECT w, (? SELECT count(*) FROM t) AS reached FROM n WHERE w <> 2",
		"SELECT count(*) AS n FROM n WHERE EXISTS (? FROM t WHERE d = 2)",
		"SELECT d, count(*) AS n FROM (SELECT d FROM n, LATERAL (? FROM t)) GROUP BY d",
	), "?", search)
}

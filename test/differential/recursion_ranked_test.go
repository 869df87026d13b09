package differential_test

import "fmt"

// ranked is a whole query over a recursion t(k, v) that keeps the best v of each node. Each of its
// choices has members that the proof of best-first order allows, and members just outside it. All end,
// since v can only improve, and no step improves it without bound.
func (d *recursionDraw) ranked() string {
	// The templates are written for min. Under max, every value is negated and every comparison turned.
	best, worst, plus, minus, below, above, better, worse := "min", "max", "+", "-", "<", ">", "least", "greatest"
	if d.sometimes("greatest") {
		best, worst, plus, minus, below, above, better, worse = worst, best, minus, plus, above, below, worse, better
	}
	spell := func(label string, templates ...string) string {
		return fmt.Sprintf("%.0[8]s"+d.one(label, templates...), best, worst, plus, minus, below, above, better, worse)
	}
	start := spell("start", "0 %[3]s w", "0 %[3]s w::DOUBLE", "(0 %[3]s w)::DECIMAL(9, 1)", "0 %[3]s coalesce(w, 5)",
		"CASE w WHEN 0 THEN '-inf'::DOUBLE WHEN 1 THEN 'inf' WHEN 2 THEN 'nan' ELSE w END")
	weight := d.one("weight", "e.w", "e.w", "coalesce(e.w, 1)", "e.w / 4")
	if start[0] == 'C' {
		weight = d.one("infinite weight", weight, "CASE e.w WHEN 3 THEN 'inf'::DOUBLE WHEN 4 THEN '-inf' ELSE e.w END")
	}
	value := spell("value", "f.v %[3]s "+weight, "f.v %[3]s "+weight, "f.v", "%[7]s(f.v, 0 %[3]s e.w)", "%[8]s(f.v, 0 %[3]s e.w)",
		"0 %[3]s e.w", "%[8]s(0, 0 %[3]s 9 %[4]s abs(f.v))", "coalesce(f.v, 0) %[3]s e.w")
	where := spell("condition", "true", "true", "f.v %[5]s 0 %[3]s 12", "f.v %[6]s 0 %[3]s 2", "0 %[3]s e.w %[6]s f.v", "f.v <> 0 %[3]s 3", "f.v IS NULL OR e.w > 2",
		"NOT EXISTS (FROM n WHERE n.k = e.b AND 0 %[3]s n.w %[6]s f.v)", "EXISTS (FROM n WHERE n.k = e.b AND 0 %[3]s n.w %[6]s f.v)")
	rows := fmt.Sprintf("SELECT e.b AS k, %s AS v, e.w FROM t f JOIN e ON e.a = f.k WHERE %s", value, where)
	step := spell("shape", "SELECT k, v FROM c", "SELECT k, v FROM c", "SELECT DISTINCT k, v FROM c", "SELECT k, %[1]s(v) FROM c GROUP BY k",
		"SELECT k, %[2]s(v) FROM c GROUP BY k", "SELECT k, %[1]s(v) FROM c GROUP BY k HAVING %[1]s(w) %[5]s 4",
		"SELECT k, %[1]s(v) %[3]s abs(%[1]s(w)) FROM c GROUP BY k", "SELECT k, %[1]s(v) FILTER (w > 2) FROM c GROUP BY k",
		"SELECT k, v FROM c UNION ALL SELECT k, v %[3]s 1 FROM c WHERE w > 3", "SELECT k, v FROM c QUALIFY count(*) OVER (PARTITION BY k) = 1")
	k := d.key.normalOf("k")
	return fmt.Sprintf("WITH RECURSIVE t(k, v) USING KEY (k, %s(v)) AS (\nSELECT k, %s FROM n %s\nUNION\n(WITH c AS (%s) %s))\n%s",
		best, start, d.anchorFilter(), rows, step, d.one("outer query",
			"SELECT "+k+" AS k, isnan(v) AS nan, if(isnan(v), 0, v + 0) AS v FROM t",
			"SELECT isnan(v) AS nan, if(isnan(v), 0, v + 0) AS v FROM t WHERE k = "+d.node(2),
			"SELECT isnan(v) AS nan, if(isnan(v), 0, v + 0) AS v FROM t WHERE k IN ("+d.node(1)+", "+d.node(4)+")",
			"SELECT count(*) AS n FROM t WHERE v "+below+" 0 "+plus+" 7",
		))
}

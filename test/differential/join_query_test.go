package differential_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// joinQuery draws a join over the tables of drawJoinTables. Its result never depends on the order
// of rows, and none of its expressions fails on them.
type joinQuery struct {
	t *rapid.T
	// visible are the aliases whose columns can be read, and inner those of inner joins.
	visible, inner []string
	aliases        int
	from           string
	where          []string
}

func (q *joinQuery) pick(label string, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(q.t, label)
}

func (q *joinQuery) chance(label string, outOf int) bool {
	return rapid.IntRange(1, outOf).Draw(q.t, label) == outOf
}

// fill returns a template with a drawn alias for each @, the same alias as before for each ^, and a
// drawn key column for each #.
func (q *joinQuery) fill(template string, aliases []string) string {
	var text strings.Builder
	alias := ""
	for _, c := range template {
		switch c {
		case '@':
			alias = q.pick("alias", aliases...)
			text.WriteString(alias)
		case '^':
			text.WriteString(alias)
		case '#':
			text.WriteString(q.pick("key", "a", "b"))
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

func (q *joinQuery) table() (reference, alias string) {
	alias = fmt.Sprint("r", q.aliases)
	q.aliases++
	return q.pick("table", "t0", "t0", "t0", "t1", "t2", "c", "(FROM t1 WHERE w > 0)") + " " + alias, alias
}

// link returns a condition between a new alias and the earlier ones.
func (q *joinQuery) link(alias string) string {
	template := q.pick("link", "$.# = @.#", "@.# = $.#", "$.# = @.#", "$.# = @.# AND $.# = @.#", "$.# = @.# AND $.# = @.#",
		"$.# IS NOT DISTINCT FROM @.#", "$.w = @.w", "$.w + 1 = @.w", "$.d = @.w", "upper($.s) = upper(@.s)", "($.w, $.s) = (@.w, ^.s)",
		"$.# = @.# AND $.w > 1", "$.# = @.# AND $.w < @.w", "$.# = @.# AND @.w <> 1",
		"$.# = @.# AND abs($.w - @.w) <= 1")
	return strings.ReplaceAll(q.fill(template, q.visible), "$", alias)
}

func (q *joinQuery) addTable(kind string) {
	reference, alias := q.table()
	link := q.link(alias)
	switch kind {
	case "comma":
		q.from, q.where = q.from+" CROSS JOIN "+reference, append(q.where, link)
	case "JOIN", "LEFT JOIN", "SEMI JOIN", "ANTI JOIN":
		q.from += fmt.Sprintf(" %s %s ON %s", kind, reference, link)
	case "EXISTS", "NOT EXISTS":
		q.where = append(q.where, fmt.Sprintf("%s (SELECT 1 FROM %s WHERE %s)", kind, reference, link))
	case "EXISTS over a join":
		q.where = append(q.where, fmt.Sprintf("%s (SELECT 1 FROM %s JOIN t1 other ON other.b = %s.a WHERE %s AND other.w = %s)",
			q.pick("negation", "EXISTS", "NOT EXISTS"), reference, alias, q.fill(alias+".# = @.#", q.visible), q.fill("@.w", q.visible)))
	case "IN", "NOT IN":
		form := q.pick("in", "@.w %s (SELECT w FROM %s)", "@.w %s (SELECT max(w) FROM %s GROUP BY s)", "@.s %s (SELECT s FROM %s WHERE w < 2)")
		q.where = append(q.where, fmt.Sprintf(q.fill(form, q.visible), kind, reference))
	case "unmatched":
		q.from += fmt.Sprintf(" LEFT JOIN %s ON %s.a = %s", reference, alias, q.fill("@.#", q.visible))
		q.where = append(q.where, alias+".a IS NULL")
	}
	if kind == "comma" || kind == "JOIN" {
		q.inner = append(q.inner, alias)
	}
	if kind == "comma" || kind == "JOIN" || kind == "LEFT JOIN" {
		q.visible = append(q.visible, alias)
	}
}

func (q *joinQuery) drawFrom() {
	reference, alias := q.table()
	q.from, q.visible, q.inner = reference, []string{alias}, []string{alias}
	q.addTable(q.pick("first join", "comma", "JOIN"))
	for range rapid.IntRange(0, 3).Draw(q.t, "more tables") {
		q.addTable(q.pick("join", "comma", "JOIN", "comma", "JOIN", "LEFT JOIN", "LEFT JOIN", "SEMI JOIN", "ANTI JOIN",
			"EXISTS", "NOT EXISTS", "IN", "NOT IN", "unmatched", "EXISTS over a join"))
	}
	for range rapid.IntRange(0, 2).Draw(q.t, "conditions") {
		q.where = append(q.where, q.fill(q.pick("condition",
			"@.# = @.#", "@.# < @.#", "@.# <= @.#", "@.# <> @.#", "@.w > @.w", "@.s >= @.s", "@.w = 1", "@.w IN (0, 2)", "@.w % 2 = 0",
			"@.w * 2 < 5", "@.s LIKE '%1'", "@.# IS NOT NULL", "@.w IS NULL", "@.w BETWEEN @.w AND @.w", "(@.w > 1 OR @.w = 0)",
			"@.w + @.w > 1", "@.w NOT IN (@.w, @.w)", "@.w > 1", "@.d - @.w", "@.w IS DISTINCT FROM @.w", "@.w >= (SELECT min(w) + 1 FROM t2)", "@.w < (SELECT count(*) FROM t1 x WHERE x.w = @.w)",
		), q.visible))
	}
}

func (q *joinQuery) list(label string, least int, templates ...string) []string {
	items := make([]string, rapid.IntRange(least, 3).Draw(q.t, label+"s"))
	for i := range items {
		items[i] = q.fill(q.pick(label, templates...), q.visible)
	}
	return items
}

// drawSelect returns the SELECT with a %s for its FROM and WHERE.
func (q *joinQuery) drawSelect() string {
	groupable := []string{"@.w", "@.w", "@.s", "@.d", "@.w %% 2", "@.# IS NULL", "encode(@.#::VARCHAR)"}
	switch q.pick("form", "aggregate", "aggregate", "aggregate", "rows", "distinct", "nested") {
	case "rows":
		items := q.list("column", 1, "@.#", "@.p", "@.w", "@.*", "*", "@.* EXCLUDE (a)", "@.w + @.w", "1", "count(*) OVER (PARTITION BY @.w)")
		return "SELECT " + strings.Join(items, ", ") + " %s"
	case "distinct":
		return "SELECT DISTINCT " + strings.Join(q.list("key", 1, groupable...), ", ") + " %s"
	case "nested":
		return q.fill("SELECT x, count(*), sum(y) FROM (SELECT @.w AS x, @.d AS y %s) WHERE x IS DISTINCT FROM 2 GROUP BY x", q.visible)
	}
	keys := q.list("key", 0, groupable...)
	aggregates := q.list("aggregate", 1, "count(*)", "count(*)", "count(@.#)", "count(@.p)", "sum(@.w)", "sum(@.d)", "avg(@.w)", "avg(@.d)",
		"min(@.s)", "max(@.w)", "sum(@.w::DOUBLE)", "sum(@.w * 2)", "sum(@.w * @.w)", "count(DISTINCT @.#)", "sum(DISTINCT @.w)", "count(1)",
		"count(*) FILTER (@.w > 0)", "sum(@.w) FILTER (@.w < 2)", "bool_or(@.w = 1)", "sum(coalesce(@.w, 7))", "max(@.w + @.w)",
		"sum(@.w - @.w + @.w)", "sum(@.d * @.w * @.w)", "min(@.w - @.w)", "count(DISTINCT @.w)", "count(DISTINCT @.s)",
		"count(@.w + @.w)", "avg(@.w - @.d)", "count(DISTINCT @.w) FILTER (@.w > 0)", "min(@.d) FILTER (@.s > @.s)", "round(sum(@.d), 1) + count(*)", "median(@.w)", "geomean(@.w + 1)", "list(@.w ORDER BY ^.w)")
	query := "SELECT " + strings.Join(append(keys, aggregates...), ", ") + " %s"
	if len(keys) > 0 {
		joined := strings.Join(keys, ", ")
		query += " GROUP BY " + q.pick("grouping", joined, "ALL", joined, "ROLLUP ("+joined+")")
	}
	if q.chance("having", 4) {
		query += q.fill(" HAVING "+q.pick("having condition", "count(*) > 2", "max(@.w) > 0"), q.visible)
	}
	return query
}

// drawJoinQuery returns a query, and columns for its variable_order.
func drawJoinQuery(t *rapid.T) (sql string, order []string) {
	q := &joinQuery{t: t}
	q.drawFrom()
	body := "FROM " + q.from
	if len(q.where) > 0 {
		body += " WHERE " + strings.Join(q.where, " AND ")
	}
	sql = "WITH c AS (FROM t2 WHERE w IS NOT NULL) " + fmt.Sprintf(q.drawSelect(), body)
	for range rapid.IntRange(0, 3).Draw(t, "ordered variables") {
		order = append(order, q.fill("'@.#'", q.inner))
	}
	return sql, order
}

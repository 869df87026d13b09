package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A table of forum.sql. Each also has the columns kind, score and created.
type table struct {
	name string
	keys []key
}

// A key is a column that holds the ids of members or of posts.
type key struct{ column, entity string }

var tables = []table{
	{"member", []key{{"id", "member"}}},
	{"post", []key{{"id", "post"}, {"member", "member"}}},
	{"remark", []key{{"post", "post"}, {"member", "member"}}},
	{"vote", []key{{"post", "post"}, {"member", "member"}}},
	{"badge", []key{{"member", "member"}}},
	{"follow", []key{{"member", "member"}, {"followed", "member"}}},
}

const members = 100_000

// A generator draws queries over the forum.
type generator struct{ *rand.Rand }

func oneOf[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// query returns a query and the function that wraps it.
func (g generator) query() (function, sql string) {
	if g.IntN(4) == 0 {
		return "recursive_keyed", g.recursion()
	}
	return "wcoj_join", g.join()
}

// filter returns a condition on an alias, which may keep one row or nearly all.
func (g generator) filter(alias string, t table) string {
	from := time.Date(2020, 1, 1+g.IntN(1500), 0, 0, 0, 0, time.UTC)
	until := from.AddDate(0, 0, oneOf(g, 1, 30, 365))
	return alias + "." + oneOf(g,
		fmt.Sprintf("%s = %d", oneOf(g, t.keys...).column, g.IntN(members)),
		fmt.Sprintf("%s < %d", oneOf(g, t.keys...).column, oneOf(g, 100, 5_000, 50_000)),
		fmt.Sprintf("kind = %d", g.IntN(3)),
		fmt.Sprintf("score %s %d", oneOf(g, ">=", "<="), oneOf(g, 0, 2, 8, 80)),
		fmt.Sprintf("created %s '%s'", oneOf(g, ">=", "<="), from.Format(time.DateOnly)),
		fmt.Sprintf("created BETWEEN '%s' AND '%s'", from.Format(time.DateOnly), until.Format(time.DateOnly)),
	)
}

// equalities returns all that could join the last of some tables to an earlier one.
func equalities(joined []table) (found []string) {
	last := len(joined) - 1
	for earlier, t := range joined[:last] {
		for _, left := range t.keys {
			for _, right := range joined[last].keys {
				if left.entity == right.entity {
					found = append(found, fmt.Sprintf("t%d.%s = t%d.%s", earlier, left.column, last, right.column))
				}
			}
		}
	}
	return found
}

func (g generator) join() string {
	joined := []table{oneOf(g, tables...)}
	from := joined[0].name + " t0"
	for range 1 + g.IntN(3) {
		joined = append(joined, oneOf(g, tables...))
		last, possible := len(joined)-1, equalities(joined)
		on := []string{oneOf(g, possible...)}
		switch g.IntN(6) {
		case 0:
			on = append(on, oneOf(g, possible...))
		case 1:
			on = append(on, fmt.Sprintf("t%d.created < t%d.created", last-1, last))
		}
		from += fmt.Sprintf(" JOIN %s t%d ON %s", joined[last].name, last, strings.Join(slices.Compact(on), " AND "))
	}
	filters := []string{"true"}
	for range g.IntN(len(joined) + 2) {
		at := g.IntN(len(joined))
		filters = append(filters, g.filter(fmt.Sprint("t", at), joined[at]))
	}
	return strings.NewReplacer(
		"$rows", "FROM "+from+" WHERE "+strings.Join(filters, " AND "),
		"$key", "t0."+joined[0].keys[0].column,
		"$other", fmt.Sprint("t", 1+g.IntN(len(joined)-1)),
	).Replace(oneOf(g,
		"SELECT count(*) $rows",
		"SELECT count(*) $rows",
		"SELECT t0.kind, sum($other.score), max($other.created) $rows GROUP BY ALL",
		"SELECT $key, count(*) AS n $rows GROUP BY ALL ORDER BY n DESC, 1 LIMIT 10",
		"SELECT $other.kind, count(DISTINCT $key) $rows GROUP BY ALL",
		"SELECT DISTINCT t0.kind, $other.kind AS other $rows",
		"SELECT $key, $other.created $rows ORDER BY ALL LIMIT 20",
	))
}

func (g generator) recursion() string {
	return strings.NewReplacer(
		"$start", oneOf(g, fmt.Sprint("id = ", g.IntN(members)), "id < 20", "id % 1000 = 7", "id % 20 = 3"),
		"$tree", oneOf(g, "(SELECT id, sponsor AS parent, score FROM member)", "post"),
		"$followed", oneOf(g, "true", g.filter("f", tables[len(tables)-1])),
		"$hops", fmt.Sprint(1+g.IntN(3)),
	).Replace("WITH RECURSIVE " + oneOf(g,
		`r AS (SELECT id, parent, 0 AS depth FROM $tree WHERE $start UNION ALL SELECT t.id, t.parent, depth + 1 FROM r JOIN $tree t ON t.id = r.parent) FROM r`,
		`r AS (SELECT id AS root, id, score FROM $tree WHERE $start UNION ALL SELECT root, t.id, t.score FROM r JOIN $tree t ON t.parent = r.id) SELECT root, sum(score) FROM r GROUP BY root`,
		`r AS (SELECT id, name AS path FROM member WHERE $start UNION ALL SELECT m.id, path || '/' || name FROM r JOIN member m ON sponsor = r.id) FROM r`,
		`r AS (SELECT id FROM member WHERE $start UNION SELECT followed FROM r JOIN follow f ON f.member = id WHERE $followed) SELECT count(*) FROM r`,
		`r AS (SELECT id, 0 AS hops FROM member WHERE $start UNION ALL SELECT followed, hops + 1 FROM r JOIN follow f ON f.member = id WHERE hops < $hops AND $followed) SELECT id, min(hops) FROM r GROUP BY id`,
		`r(id, cost) USING KEY (id, min(cost)) AS (SELECT id, 0::BIGINT FROM member WHERE $start UNION SELECT followed, cost + score FROM r JOIN follow f ON f.member = id WHERE $followed) SELECT max(cost), count(*) FROM r`,
	))
}

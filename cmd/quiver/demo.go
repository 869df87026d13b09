package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// demoGraph draws both ends of each edge from a power law, so that a few nodes are hubs, and
// scatters their ids.
const demoGraph = `
CREATE MACRO pick(seed) AS ((100_000 * pow(hash(seed) / 2 ** 64, 2.5))::BIGINT * 48_271 + 54_321) % 100_000;
CREATE TABLE edge AS
  SELECT DISTINCT least(a, b) AS src, greatest(a, b) AS dst
  FROM (SELECT pick(2 * i) AS a, pick(2 * i + 1) AS b FROM range(1_500_000) t(i)) WHERE a <> b;
CREATE TABLE road AS
  SELECT src, dst, 1 + (hash(src, dst) % 1000)::INTEGER AS metres
  FROM (FROM edge UNION ALL SELECT dst, src FROM edge);
SELECT format('A generated graph of {:,} nodes and {:,} edges, with up to {:,} at one node', count(*), sum(degree)::BIGINT // 2, max(degree))
FROM (SELECT count(*) AS degree FROM road GROUP BY src)`

var demoQueries = []struct{ title, sql string }{
	{"Triangles", `
  SELECT count(*) AS triangles FROM edge ab, edge bc, edge ac
  WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src`},
	{"Shortest paths", `
  WITH RECURSIVE best(node, cost) USING KEY (node, min(cost)) AS (
    SELECT 0, 0::BIGINT UNION SELECT dst, cost + metres FROM best JOIN road ON src = node)
  SELECT count(*) AS reached, sum(cost) AS total FROM best`},
}

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Compare a triangle count and shortest paths on a generated graph",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := openSession(command, "", false)
			if err != nil {
				return err
			}
			defer s.Close()
			description, err := s.Query(command.Context(), demoGraph)
			if err != nil {
				return err
			}
			fmt.Fprintln(s.out, description.Rows[0])
			for _, demo := range demoQueries {
				fmt.Fprintf(s.out, "\n%s:%s\n", demo.title, demo.sql)
				if err := compare(command.Context(), s, query{sql: demo.sql, mode: "force"}); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

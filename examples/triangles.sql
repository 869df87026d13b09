-- Counts the triangles of a friendship graph, then each person's clustering coefficient: the share
-- of the pairs of their friends who are friends too.
--
--   go run ./cmd/quiver -f examples/triangles.sql

-- People live on a line, and most of their friends live near them. A friendship is stored once.
CREATE TABLE edge AS
  SELECT DISTINCT i // 20 AS src, i // 20 + 1 + (400 * pow(hash(i) / 2 ** 64, 3))::INTEGER AS dst
  FROM range(400_000) t(i);

SELECT count(*) AS triangles FROM wcoj_match('edge(a, b), edge(b, c), edge(a, c)');

CREATE TABLE friend AS FROM edge UNION ALL SELECT dst, src FROM edge;

FROM wcoj_join($$
  WITH closed AS (
    SELECT ab.src AS person, count(*) AS triangles
    FROM friend ab, friend ac, edge bc
    WHERE ab.src = ac.src AND bc.src = ab.dst AND bc.dst = ac.dst
    GROUP BY person),
  degree AS (SELECT src AS person, count(*) AS friends FROM friend GROUP BY person)
  SELECT person, friends, triangles, round(2 * triangles / (friends * (friends - 1)), 3) AS coefficient
  FROM closed JOIN degree USING (person)
  WHERE friends >= 20
  ORDER BY coefficient DESC, person LIMIT 5 $$);

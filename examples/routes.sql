-- Finds the shortest route across a city, with the crossings on the way. One recursion keeps the
-- best cost of each crossing and where it was reached from; a second one walks back from the goal.
--
--   go run ./cmd/quiver -f examples/routes.sql

-- A grid of 200 by 200 crossings. Crossing 1203 is in row 6, column 3.
CREATE TABLE road AS
  WITH street AS (
    SELECT i AS src, i + step AS dst, 50 + (hash(hash(i), step) % 400)::BIGINT AS metres
    FROM range(200 * 200) t(i), (VALUES (1), (200)) s(step)
    WHERE CASE step WHEN 1 THEN i % 200 ELSE i // 200 END < 199)
  FROM street UNION ALL SELECT dst, src, metres FROM street;

-- Structs compare field by field, so min keeps the cheapest way in.
CREATE TABLE best AS FROM recursive_keyed($$
  WITH RECURSIVE best(node, way) USING KEY (node, min(way)) AS (
    SELECT $origin::BIGINT, {cost: 0::BIGINT, previous: NULL::BIGINT}
    UNION
    SELECT dst, {cost: way.cost + metres, previous: src} FROM best JOIN road ON src = node)
  SELECT node, way.cost, way.previous FROM best $$, params := {origin: 0});

FROM recursive_keyed($$
  WITH RECURSIVE back(previous, metres, route) AS (
    SELECT previous, cost, [node] FROM best WHERE node = $goal
    UNION ALL
    SELECT best.previous, metres, list_prepend(node, route) FROM back JOIN best ON node = back.previous)
  SELECT metres, route FROM back WHERE previous IS NULL $$, params := {goal: 1203});

-- A square grid of two-way streets with random lengths: hundreds of epochs with a small frontier.
SET VARIABLE side = sqrt(scaled(160_000))::INTEGER;
CREATE TABLE road AS
  WITH street AS (
    SELECT i::INTEGER AS src, (i + step)::INTEGER AS dst, 10 + uniform(i, step, 990) AS metres
    FROM range(getvariable('side') * (getvariable('side') - 1)) t(i), (VALUES (1), (getvariable('side'))) s(step)
    WHERE step > 1 OR (i + 1) % getvariable('side') > 0)
  FROM (FROM street UNION ALL SELECT dst, src, metres FROM street) ORDER BY hash(src, dst);

-- case shortest_paths
WITH RECURSIVE best(node, cost) USING KEY (node, min(cost)) AS (
  SELECT 0, 0::BIGINT UNION SELECT dst, cost + metres FROM best JOIN road ON src = node)
FROM best;

-- case shortest_paths_by_probe
WITH RECURSIVE best(node, cost, previous) USING KEY (node) AS (
  SELECT 0, 0::BIGINT, -1
  UNION
  SELECT dst, min(best.cost + metres), arg_min(src, (best.cost + metres) * 10_000_000 + src)
  FROM best JOIN road ON src = best.node LEFT JOIN recurring.best AS known ON known.node = dst
  WHERE best.cost + metres < coalesce(known.cost, 1e15::BIGINT) GROUP BY dst)
FROM best;

-- case routes_as_lists
WITH RECURSIVE walk(node, route, cost) AS (
  SELECT 2_050, [2_050], 0
  UNION ALL
  SELECT dst, list_append(route, dst), cost + metres FROM walk JOIN road ON src = node
  WHERE len(route) < 14 AND NOT list_contains(route, dst))
SELECT node, count(*), min(cost) FROM walk GROUP BY node;

-- case route_pinned pinned
WITH RECURSIVE best(node, cost, previous) USING KEY (node, min(cost), arg_min(previous, cost)) AS (
  SELECT 1_025, 0::BIGINT, -1 UNION SELECT dst, cost + metres, src FROM best JOIN quiver_pinned('road') ON src = node)
SELECT cost FROM best WHERE node = 1_050;

-- case isochrone_pinned pinned
WITH RECURSIVE best(node, cost) USING KEY (node, min(cost)) AS (
  SELECT 1_025, 0::BIGINT
  UNION SELECT dst, cost + metres FROM best JOIN quiver_pinned('road') ON src = node WHERE cost + metres <= 5_000)
FROM best;

-- A shuffled graph with hubs. These cases also run on each file of --graphs.
CREATE TABLE edge AS FROM skewed_graph(scaled(100_000), scaled(1_500_000), 2.5);
CREATE TABLE link AS FROM edge UNION ALL SELECT dst, src FROM edge;

-- case triangles
SELECT count(*) FROM edge ab, edge bc, edge ac WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src;

-- case triangles_by_node
SELECT ab.src, count(*) FROM edge ab JOIN edge bc ON bc.src = ab.dst JOIN edge ac ON (ac.src, ac.dst) = (ab.src, bc.dst) GROUP BY ALL;

-- case two_hop_sums
SELECT x.src, count(*), max(y.dst) FROM edge x JOIN edge y ON x.dst = y.src GROUP BY x.src;

-- case hops
WITH RECURSIVE hop(node, depth) USING KEY (node, min(depth)) AS (
  SELECT min(src), 0 FROM link UNION SELECT dst, depth + 1 FROM hop JOIN link ON src = node)
FROM hop;

-- case components
WITH RECURSIVE part(node, label) USING KEY (node, min(label)) AS (
  SELECT DISTINCT src, src FROM link UNION SELECT dst, label FROM part JOIN link ON src = node)
SELECT label, count(*) FROM part GROUP BY label;

-- case two_hops_pinned pinned
SELECT count(DISTINCT y.dst) FROM quiver_pinned('link') x JOIN quiver_pinned('link') y ON x.dst = y.src WHERE x.src = 7;

-- case hops_pinned pinned
WITH RECURSIVE hop(node, depth) USING KEY (node, min(depth)) AS (
  SELECT 1, 0 UNION SELECT dst, depth + 1 FROM hop JOIN quiver_pinned('link') ON src = node)
FROM hop;

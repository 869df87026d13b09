-- Ten million uniform edges, a hundred thousand epochs and a million keys: the cases to watch under
-- --scale 1,10 and --threads 1,2.
CREATE TABLE arc AS SELECT uniform(i, 'a', scaled(1_000_000)) AS src, uniform(i, 'b', scaled(1_000_000)) AS dst FROM range(scaled(10_000_000)) t(i);
CREATE TABLE successor AS SELECT i AS id, i + 1 AS next FROM range(scaled(100_000)) t(i) ORDER BY hash(i);

-- case cycles_of_3
SELECT count(*) FROM arc x, arc y, arc z WHERE x.dst = y.src AND y.dst = z.src AND z.dst = x.src;

-- case reach
WITH RECURSIVE seen(node) AS (SELECT 1 UNION SELECT dst FROM seen JOIN arc ON src = node) SELECT count(*), sum(node) FROM seen;

-- case least_label
WITH RECURSIVE part(node, label) USING KEY (node, min(label)) AS (
  SELECT DISTINCT src, src FROM arc UNION SELECT dst, label FROM part JOIN arc ON src = node)
SELECT label, count(*) FROM part GROUP BY label;

-- case linked_list
WITH RECURSIVE walk(id, steps) AS (SELECT 0::BIGINT, 0 UNION ALL SELECT next, steps + 1 FROM walk JOIN successor USING (id))
SELECT max(steps), sum(id) FROM walk;

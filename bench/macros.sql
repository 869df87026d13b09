-- What the cases generate their data with. Every value is a hash of its row number, so that the data
-- is the same on every run and at any number of threads.
CREATE TEMP MACRO scaled(n) AS greatest(2, (n * getvariable('scale'))::BIGINT);
CREATE TEMP MACRO chance(i, salt) AS hash(hash(i, salt)) / 2 ** 64;
CREATE TEMP MACRO uniform(i, salt, n) AS floor(n * chance(i, salt))::INTEGER;
-- A power law: the greater the skew, the more often the smallest numbers come up.
CREATE TEMP MACRO skewed(i, salt, n, skew) AS floor(n * pow(chance(i, salt), skew))::INTEGER;
-- An undirected graph with hubs, each edge once from its lesser end. Ids say nothing of degree.
CREATE TEMP MACRO skewed_graph(nodes, edges, skew) AS TABLE
  SELECT DISTINCT least(a, b) AS src, greatest(a, b) AS dst
  FROM (SELECT ((1 + skewed(i, 'a', nodes, skew)) * 2_654_435_761 % nodes)::INTEGER AS a,
               ((1 + skewed(i, 'b', nodes, skew)) * 2_654_435_761 % nodes)::INTEGER AS b FROM range(edges) t(i))
  WHERE a <> b ORDER BY hash(src, dst);

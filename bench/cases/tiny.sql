-- So little data that a call's fixed cost is all there is.
CREATE TABLE edge AS FROM skewed_graph(30, 100, 1);

-- case triangles unsuited
SELECT count(*) FROM edge ab, edge bc, edge ac WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src;

-- case reach unsuited
WITH RECURSIVE seen(node) AS (SELECT 0 UNION SELECT dst FROM seen, edge WHERE src = node) FROM seen;

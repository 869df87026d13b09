-- Communities of 60 nodes, dense inside and sparse between, stored in sorted order.
CREATE TABLE edge AS
  SELECT DISTINCT least(a, b) AS src, greatest(a, b) AS dst
  FROM (SELECT uniform(i, 'a', scaled(6_000)) AS a,
               CASE WHEN i % 10 = 0 THEN uniform(i, 'b', scaled(6_000)) ELSE a // 60 * 60 + uniform(i, 'b', 60) END AS b
        FROM range(scaled(150_000)) t(i))
  WHERE a <> b ORDER BY ALL;

-- case cliques_of_4
SELECT count(*) FROM edge ab, edge ac, edge ad, edge bc, edge bd, edge cd
WHERE ab.src = ac.src AND ac.src = ad.src AND ab.dst = bc.src AND bc.src = bd.src
  AND ac.dst = bc.dst AND bc.dst = cd.src AND ad.dst = bd.dst AND bd.dst = cd.dst;

-- case diamonds
SELECT count(*) FROM edge ab, edge ac, edge bd, edge cd
WHERE ab.src = ac.src AND ab.dst = bd.src AND ac.dst = cd.src AND bd.dst = cd.dst AND ab.dst < ac.dst;

-- case paths_of_4
SELECT count(*) FROM edge w JOIN edge x ON w.dst = x.src JOIN edge y ON x.dst = y.src JOIN edge z ON y.dst = z.src;

-- case open_wedges
SELECT count(*) FROM edge ab JOIN edge bc ON ab.dst = bc.src
WHERE NOT EXISTS (SELECT 1 FROM edge ac WHERE ac.src = ab.src AND ac.dst = bc.dst);

-- case cliques_listed
SELECT ab.src AS a, ab.dst AS b, cd.src AS c, cd.dst AS d FROM edge ab
JOIN edge ac USING (src) JOIN edge bc ON bc.src = ab.dst AND bc.dst = ac.dst
JOIN edge cd ON cd.src = ac.dst JOIN edge bd ON bd.src = ab.dst AND bd.dst = cd.dst;

-- case pattern_count
SELECT count(*) FROM wcoj_match('edge(a, b), edge(b, c), edge(c, d), edge(a, d)', $OPTIONS);

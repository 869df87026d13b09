-- One graph with hubs under three kinds of key, and in a Parquet file.
CREATE TEMP TABLE edge AS FROM skewed_graph(scaled(50_000), scaled(600_000), 2.5);
CREATE TABLE mail AS SELECT 'user.' || src || '@example.org' AS src, 'user.' || dst || '@example.org' AS dst FROM edge;
CREATE TABLE token AS SELECT md5(src::VARCHAR)::UUID AS src, md5(dst::VARCHAR)::UUID AS dst FROM edge;
CREATE TABLE wire AS SELECT src % 97 AS src_bank, (src // 97)::BIGINT * 1_000_003 AS src_account,
                            dst % 97 AS dst_bank, (dst // 97)::BIGINT * 1_000_003 AS dst_account FROM edge;
COPY edge TO '$FOLDER/edge.parquet';

-- case triangles_string
SELECT count(*) FROM mail ab, mail bc, mail ac WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src;

-- case triangles_uuid
SELECT count(*) FROM token ab, token bc, token ac WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src;

-- case triangles_composite
SELECT count(*) FROM wire ab
JOIN wire bc ON ab.dst_bank = bc.src_bank AND ab.dst_account = bc.src_account
JOIN wire ac ON ac.src_bank = ab.src_bank AND ac.src_account = ab.src_account
            AND ac.dst_bank = bc.dst_bank AND ac.dst_account = bc.dst_account;

-- case triangles_parquet
SELECT count(*) FROM '$FOLDER/edge.parquet' ab, '$FOLDER/edge.parquet' bc, '$FOLDER/edge.parquet' ac
WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src;

-- case clusters_string
WITH RECURSIVE pair AS (FROM mail UNION ALL SELECT dst, src FROM mail),
cluster(address, label) USING KEY (address, min(label)) AS (
  SELECT DISTINCT src, src FROM pair UNION SELECT dst, label FROM cluster JOIN pair ON src = address)
FROM cluster;

-- case reach_uuid
WITH RECURSIVE seen(node) AS (SELECT md5('0')::UUID UNION SELECT dst FROM seen, token WHERE src = node)
FROM seen;

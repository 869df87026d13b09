-- Turns pairs of records that a matcher found alike into clusters, one for each real customer.
-- Every record takes the least id that it can reach.
--
--   go run ./cmd/quiver -f examples/matched_records.sql

-- Each of 50,000 customers has one to five records. The matcher links each record to the next, and
-- also proposes unlikely pairs.
CREATE TABLE record AS
  SELECT format('{}-{:06d}', ['crm', 'shop', 'mail', 'app', 'desk'][copy + 1], customer) AS id, customer, copy
  FROM range(50_000) c(customer), range(5) r(copy) WHERE copy <= customer % 5;
CREATE TABLE pair AS
  SELECT a.id AS left_id, b.id AS right_id, 0.9 + hash(a.id) % 10 / 100 AS score
  FROM record a JOIN record b ON b.customer = a.customer AND b.copy = a.copy + 1
  UNION ALL
  SELECT a.id, b.id, hash(a.id) % 80 / 100
  FROM record a JOIN record b ON b.customer = a.customer + 1 AND b.copy = a.copy;

CREATE TABLE cluster AS FROM recursive_keyed($$
  WITH RECURSIVE
    link(src, dst) AS (
      SELECT left_id, right_id FROM pair WHERE score >= 0.85
      UNION ALL SELECT right_id, left_id FROM pair WHERE score >= 0.85),
    reached(id, label) USING KEY (id, min(label)) AS (
      SELECT id, id FROM record
      UNION
      SELECT dst, label FROM reached JOIN link ON src = id)
  FROM reached $$);

SELECT label, list(id ORDER BY id) AS records FROM cluster GROUP BY label ORDER BY label LIMIT 3;
SELECT count(*) AS records, count(DISTINCT label) AS customers FROM cluster;

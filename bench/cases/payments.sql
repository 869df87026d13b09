-- Transfers between accounts, some of them very busy, with wide rows.
CREATE TABLE account AS
  SELECT i AS id, 'Holder number ' || i AS holder, ['DE', 'FR', 'NL', 'PL', 'ES'][1 + uniform(i, 'c', 5)] AS country
  FROM range(scaled(100_000)) t(i);
CREATE TABLE transfer AS
  SELECT i AS id, skewed(i, 'from', scaled(100_000), 2.5)::BIGINT AS payer, skewed(i, 'to', scaled(100_000), 2.5)::BIGINT AS payee,
         (uniform(i, 'amount', 500_000) / 100)::DECIMAL(12, 2) AS amount,
         TIMESTAMP '2025-01-01' + to_seconds(uniform(i, 'time', 365 * 86_400)) AS booked,
         'Invoice ' || md5(i::VARCHAR) AS memo, [uniform(i, 'x', 50), uniform(i, 'y', 50)] AS tags
  FROM range(scaled(800_000)) t(i);

-- case rings_in_time_order
SELECT a.payer, a.amount, a.booked, a.memo, a.tags, b.payer, b.amount, b.memo, c.payer, c.amount, c.booked, c.memo
FROM transfer a JOIN transfer b ON b.payer = a.payee AND b.booked > a.booked
JOIN transfer c ON c.payer = b.payee AND c.payee = a.payer AND c.booked > b.booked
WHERE c.amount BETWEEN 0.5 * a.amount AND a.amount;

-- case flow_by_country
SELECT holder.country, count(*), sum(a.amount), min(b.booked), avg(b.amount)::DECIMAL(12, 2)
FROM transfer a JOIN transfer b ON a.payee = b.payer JOIN account holder ON holder.id = a.payer GROUP BY holder.country;

-- case fan_out_left_join
SELECT account.id, count(sent.id), sum(received.amount) FROM account
LEFT JOIN transfer sent ON sent.payer = account.id LEFT JOIN transfer received ON received.payee = account.id GROUP BY account.id;

-- case distinct_two_hops
SELECT a.payer, count(DISTINCT b.payee) FROM transfer a, transfer b WHERE a.payee = b.payer AND a.amount > 4000 GROUP BY a.payer;

-- case earliest_arrival
WITH RECURSIVE tainted(account, since) USING KEY (account, min(since)) AS (
  SELECT 5::BIGINT, TIMESTAMP '2025-01-01'
  UNION SELECT payee, booked FROM tainted JOIN transfer ON payer = account AND booked > since)
FROM tainted;

-- case rings_of_one_account unsuited
SELECT a.id, b.id, c.id FROM transfer a, transfer b, transfer c
WHERE a.payer = 4321 AND a.payee = b.payer AND b.payee = c.payer AND c.payee = a.payer;

-- case foreign_key_join unsuited
SELECT country, sum(amount) FROM transfer JOIN account ON account.id = payer GROUP BY country;

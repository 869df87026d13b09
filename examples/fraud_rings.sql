-- Finds money that travels in a ring of three to six accounts: each transfer follows the last within
-- two days and passes on 90% to 100% of it.
--
--   go run ./cmd/quiver -f examples/fraud_rings.sql

-- Ordinary payments, with a few very busy accounts.
CREATE MACRO account(seed) AS (50_000 * pow(hash(seed) / 2 ** 64, 2))::INTEGER;
CREATE TABLE transfer AS
  SELECT account(2 * i) AS payer, account(2 * i + 1) AS payee,
         (hash(hash(i), 'amount') % 1_000_000 / 100)::DECIMAL(10, 2) AS amount,
         TIMESTAMP '2025-01-01' + to_minutes((hash(hash(i), 'time') % 525_600)::BIGINT) AS booked
  FROM range(300_000) t(i);

-- One ring of each length, hidden among them.
INSERT INTO transfer
  SELECT 7_000 * hops + hop, 7_000 * hops + (hop + 1) % hops, 9_000 + 100 * hops - 150 * hop,
         TIMESTAMP '2025-01-01' + to_days(40 * hops) + to_hours(7 * hop)
  FROM range(3, 7) r(hops), range(6) h(hop) WHERE hop < hops;

-- Each length spells the same rule in another way, and quiver seeks all of them.
FROM wcoj_join($$
  SELECT [a.payer, b.payer, c.payer] AS ring, a.amount AS sent, c.amount AS returned, c.booked - a.booked AS took
  FROM transfer a
  JOIN transfer b ON b.payer = a.payee AND b.booked > a.booked AND b.booked - a.booked <= INTERVAL 2 DAY
  JOIN transfer c ON c.payer = b.payee AND c.booked > b.booked AND c.booked - b.booked <= INTERVAL 2 DAY
  WHERE c.payee = a.payer
    AND a.amount - b.amount BETWEEN 0 AND 0.1 * a.amount
    AND b.amount - c.amount BETWEEN 0 AND 0.1 * b.amount

  UNION ALL
  SELECT [a.payer, b.payer, c.payer, d.payer], a.amount, d.amount, d.booked - a.booked
  FROM transfer a
  JOIN transfer b ON b.payer = a.payee AND b.booked > a.booked AND b.booked <= a.booked + INTERVAL 2 DAY
  JOIN transfer c ON c.payer = b.payee AND c.booked > b.booked AND c.booked <= b.booked + INTERVAL 2 DAY
  JOIN transfer d ON d.payer = c.payee AND d.booked > c.booked AND d.booked <= c.booked + INTERVAL 2 DAY
  WHERE d.payee = a.payer
    AND b.amount BETWEEN 0.9 * a.amount AND a.amount
    AND c.amount BETWEEN 0.9 * b.amount AND b.amount
    AND d.amount BETWEEN 0.9 * c.amount AND c.amount

  UNION ALL
  SELECT [a.payer, b.payer, c.payer, d.payer, e.payer], a.amount, e.amount, e.booked - a.booked
  FROM transfer a
  JOIN transfer b ON b.payer = a.payee AND date_diff('minute', a.booked, b.booked) BETWEEN 1 AND 2_880
  JOIN transfer c ON c.payer = b.payee AND date_diff('minute', b.booked, c.booked) BETWEEN 1 AND 2_880
  JOIN transfer d ON d.payer = c.payee AND date_diff('minute', c.booked, d.booked) BETWEEN 1 AND 2_880
  JOIN transfer e ON e.payer = d.payee AND date_diff('minute', d.booked, e.booked) BETWEEN 1 AND 2_880
  WHERE e.payee = a.payer
    AND b.amount / a.amount BETWEEN 0.9 AND 1 AND c.amount / b.amount BETWEEN 0.9 AND 1
    AND d.amount / c.amount BETWEEN 0.9 AND 1 AND e.amount / d.amount BETWEEN 0.9 AND 1

  UNION ALL
  SELECT [a.payer, b.payer, c.payer, d.payer, e.payer, f.payer], a.amount, f.amount, f.booked - a.booked
  FROM transfer a
  JOIN transfer b ON b.payer = a.payee AND epoch(b.booked) - epoch(a.booked) BETWEEN 1 AND 172_800
  JOIN transfer c ON c.payer = b.payee AND epoch(c.booked) - epoch(b.booked) BETWEEN 1 AND 172_800
  JOIN transfer d ON d.payer = c.payee AND epoch(d.booked) - epoch(c.booked) BETWEEN 1 AND 172_800
  JOIN transfer e ON e.payer = d.payee AND epoch(e.booked) - epoch(d.booked) BETWEEN 1 AND 172_800
  JOIN transfer f ON f.payer = e.payee AND epoch(f.booked) - epoch(e.booked) BETWEEN 1 AND 172_800
  WHERE f.payee = a.payer
    AND abs(b.amount - 0.95 * a.amount) <= 0.05 * a.amount AND abs(c.amount - 0.95 * b.amount) <= 0.05 * b.amount
    AND abs(d.amount - 0.95 * c.amount) <= 0.05 * c.amount AND abs(e.amount - 0.95 * d.amount) <= 0.05 * d.amount
    AND abs(f.amount - 0.95 * e.amount) <= 0.05 * e.amount

  ORDER BY took DESC, ring $$);

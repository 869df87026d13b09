-- Finds money that travels in a ring of four accounts: each transfer follows the last within two
-- days and passes on 90% to 100% of it.
--
--   go run ./cmd/quiver -f examples/fraud_rings.sql

-- Ordinary payments, with a few very busy accounts.
CREATE MACRO account(seed) AS (50_000 * pow(hash(seed) / 2 ** 64, 2))::INTEGER;
CREATE TABLE transfer AS
  SELECT account(2 * i) AS payer, account(2 * i + 1) AS payee,
         (hash(hash(i), 'amount') % 1_000_000 / 100)::DECIMAL(10, 2) AS amount,
         TIMESTAMP '2025-01-01' + to_minutes((hash(hash(i), 'time') % 525_600)::BIGINT) AS booked
  FROM range(300_000) t(i);

-- Three rings hidden among them.
INSERT INTO transfer
  SELECT 7_000 * ring + hop, 7_000 * ring + (hop + 1) % 4, 9_000 + 100 * ring - 150 * hop,
         TIMESTAMP '2025-03-01' + to_days(40 * ring) + to_hours(7 * hop)
  FROM range(1, 4) r(ring), range(4) h(hop);

FROM wcoj_join($$
  SELECT [a.payer, b.payer, c.payer, d.payer] AS ring, a.amount AS sent, d.amount AS returned,
         a.booked AS started, d.booked - a.booked AS took
  FROM transfer a
  JOIN transfer b ON b.payer = a.payee AND b.booked > a.booked AND b.booked <= a.booked + INTERVAL 2 DAY
  JOIN transfer c ON c.payer = b.payee AND c.booked > b.booked AND c.booked <= b.booked + INTERVAL 2 DAY
  JOIN transfer d ON d.payer = c.payee AND d.booked > c.booked AND d.booked <= c.booked + INTERVAL 2 DAY
  WHERE d.payee = a.payer
    AND b.amount BETWEEN 0.9 * a.amount AND a.amount
    AND c.amount BETWEEN 0.9 * b.amount AND b.amount
    AND d.amount BETWEEN 0.9 * c.amount AND c.amount
  ORDER BY started $$);

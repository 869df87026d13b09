-- The hierarchies and ledgers of a firm: staff, holdings, software packages, a forum, and savings plans.
CREATE TABLE employee AS
  SELECT i AS id, CASE WHEN i > 0 THEN (i - 1) // (4 + uniform(i, 'span', 5)) END AS manager_id,
         (30_000 + uniform(i, 'pay', 9_000_000) / 100)::DECIMAL(12, 2) AS salary
  FROM range(scaled(400_000)) t(i);
CREATE TABLE holding AS
  SELECT 'C' || tier || '-' || firm AS owner, 'C' || tier + 1 || '-' || uniform(firm * 100 + tier * 10 + slot, 'held', scaled(500)) AS company,
         (1 + uniform(firm + slot, 'seats', 4))::BIGINT AS seats
  FROM range(7) t(tier), range(scaled(500)) f(firm), range(3) s(slot);
CREATE TABLE dependency AS
  SELECT DISTINCT 'package-' || i AS package, 'package-' || skewed(i * 10 + slot, 'needs', i, 3) AS needs
  FROM range(1, scaled(20_000)) t(i), range(4) s(slot);
CREATE TABLE post AS
  SELECT i AS id, CASE WHEN i % 25 > 0 THEN i - 1 - uniform(i, 'parent', i % 25) END AS parent_id, 'user' || skewed(i, 'author', 5_000, 2) AS author
  FROM range(scaled(500_000)) t(i);
CREATE TABLE savings_plan AS
  SELECT i AS id, (50 + uniform(i, 'deposit', 450))::DECIMAL(18, 2) AS deposit, (0.001 + uniform(i, 'rate', 30) / 10_000)::DECIMAL(6, 4) AS rate
  FROM range(scaled(20_000)) t(i);

-- case payroll_below_each_manager everyday
WITH RECURSIVE reports AS (
  SELECT id AS boss, id, salary FROM employee
  UNION ALL
  SELECT reports.boss, e.id, e.salary FROM employee e JOIN reports ON e.manager_id = reports.id)
SELECT boss, count(*) - 1 AS headcount, sum(salary) AS payroll FROM reports GROUP BY boss HAVING count(*) > 1;

-- case indirect_holdings everyday
WITH RECURSIVE chain AS (
  SELECT owner, company, seats FROM holding WHERE owner LIKE 'C0-%'
  UNION ALL
  SELECT chain.owner, h.company, chain.seats * h.seats FROM chain JOIN holding h ON h.owner = chain.company)
SELECT owner, count(*) AS chains, sum(seats) AS influence FROM chain GROUP BY owner;

-- case most_needed_packages everyday
WITH RECURSIVE closure AS (
  SELECT package, needs FROM dependency
  UNION
  SELECT closure.package, d.needs FROM closure JOIN dependency d ON d.package = closure.needs)
SELECT needs, count(*) AS dependants FROM closure GROUP BY needs ORDER BY dependants DESC, needs LIMIT 50;

-- case why_is_it_installed everyday
WITH RECURSIVE why AS (
  SELECT needs, package || ' -> ' || needs AS reason, 1 AS depth FROM dependency WHERE package LIKE 'package-1%99'
  UNION ALL
  SELECT d.needs, reason || ' -> ' || d.needs, depth + 1 FROM why JOIN dependency d ON d.package = why.needs WHERE depth < 8)
SELECT reason FROM why WHERE needs = 'package-7' ORDER BY depth, reason LIMIT 20;

-- case threads_in_reading_order everyday
WITH RECURSIVE thread AS (
  SELECT id, author, [id] AS position FROM post WHERE parent_id IS NULL
  UNION ALL
  SELECT p.id, p.author, list_append(thread.position, p.id) FROM post p JOIN thread ON p.parent_id = thread.id)
SELECT id, author, len(position) AS depth, row_number() OVER (PARTITION BY position[1] ORDER BY position) AS place FROM thread;

-- case savings_after_twenty_years everyday
WITH RECURSIVE account AS (
  SELECT id, 0 AS month, 0::DECIMAL(18, 2) AS balance, deposit, rate FROM savings_plan
  UNION ALL
  SELECT id, month + 1, round(balance * (1 + rate), 2) + deposit, deposit, rate FROM account WHERE month < 240)
SELECT id, balance FROM account WHERE month = 240;

-- case managers_of_one_employee unsuited
WITH RECURSIVE chain AS (
  FROM employee WHERE id = 1234 UNION ALL SELECT e.* FROM employee e JOIN chain ON e.id = chain.manager_id)
FROM chain;

-- case days_of_a_month unsuited
WITH RECURSIVE calendar(day) AS (SELECT DATE '2025-01-01' UNION ALL SELECT day + 1 FROM calendar WHERE day < '2025-01-31')
FROM calendar;

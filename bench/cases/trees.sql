-- A hierarchy about a dozen levels deep, and a parts list in which assemblies share their parts.
CREATE TABLE staff AS
  SELECT i::INTEGER AS id, CASE WHEN i > 0 THEN uniform(i, 'boss', i) END AS boss, 'p' || i AS name FROM range(scaled(1_000_000)) t(i);
CREATE TABLE component AS
  SELECT level * 1_000_000 + part AS assembly, (level + 1) * 1_000_000 + uniform(part * 100 + level * 10 + slot, 'part', scaled(2_000)) AS part,
         1 + uniform(part + slot, 'quantity', 3) AS quantity
  FROM range(6) l(level), range(scaled(2_000)) p(part), range(4) s(slot);

-- case paths_as_strings
WITH RECURSIVE chain AS (
  SELECT id, name AS path, 1 AS depth FROM staff WHERE boss IS NULL
  UNION ALL SELECT staff.id, chain.path || ' > ' || staff.name, depth + 1 FROM staff JOIN chain ON staff.boss = chain.id)
FROM chain;

-- case ancestors
WITH RECURSIVE above(id, ancestor) AS (
  SELECT id, boss FROM staff WHERE boss IS NOT NULL
  UNION SELECT above.id, staff.boss FROM above JOIN staff ON staff.id = ancestor WHERE staff.boss IS NOT NULL)
SELECT ancestor, count(*) FROM above GROUP BY ancestor;

-- case bill_of_materials
WITH RECURSIVE need(product, part, quantity) AS (
  SELECT assembly, part, quantity::BIGINT FROM component WHERE assembly < 1_000_000
  UNION ALL SELECT product, c.part, need.quantity * c.quantity FROM need JOIN component c ON c.assembly = need.part)
SELECT product, sum(quantity) FROM need GROUP BY product;

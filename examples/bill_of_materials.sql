-- Explodes a bill of materials: how much of each raw material a product needs through all its
-- assemblies, and what that costs.
--
--   go run ./cmd/quiver -f examples/bill_of_materials.sql

-- Six levels of 500 parts. Each assembly has five components from the level below; level 0 is the
-- products and level 5 the raw materials.
CREATE TABLE component AS
  SELECT format('L{}-{:03d}', level, part) AS assembly,
         format('L{}-{:03d}', level + 1, hash(part * 100 + level * 10 + slot) % 500) AS part,
         1 + (part + slot) % 3 AS quantity
  FROM range(5) l(level), range(500) p(part), range(5) s(slot);
CREATE TABLE material AS
  SELECT format('L5-{:03d}', i) AS part, (0.05 + i % 40 / 100)::DECIMAL(6, 2) AS price FROM range(500) t(i);

FROM recursive_keyed($$
  WITH RECURSIVE need(product, part, quantity) AS (
    SELECT assembly, part, quantity FROM component WHERE assembly LIKE 'L0-%'
    UNION ALL
    SELECT product, c.part, need.quantity * c.quantity FROM need JOIN component c ON c.assembly = need.part)
  SELECT product, count(DISTINCT part) AS materials, sum(quantity) AS pieces, sum(quantity * price) AS cost
  FROM need JOIN material USING (part)
  GROUP BY product ORDER BY cost DESC, product LIMIT 5 $$);

// Installs quiver from the output of `make repository` into DuckDB's Node.js client, and runs it.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';

const repository = fileURLToPath(new URL('../../build/release/repository', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'quiver-node'));
process.chdir(home);
after(() => rmSync(home, { recursive: true }));

const literal = (text) => `'${text.replaceAll("'", "''")}'`;
const instance = await DuckDBInstance.create(':memory:', { allow_unsigned_extensions: 'true' });
const connection = await instance.connect();
const rows = async (sql) => (await connection.runAndReadAll(sql)).getRowsJson();

await connection.run(`
  SET home_directory = ${literal(home)};
  INSTALL quiver FROM ${literal(repository)};
  LOAD quiver;
  CREATE TEMP TABLE edge AS
    SELECT 'n' || hash(i) % 300 AS src, 'n' || hash(i, 1) % 300 AS dst, 1 + i % 9 AS metres FROM range(5000) t(i)`);

async function agrees(operator, sql) {
  const native = await rows(sql);
  assert.ok(native.length > 100);
  assert.deepEqual(await rows(`FROM ${operator}(${literal(sql)}, mode := 'force')`), native);
}

test('the host is DuckDB 2.0.0', async () => {
  assert.deepEqual(await rows('SELECT version()'), [['v2.0.0']]);
});

test('wcoj_join', () =>
  agrees('wcoj_join', `
    SELECT ab.src, count(*), sum(ac.metres) FROM edge ab, edge bc, edge ac
    WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src GROUP BY ALL ORDER BY ALL`));

test('recursive_keyed', () =>
  agrees('recursive_keyed', `
    WITH RECURSIVE best(node, cost) USING KEY (node, min(cost)) AS (
      SELECT 'n0', 0::BIGINT UNION SELECT dst, cost + metres FROM best JOIN edge ON src = node)
    FROM best ORDER BY node`));

// This host cannot print the plan of a key with a payload, so quiver asks for it in another way.
for (const [name, key, union, step] of [
  ['the last payload', 'node', 'UNION', `
    SELECT dst, min(f.cost + metres) FROM best f JOIN edge ON src = f.node
    WHERE dst NOT IN (SELECT node FROM recurring.best) GROUP BY dst`],
  ['a frontier in the input type', 'node, avg(cost)', 'UNION ALL', `
    SELECT dst, best.cost + metres + len(typeof(best.cost) || typeof(old.cost)) FROM best JOIN edge ON src = best.node
    LEFT JOIN recurring.best old(id) ON old.id = dst WHERE best.cost < 35`],
  ['a frontier in the result type', 'node, count(cost)', 'UNION', `
    SELECT dst, len(typeof(cost)) FROM best JOIN edge ON src = node WHERE cost < len(typeof(cost))`],
  ['a payload over an expression', 'max(cost % 7) AS cost, node', 'UNION', `
    SELECT dst, cost + metres FROM best JOIN edge ON src = node`],
]) {
  test(`USING KEY with ${name}`, () =>
    agrees('recursive_keyed', `
      WITH RECURSIVE best(node, cost) USING KEY (${key}) AS (SELECT 'n0', 0 ${union} ${step}) FROM best ORDER BY node`));
}

test('the functions that later versions changed', () =>
  agrees('recursive_keyed', `
    WITH RECURSIVE t(i, rounded, wide, pieces, found) AS (
      SELECT 0, 0::DOUBLE, 0::DOUBLE, []::VARCHAR[], false
      UNION ALL
      SELECT i + 1, round(i::DOUBLE / 200, 2), (hash(i)::HUGEINT * -(hash(i, i) >> 4)::HUGEINT)::DOUBLE,
        string_split(repeat('a', i % 2), ''), list_contains(pieces[:i % 3], nullif('a', pieces[1]))
      FROM t WHERE i < 2000)
    FROM t ORDER BY i`));

test('wcoj_match', async () => {
  assert.deepEqual(
    await rows(`SELECT count(*) FROM wcoj_match('edge(a, b), edge(b, c), edge(c, a)', mode := 'force')`),
    await rows('SELECT count(*) FROM edge x, edge y, edge z WHERE x.dst = y.src AND y.dst = z.src AND z.dst = x.src'));
});

test('an error leaves the connection usable', async () => {
  await assert.rejects(rows(`FROM wcoj_join('FROM missing')`), /Catalog Error.*missing/);
  assert.deepEqual(await rows(`FROM wcoj_join('SELECT 42')`), [[42]]);
});

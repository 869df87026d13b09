// Runs the SQL on standard input in the database that the argument names, and prints the last
// result with commas. The benchmark measures Node through this.
import { text } from 'node:stream/consumers';
import { DuckDBInstance } from '@duckdb/node-api';

try {
  const instance = await DuckDBInstance.create(process.argv[2], { allow_unsigned_extensions: 'true' });
  const connection = await instance.connect();
  const statements = await connection.extractStatements(await text(process.stdin));
  let rows = [];
  for (let index = 0; index < statements.count; index++) {
    const statement = await statements.prepare(index);
    rows = (await statement.runAndReadAll()).getRows();
    statement.destroySync();
  }
  for (const row of rows) console.log(row.join(','));
  connection.closeSync();
  instance.closeSync();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

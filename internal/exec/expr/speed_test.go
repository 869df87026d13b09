package expr_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
)

// everydayTable has values as steps meet them. Few of its dates and names are distinct.
const everydayTable = `CREATE OR REPLACE TABLE sample AS SELECT i AS id, (i % 900)::INTEGER AS n, (hash(i) % 1000000)::BIGINT AS k,
	(hash(i, 1) % 9000000 / 100)::DECIMAL(18,2) AS money, (hash(i, 2) % 900 / 10000)::DECIMAL(9,6) AS rate, money::DECIMAL(38,4) AS total,
	k / 7 AS x, DATE '2020-01-01' + (hash(i, 3) % 1500)::INTEGER AS d, d + to_seconds(k % 86400) AS ts, md5(i::VARCHAR) AS h,
	left(md5((hash(i, 4) % 40)::VARCHAR), 7) AS name, left(md5((hash(i, 5) % 40)::VARCHAR), 6) AS other, k::VARCHAR AS digits,
	[k // 2, k // 3, k // 5, k // 7, k // 11] AS ints, [name, other, h[:5], h[6:9], h[20:]] AS texts,
	concat_ws('->', name, h[:9], other, h[10:19], k, h[20:]) AS path FROM range(8192) t(i)`

const everydayExpressions = `k + n; k * n; xor(k, k << 7) & 16777215; k >> 4; k % 97; k // (n + 1); k < n; least(k, n) + abs(k - n); bit_count(k);
	CASE WHEN k % 2 = 0 THEN k // 2 ELSE 3 * k + 1 END; CASE WHEN k > 500000 THEN k ELSE n END; k > 500000 AND n < 400; k IN (1, 5, 9, 11); nullif(n, 3);
	(k::HUGEINT * 48271 % 2147483647)::BIGINT; (k::HUGEINT * 6364136223846793005 % 9223372036854775783)::BIGINT; hash(k) % 100; hash(k) + 1;
	x * x + 0.5; x / (n + 1); x < 4; round(x, 2); round(x); floor(x)::BIGINT; x::INTEGER; sqrt(x); abs(x); greatest(x, 4); pow(x, 1.5); ln(x); x % 10; x::DECIMAL(18,2);
	(money + round(money * rate, 2) - 100)::DECIMAL(18,2); money / 12; money::DOUBLE; floor(money); round(total * 1.0125 + 3.5, 4); total > money; total + total;
	least(total, money); total::DOUBLE;
	d + 1; (d + INTERVAL 1 MONTH)::DATE; (d + INTERVAL 1 DAY)::DATE; ts + INTERVAL 1 HOUR; ts + INTERVAL (n) MINUTE; ts - d::TIMESTAMP < INTERVAL 3 HOUR; year(d); dayofweek(d);
	last_day(d); date_trunc('month', d); date_trunc('hour', ts); date_diff('day', d, DATE '2030-01-01'); date_diff('minute', ts, TIMESTAMP '2030-01-01'); epoch(ts); strftime(d, '%Y-%m');
	path || '->' || name; path || ',' || k; k::VARCHAR; digits::BIGINT; x::VARCHAR; d::VARCHAR; lpad(digits, 8, '0'); length(path); name = other; name < other; h = path; name IN ('a', 'b', 'c');
	substr(h, n % 32 + 1, 1) = 'a'; substr(path, 9); path[3:20]; left(h, 3); right(h, 3); upper(name); trim(path); reverse(h); replace(path, '->', '/'); repeat(' ', n % 9); ascii(h); md5(digits);
	contains(path, digits); instr(path, '->'); starts_with(path, name); path NOT LIKE '%' || digits || '%'; path LIKE '%,' || k || ',%'; path LIKE '%ab_1%'; path LIKE 'ab%'; path ILIKE '%AB%';
	split_part(path, '->', 2); string_split(path, '->'); format('{}/{}', name, k);
	regexp_matches(h, '[a-f]{3}[0-9]'); regexp_extract(h, '[a-f]+([0-9]+)', 1); regexp_replace(h, '^(.)(.*)$', '\2\1'); regexp_replace(path, '->[^>]*$', ''); regexp_extract(path, '^(\w+)->(.*)', 2);
	levenshtein(name, other) <= 1; levenshtein(h[:8], digits) <= 1; jaro_winkler_similarity(name, other) > 0.9; jaro_winkler_similarity(h[:8], digits) > 0.9;
	list_append(ints, k); list_prepend(name, texts); list_contains(ints, k); list_contains(texts, digits); list_position(ints, k); ints[n % 5 + 1]; ints[2:]; list_sort(ints); list_sort(texts);
	list_sum(ints); list_max(ints); list_has_any(ints, [k, 3]); list_filter(ints, lambda v: v > n); list_transform(ints, lambda v: v + 1); array_to_string(texts, ','); list_reverse(ints); {a: k, b: name};
	strftime(ts, '%Y-%m-%d %H:%M'); ts::VARCHAR; ints::VARCHAR; (digits || '.5')::DOUBLE; money::VARCHAR; trim(h, '01'); translate(h, 'abc', 'xyz'); gcd(k, n); sha256(h); ints = [k, k]; [k, n] < ints;
	total * total / 3; range(k % 5); sign(k - n); concat_ws('/', name, h); xor(k::HUGEINT << 70, k) >> 3; reverse(h || 'é'); make_date(2020, k % 12 + 1, n % 28 + 1); hour(ts); ts + INTERVAL 1 MONTH`

func processTime(tb testing.TB) time.Duration {
	tb.Helper()
	var usage syscall.Rusage
	require.NoError(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkBesideDuckDB reports the processor time of a row in both engines. Run it with -benchtime 1x.
func BenchmarkBesideDuckDB(b *testing.B) {
	const copies = 32
	f := newFixture(b)
	// A step has no statistics either.
	f.Exec(b, everydayTable+"; SET disabled_optimizers = 'statistics_propagation'")
	f.sample = f.Table(b, "sample")
	f.Exec(b, "CREATE TABLE copies AS "+strings.Repeat("FROM sample UNION ALL ", copies-1)+"FROM sample")
	perRow := func(work func()) float64 {
		start := processTime(b)
		work()
		return float64(processTime(b)-start) / float64(copies*f.sample.Rows)
	}
	for sql := range strings.SplitSeq(everydayExpressions, ";") {
		sql = strings.TrimSpace(sql)
		b.Run(sql, func(b *testing.B) {
			heap, batch := column.NewHeap(f.Arena, "a test"), new(column.Batch)
			evaluator := expr.NewEvaluator(f.bind(b, sql), f.Run, heap)
			evaluate := func() {
				for from := 0; from < copies*f.sample.Rows; from += column.BatchRows {
					heap.Reset()
					f.sample.View(batch, from%f.sample.Rows, from%f.sample.Rows+column.BatchRows)
					evaluator.Eval(batch)
				}
			}
			var own, native float64
			for b.Loop() {
				own = perRow(evaluate)
				native = perRow(func() { f.Exec(b, "SELECT count("+sql+") FROM copies") })
			}
			b.ReportMetric(own, "ns/row")
			b.ReportMetric(native, "duckdb-ns/row")
		})
	}
}

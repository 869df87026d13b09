package extension_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/testkit/hosttest"
)

// awkward has what test_all_types() lacks.
const awkward = `SELECT * FROM (VALUES
  (INTERVAL 9000000000000 SECOND, '12:00:00+05:30'::TIMETZ, '-0.0'::FLOAT, 'nan'::DOUBLE, 'Ab' COLLATE NOCASE, '{"a": 1}'::JSON,
   42::VARIANT, [{'v': [1, 2]::VARIANT}], (1, 'a'), NULL, [NULL], repeat('long', 5000), [[repeat('x', 13), NULL], NULL, []]),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (INTERVAL 1 MONTH, '23:59:59-15:59'::TIMETZ, 1e-45::FLOAT, '-inf'::DOUBLE, '', 'null'::JSON,
   {'a': 'text that is not short'}::VARIANT, [NULL, {'v': NULL}], (NULL, NULL), NULL, [], 'twelve bytes', [['']]))`

// numbers has the types that travel as Arrow batches.
const numbers = `SELECT tinyint, smallint, int, bigint, utinyint, usmallint, uint, ubigint, float, double, date, timestamp,
  bool, hugeint, dec_4_1, dec_9_4, dec_18_6, dec38_10, time, timestamp_s, timestamp_ms, timestamp_ns, timestamp_tz FROM test_all_types()
  UNION ALL BY NAME SELECT '-0.0'::FLOAT AS float, 'nan'::DOUBLE AS double, 'infinity'::DATE AS date, '-infinity'::TIMESTAMP AS timestamp ORDER BY ALL`

func described(source string) string {
	return "SELECT typeof(r), r::VARCHAR FROM " + source + " r"
}

func TestEveryTypeArrivesUnchanged(t *testing.T) {
	for _, setting := range []string{
		"threads = 2", "arrow_lossless_conversion = true", "arrow_large_buffer_size = true",
		"arrow_output_version = '1.5'; SET produce_arrow_string_view = true; SET arrow_output_list_view = true",
	} {
		db, requireIdle := open(t, "SET "+setting)
		for _, query := range []string{"FROM test_all_types()", awkward, numbers} {
			want := hosttest.Rows(t, db, described("("+query+")"))
			require.Equal(t, want, hosttest.Rows(t, db, described(ordered.over(query))), setting)
			require.Equal(t, want, hosttest.Rows(t, db, described(rebuiltTypes.over(query))), setting)
		}
		requireIdle()
	}
}

func TestEveryKindOfVector(t *testing.T) {
	db, _ := open(t)
	for _, value := range []string{
		"1::TINYINT", "1::BIGINT", "1::HUGEINT", "1.5::FLOAT", "true", "'a'", "[1]", "[['a']]", "{'a': 'b', 'c': [1]}", "MAP {'a': 1}",
	} {
		query := fmt.Sprintf("FROM test_vector_types(%s)", value)
		require.Equal(t, hosttest.Rows(t, db, query), hosttest.Rows(t, db, "FROM "+ordered.over(query)), value)
	}
}

func TestManyRowsOnSeveralThreads(t *testing.T) {
	db, requireIdle := open(t, "SET threads = 4", `CREATE TABLE t AS
		SELECT range AS i, nullif(range % 1000, 7)::SMALLINT AS early, CASE WHEN range < 399000 THEN range END AS late,
		       CASE WHEN range % 5 > 0 THEN repeat('s', range % 30) END AS text, ['a', NULL, text][:range % 4] AS list,
		       CASE WHEN range % 3 > 0 THEN {'a': [i, late]::BIGINT[2], 'b': list} END AS nested, 'same' AS constant,
		       nullif(i % 7, 0) > 3 AS flag, (early / -8)::DECIMAL(9, 3) AS price
		FROM range(400000)`)
	for _, query := range []string{
		"FROM t", "FROM t WHERE i % 11 = 3", "SELECT t.* FROM t JOIN range(3) ON i % 1000 = range", "FROM t WHERE i < 0",
		"SELECT i, early, late, 7 FROM t", "SELECT i, early, late FROM t WHERE i % 11 = 3",
	} {
		const digest = "SELECT count(*), sum(hash(r)) FROM %s r"
		require.Equal(t, hosttest.Rows(t, db, fmt.Sprintf(digest, "("+query+")")), hosttest.Rows(t, db, fmt.Sprintf(digest, echo.over(query))), query)
	}
	requireIdle()
}

func TestCollationSurvives(t *testing.T) {
	db, _ := open(t, "CREATE TABLE t(name VARCHAR COLLATE NOCASE, other VARCHAR COLLATE NOACCENT)", "INSERT INTO t VALUES ('a', 'e'), ('A', 'é')")
	for _, b := range []behaviour{echo, rebuiltTypes} {
		require.Equal(t, 2, hosttest.Value[int](t, db, "SELECT count(*) FROM "+b.over("FROM t")+" WHERE name = 'a' AND other = 'e'"))
	}
}

func TestOrderIsKept(t *testing.T) {
	db, _ := open(t, "SET threads = 4")
	for _, query := range []string{"FROM range(20000)", "FROM range(20000) ORDER BY hash(range)"} {
		require.Equal(t, hosttest.Rows(t, db, query), hosttest.Rows(t, db, "FROM "+ordered.over(query)))
	}
}

func TestWideEnum(t *testing.T) {
	db, _ := open(t)
	const query = "SELECT large_enum FROM test_all_types(use_large_enum := true)"
	require.Equal(t, hosttest.Rows(t, db, query), hosttest.Rows(t, db, "FROM "+ordered.over(query)))
}

func TestFeedIsParallel(t *testing.T) {
	db, _ := open(t, "SET threads = 4", "CREATE TABLE t AS SELECT range AS i FROM range(1000000)")
	// The first and the last row wait for each other, so one thread cannot read both.
	meeting := make(chan struct{})
	defineFunction(t, db, "meet", true, func() int64 {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-time.After(time.Minute):
		}
		return 1
	})
	for _, columns := range []string{"i", "i + 1", "i::VARCHAR"} {
		query := "SELECT " + columns + " FROM t WHERE CASE WHEN i IN (0, 999999) THEN meet() > 0 ELSE true END"
		profile := strings.Replace(discard.over(query), "wcoj_join", "quiver_profile", 1)
		require.Regexp(t, "threads: [2-4]", hosttest.Value[string](t, db, "SELECT detail FROM "+profile+" WHERE kind = 'input'"), query)
	}
}

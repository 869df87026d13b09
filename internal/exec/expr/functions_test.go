package expr_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/nested"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/predicate"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/varchar"
	"github.com/quiver-duckdb/quiver/internal/sql/bound/boundtest"
)

const (
	integers = "i8 i16 i32 i64 i128 u8 u16 u32 u64"
	decimals = "d4 d9 d18 d38 fraction"
	numbers  = integers + " f32 f64 " + decimals
	moments  = "date stamp"
	lists    = "ints texts floats nest"
)

// Each expression is tried with $a, $b and $c standing for the columns of each of its domains.
var cases = []struct{ domains, expressions string }{
	{numbers, `$a + $b; $a - $b; $a * $b; $a / $b; $a // $b; $a % $b; $a + 3; 100 + $a; $a - 3; 3 - $a; $a * 7; $a * 0; $a // 7; $a % 8; abs($a); sign($a); +$a; round($a); round($a, 2); trunc($a);
		TRY_CAST($a AS USMALLINT)`},
	{"whole fine", `$a + $b; $a - $b; $a % $b; round($a, 2); floor($a); $a::DECIMAL(18,2); $a::DECIMAL(30,20); list_sum([$a, $b, $c])`},
	{"f32 f64", `signbit($a % $b); signbit($a / $b); signbit($a - $b); signbit($a * $b); list_min([$a, -$a]); list_max([$a, $b, $c]); list_first([[$a]])`},
	{"i32 " + decimals, `trunc($a, 2)`},
	{integers + " f64 bool " + decimals, `hash($a)`},
	{"i8 i32 i64 i128 f32 f64 d4 d38", `-$a`},
	{"f32 f64 " + decimals, `floor($a); ceil($a); $a * 1.015; $a + d9_b`},
	{integers, `$a & $b; $a | $b; xor($a, $b); ~$a; $a << $b; $a << 3; $a >> $b`},
	{"i8 i32 i64 i128", `bit_count($a)`},
	{"i64", `gcd($a, $b); lcm($a, $b); $a % 2147483647; $a // 9223372036854775807; $a // 2; $a // -1; $a * -1; -3 * $a; $a - -9223372036854775808; $a + -9223372036854775808; $a * 9223372036854775807; add($a, $b); subtract($a, $b);
		multiply($a, $b); divide($a, $b); mod($a, $b); @$a; greatest_common_divisor($a, 6); least_common_multiple($a, 6)`},
	{"f64", `sqrt($a); radians($a); degrees($a); [pi(), $a]; isnan($a); isinf($a); isfinite($a); signbit($a); round($a, -2); round($a, 9); round($a, 20); ceiling($a);
		pow($a, $b); power($a, 2); power(f32_a, 2); $a ** 0.5; $a ^ 3; atan2($a, $b); ln($a); log($a); log10($a); log2($a); exp($a); cbrt($a);
		sin($a); cos($a); tan($a); asin($a); acos($a); atan($a); sinh($a); cosh($a); tanh($a); to_seconds($a); to_milliseconds($a)`},
	{"small", `factorial($a); $a!; range($a); range($a, $b); range($a, $b, $c); generate_series($a); generate_series($a, $b, $c)`},
	{strings.Join(boundtest.Domains(), " "), `$a = $b; $a < $b; $a >= $b; $a IS DISTINCT FROM $b; coalesce($a, $b, $c)`},
	{"i32 u64 i128 f64 d18 date text ints record", `least($a, $b); greatest($a, $b); greatest($a, $b, $c)`},
	{"i32 u64 f64 text span ints record", `$a <> $b; $a > $b; $a <= $b; $a IS NOT DISTINCT FROM $b; $a IN ($b, $c); $a NOT IN ($b, $c);
		$a BETWEEN $b AND $c; nullif($a, $b); $a IS NULL; $a IS NOT NULL; [$a, $b]; {p: $a, q: $b}; ($a, $b) < ($b, $c)`},
	{"bool", `NOT $a; $a AND $b AND $c; $a OR $b OR $c; $a AND $b OR $c; ($a OR $b) AND NOT $c; $a IS TRUE; $a::INTEGER; $a::DOUBLE; $a::VARCHAR;
		CASE WHEN $a THEN 1 WHEN $b OR $c THEN 2 END; CASE WHEN $a AND $b THEN text_a WHEN $c THEN CASE WHEN $b THEN 'x' ELSE text_b END ELSE 'z' END`},
	{"i32", `CASE WHEN abs($a::BIGINT) < 1000 THEN $a * 1000 ELSE -1 END; CASE WHEN $b <> 0 AND $b <> -1 THEN $a // $b END; coalesce($a, $b + $c);
		try($a + $b); try($a * $b) + 1; CASE WHEN $a > 0 THEN 2147483647 + 1 ELSE 0 END; ($a + 1::BIGINT) BETWEEN 0 AND 9; $a IN (1, 2, NULL); coalesce($a, 0) IN (1, -1, id);
		chr($a); hash($a, text_a, date_a); to_years($a); to_quarters($a); to_months($a); to_weeks($a); to_days($a); to_hours($a); to_minutes($a);
		to_microseconds($a); date_a + $a; $a + date_a; date_a - $a; span_a * $a::BIGINT; make_date($a, small_a, small_b); INTERVAL ($a) DAY`},
	{"numeral", `$a::TINYINT; $a::BIGINT; $a::UINTEGER; $a::HUGEINT; $a::DOUBLE; $a::FLOAT; $a::UBIGINT; $a::DECIMAL(4,2); $a::DECIMAL(9,2); $a::DECIMAL(18,18); $a::DECIMAL(38,1); $a::BOOLEAN;
		TRY_CAST($a AS INTEGER); TRY_CAST([$a, $b] AS INTEGER[]); [$a, $b]::INTEGER[]`},
	{"date time stamp span uuid enum ints texts floats nest record", `$a::VARCHAR; [$a]::VARCHAR`},
	{moments, `$a - $b; $a + span_a; span_a + $a; $a - span_a; $a + INTERVAL 1 MONTH; $a + INTERVAL '1 year -2 days 3 hours'; $a::DATE; $a::TIMESTAMP;
		year($a); quarter($a); month($a); week($a); weekofyear($a); day($a); dayofmonth($a); dayofweek($a); weekday($a); isodow($a); dayofyear($a);
		isoyear($a); hour($a); minute($a); second($a); extract(dow FROM $a); datepart('years', $a); dayname($a); monthname($a); last_day($a);
		epoch($a); strftime($a, '%Y-%m-%d %H:%M:%S, 100%% %a %A %b %B %j');
		date_trunc('year', $a); date_trunc('quarter', $a); date_trunc('week', $a); datetrunc('day', $a); date_trunc('minute', $a);
		date_diff('year', $a, $b); date_diff('quarter', $a, $b); datediff('month', $a, $b); date_diff('week', $a, $b); date_diff('day', $a, $b);
		$a < DATE '2024-2-29'; hash($a)`},
	{"instant stamp", `$a + step_a; step_a + $a; $a - step_a; $a + INTERVAL 90 MINUTE; $a - INTERVAL 3 DAY`},
	{"stamp", `$a::TIME; $a > TIMESTAMP '1969-12-31 23:59:59.25'; date_diff('hour', $a, $b); date_diff('second', $a, $b)`},
	{"stamp", `date_sub('minute', $a, $b); datesub('week', $a, $b); date_sub('milliseconds', $a, $b); day($a - $b)`},
	{"instant", `$a - $b`},
	{"span", `extract(day FROM $a); $a + $b; $a - $b; -$a; small_a::BIGINT * $a; epoch($a); date_a + time_a; time_a + $a; time_a - $a; time_a < TIME '12:30'`},
	{"text ascii", `length($a); strlen($a); $a || '/' || $b; concat($a, $b, i32_a); concat_ws($a, $b, $c); lower($a); upper($a); trim($a); ltrim($a);
		rtrim($a); trim($a, $b); lpad($a, small_a, $b); rpad($a, small_a, $b); repeat($a, small_a); reverse($a); ascii($a); unicode($a);
		translate($a, $b, $c); contains($a, $b); starts_with($a, $b); ends_with($a, $b); instr($a, $b); replace($a, $b, $c); string_split($a, $b);
		split_part($a, ',', small_a); $a LIKE pattern_a; $a NOT LIKE pattern_a; $a ILIKE pattern_a; $a NOT ILIKE pattern_a; md5($a); sha256($a); hash($a);
		substring($a, small_a, small_b); substr($a, small_a); substr($a, i64_a, i64_b); $a[small_a]; left($a, small_a); right($a, small_a);
		$a[small_a:small_b]; $a[:small_a]; $a[small_a:]; regexp_matches($a, 'a.?b'); $a SIMILAR TO 'a|ab.*'; regexp_extract($a, '(a+)(b*)', 2);
		regexp_extract($a, '[^,]*$'); upper($a || '@AZ[az{ and more') || lower('@AZ[az{' || $a); regexp_replace($a, 'a*', '-', 'g'); regexp_replace($a, '\s+', '$1'); levenshtein($a, $b) + editdist3($a, 'ab');
		jaro_similarity($a, $b); jaro_winkler_similarity($a, $a || $b); jaro_winkler_similarity($a || $c, $b); jaro_winkler_similarity($a, 'a,b');
		translate($a, repeat($b, 20), $c); trim($a, repeat($b, 20)); $a ILIKE 'É%b_'; list_has_any([$a COLLATE NOCASE], [$b]);
		regexp_replace($a, '(a+)(x)?(,|b)', '\3\\\2\1\0'); string_split_regex($a, '[^ab]+'); str_split_regex($a, ', ?') || regexp_split_to_array($a, 'a'); TRY_CAST($a AS ENUM('a', 'ab'));
		$a COLLATE NOCASE = $b; $a COLLATE NOCASE IN ($b, $c); list_contains([$a COLLATE NOCASE], $b); [$a COLLATE NOCASE] = [$b];
		contains($a COLLATE NOCASE, $b); $a COLLATE NOCASE LIKE 'a%'; ($a, 1)::VARCHAR; row($a)::VARCHAR`},
	{"text", `len($a) + char_length($a) + character_length($a) + ord($a); lcase($a) || ucase($a); prefix($a, $b) = suffix($a, $b); $a ^@ $b;
		strpos($a, $b) + position($b IN $a); str_split($a, ',') || string_to_array($a, ' ') || split($a, '')`},
	{lists, `len($a); $a || $b; list_concat($a, $b, $c); list_append($a, $b[1]); list_prepend($b[1], $a); list_contains($a, $b[1]); $b[1] IN $a;
		list_position($a, $b[1]); list_has_any($a, $b); list_has_all($a, $b); $a <@ $b; $a[small_a]; $a[i64_a]; $a[small_a:small_b]; $a[i64_a:i64_b];
		$a[:small_a]; $a[2:]; $a[small_a:small_b:small_c]; list_reverse($a); array_pop_back($a); list_sort($a); list_reverse_sort($a);
		list_sort($a, 'DESC', 'NULLS FIRST'); list_min($a); list_max($a); list_count($a); list_first($a); list_last($a); repeat($a, small_a);
		array_to_string($a, '->'); list_filter($a, lambda x: x > $b[1]); list_transform($a, lambda x, i: {x: x, i: i + small_a})`},
	{"ints", `list_sort(list_distinct($a)); array_length($a, 1); list_sum($a); list_avg($a); list_bit_or($a); list_aggregate($a, 'max'); $a::BIGINT[]; $a::INTEGER[2]; TRY_CAST($a AS TINYINT[2]); $a::TINYINT[]; $a::VARCHAR[]; $a || []; list_concat($a, NULL);
		list_transform($a, lambda x: x + i32_a); list_transform($a, lambda x: list_filter($b, lambda y: y > x - small_a::BIGINT));
		[x * 2::BIGINT FOR x IN $a IF x > 0]; list_transform(range(small_a * 40), lambda x: x + id);
		list_cat($a, $b) || array_concat($a, $b) || array_cat($a, $b) || list_pack(i32_a); [array_contains($a, 1), list_has($a, 2), array_has($a, 0)];
		list_indexof($a, 1) + array_position($a, 2) + array_indexof($a, 0) + array_length($a); $a && $b; $a @> $b; array_has_any($a, $b) = array_has_all($a, $b);
		list_extract($a, 1) = list_element($a, 2); list_slice($a, 2, 3); [array_aggregate($a, 'min'), array_aggr($a, 'max'), aggregate($a, 'first')]`},
	{"span", `list_sort([$a, $b, $c]); list_min([$a, $b]); list_contains([$a], $b); [$a] < [$b]; list_has_any([$a], [$b, $c])`},
	{lists + " spans", `list_has_any(repeat($a, 40), repeat($b, 40)); list_has_all(repeat($a, 40), repeat($b, 40))`},
	{"small", `{'Δ': $a, 'δ': $b}.δ; (CASE WHEN id >= 0 THEN {'Δ': $a, 'δ': $b} END).δ; jaro_similarity(repeat('ab', $a + 30), repeat('ba', $b + 30))`},
	{"i64", `format('{} of {}: {{{}}}', $a, text_a, i8_a); printf('%d%% %s|%05d|%3d', $a, text_a, i32_a, small_a)`},
	{"i32", `{x: $a, y: text_a}.y; [$a, $b][2]; [$a, $b][3]; [$a, $b][-1]; [$a + $b, 1][2]; ($a, $b)::STRUCT(x BIGINT, y TINYINT); [$a, 1]::DOUBLE[];
		TRY_CAST([$a, 1] AS TINYINT[]); {x: $a, y: $b}::STRUCT(x BIGINT, y BIGINT) = {x: 1::BIGINT, y: 2::BIGINT}`},
	{"i32 i64 u64", `($a::HUGEINT * 48271 + $b) % 2147483647; (abs($a::HUGEINT - $b) // 3)::BIGINT; xor($a::HUGEINT << 3, $b) > $c; -($a::HUGEINT & $b) IN (0, $c); ($a::HUGEINT * $b)::DOUBLE`},
	{"d9 d18 d38 whole", `(d18_c + round($a * d4_b, 2) - $b)::DECIMAL(18,2); least($a + d18_b, 5)::DECIMAL(30,1); floor($a::DECIMAL(30,4)) + ceil($b::DECIMAL(30,4)); trunc($a::DECIMAL(30,4), 1);
		coalesce($a::DECIMAL(25,3), 0) / 3; CASE WHEN $a > 0 THEN $a::DECIMAL(25,3) % 7 END + 1; TRY_CAST($a::DECIMAL(38,3) * 1000 AS DECIMAL(30,3)) <= $b`},
	{"small", `CASE WHEN $a % 2 = 0 THEN $a // 2 ELSE 3 * $a + 1 END; CASE WHEN $a > $b THEN 0 WHEN $a < $c THEN NULL WHEN $b = 0 THEN $b ELSE 9 // $b END; $a > 0 AND $b < 3 AND $c <> 1; $a > 9 OR $b < 0 OR 6 // $c = 2;
		($a * 7654321 + id)::VARCHAR; list_contains([1, 2, 3, 0], $a); list_contains(range(id // 20), $a); $a / 3 % 0.1::DOUBLE`},
	{"text ascii", `list_contains(['a', 'ab', '', 'a rather long string of text'], $a); split_part($a || $b, 'ab', small_a); $a LIKE '%a%'; $a LIKE 'a%'; $a NOT LIKE '%b'; $a LIKE '%';
		repeat($a || $b, 5) LIKE '%' || pattern_a || '%'; contains(repeat($a || $c, 5), $b); regexp_extract($a, '^(\w+),?(.*)b', 2); regexp_replace($a, '^(.)(.*)$', '\2\1'); levenshtein($a, $b) <= 1;
		2 = levenshtein($a, $b); jaro_similarity($a, $b) >= 0.7; jaro_winkler_similarity($a || $c, $a || $b) > 0.9; jaro_winkler_similarity($a, $b) IS DISTINCT FROM 1;
		substr('abc' || $a, id % 4 + 1, 1); ('x' || $a)[1]; regexp_replace($a, ',[^,]*$', '', 'g'); regexp_extract($a, '(a|ab)(b*)$', 1); string_split_regex($a, 'b?$')`},
	{moments, `date_trunc('day', $a); date_trunc('hour', $a); date_diff('minute', $a, $b)`},
	{"nest", `flatten($a)`},
	{"pair", `$a[small_a]; len($a); $a::INTEGER[]; $a::BIGINT[2]; array_value(i32_a, i32_b); list_contains($a, 1)`},
	{"record", `struct_insert($a, z := i8_a, t := text_a); $a.x; $a['Y']; (i32_a, $a)[2]; struct_extract_at($a, 1); $a::STRUCT(x TINYINT, y VARCHAR); (i8_a, text_a)::STRUCT(x BIGINT, y VARCHAR)`},
}

func eachCase(visit func(sql string)) {
	for _, c := range cases {
		for domain := range strings.FieldsSeq(c.domains) {
			columns := strings.NewReplacer("$a", domain+"_a", "$b", domain+"_b", "$c", domain+"_c")
			for sql := range strings.SplitSeq(c.expressions, ";") {
				visit(columns.Replace(strings.TrimSpace(sql)))
			}
		}
	}
}

func TestFunctionsAgreeWithDuckDB(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	called := map[string]bool{"error": true, predicate.Blend: true, varchar.Piece: true} // the SQL tests have the first, and the evaluator calls the others
	for _, name := range varchar.Thresholded {
		called[name] = true
	}
	eachCase(func(sql string) {
		if isLeftOut(sql) {
			return
		}
		t.Run(sql, func(t *testing.T) {
			f.agree(t, sql).Walk(func(e *expr.Expr) { called[strings.ReplaceAll(e.Name, " ", "_")] = true })
		})
	})
	if testing.Short() || strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		return // only some of the cases ran
	}
	for _, name := range scalar.Names() {
		assert.True(t, called[name] || strings.HasSuffix(name, "_error") || strings.HasSuffix(name, nested.TableFunction), name)
	}
}

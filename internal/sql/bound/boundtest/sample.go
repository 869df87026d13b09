package boundtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// domain is a type, the values at its edges, and a source of others.
type domain struct {
	name, sqlType string
	// edges are separated by |, and are cast from VARCHAR.
	edges  string
	random func(r *rand.Rand) string
}

func integers(bits int, signed bool) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		if signed {
			return fmt.Sprint(int64(r.Uint64()) >> (64 - 1 - r.IntN(bits)))
		}
		return fmt.Sprint(r.Uint64() >> (64 - 1 - r.IntN(bits)))
	}
}

func digits(r *rand.Rand, most int) string {
	text := make([]byte, 1+r.IntN(most))
	for i := range text {
		text[i] = byte('0' + r.IntN(10))
	}
	return string(text)
}

func decimals(whole, scale int) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		text := oneOf(r, "", "-") + digits(r, whole)
		if scale > 0 {
			text += "." + digits(r, scale)
		}
		return text
	}
}

func floats(r *rand.Rand) string { return decimals(3, 14)(r) + "e" + fmt.Sprint(r.IntN(40)-20) }

// numerals are near the limits of the digits that DuckDB reads, with and without an exponent.
func numerals(r *rand.Rand) string {
	some := func() string {
		return oneOf(r, "", "0", "00", digits(r, 2), digits(r, 3), "0"+digits(r, 5), digits(r, 21), digits(r, 42))
	}
	return oneOf(r, "", "", "-") + some() + oneOf(r, "", "."+some()) + oneOf(r, "", fmt.Sprint("e", r.IntN(9)-4), fmt.Sprint("E", r.IntN(90)-45))
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func joined(most int, separator string, choices ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		parts := make([]string, r.IntN(most+1))
		for i := range parts {
			parts[i] = oneOf(r, choices...)
		}
		return strings.Join(parts, separator)
	}
}

func listsOf(items ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return "[" + joined(6, ",", items...)(r) + "]" }
}

func dates(r *rand.Rand) string {
	return fmt.Sprintf("%d-%d-%d", 1890+r.IntN(200), 1+r.IntN(12), 1+r.IntN(28))
}

func clocks(r *rand.Rand) string {
	return fmt.Sprintf("%02d:%02d:%02d.%s", r.IntN(24), r.IntN(60), r.IntN(60), digits(r, 6))
}

const (
	floatEdges = "0|-0.0|1|-1|0.5|1.5|2.5|-2.5|0.1|1e-4|1e-5|1e15|1e16|127.5|-128.5|2147483647.5|-170141183460469231731687303715884105728|0.285|1.005|1e23|9223372036854775808|1e38|nan|inf|-inf"
	dateEdges  = "1970-01-01|1969-12-31|2024-02-29|2023-01-31|2021-01-03|0001-01-01|0044-03-15 (BC)|10000-12-31|infinity|-infinity"
)

var domains = []domain{
	{"bool", "BOOLEAN", "true|false", nil},
	{"i8", "TINYINT", "0|1|-1|2|7|8|127|-128", integers(8, true)},
	{"i16", "SMALLINT", "0|1|-1|15|32767|-32768", integers(16, true)},
	{"i32", "INTEGER", "0|1|-1|2|31|32|2147483647|-2147483648", integers(32, true)},
	{"i64", "BIGINT", "0|1|-1|2|63|64|4294967296|9223372036854775807|-9223372036854775808", integers(64, true)},
	{"i128", "HUGEINT", "0|1|-1|2|126|127|18446744073709551616|1152921573326323713|170141183460469231731687303715884105727|-170141183460469231731687303715884105728", decimals(38, 0)},
	{"u8", "UTINYINT", "0|1|7|8|255", integers(8, false)},
	{"u16", "USMALLINT", "0|1|16|65535", integers(16, false)},
	{"u32", "UINTEGER", "0|1|31|32|4294967295", integers(32, false)},
	{"u64", "UBIGINT", "0|1|63|64|9223372036854775808|18446744073709551615", integers(64, false)},
	{"small", "INTEGER", "0|1|-1|2", integers(5, true)},
	{"f32", "FLOAT", floatEdges, floats},
	{"f64", "DOUBLE", floatEdges + "|1.7976931348623157e308|5e-324", floats},
	{"d4", "DECIMAL(4,1)", "0|0.5|-0.5|2.5|999.9|-999.9", decimals(3, 1)},
	{"d9", "DECIMAL(9,4)", "0|0.0001|-1.5|99999.9999|-99999.9999", decimals(5, 4)},
	{"d18", "DECIMAL(18,3)", "0|0.005|-1|999999999999999.999|-999999999999999.999", decimals(15, 3)},
	{"d38", "DECIMAL(38,10)", "0|0.5|-1|9999999999999999999999999999.9999999999", decimals(28, 10)},
	{"whole", "DECIMAL(38,0)", "0|1|-1|1152921573326323713|60000000000000000000000000000000000000|-99999999999999999999999999999999999999", decimals(38, 0)},
	{"fine", "DECIMAL(38,33)", "0|0.1|-0.5|1e-33|99999.999999999999999999999999999999999", decimals(5, 33)},
	{"fraction", "DECIMAL(3,3)", "0|0.001|-0.5|0.999", nil},
	{"date", "DATE", dateEdges + "|5881580-07-10|5877642-06-25 (BC)", dates},
	{"time", "TIME", "00:00:00|23:59:59.999999|24:00:00|12:00:00", clocks},
	{"stamp", "TIMESTAMP", dateEdges + "|294247-01-10 04:00:54|290309-12-22 (BC)|2024-03-01|1969-12-31 23:59:59.5", func(r *rand.Rand) string { return dates(r) + " " + clocks(r) }},
	{"instant", "TIMESTAMPTZ", dateEdges + "|294247-01-10 04:00:54|294246-12-20|290309-12-22 (BC)|290308-01-05 (BC)|1582-10-10|2024-03-01|2024-01-30 23:59:59.999999|1969-12-31 23:59:59.5", func(r *rand.Rand) string { return dates(r) + " " + clocks(r) }},
	{"step", "INTERVAL", "0 days|1 month|-1 year|1 month -1 day|-1 microsecond|400 days 25 hours|1 month 1 hour|-1 month 1 day -1 hour|1 month 1 microsecond|1 hour|110000000 days", nil},
	{"span", "INTERVAL", "0 days|1 month|30 days|720 hours|-1 day|-24 hours|1 year|1 month -1 day|29 days|1 day -1 second|2147483647 months|2147483647 days|-2147483648 months|-2147483648 days|1 hour|9223372036854775807 microseconds", func(r *rand.Rand) string {
		return fmt.Sprintf("%d months %d days %d microseconds", r.IntN(60)-30, r.IntN(200)-100, r.Int64N(4e11)-2e11)
	}},
	{"uuid", "UUID", "00000000-0000-0000-0000-000000000000|7fffffff-ffff-ffff-ffff-ffffffffffff|80000000-0000-0000-0000-000000000001|ffffffff-ffff-ffff-0123-456789abcdef", nil},
	{"enum", "ENUM('b', 'a', 'ab')", "a|b|ab", nil},
	{"blob", "BLOB", `|a|ab|\x00|\xFF\x5C`, nil},
	{"text", "VARCHAR", "|a|A|ab| a b |null|it's|a,b,,c|\\|straße|İé|e\u0301\u00a0|🇩🇪👩‍👧|क्षि|a\nb|a rather long string of text|" + strings.Repeat("a text of over 64 bytes, ", 3), joined(8, "", "a", "b", "B", ",", " ", "é", "日")},
	{"ascii", "VARCHAR", "|a|ab|,", joined(8, "", "a", "b", "B", ",", " ")},
	{"pattern", "VARCHAR", "|%|_|a%|%a|%a%b%", joined(5, "", "a", "b", "%", "%", "_", "é")},
	{
		"numeral", "VARCHAR",
		"|0|-0|+1| 12 |1.5|-2.5|.5|5.|.|-|1e2|1.25e1|15e-1|1e|1_000|1__0|_1|0x1F|0b101|0x|1 2|abc|true|F|yes|nan|-inf|Infinity|1e400|128|9223372036854775808|+-1|nan(1)|nan(|1e1.|149e-2|0.01e3",
		numerals,
	},
	{"ints", "INTEGER[]", "[]|[NULL]|[1]|[1,2]|[1,NULL]|[2147483647,1]", listsOf("1", "2", "-1", "0", "7", "NULL")},
	{"texts", "VARCHAR[]", "[]|[NULL]|[a]|['',ab]", listsOf("a", "b", "ab", "A", "'a,b'", "é", "NULL")},
	{"floats", "DOUBLE[]", "[]|[nan]|[0.0]|[-0.0]", listsOf("1", "2.5", "nan", "-inf", "NULL")},
	{"spans", "INTERVAL[]", "[]|[1 month]|[30 days]|[720 hours,NULL,1 day]", nil},
	{"nest", "INTEGER[][]", "[]|[[]]|[NULL]", listsOf("[]", "[1]", "[1,2]", "[NULL]", "NULL")},
	{"pair", "INTEGER[2]", "[1,2]|[1,NULL]|[NULL,1]|[2,1]", nil},
	{"record", "STRUCT(x INTEGER, y VARCHAR)", "{x:1,y:a}|{x:1,y:NULL}|{x:NULL,y:a}|{x:NULL,y:NULL}|{x:300,y:b}", nil},
}

// SampleRows is the size of the table that CreateSample makes.
const SampleRows = 400

// Domains returns the prefixes of the columns that CreateSample makes.
func Domains() []string {
	names := make([]string, len(domains))
	for i, d := range domains {
		names[i] = d.name
	}
	return names
}

// CreateSample makes the table sample, of NULLs, edge values and seeded random ones. It has the
// column id, and for each of Domains three columns, such as i32_a, i32_b and i32_c. The first
// of these begins with all the edge values.
func (o *Oracle) CreateSample(tb testing.TB, seed uint64) {
	tb.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	columns := []string{fmt.Sprintf("unnest(range(%d)) AS id", SampleRows)}
	for _, d := range domains {
		edges := strings.Split(d.edges, "|")
		for _, suffix := range "abc" {
			values := make([]string, SampleRows)
			for row := range values {
				switch draw := r.IntN(20); {
				case suffix == 'a' && row < len(edges):
					values[row] = edges[row]
				case draw == 0:
					values[row] = "∅"
				case draw < 12 || d.random == nil:
					values[row] = oneOf(r, edges...)
				default:
					values[row] = d.random(r)
				}
			}
			columns = append(columns, fmt.Sprintf("unnest(list_transform(string_split($$%s$$, '|'), lambda v: nullif(v, '∅')))::%s AS %s_%c",
				strings.Join(values, "|"), d.sqlType, d.name, suffix))
		}
	}
	o.Exec(tb, "CREATE OR REPLACE TABLE sample AS SELECT "+strings.Join(columns, ", "))
}

// TypeOf returns the SQL type of the columns of a domain.
func TypeOf(name string) string {
	return domains[slices.IndexFunc(domains, func(d domain) bool { return d.name == name })].sqlType
}

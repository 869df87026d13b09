package recplan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// delegable are built-in functions that give the same result throughout a query, and whose bound
// arguments say all about the call. A function of the user's might do neither.
var delegable = strings.Fields(`
	+ - * / // % || abs round trunc even lower upper trim substr substring replace length concat format printf bin hex to_base
	~~ !~~ ~~* !~~* contains prefix suffix starts_with ends_with ^@ instr strpos left right ltrim rtrim list_contains len
	isnan isinf isfinite floor ceil sqrt & | least greatest strip_accents nfc_normalize ~~~ like_escape ilike_escape not_like_escape not_ilike_escape
	damerau_levenshtein jaccard jaro_similarity jaro_winkler_similarity hamming url_encode url_decode
	regexp_matches regexp_full_match regexp_extract regexp_extract_all regexp_replace string_split_regex
	-> ->> json_extract json_extract_string json_extract_path json_extract_path_text json_value json_exists json_array_length
	struct_extract array_extract map_extract_value map_extract map_contains map_keys map_values cardinality list_unique
	current_date today now get_current_timestamp transaction_timestamp current_localtimestamp timezone to_timestamp
	strptime try_strptime strftime date_trunc date_diff date_sub time_bucket age epoch epoch_ms epoch_us make_timestamp
	year quarter month week day dayofweek isodow dayofyear hour minute second to_days to_months to_years to_hours to_minutes to_seconds`)

// spell returns the parse tree of a bound expression over a table with the given columns, or nil.
func spell(e *expr.Expr, columns []int) *ast.Node {
	switch e.Kind {
	case expr.Column:
		return ast.Positional(slices.Index(columns, e.Index) + 1)
	case expr.Constant:
		return spellConstant(e)
	default:
	}
	args := make([]*ast.Node, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = spell(arg, columns); args[i] == nil {
			return nil
		}
	}
	name := ast.TypeOf(e.Type)
	if e.Type.Alias == "JSON" {
		name = ast.TypeName("JSON")
	}
	switch {
	case e.Is(expr.Cast) && name != nil:
		return ast.Cast(args[0], name)
	case e.Is(expr.TryCast) && name != nil:
		return ast.TryCast(args[0], name)
	case e.Kind == expr.Call && slices.Contains(delegable, e.Name):
		return ast.Builtin(e.Name, args...)
	}
	return nil
}

// makers build a finite date or timestamp from its number.
var makers = map[column.ID]string{column.Date: "make_date", column.Timestamp: "make_timestamp", column.TimestampTZ: "make_timestamptz"}

func spellConstant(e *expr.Expr) *ast.Node {
	value, name := e.Value, ast.TypeOf(e.Type)
	_, _, integer := e.Type.IntegerRange()
	var text string
	switch {
	case name == nil:
		return nil
	case value.Null:
		return ast.Cast(ast.Null(), name)
	case e.Type.ID == column.Varchar && e.Type.Alias == "":
		return ast.String(value.Bytes)
	case makers[e.Type.ID] != "" && !slices.Contains([]int64{math.MaxInt32, math.MaxInt64}, max(value.Word, -value.Word)):
		return ast.Builtin(makers[e.Type.ID], ast.Integer(value.Word))
	case integer || e.Type.ID == column.Boolean:
		text = strconv.FormatInt(value.Word, 10)
	case e.Type.ID == column.Decimal && !e.Type.Boxed(), e.Type.Floating(), e.Type.ID == column.Interval:
		text = e.String()
	default:
		return nil
	}
	return ast.Cast(ast.String(text), name)
}

var (
	comparisons = map[string]string{
		expr.Equal: ast.Equal, expr.NotEqual: ast.NotEqual, expr.Less: ast.Less, expr.LessOrEqual: ast.LessOrEqual,
		expr.Greater: ast.Greater, expr.GreaterOrEqual: ast.GreaterOrEqual, expr.Distinct: ast.Distinct, expr.NotDistinct: ast.NotDistinct,
	}
	operators = map[string]string{
		expr.Not: ast.Not, expr.IsNull: ast.IsNull, expr.IsNotNull: ast.IsNotNull, expr.In: ast.In, expr.Coalesce: ast.Coalesce,
	}
)

// spellCondition is spell for what may also hold comparisons and logic. DuckDB would apply a collation
// to these a second time, so it returns nil for a collated value.
func (l *lowering) spellCondition(e *expr.Expr, columns []int) *ast.Node {
	if e.Contains(func(part *expr.Expr) bool { return l.collation(part.Type) != "" }) {
		return nil
	}
	if e.Kind != expr.Call || comparisons[e.Name] == "" && operators[e.Name] == "" && !e.Is(expr.And) && !e.Is(expr.Or) && !e.Is(expr.Case) {
		return spell(e, columns)
	}
	args := make([]*ast.Node, len(e.Args))
	for i, arg := range e.Args {
		args[i] = l.spellCondition(arg, columns)
		if args[i] == nil && (e.Is(expr.Equal) || e.Is(expr.NotEqual) || e.Is(expr.In)) {
			args[i] = spellLabel(arg)
		}
	}
	switch {
	case slices.Contains(args, nil):
		return nil
	case e.Is(expr.And):
		return ast.And(args...)
	case e.Is(expr.Or):
		return ast.Or(args...)
	case e.Is(expr.Case):
		result := args[len(args)-1]
		for i := len(args) - 3; i >= 0; i -= 2 {
			result = ast.Case(args[i], args[i+1], result)
		}
		return result
	case operators[e.Name] != "":
		return ast.Operator(operators[e.Name], args...)
	}
	return ast.Compare(comparisons[e.Name], args[0], args[1])
}

// spellLabel returns the text of a constant ENUM, whose type has no name here, or nil.
func spellLabel(e *expr.Expr) *ast.Node {
	switch {
	case e.Type.ID != column.Enum:
	case e.Kind == expr.Constant && !e.Value.Null:
		return ast.String(e.Type.Labels[e.Value.Word])
	case e.Is(expr.Cast) && e.Args[0].Kind == expr.Constant && slices.Contains(e.Type.Labels, e.Args[0].Value.Bytes):
		return spellConstant(e.Args[0])
	}
	return nil
}

package agg

import "strings"

// Properties is what a planner may assume of one of DuckDB's aggregates, whether or not Bind has it.
// Each field is a permission, so the zero value allows nothing.
type Properties struct {
	// Name is the main name of the function, also if it was looked up by an alias.
	Name string
	// OrderInsensitive says that the order of the rows does not show in the result, but for the
	// rounding of floats and the choice among equal values.
	OrderInsensitive bool
	// DuplicateInsensitive says that it is of no account how often a row occurs.
	DuplicateInsensitive bool
	// IgnoresNulls says that a row whose first argument is NULL counts as absent.
	IgnoresNulls bool
	// Combine says how the results over the parts of the input give that over all of it.
	Combine Combine

	// arity is the most arguments for which the above holds.
	arity int
}

// Combine is a way to compute an aggregate from partial results, in any order.
type Combine uint8

const (
	// NotDecomposable aggregates need the rows themselves.
	NotDecomposable Combine = iota
	// ByItself is the same aggregate over the partial results, as the min of mins or the sum of sums.
	ByItself
	// BySum is the sum of the partial results, as for count.
	BySum
	// BySumAndCount is the sum of partial sums, divided by the sum of partial counts.
	BySumAndCount
)

// Decomposable reports whether the aggregate can be computed from partial results.
func (p Properties) Decomposable() bool { return p.Combine != NotDecomposable }

// Lookup returns the properties of DuckDB's aggregate with a name in lower case, when it is called
// with so many arguments, and whether there is such an aggregate. A further argument voids them:
// min(x, 3) returns the three least values, duplicates included.
func Lookup(name string, arguments int) (Properties, bool) {
	p, known := catalog[name]
	if arguments > p.arity {
		return Properties{Name: p.Name}, known
	}
	return p, known
}

// IsAggregate reports whether a name in lower case is that of one of DuckDB's built-in aggregates.
func IsAggregate(name string) bool {
	_, known := catalog[name]
	return known
}

// families lists the aggregates that share their properties. An alias follows its function after "=".
var families = []struct {
	names string
	Properties
}{
	{"min max bool_and bool_or bit_and bit_or",
		Properties{arity: 1, OrderInsensitive: true, DuplicateInsensitive: true, IgnoresNulls: true, Combine: ByItself}},
	{"sum", Properties{arity: 1, OrderInsensitive: true, IgnoresNulls: true, Combine: ByItself}},
	{"count count_star count_if=countif", Properties{arity: 1, OrderInsensitive: true, IgnoresNulls: true, Combine: BySum}},
	{"avg=mean", Properties{arity: 1, OrderInsensitive: true, IgnoresNulls: true, Combine: BySumAndCount}},
	{"approx_count_distinct", Properties{arity: 1, OrderInsensitive: true, DuplicateInsensitive: true, IgnoresNulls: true}},
	{"any_value", Properties{arity: 1, DuplicateInsensitive: true, IgnoresNulls: true}},
	{"first=arbitrary last", Properties{arity: 1, DuplicateInsensitive: true}},
	{"arg_min=argmin=min_by arg_max=argmax=max_by", Properties{arity: 2, DuplicateInsensitive: true, IgnoresNulls: true}},
	{"arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last", Properties{arity: 2, DuplicateInsensitive: true}},
	{`product bit_xor fsum=kahan_sum=sumkahan favg sum_no_overflow median mad quantile_cont
		quantile_disc=quantile stddev_samp=stddev stddev_pop var_samp=variance var_pop sem skewness kurtosis kurtosis_pop
		entropy histogram histogram_exact corr covar_pop covar_samp regr_avgx regr_avgy regr_count regr_intercept regr_r2
		regr_slope regr_sxx regr_sxy regr_syy`, Properties{arity: 2, OrderInsensitive: true, IgnoresNulls: true}},
	{"string_agg=group_concat=listagg mode", Properties{arity: 2, IgnoresNulls: true}},
	{"list=array_agg approx_quantile approx_top_k reservoir_quantile bitstring_agg", Properties{}},
}

var catalog = func() map[string]Properties {
	byName := map[string]Properties{}
	for _, family := range families {
		for spellings := range strings.FieldsSeq(family.names) {
			p := family.Properties
			p.Name, _, _ = strings.Cut(spellings, "=")
			for name := range strings.SplitSeq(spellings, "=") {
				byName[name] = p
			}
		}
	}
	return byName
}()

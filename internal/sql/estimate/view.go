package estimate

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
)

// View estimates from the statistics that are known so far. It assumes the others, and notes them as wanted.
type View struct {
	*Estimator
	outlook outlook
	// keys are the wanted statistics that come first, as they settle most decisions.
	keys, others []*statistic
	sizes        map[*ast.Node]float64
}

// outlook says what a View assumes of a statistic that has not been asked for.
type outlook uint8

const (
	likely outlook = iota
	// repetitive columns have few values and filters keep most rows, which favours quiver.
	repetitive
	// selective columns are unique and filters keep few rows, which favours DuckDB.
	selective
)

// Settle returns a View that is good enough for a decision. Every question costs time, so it asks only
// while the decision differs between the extremes of what is still unknown.
func (e *Estimator) Settle(decide func(*View) bool) *View {
	for {
		first, second := e.view(repetitive), e.view(selective)
		if decide(first) == decide(second) {
			return e.view(likely)
		}
		wanted := first.keys
		if len(wanted) == 0 {
			wanted = first.others
		}
		if len(wanted) == 0 {
			return e.view(likely)
		}
		e.learn(wanted)
	}
}

func (e *Estimator) view(o outlook) *View {
	return &View{Estimator: e, outlook: o, sizes: map[*ast.Node]float64{}}
}

func (v *View) assume(ifLikely, ifRepetitive, ifSelective float64) float64 {
	return [...]float64{likely: ifLikely, repetitive: ifRepetitive, selective: ifSelective}[v.outlook]
}

// lookUp returns a statistic, and adds it to a list if there is more to learn of it.
func (v *View) lookUp(sought statistic, wanted *[]*statistic) *statistic {
	s := v.statisticOf(sought)
	if (s.state == unasked || s.state == bounded) && !slices.Contains(*wanted, s) {
		*wanted = append(*wanted, s)
	}
	return s
}

// Spread describes the values of a column.
type Spread struct {
	// Values is the number of distinct ones in the stored table.
	Values float64
	// Dense says that they are integers in a range not much longer than the table.
	Dense bool
}

// Spread estimates that of a column. The guess stands in for a number of values that DuckDB cannot tell.
func (v *View) Spread(c Column, guess float64) Spread { return v.spread(c, guess, &v.others) }

// KeySpread is Spread for a column that may be the key of its table.
func (v *View) KeySpread(c Column, guess float64) Spread { return v.spread(c, guess, &v.keys) }

// KnownValues is the Values of Spread, for a column that is not worth a question.
func (v *View) KnownValues(c Column, guess float64) float64 {
	return v.view(likely).Spread(c, guess).Values
}

// denseSlack is the ratio of a range's length to the rows of its table up to which the range tells the
// number of values. Ids have some gaps.
const denseSlack = 2

func (v *View) spread(c Column, guess float64, wanted *[]*statistic) Spread {
	rows, counted := v.storedRows(c)
	if !counted {
		return Spread{Values: guess, Dense: c.isDiscrete()}
	}
	assumed := Spread{Values: v.assume(min(guess, rows), min(2, rows), rows)}
	if c.isDiscrete() {
		least, greatest, rangeState := v.valueRange(c, wanted)
		length := greatest - least + 1
		switch {
		case rangeState == unasked:
			return Spread{Values: assumed.Values, Dense: v.outlook != selective}
		case rangeState == known && length <= denseSlack*rows:
			return Spread{Values: min(length, rows), Dense: true}
		}
	}
	switch s := v.lookUp(statistic{kind: distinctValues, column: c}, wanted); s.state {
	case known:
		return Spread{Values: c.corrected(s.value, rows)}
	case bounded:
		return Spread{Values: c.corrected(v.assume(s.value, s.low, s.high), rows)}
	case unknowable:
		return Spread{Values: min(guess, rows)}
	}
	return assumed
}

// corrected undoes the bias of DuckDB's estimate. Of a column other than integers it counts a tenth of
// the rows, and then expects up to three times too many values if each has only a few rows.
func (c Column) corrected(values, rows float64) float64 {
	const growth, most = 12, 3
	if c.isInteger() || values == rows {
		return values
	}
	return values / min(1+growth*values/rows, most)
}

// storedRows returns the size of a column's table. Where that is not known, nothing else can be either.
func (v *View) storedRows(c Column) (rows float64, counted bool) {
	if c.table == nil {
		return 0, false
	}
	count, counted := v.exactRows(c.table)()
	return float64(max(count, 1)), counted
}

func (v *View) valueRange(c Column, wanted *[]*statistic) (least, greatest float64, _ state) {
	s := v.lookUp(statistic{kind: valueRange, column: c}, wanted)
	return s.low, s.high, s.state
}

func (c Column) isDiscrete() bool {
	return c.table != nil && (c.isInteger() || c.typ.ID == column.Date)
}

func (c Column) isInteger() bool {
	_, _, signed := c.typ.IntegerRange()
	return signed || c.typ.ID == column.UBigInt
}

// hasRange reports whether DuckDB keeps the least and greatest value of a column, and prints them as numbers.
func (c Column) hasRange() bool {
	others := []column.ID{column.Float, column.Double, column.Decimal, column.Timestamp, column.TimestampTZ}
	return c.isDiscrete() || c.table != nil && !c.typ.Boxed() && slices.Contains(others, c.typ.ID)
}

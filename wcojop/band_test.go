package wcojop_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// operandOf returns an expression that reads a column.
func operandOf(q *wcojop.Query, atom, col int) *expr.Expr {
	operand := wcojop.Output{Atom: atom, Column: col}
	if !slices.Contains(q.Operands, operand) {
		q.Operands = append(q.Operands, operand)
	}
	return expr.NewColumn(slices.Index(q.Operands, operand), bigint)
}

func constant(n int64) *expr.Expr { return expr.NewConstant(column.Value{Word: n}, bigint) }

func call(name string, args ...*expr.Expr) *expr.Expr { return expr.NewCall(name, bigint, args...) }

// randomBand returns conditions between two values, of which not all are monotone.
func randomBand(random *rand.Rand, a, b *expr.Expr, mayMultiply bool) []*expr.Expr {
	c, less, atMost := constant(random.Int64N(5)-1), expr.Less, expr.LessOrEqual
	bands := [][]*expr.Expr{
		{expr.NewPredicate(less, a, b)},
		{expr.NewPredicate(atMost, b, a)},
		{expr.NewPredicate(atMost, a, b), expr.NewPredicate(atMost, b, call("+", a, c))},
		{expr.NewPredicate(atMost, call("abs", call("-", a, b)), c)},
		{expr.NewPredicate(expr.Greater, call("abs", call("-", a, b)), c)},
		{expr.NewPredicate(expr.Equal, call("-", b, a), c)},
		{expr.NewPredicate(less, call("*", c, b), a)},
		{expr.NewPredicate(less, call("abs", b), a)},
		{expr.NewPredicate(expr.NotEqual, a, b)},
	}
	if mayMultiply {
		bands = append(bands, []*expr.Expr{expr.NewPredicate(less, call("*", a, b), c)}, []*expr.Expr{expr.NewPredicate(less, call("*", b, b), a)})
	}
	return bands[random.IntN(len(bands))]
}

// addBands gives a query conditions between its atoms, and its other atoms conditions of their own.
func addBands(q *wcojop.Query, random *rand.Rand, inputs [][][]int64) {
	isLarge := func(row []int64) bool {
		return slices.Max(row) > 1000 || slices.ContainsFunc(row, func(n int64) bool { return n != null && n < -1000 })
	}
	mayMultiply := !slices.ContainsFunc(slices.Concat(inputs...), isLarge)
	var inner, readable []int
	for i, atom := range q.Atoms {
		if atom.Role == wcojop.Inner {
			inner = append(inner, i)
		}
		if atom.Role == wcojop.Inner || atom.Role == wcojop.Optional {
			readable = append(readable, i)
		}
	}
	valueOf := func(atoms ...int) *expr.Expr {
		return operandOf(q, atoms[random.IntN(len(atoms))], min(random.IntN(2*width), width-1))
	}
	for range random.IntN(4) {
		q.Conditions = append(q.Conditions, randomBand(random, valueOf(inner...), valueOf(readable...), mayMultiply)...)
	}
	for i := len(inner); i < len(q.Atoms); i++ {
		for range random.IntN(3) {
			q.Atoms[i].On = append(q.Atoms[i].On, randomBand(random, valueOf(inner...), valueOf(i), mayMultiply)...)
		}
	}
}

func TestRandomBandsEqualNestedLoops(t *testing.T) {
	for seed := range uint64(800) {
		random := rand.New(rand.NewPCG(seed, 6))
		mostRows, mostInner := 12, 4
		if seed%16 == 0 {
			mostRows, mostInner = 70, 1
		}
		inputs, q := randomInputs(random, mostRows), randomQuery(t, random, mostInner)
		addBands(q, random, inputs)
		want := expected(q, inputs)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			for range 2 {
				check(t, q, inputs, want, newRun(1+random.IntN(3), random.Uint64()))
			}
		})
	}
}

// eventsOfUsers returns rows of a user, a time and an amount, and the join of such rows by their user.
func eventsOfUsers(users, eventsEach int64) ([][][]int64, *wcojop.Query) {
	var rows [][]int64
	for i := range users * eventsEach {
		rows = append(rows, []int64{i % users, i / users * 7919 % eventsEach, 2})
	}
	byUser := wcojop.Atom{Terms: []wcojop.Term{{Column: 0, Variable: 0}}}
	return [][][]int64{rows}, &wcojop.Query{Atoms: []wcojop.Atom{byUser, byUser}, Variables: []string{"user"}, Form: wcojop.Groups}
}

func TestARunningTotalListsNoPairs(t *testing.T) {
	const users, events = 3, 30_000
	inputs, q := eventsOfUsers(users, events)
	q.Conditions = []*expr.Expr{expr.NewPredicate(expr.LessOrEqual, operandOf(q, 1, 1), operandOf(q, 0, 1))}
	q.Aggregates = []wcojop.Aggregate{{}, {Function: bind(t, "sum"), Argument: wcojop.Output{Atom: 1, Column: 2}}}
	const pairs = users * events * (events + 1) / 2
	run, counter := profiledRun(2)
	check(t, q, inputs, [][]int64{{pairs, 2 * pairs}}, run)
	require.Zero(t, counter("pairs tested"))
}

func TestExistsStopsAtTheFirstMatch(t *testing.T) {
	const users, events = 3, 3000
	inputs, q := eventsOfUsers(users, events)
	q.Atoms[1].Role, q.Aggregates = wcojop.Semi, []wcojop.Aggregate{{}}
	q.Atoms[1].On = []*expr.Expr{expr.NewPredicate(expr.NotEqual, operandOf(q, 1, 1), operandOf(q, 0, 1))}
	run, counter := profiledRun(2)
	check(t, q, inputs, [][]int64{{users * events}}, run)
	require.Positive(t, counter("pairs tested"))
	require.Less(t, counter("pairs tested"), int64(2*users*events))
}

// Every vertex has an edge to every other at each of some times, so there are far more rings than
// rings whose times follow each other closely.
func TestARingWithBandsTestsFewPairs(t *testing.T) {
	const vertices, times, length = 4, 2000, 4
	var rows [][]int64
	for i := range int64(vertices * times) {
		rows = append(rows, []int64{i % vertices, (i + 1) % vertices, i / vertices})
	}
	q := edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 0})
	for hop := 1; hop < length; hop++ {
		q.Conditions = append(q.Conditions, expr.NewPredicate(expr.Less, operandOf(q, hop-1, 2), operandOf(q, hop, 2)))
	}
	// Only by way of the chain does this limit the second and third edge.
	q.Conditions = append(q.Conditions, expr.NewPredicate(expr.Less, call("-", operandOf(q, length-1, 2), operandOf(q, 0, 2)), constant(length)))
	run, counter := profiledRun(2)
	check(t, q, [][][]int64{rows}, [][]int64{{vertices * (times - length + 1)}}, run)
	require.Less(t, counter("pairs tested"), int64(20*len(rows)))
}

// A key with more rows than a batch is paired over several.
func TestRangesLongerThanABatch(t *testing.T) {
	const events = 2*column.BatchRows + 100
	inputs, q := eventsOfUsers(1, events)
	inputs = append(inputs, [][]int64{{0, -1, 0}, {0, events, 0}, {5, 0, 0}, {0, events - 1, 0}, {0, 0, 0}})
	q.Atoms[0].Input = 1
	q.Outputs = []wcojop.Output{{Atom: 0, Column: 1}}
	for _, q.Atoms[1].Role = range []wcojop.Role{wcojop.Semi, wcojop.Anti, wcojop.Optional} {
		own, other := operandOf(q, 1, 1), operandOf(q, 0, 1)
		for _, last := range []string{expr.Equal, expr.NotEqual} {
			unsought := call("-", own, call("*", own, constant(0))) // it reads the column twice
			q.Atoms[1].On = []*expr.Expr{expr.NewPredicate(expr.LessOrEqual, own, other), expr.NewPredicate(last, unsought, other)}
			for _, q.Form = range []wcojop.Form{wcojop.Rows, wcojop.Groups} {
				if q.Atoms[1].Role == wcojop.Optional {
					q.Outputs = []wcojop.Output{{Atom: 0, Column: 1}, {Atom: 1, Column: 1}}
				}
				check(t, q, inputs, expected(q, inputs), work.NewRun(new(mem.Budget), 2))
			}
		}
	}
}

package wcojop_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/agg"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
	"github.com/quiver-duckdb/quiver/wcojop"
)

const width = 3

var bigint = column.Of(column.BigInt)

func batchOf(rows [][]int64, columns int) column.Batch {
	batch := column.Batch{Columns: make([]column.Vector, columns), Rows: len(rows)}
	for col := range columns {
		v := &batch.Columns[col]
		for _, row := range rows {
			v.Words, v.Nulls = append(v.Words, row[col]), append(v.Nulls, row[col] == null)
			if row[col] == null {
				v.Words[len(v.Words)-1] = 0
			}
		}
	}
	return batch
}

func tablesOf(run *work.Run, inputs [][][]int64) (tables []*column.Table) {
	for _, rows := range inputs {
		table := column.NewTable(run.Arena, slices.Repeat([]*column.Type{bigint}, width), "a test")
		table.Append(batchOf(rows, width))
		tables = append(tables, table)
	}
	return tables
}

// newRun returns a run with the thresholds that a seed gives.
func newRun(threads int, seed uint64) *work.Run {
	run := work.NewRun(new(mem.Budget), threads)
	run.Thresholds = tuning.Draw(seed)
	return run
}

// execute reads the result through a reader for each thread, and closes the run.
func execute(q *wcojop.Query, inputs [][][]int64, run *work.Run) (rows [][]int64, err error) {
	defer run.Close()
	result, err := q.Start(run, operator.Inputs{Tables: tablesOf(run, inputs), Dictionary: keys.NewDictionary(run.Arena)})
	if err != nil {
		return nil, err
	}
	isSum := func(col int) bool {
		at := col - len(q.Outputs)
		return at >= 0 && q.Aggregates[at].Function != nil && q.Aggregates[at].Function.Name == "sum"
	}
	var mutex sync.Mutex
	err = fault.Catch(func() {
		run.Each(run.Threads, func(_, _ int) {
			for reader := result.NewReader(); ; {
				batch, err := reader.Next()
				if fault.Check(err); batch == nil {
					return
				}
				part := rowsOf(batch, isSum)
				mutex.Lock()
				rows = append(rows, part...)
				mutex.Unlock()
			}
		})
	})
	return rows, err
}

func requireSameRows(t *testing.T, want, got [][]int64, context string) {
	t.Helper()
	slices.SortFunc(want, slices.Compare)
	slices.SortFunc(got, slices.Compare)
	require.True(t, slices.EqualFunc(want, got, slices.Equal), "%s\nwant %.400s\ngot  %.400s", context, fmt.Sprint(want), fmt.Sprint(got))
}

func check(t *testing.T, q *wcojop.Query, inputs [][][]int64, want [][]int64, run *work.Run) {
	t.Helper()
	context := fmt.Sprintf("%+v\n%d threads, %+v", *q, run.Threads, *run.Thresholds)
	got, err := execute(q, inputs, run)
	require.NoError(t, err, "%s\n%#v", context, err)
	if q.Form == wcojop.Partial {
		got = addUp(q, got)
	}
	requireSameRows(t, want, got, context)
}

func randomInputs(random *rand.Rand, mostRows int) [][][]int64 {
	inputs := make([][][]int64, 2)
	values, stride := 2+random.Int64N(int64(mostRows)/2), []int64{1, 1, 1 << 33}[random.IntN(3)]
	for i := range inputs {
		nulls := random.IntN(3) == 0
		for range random.IntN(mostRows) {
			row := make([]int64, width)
			for col := range row {
				if row[col] = (random.Int64N(1+random.Int64N(values)) - 1) * stride; nulls && random.IntN(8) == 0 {
					row[col] = null
				}
			}
			inputs[i] = append(inputs[i], row)
		}
	}
	return inputs
}

func bind(t *testing.T, name string) *agg.Function {
	result := map[string]*column.Type{"sum": column.Of(column.HugeInt), "max": bigint}[name]
	f, err := agg.Bind(name, []*column.Type{bigint}, result)
	require.NoError(t, err)
	return f
}

func randomQuery(t *testing.T, random *rand.Rand, mostInner int) *wcojop.Query {
	q := &wcojop.Query{Form: wcojop.Form(random.IntN(3))}
	var readable []int
	inner, mostVariables := 1+random.IntN(mostInner), 1+random.IntN(5)
	for i := range inner + random.IntN(3) {
		atom := wcojop.Atom{Name: fmt.Sprint("t", i), Input: random.IntN(4) / 3}
		if i >= inner {
			atom.Role = wcojop.Role(1 + random.IntN(3))
		}
		for col := range []int{0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3}[random.IntN(11)] {
			v := random.IntN(mostVariables)
			if v >= len(q.Variables) && i >= inner {
				continue
			} else if v >= len(q.Variables) {
				v, q.Variables = len(q.Variables), append(q.Variables, fmt.Sprint("v", len(q.Variables)))
			}
			atom.Terms = append(atom.Terms, wcojop.Term{Column: col, Variable: v, KeepNulls: random.IntN(3) == 0})
		}
		if q.Atoms = append(q.Atoms, atom); atom.Role == wcojop.Inner || atom.Role == wcojop.Optional {
			readable = append(readable, i)
		}
	}
	for n := len(q.Variables); n > 1 && random.IntN(5) < 2; {
		pair := random.Perm(n)
		q.Comparisons = append(q.Comparisons, wcojop.Comparison{Left: pair[0], Right: pair[1], Operator: wcojop.Operator(random.IntN(3))})
	}
	anyColumn := func() wcojop.Output {
		return wcojop.Output{Atom: readable[random.IntN(len(readable))], Column: random.IntN(width)}
	}
	operand := func(o wcojop.Output) *expr.Expr {
		q.Operands = append(q.Operands, o)
		return expr.NewColumn(len(q.Operands)-1, bigint)
	}
	for random.IntN(2) == 0 {
		q.Outputs = append(q.Outputs, anyColumn())
	}
	for q.Form != wcojop.Rows && random.IntN(len(q.Aggregates)+1) == 0 {
		a := wcojop.Aggregate{}
		if random.IntN(2) == 0 {
			a = wcojop.Aggregate{Function: bind(t, []string{"sum", "max"}[random.IntN(2)]), Argument: anyColumn()}
		}
		if a.Function != nil && random.IntN(3) == 0 {
			a.Computed = operand(a.Argument)
		}
		q.Aggregates = append(q.Aggregates, a)
	}
	if random.IntN(5) == 0 {
		q.Conditions = []*expr.Expr{expr.NewPredicate(expr.IsNull, operand(anyColumn()))}
	}
	return q
}

func TestRandomJoinsEqualNestedLoops(t *testing.T) {
	for seed := range uint64(1200) {
		random := rand.New(rand.NewPCG(seed, 0))
		mostRows, mostInner := 9, 5
		if seed%8 == 0 {
			mostRows, mostInner = 24, 3
		}
		inputs, q := randomInputs(random, mostRows), randomQuery(t, random, mostInner)
		want := expected(q, inputs)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			for variant := range 4 {
				q.Algorithm, q.Order = wcojop.Algorithm(1+variant%2), nil
				if variant >= 2 {
					q.Order = random.Perm(len(q.Variables))
				}
				check(t, q, inputs, want, newRun(1+random.IntN(3), random.Uint64()))
			}
		})
	}
}

func edges(pairs ...[2]int) *wcojop.Query {
	q := &wcojop.Query{Form: wcojop.Groups, Aggregates: []wcojop.Aggregate{{}}}
	for _, pair := range pairs {
		q.Atoms = append(q.Atoms, wcojop.Atom{Terms: []wcojop.Term{{Column: 0, Variable: pair[0]}, {Column: 1, Variable: pair[1]}}})
		for len(q.Variables) <= max(pair[0], pair[1]) {
			q.Variables = append(q.Variables, fmt.Sprint("v", len(q.Variables)))
		}
	}
	return q
}

// profiledRun returns a run with the default thresholds, and a function that reads its counters.
func profiledRun(threads int) (run *work.Run, counter func(name string) int64) {
	run = work.NewRun(new(mem.Budget), threads)
	run.Profile = new(work.Profile)
	return run, func(name string) (total int64) {
		for _, m := range run.Profile.Measurements() {
			if m.Kind == "counter" && m.Name == name {
				total += m.Rows
			}
		}
		return total
	}
}

// On a star with its centre joined to itself every binary plan is quadratic, and the centre's binding
// is split between threads.
func TestAHubIsSplitAndNeverSquared(t *testing.T) {
	const spokes, mostWorkPerSpoke = 50_000, 1000
	rows := [][]int64{{0, 0, 1}}
	for i := range int64(spokes) {
		rows = append(rows, []int64{0, i + 1, 1}, []int64{i + 1, 0, 1})
	}
	for _, algorithm := range []wcojop.Algorithm{wcojop.HashTrie, wcojop.Leapfrog} {
		q := edges([2]int{0, 1}, [2]int{1, 2}, [2]int{0, 2})
		q.Algorithm, q.Aggregates = algorithm, append(q.Aggregates, wcojop.Aggregate{})
		run, counter := profiledRun(3)
		check(t, q, [][][]int64{rows}, [][]int64{{3*spokes + 1, 3*spokes + 1}}, run)
		require.EqualValues(t, 1, counter("heavy keys split"))
		require.Positive(t, counter("intersection work"))
		require.Less(t, counter("intersection work"), int64(mostWorkPerSpoke*spokes))

		q.Aggregates[1] = wcojop.Aggregate{Function: bind(t, "sum"), Argument: wcojop.Output{Atom: 1, Column: 2}}
		q.Outputs = []wcojop.Output{{Atom: 0, Column: 0}}
		want := [][]int64{{0, 2*spokes + 1, 2*spokes + 1}}
		for i := range int64(spokes) {
			want = append(want, []int64{i + 1, 1, 1})
		}
		run, counter = profiledRun(3)
		check(t, q, [][][]int64{rows}, want, run)
		require.Less(t, counter("intersection work"), int64(mostWorkPerSpoke*spokes))
	}
}

// What a thread keeps by id is bounded, so more threads need little more memory.
func TestThreadsDoNotEachPayForAllKeys(t *testing.T) {
	const vertices, threads = 200_000, 16
	var rows [][]int64
	for v := range int64(vertices) {
		rows = append(rows, []int64{v, (v + 1) % vertices, 0}, []int64{(v + 1) % vertices, v, 0})
	}
	peak := func(threads int) int64 {
		run := work.NewRun(new(mem.Budget), threads)
		run.Thresholds = new(*run.Thresholds)
		run.Thresholds.Join.LocalIDs = 1 << 14
		q := edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 0})
		check(t, q, [][][]int64{rows}, [][]int64{{6 * vertices}}, run)
		_, bytes := run.Arena.Usage()
		return bytes
	}
	const bytesPerThreadAndKey = 2
	require.Less(t, peak(threads)-peak(1), int64(bytesPerThreadAndKey*threads*vertices))
}

// The first table has more paths than a BIGINT can count, but none of them reaches the second.
func TestOverflowAmongRowsThatJoinNothingIsNoError(t *testing.T) {
	inputs := [][][]int64{append(slices.Repeat([][]int64{{1, 1, 5}}, 1<<13), []int64{2, 2, 7}), {{2, 2, 0}}}
	q := edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 4}, [2]int{4, 5}, [2]int{5, 6}, [2]int{6, 7})
	q.Atoms[6].Input = 1
	q.Outputs = []wcojop.Output{{Atom: 6, Column: 1}}
	q.Aggregates = append(q.Aggregates, wcojop.Aggregate{Function: bind(t, "sum"), Argument: wcojop.Output{Atom: 0, Column: 2}})
	check(t, q, inputs, [][]int64{{2, 1, 7}}, newRun(2, 0))
}

func TestACountPastBigintIsOutOfRange(t *testing.T) {
	rows := slices.Repeat([][]int64{{1, 1, 1}}, 1<<13)
	q := edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 0})
	check(t, q, [][][]int64{rows}, [][]int64{{1 << 52}}, newRun(2, 0))

	q.Atoms = append(q.Atoms, q.Atoms[0])
	_, err := execute(q, [][][]int64{rows}, newRun(2, 0))
	require.Error(t, err)
	require.Equal(t, fault.OutOfRange, fault.ClassOf(err))

	q.Aggregates = []wcojop.Aggregate{{Function: bind(t, "max"), Argument: wcojop.Output{Atom: 0, Column: 2}}}
	check(t, q, [][][]int64{rows}, [][]int64{{1}}, newRun(2, 0))
}

func TestAProberEqualsAJoinWithItsRows(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		inputs, q := randomInputs(random, 12), randomQuery(t, random, 3)
		if q.Form, q.Aggregates = wcojop.Rows, nil; len(q.Variables) == 0 {
			continue
		}
		if seed%2 == 0 {
			addBands(q, random, inputs)
		}
		given := random.Perm(len(q.Variables))[:1+random.IntN(min(2, len(q.Variables)))]
		probes := slices.Concat(inputs[1], randomInputs(random, 12)[0])
		for i, row := range probes {
			probes[i] = []int64{row[0], row[1], int64(i)}
		}

		run := newRun(1, seed)
		prepared, err := q.Prepare(run, operator.Inputs{Tables: tablesOf(run, inputs), Dictionary: keys.NewDictionary(run.Arena)}, given)
		require.NoError(t, err)
		prober := prepared.NewProber()
		prober.Probe(batchOf(probes, len(given)))
		var got [][]int64
		for batch, from := prober.Next(); batch != nil; batch, from = prober.Next() {
			for i, row := range rowsOf(batch, func(int) bool { return false }) {
				got = append(got, append(row, int64(from[i])))
			}
		}
		run.Close()

		atom := wcojop.Atom{Input: len(inputs)}
		for col, v := range given {
			atom.Terms = append(atom.Terms, wcojop.Term{Column: col, Variable: v})
		}
		q.Outputs, q.Atoms = append(q.Outputs, wcojop.Output{Atom: len(q.Atoms), Column: 2}), append(q.Atoms, atom)
		requireSameRows(t, expected(q, append(inputs, probes)), got, fmt.Sprintf("seed %d: %+v", seed, *q))
	}
}

// The vertices of high degree get bitsets, and both algorithms must count as a matrix does.
func TestCliquesOfASkewedGraph(t *testing.T) {
	const vertices = 150
	random := rand.New(rand.NewPCG(4, 4))
	var linked [vertices][vertices]bool
	var rows [][]int64
	for range 4000 {
		if a, b := random.IntN(1+random.IntN(vertices)), random.IntN(vertices); !linked[a][b] {
			linked[a][b], rows = true, append(rows, []int64{int64(a), int64(b), 0})
		}
	}
	var all, ascending, unequal int64
	for _, ab := range rows {
		for c := range int64(vertices) {
			for d := 0; d < vertices && linked[ab[0]][c] && linked[ab[1]][c]; d++ {
				if linked[ab[0]][d] && linked[ab[1]][d] && linked[c][d] {
					all++
					ascending += column.BoolWord(c < int64(d))
					unequal += column.BoolWord(c != int64(d))
				}
			}
		}
	}
	q := edges([2]int{0, 1}, [2]int{0, 2}, [2]int{1, 2}, [2]int{0, 3}, [2]int{1, 3}, [2]int{2, 3})
	for _, q.Algorithm = range []wcojop.Algorithm{wcojop.HashTrie, wcojop.Leapfrog} {
		for range 6 {
			q.Order, q.Comparisons = random.Perm(4), nil
			check(t, q, [][][]int64{rows}, [][]int64{{all}}, newRun(2, random.Uint64()))
			q.Comparisons = []wcojop.Comparison{{Left: 2, Right: 3, Operator: wcojop.Less}}
			check(t, q, [][][]int64{rows}, [][]int64{{ascending}}, newRun(2, random.Uint64()))
			q.Comparisons[0].Operator = wcojop.NotEqual
			check(t, q, [][][]int64{rows}, [][]int64{{unequal}}, newRun(2, random.Uint64()))
		}
	}
}

func TestRingsWithAttributesEqualNestedLoops(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 3))
		inputs, q := randomInputs(random, 40), edges([2]int{0, 1}, [2]int{1, 2}, [2]int{2, 0})
		q.Variables = append(q.Variables, "x", "y", "z")
		for i := range q.Atoms {
			q.Atoms[i].Terms = append(q.Atoms[i].Terms, wcojop.Term{Column: 2, Variable: 3 + i})
		}
		q.Comparisons = []wcojop.Comparison{
			{Left: 3, Right: 4, Operator: wcojop.Operator(random.IntN(3))},
			{Left: 4, Right: []int{5, 0}[seed%2], Operator: wcojop.Operator(random.IntN(3))},
		}
		check(t, q, inputs, expected(q, inputs), newRun(2, seed))

		// With the attribute as a second part of the key that joins the first two:
		q.Comparisons, q.Atoms[1].Terms[2].Variable, q.Variables = nil, 3, q.Variables[:4]
		q.Atoms[2].Terms = q.Atoms[2].Terms[:2]
		check(t, q, inputs, expected(q, inputs), newRun(2, seed))
	}
}

// Longer cycles are where counts are cached and scattered, which needs data that repays it.
func TestLongCyclesEqualNestedLoops(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		length, vertices := 4+int(seed%2), 9-2*int64(seed%2)
		var rows [][]int64
		for range 5 * vertices {
			rows = append(rows, []int64{random.Int64N(vertices), random.Int64N(vertices), random.Int64N(3)})
		}
		var pairs [][2]int
		for v := range length {
			pairs = append(pairs, [2]int{v, (v + 1) % length})
		}
		q := edges(pairs...)
		switch seed % 3 {
		case 0:
			q.Outputs = []wcojop.Output{{Atom: 0, Column: 0}, {Atom: 2, Column: 0}}
		case 1:
			q.Comparisons = []wcojop.Comparison{{Left: 0, Right: 2, Operator: wcojop.Operator(random.IntN(3))}}
		}
		want := expected(q, [][][]int64{rows})
		for _, q.Algorithm = range []wcojop.Algorithm{wcojop.HashTrie, wcojop.Leapfrog} {
			for _, q.Order = range [][]int{nil, {0, 1, 2, 3}} {
				check(t, q, [][][]int64{rows}, want, newRun(2, random.Uint64()))
			}
		}
	}
}

// Where ids do not repeat, relations are looked up by their keys and prune each other.
func TestJoinsByKeysEqualNestedLoops(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 4))
		inputs, q := make([][][]int64, 2), randomQuery(t, random, 5)
		for range 12 {
			inputs[0] = append(inputs[0], []int64{random.Int64N(5), random.Int64N(5), random.Int64N(2)})
		}
		for _, key := range random.Perm(5)[:4] {
			inputs[1] = append(inputs[1], []int64{int64(key), random.Int64N(3), []int64{0, 1, null}[random.IntN(3)]})
		}
		for i := range q.Atoms {
			q.Atoms[i].Input = min(i, random.IntN(3), 1)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { check(t, q, inputs, expected(q, inputs), newRun(2, seed)) })
	}
}

// Enough rows for the threads to sum apart.
func TestAggregatesAreSummedInParts(t *testing.T) {
	const vertices = 50
	random := rand.New(rand.NewPCG(5, 5))
	var rows [][]int64
	var degrees, sums [vertices]int64
	for range 3 * tuning.Default().Work.MorselRows {
		row := []int64{random.Int64N(vertices), random.Int64N(vertices), random.Int64N(9)}
		rows, degrees[row[0]], sums[row[0]] = append(rows, row), degrees[row[0]]+1, sums[row[0]]+row[2]
	}
	want := make([][]int64, vertices)
	for v := range want {
		want[v] = []int64{int64(v), 0, 0, 0}
	}
	for _, row := range rows {
		group := want[row[0]]
		group[1], group[2], group[3] = group[1]+degrees[row[1]], group[2]+row[2]*degrees[row[1]], group[3]+sums[row[1]]
	}
	q := edges([2]int{0, 1}, [2]int{1, 2})
	q.Outputs = []wcojop.Output{{Atom: 0, Column: 0}}
	for atom := range 2 {
		q.Aggregates = append(q.Aggregates, wcojop.Aggregate{Function: bind(t, "sum"), Argument: wcojop.Output{Atom: atom, Column: 2}})
	}
	check(t, q, [][][]int64{rows}, want, newRun(3, 0))
}

package keys_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/index/keys"
)

func newRun(t *testing.T) *work.Run {
	run := work.NewRun(new(mem.Budget), 2)
	t.Cleanup(run.Close)
	return run
}

type tuple struct {
	words [3]int64
	nulls [3]bool
}

// randomKeys draws from a range that widens with spread, so that a table passes through its schemes.
func randomKeys(random *rand.Rand, width, rows, spread int) ([]column.Vector, []tuple) {
	vectors, tuples := make([]column.Vector, width), make([]tuple, rows)
	for col := range vectors {
		v := column.Vector{Words: make([]int64, rows)}
		if random.IntN(6) == 0 {
			v.Nulls = make([]bool, rows)
		}
		for row := range rows {
			v.Words[row] = (random.Int64N(40) - 20) << random.IntN(spread+1)
			if spread > 60 && random.IntN(50) == 0 {
				v.Words[row] = []int64{math.MinInt64, math.MaxInt64, -1}[random.IntN(3)]
			}
			if v.Nulls != nil && random.IntN(10) == 0 {
				v.Words[row], v.Nulls[row] = 0, true
			}
			tuples[row].words[col], tuples[row].nulls[col] = v.Words[row], v.IsNull(row)
		}
		vectors[col] = v
	}
	return vectors, tuples
}

// eachSeed runs a test under the default thresholds, and then under drawn ones.
func eachSeed(t *testing.T, test func(t *testing.T, run *work.Run, random *rand.Rand, width, mostRows int)) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			run, mostRows := newRun(t), 2500
			if seed >= 24 {
				run.Thresholds, mostRows = tuning.Draw(seed), 300
			}
			test(t, run, rand.New(rand.NewPCG(seed, 0)), int(seed%4), mostRows)
		})
	}
}

func TestTableAndSetMirrorAMap(t *testing.T) {
	eachSeed(t, func(t *testing.T, run *work.Run, random *rand.Rand, width, mostRows int) {
		table, set, want := keys.NewTable(run, width, "a test"), keys.NewSet(run, width, "a test"), map[tuple]int32{}
		var scratch keys.Scratch
		for _, spread := range []int{0, 0, 1, 2, 2, 4, 8, 12, 20, 40, 63, 63, 0} {
			rows := random.IntN(mostRows) >> random.IntN(8)
			vectors, tuples := randomKeys(random, width, rows, spread)
			found, slots, fresh := make([]int32, rows), make([]int32, rows), []int32{}
			for row, key := range tuples {
				slot, known := want[key]
				if found[row] = slot; !known {
					found[row] = keys.Absent
				}
			}
			for row, key := range tuples {
				if _, known := want[key]; !known {
					want[key], fresh = int32(len(want)), append(fresh, int32(row))
				}
				slots[row] = want[key]
			}
			got := make([]int32, rows)
			table.Find(vectors, got, &scratch)
			require.Equal(t, found, got)
			table.Insert(vectors, got)
			require.Equal(t, slots, got)
			require.Equal(t, fresh, set.Add(vectors, got))
			require.Len(t, want, set.Len())
			if random.IntN(4) == 0 {
				table.Reset()
				set.Reset()
				clear(want)
			}
		}
	})
}

func TestSharedSetCallsEachTupleNewOnce(t *testing.T) {
	eachSeed(t, func(t *testing.T, run *work.Run, random *rand.Rand, width, mostRows int) {
		set, seen := keys.NewSharedSet(run, width, "a test"), map[tuple]bool{}
		adders := []*keys.Adder{set.NewAdder(), set.NewAdder()}
		for _, spread := range []int{0, 0, 1, 4, 20, 63, 0} {
			const batches = 4
			var vectors [batches][]column.Vector
			var tuples [batches][]tuple
			var fresh [batches][]int32
			for i := range batches {
				vectors[i], tuples[i] = randomKeys(random, width, random.IntN(min(mostRows, column.BatchRows)), spread)
			}
			concurrent := random.IntN(4) > 0
			set.SetConcurrent(concurrent)
			run.EachIf(concurrent, batches, func(worker, i int) { fresh[i] = adders[worker].Add(vectors[i], make([]int32, len(tuples[i]))) })
			for i, rows := range fresh {
				require.True(t, slices.IsSorted(rows))
				for _, row := range rows {
					require.False(t, seen[tuples[i][row]])
					seen[tuples[i][row]] = true
				}
			}
			require.False(t, slices.ContainsFunc(slices.Concat(tuples[:]...), func(key tuple) bool { return !seen[key] }))
		}
	})
}

func TestTableKeepsClusteredKeys(t *testing.T) {
	const clusters, batch = 40, 2000
	table, want := keys.NewTable(newRun(t), 2, "a test"), map[[2]int64]int32{}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 90 {
		vectors := []column.Vector{{Words: make([]int64, batch)}, {Words: make([]int64, batch)}}
		found, slots, got := make([]int32, batch), make([]int32, batch), make([]int32, batch)
		before := int32(len(want))
		for row := range batch {
			key := [2]int64{500 * random.Int64N(clusters), random.Int64N(1000 + 10*int64(round))}
			if round%45 > 35 { // the clusters dissolve
				key[0] = random.Int64N(500 * clusters)
			}
			if _, known := want[key]; !known {
				want[key] = int32(len(want))
			}
			if vectors[0].Words[row], vectors[1].Words[row], slots[row], found[row] = key[0], key[1], want[key], want[key]; found[row] >= before {
				found[row] = keys.Absent
			}
		}
		table.Find(vectors, got, new(keys.Scratch))
		require.Equal(t, found, got)
		table.Insert(vectors, got)
		require.Equal(t, slots, got)
		if round == 20 || round == 44 {
			table.Reset()
			clear(want)
		}
	}
}

func TestIndexGroupsRowsInOrder(t *testing.T) {
	eachSeed(t, func(t *testing.T, run *work.Run, random *rand.Rand, width, mostRows int) {
		rows, spread := random.IntN(mostRows*30)>>random.IntN(12), []int{0, 3, 63}[random.IntN(3)]
		vectors, tuples := randomKeys(random, width, rows, spread)
		want := map[tuple][]int32{}
		for row, key := range tuples {
			want[key] = append(want[key], int32(row))
		}
		placed := make([]int32, rows)
		index := keys.NewIndex(run, vectors, nil, rows, "a test", keys.PayloadOf(placed, column.Ascending(make([]int32, rows), 0, rows)))
		require.Equal(t, len(want), index.Distinct)
		groups := make([]int32, 30)
		probes, tuples := randomKeys(random, width, len(groups), spread)
		index.Find(probes, groups, new(keys.Scratch))
		for i, group := range groups {
			var got []int32
			if group != keys.Absent {
				got = append(got, placed[index.Starts[group]:index.Starts[group+1]]...)
			}
			require.Equal(t, want[tuples[i]], got)
		}
	})
}

func TestIndexOfManyGroupsKeepsTheOrderOfRows(t *testing.T) {
	const rows, span = 700_000, 600_001
	random := rand.New(rand.NewPCG(1, 2))
	for _, withNulls := range []bool{false, true} {
		v, numbers, distinct := column.Vector{Words: make([]int64, rows)}, make([]int64, rows), map[int64]bool{}
		if withNulls {
			v.Nulls = make([]bool, rows)
			v.Nulls[7] = true
		}
		for row := range v.Words {
			if numbers[row] = int64(row); !v.IsNull(row) {
				v.Words[row] = 5 + random.Int64N(span)>>random.IntN(2)
			}
			distinct[v.Words[row]] = true
		}
		placed, groups := make([]int32, rows), make([]int32, rows)
		index := keys.NewIndex(newRun(t), []column.Vector{v}, nil, rows, "a test", keys.NarrowPayloadOf(placed, numbers))
		require.Equal(t, len(distinct), index.Distinct)
		index.Find([]column.Vector{v}, groups, new(keys.Scratch))
		next, want := slices.Clone(index.Starts), make([]int32, rows)
		for row, group := range groups {
			want[next[group]] = int32(row)
			next[group]++
		}
		require.True(t, slices.Equal(want, placed))
		require.True(t, slices.Equal(next[:len(next)-1], index.Starts[1:]))
	}
}

func TestIndexFindsSparseKeysThatComeLate(t *testing.T) {
	const rows, step = 400_000, 1 << 40
	words := make([]int64, rows)
	for row := range words {
		words[row] = int64(row%100+row/50_000*100) * step
	}
	placed := make([]int64, rows)
	index := keys.NewIndex(newRun(t), []column.Vector{{Words: words}}, nil, rows, "a test", keys.PayloadOf(placed, words))
	require.Len(t, index.Starts, 801)
	for group, start := range index.Starts[:800] {
		require.Equal(t, slices.Repeat(placed[start:start+1], 500), placed[start:index.Starts[group+1]])
	}
}

func TestFanOutWeighsHeavyKeys(t *testing.T) {
	run := newRun(t)
	table := column.NewTable(run.Arena, []*column.Type{column.Of(column.BigInt)}, "a test")
	table.Append(column.Batch{Rows: 4, Columns: []column.Vector{{Words: []int64{7, 7, 7, 8}}}})
	require.InDelta(t, (3+3+3+1)/4.0, keys.FanOut(run, nil, table, []int{0}), 1e-9)
}

// Multiples of the inverse of the factor, of a Fibonacci number, and of a power of two each defeat
// some multiplicative hash without a seed.
func TestChosenKeysSpreadOverATable(t *testing.T) {
	const count, bits = 1 << 12, 13
	hasher := keys.NewHasher(newRun(t), count)
	for _, step := range []uint64{1, 17428512612931826493, 102334155, 1 << 32, 1 << 52, 1<<32 + 1} {
		var homes [1 << bits]int
		for i := range uint64(count) {
			homes[hasher.Hash(i*step)>>(64-bits)]++
		}
		require.Less(t, slices.Max(homes[:]), 64, "step %d", step)
	}
}

func TestEncoderGivesEqualValuesOneWord(t *testing.T) {
	run := newRun(t)
	heap, dictionary := column.NewHeap(run.Arena, "a test"), keys.NewDictionary(run.Arena)
	list := func(words ...int64) int64 {
		word, items := heap.NewItems(len(words), false)
		copy(items.Words, words)
		return word
	}
	interned := []int64{heap.PutText("a")}
	dictionary.Intern(interned)
	minusZero := column.FloatWord(math.Copysign(0, -1))
	for valueType, words := range map[*column.Type][]int64{ // two equal values, then another
		column.Of(column.Double):                 {0, minusZero, column.FloatWord(1)},
		column.Of(column.Float):                  {column.FloatWord(math.NaN()), column.FloatWord(-math.NaN()), 0},
		column.Of(column.Varchar):                {heap.PutText(""), heap.PutText(""), heap.PutText("a")},
		column.Of(column.Interval):               {heap.PutInterval(1, 0, 0), heap.PutInterval(0, 30, 0), heap.PutInterval(0, 31, 0)},
		column.ListOf(column.Of(column.Double)):  {list(0), list(minusZero), list(0, 0)},
		column.ListOf(column.Of(column.Varchar)): {list(heap.PutText("a")), list(interned[0]), list(heap.PutText("b"))},
	} {
		got := keys.NewEncoder(valueType, dictionary).Encode(column.Vector{Words: words}, make([]int64, 3)).Words
		require.Equal(t, got[0], got[1], valueType)
		require.NotEqual(t, got[0], got[2], valueType)
	}
}

func TestDictionaryAgreesAcrossThreads(t *testing.T) {
	const distinct = 20_000
	run := newRun(t)
	dictionary, interned := keys.NewDictionary(run.Arena), [2][]int64{}
	run.Each(2, func(_, task int) {
		heap := column.NewHeap(run.Arena, "a test")
		for i := range distinct {
			interned[task] = append(interned[task], heap.PutText(fmt.Sprint(i)))
		}
		dictionary.Intern(interned[task])
	})
	require.Equal(t, interned[0], interned[1])
	codes := keys.NewEncoder(column.Of(column.Varchar), dictionary).Encode(column.Vector{Words: interned[0]}, make([]int64, distinct)).Words
	slices.Sort(codes)
	require.Len(t, slices.Compact(slices.Clone(codes)), distinct)
	require.Less(t, codes[distinct-1], int64(distinct+distinct/16))
	require.Equal(t, "1234", column.Text(interned[0][1234]))
}

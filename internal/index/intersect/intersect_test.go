package intersect

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomIDs(random *rand.Rand, most, size int) []int32 {
	ids := make([]int32, random.IntN(most))
	for i := range ids {
		ids[i] = random.Int32N(int32(size))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestEveryKernelFindsTheSameIDs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		size := 1 + random.IntN(300)
		ids, others := randomIDs(random, 40, size), randomIDs(random, 300, size)
		set := make(Bitset, Words(size))
		set.Add(others...)
		shared, in, out, inOthers := []int32{}, []int32{}, []int32{}, []int32{}
		for i, id := range ids {
			at, found := slices.BinarySearch(others, id)
			require.Equal(t, at, LowerBound(others, id))
			if found {
				shared, in, inOthers = append(shared, id), append(in, int32(i)), append(inOthers, int32(at))
			} else {
				out = append(out, int32(i))
			}
		}
		room, second := make([]int32, len(ids)+Slack), make([]int32, len(ids)+Slack)
		require.Len(t, shared, set.Count(ids))
		require.Len(t, shared, countPortable(set, ids))
		require.Equal(t, shared, set.Keep(ids, room))
		require.Equal(t, shared, room[:keepPortable(set, ids, room)])
		require.Equal(t, in, set.Where(ids, true, room))
		require.Equal(t, in, room[:wherePortable(set, ids, room, 0)])
		require.Equal(t, out, set.Where(ids, false, room))
		require.Equal(t, out, room[:wherePortable(set, ids, room, 0xFF)])
		hits := Gallop(ids, others, room, second)
		require.Equal(t, in, room[:hits])
		require.Equal(t, inOthers, second[:hits])
		set.Empty(others)
		require.Zero(t, slices.Max(set))
	}
}

package hypergraph

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassesAreTransitiveAndNumberedWithoutGaps(t *testing.T) {
	var classes Classes[string]
	classes.Equate("a", "b")
	classes.Equate("c", "d")
	classes.Equate("e", "f")
	classes.Equate("d", "a")
	assert.Equal(t, [][]string{{"a", "b", "c", "d"}, {"e", "f"}}, classes.All())
	assert.Equal(t, Edge{1}, classes.Edge([]string{"f", "unknown"}))
	assert.Equal(t, 2, classes.Add("g"))
}

func TestCyclic(t *testing.T) {
	assert.False(t, Cyclic(nil))
	assert.False(t, Cyclic([]Edge{{0, 1}, {1, 2}, {2, 3}}), "path")
	assert.False(t, Cyclic([]Edge{{0, 1}, {1, 0}, {2}}), "two-cycle and a product")
	assert.False(t, Cyclic([]Edge{{0, 1}, {1, 2}, {2, 0}, {0, 1, 2}}), "covered triangle")
	assert.True(t, Cyclic([]Edge{{0, 1}, {1, 2}, {2, 0}}), "triangle")
	assert.True(t, Cyclic([]Edge{{0, 1}, {1, 2}, {2, 3}, {3, 0}, {3, 4}}), "square with a tail")
}

func TestCoreKeepsThePathFromTheRootToACycle(t *testing.T) {
	edges := []Edge{{0, 1}, {1, 2}, {2, 3}, {3, 1}, {3, 4}}
	assert.Equal(t, []int{1, 2, 3}, Core(nil, edges))
	assert.Equal(t, []int{0, 1, 2, 3}, Core(Edge{0}, edges))
}

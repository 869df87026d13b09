package agg

import (
	"math"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

func holdsFloats(t *column.Type) bool {
	return t.Floating() || slices.ContainsFunc(t.Fields, func(field column.Field) bool { return holdsFloats(field.Type) })
}

// normalized returns a value with 0.0 for each -0.0 in it, and with no sign on a NaN. It copies only
// the boxes that change.
func normalized(t *column.Type, word int64, heap *column.Heap) int64 {
	switch x := column.FloatOf(word); {
	case t.Floating() && (x == 0 || math.IsNaN(x)):
		return column.FloatWord(math.Abs(x))
	case word == 0 || !t.Nested():
		return word
	}
	source, result := column.Items(word), word
	for i, item := range source.Words {
		normal := normalized(t.Item(i), item, heap)
		if normal == item {
			continue
		}
		if result == word {
			var items column.Vector
			result, items = heap.NewItems(len(source.Words), len(source.Nulls) > 0)
			copy(items.Words, source.Words)
			copy(items.Nulls, source.Nulls)
		}
		column.ItemWords(result)[i] = normal
	}
	return result
}

package scalar

import (
	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
)

// Kernel fills Call.Out.
type Kernel func(c *Call)

// Call is the arguments of a kernel and the room for its results, all of one length.
type Call struct {
	Args []column.Vector
	Out  []int64
	// Nulls stays empty until a result is NULL. Its capacity is at least the length of Out.
	Nulls []bool
	Heap  *column.Heap
	Arena *mem.Arena

	// bytes is scratch on Go's heap, and long is scratch in the arena.
	bytes, long []byte
}

func (c *Call) word(arg, i int) int64 { return c.Args[arg].Words[i] }

func (c *Call) text(arg, i int) string { return column.Text(c.Args[arg].Words[i]) }

func (c *Call) float(arg, i int) float64 { return column.FloatOf(c.Args[arg].Words[i]) }

func (c *Call) list(arg, i int) column.Vector { return column.Items(c.Args[arg].Words[i]) }

func (c *Call) isNull(arg, i int) bool { return len(c.Args[arg].Nulls) > 0 && c.Args[arg].Nulls[i] }

// operands returns the two arguments, cut so that the compiler drops their bounds checks.
func (c *Call) operands() (out, a, b []int64) {
	return c.Out, c.Args[0].Words[:len(c.Out)], c.Args[1].Words[:len(c.Out)]
}

// null makes the result of row i NULL, and returns its word.
func (c *Call) null(i int) int64 {
	if len(c.Nulls) == 0 {
		c.Nulls = c.Nulls[:len(c.Out)]
		clear(c.Nulls)
	}
	c.Nulls[i] = true
	return 0
}

// item returns an item of a nested value as the result of row i.
func (c *Call) item(i int, box int64, position int) int64 {
	if column.HasNullFlags(box) && column.Items(box).Nulls[position] {
		return c.null(i)
	}
	return column.ItemWords(box)[position]
}

// scratch returns an empty slice to build a string in, which put then keeps for the next row.
func (c *Call) scratch() []byte { return c.bytes[:0] }

// longText is the size from which the building of a string counts against the memory limit.
const longText = 1 << 20

// scratchFor is scratch for a function that can make a string many times longer, here up to size.
func (c *Call) scratchFor(size int) []byte {
	if size < longText {
		return c.scratch()
	}
	c.long = mem.Resize(c.Arena, c.long, size, "a long string")
	return c.long[:0]
}

// textBytes returns the bytes of all the strings in a value.
func textBytes(t *column.Type, word int64) (size int) {
	switch {
	case word == 0:
	case t.Layout == column.LayoutBytes:
		return len(column.Bytes(word))
	case t.Nested():
		for i, item := range column.ItemWords(word) {
			size += textBytes(t.Item(i), item)
		}
	}
	return size
}

func (c *Call) put(built []byte) int64 {
	if cap(built) < longText {
		c.bytes = built
	}
	return c.Heap.PutBytes(built)
}

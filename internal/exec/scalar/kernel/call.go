package kernel

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/mem"
	"github.com/quiver-duckdb/quiver/internal/base/tuning"
	"github.com/quiver-duckdb/quiver/internal/base/work"
)

// Func is a kernel: it fills Call.Out.
type Func func(c *Call)

// Call is the arguments of a kernel and the buffers for its results, all of one length.
type Call struct {
	Args []column.Vector
	Out  []int64
	// Nulls stays empty until a result is NULL. Its capacity is at least the length of Out.
	Nulls []bool
	Heap  *column.Heap
	// Run has the memory for scratch. A kernel calls its Check wherever it may have worked for long.
	Run *work.Run

	bytes []byte
	words []int64
}

// Limits returns the thresholds at which kernels change their methods.
func (c *Call) Limits() *tuning.Expression { return &c.Run.Thresholds.Expression }

// Word returns the word of an argument in row i.
func (c *Call) Word(arg, i int) int64 { return c.Args[arg].Words[i] }

// Text returns a string argument in row i.
func (c *Call) Text(arg, i int) string { return column.Text(c.Args[arg].Words[i]) }

// Float returns a FLOAT or DOUBLE argument in row i.
func (c *Call) Float(arg, i int) float64 { return column.FloatOf(c.Args[arg].Words[i]) }

// List returns the items of a nested argument in row i.
func (c *Call) List(arg, i int) column.Vector { return column.Items(c.Args[arg].Words[i]) }

// IsNull reports whether an argument is NULL in row i.
func (c *Call) IsNull(arg, i int) bool { return len(c.Args[arg].Nulls) > 0 && c.Args[arg].Nulls[i] }

// Operands returns the two arguments, cut so that the compiler drops their bounds checks.
func (c *Call) Operands() (out, a, b []int64) {
	return c.Out, c.Args[0].Words[:len(c.Out)], c.Args[1].Words[:len(c.Out)]
}

// Null makes the result of row i NULL, and returns its word.
func (c *Call) Null(i int) int64 {
	if len(c.Nulls) == 0 {
		c.Nulls = c.Nulls[:len(c.Out)]
		clear(c.Nulls)
	}
	c.Nulls[i] = true
	return 0
}

// Item returns an item of a nested value as the result of row i.
func (c *Call) Item(i int, box int64, position int) int64 {
	if column.HasNullFlags(box) && column.Items(box).Nulls[position] {
		return c.Null(i)
	}
	return column.ItemWords(box)[position]
}

// Purpose names the scratch of kernels in an Out of Memory error.
const Purpose = "the evaluation of a function"

// Scratch returns an empty slice with capacity for size bytes, which lasts until the next call. To
// append beyond its capacity would move it to Go's heap, outside the memory limit: use Grow or Append.
func (c *Call) Scratch(size int) []byte { return c.Grow(c.bytes[:0], size) }

// Grow returns a slice from Scratch with capacity for so many more bytes.
func (c *Call) Grow(built []byte, more int) []byte {
	if more > cap(built)-len(built) {
		return c.enlarge(len(built), more)
	}
	return built
}

func (c *Call) enlarge(length, more int) []byte {
	c.Run.Check()
	c.bytes = mem.Resize(c.Run.Arena, c.bytes, length+more, Purpose)
	return c.bytes[:length]
}

// Append appends text to a slice from Scratch.
func (c *Call) Append(built []byte, text string) []byte {
	return append(c.Grow(built, len(text)), text...)
}

// ScratchWords returns n words, which begin with what the last call's held.
func (c *Call) ScratchWords(n int) []int64 {
	c.words = mem.Resize(c.Run.Arena, c.words, n, Purpose)
	return c.words
}

// View returns scratch as a string, which is valid until the scratch is written again.
func View(built []byte) string { return unsafe.String(unsafe.SliceData(built), len(built)) }

// CheckEvery is how many bytes or items a linear loop may handle between two calls of Run.Check.
const CheckEvery = 1 << 20

// SortIntegers sorts words as signed integers.
func (c *Call) SortIntegers(words []int64) {
	if len(words) <= c.Limits().UncheckedItems {
		slices.Sort(words)
		return
	}
	slices.SortFunc(words, func(a, b int64) int {
		c.Run.Check()
		return cmp.Compare(a, b)
	})
}

// Repeat fills target with copies of its first n elements.
func Repeat[T any](c *Call, target []T, n int) {
	for filled := n; filled < len(target); {
		c.Run.Check()
		filled += copy(target[filled:], target[:n])
		if n < CheckEvery {
			n = filled
		}
	}
}

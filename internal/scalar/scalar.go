// Package scalar holds DuckDB's scalar functions, operators and casts, as kernels over vectors.
//
// An overload is here only if it gives DuckDB's very results and classes of error. Package expr
// decides which rows a kernel sees; most never see a NULL.
//
// The functions that return closures are marked noinline: when the compiler inlines one, it inlines
// nothing into its copy of the closure, which makes a kernel several times slower.
package scalar

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/column"
	"github.com/quiver-duckdb/quiver/internal/fault"
	"github.com/quiver-duckdb/quiver/internal/mem"
)

// Signature is a call as DuckDB bound it.
type Signature struct {
	Name   string
	Args   []*column.Type
	Result *column.Type
	// Literals holds the value of each argument that is a constant other than NULL, or else nil.
	Literals []*column.Value
}

// Overload is how to compute a Signature. Its Kernel serves one goroutine.
type Overload struct {
	Kernel Kernel
	// Total says that the kernel raises no error, other than for want of memory.
	Total bool
	// SeesNulls says that the kernel takes NULL arguments. Otherwise any of them makes the result NULL.
	SeesNulls bool
	// Identity says that the result is the first argument, word for word.
	Identity bool
	// Assumes names a setting of the host that must have its default value.
	Assumes string
}

// The settings that an Overload may assume.
const (
	DefaultCollation = "default_collation"
	DivisionErrors   = "error_on_division_by_zero"
	TimeZone         = "TimeZone"
	IEEEFloats       = "ieee_floating_point_ops"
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

type definition struct {
	// names are the function's name and aliases, with spaces between them.
	names string
	// takes are the types of the arguments, or nil to leave them to bind.
	takes []column.ID
	// bind returns no Kernel for a signature that it does not match exactly.
	bind binding
}

type binding func(s *Signature) Overload

// anyType in a definition matches every type.
const anyType column.ID = ""

func of(ids ...column.ID) []column.ID { return ids }

var library = func() map[string][]definition {
	byName := map[string][]definition{}
	for _, d := range slices.Concat(
		arithmetic, bitwise, mathematics, rounding, comparisons, casts, hashes, calendar, dateParts,
		texts, formats, searches, patterns, lists, listSearches, slicing, structs,
	) {
		for name := range strings.FieldsSeq(d.names) {
			byName[name] = append(byName[name], d)
		}
	}
	return byName
}()

// Names returns the name of every function that has an overload here, in no order.
func Names() []string {
	var names []string
	for name := range library {
		names = append(names, name)
	}
	return names
}

// Bind returns the overload for a signature, or an Unsupported error that names it.
func Bind(s *Signature) (Overload, error) {
	for _, d := range library[strings.ReplaceAll(s.Name, " ", "_")] {
		if d.takes == nil || s.takes(d.takes...) {
			if overload := d.bind(s); overload.Kernel != nil && !differsInHost(s) {
				return overload, nil
			}
		}
	}
	names := make([]string, len(s.Args))
	for i, t := range s.Args {
		names[i] = t.String()
	}
	if s.Name == "CAST" || s.Name == "TRY_CAST" {
		return Overload{}, fault.Unsupported("the cast from %s to %s", names[0], s.Result)
	}
	return Overload{}, fault.Unsupported("the function %s(%s)", s.Name, strings.Join(names, ", "))
}

func (s *Signature) takes(ids ...column.ID) bool {
	return slices.EqualFunc(s.Args, ids, func(t *column.Type, id column.ID) bool { return id == anyType || t.ID == id })
}

func (s *Signature) takesOnly(id column.ID) bool {
	return !slices.ContainsFunc(s.Args, func(t *column.Type) bool { return t.ID != id })
}

// literalText returns a constant argument of type VARCHAR, and whether there is one.
func (s *Signature) literalText(arg int) (string, bool) {
	if arg >= len(s.Args) || s.Literals[arg] == nil || s.Args[arg].ID != column.Varchar {
		return "", false
	}
	return s.Literals[arg].Bytes, true
}

// rowFunc computes the result of row i. It suits the work that outweighs a call for each row.
type rowFunc func(c *Call, i int) int64

func (f rowFunc) kernel(c *Call) {
	for i := range c.Out {
		c.Out[i] = f(c, i)
	}
}

func total(f rowFunc) Overload    { return Overload{Kernel: f.kernel, Total: true} }
func fallible(f rowFunc) Overload { return Overload{Kernel: f.kernel} }

func identity() Overload {
	return Overload{Kernel: func(c *Call) { copy(c.Out, c.Args[0].Words) }, Total: true, Identity: true}
}

func (o Overload) seeingNulls() Overload {
	o.SeesNulls = true
	return o
}

func (o Overload) assuming(setting string) Overload {
	o.Assumes = setting
	return o
}

func always(o Overload) binding { return func(*Signature) Overload { return o } }

func (c *Call) word(arg, i int) int64         { return c.Args[arg].Words[i] }
func (c *Call) text(arg, i int) string        { return column.Text(c.Args[arg].Words[i]) }
func (c *Call) float(arg, i int) float64      { return column.FloatOf(c.Args[arg].Words[i]) }
func (c *Call) list(arg, i int) column.Vector { return column.Items(c.Args[arg].Words[i]) }
func (c *Call) isNull(arg, i int) bool        { return len(c.Args[arg].Nulls) > 0 && c.Args[arg].Nulls[i] }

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

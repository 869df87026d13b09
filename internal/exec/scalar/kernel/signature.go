// Package kernel is what the scalar functions share: how an overload is declared, and what its kernel
// gets to work with.
//
// The functions that return kernels as closures are marked noinline: when the compiler inlines one, it
// inlines nothing into its copy of the closure, which makes a kernel several times slower.
package kernel

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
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
	Kernel Func
	// Total says that the kernel raises no error, other than for want of memory.
	Total bool
	// SeesNulls says that the kernel takes NULL arguments. Otherwise any of them makes the result NULL.
	SeesNulls bool
	// Identity says that the result is the first argument, word for word.
	Identity bool
	// Assumes names a setting of the host that must have its default value.
	Assumes string
	// Cost is roughly the nanoseconds of a row with everyday values, or 0 for a plain loop.
	Cost int
}

// The settings that an Overload may assume.
const (
	DefaultCollation = "default_collation"
	DivisionErrors   = "error_on_division_by_zero"
	TimeZone         = "TimeZone"
	IEEEFloats       = "ieee_floating_point_ops"
)

// Definition is some overloads of a function.
type Definition struct {
	// Names are the function's name and aliases.
	Names []string
	args  []column.ID
	bind  Binding
}

// Define takes names with spaces between them, and the types of the arguments, or nil to leave those to bind.
func Define(names string, args []column.ID, bind Binding) Definition {
	return Definition{strings.Fields(names), args, bind}
}

// Bind returns the overload for a signature, which has no Kernel if the definition does not cover it.
func (d Definition) Bind(s *Signature) Overload {
	if d.args != nil && !s.Takes(d.args...) {
		return Overload{}
	}
	return d.bind(s)
}

// Binding returns no Kernel for a signature that it does not match exactly.
type Binding func(s *Signature) Overload

// Any in a definition matches every type.
const Any column.ID = ""

// Args lists the types of the arguments of a Definition.
func Args(ids ...column.ID) []column.ID { return ids }

// Takes reports whether the arguments have these types.
func (s *Signature) Takes(ids ...column.ID) bool {
	return slices.EqualFunc(s.Args, ids, func(t *column.Type, id column.ID) bool { return id == Any || t.ID == id })
}

// TakesOnly reports whether all arguments have this type.
func (s *Signature) TakesOnly(id column.ID) bool {
	return !slices.ContainsFunc(s.Args, func(t *column.Type) bool { return t.ID != id })
}

// LiteralText returns a constant argument of type VARCHAR, and whether there is one.
func (s *Signature) LiteralText(arg int) (string, bool) {
	if arg >= len(s.Args) || s.Literals[arg] == nil || s.Args[arg].ID != column.Varchar {
		return "", false
	}
	return s.Literals[arg].Bytes, true
}

// RowFunc computes the result of row i. It suits the work that outweighs a call for each row.
type RowFunc func(c *Call, i int) int64

// Apply is the kernel that calls f for each row. A row may be slow, so each is a chance to stop.
func (f RowFunc) Apply(c *Call) {
	for i := range c.Out {
		c.Run.Check()
		c.Out[i] = f(c, i)
	}
}

// rowCost is the Cost of a RowFunc that states no other.
const rowCost = 20

// Total returns the overload of a function that raises no error.
func Total(f RowFunc) Overload { return Overload{Kernel: f.Apply, Total: true, Cost: rowCost} }

// Fallible returns the overload of a function that may raise an error.
func Fallible(f RowFunc) Overload { return Overload{Kernel: f.Apply, Cost: rowCost} }

// Identity returns the overload whose result is its first argument.
func Identity() Overload {
	return Overload{Kernel: func(c *Call) { copy(c.Out, c.Args[0].Words) }, Total: true, Identity: true}
}

// SeeingNulls returns o with SeesNulls set.
func (o Overload) SeeingNulls() Overload {
	o.SeesNulls = true
	return o
}

// Assuming returns o with Assumes set.
func (o Overload) Assuming(setting string) Overload {
	o.Assumes = setting
	return o
}

// Costing returns o with Cost set.
func (o Overload) Costing(nanoseconds int) Overload {
	o.Cost = nanoseconds
	return o
}

// Always returns the binding to an overload whose kernel keeps no state.
func Always(o Overload) Binding { return func(*Signature) Overload { return o } }

// OnlyIf returns o if it matches, and otherwise no overload.
func OnlyIf(matches bool, o Overload) Overload {
	if !matches {
		return Overload{}
	}
	return o
}

// Comparable reports whether the types of all arguments are Alike.
func (s *Signature) Comparable() bool {
	for _, t := range s.Args {
		if !Alike(s.Args[0], t) {
			return false
		}
	}
	return len(s.Args) > 0
}

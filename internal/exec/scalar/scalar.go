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

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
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

var (
	oneDouble       = of(column.Double)
	twoDoubles      = of(column.Double, column.Double)
	oneText         = of(column.Varchar)
	twoTexts        = of(column.Varchar, column.Varchar)
	threeTexts      = of(column.Varchar, column.Varchar, column.Varchar)
	textAndPosition = of(column.Varchar, column.BigInt)
	twoLists        = of(column.List, column.List)
)

var library = func() map[string][]definition {
	byName := map[string][]definition{}
	for _, d := range slices.Concat(
		arithmetic, bitwise, mathematics, rounding, comparisons, logic, casts, hashes, calendar, intervals, dateParts,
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

func onlyIf(matches bool, o Overload) Overload {
	if !matches {
		return Overload{}
	}
	return o
}

func (s *Signature) comparable() bool {
	for _, t := range s.Args {
		if !alike(s.Args[0], t) {
			return false
		}
	}
	return len(s.Args) > 0
}

package numeric

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/simd"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var bitwise = []kernel.Definition{
	kernel.Define("&", kernel.Args(kernel.Any, kernel.Any), bindBits(simd.And)),
	kernel.Define("|", kernel.Args(kernel.Any, kernel.Any), bindBits(simd.Or)),
	kernel.Define("xor", kernel.Args(kernel.Any, kernel.Any), bindBits(simd.Xor)),
	kernel.Define("~", kernel.Args(kernel.Any), bindComplement),
	kernel.Define("<<", kernel.Args(kernel.Any, kernel.Any), bindLeftShift),
	kernel.Define(">>", kernel.Args(kernel.Any, kernel.Any), bindRightShift),
	kernel.Define("bit_count", kernel.Args(kernel.Any), bindBitCount),
}

// bindBits takes the operation on words, which it applies to each half of a HUGEINT.
//
//go:noinline
func bindBits(combine func(out, a, b []int64)) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		if s.Result.ID == column.HugeInt {
			return kernel.Total(func(c *kernel.Call, i int) int64 {
				a, b, halves := wide.Load(c.Word(0, i)), wide.Load(c.Word(1, i)), c.ScratchWords(4)
				halves[0], halves[1], halves[2], halves[3] = int64(a.Low), a.High, int64(b.Low), b.High
				combine(halves[:2], halves[:2], halves[2:])
				return c.Heap.PutHalves(uint64(halves[0]), halves[1])
			})
		}
		return kernel.OnlyIf(s.Result.Integral(), kernel.Overload{Total: true, Kernel: func(c *kernel.Call) { combine(c.Operands()) }})
	}
}

func bindComplement(s *kernel.Signature) kernel.Overload {
	t := s.Result
	if !t.Integral() {
		return kernel.Overload{}
	}
	limits := BoundsOf(t)
	ones, _ := limits.Min.Add(limits.Max)
	if t.Boxed() {
		return kernel.Total(func(c *kernel.Call, i int) int64 {
			complement, _ := ones.Sub(wide.Load(c.Word(0, i)))
			return complement.Box(c.Heap)
		})
	}
	return kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
		for i, word := range c.Args[0].Words[:len(c.Out)] {
			c.Out[i] = word ^ int64(ones.Low)
		}
	}}
}

func bindLeftShift(s *kernel.Signature) kernel.Overload {
	t, limits, width := s.Result, BoundsOf(s.Result), wide.Of(int64(widthOf(s.Result)))
	general := kernel.OnlyIf(t.Integral(), kernel.Fallible(func(c *kernel.Call, i int) int64 {
		n, shift := wide.Read(t, c.Word(0, i)), wide.Read(t, c.Word(1, i))
		switch {
		case n.Negative():
			fault.Raise(fault.OutOfRange, "Cannot left-shift negative number %s", n)
		case shift.Negative():
			fault.Raise(fault.OutOfRange, "Cannot left-shift by negative number %s", shift)
		case n == wide.Int{}:
			return c.Word(0, i)
		case shift.Cmp(width) >= 0 || n.Cmp(limits.Max.Rsh(uint(shift.Low))) > 0:
			fault.Raise(fault.OutOfRange, "Overflow in left shift (%s << %s)", n, shift)
		}
		return n.Lsh(uint(shift.Low)).Word(t, c.Heap)
	}))
	if !t.Integral() || t.Boxed() {
		return general
	}
	return kernel.Overload{Kernel: func(c *kernel.Call) {
		if !simd.ShiftLeft(c.Out, c.Args[0].Words, c.Args[1].Words, limits.Max.Low) {
			general.Kernel(c)
		}
	}}
}

func bindRightShift(s *kernel.Signature) kernel.Overload {
	t, width := s.Result, uint64(widthOf(s.Result))
	if t.Integral() && !t.Boxed() {
		return kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
			simd.ShiftRight(c.Out, c.Args[0].Words, c.Args[1].Words, int64(width), kernel.InWord(t))
		}}
	}
	return kernel.OnlyIf(t.Integral(), kernel.Total(func(c *kernel.Call, i int) int64 {
		n, shift := wide.Read(t, c.Word(0, i)), wide.Read(t, c.Word(1, i))
		if shift.High != 0 || shift.Low >= width {
			n = wide.Int{}
		}
		return n.Rsh(uint(shift.Low)).Word(t, c.Heap)
	}))
}

func bindBitCount(s *kernel.Signature) kernel.Overload {
	t, unused := s.Args[0], uint(128-widthOf(s.Args[0]))
	if t.Integral() && !t.Boxed() {
		return kernel.Overload{Total: true, Kernel: func(c *kernel.Call) {
			for i, word := range c.Args[0].Words[:len(c.Out)] {
				c.Out[i] = int64(bits.OnesCount64(uint64(word) << (unused % 64)))
			}
		}}
	}
	return kernel.OnlyIf(t.Integral() && !release.First(), kernel.Total(func(c *kernel.Call, i int) int64 {
		n := wide.Load(c.Word(0, i))
		return int64(bits.OnesCount64(n.Low) + bits.OnesCount64(uint64(n.High)))
	}))
}

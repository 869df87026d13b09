package scalar

import (
	"math/bits"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var bitwise = []definition{
	{"&", of(anyType, anyType), bindBits(-1, 0)},
	{"|", of(anyType, anyType), bindBits(-1, -1)},
	{"xor", of(anyType, anyType), bindBits(0, -1)},
	{"~", of(anyType), bindComplement},
	{"<<", of(anyType, anyType), bindLeftShift},
	{">>", of(anyType, anyType), bindRightShift},
	{"bit_count", of(anyType), bindBitCount},
}

// bindBits takes the result where both bits are set, and where just one is, each as a full mask.
//
//go:noinline
func bindBits(both, one int64) binding {
	combine := func(a, b int64) int64 { return a&b&both | (a^b)&one }
	return func(s *Signature) Overload {
		if s.Result.ID == column.HugeInt {
			return total(func(c *Call, i int) int64 {
				a, b := wide.Load(c.word(0, i)), wide.Load(c.word(1, i))
				return c.Heap.PutHalves(uint64(combine(int64(a.Low), int64(b.Low))), combine(a.High, b.High))
			})
		}
		return onlyIf(s.Result.Integral(), Overload{Total: true, Kernel: func(c *Call) {
			out, a, b := c.operands()
			for i := range out {
				out[i] = a[i]&b[i]&both | (a[i]^b[i])&one
			}
		}})
	}
}

func bindComplement(s *Signature) Overload {
	t, limits := s.Result, boundsOf(s.Result)
	ones, _ := limits.low.Add(limits.high)
	return onlyIf(t.Integral(), total(func(c *Call, i int) int64 {
		complement, _ := ones.Sub(wide.Read(t, c.word(0, i)))
		return complement.Word(t, c.Heap)
	}))
}

func bindLeftShift(s *Signature) Overload {
	t, limits, width := s.Result, boundsOf(s.Result), wide.Of(int64(widthOf(s.Result)))
	return onlyIf(t.Integral(), fallible(func(c *Call, i int) int64 {
		n, shift := wide.Read(t, c.word(0, i)), wide.Read(t, c.word(1, i))
		switch {
		case n.Negative():
			fault.Raise(fault.OutOfRange, "Cannot left-shift negative number %s", n)
		case shift.Negative():
			fault.Raise(fault.OutOfRange, "Cannot left-shift by negative number %s", shift)
		case n == wide.Int{}:
			return c.word(0, i)
		case shift.Cmp(width) >= 0 || n.Cmp(limits.high.Rsh(uint(shift.Low))) > 0:
			fault.Raise(fault.OutOfRange, "Overflow in left shift (%s << %s)", n, shift)
		}
		return n.Lsh(uint(shift.Low)).Word(t, c.Heap)
	}))
}

func bindRightShift(s *Signature) Overload {
	t, width := s.Result, uint64(widthOf(s.Result))
	if t.Integral() && !t.Boxed() {
		return Overload{Total: true, Kernel: func(c *Call) { shiftWordsRight(c, width, inWord(t)) }}
	}
	return onlyIf(t.Integral(), total(func(c *Call, i int) int64 {
		n, shift := wide.Read(t, c.word(0, i)), wide.Read(t, c.word(1, i))
		if shift.High != 0 || shift.Low >= width {
			n = wide.Int{}
		}
		return n.Rsh(uint(shift.Low)).Word(t, c.Heap)
	}))
}

func shiftWordsRight(c *Call, width uint64, signed bool) {
	out, words, shifts := c.operands()
	for i, word := range words {
		switch shift := uint64(shifts[i]); {
		case shift >= width:
			out[i] = 0
		case signed:
			out[i] = word >> (shift & 63)
		default:
			out[i] = int64(uint64(word) >> (shift & 63))
		}
	}
}

func bindBitCount(s *Signature) Overload {
	t, unused := s.Args[0], uint(128-widthOf(s.Args[0]))
	return onlyIf(t.Integral(), total(func(c *Call, i int) int64 {
		n := wide.Read(t, c.word(0, i)).Lsh(unused)
		return int64(bits.OnesCount64(n.Low) + bits.OnesCount64(uint64(n.High)))
	}))
}

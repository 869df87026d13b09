// Package simd is the plainest loops over words, which take four at a time where the processor can.
//
// Each function reads as many words of its operands as it writes to out, which may be one of them.
// A truth is the word 0 or 1.
package simd

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// lanes is the number of words in a register.
const lanes = 4

// operation selects the loop of applyAVX2.
type operation int

const (
	opAnd operation = iota
	opOr
	opXor
	opAdd
	opSubtract
	opMultiply
	opShiftLeft
	opShiftRight
	opEqual
	opLess
	opOverwrite
	opAddFloats
	opSubtractFloats
	opMultiplyFloats
	opDivideFloats
	opLessFloats
)

// start does the rows that fill whole registers. It returns their number, and whether all passed the operation's check.
func start(op operation, out, a, b []int64, p, q int64) (done int, ok bool) {
	if len(out) < lanes || !vectorised {
		return 0, true
	}
	return applyAVX2(op, out, a[:len(out)], b[:len(out)], p, q)
}

// And computes a & b.
func And(out, a, b []int64) {
	for i, _ := start(opAnd, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = a[i] & b[i]
	}
}

// Or computes a | b.
func Or(out, a, b []int64) {
	for i, _ := start(opOr, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = a[i] | b[i]
	}
}

// Xor computes a ^ b.
func Xor(out, a, b []int64) {
	for i, _ := start(opXor, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = a[i] ^ b[i]
	}
}

// Add computes a + b, and reports whether every result is from low to high.
func Add(out, a, b []int64, low, high int64) bool {
	i, fits := start(opAdd, out, a, b, low, high)
	for ; i < len(out) && fits; i++ {
		sum := a[i] + b[i]
		out[i], fits = sum, (a[i]^sum)&(b[i]^sum) >= 0 && low <= sum && sum <= high
	}
	return fits
}

// Subtract is Add for a - b.
func Subtract(out, a, b []int64, low, high int64) bool {
	i, fits := start(opSubtract, out, a, b, low, high)
	for ; i < len(out) && fits; i++ {
		difference := a[i] - b[i]
		out[i], fits = difference, (a[i]^b[i])&(a[i]^difference) >= 0 && low <= difference && difference <= high
	}
	return fits
}

// Multiply is Add for a * b, but out must not be an operand.
func Multiply(out, a, b []int64, low, high int64) bool {
	i, ok := start(opMultiply, out, a, b, low, high)
	if !ok { // the registers take only factors of 32 bits
		i = 0
	}
	for ; i < len(out); i++ {
		product, lost := wide.MulWords(a[i], b[i])
		if lost != 0 || product < low || product > high {
			return false
		}
		out[i] = product
	}
	return true
}

// ShiftLeft computes a << b, and reports whether every b is from 0 to 63, and every result from 0 to
// greatest, which is one less than a power of two.
func ShiftLeft(out, a, b []int64, greatest uint64) bool {
	i, fits := start(opShiftLeft, out, a, b, int64(greatest), ^63)
	for ; i < len(out) && fits; i++ {
		shift := uint64(b[i])
		out[i], fits = a[i]<<shift, shift < 64 && uint64(a[i]) <= greatest>>shift
	}
	return fits
}

// ShiftRight computes a >> b, or 0 unless b is from 0 up to width, which is a power of two.
func ShiftRight(out, a, b []int64, width int64, signed bool) {
	signs := -column.BoolWord(signed)
	for i, _ := start(opShiftRight, out, a, b, signs, -width); i < len(out); i++ {
		sign := a[i] >> 63 & signs
		out[i] = (int64(uint64(a[i]^sign)>>(b[i]&63)) ^ sign) & -column.BoolWord(b[i]&-width == 0)
	}
}

// Equal computes the truth of a = b, or its opposite if negated is 1.
func Equal(out, a, b []int64, negated int64) {
	for i, _ := start(opEqual, out, a, b, negated, 1); i < len(out); i++ {
		out[i] = column.BoolWord(a[i] == b[i]) ^ negated
	}
}

// Less is Equal for a < b.
func Less(out, a, b []int64, negated int64) {
	for i, _ := start(opLess, out, a, b, negated, 1); i < len(out); i++ {
		out[i] = column.BoolWord(a[i] < b[i]) ^ negated
	}
}

// LessFloats is Less for floats. NaN is above every number, and not below itself.
func LessFloats(out, a, b []int64, negated int64) {
	for i, _ := start(opLessFloats, out, a, b, negated, 1); i < len(out); i++ {
		x, y := column.FloatOf(a[i]), column.FloatOf(b[i])
		out[i] = column.BoolWord(!math.IsNaN(x))&^column.BoolWord(x >= y) ^ negated
	}
}

// Overwrite copies to out the values whose truth is 1.
func Overwrite(out, truths, values []int64) {
	for i, _ := start(opOverwrite, out, truths, values, 0, 0); i < len(out); i++ {
		out[i] ^= (out[i] ^ values[i]) & -truths[i]
	}
}

// AddFloats computes a + b.
func AddFloats(out, a, b []int64) {
	for i, _ := start(opAddFloats, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = column.FloatWord(column.FloatOf(a[i]) + column.FloatOf(b[i]))
	}
}

// SubtractFloats computes a - b.
func SubtractFloats(out, a, b []int64) {
	for i, _ := start(opSubtractFloats, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = column.FloatWord(column.FloatOf(a[i]) - column.FloatOf(b[i]))
	}
}

// MultiplyFloats computes a * b.
func MultiplyFloats(out, a, b []int64) {
	for i, _ := start(opMultiplyFloats, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = column.FloatWord(column.FloatOf(a[i]) * column.FloatOf(b[i]))
	}
}

// DivideFloats computes a / b.
func DivideFloats(out, a, b []int64) {
	for i, _ := start(opDivideFloats, out, a, b, 0, 0); i < len(out); i++ {
		out[i] = column.FloatWord(column.FloatOf(a[i]) / column.FloatOf(b[i]))
	}
}

// Select returns, in rows, the positions of the truths that are 1.
func Select(rows []int32, truths []int64) []int32 {
	rows = rows[:len(truths)]
	done, count := 0, 0
	if len(truths) >= lanes && vectorised {
		done = len(truths) &^ (lanes - 1)
		count = selectAVX2(rows, truths[:done])
	}
	for i := done; i < len(truths); i++ {
		rows[count] = int32(i)
		count += int(truths[i])
	}
	return rows[:count]
}

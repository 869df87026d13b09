// Package wide is checked arithmetic on the 128-bit integers behind HUGEINT and wide DECIMALs.
package wide

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// Int is a signed integer of 128 bits.
type Int struct {
	Low  uint64
	High int64
}

// MaxDigits is the most decimal digits that always fit an Int.
const MaxDigits = 38

// Min is the least Int.
var Min = Int{High: math.MinInt64}

var powersOfTen = func() (powers [MaxDigits + 1]Int) {
	powers[0] = Of(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Of(10))
	}
	return powers
}()

// Pow10 returns ten to a power of at most MaxDigits.
func Pow10(exponent int) Int { return powersOfTen[exponent] }

// Of widens an int64.
func Of(n int64) Int { return Int{uint64(n), n >> 63} }

// Load returns the Int in a box.
func Load(word int64) Int {
	low, high := column.Halves(word)
	return Int{low, high}
}

// Box returns a box that holds a.
func (a Int) Box(heap *column.Heap) int64 { return heap.PutHalves(a.Low, a.High) }

// Int64 returns a, and whether it fits.
func (a Int) Int64() (int64, bool) { return int64(a.Low), a.High == int64(a.Low)>>63 }

// Negative reports whether a is below zero.
func (a Int) Negative() bool { return a.High < 0 }

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int) Cmp(b Int) int {
	if a.High != b.High {
		return cmp.Compare(a.High, b.High)
	}
	return cmp.Compare(a.Low, b.Low)
}

// Less reports whether a is below b. It has no branch.
func (a Int) Less(b Int) bool {
	_, borrow := bits.Sub64(a.Low, b.Low, 0)
	_, borrow = bits.Sub64(uint64(a.High)^1<<63, uint64(b.High)^1<<63, borrow)
	return borrow != 0
}

// Add returns a+b, and whether it fits.
func (a Int) Add(b Int) (Int, bool) {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	high := a.High + b.High + int64(carry)
	return Int{low, high}, (a.High^high)&(b.High^high) >= 0
}

// Sub returns a-b, and whether it fits.
func (a Int) Sub(b Int) (Int, bool) {
	low, borrow := bits.Sub64(a.Low, b.Low, 0)
	high := a.High - b.High - int64(borrow)
	return Int{low, high}, (a.High^b.High)&(a.High^high) >= 0
}

// Neg returns -a. That of Min is Min, which is its magnitude when read as unsigned.
func (a Int) Neg() Int {
	negated, _ := Int{}.Sub(a)
	return negated
}

// Abs returns the magnitude of a, with the exception of Neg.
func (a Int) Abs() Int { return a.negIf(a.Negative()) }

func (a Int) negIf(negate bool) Int {
	if negate {
		return a.Neg()
	}
	return a
}

// Mul returns a*b, and whether it fits.
func (a Int) Mul(b Int) (Int, bool) {
	if a.High|b.High == 0 && (a.Low|b.Low)>>63 == 0 {
		high, low := bits.Mul64(a.Low, b.Low)
		return Int{low, int64(high)}, true
	}
	x, y := a.Abs(), b.Abs()
	if y.High != 0 {
		x, y = y, x
	}
	high, low := bits.Mul64(x.Low, y.Low)
	lost, cross := bits.Mul64(uint64(x.High), y.Low)
	high, carry := bits.Add64(high, cross, 0)
	magnitude, negative := Int{low, int64(high)}, a.Negative() != b.Negative()
	fits := y.High == 0 && lost|carry == 0 && (!magnitude.Negative() || negative && magnitude == Min)
	return magnitude.negIf(negative), fits
}

// QuoRem divides toward zero by a divisor that is not zero. Min divided by -1 is Min.
func (a Int) QuoRem(b Int) (quotient, rest Int) {
	if a.High|b.High == 0 {
		return Int{Low: a.Low / b.Low}, Int{Low: a.Low % b.Low}
	}
	x, y := a.Abs(), b.Abs()
	if y.High == 0 {
		high, carried := bits.Div64(0, uint64(x.High), y.Low)
		quotient.High = int64(high)
		quotient.Low, rest.Low = bits.Div64(carried, x.Low, y.Low)
	} else {
		quotient.Low, rest = divideByWide(x, y)
	}
	return quotient.negIf(a.Negative() != b.Negative()), rest.negIf(a.Negative())
}

// divideByWide divides magnitudes. Dividing by the leading 64 bits of y gives at most one too much.
func divideByWide(x, y Int) (uint64, Int) {
	shift := uint(bits.LeadingZeros64(uint64(y.High)))
	estimate, _ := bits.Div64(uint64(x.High)>>1, x.Low>>1|uint64(x.High)<<63, uint64(y.Lsh(shift).High))
	quotient := max(estimate>>(63-shift), 1) - 1
	high, low := bits.Mul64(y.Low, quotient)
	rest, _ := x.Sub(Int{low, int64(high + uint64(y.High)*quotient)})
	if uint64(rest.High) > uint64(y.High) || rest.High == y.High && rest.Low >= y.Low {
		rest, _ = rest.Sub(y)
		quotient++
	}
	return quotient, rest
}

// Lsh shifts left, dropping the bits that leave.
func (a Int) Lsh(n uint) Int {
	if n >= 64 {
		return Int{High: int64(a.Low << (n - 64))}
	}
	return Int{a.Low << n, a.High<<n | int64(a.Low>>(64-n))}
}

// Rsh shifts right, keeping the sign.
func (a Int) Rsh(n uint) Int {
	if n >= 64 {
		return Of(a.High >> (n - 64))
	}
	return Int{a.Low>>n | uint64(a.High)<<(64-n), a.High >> n}
}

// Big returns a as a big.Int.
func (a Int) Big() *big.Int {
	n := big.NewInt(a.High)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Low))
}

// Append appends the decimal digits of a.
func (a Int) Append(text []byte) []byte {
	if n, ok := a.Int64(); ok {
		return strconv.AppendInt(text, n, 10)
	}
	return a.Big().Append(text, 10)
}

func (a Int) String() string { return string(a.Append(nil)) }

// Read returns the integer behind a word of an integer or DECIMAL type other than UHUGEINT.
func Read(t *column.Type, word int64) Int {
	switch t.Layout {
	case column.LayoutInt128:
		return Load(word)
	case column.LayoutUint64:
		return Int{Low: uint64(word)}
	default:
		return Of(word)
	}
}

// Word is the inverse of Read, for a value that fits the type.
func (a Int) Word(t *column.Type, heap *column.Heap) int64 {
	if t.Boxed() {
		return a.Box(heap)
	}
	return int64(a.Low)
}

// Float returns the double that is nearest to a.
func (a Int) Float() float64 {
	if n, ok := a.Int64(); ok {
		return float64(n)
	}
	leading, exponent := a.leadingBits()
	return math.Copysign(math.Ldexp(float64(leading), exponent), float64(a.High))
}

// MulWords returns the low half of a*b, and 0 if that is all of it.
func MulWords(a, b int64) (product, lost int64) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), (int64(high) - a>>63&b - b>>63&a) ^ int64(low)>>63
}

// Float32 returns the FLOAT that is nearest to a. Going through Float would round twice.
func (a Int) Float32() float32 {
	leading, exponent := a.leadingBits()
	return float32(math.Copysign(math.Ldexp(float64(float32(leading)), exponent), float64(a.High)))
}

// leadingBits returns the magnitude as 64 bits times a power of two, in a form that rounds as it does.
func (a Int) leadingBits() (leading uint64, exponent int) {
	magnitude := a.Abs()
	exponent = bits.Len64(uint64(magnitude.High))
	leading = uint64(magnitude.High)<<(64-exponent) | magnitude.Low>>exponent
	if magnitude.Low<<(64-exponent) != 0 {
		leading |= 1 // breaks what would look like a tie
	}
	return leading, exponent
}

// FitsDecimal reports whether a has at most MaxDigits digits.
func (a Int) FitsDecimal() bool { return a != Min && a.Abs().Less(Pow10(MaxDigits)) }

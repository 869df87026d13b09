package numeric

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/release"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var rounding = []kernel.Definition{
	kernel.Define("round", kernel.Args(kernel.Any), bindRounding(Round, HalfAway)),
	kernel.Define("floor", kernel.Args(kernel.Any), bindRounding(math.Floor, down)),
	kernel.Define("ceil ceiling", kernel.Args(kernel.Any), bindRounding(math.Ceil, up)),
	kernel.Define("trunc", kernel.Args(kernel.Any), bindRounding(math.Trunc, towardZero)),
	kernel.Define("round trunc", kernel.Args(kernel.Any, column.Integer), bindRoundingToDigits),
}

// Direction says whether a quotient with this remainder, which is not zero, grows in magnitude.
type Direction func(rest, divisor wide.Int) bool

// HalfAway is the direction of round and of casts.
func HalfAway(rest, divisor wide.Int) bool { return !rest.Abs().Less(divisor.Rsh(1)) }

func down(rest, _ wide.Int) bool    { return rest.Negative() }
func up(rest, _ wide.Int) bool      { return !rest.Negative() }
func towardZero(_, _ wide.Int) bool { return false }

// DropDigits divides by a power of ten, and rounds in a direction.
func DropDigits(n wide.Int, digits int, grows Direction) wide.Int {
	divisor := wide.Pow10(digits)
	quotient, rest := n.QuoRem(divisor)
	if rest != (wide.Int{}) && grows(rest, divisor) {
		quotient, _ = quotient.Add(wide.Of(rest.High>>63 | 1))
	}
	return quotient
}

//go:noinline
func bindRounding(float func(float64) float64, grows Direction) kernel.Binding {
	return func(s *kernel.Signature) kernel.Overload {
		if s.Result.Floating() {
			return floatFunc(float)
		}
		if s.Name == "round" {
			return roundHalfAway(s)
		}
		return roundInDirection(s, grows)
	}
}

// Round is math.Round without a branch. It adds the greatest double below a half.
func Round(x float64) float64 { return math.Trunc(x + math.Copysign(0.5-0x1p-54, x)) }

// roundInDirection is roundExactly with a plain loop for decimals of up to 18 digits. The direction must depend on the sign alone.
func roundInDirection(s *kernel.Signature, grows Direction) kernel.Overload {
	unit := wide.Pow10(s.Args[0].Scale - s.Result.Scale)
	excess := func(sign int64) int64 { return sign * int64(unit.Low-1) * column.BoolWord(grows(wide.Of(sign), unit)) }
	return roundWords(s, roundExactly(s, grows), func(digits int) Rounder {
		return Rounder{RounderOf(digits).unit, excess(1), excess(-1)}
	})
}

// roundExactly rounds to the scale of the result.
func roundExactly(s *kernel.Signature, grows Direction) kernel.Overload {
	from, to := s.Args[0], s.Result
	return kernel.OnlyIf(kernel.IsExact(from) && kernel.IsExact(to) && to.Scale <= from.Scale, kernel.Total(func(c *kernel.Call, i int) int64 {
		return DropDigits(wide.Read(from, c.Word(0, i)), from.Scale-to.Scale, grows).Word(to, c.Heap)
	}))
}

// bindRoundingToDigits serves round, and trunc of exact numbers.
func bindRoundingToDigits(s *kernel.Signature) kernel.Overload {
	if s.Literals[1] == nil {
		return kernel.Overload{}
	}
	digits := int(s.Literals[1].Word)
	switch {
	case s.Result.Floating():
		return kernel.OnlyIf(s.Name == "round", roundFloat(s.Result, digits))
	case digits < 0:
		return kernel.Overload{}
	case s.Name == "trunc":
		from, to := s.Args[0], s.Result
		return kernel.OnlyIf(kernel.IsExact(from) && to.Scale >= min(digits, from.Scale), kernel.Total(func(c *kernel.Call, i int) int64 {
			kept := min(digits, from.Scale)
			n, _ := DropDigits(wide.Read(from, c.Word(0, i)), from.Scale-kept, towardZero).Mul(wide.Pow10(to.Scale - kept))
			return n.Word(to, c.Heap)
		}))
	}
	return roundHalfAway(s)
}

func roundFloat(t *column.Type, digits int) kernel.Overload {
	const exactPowersOfTen = 22
	unit := math.Pow10(max(digits, -digits))
	o := floatFunc(func(x float64) float64 {
		scaled := float64(x * unit)
		lost := math.FMA(x, unit, -scaled)
		if digits < 0 {
			scaled = x / unit
			lost = math.FMA(-scaled, unit, x)
		}
		whole := Round(scaled)
		if math.Abs(whole-scaled) == 0.5 && !release.First() && lost != 0 && (lost < 0) != (x < 0) {
			whole = math.Trunc(scaled) // only the scaling made it a tie
		}
		result := whole / unit
		if digits < 0 {
			result = whole * unit
		}
		switch {
		case !IsFinite(result) && digits < 0 && release.First():
			return 0
		case !IsFinite(result):
			return x
		}
		return result
	})
	o.Kernel, o.Cost = rounded(t, o.Kernel), 8
	return kernel.OnlyIf(max(digits, -digits) <= exactPowersOfTen, o)
}

func roundHalfAway(s *kernel.Signature) kernel.Overload {
	return roundWords(s, roundExactly(s, HalfAway), RounderOf)
}

// roundWords replaces the kernel of an overload where its numbers fit a word.
//
//go:noinline
func roundWords(s *kernel.Signature, o kernel.Overload, rounderOf func(digits int) Rounder) kernel.Overload {
	from, to := s.Args[0], s.Result
	if o.Kernel == nil || from.Boxed() || to.Boxed() || from.Scale == to.Scale {
		return o
	}
	rounder := rounderOf(from.Scale - to.Scale)
	o.Cost, o.Kernel = 2, func(c *kernel.Call) { rounder.Round(c.Out, c.Args[0].Words) }
	return o
}

// Rounder drops the last digits of numbers up to 2^62.
type Rounder struct {
	unit Reciprocal
	// These are added to a positive and to a negative number, before it is cut toward zero.
	positive, negative int64
}

// RounderOf returns the Rounder that drops from 1 to 18 digits, and rounds half away from zero.
func RounderOf(digits int) Rounder {
	unit := wide.Pow10(digits).Low
	return Rounder{ReciprocalOf(unit), int64(unit / 2), -int64(unit / 2)}
}

// Round writes the numbers without their last digits to out.
func (r Rounder) Round(out, numbers []int64) {
	for i, n := range numbers[:len(out)] {
		out[i] = r.unit.Divide(n + r.positive + (r.negative-r.positive)&(n>>63))
	}
}

package scalar

import (
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

var rounding = []definition{
	{"round", of(anyType), bindRounding(math.Round, halfAway)},
	{"floor", of(anyType), bindRounding(math.Floor, down)},
	{"ceil ceiling", of(anyType), bindRounding(math.Ceil, up)},
	{"trunc", of(anyType), bindRounding(math.Trunc, towardZero)},
	{"round trunc", of(anyType, column.Integer), bindRoundingToDigits},
}

// direction says whether a quotient with this remainder, which is not zero, grows in magnitude.
type direction func(rest, divisor wide.Int) bool

func halfAway(rest, divisor wide.Int) bool { return !rest.Abs().Less(divisor.Rsh(1)) }
func down(rest, _ wide.Int) bool           { return rest.Negative() }
func up(rest, _ wide.Int) bool             { return !rest.Negative() }
func towardZero(_, _ wide.Int) bool        { return false }

func dropDigits(n wide.Int, digits int, grows direction) wide.Int {
	divisor := wide.Pow10(digits)
	quotient, rest := n.QuoRem(divisor)
	if rest != (wide.Int{}) && grows(rest, divisor) {
		quotient, _ = quotient.Add(wide.Of(rest.High>>63 | 1))
	}
	return quotient
}

//go:noinline
func bindRounding(float func(float64) float64, grows direction) binding {
	return func(s *Signature) Overload {
		if s.Result.Floating() {
			return floatFunc(float)
		}
		return roundExactly(s, grows)
	}
}

// roundExactly rounds to the scale of the result.
func roundExactly(s *Signature, grows direction) Overload {
	from, to := s.Args[0], s.Result
	return onlyIf(isExact(from) && isExact(to) && to.Scale <= from.Scale, total(func(c *Call, i int) int64 {
		return dropDigits(wide.Read(from, c.word(0, i)), from.Scale-to.Scale, grows).Word(to, c.Heap)
	}))
}

// bindRoundingToDigits serves round, and trunc of exact numbers.
func bindRoundingToDigits(s *Signature) Overload {
	if s.Literals[1] == nil {
		return Overload{}
	}
	digits := int(s.Literals[1].Word)
	switch {
	case s.Result.Floating():
		return onlyIf(s.Name == "round", roundFloat(s.Result, digits))
	case digits < 0:
		return Overload{}
	case s.Name == "trunc":
		from, to := s.Args[0], s.Result
		return onlyIf(isExact(from) && to.Scale >= min(digits, from.Scale), total(func(c *Call, i int) int64 {
			kept := min(digits, from.Scale)
			n, _ := dropDigits(wide.Read(from, c.word(0, i)), from.Scale-kept, towardZero).Mul(wide.Pow10(to.Scale - kept))
			return n.Word(to, c.Heap)
		}))
	}
	return roundExactly(s, halfAway)
}

func roundFloat(t *column.Type, digits int) Overload {
	const exactPowersOfTen = 22
	unit := math.Pow10(max(digits, -digits))
	o := floatFunc(func(x float64) float64 {
		scaled := x * unit
		lost := math.FMA(x, unit, -scaled)
		if digits < 0 {
			scaled = x / unit
			lost = math.FMA(-scaled, unit, x)
		}
		whole := math.Round(scaled)
		if math.Abs(whole-scaled) == 0.5 && !firstRelease.Load() && lost != 0 && lost < 0 != (x < 0) {
			whole = math.Trunc(scaled) // only the scaling made it a tie
		}
		result := whole / unit
		if digits < 0 {
			result = whole * unit
		}
		switch {
		case !isFinite(result) && digits < 0 && firstRelease.Load():
			return 0
		case !isFinite(result):
			return x
		}
		return result
	})
	o.Kernel = rounded(t, o.Kernel)
	return onlyIf(max(digits, -digits) <= exactPowersOfTen, o)
}

package cast

import (
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/kernel"
	"github.com/quiver-duckdb/quiver/internal/exec/scalar/numeric"
	"github.com/quiver-duckdb/quiver/internal/exec/wide"
)

// DuckDB reads the digits of a numeral into an integer before it looks at the exponent. So it refuses
// some numerals whose value would fit, and cuts others short, and this file does the same.

// numeral is a number in decimal notation.
type numeral struct {
	// sign is 1 or -1.
	sign int64
	// whole and fraction are the digits around the point. The first has no leading zeros.
	whole, fraction string
	exponent        int
}

// parseExact reads an integer or a DECIMAL. The caller checks that it is within the limits.
func parseExact(c *kernel.Call, text string, to *column.Type, limits numeric.Bounds) (wide.Int, bool) {
	if n, short := parseShort(text); short && to.Scale == 0 {
		return wide.Of(n), true
	}
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	if to.ID != column.Decimal && len(text) > 2 && text[0] == '0' {
		switch text[1] {
		case 'x', 'X':
			return parseInBase(c, text[2:], 16)
		case 'b', 'B':
			return parseInBase(c, text[2:], 2)
		}
	}
	if strings.HasPrefix(text, "-") && !limits.Min.Negative() && strings.Trim(text[1:], "0") != "" {
		return wide.Int{}, false
	}
	n, ok := parseNumeral(c, text)
	switch {
	case !ok:
		return wide.Int{}, false
	case to.ID == column.Decimal:
		return n.decimal(to, limits)
	case to.ID == column.HugeInt:
		return n.hugeInt()
	case to.ID == column.UBigInt:
		return n.integer(limits)
	}
	return n.integer(bigIntLimits)
}

var (
	bigIntLimits   = numeric.BoundsOf(column.Of(column.BigInt))
	exponentLimits = numeric.BoundsOf(column.Of(column.SmallInt))
)

// parseShort reads a numeral that is only digits, and too few to overflow.
func parseShort(text string) (n int64, short bool) {
	if text == "" || len(text) > wordDigits {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int64(digit)
	}
	return n, true
}

func parseInBase(c *kernel.Call, text string, base int64) (wide.Int, bool) {
	digits, ok := withoutSeparators(c, text, base)
	if !ok {
		return wide.Int{}, false
	}
	return appendDigits(wide.Int{}, digits, base, 1)
}

// appendDigits returns n with further digits, each counted with a sign, and whether they are digits and fit.
func appendDigits(n wide.Int, digits string, base, sign int64) (wide.Int, bool) {
	for i := range len(digits) {
		digit := digitValue(digits[i])
		shifted, shiftFits := n.Mul(wide.Of(base))
		sum, sumFits := shifted.Add(wide.Of(sign * digit))
		if digit >= base || !shiftFits || !sumFits {
			return n, false
		}
		n = sum
	}
	return n, true
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && text[end]-'0' < 10 {
		end++
	}
	return text[:end], text[end:]
}

func parseNumeral(c *kernel.Call, text string) (numeral, bool) {
	for text != "" && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	text, ok := withoutSeparators(c, text, 10)
	text, negative := cutSign(text)
	whole, rest := cutDigits(text)
	n := numeral{sign: 1 - 2*column.BoolWord(negative), whole: strings.TrimLeft(whole, "0")}
	if strings.HasPrefix(rest, ".") {
		n.fraction, rest = cutDigits(rest[1:])
	}
	if rest != "" {
		digits, negative := cutSign(strings.TrimSuffix(rest[1:], "."))
		exponent, valid := appendDigits(wide.Int{}, digits, 10, 1-2*column.BoolWord(negative))
		n.exponent = int(exponent.Low)
		ok = ok && valid && digits != "" && exponentLimits.Hold(exponent) && (rest[0] == 'e' || rest[0] == 'E')
	}
	return n, ok && len(whole)+len(n.fraction) > 0
}

// digit returns a digit, counted from the first of the whole part. Those outside the numeral are 0.
func (n numeral) digit(position int) int64 {
	switch {
	case position < 0 || position >= len(n.whole)+len(n.fraction):
		return 0
	case position < len(n.whole):
		return int64(n.whole[position] - '0')
	}
	return int64(n.fraction[position-len(n.whole)] - '0')
}

// truncated returns the integer that ends so many places after the point.
func (n numeral) truncated(places int) (wide.Int, bool) {
	whole := n.whole[:max(len(n.whole)+min(places, 0), 0)]
	fraction := n.fraction[:min(max(places, 0), len(n.fraction))]
	value, wholeFits := appendDigits(wide.Int{}, whole, 10, n.sign)
	value, fractionFits := appendDigits(value, fraction, 10, n.sign)
	zeros := places - len(n.fraction)
	switch {
	case !wholeFits || !fractionFits:
		return value, false
	case zeros <= 0 || value == wide.Int{}:
		return value, true
	case zeros > wide.MaxDigits:
		return value, false
	}
	return value.Mul(wide.Pow10(zeros))
}

// rounded is truncated, but rounds half away from zero.
func (n numeral) rounded(places int) (wide.Int, bool) {
	value, fits := n.truncated(places)
	if fits && n.digit(len(n.whole)+places) >= 5 {
		return value.Add(wide.Of(n.sign))
	}
	return value, fits
}

// integer takes the limits of the word into which DuckDB reads the whole part, and the fraction.
func (n numeral) integer(word numeric.Bounds) (wide.Int, bool) {
	if n.exponent == 0 {
		return n.rounded(0)
	}
	if whole, fits := n.truncated(0); !fits || !word.Hold(whole) {
		return whole, false
	}
	var fraction wide.Int
	for i := range len(n.fraction) {
		fraction, _ = appendDigits(fraction, n.fraction[i:i+1], 10, 1)
		if !word.Hold(fraction) {
			n.fraction = n.fraction[:i]
			break
		}
	}
	return n.rounded(n.exponent)
}

func (n numeral) hugeInt() (wide.Int, bool) {
	_, wholeFits := n.truncated(0)
	fraction, fractionFits := appendDigits(wide.Int{}, n.fraction, 10, 1)
	switch {
	case !wholeFits || !fractionFits && n.exponent >= 0:
		return wide.Int{}, false
	case n.exponent > 0 && fraction != wide.Int{} && len(n.fraction)-n.exponent > wide.MaxDigits:
		return wide.Int{}, false
	}
	return n.rounded(n.exponent)
}

// storedDigits is the most digits of the decimals that have each layout.
var storedDigits = map[column.Layout]int{column.LayoutInt16: 4, column.LayoutInt32: 9, column.LayoutInt64: 18, column.LayoutInt128: 38}

func (n numeral) decimal(to *column.Type, limits numeric.Bounds) (wide.Int, bool) {
	spare := to.Width - to.Scale - len(n.whole)
	if spare < 0 {
		return wide.Int{}, false
	}
	if n.exponent == 0 {
		return n.rounded(to.Scale)
	}
	n.fraction = n.fraction[:min(len(n.fraction), storedDigits[to.Layout]-len(n.whole))]
	// The exponent first uses up the digits beyond the scale. Each zero after those counts as a whole digit.
	zeros := n.exponent - max(len(n.fraction)-to.Scale, 0)
	value, fits := n.rounded(to.Scale + n.exponent)
	return value, fits && limits.Hold(value) && (zeros <= spare || value == wide.Int{})
}

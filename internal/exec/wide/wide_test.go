package wide_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quiver-duckdb/quiver/internal/exec/wide"
	_ "github.com/quiver-duckdb/quiver/internal/testkit/seeded"
)

var numbers = rapid.Custom(func(t *rapid.T) wide.Int {
	n := wide.Int{Low: rapid.Uint64().Draw(t, "low"), High: rapid.Int64().Draw(t, "high")}
	return rapid.SampledFrom([]wide.Int{
		n, n.Rsh(rapid.UintRange(0, 127).Draw(t, "shift")), wide.Of(n.High), wide.Min, wide.Of(-1), {Low: math.MaxUint64, High: math.MaxInt64},
	}).Draw(t, "form")
})

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
			checked := func(want *big.Int, operation func(wide.Int) (wide.Int, bool)) {
				got, fits := operation(b)
				require.Equal(t, want.BitLen() < 128 || want.Cmp(wide.Min.Big()) == 0, fits)
				require.True(t, !fits || want.Cmp(got.Big()) == 0)
			}
			checked(new(big.Int).Add(a.Big(), b.Big()), a.Add)
			checked(new(big.Int).Sub(a.Big(), b.Big()), a.Sub)
			checked(new(big.Int).Mul(a.Big(), b.Big()), a.Mul)
			require.Equal(t, a.Big().Cmp(b.Big()), a.Cmp(b))
			require.Equal(t, a.Cmp(b) < 0, a.Less(b))
			nearest, _ := a.Big().Float64()
			require.Equal(t, math.Float64bits(nearest), math.Float64bits(a.Float()))
			if b != (wide.Int{}) && (a != wide.Min || b != wide.Of(-1)) {
				wantQuotient, wantRest := new(big.Int).QuoRem(a.Big(), b.Big(), new(big.Int))
				quotient, rest := a.QuoRem(b)
				require.Equal(t, wantQuotient.String()+" "+wantRest.String(), quotient.String()+" "+rest.String())
			}
		}
	})
}

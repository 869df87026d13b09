package tuning_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quiver-duckdb/quiver/internal/base/tuning"
)

func TestDrawnThresholdsAreInRangeAndReplay(t *testing.T) {
	for seed := range uint64(200) {
		parsed, err := tuning.Parse(fmt.Sprintf(`{"Seed": %d}`, seed))
		require.NoError(t, err)
		require.Equal(t, tuning.Draw(seed), parsed)
	}
}

func TestParseKeepsDefaultsAndRefusesUnknownNames(t *testing.T) {
	parsed, err := tuning.Parse(`{}`)
	require.NoError(t, err)
	require.Equal(t, tuning.Default(), parsed)

	_, err = tuning.Parse(`{"Join": {"Typo": 1}}`)
	require.ErrorContains(t, err, "Typo")
}

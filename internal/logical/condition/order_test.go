package condition

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFallibleConditionWaitsForAllOthers(t *testing.T) {
	risks := map[string]Risk{"safe": Safe, "cast": Fallible, "sum": Fallible, "random": Volatile}
	order := func(conditions ...string) []Check[string] {
		return InSafeOrder(conditions, func(name string) Risk { return risks[name] })
	}
	assert.Equal(t, []Check[string]{{"safe", false}, {"cast", false}}, order("cast", "safe"))
	assert.Equal(t, []Check[string]{{"cast", true}, {"sum", false}, {"cast", false}}, order("cast", "sum"))
	assert.Equal(t, []Check[string]{{"cast", true}, {"random", false}, {"cast", false}}, order("random", "cast"))
}

package tuning

import (
	"fmt"
	"reflect"
	"slices"
)

// Choice overrides a decision that a run otherwise makes from what it measures.
type Choice int

// The choices.
const (
	Adaptive Choice = iota
	Always
	Never
)

var (
	choiceType  = reflect.TypeFor[Choice]()
	choiceNames = []string{Adaptive: "adaptive", Always: "always", Never: "never"}
)

// Decide returns the decision, given the one that the run's measurements suggest.
func (c Choice) Decide(measured bool) bool { return c == Always || c == Adaptive && measured }

func (c Choice) String() string { return choiceNames[c] }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Choice) UnmarshalText(text []byte) error {
	at := slices.Index(choiceNames, string(text))
	if at < 0 {
		return fmt.Errorf("a choice is one of %q, not %q", choiceNames, text)
	}
	*c = Choice(at)
	return nil
}

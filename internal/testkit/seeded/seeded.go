// Package seeded makes the property tests of a package that imports it draw the same cases in every run.
// -rapid.seed draws others, as `make fuzz` does.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flags
)

func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// Package tuning holds every threshold at which an operator changes its method.
//
// No threshold can change a result, so tests draw them from a seed and reach each fast path on small
// data. A threshold is an exported field of type int, int64 or Choice in one of the groups of
// Thresholds. A number has the tag `tuning:"default,least,most"`, and must work at every value in
// that range.
package tuning

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
)

// Thresholds is the tuning of one run. It does not change once the run has begun.
type Thresholds struct {
	Work       Work
	Index      Index
	Join       Join
	Recursion  Recursion
	Rewrite    Rewrite
	Expression Expression
	Plan       Plan
}

// Default returns the thresholds that users get. All callers share the value.
var Default = sync.OnceValue(func() *Thresholds {
	thresholds := new(Thresholds)
	for _, f := range thresholds.fields() {
		f.value.SetInt(f.standard)
	}
	return thresholds
})

// Draw returns random thresholds that depend only on the seed. A number keeps its default one time in four.
func Draw(seed uint64) *Thresholds {
	random := rand.New(rand.NewPCG(seed, 0))
	thresholds := *Default()
	for _, f := range thresholds.fields() {
		switch {
		case f.value.Type() == choiceType:
			f.value.SetInt(random.Int64N(f.most + 1))
		case random.IntN(4) > 0:
			// Logarithmic, with the low end favoured, since test data is small.
			spread := math.Pow(float64(f.most-f.least+2), random.Float64()*random.Float64())
			f.value.SetInt(min(f.least+int64(spread)-1, f.most))
		}
	}
	return &thresholds
}

// Parse reads a JSON object such as {"Seed": 7, "Recursion": {"Parallel": "always"}}. Thresholds that
// it does not name are those of Draw if it has a seed, and otherwise the defaults.
func Parse(text string) (*Thresholds, error) {
	var given struct {
		Seed *uint64
		Thresholds
	}
	decode := func() error {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		return decoder.Decode(&given)
	}
	given.Thresholds = *Default()
	err := decode()
	if err == nil && given.Seed != nil {
		given.Thresholds = *Draw(*given.Seed)
		err = decode()
	}
	if err != nil {
		return nil, err
	}
	for _, f := range given.fields() {
		if value := f.value.Int(); value < f.least || value > f.most {
			return nil, fmt.Errorf("%s must be from %d to %d", f.name, f.least, f.most)
		}
	}
	return &given.Thresholds, nil
}

// field is one threshold, with what its tag says.
type field struct {
	name                  string
	value                 reflect.Value
	standard, least, most int64
}

func (t *Thresholds) fields() []field {
	var fields []field
	for _, group := range reflect.ValueOf(t).Elem().Fields() {
		for declared, value := range group.Fields() {
			f := field{name: declared.Name, value: value, most: int64(Never)}
			if declared.Type != choiceType {
				if _, err := fmt.Sscanf(declared.Tag.Get("tuning"), "%d,%d,%d", &f.standard, &f.least, &f.most); err != nil {
					panic(fmt.Sprintf("the tag of threshold %s: %v", f.name, err))
				}
			}
			fields = append(fields, f)
		}
	}
	return fields
}

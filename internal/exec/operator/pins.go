package operator

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/exec/pin"
)

// Pin returns the pin behind an input, or nil if that was fed.
func (inputs Inputs) Pin(input int) *pin.Input {
	if inputs.Pins == nil {
		return nil
	}
	return inputs.Pins[input]
}

// ExplainPin says which of the indexes that a plan may use a pin has already. It ignores their variants.
func ExplainPin(p *pin.Pin, usable []pin.Key) Note {
	note := Note{Text: fmt.Sprintf("reads the pin %s in place, %d rows", p.Name, p.Rows())}
	existing, _ := p.Usage()
	for _, key := range usable {
		name := p.Describe(key)
		text := "builds " + name + " when it needs it, and keeps it"
		if slices.ContainsFunc(existing, func(other pin.Key) bool { return p.Describe(other) == name }) {
			text = "reuses " + name
		}
		if !slices.ContainsFunc(note.Below, func(line Note) bool { return line.Text == text }) {
			note.Below = append(note.Below, Note{Text: text})
		}
	}
	return note
}

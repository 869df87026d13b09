package wcojop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/wcojop/internal/pinscan"
)

// PinScan makes an input of a join from the columns of a pin.
type PinScan = pinscan.Scan

// OverPins is a Query some of whose inputs are pins. It implements operator.Plan.
type OverPins struct {
	*Query
	// Scans has nil for an input that is fed.
	Scans []*PinScan
}

// Start implements operator.Plan.
func (p OverPins) Start(run *work.Run, inputs operator.Inputs) (operator.Result, error) {
	narrowed := *p.Query
	err := fault.Catch(func() { narrowed.Atoms, inputs = pinscan.Narrow(run, p.Atoms, p.Scans, inputs) })
	if err != nil {
		return nil, err
	}
	return narrowed.Start(run, inputs)
}

// Project implements operator.Projector.
func (p OverPins) Project(columns []int) operator.Plan {
	if narrow, saves := p.Query.Project(columns).(*Query); saves {
		return OverPins{narrow, p.Scans}
	}
	return nil
}

// ExplainPins says which indexes the join can use of each pin. Pins has one, or nil, for each input.
func (p OverPins) ExplainPins(pins []*pin.Input) (notes []operator.Note) {
	var distinct []*pin.Pin
	usable := map[*pin.Pin][]pin.Key{}
	for input, in := range pins {
		if in == nil {
			continue
		}
		if !slices.Contains(distinct, in.Pin) {
			distinct = append(distinct, in.Pin)
		}
		usable[in.Pin] = append(usable[in.Pin], p.usableIndexes(input, in)...)
	}
	for _, each := range distinct {
		notes = append(notes, operator.ExplainPin(each, usable[each]))
	}
	return notes
}

// usableIndexes returns the index that a filter needs, and those that the pin has on the input's keys. Which
// others the join builds depends on the data.
func (p OverPins) usableIndexes(input int, in *pin.Input) (usable []pin.Key) {
	scan := p.Scans[input]
	if scan.Condition != nil {
		if restrictions := pin.Restrictions(scan.Condition); len(restrictions) > 0 {
			return []pin.Key{{Kind: pin.KeyIndex, Columns: []int{in.Columns[restrictions[0].Column]}}}
		}
	}
	stored := scan.Stored(in)
	joined := stored.Pick(p.Keys(input)).Columns
	existing, _ := in.Usage()
	return slices.DeleteFunc(existing, func(key pin.Key) bool {
		if key.Kind == pin.KeyIndex {
			return len(key.Columns) > 1 || !slices.Contains(joined, key.Columns[0]) || !p.mayLookUp()
		}
		isOther := func(col int) bool { return !slices.Contains(stored.Columns, col) }
		return key.Kind == pin.RangeIndex || scan.Condition != nil || slices.ContainsFunc(key.Columns, isOther)
	})
}

// mayLookUp reports whether one atom may have fewer rows than another.
func (p OverPins) mayLookUp() bool { return len(p.Scans) > 1 || p.Scans[0].Condition != nil }

// Package pinscan makes the inputs of a join from pins, and reads as little of them as it can.
//
// It starts from the atoms that have few rows: small inputs, and pins whose filter names the values of a
// column. A row of another atom can only join if it agrees with one of those in the variables that they
// share, so the pin's index finds all rows that count. That atom may then have few rows itself, and so on.
// The join runs on what is left, in time that follows those rows and not the size of the pin.
package pinscan

import (
	"fmt"
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/work"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/exec/pin"
	"github.com/quiver-duckdb/quiver/wcojop/internal/query"
)

type narrower struct {
	run   *work.Run
	given operator.Inputs
	scans []*Scan
	// An atom is pending while its Input is still a pin.
	atoms   []query.Atom
	pending []int
	result  operator.Inputs
	// tried holds the lookups that found too many rows.
	tried map[lookup]bool
}

// lookup finds the rows of one atom by the values of another, each in one of its columns.
type lookup struct{ target, targetColumn, source, sourceColumn int }

// Narrow adds to the inputs the tables that stand for pins, and returns atoms that read those. Scans has nil for
// an input that was fed. The result's Pins are set where a table has all the rows of one.
func Narrow(run *work.Run, atoms []query.Atom, scans []*Scan, given operator.Inputs) ([]query.Atom, operator.Inputs) {
	n := &narrower{run: run, given: given, scans: scans, atoms: slices.Clone(atoms), tried: map[lookup]bool{}}
	n.result = operator.Inputs{Tables: slices.Clone(given.Tables), Pins: make([]*pin.Input, len(given.Tables)), Dictionary: given.Dictionary}
	for number, atom := range atoms {
		if scans[atom.Input] != nil {
			n.pending = append(n.pending, number)
		}
	}
	for input, scan := range scans {
		if scan != nil && scan.Condition != nil {
			n.lookUpConstants(input)
		}
	}
	for len(n.pending) > 0 {
		if next, found := n.cheapestLookup(); found {
			n.lookUp(next)
		} else {
			n.readWhole(n.mostPromising())
		}
	}
	return n.atoms, n.result
}

func (n *narrower) pendingOf(input int) []int {
	return slices.DeleteFunc(slices.Clone(n.pending), func(atom int) bool { return n.atoms[atom].Input != input })
}

// settle gives some pending atoms their table.
func (n *narrower) settle(atoms []int, table *column.Table, whole *pin.Input) {
	for _, atom := range atoms {
		n.atoms[atom].Input = len(n.result.Tables)
	}
	n.pending = slices.DeleteFunc(n.pending, func(atom int) bool { return slices.Contains(atoms, atom) })
	n.result.Tables, n.result.Pins = append(n.result.Tables, table), append(n.result.Pins, whole)
}

// settleAmong gives some atoms of one input what a lookup has found.
func (n *narrower) settleAmong(atoms []int, rows []int32) {
	first := n.atoms[atoms[0]]
	in := n.given.Pins[first.Input]
	if n.run.Profile != nil {
		n.run.Profile.Add(work.Measurement{Kind: "lookup", Name: first.Name, Rows: int64(len(rows)), Detail: fmt.Sprintf("of %d rows in the pin %s", in.Rows(), in.Name)})
	}
	n.settle(atoms, n.scans[first.Input].among(n.run, in, rows), nil)
}

func (n *narrower) lookUpConstants(input int) {
	if rows, few := n.given.Pins[input].Candidates(n.run, n.given.Dictionary, n.scans[input].Condition); few {
		n.settleAmong(n.pendingOf(input), rows)
	}
}

// cheapestLookup returns the one with the fewest values to look up, if any has few.
func (n *narrower) cheapestLookup() (cheapest lookup, found bool) {
	fewest := column.MaxRows
	for _, target := range n.pending {
		for _, candidate := range n.lookupsOf(target) {
			values := n.result.Tables[n.atoms[candidate.source].Input].Rows
			if values < fewest && values <= n.given.Pins[n.atoms[target].Input].FewRows(n.run) && !n.tried[candidate] {
				cheapest, fewest, found = candidate, values, true
			}
		}
	}
	return cheapest, found
}

// lookupsOf returns those whose source is settled. Only an atom that every row of the join must match can be one.
func (n *narrower) lookupsOf(target int) (lookups []lookup) {
	input := n.atoms[target].Input
	stored := n.scans[input].Stored(n.given.Pins[input])
	for _, own := range n.atoms[target].Terms {
		for source, atom := range n.atoms {
			at := slices.IndexFunc(atom.Terms, func(t query.Term) bool { return t.Variable == own.Variable })
			if at >= 0 && stored.Columns[own.Column] != pin.None && atom.Role.Required() && !slices.Contains(n.pending, source) {
				lookups = append(lookups, lookup{target, own.Column, source, atom.Terms[at].Column})
			}
		}
	}
	return lookups
}

func (n *narrower) lookUp(l lookup) {
	input, values := n.atoms[l.target].Input, n.result.Tables[n.atoms[l.source].Input].Columns[l.sourceColumn]
	stored := n.scans[input].Stored(n.given.Pins[input])
	rows, few := stored.Lookup(n.run, n.given.Dictionary, stored.Columns[l.targetColumn], values)
	if few {
		n.settleAmong([]int{l.target}, rows)
	} else {
		n.tried[l] = true
	}
}

// mostPromising returns the pending input that is likeliest to leave few rows: the smallest, where a filter
// is taken to leave a small part.
func (n *narrower) mostPromising() int {
	size := func(atom int) int {
		input := n.atoms[atom].Input
		if n.scans[input].Condition != nil {
			return n.given.Pins[input].FewRows(n.run)
		}
		return n.given.Pins[input].Rows()
	}
	return n.atoms[slices.MinFunc(n.pending, func(a, b int) int { return size(a) - size(b) })].Input
}

// readWhole gives all pending atoms of an input one table, so that they can share their indexes.
func (n *narrower) readWhole(input int) {
	in, scan := n.given.Pins[input], n.scans[input]
	var whole *pin.Input
	if scan.Condition == nil {
		whole = scan.Stored(in)
	}
	n.settle(n.pendingOf(input), scan.whole(n.run, in), whole)
}

package rcteop

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// multiway is a cyclic join of invariant relations, whose tries are built when the first row comes.
type multiway struct {
	*algebra.Multiway
	inv   *invocation
	query wcojop.Query
	// sources and inputs have an element for each input of the query.
	sources []*relation
	inputs  []*column.Table
	// outputs has the column of each output of the query.
	outputs  []int
	prepared *wcojop.Prepared
}

func (inv *invocation) multiwayStep(n *algebra.Multiway, wanted algebra.Set) step {
	m := &multiway{Multiway: n, inv: inv}
	for _, col := range n.Variables {
		m.query.Variables = append(m.query.Variables, inv.plan.Columns[col].Name)
	}
	for _, atom := range n.Atoms {
		m.addAtom(atom, wanted)
	}
	kept := wanted.Within(n.Input.Outputs())
	return step{prepare: m.prepare, open: func(w *worker, next stage) stage { return m.open(w, next, kept) }}
}

// addAtom gives the atoms that scan one relation the same input, so that they share their tries.
func (m *multiway) addAtom(atom algebra.Atom, wanted algebra.Set) {
	source, columns := m.inv.stored(atom.Node, algebra.Needs(m.Multiway, atom.Node, wanted))
	input := slices.Index(m.sources, source)
	if input < 0 {
		input = len(m.sources)
		types := slices.Repeat([]*column.Type{column.Of(column.Null)}, len(columns))
		m.sources, m.inputs = append(m.sources, source), append(m.inputs, &column.Table{Types: types})
	}
	for position, col := range columns {
		if col != algebra.None {
			m.inputs[input].Types[position] = m.inv.plan.Columns[col].Type
		}
		if wanted.Has(col) {
			m.query.Outputs = append(m.query.Outputs, wcojop.Output{Atom: len(m.query.Atoms), Column: position})
			m.outputs = append(m.outputs, col)
		}
	}
	added := wcojop.Atom{Input: input}
	for _, term := range atom.Terms {
		added.Terms = append(added.Terms, wcojop.Term{Column: slices.Index(columns, term.Column), Variable: term.Variable})
	}
	m.query.Atoms = append(m.query.Atoms, added)
}

func (m *multiway) prepare() {
	if m.prepared != nil {
		return
	}
	for i, source := range m.sources {
		m.inputs[i].Batch = *source.rows()
	}
	var given []int
	for _, term := range m.Given {
		given = append(given, term.Variable)
	}
	var err error
	m.prepared, err = m.query.Prepare(m.inv.run, m.inputs, m.inv.dictionary, given)
	fault.Check(err)
	m.inv.worker(0).counters[invariantBuilds]++
}

func (m *multiway) open(w *worker, next stage, kept algebra.Set) stage {
	prober, left := m.prepared.NewProber(), w.newCarrier(kept)
	values := column.Batch{Columns: make([]column.Vector, len(m.Given))}
	return stageFunc(func() {
		for i, term := range m.Given {
			values.Columns[i] = w.frame.Columns[term.Column]
		}
		values.Rows = w.frame.Rows
		w.counters[multiwayProbes] += int64(values.Rows)
		left.save()
		prober.Probe(values)
		for matches, rows := prober.Next(); matches != nil; matches, rows = prober.Next() {
			left.gather(rows)
			for i, col := range m.outputs {
				w.frame.Columns[col] = matches.Columns[i]
			}
			next.push()
		}
	})
}

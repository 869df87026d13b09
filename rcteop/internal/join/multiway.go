package join

import (
	"slices"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/operator"
	"github.com/quiver-duckdb/quiver/internal/logical/algebra"
	"github.com/quiver-duckdb/quiver/rcteop/internal/index"
	"github.com/quiver-duckdb/quiver/rcteop/internal/pipeline"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// multiway is a cyclic join of invariant relations, whose tries are built when the first row comes.
type multiway struct {
	*algebra.Multiway
	exec  *pipeline.Executor
	query wcojop.Query
	// sources and inputs have an element for each input of the query.
	sources []*pipeline.Relation
	inputs  []*column.Table
	// outputs has the column of each output of the query, and kept the left columns that are wanted.
	outputs, kept []int
	prepared      *wcojop.Prepared
}

// NewMultiway returns the operator of a cyclic join, given the rows of each of its atoms.
func NewMultiway(exec *pipeline.Executor, n *algebra.Multiway, wanted algebra.Set, atoms []index.Side) pipeline.Operator {
	m := &multiway{Multiway: n, exec: exec, kept: wanted.Within(n.Input.Outputs())}
	for _, col := range n.Variables {
		m.query.Variables = append(m.query.Variables, exec.Plan.Columns[col].Name)
	}
	for i, atom := range n.Atoms {
		m.addAtom(atom, atoms[i], wanted)
	}
	for _, condition := range n.Conditions {
		m.query.Conditions = append(m.query.Conditions, condition.Remap(func(col int) int { return m.operand(col, atoms) }))
	}
	return pipeline.Operator{Prepare: m.prepare, Open: m.open}
}

// operand returns the operand of the query for a column of an atom, and adds it if it is new.
func (m *multiway) operand(col int, atoms []index.Side) int {
	atom := slices.IndexFunc(atoms, func(side index.Side) bool { return slices.Contains(side.Columns, col) })
	operand := wcojop.Output{Atom: atom, Column: slices.Index(atoms[atom].Columns, col)}
	if !slices.Contains(m.query.Operands, operand) {
		m.query.Operands = append(m.query.Operands, operand)
	}
	return slices.Index(m.query.Operands, operand)
}

// addAtom gives the atoms that scan one relation the same input, so that they share their tries.
func (m *multiway) addAtom(atom algebra.Atom, side index.Side, wanted algebra.Set) {
	input := slices.Index(m.sources, side.Relation)
	if input < 0 {
		input = len(m.sources)
		types := slices.Repeat([]*column.Type{column.Of(column.Null)}, len(side.Columns))
		m.sources, m.inputs = append(m.sources, side.Relation), append(m.inputs, &column.Table{Types: types})
	}
	for position, col := range side.Columns {
		if col != algebra.None {
			m.inputs[input].Types[position] = m.exec.Plan.Columns[col].Type
		}
		if wanted.Has(col) {
			m.query.Outputs = append(m.query.Outputs, wcojop.Output{Atom: len(m.query.Atoms), Column: position})
			m.outputs = append(m.outputs, col)
		}
	}
	added := wcojop.Atom{Input: input}
	for _, term := range atom.Terms {
		added.Terms = append(added.Terms, wcojop.Term{Column: slices.Index(side.Columns, term.Column), Variable: term.Variable})
	}
	m.query.Atoms = append(m.query.Atoms, added)
}

func (m *multiway) prepare(int) (inline bool) {
	if m.prepared != nil {
		return false
	}
	inputs := operator.Inputs{Tables: m.inputs, Dictionary: m.exec.Dictionary}
	for i, source := range m.sources {
		m.inputs[i].Batch, inputs.Pins = *source.Rows(), append(inputs.Pins, source.Pin)
	}
	var given []int
	for _, term := range m.Given {
		given = append(given, term.Variable)
	}
	var err error
	m.prepared, err = m.query.Prepare(m.exec.Run, inputs, given)
	fault.Check(err)
	m.exec.Worker(0).Counters[pipeline.InvariantBuilds]++
	return false
}

func (m *multiway) open(w *pipeline.Worker, next pipeline.Stage) pipeline.Stage {
	prober, left := m.prepared.NewProber(), w.NewCarrier(m.kept)
	values := column.Batch{Columns: make([]column.Vector, len(m.Given))}
	return pipeline.StageFunc(func() {
		for i, term := range m.Given {
			values.Columns[i] = w.Frame.Columns[term.Column]
		}
		values.Rows = w.Frame.Rows
		w.Counters[pipeline.MultiwayProbes] += int64(values.Rows)
		left.Save()
		prober.Probe(values)
		for matches, rows := prober.Next(); matches != nil; matches, rows = prober.Next() {
			left.Gather(rows)
			for i, col := range m.outputs {
				w.Frame.Columns[col] = matches.Columns[i]
			}
			next.Push()
		}
	})
}

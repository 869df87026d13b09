package algebra

import "slices"

// keyColumns returns the columns by which rows are joined, grouped or told apart.
func (p *Plan) keyColumns() []int {
	var cols []int
	for _, source := range p.Defined {
		if r, ok := source.(*Recursion); ok && r.Key != nil {
			cols = append(cols, r.Key.Columns...)
		} else if ok && !r.All {
			cols = append(cols, r.Candidate...)
		}
	}
	p.Walk(func(n Node) {
		switch n := n.(type) {
		case *Join:
			for _, key := range n.Keys {
				cols = append(cols, key.Left, key.Right)
			}
		case *Multiway:
			cols = append(cols, n.Reads()...)
		case *Aggregate:
			cols = append(cols, n.Keys...)
		}
	})
	return cols
}

// KeyedInputs returns, for each input, the positions of the columns whose values reach a key
// unchanged.
func (p *Plan) KeyedInputs() map[*Input]Set {
	origins := map[int][]int{}
	scanned := map[int]*Scan{}
	pending := p.keyColumns()
	flow := func(to, from []int) {
		for i, col := range to {
			origins[col] = append(origins[col], from[i])
		}
	}
	for _, source := range p.Defined {
		if r, ok := source.(*Recursion); ok {
			flow(r.Candidate, r.Anchor.Columns)
			flow(r.Candidate, r.Step.Columns)
		}
	}
	p.Walk(func(n Node) {
		switch n := n.(type) {
		case *Union:
			for _, branch := range n.Branches {
				flow(n.Columns, branch.Columns)
			}
		case *Scan:
			switch source := n.Source.(type) {
			case *Shared:
				flow(n.Columns, source.Query.Columns)
			case Frontier:
				flow(n.Columns, source.Of.Candidate)
			case Recurring:
				flow(n.Columns, source.Of.Candidate)
			case *Input:
				for _, col := range n.Columns {
					scanned[col] = n
				}
			}
		}
	})

	keyed, seen := map[*Input]Set{}, map[int]bool{None: true}
	for i := 0; i < len(pending); i++ {
		col := pending[i]
		if seen[col] {
			continue
		}
		seen[col], pending = true, append(pending, origins[col]...)
		if scan := scanned[col]; scan != nil {
			input, _ := scan.Source.(*Input)
			keyed[input] = keyed[input].With(slices.Index(scan.Columns, col))
		}
	}
	return keyed
}

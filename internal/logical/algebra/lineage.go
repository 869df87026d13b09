package algebra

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

// lineage has, for each column, those that it is made from.
type lineage map[int][]int

// copies returns the lineage of the columns that take the values of others unchanged.
func (p *Plan) copies() lineage {
	origins := lineage{}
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
			case *Recursion:
				flow(n.Columns, source.Candidate)
			case Frontier:
				flow(n.Columns, source.Of.Candidate)
			case Recurring:
				flow(n.Columns, source.Of.Candidate)
			}
		}
	})
	return origins
}

// trace returns some columns with all that they come from.
func (l lineage) trace(pending []int) map[int]bool {
	reached := map[int]bool{}
	for i := 0; i < len(pending); i++ {
		if col := pending[i]; col != None && !reached[col] {
			reached[col], pending = true, append(pending, l[col]...)
		}
	}
	return reached
}

// KeysOf returns which of the fed columns of an input have values that reach a key unchanged.
func (p *Plan) KeysOf(input *Input) Set {
	var keyed Set
	reached := p.copies().trace(p.keyColumns())
	p.Walk(func(n Node) {
		if scan, ok := n.(*Scan); ok && scan.Source == input {
			for i, position := range input.Fed {
				if reached[scan.Columns[position]] {
					keyed = keyed.With(i)
				}
			}
		}
	})
	return keyed
}

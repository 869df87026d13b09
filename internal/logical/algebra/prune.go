package algebra

import "slices"

// Prune drops what is computed but never read.
func (p *Plan) Prune() {
	read := map[Source]Set{}
	for _, source := range slices.Backward(p.Defined) {
		if shared, ok := source.(*Shared); ok && shared != p.Summary {
			for position := range shared.Query.Columns {
				if !read[source].Has(position) {
					shared.Query.Columns[position] = None
				}
			}
		}
		for _, branch := range Branches(source) {
			pruneNode(branch.Node, SetOf(branch.Columns...), read)
		}
	}
	for _, input := range p.Inputs {
		input.Fed = read[input]
	}
}

// pruneNode keeps the wanted columns of n, and notes in read the positions that its scans use.
func pruneNode(n Node, wanted Set, read map[Source]Set) {
	switch n := n.(type) {
	case *Scan:
		for position, col := range n.Columns {
			if wanted.Has(col) {
				read[n.Source] = read[n.Source].With(position)
			} else {
				n.Columns[position] = None
			}
		}
	case *Project:
		n.Definitions = slices.DeleteFunc(n.Definitions, func(d Definition) bool { return !wanted.Has(d.Column) })
	case *Aggregate:
		n.Carried = n.Carried.Within(wanted)
		n.Calls = slices.DeleteFunc(n.Calls, func(call Call) bool { return !wanted.Has(call.Column) })
	case *Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(call WindowCall) bool { return !wanted.Has(call.Column) })
	case *Union:
		for at, col := range slices.Backward(n.Columns) {
			if wanted.Has(col) {
				continue
			}
			n.Columns = slices.Delete(slices.Clone(n.Columns), at, at+1)
			for i, branch := range n.Branches {
				n.Branches[i].Columns = slices.Delete(slices.Clone(branch.Columns), at, at+1)
			}
		}
	}
	for _, child := range n.Children() {
		pruneNode(*child, Needs(n, *child, wanted), read)
	}
}

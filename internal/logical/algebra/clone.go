package algebra

import "slices"

// cloner copies a plan that is not yet optimized, as far as the optimizer changes it.
type cloner map[Source]Source

// Clone returns a copy of a plan that is not yet optimized, which the optimizer may change freely.
func (p *Plan) Clone() *Plan {
	c, twin := cloner{}, *p
	twin.Columns, twin.Inputs, twin.Defined = slices.Clone(p.Columns), nil, nil
	for _, input := range p.Inputs {
		twin.Inputs = append(twin.Inputs, copyOf(input))
		c[input] = twin.Inputs[len(twin.Inputs)-1]
	}
	for _, source := range p.Defined {
		switch source := source.(type) {
		case *Shared:
			shared := copyOf(source)
			c[source] = shared
			if source == p.Summary {
				twin.Summary = shared
			}
		case *Recursion:
			r := copyOf(source)
			c[source], c[Frontier{source}], c[Recurring{source}] = r, Frontier{r}, Recurring{r}
			if source == p.Root {
				twin.Root = r
			}
		}
		twin.Defined = append(twin.Defined, c[source])
	}
	for _, source := range twin.Defined {
		for _, branch := range Branches(source) {
			branch.Node, branch.Columns = c.node(branch.Node), slices.Clone(branch.Columns)
		}
	}
	return &twin
}

func copyOf[T any](original *T) *T {
	twin := *original
	return &twin
}

func (c cloner) node(original Node) Node {
	var twin Node
	switch n := original.(type) {
	case *Scan:
		scan := &Scan{Source: n.Source, Columns: slices.Clone(n.Columns)}
		if source, ok := c[n.Source]; ok {
			scan.Source = source
		}
		twin = scan
	case *Filter:
		twin = &Filter{n.Unary, slices.Clone(n.Conditions)}
	case *Project:
		twin = &Project{n.Unary, slices.Clone(n.Definitions)}
	case *Join:
		join := copyOf(n)
		join.Conditions, twin = slices.Clone(n.Conditions), join
	case *Aggregate:
		twin = &Aggregate{n.Unary, slices.Clone(n.Keys), n.Carried, slices.Clone(n.Calls)}
	case *Window:
		twin = &Window{n.Unary, slices.Clone(n.Calls)}
	case *Union:
		twin = &Union{slices.Clone(n.Branches), n.Columns}
	case *Sort:
		twin = copyOf(n)
	case *Limit:
		twin = copyOf(n)
	case *Unnest:
		twin = copyOf(n)
	}
	for _, child := range twin.Children() {
		*child = c.node(*child)
	}
	return twin
}

// Copy returns a second query like one that is not yet optimized. It reads the same sources, and has
// new numbers for all its columns.
func (p *Plan) Copy(b Branch) Branch {
	numbers := map[int]int{None: None}
	renumber := func(col int) int {
		if _, known := numbers[col]; !known {
			numbers[col] = p.NewColumn(p.Columns[col].Name, p.Columns[col].Type)
		}
		return numbers[col]
	}
	twin := cloner{}.node(b.Node)
	Walk(twin, func(n Node) { renumbering(renumber).apply(n) })
	return Branch{twin, renumbering(renumber).all(b.Columns)}
}

type renumbering func(col int) int

func (to renumbering) all(cols []int) []int {
	renumbered := make([]int, len(cols))
	for i, col := range cols {
		renumbered[i] = to(col)
	}
	return renumbered
}

func (to renumbering) apply(n Node) {
	for _, e := range Expressions(n) {
		*e = (*e).Remap(to)
	}
	switch n := n.(type) {
	case *Scan:
		n.Columns = to.all(n.Columns)
	case *Project:
		for i, d := range n.Definitions {
			n.Definitions[i].Column = to(d.Column)
		}
	case *Join:
		if n.Kind == Mark {
			n.Mark = to(n.Mark)
		}
	case *Aggregate:
		n.Keys, n.Carried = to.all(n.Keys), SetOf(to.all(n.Carried)...)
		for i := range n.Calls {
			call := &n.Calls[i]
			call.Column, call.Arguments, call.Filter = to(call.Column), to.all(call.Arguments), to(call.Filter)
		}
	case *Window:
		for i, call := range n.Calls {
			n.Calls[i].Column, n.Calls[i].Inputs = to(call.Column), to.all(call.Inputs)
		}
	case *Union:
		n.Columns = to.all(n.Columns)
		for i, branch := range n.Branches {
			n.Branches[i].Columns = to.all(branch.Columns)
		}
	case *Sort:
		n.Orders = slices.Clone(n.Orders)
		for i, order := range n.Orders {
			n.Orders[i].Column = to(order.Column)
		}
	case *Unnest:
		n.Lists, n.Items, n.Ordinal = to.all(n.Lists), to.all(n.Items), to(n.Ordinal)
	}
}

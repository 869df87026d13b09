package normalize

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/block"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/graph"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/seq"
	"github.com/quiver-duckdb/quiver/internal/plan/joinplan/typing"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// union builds the branches that a block is split into. They read a CTE for each feed, which has the
// filters of its table and a column for each field and key.
type union struct {
	block  *block.Block
	chosen []*disjunction
	feeds  graph.Feeds
	// where and on are the conditions that are neither filters nor chosen, as the branches read them.
	where []*ast.Node
	on    map[*block.Relation][]*ast.Node
}

// branch is the part of a join in which the branches of a union differ.
type branch struct {
	where []*ast.Node
	// joins stand in the place of the join that attaches a relation.
	joins map[*block.Relation][]attachment
}

type attachment struct {
	joinType ast.JoinType
	on       *ast.Node
}

func newUnion(b *block.Block, classified typing.Conditions, chosen []*disjunction) *union {
	filters := map[*block.Relation][]block.Value{}
	// others takes the filters out of the conditions of an attached relation, or of the block for nil.
	others := func(conditions []*block.Condition, attached *block.Relation) (rest []*ast.Node) {
		for _, c := range conditions {
			r := b.SoleRelation(c.Node)
			switch {
			case r != nil && (r == attached || attached == nil && r.IsInner()):
				// Not Fallible, which would hide its errors: DuckDB too runs it in the scan.
				filters[r] = append(filters[r], block.Value{Relation: r, Node: classified[c].Node})
			case c.HasSubquery:
				fault.Refuse("a subquery that each branch would run")
			case !slices.ContainsFunc(chosen, func(d *disjunction) bool { return d.condition == c }):
				rest = append(rest, c.Node)
			}
		}
		return rest
	}
	u := &union{block: b, chosen: chosen, where: others(b.Conditions, nil), on: map[*block.Relation][]*ast.Node{}}
	for _, r := range b.Relations {
		u.on[r] = others(r.On, r)
	}
	u.feeds = (&graph.Graph{Block: b, Filters: filters}).NewFeeds(b.Relations)
	u.where = seq.Map(u.where, u.overInputs)
	for _, r := range b.Relations {
		u.on[r] = seq.Map(u.on[r], u.overInputs)
	}
	return u
}

func inputName(feed int) string { return "quiver_input_" + strconv.Itoa(feed) }

// inputs returns the CTEs, once the branches have asked for all their columns.
func (u *union) inputs() []ast.CTE {
	var ctes []ast.CTE
	for i, feed := range u.feeds {
		ctes = append(ctes, ast.NewCTE(inputName(i), feed.Rows(), ast.MaterializeAlways))
	}
	return ctes
}

// aliasOf returns a name for a relation in the branches, which explanations show.
func (u *union) aliasOf(r *block.Relation) string {
	return r.Name + "#" + strconv.Itoa(slices.Index(u.block.Relations, r)+1)
}

func (u *union) column(v block.Value) *ast.Node {
	return ast.Column(u.aliasOf(v.Relation), graph.ColumnName(u.feeds.Add(v)))
}

func (u *union) overInputs(resolved *ast.Node) *ast.Node {
	return u.block.MapFields(resolved, func(f block.Field) *ast.Node { return u.column(f.Value()) })
}

// branches returns the SELECTs of the union, with a column for each entry.
func (u *union) branches(entries []*block.Entry) []*ast.Node {
	list := seq.Map(entries, func(e *block.Entry) *ast.Node { return u.column(e.Field.Value()).As(u.block.ColumnName(e)) })
	if len(list) == 0 {
		list = []*ast.Node{u.column(block.Value{Relation: u.block.InnerRelations()[0], Node: ast.Boolean(true)})}
	}
	failing, noneFails := u.failingBranches()
	branches := []branch{{where: noneFails}}
	for _, d := range u.chosen {
		branches = combinations(branches, u.split(d))
	}
	return seq.Map(append(branches, failing...), func(b branch) *ast.Node { return u.selectFrom(b, list) })
}

func combinations(firsts, seconds []branch) []branch {
	var combined []branch
	for _, first := range firsts {
		for _, second := range seconds {
			both := branch{slices.Concat(first.where, second.where), map[*block.Relation][]attachment{}}
			maps.Copy(both.joins, first.joins)
			maps.Copy(both.joins, second.joins)
			combined = append(combined, both)
		}
	}
	return combined
}

// branches returns the number of those that split gives.
func (d *disjunction) branches() int {
	switch {
	case d.attached == nil || d.attached.Role == wcojop.Semi:
		return len(d.alternatives)
	case d.attached.Role == wcojop.Optional:
		return len(d.alternatives) + 1
	}
	return 1
}

// split returns the branches of one disjunction. An outer row has no match if it has none by any
// alternative. Under a semi join, it belongs to the first alternative by which it has one.
func (u *union) split(d *disjunction) []branch {
	var branches []branch
	var notEarlier []*ast.Node
	var unmatched []attachment
	r := d.attached
	attachedBy := func(joins ...attachment) branch {
		return branch{joins: map[*block.Relation][]attachment{r: slices.Clone(joins)}}
	}
	for _, a := range d.alternatives {
		holds := u.conjunction(a)
		own := slices.Concat([]*ast.Node{holds}, u.on[r])
		if !d.exact {
			own = append(own, u.overInputs(d.condition.Node))
		}
		switch {
		case r == nil:
			branches = append(branches, branch{where: slices.Concat(notEarlier, own)})
		case r.Role == wcojop.Optional:
			branches = append(branches, attachedBy(attachment{ast.JoinInner, ast.And(slices.Concat(notEarlier, own)...)}))
		case r.Role == wcojop.Semi:
			branches = append(branches, attachedBy(append(unmatched, attachment{ast.JoinSemi, ast.And(own...)})...))
		}
		notEarlier = append(notEarlier, ast.Compare(ast.Distinct, holds, ast.Boolean(true)))
		unmatched = append(unmatched, attachment{ast.JoinAnti, ast.And(own...)})
	}
	switch {
	case r != nil && r.Role == wcojop.Optional:
		return append(branches, attachedBy(append(unmatched, attachment{ast.JoinLeft, ast.Boolean(false)})...))
	case r != nil && r.Role == wcojop.Anti:
		return []branch{attachedBy(unmatched...)}
	}
	return branches
}

func (u *union) conjunction(a alternative) *ast.Node {
	var conjuncts []*ast.Node
	for _, key := range a.keys {
		conjuncts = append(conjuncts, ast.Compare(key.Operator, u.column(key.Left), u.column(key.Right)))
	}
	for _, test := range a.tests {
		conjuncts = append(conjuncts, u.overInputs(test.Node))
	}
	if conjuncts == nil {
		return ast.Boolean(true)
	}
	return ast.And(conjuncts...)
}

// failingBranches returns a branch with the join as it was written for each relation with a key that
// can fail. It has the rows on which one does, as a rule none. The conditions keep those out of the others.
func (u *union) failingBranches() (branches []branch, noneFails []*ast.Node) {
	for _, r := range u.block.Relations {
		keys := u.fallibleKeys(r)
		if keys == nil {
			continue
		}
		asWritten := u.asWritten()
		fails := u.column(block.Value{Relation: r, Node: graph.Fails(keys...)})
		branches = append(branches, branch{slices.Concat(noneFails, []*ast.Node{fails}, asWritten.where), asWritten.joins})
		noneFails = append(noneFails, ast.Operator(ast.Not, fails))
	}
	return branches, noneFails
}

func (u *union) fallibleKeys(r *block.Relation) []*ast.Node {
	var nodes []*ast.Node
	for _, d := range u.chosen {
		for _, a := range d.alternatives {
			for _, key := range a.keys {
				for _, side := range []block.Value{key.Left, key.Right} {
					if side.Relation == r && side.Fallible {
						seq.AddFunc(&nodes, side.Node, side.Node.Equal)
					}
				}
			}
		}
	}
	return nodes
}

func (u *union) asWritten() branch {
	whole := branch{joins: map[*block.Relation][]attachment{}}
	for _, d := range u.chosen {
		condition := u.overInputs(d.condition.Node)
		if r := d.attached; r != nil {
			whole.joins[r] = []attachment{{r.JoinType(), ast.And(condition, ast.And(u.on[r]...))}}
		} else {
			whole.where = append(whole.where, condition)
		}
	}
	return whole
}

func (u *union) selectFrom(b branch, list []*ast.Node) *ast.Node {
	table := func(r *block.Relation) *ast.Node { return ast.Table(inputName(u.feeds.Index(r))).As(u.aliasOf(r)) }
	inner := u.block.InnerRelations()
	from := table(inner[0])
	for _, r := range inner[1:] {
		from = ast.Join(ast.JoinInner, from, table(r), nil)
	}
	for _, r := range seq.Filter(u.block.Relations, func(r *block.Relation) bool { return !r.IsInner() }) {
		joins, isSplit := b.joins[r]
		if !isSplit {
			joins = []attachment{{r.JoinType(), ast.And(ast.Boolean(true), ast.And(u.on[r]...))}}
		}
		for i, join := range joins {
			alias := u.aliasOf(r) + strings.Repeat("'", len(joins)-1-i) // only the last may be read above
			from = ast.Join(join.joinType, from, table(r).As(alias), requalified(join.on, u.aliasOf(r), alias))
		}
	}
	return ast.Select(from, list...).WithWhere(slices.Concat(u.where, b.where)...)
}

// requalified returns a condition that reads a table under another alias.
func requalified(condition *ast.Node, alias, other string) *ast.Node {
	return condition.Rewrite(func(n *ast.Node) *ast.Node {
		if path := n.ColumnPath(); len(path) > 1 && path[0] == alias {
			return ast.Column(append([]string{other}, path[1:]...)...).As(n.Alias())
		}
		return nil
	})
}

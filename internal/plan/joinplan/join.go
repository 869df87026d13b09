package joinplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/fault"
	"github.com/quiver-duckdb/quiver/internal/exec/expr"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/wcojop"
)

// scanAlias is the operator's result in generated SQL.
const scanAlias = "quiver_scan"

// join is a planned SELECT. It becomes
//
//	SELECT * FROM (
//	    <upper part> FROM (
//	        SELECT <exposed columns> FROM <operator> <deferred joins> WHERE <residuals and guards>
//	    )
//	) AS _(<the names that the SELECT had>)
type join struct {
	*graph
	reduction
	names   []string
	exposed []*entry
	guarded []*relation

	query   wcojop.Query
	feeds   []*feed
	feedOf  map[*relation]int
	outputs []field
}

var algorithms = map[string]wcojop.Algorithm{"hash_trie": wcojop.HashTrie, "leapfrog": wcojop.Leapfrog}

// plan decides, in one round, how the operator and DuckDB share a block.
func (b *block) plan() *join {
	upper := b.upper()
	b.findAntiJoins(b.reads(upper.Items()...))
	names := b.askNames()
	classify := b.askConditions()
	summary := b.askSummary(upper)

	j := &join{names: names()}
	classify()
	j.graph = connect(b)
	j.checkLateralErrors()
	j.absorbResiduals()
	j.reduction = summary.reduce(j.graph, upper)
	j.guarded = j.guardedRelations()
	j.feeds, j.feedOf = b.assignFeeds()

	j.expose()
	j.describeAtoms()
	j.describeResult()
	return j
}

// expose finds the columns that the upper SELECT reads, and makes it read them from the operator.
func (j *join) expose() {
	x := &exposure{block: j.block}
	if j.needed != nil {
		x.qualify(ast.List(j.needed...))
		x.closed = true
	}
	needed := len(x.entries)
	j.upper = x.qualify(j.upper)
	if x.closed && len(x.entries) > needed {
		fault.Refuse("a column that is neither grouped nor aggregated")
	}
	j.exposed = x.entries
}

func (j *join) output(v value) wcojop.Output {
	return wcojop.Output{Atom: slices.Index(j.atoms(), v.relation), Column: j.feedColumn(j.feeds[j.feedOf[v.relation]], v)}
}

func (j *join) describeAtoms() {
	j.query = wcojop.Query{
		Variables: make([]string, j.variables), Comparisons: j.comparisons, Form: j.form, Algorithm: algorithms[j.call.Algorithm],
	}
	for _, r := range j.atoms() {
		atom := wcojop.Atom{Name: r.name, Input: j.feedOf[r], Role: r.role}
		for _, t := range j.termsOf(r) {
			atom.Terms = append(atom.Terms, wcojop.Term{Column: j.output(t.value).Column, Variable: t.variable, KeepNulls: t.keepNulls})
			if name := &j.query.Variables[t.variable]; *name == "" && r.inner() {
				*name = j.describeValue(t.value)
			}
		}
		j.query.Atoms = append(j.query.Atoms, atom)
	}
	var residuals []*expr.Expr
	for _, c := range inSafeOrder(j.absorbed) {
		residuals = append(residuals, j.overOperands(c.forOperator()))
	}
	if residuals != nil {
		j.query.Residual = expr.AllOf(residuals...)
	}
}

func (b *block) describeValue(v value) string {
	var names []string
	b.mapFields(v.node, func(f field) *ast.Node {
		names = append(names, f.relation.name+"."+f.column().Name)
		return f.reference()
	})
	if _, plain := b.plainField(v.node); plain {
		return names[0]
	}
	return "f(" + strings.Join(slices.Compact(names), ", ") + ")"
}

// describeResult lists the fields that DuckDB reads above the operator, and the aggregates.
func (j *join) describeResult() {
	for _, e := range j.exposed {
		j.scanned(e.field)
	}
	for _, c := range j.residuals {
		j.mapFields(c.node, j.scanned)
	}
	for _, r := range j.relations {
		if r.deferred {
			j.onCondition(r)
		}
	}
	for _, f := range j.outputs {
		j.query.Outputs = append(j.query.Outputs, j.output(f.value()))
	}
	for _, f := range j.apart {
		j.query.Apart = append(j.query.Apart, slices.Index(j.outputs, f))
	}
	if len(j.outputs)+len(j.aggregates) == 0 && j.form != wcojop.Rows {
		j.push(rowCount)
	}
	for _, p := range j.aggregates {
		aggregate := wcojop.Aggregate{Function: p.function}
		if p.computed.expression != nil {
			aggregate.Computed = j.overOperands(p.computed)
		} else if p.function != nil {
			aggregate.Argument = j.output(p.value)
		}
		j.query.Aggregates = append(j.query.Aggregates, aggregate)
	}
	if len(j.outputs)+len(j.aggregates) == 0 {
		filler := j.cheapestField() // a result needs a column
		j.outputs, j.query.Outputs = []field{filler}, []wcojop.Output{j.output(filler.value())}
	}
}

// cheapestField prefers a field that is fed anyway.
func (g *graph) cheapestField() field {
	first := g.innerRelations()[0]
	for _, t := range g.termsOf(first) {
		if f, plain := g.plainField(t.node); plain {
			return f
		}
	}
	return field{first, 0}
}

// scanned returns a field as it is read above the operator, and makes it an output if need be.
func (j *join) scanned(f field) *ast.Node {
	if f.relation.deferred {
		return f.reference()
	}
	return ast.Column(scanAlias, outputName(enter(&j.outputs, f)))
}

func outputName(at int) string { return "c" + strconv.Itoa(at) }

func (j *join) onCondition(r *relation) *ast.Node {
	conditions := []*ast.Node{ast.Boolean(true)}
	for _, c := range r.on {
		conditions = append(conditions, j.mapFields(c.node, j.scanned))
	}
	return ast.And(conditions...)
}

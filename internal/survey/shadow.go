package survey

import (
	"regexp"

	"github.com/quiver-duckdb/quiver/internal/ast"
	"github.com/quiver-duckdb/quiver/internal/binder"
)

// A question that is bound apart does not see the caller's CTEs, so it takes one that hides a table
// for that table. Only the probe in place can tell, by a witness: DuckDB names this expression after
// the columns that it unpacks, and qualifies those of a table or view with their catalog and schema.
//
//	typeof(row(memory.main.edge.src, ...))    a table or view
//	typeof(row(edge.src, ...))                a CTE
var (
	witness        = ast.Builtin("typeof", ast.Builtin("row", ast.Operator("OPERATOR_UNPACK", ast.Star().With("columns", ast.Flag(true)))))
	fullyQualified = regexp.MustCompile(`^([^(]*\(){2}(([^.,"]|"[^"]*")+\.){3}`)
)

// mayBeCTE reports whether a leaf is a bare name, as a CTE of the caller is.
func (l *leaf) mayBeCTE() bool {
	return l.source.IsTable(ast.TableBase) && len(l.source.Path()) == 1 && !IsFile(l.source)
}

// witnessed returns the leaf's probe, with the witness as its last column if it needs one.
func (l *leaf) witnessed() *ast.Node {
	if !l.mayBeCTE() {
		return l.probe
	}
	return l.probe.WithSelectList(ast.Star(), witness)
}

// readWitness returns the leaf's own columns of its probe, and whether it is a CTE of the caller.
func (l *leaf) readWitness(probed *binder.Shape) (shape *binder.Shape, isCTE bool) {
	if !l.mayBeCTE() {
		return probed, false
	}
	last := len(probed.Columns) - 1
	return &binder.Shape{ID: probed.ID, Columns: probed.Columns[:last]}, !fullyQualified.MatchString(probed.Columns[last].Name)
}

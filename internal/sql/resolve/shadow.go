package resolve

import (
	"regexp"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
)

// A question that is bound apart does not see the caller's CTEs, so it takes one that hides a table
// for that table. Only the probe in place can tell, by a witness: DuckDB names this expression after
// the columns that it unpacks, and qualifies those of a table or view with their catalog and schema.
//
//	typeof(row(memory.main.edge.src, ...))    a table or view
//	typeof(row(edge.src, ...))                a CTE
var (
	witness        = ast.Builtin("typeof", ast.Builtin("row", ast.Operator("OPERATOR_UNPACK", ast.Star().With("columns", ast.Flag(true)))))
	fullyQualified = regexp.MustCompile(`^(?:[^(]*\(){2}((?:[^.,"]|"[^"]*")+)\.((?:[^.,"]|"[^"]*")+)\.(?:[^.,"]|"[^"]*")+\.`)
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

// sighting is what the witness has seen of a leaf, if it needed one.
type sighting struct {
	isCTE  bool
	schema schema
}

// readWitness returns the leaf's own columns of its probe, and what the witness says.
func (l *leaf) readWitness(probed *binder.RowType) (*binder.RowType, sighting) {
	if !l.mayBeCTE() {
		return probed, sighting{}
	}
	last := len(probed.Columns) - 1
	rowType, names := &binder.RowType{ID: probed.ID, Columns: probed.Columns[:last]}, fullyQualified.FindStringSubmatch(probed.Columns[last].Name)
	if names == nil {
		return rowType, sighting{isCTE: true}
	}
	return rowType, sighting{schema: schema{unquoted(names[1]), unquoted(names[2])}}
}

func unquoted(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(name, `"`), `"`), `""`, `"`)
}

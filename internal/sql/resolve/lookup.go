package resolve

import (
	"slices"
	"strings"

	"github.com/quiver-duckdb/quiver/internal/base/column"
	"github.com/quiver-duckdb/quiver/internal/sql/ast"
	"github.com/quiver-duckdb/quiver/internal/sql/binder"
	"github.com/quiver-duckdb/quiver/internal/sql/bound"
	"github.com/quiver-duckdb/quiver/internal/sql/catalog"
)

// Most leaves are plain tables, and most calls stand at the top level, where a name means the same apart as
// in place. The plan of SELECT * FROM a table then says all that there is to know of it, for a fifth of the
// cost of a probe. One question asks for all such plans. It stops at the first view of a file, and the leaves
// that it has not shown to be tables are probed in the next round.

// probe queues the questions for all the leaves, the first time that any is needed.
func (s *Resolver) probe() {
	if s.probed {
		return
	}
	s.probed = true
	var sought []*ast.Node
	for _, l := range s.distinct {
		switch {
		case !l.isNamed() || !s.topLevel():
			s.askProbe(l)
		case s.tablePlans[l.key()] == nil:
			sought = append(sought, l.probe)
		case !s.describeTable(l):
			s.askProbe(l)
		}
	}
	if len(sought) > 0 {
		s.lookup = s.enqueue(binder.PlanApart, ast.List(sought...))
	}
}

// isNamed reports whether a leaf is spelled like a table, a view or a pin.
func (l *leaf) isNamed() bool {
	return l.source.IsTable(ast.TableBase) && !IsFile(l.source) && !l.source.ReadsEarlierVersion() || callsPinned(l.source)
}

func (l *leaf) key() string {
	if callsPinned(l.source) {
		return l.source.String()
	}
	return strings.Join(l.source.Path(), "\x00")
}

func (s *Resolver) askProbe(l *leaf) {
	l.probed = s.enqueue(binder.RowTypeInPlace, l.probeWithOrigin())
}

// isLookedUp reports whether a leaf waits for the lookup.
func (l *leaf) isLookedUp() bool { return l.probed == nil && l.rowType == nil }

// readLookup waits for the lookup, and queues what is still to be asked about the leaves that are no plain tables.
func (s *Resolver) readLookup() {
	answer := s.await(s.lookup)
	sought := slices.DeleteFunc(slices.Clone(s.distinct), func(l *leaf) bool { return !l.isLookedUp() })
	s.lookup = nil
	for i, l := range sought {
		if answer.Failure == nil {
			s.tablePlans[l.key()] = answer.Plans[i]
			s.remember(l.probe, binder.Answer{Plan: answer.Plans[i]})
		} else if len(sought) == 1 {
			s.remember(l.probe, answer)
		}
		if s.describeTable(l) {
			continue
		}
		s.askProbe(l)
		if l.repeats != nil {
			s.enqueue(binder.PlanApart, l.probe)
		}
		if l.repeats != nil && answer.Failure != nil && readsFile(answer.Failure) {
			s.askDatabases()
		}
	}
}

// describeTable gives a leaf its row type and origin if its plan is that of a table with only stored columns
// of simple types. A view has one more projection.
func (s *Resolver) describeTable(l *leaf) bool {
	if callsPinned(l.source) {
		return s.describePin(l)
	}
	plan := s.tablePlans[l.key()]
	if len(plan.Children()) != 1 || slices.ContainsFunc(plan.PlanExpressions(), func(e *ast.Node) bool { return !e.IsPlanColumn() }) {
		return false
	}
	scan := plan.Children()[0]
	path := scan.PlanTablePath()
	names, types := scan.PlanScanColumns()
	if len(path) < 3 || !ast.SameName(scan.PlanTable(), l.source.Name()) || len(names) != len(plan.PlanExpressions()) {
		return false
	}
	columns := make([]binder.Column, len(names))
	for i, name := range names {
		t := bound.TypeOf(types[i])
		if t.Alias != "" || t.Collation != "" || t.ID == "GEOMETRY" || t.ID != column.Decimal && column.Of(t.ID) == nil {
			return false
		}
		columns[i] = binder.Column{Name: name, Type: t}
	}
	l.rowType = &binder.RowType{Columns: columns}
	l.origin = origin{fromCatalog, catalog.NewSchema(path[0], path[1:len(path)-1]...)}
	return true
}

package sqllogic

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// A label is the first result that was given a name; all later ones must equal it.
type label struct {
	line     int
	table    *textdb.Table
	compared bool
}

type labels struct {
	lock   sync.Mutex
	byName map[string]*label
}

func (l *labels) check(name string, r record, table *textdb.Table) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	first := l.byName[name]
	if first == nil {
		l.byName[name] = &label{r.line, table, len(r.expected) > 0}
		return nil
	}
	first.compared = true
	if difference := table.RowDifference(first.table); difference != "" {
		return fmt.Errorf("the result differs from %s at line %d: %s", name, first.line, difference)
	}
	return nil
}

func (l *labels) reset(name string) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	first := l.byName[name]
	if first == nil {
		return fmt.Errorf("there is no label %s", name)
	}
	if !first.compared {
		return at(first.line, fmt.Errorf("nothing is compared with the label %s", name))
	}
	delete(l.byName, name)
	return nil
}

func (l *labels) allCompared() error {
	for _, name := range slices.Sorted(maps.Keys(l.byName)) {
		if err := l.reset(name); err != nil {
			return err
		}
	}
	return nil
}

package sqllogic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/quiver-duckdb/quiver/internal/client/textdb"
)

// Runner runs files, each in a new database.
type Runner struct {
	// Extensions gives the file that `require NAME` loads. Other names are loaded as they are.
	Extensions map[string]string
	// Scratch is the folder that {TEST_DIR} and __TEST_DIR__ stand for.
	Scratch string
}

// RunFile runs one file, and returns its first failure with the path and line.
func (r Runner) RunFile(ctx context.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := r.run(ctx, string(text)); err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	return nil
}

func (r Runner) run(ctx context.Context, text string) error {
	records, err := parse(strings.NewReplacer("__TEST_DIR__", r.Scratch, "{TEST_DIR}", r.Scratch).Replace(text))
	if err != nil {
		return err
	}
	db, err := textdb.Open("", map[string]string{"allow_unsigned_extensions": "true", "autoinstall_known_extensions": "false"})
	if err != nil {
		return err
	}
	defer db.Close()
	file := &file{Runner: r, db: db, labels: labels{byName: map[string]*label{}}}
	if err := file.inSession(ctx, records, nil); err != nil {
		return err
	}
	return file.labels.allCompared()
}

// A file is the state that all the records of one run share.
type file struct {
	Runner
	db     *textdb.DB
	labels labels
}

// A session is the connections of one goroutine, by name.
type session struct {
	*file
	connections map[string]*textdb.Conn
}

// bindings are the values of the loop variables.
type bindings map[string]string

func (b bindings) with(variables, values []string) bindings {
	inner := bindings{}
	maps.Copy(inner, b)
	for index, variable := range variables {
		inner[variable] = values[index]
	}
	return inner
}

func (b bindings) expand(texts ...string) []string {
	var pairs []string
	for variable, value := range b {
		pairs = append(pairs, "${"+variable+"}", value, "{"+variable+"}", value)
	}
	replacer := strings.NewReplacer(pairs...)
	expanded := make([]string, len(texts))
	for index, text := range texts {
		expanded[index] = replacer.Replace(text)
	}
	return expanded
}

func (b bindings) allow(conditions []condition) (bool, error) {
	for _, c := range conditions {
		value, bound := b[c.variable]
		if !bound {
			return false, fmt.Errorf("%q is not a loop variable", c.variable)
		}
		if (value == c.text) != c.want {
			return false, nil
		}
	}
	return true, nil
}

func (f *file) inSession(ctx context.Context, records []record, bound bindings) error {
	s := session{f, map[string]*textdb.Conn{}}
	defer func() {
		for _, conn := range s.connections {
			conn.Close()
		}
	}()
	return s.block(ctx, records, bound)
}

func (s session) block(ctx context.Context, records []record, bound bindings) error {
	for _, r := range records {
		allowed, err := bound.allow(r.conditions)
		if allowed {
			err = s.record(ctx, r, bound)
		}
		if err != nil {
			return at(r.line, err)
		}
	}
	return nil
}

func (s session) record(ctx context.Context, r record, bound bindings) error {
	r.arguments, r.sql, r.expected = bound.expand(r.arguments...), bound.expand(r.sql)[0], bound.expand(r.expected...)
	switch r.directive {
	case "require":
		return s.load(ctx, r.arguments[0])
	case "reset":
		return s.labels.reset(r.arguments[1])
	case "statement":
		return withSQL(r, s.statement(ctx, r))
	case "query":
		return withSQL(r, s.query(ctx, r))
	case "concurrentloop":
		failures := make([]error, len(r.values))
		var group sync.WaitGroup
		for index, values := range r.values {
			group.Go(func() { failures[index] = s.inSession(ctx, r.body, bound.with(r.variables, values)) })
		}
		group.Wait()
		return errors.Join(failures...)
	default:
		for _, values := range r.values {
			if err := s.block(ctx, r.body, bound.with(r.variables, bound.expand(values...))); err != nil {
				return err
			}
		}
		return nil
	}
}

func withSQL(r record, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nin:\n%s", err, r.sql)
}

func (s session) ask(ctx context.Context, connection, sql string) (*textdb.Table, error) {
	if s.connections[connection] == nil {
		conn, err := s.db.Connect()
		if err != nil {
			return nil, err
		}
		s.connections[connection] = conn
	}
	return s.connections[connection].Query(ctx, sql)
}

func (s session) load(ctx context.Context, extension string) error {
	if path, ok := s.Extensions[extension]; ok {
		extension = path
	}
	_, err := s.ask(ctx, "", "LOAD "+textdb.Literal(extension))
	return err
}

func (s session) statement(ctx context.Context, r record) error {
	_, err := s.ask(ctx, strings.Join(r.arguments[1:], ""), r.sql)
	if r.arguments[0] == "ok" {
		return err
	}
	return checkError(err, strings.Join(r.expected, "\n"))
}

func (s session) query(ctx context.Context, r record) error {
	// As in DuckDB, the second argument is a sort mode or else the name of a connection.
	arguments := slices.Concat(r.arguments, []string{"", ""})
	types, connection, name := arguments[0], arguments[1], arguments[2]
	order, isOrder := sortModes[connection]
	if isOrder {
		connection = ""
	}
	table, err := s.ask(ctx, connection, r.sql)
	if err != nil {
		return err
	}
	if len(table.Columns) != len(types) {
		return fmt.Errorf("expected %d columns, got %d", len(types), len(table.Columns))
	}
	if name == "" || len(r.expected) > 0 {
		if err := checkRows(table, order, r.expected); err != nil {
			return err
		}
	}
	if name == "" {
		return nil
	}
	return s.labels.check(name, r, order.arrange(table))
}

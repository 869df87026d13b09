// Package textdb is a DuckDB client that returns every value as the text DuckDB prints for it.
//
// The command and the SQL tests need that of any statement and any type. database/sql hands out Go
// values instead, and only the last result of a script, so this package stands on the C API.
package textdb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// DB is an open database.
type DB struct{ handle duckdb.Database }

// Open opens a database file, or a new database in memory if path is empty.
func Open(path string, settings map[string]string) (*DB, error) {
	var config duckdb.Config
	if duckdb.CreateConfig(&config) == duckdb.StateError {
		return nil, errors.New("cannot configure DuckDB")
	}
	defer duckdb.DestroyConfig(&config)
	for name, value := range settings {
		if duckdb.SetConfig(config, name, value) == duckdb.StateError {
			return nil, fmt.Errorf("cannot set %s to %q", name, value)
		}
	}
	var db DB
	var message string
	if duckdb.OpenExt(path, &db.handle, config, &message) == duckdb.StateError {
		return nil, errors.New(message)
	}
	return &db, nil
}

// Close closes the database once its connections are closed.
func (db *DB) Close() { duckdb.Close(&db.handle) }

// Conn is a connection. It serves one goroutine at a time.
type Conn struct {
	handle duckdb.Connection
	// Watcher, if set, follows each statement.
	Watcher Watcher
}

// Watcher follows the progress of statements, from another goroutine.
type Watcher interface {
	// Running is called now and then with the share of the statement that is done. That is negative
	// unless enable_progress_bar is on and DuckDB can tell.
	Running(elapsed time.Duration, share float64)
	// Ended is called before the statement's result or error is seen.
	Ended()
}

// Connect opens a connection.
func (db *DB) Connect() (*Conn, error) {
	var conn Conn
	if duckdb.Connect(db.handle, &conn.handle) == duckdb.StateError {
		return nil, errors.New("cannot connect to the database")
	}
	return &conn, nil
}

// Connect opens a database, as Open does, for one connection. It closes with that connection.
func Connect(path string, settings map[string]string) (*Conn, error) {
	db, err := Open(path, settings)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return db.Connect()
}

// Close closes the connection.
func (c *Conn) Close() { duckdb.Disconnect(&c.handle) }

// Run runs the statements of a script up to the first error, and shows each result to visit. A
// result is valid until visit returns. Cancelling ctx interrupts the statement.
func (c *Conn) Run(ctx context.Context, script string, visit func(*Result) error) error {
	statements, count, err := c.extract(script)
	defer duckdb.DestroyExtracted(&statements)
	if err != nil {
		return err
	}
	for index := range count {
		if err := ctx.Err(); err != nil {
			return err
		}
		result, err := c.execute(ctx, statements, index)
		if err == nil {
			err = visit(result)
		}
		duckdb.DestroyResult(&result.handle)
		if err != nil {
			return err
		}
	}
	return nil
}

// Exec runs a script and drops its results.
func (c *Conn) Exec(ctx context.Context, script string) error {
	return c.Run(ctx, script, func(*Result) error { return nil })
}

// Query runs a script and returns the whole result of its last statement.
func (c *Conn) Query(ctx context.Context, script string) (*Table, error) {
	table := &Table{}
	err := c.Run(ctx, script, func(result *Result) (err error) {
		table, err = result.Table()
		return err
	})
	return table, err
}

func (c *Conn) extract(script string) (statements duckdb.ExtractedStatements, count duckdb.IdxT, err error) {
	if strings.ContainsRune(script, 0) || !utf8.ValidString(script) {
		return statements, 0, errors.New("the SQL is not UTF-8 text")
	}
	count = duckdb.ExtractStatements(c.handle, script, &statements)
	if message := duckdb.ExtractStatementsError(statements); message != "" {
		err = errors.New(message)
	}
	return statements, count, err
}

func (c *Conn) execute(ctx context.Context, statements duckdb.ExtractedStatements, index duckdb.IdxT) (*Result, error) {
	defer c.watch(ctx)()
	start := time.Now()
	result := &Result{conn: c}
	var prepared duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&prepared)
	if duckdb.PrepareExtractedStatement(c.handle, statements, index, &prepared) == duckdb.StateError {
		return result, errors.New(duckdb.PrepareError(prepared))
	}
	if duckdb.ExecutePrepared(prepared, &result.handle) == duckdb.StateError {
		return result, errors.New(duckdb.ResultError(&result.handle))
	}
	result.Elapsed = time.Since(start)
	return result, nil
}

const watchInterval = 50 * time.Millisecond

// watch reports progress and passes on a cancellation until stop is called. It interrupts again
// and again, since DuckDB forgets an interrupt that arrives between two phases of a statement.
func (c *Conn) watch(ctx context.Context) (stop func()) {
	start := time.Now()
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if ctx.Err() != nil {
				duckdb.Interrupt(c.handle)
			} else if c.Watcher != nil {
				progress := duckdb.QueryProgress(c.handle)
				percent, _, _ := duckdb.QueryProgressTypeMembers(&progress)
				c.Watcher.Running(time.Since(start), percent/100)
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
		if c.Watcher != nil {
			c.Watcher.Ended()
		}
	}
}

// Literal returns text as a SQL string constant.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// A session gathers the outcomes of one run of the program.
type session struct {
	options
	scratch  string
	log      io.Writer
	byName   map[string]client
	outcomes []outcome
}

func (s *session) prepareClients(ctx context.Context) error {
	for _, name := range s.clients {
		c, err := newClient(name, s.scratch)
		if err != nil {
			return err
		}
		if err := c.prepare(ctx); err != nil {
			return err
		}
		s.byName[name] = c
	}
	return nil
}

func (s *session) runSuite(ctx context.Context, suite suite, scale float64) error {
	data, err := generate(ctx, suite, scale, s.scratch)
	if err != nil {
		return err
	}
	defer os.RemoveAll(data.folder)
	for _, c := range suite.cases {
		for _, name := range s.clients {
			for _, threads := range s.threads {
				t := trial{s.byName[name], data, threads, s.timeout}
				o := outcome{name: suite.name + "/" + c.name, benchCase: c, setting: setting{name, scale, threads}}
				o.own, o.native = t.measure(ctx, c.own(s.mode, s.algorithm)), t.measure(ctx, c.native())
				if ctx.Err() != nil {
					return ctx.Err()
				}
				fmt.Fprintln(s.log, o.summary())
				s.outcomes = append(s.outcomes, o)
			}
		}
	}
	return nil
}

// publish prints the report, and writes the files that were asked for if every answer was right.
func (s *session) publish(out io.Writer) error {
	tables := bySetting(s.outcomes)
	text := report(tables, s.mode, s.algorithm)
	if _, err := io.WriteString(out, text); err != nil {
		return err
	}
	var failures []error
	for _, o := range s.outcomes {
		if err := o.failure(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", o.name, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	if s.chart != "" {
		if err := writeChart(s.chart, tables[0]); err != nil {
			return err
		}
	}
	if s.update == "" {
		return nil
	}
	before, after, err := aroundMarkers(s.update)
	if err != nil {
		return err
	}
	return os.WriteFile(s.update, []byte(before+"\n"+text+after), 0o644)
}

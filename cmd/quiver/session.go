package main

import (
	"context"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/textdb"
)

// A session is the command's connection to its database.
type session struct {
	*textdb.Conn
	out io.Writer
}

func openSession(command *cobra.Command, path string, readOnly bool) (*session, error) {
	if err := extension.Register(); err != nil {
		return nil, err
	}
	settings := map[string]string{}
	if readOnly {
		settings["access_mode"] = "read_only"
	}
	db, err := textdb.Open(path, settings)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		return nil, err
	}
	s := &session{conn, command.OutOrStdout()}
	if isTerminal(command.ErrOrStderr()) {
		if err := s.showProgress(command.Context(), command.ErrOrStderr()); err != nil {
			conn.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *session) showProgress(ctx context.Context, terminal io.Writer) error {
	s.Watcher = &progress{terminal: terminal}
	return s.Exec(ctx, "SET enable_progress_bar = true; SET enable_progress_bar_print = false")
}

const (
	// patience is how long a statement runs before it gets a bar.
	patience = 500 * time.Millisecond
	barSteps = 1000
)

// progress draws a bar while a long statement runs, and erases it afterwards.
type progress struct {
	terminal io.Writer
	bar      *progressbar.ProgressBar
}

// Running moves the bar. An error in drawing it is no reason to stop the query.
func (p *progress) Running(elapsed time.Duration, share float64) {
	if elapsed < patience {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetRenderBlankState(true))
	}
	p.bar.Describe(elapsed.Round(time.Second).String())
	_ = p.bar.Set(min(max(int(share*barSteps), 0), barSteps-1))
}

// Ended erases the bar.
func (p *progress) Ended() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

package main

import (
	"context"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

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

package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func newExplainCommand() *cobra.Command {
	return newQueryCommand("explain", "Show how quiver would run a query", func(ctx context.Context, s *session, q query) error {
		plan, err := s.Query(ctx, q.call("quiver_explain"))
		if err != nil {
			return err
		}
		for _, line := range plan.Rows {
			if _, err := fmt.Fprintln(s.out, line); err != nil {
				return err
			}
		}
		return nil
	})
}

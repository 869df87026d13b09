package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/quiver-duckdb/quiver/extension"
	"github.com/quiver-duckdb/quiver/internal/client/textdb"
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
	conn, err := textdb.Connect(path, settings)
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

package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// input is the flags that say which SQL to run, and how to open the database.
type input struct {
	files, commands []string
	params          params
	readOnly        bool
}

func (in *input) addFlags(command *cobra.Command) {
	command.Args = cobra.MaximumNArgs(1)
	flags := command.Flags()
	flags.StringArrayVarP(&in.files, "file", "f", nil, "run the SQL in `FILE` (- is standard input)")
	flags.StringArrayVarP(&in.commands, "command", "c", nil, "run `SQL`, after any files")
	flags.Var(&in.params, "param", "give the parameter $NAME a value, as `NAME=VALUE`")
	flags.BoolVar(&in.readOnly, "read-only", false, "open the database for reading only")
}

// open reads the scripts, of which there is at least one, and opens the database.
func (in *input) open(command *cobra.Command, arguments []string) (*session, []string, error) {
	files := in.files
	if len(files)+len(in.commands) == 0 {
		if isTerminal(command.InOrStdin()) {
			return nil, nil, errors.New("no SQL to run: give -c SQL, -f FILE or standard input; see " + command.CommandPath() + " --help")
		}
		files = []string{"-"}
	}
	var scripts []string
	if len(in.params) > 0 {
		scripts = append(scripts, in.params.variables())
	}
	for _, file := range files {
		script, err := readScript(command.Context(), file, command.InOrStdin())
		if err != nil {
			return nil, nil, err
		}
		scripts = append(scripts, script)
	}
	path := ""
	if len(arguments) > 0 {
		path = arguments[0]
	}
	s, err := openSession(command, path, in.readOnly)
	return s, append(scripts, in.commands...), err
}

// readScript reads in the background, so that Ctrl-C ends a wait for standard input.
func readScript(ctx context.Context, path string, stdin io.Reader) (string, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	var script []byte
	done := make(chan error, 1)
	go func() {
		var err error
		script, err = io.ReadAll(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
		done <- err
	}()
	select {
	case err := <-done:
		return string(script), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

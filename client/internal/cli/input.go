package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/reason"
)

// readText returns the text of a file, or of standard input for "-", in any
// common encoding. It also returns what messages should call it.
func readText(ctx context.Context, path string) (name, text string, err error) {
	name, read := path, func() ([]byte, error) { return os.ReadFile(path) }
	if path == "-" {
		name, read = "stdin", func() ([]byte, error) { return io.ReadAll(os.Stdin) }
	}
	data, err := untilInterrupted(ctx, read)
	if err != nil {
		return "", "", fmt.Errorf("cannot read %s: %s", name, userfile.Cause(err))
	}
	reader := userfile.Reader{File: name, Code: reason.InvalidFile}
	text, ok := reader.Decode(data)
	if !ok {
		return "", "", rpcerr.Invalid(reader.Errors...)
	}
	return name, text, nil
}

// untilInterrupted waits for a read that cannot itself be cancelled, and
// abandons it if ctx ends.
func untilInterrupted[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

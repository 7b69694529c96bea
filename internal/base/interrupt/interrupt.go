// Package interrupt stops waiting for work that does not watch its context.
package interrupt

import (
	"context"

	"github.com/plearn/plearn/internal/base/parallel"
)

// Run lets Ctrl-C end a command during work that may not notice it,
// such as a wait on a pipe. The work must write no file.
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer parallel.Recover(&err)
		value, err = work()
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

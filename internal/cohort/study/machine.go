package study

import (
	"fmt"
	"math"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/plearn/plearn/internal/base/memory"
	"github.com/plearn/plearn/pkg/dataset"
)

const (
	maxThreads = 4096
	// minMemory catches a size whose unit was forgotten.
	minMemory = 1 << 20
)

// check refuses impossible values, and fills in the number of threads.
func (m *Machine) check() error {
	if m.Threads < 0 || m.Threads > maxThreads {
		return &dataset.InputError{
			Problem: fmt.Sprintf("--threads cannot be %d", m.Threads),
			Remedy:  fmt.Sprintf("use 1 to %d, or leave it out for all cores", maxThreads),
		}
	}
	if m.Threads == 0 {
		m.Threads = runtime.GOMAXPROCS(0)
	}
	if size, err := humanize.ParseBytes(m.MaxMemory); m.MaxMemory != "" && (err != nil || size < minMemory) {
		return &dataset.InputError{Problem: "--max-memory cannot be " + m.MaxMemory, Remedy: "use a size with its unit, such as 8GiB"}
	}
	return nil
}

// MemoryLimit returns the bytes that a run may use: MaxMemory if it is set, else all that there is.
func (m Machine) MemoryLimit() int64 {
	if size, err := humanize.ParseBytes(m.MaxMemory); err == nil {
		return int64(min(size, math.MaxInt64))
	}
	return memory.Available()
}

package table

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
)

// The limits on the size of a matrix.
const (
	MaxRows  = 5_000_000
	MaxCells = 1 << 33
	// maxHeld is the most values of what must stay in memory.
	maxHeld = 1 << 32
	// sparsest is the most cells for each listed value in a matrix that may pass the
	// memory. Without it, a tiny file could fill the disk.
	sparsest = 2000
)

const cutDown = "cut it down to the samples and features of the study"

// CheckShape refuses a matrix that passes the limits, or the memory of a process that keeps no values in files.
func CheckShape(file string, rows, columns int) error {
	if err := checkCells(file, rows, columns, MaxCells); err != nil || pages.Limited() {
		return err
	}
	return checkMemory(file, rows, columns)
}

func checkCells(file string, rows, columns int, most int64) error {
	if rows > MaxRows || int64(rows)*int64(columns) > most {
		return &dataset.InputError{File: file, Problem: fmt.Sprintf("the table passes the limit of %d rows or %d values", MaxRows, most), Remedy: cutDown}
	}
	return nil
}

// CheckSparse is CheckShape for a matrix of which a file lists only so many values.
// One that is nearly empty must fit in memory.
func CheckSparse(file string, rows, columns, listed int) error {
	if int64(rows)*int64(columns) > sparsest*int64(listed) {
		return CheckSize(file, rows, columns)
	}
	return CheckShape(file, rows, columns)
}

// CheckSize is CheckShape for what must fit in the memory limit of the process.
func CheckSize(file string, rows, columns int) error {
	return cmp.Or(checkCells(file, rows, columns, maxHeld), checkMemory(file, rows, columns))
}

func checkMemory(file string, rows, columns int) error {
	const alwaysFits = 64 << 20
	if size := 4 * int64(rows) * int64(columns); size > alwaysFits {
		if limit := debug.SetMemoryLimit(-1); size > limit {
			return &dataset.InputError{
				File: file, Problem: fmt.Sprintf("its values need more than the %d MiB of memory that may be used", limit>>20),
				Remedy: cutDown + ", use a larger machine, or raise --max-memory",
			}
		}
	}
	return nil
}

package main

import (
	"os"
	"strconv"

	"github.com/plearn/plearn/internal/base/blocks"
)

// The tests add this file to the programs that they build, to give a small study many blocks,
// which even a lone worker then stores.
func init() {
	if columns, err := strconv.Atoi(os.Getenv("PLEARN_TEST_COLUMNS")); err == nil {
		blocks.MostColumns = columns
		if os.Getenv("PLEARN_TEST_ALONE") == "" {
			blocks.MostUnshared = 0
		}
	}
}

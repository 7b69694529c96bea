// Package blocks holds what is as large as a study's data as tables of blocks.
//
// A block is a pure function of the study, so any process can compute any block. A
// [Table] does so the first time that one is read, unless another process has left it
// in a [Store]. It keeps the block on the heap or, past the process's limit, in a
// file (see package pages). So code that reads a table need not know where it runs.
package blocks

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// Ref names a block by its content. The zero Ref names none.
type Ref struct {
	Sum  [sha256.Size]byte
	Size int64
}

// Largest bounds the bytes of a block.
const Largest = 1 << 30

// RefOf returns the name of these bytes.
func RefOf(content []byte) Ref { return Ref{sha256.Sum256(content), int64(len(content))} }

// Hex spells the hash.
func (r Ref) Hex() string { return hex.EncodeToString(r.Sum[:]) }

// Store is where the processes of one job leave blocks for each other.
type Store interface {
	// Get returns a block that it has verified, or ErrLost if trying again will not help.
	Get(Ref) ([]byte, error)
	Put(Ref, []byte) error
}

// Sparing is a Store that knows when no other process reads it, so that a block need not be left there.
type Sparing interface{ Alone() bool }

// MostUnshared is the room of the largest job whose blocks a lone worker keeps to itself. One
// that joins later computes those again in seconds. Tests lower it, to have one worker use the store.
var MostUnshared int64 = 2 << 30

// Lender is a Store that can recall a block from its table, which then gets it again when
// it is next read. That is how the scaling benchmark learns what each tile reads.
type Lender interface{ Lent(ref Ref, recall func()) }

// ErrLost means that a store lacks a block, or has other bytes in its place.
var ErrLost = errors.New("lost from the store")

// Need is a block that a tile will read.
type Need struct {
	Ref
	// Fetch brings it to this process, unless it is here. It may be nil, if the block is not kept.
	Fetch func()
}

// MostColumns bounds Columns. No result depends on it, so tests lower it to give a small study many blocks.
var MostColumns = 1 << 14

// Columns returns how many columns of so many samples make a block: a power of two. A block
// is long enough to be worth a request, and a few of them fit in little memory.
func Columns(samples int) int {
	const short, long, many = 4 << 20, 16 << 20, 256
	columns := MostColumns
	for size := 4 * samples * columns; columns > 64 && (size > long || size >= 2*short && columns > many); size /= 2 {
		columns /= 2
	}
	return columns
}

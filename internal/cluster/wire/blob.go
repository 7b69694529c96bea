// Package wire turns datasets, options and results into the bytes that a
// cluster sends and stores.
package wire

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// ChunkSize keeps a message well under gRPC's limit of 4 MiB.
const ChunkSize = 1 << 20

// ErrDamaged means that bytes are not those that their Blob names.
var ErrDamaged = errors.New("the content does not match its size and SHA-256")

// Describe names content, given whole or in pieces, by its hash.
func Describe(pieces ...[]byte) *pb.Blob {
	var d Digest
	for _, piece := range pieces {
		d.Add(piece)
	}
	return d.blob()
}

// Verify returns ErrDamaged unless blob names content.
func Verify(content []byte, blob *pb.Blob) error {
	var d Digest
	d.Add(content)
	return d.Verify(blob)
}

// BlobOf and RefOf turn one name of some bytes into the other.
func BlobOf(ref blocks.Ref) *pb.Blob { return &pb.Blob{Sha256: ref.Hex(), Size: ref.Size} }

// RefOf reports false for a hash that is not one.
func RefOf(blob *pb.Blob) (ref blocks.Ref, ok bool) {
	sum, err := hex.DecodeString(blob.GetSha256())
	copy(ref.Sum[:], sum)
	ref.Size = blob.GetSize()
	return ref, err == nil && len(sum) == len(ref.Sum)
}

// Digest hashes content as it arrives.
type Digest struct {
	hash hash.Hash
	size int64
}

// Add takes the next piece.
func (d *Digest) Add(piece []byte) {
	if d.hash == nil {
		d.hash = sha256.New()
	}
	d.hash.Write(piece)
	d.size += int64(len(piece))
}

func (d *Digest) blob() *pb.Blob {
	d.Add(nil)
	return &pb.Blob{Sha256: hex.EncodeToString(d.hash.Sum(nil)), Size: d.size}
}

// Verify returns ErrDamaged unless blob names the pieces.
func (d *Digest) Verify(blob *pb.Blob) error {
	if d.size != blob.GetSize() || d.blob().GetSha256() != blob.GetSha256() {
		return ErrDamaged
	}
	return nil
}

// Send passes content to send in chunks.
func Send(content []byte, send func(chunk []byte) error) error {
	for chunk := range slices.Chunk(content, ChunkSize) {
		if err := send(chunk); err != nil {
			return err
		}
	}
	return nil
}

// SendPieces is Send for content in pieces. send must not keep a chunk.
func SendPieces(pieces [][]byte, send func(chunk []byte) error) error {
	chunks := bufio.NewWriterSize(sender(send), ChunkSize)
	for _, piece := range pieces {
		if _, err := chunks.Write(piece); err != nil {
			return err
		}
	}
	return chunks.Flush()
}

type sender func(chunk []byte) error

func (s sender) Write(content []byte) (int, error) { return len(content), Send(content, s) }

// Chunk is a message that may hold a piece of a blob.
type Chunk interface{ GetChunk() []byte }

// Receive reads the rest of a stream as the chunks of blob, and verifies them.
func Receive[M Chunk](blob *pb.Blob, receive func() (M, error)) ([]byte, error) {
	return receiveUntil(blob, receive, func(int) bool { return false })
}

// ReceiveNext is Receive for a stream that goes on after the blob.
func ReceiveNext[M Chunk](blob *pb.Blob, receive func() (M, error)) ([]byte, error) {
	return receiveUntil(blob, receive, func(size int) bool { return int64(size) == blob.GetSize() })
}

func receiveUntil[M Chunk](blob *pb.Blob, receive func() (M, error), enough func(size int) bool) ([]byte, error) {
	content := make([]byte, 0, blob.GetSize())
	var digest Digest
	for !enough(len(content)) {
		message, err := receive()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if len(content)+len(message.GetChunk()) > cap(content) {
			return nil, fmt.Errorf("more than %d bytes were sent: %w", blob.GetSize(), ErrDamaged)
		}
		content = append(content, message.GetChunk()...)
		digest.Add(message.GetChunk())
	}
	return content, digest.Verify(blob)
}

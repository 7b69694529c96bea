// Package wire turns datasets, options and results into the bytes that a
// cluster sends and stores.
package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"

	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// ChunkSize keeps a message well under gRPC's limit of 4 MiB.
const ChunkSize = 1 << 20

// ErrDamaged means that bytes are not those that their Blob names.
var ErrDamaged = errors.New("the content does not match its size and SHA-256")

// Describe names content by its hash.
func Describe(content []byte) *pb.Blob {
	sum := sha256.Sum256(content)
	return &pb.Blob{Sha256: hex.EncodeToString(sum[:]), Size: int64(len(content))}
}

// Verify returns ErrDamaged unless blob names content.
func Verify(content []byte, blob *pb.Blob) error {
	if int64(len(content)) != blob.GetSize() || Describe(content).GetSha256() != blob.GetSha256() {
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

// Chunk is a message that may hold a piece of a blob.
type Chunk interface{ GetChunk() []byte }

// Receive reads the rest of a stream as the chunks of blob, and verifies them.
func Receive[M Chunk](blob *pb.Blob, receive func() (M, error)) ([]byte, error) {
	content := make([]byte, 0, blob.GetSize())
	for {
		message, err := receive()
		if errors.Is(err, io.EOF) {
			return content, Verify(content, blob)
		}
		if err != nil {
			return nil, err
		}
		if len(content)+len(message.GetChunk()) > cap(content) {
			return nil, fmt.Errorf("more than %d bytes were sent: %w", blob.GetSize(), ErrDamaged)
		}
		content = append(content, message.GetChunk()...)
	}
}

package pages

import "io"

const spoolPiece = 256 << 10

// Spool holds bytes that are written once and then read, on the heap while they fit there.
// Its zero value is ready. A disk that fails ends the work by parallel.Fail.
type Spool struct {
	arena Arena
	full  [][]byte
	last  []byte
}

func (s *Spool) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		some := min(len(rest), spoolPiece-len(s.last))
		s.last, rest = append(s.last, rest[:some]...), rest[some:]
		switch {
		case len(s.last) < spoolPiece:
		case s.arena.fits(spoolPiece):
			s.full, s.last = append(s.full, s.last), make([]byte, 0, spoolPiece)
		default:
			s.full, s.last = append(s.full, s.arena.Move(s.last)), s.last[:0]
		}
	}
	return len(p), nil
}

// Size returns the bytes that were written.
func (s *Spool) Size() int64 { return int64(len(s.full))*spoolPiece + int64(len(s.last)) }

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		if offset < 0 || offset >= s.Size() {
			return n, io.EOF
		}
		some := s.last
		if at := int(offset / spoolPiece); at < len(s.full) {
			some = s.full[at]
		}
		some = some[offset%spoolPiece:]
		if some = some[:min(len(some), len(p)-n)]; !s.arena.read(p[n:][:len(some)], some) {
			copy(p[n:], some)
		}
		n, offset = n+len(some), offset+int64(len(some))
	}
	return n, nil
}

// Free empties the spool.
func (s *Spool) Free() {
	s.full, s.last = nil, nil
	s.arena.Free()
}

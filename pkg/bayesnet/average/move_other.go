//go:build !amd64 || noasm

package average

func (m *mover) moveSideBySide(moves []move) { m.moveEach(moves) }

//go:build !noasm

package average

import "golang.org/x/sys/cpu"

// moveSideBySide makes the moves in all chains at once, if the processor can. In place of
// sorting a node's links it compares every two, so it is not for hubs.
func (m *mover) moveSideBySide(moves []move) {
	if !cpu.X86.HasAVX2 {
		m.moveEach(moves)
	} else if len(moves) > 0 {
		moveAVX2(m, moves)
	}
}

//go:noescape
func moveAVX2(m *mover, moves []move)

//go:build !linux

package pages

// Other systems are left to take mapped pages back when they need the memory.

func resident() (all, ofFiles int64) { return 0, 0 }
func giveBack([]byte)                {}

//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

func vectorSets() []*instructionSet {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512 && cpu.X86.HasAVX512F:
		return []*instructionSet{&setAVX512, &setAVX2}
	default:
		return []*instructionSet{&setAVX2}
	}
}

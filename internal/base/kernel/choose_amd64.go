//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

func vectorSets() []*instructionSet {
	switch x86 := cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return nil
	case !x86.HasAVX512 || !x86.HasAVX512F || !x86.HasAVX512BW:
		return []*instructionSet{&setAVX2}
	case !x86.HasAVX512VNNI:
		return []*instructionSet{&setAVX512, &setAVX2}
	}
	vnni := setAVX512
	vnni.name, vnni.multiplyBytes = "avx512-vnni", multiplyBytesVNNI
	return []*instructionSet{&vnni, &setAVX512, &setAVX2}
}

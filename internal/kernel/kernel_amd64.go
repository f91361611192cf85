//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func detectTier() tier {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT:
		return tierGo
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512CD &&
		x.HasAVX512VBMI && x.HasAVX512VBMI2:
		return tierAVX512
	}
	return tierAVX2
}

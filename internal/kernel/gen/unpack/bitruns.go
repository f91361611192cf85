package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	. "github.com/inlay-go/inlay/internal/kernel/gen/emit"
)

// bitRunsAVX2 copies runs of one-bit values into a bitmap, 256 bits at a time, with no branch on their kind: a repeated
// run is copied from a table of zeros or ones. It stops at a header of three bytes, and touches 33 bytes past a run.
func bitRunsAVX2() {
	fills := Table("fills", 128, func(i int) int { return -(i / 64) })
	Func("bitRunsAVX2", "func(dst *uint64, at, n int, src *byte, size int) (end, used int)")
	a := Arguments("dst", "at", "src")
	dst, at, src := a[0], a[1], a[2]
	n, _ := Param("n").Resolve()
	size, _ := Param("size").Resolve()
	used, table, one, packed, count, next, body, from, spare := Number(0), GP64(), Number(1), GP64(), GP64(), GP64(), GP64(), GP64(), GP64()
	LEAQ(fills.Offset(1), table)

	Label("run")
	MOVBLZX(Indexed(src, used, 1), count.As32())
	MOVBLSX(Indexed(src, used, 1), spare.As32())
	MOVBLZX(Indexed(src, used, 1).Offset(1), from.As32())
	SARL(U8(7), spare.As32()) // all ones if the header has a second byte
	ANDL(spare.As32(), from.As32())
	TESTB(U8(0x80), from.As8())
	JNZ(LabelRef("done"))
	MOVL(count.As32(), packed.As32())
	SHRL(U8(7), count.As32())
	LEAQ(Indexed(used, count, 1).Offset(1), body)
	MOVL(packed.As32(), count.As32())
	SHRL(U8(1), count.As32())
	ANDL(U8(63), count.As32())
	SHLL(U8(6), from.As32())
	ADDL(from.As32(), count.As32())

	MOVBLZX(Indexed(src, body, 1), from.As32())
	MOVL(count.As32(), next.As32())
	LEAQ(Indexed(at, count, 8), spare)
	ADDQ(at, count)
	ANDL(U8(1), packed.As32())
	CMOVQEQ(one, next)
	CMOVQNE(spare, count) // now the run's end
	CMOVQNE(one, from)
	ADDQ(body, next)
	CMPQ(next, size.Addr)
	JG(LabelRef("done"))
	CMPQ(count, n.Addr)
	JG(LabelRef("done"))
	CMPL(from.As32(), U8(1))
	JA(LabelRef("done"))
	MOVQ(next, used)
	SHLL(U8(6), from.As32())
	ADDQ(table, from)
	ADDQ(src, body)
	SHLL(U8(5), packed.As32()) // now the source's step
	CMOVQNE(body, from)

	// Each byte takes its low bits from the one before it. The first keeps those that it has.
	left, right, bits, carried, to, first := YMM(), YMM(), YMM(), YMM(), body, next
	MOVQ(at, to)
	SHRQ(U8(3), to)
	ADDQ(dst, to)
	MOVQ(at, spare)
	ANDL(U8(7), spare.As32())
	SUBQ(spare, at)
	VMOVD(spare.As32(), left.AsX())
	kept := GP32()
	MOVBLZX(At(to, 0), kept)
	BZHIL(spare.As32(), kept, kept)
	SHLXL(spare.As32(), At(from, 0), first.As32())
	ORL(kept, first.As32())
	NEGL(spare.As32())
	ADDL(U8(8), spare.As32())
	VMOVD(spare.As32(), right.AsX())
	step := func() {
		VMOVDQU(At(from, 0), bits)
		VMOVDQU(At(from, -1), carried)
		VPSLLQ(left.AsX(), bits, bits)
		VPSRLQ(right.AsX(), carried, carried)
		VPOR(carried, bits, bits)
		VMOVDQU(bits, At(to, 0))
		ADDQ(U32(256), at)
	}
	step()
	MOVB(first.As8(), At(to, 0))
	Label("stored")
	CMPQ(at, count)
	CMOVQGE(count, at)
	JGE(LabelRef("run"))
	ADDQ(packed, from)
	ADDQ(U8(32), to)
	step()
	JMP(LabelRef("stored"))
	Label("done")
	Finish(at, used)
}

//go:build !noasm

#include "go_asm.h"
#include "textflag.h"

#define NODES R8
#define TOTALS R9
#define NOISE R10
#define RANDOM R11
#define MOVE R12
#define OWN R13
#define PASSES R14
#define END R15

#define STEPS Y15
#define STEP Y14
#define COLD Y13
#define LARGEST Y12 // the largest integer, whose bits also clear a float's sign
#define OUTSIDE Y11
#define BEST Y10
#define LOW Y9
#define PLACE Y8

// DRAW leaves a place in the noise in AX.
#define DRAW \
	MOVQ  $6364136223846793005, AX \
	IMULQ AX, RANDOM               \
	INCQ  RANDOM                   \
	MOVQ  RANDOM, AX               \
	SHRQ  $(64-const_noiseBits), AX

// LOOKUP sets dst to the totals at these entries, and overwrites Y7.
#define LOOKUP(entries, dst) \
	VPCMPEQD   Y7, Y7, Y7    \
	VPXOR      dst, dst, dst \
	VGATHERDPS Y7, (TOTALS)(entries*4), dst

// NODE turns a node's number into its address.
#define NODE(r) \
	IMUL3Q $node__size, r, r \
	ADDQ   NODES, r

// FIRSTLINK points SI at the moving node's first link, and DI at its pass.
#define FIRSTLINK \
	MOVQ   m+0(FP), AX              \
	MOVL   move_firstLink(MOVE), SI \
	IMUL3Q $link__size, SI, SI      \
	ADDQ   mover_links(AX), SI      \
	MOVQ   PASSES, DI

// func moveAVX2(m *mover, moves []move)
// Every node must have a link.
TEXT ·moveAVX2(SB), NOSPLIT, $0-32
	MOVQ         m+0(FP), AX
	MOVQ         moves_base+8(FP), MOVE
	MOVQ         moves_len+16(FP), DX
	MOVQ         mover_nodes(AX), NODES
	MOVQ         mover_totals(AX), TOTALS
	MOVQ         mover_noise(AX), NOISE
	MOVQ         mover_random(AX), RANDOM
	MOVQ         mover_passes(AX), PASSES
	VBROADCASTSS mover_steps(AX), STEPS
	VBROADCASTSS mover_step(AX), STEP
	VBROADCASTSS mover_cold(AX), COLD
	VPCMPEQD     LARGEST, LARGEST, LARGEST
	VPSRLD       $1, LARGEST, LARGEST

next:
	MOVL   move_links(MOVE), END
	IMUL3Q $pass__size, END, END
	ADDQ   PASSES, END
	FIRSTLINK

survey:
	MOVL         link_node(SI), BX
	NODE(BX)
	VPBROADCASTD link_theirs(SI), Y0
	VPXOR        node_entry(BX), Y0, Y0
	LOOKUP(Y0, Y1)
	VMOVDQU      Y1, pass_flipped(DI)
	VSUBPS       node_total(BX), Y1, Y1
	VPAND        LARGEST, Y1, Y1
	VMULPS       STEPS, Y1, Y1
	VCVTTPS2DQ   Y1, Y1
	VMOVDQU      Y1, pass_loss(DI)
	VMOVDQU      node_place(BX), Y2
	VMOVDQU      Y2, pass_place(DI)
	VPBROADCASTD link_mine(SI), Y3
	VMOVDQU      Y3, pass_mine(DI)
	ADDQ         $link__size, SI
	ADDQ         $pass__size, DI
	CMPQ         DI, END
	JB           survey

	// The gap before all links.
	MOVL         move_node(MOVE), OWN
	NODE(OWN)
	VPBROADCASTD move_inside(MOVE), Y0
	VPANDN       node_entry(OWN), Y0, OUTSIDE
	LOOKUP(OUTSIDE, BEST)
	VMULPS       COLD, BEST, BEST
	DRAW
	VADDPS       noise_gumbel(NOISE)(AX*4), BEST, BEST
	VPXOR        LOW, LOW, LOW
	MOVQ         PASSES, DI

gap:
	// The gap after this link: Y0 is the node's entry there, and Y1 what the others lose.
	VMOVDQU pass_place(DI), PLACE
	VMOVDQA OUTSIDE, Y0
	VPXOR   Y1, Y1, Y1
	MOVQ    PASSES, CX

passed:
	VMOVDQU  pass_place(CX), Y2
	VPCMPGTD PLACE, Y2, Y2
	VPANDN   pass_mine(CX), Y2, Y3
	VPANDN   pass_loss(CX), Y2, Y2
	VPOR     Y3, Y0, Y0
	VPADDD   Y2, Y1, Y1
	ADDQ     $pass__size, CX
	CMPQ     CX, END
	JB       passed

	LOOKUP(Y0, Y2)
	VCVTDQ2PS Y1, Y1
	VMULPS    STEP, Y1, Y1
	VSUBPS    Y1, Y2, Y2
	VMULPS    COLD, Y2, Y2
	DRAW
	VADDPS    noise_gumbel(NOISE)(AX*4), Y2, Y2
	VCMPPS    $0x1e, BEST, Y2, Y3 // greater
	VCMPPS    $0, BEST, Y2, Y4    // equal
	VPMINSD   PLACE, LOW, Y5
	VBLENDVPS Y4, Y5, LOW, LOW
	VBLENDVPS Y3, PLACE, LOW, LOW
	VMAXPS    Y2, BEST, BEST
	ADDQ      $pass__size, DI
	CMPQ      DI, END
	JB        gap

	// The chosen gap ends at the lowest place above its start.
	VMOVDQA LARGEST, Y0
	MOVQ    PASSES, DI

high:
	VMOVDQU   pass_place(DI), Y1
	VPCMPGTD  LOW, Y1, Y2
	VBLENDVPS Y2, Y1, LARGEST, Y1
	VPMINSD   Y1, Y0, Y0
	ADDQ      $pass__size, DI
	CMPQ      DI, END
	JB        high

	VPSUBD     LOW, Y0, Y0
	VCVTDQ2PS  Y0, Y0
	DRAW
	VMULPS     noise_within(NOISE)(AX*4), Y0, Y0
	VCVTTPS2DQ Y0, Y0
	VPADDD     LOW, Y0, PLACE
	VMOVDQU    PLACE, node_place(OWN)
	FIRSTLINK

settle:
	MOVL         link_node(SI), BX
	NODE(BX)
	VMOVDQU      pass_place(DI), Y0
	VPCMPGTD     Y0, PLACE, Y1
	VPAND        pass_mine(DI), Y1, Y1
	VPOR         Y1, OUTSIDE, OUTSIDE
	VPCMPGTD     PLACE, Y0, Y0
	VMOVDQU      node_entry(BX), Y2
	VPBROADCASTD link_theirs(SI), Y3
	VPAND        Y3, Y0, Y0
	VPANDN       Y2, Y3, Y3
	VPOR         Y3, Y0, Y0
	VMOVDQU      Y0, node_entry(BX)
	VPCMPEQD     Y2, Y0, Y0
	VMOVDQU      pass_flipped(DI), Y1
	VBLENDVPS    Y0, node_total(BX), Y1, Y1
	VMOVDQU      Y1, node_total(BX)
	ADDQ         $link__size, SI
	ADDQ         $pass__size, DI
	CMPQ         DI, END
	JB           settle

	VMOVDQU OUTSIDE, node_entry(OWN)
	LOOKUP(OUTSIDE, Y0)
	VMOVDQU Y0, node_total(OWN)
	ADDQ    $move__size, MOVE
	DECQ    DX
	JNZ     next

	MOVQ m+0(FP), AX
	MOVQ RANDOM, mover_random(AX)
	VZEROUPPER
	RET

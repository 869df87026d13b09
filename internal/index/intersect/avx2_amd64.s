#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0706050403020100
GLOBL lanes<>(SB), RODATA|NOPTR, $8

// START sets up the registers that all three loops share:
//	DX the bitset, SI the ids, CX their number, BX how many are done, AX the hits,
//	Y10 the lane numbers, Y11 31 in every lane, Y12 8 in every lane, Y13 how many ids are left.
#define START \
	MOVQ         b_base+0(FP), DX    \
	MOVQ         ids_base+24(FP), SI \
	MOVQ         ids_len+32(FP), CX  \
	XORL         AX, AX              \
	XORL         BX, BX              \
	VPMOVZXBD    lanes<>(SB), Y10    \
	VPCMPEQD     Y11, Y11, Y11       \
	VPSRLD       $31, Y11, Y12       \
	VPSLLD       $3, Y12, Y12        \
	VPSRLD       $27, Y11, Y11       \
	VMOVD        CX, X13             \
	VPBROADCASTD X13, Y13

// PROBE loads the next ids into Y0, and sets a bit of R8 for each that is in the bitset. Lanes past
// the end, which Y4 leaves out, are neither read nor set, so there is no loop for the tail.
#define PROBE \
	VPCMPGTD   Y10, Y13, Y4         \
	VPMASKMOVD (SI)(BX*4), Y4, Y0   \
	VPSRLD     $5, Y0, Y1           \
	VPXOR      Y2, Y2, Y2           \
	VMOVDQA    Y4, Y3               \
	VPGATHERDD Y3, (DX)(Y1*4), Y2   \
	VPANDN     Y11, Y0, Y1          \
	VPSLLVD    Y1, Y2, Y2           \
	VMOVMSKPS  Y2, R8

#define ADVANCE \
	POPCNTL R8, R8        \
	ADDQ    R8, AX        \
	VPSUBD  Y12, Y13, Y13 \
	ADDQ    $8, BX

// func countAVX2(b Bitset, ids []int32) int
TEXT ·countAVX2(SB), NOSPLIT, $0-56
	START
	JMP test

loop:
	PROBE
	ADVANCE

test:
	CMPQ BX, CX
	JLT  loop
	VZEROUPPER
	MOVQ AX, ret+48(FP)
	RET

// func keepAVX2(b Bitset, ids, out []int32) int
TEXT ·keepAVX2(SB), NOSPLIT, $0-80
	START
	MOVQ out_base+48(FP), DI
	LEAQ ·lanesOf(SB), R9
	JMP  test

loop:
	PROBE
	VPMOVZXBD (R9)(R8*8), Y1
	VPERMD    Y0, Y1, Y0
	VMOVDQU   Y0, (DI)(AX*4)
	ADVANCE

test:
	CMPQ BX, CX
	JLT  loop
	VZEROUPPER
	MOVQ AX, ret+72(FP)
	RET

// func whereAVX2(b Bitset, ids, out []int32, flip int) int
TEXT ·whereAVX2(SB), NOSPLIT, $0-88
	START
	MOVQ  out_base+48(FP), DI
	MOVQ  flip+72(FP), R10
	LEAQ  ·lanesOf(SB), R9
	VPXOR Y9, Y9, Y9
	JMP   test

loop:
	PROBE
	VMOVMSKPS Y4, R11
	XORQ      R10, R8
	ANDQ      R11, R8
	VPMOVZXBD (R9)(R8*8), Y1
	VPADDD    Y9, Y1, Y1
	VMOVDQU   Y1, (DI)(AX*4)
	VPADDD    Y12, Y9, Y9
	ADVANCE

test:
	CMPQ BX, CX
	JLT  loop
	VZEROUPPER
	MOVQ AX, ret+80(FP)
	RET

// func Prefetch(ids []int32)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ       ids_base+0(FP), SI
	PREFETCHT0 (SI)
	PREFETCHT0 60(SI)
	RET

// func PrefetchWord(word *uint32)
TEXT ·PrefetchWord(SB), NOSPLIT, $0-8
	MOVQ       word+0(FP), SI
	PREFETCHT0 (SI)
	RET

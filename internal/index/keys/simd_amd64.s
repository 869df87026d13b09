#include "textflag.h"

// func packPairsAVX2(codes []uint64, firsts, seconds []int64, firstLow, firstHigh, secondLow, secondHigh int64, radix uint64) bool
TEXT ·packPairsAVX2(SB), NOSPLIT, $0-113
	MOVQ         codes_base+0(FP), DI
	MOVQ         codes_len+8(FP), CX
	MOVQ         firsts_base+24(FP), R8
	MOVQ         seconds_base+48(FP), R9
	VPBROADCASTQ firstLow+72(FP), Y8
	VPBROADCASTQ firstHigh+80(FP), Y9
	VPBROADCASTQ secondLow+88(FP), Y10
	VPBROADCASTQ secondHigh+96(FP), Y11
	VPBROADCASTQ radix+104(FP), Y12
	VPXOR        Y7, Y7, Y7 // has a sign bit once a word is outside its extent
	XORQ         AX, AX
	JMP          test

four:
	VMOVDQU  (R8)(AX*8), Y0
	VMOVDQU  (R9)(AX*8), Y1
	VPSUBQ   Y0, Y9, Y2
	VPSUBQ   Y1, Y11, Y3
	VPSUBQ   Y8, Y0, Y0
	VPSUBQ   Y10, Y1, Y1
	VPOR     Y2, Y3, Y2
	VPOR     Y0, Y1, Y3
	VPOR     Y2, Y3, Y2
	VPOR     Y2, Y7, Y7
	VPMULUDQ Y12, Y0, Y0
	VPADDQ   Y1, Y0, Y0
	VMOVDQU  Y0, (DI)(AX*8)
	ADDQ     $4, AX

test:
	CMPQ      AX, CX
	JLT       four
	VMOVMSKPD Y7, AX
	TESTL     AX, AX
	SETEQ     ret+112(FP)
	VZEROUPPER
	RET

// func prefetchPlaces(array unsafe.Pointer, elementSize uintptr, positions []int32)
TEXT ·prefetchPlaces(SB), NOSPLIT, $0-40
	MOVQ array+0(FP), DI
	MOVQ elementSize+8(FP), DX
	MOVQ positions_base+16(FP), SI
	MOVQ positions_len+24(FP), CX
	XORQ BX, BX
	JMP  test

next:
	MOVLQSX    (SI)(BX*4), AX
	IMULQ      DX, AX
	PREFETCHT1 (DI)(AX*1)
	INCQ       BX

test:
	CMPQ BX, CX
	JLT  next
	RET

// func prefetchAddresses(addresses []uintptr, bytes uintptr)
TEXT ·prefetchAddresses(SB), NOSPLIT, $0-32
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX
	MOVQ bytes+24(FP), DX
	XORQ BX, BX
	JMP  test

next:
	MOVQ       (SI)(BX*8), AX
	PREFETCHT1 (AX)
	PREFETCHT1 -1(AX)(DX*1)
	INCQ       BX

test:
	CMPQ BX, CX
	JLT  next
	RET

// func listUnsetAVX2(bitmap, codes []uint64, out []int32, lanes *[16][4]int32) int
TEXT ·listUnsetAVX2(SB), NOSPLIT, $0-88
	MOVQ     bitmap_base+0(FP), R8
	MOVQ     codes_base+24(FP), SI
	MOVQ     codes_len+32(FP), CX
	MOVQ     out_base+48(FP), DI
	MOVQ     lanes+72(FP), R9
	VPCMPEQD Y8, Y8, Y8
	VPSRLQ   $58, Y8, Y9 // 63
	VPSLLD   $2, X8, X10 // -4
	VPXOR    X11, X11, X11 // the first of the four rows
	XORQ     AX, AX
	XORQ     BX, BX
	JMP      test

four:
	VMOVDQU    (SI)(AX*8), Y0
	VPSRLQ     $6, Y0, Y1
	VMOVDQA    Y8, Y2
	VPXOR      Y3, Y3, Y3
	VPGATHERQQ Y2, (R8)(Y1*8), Y3
	VPANDN     Y9, Y0, Y0
	VPSLLVQ    Y0, Y3, Y3 // each bit to the sign
	VMOVMSKPD  Y3, DX
	XORL       $15, DX
	POPCNTL    DX, R10
	SHLL       $4, DX
	VPADDD     (R9)(DX*1), X11, X4
	VMOVDQU    X4, (DI)(BX*4)
	VPSUBD     X10, X11, X11
	ADDQ       R10, BX
	ADDQ       $4, AX

test:
	CMPQ AX, CX
	JLT  four
	MOVQ BX, ret+80(FP)
	VZEROUPPER
	RET

// WIDEN takes four words into the running bounds low and high.
#define WIDEN(offset, low, high) \
	VMOVDQU   offset(SI)(AX*8), Y0 \
	VPCMPGTQ  Y0, low, Y1          \
	VPCMPGTQ  high, Y0, Y2         \
	VBLENDVPD Y1, Y0, low, low     \
	VBLENDVPD Y2, Y0, high, high

// func boundsAVX2(words []int64, bounds *[16]int64)
TEXT ·boundsAVX2(SB), NOSPLIT, $0-32
	MOVQ    words_base+0(FP), SI
	MOVQ    words_len+8(FP), CX
	MOVQ    bounds+24(FP), DI
	VMOVDQU (SI), Y4
	VMOVDQA Y4, Y5
	VMOVDQA Y4, Y6
	VMOVDQA Y4, Y7
	XORQ    AX, AX

eight:
	PREFETCHT0 2048(SI)(AX*8)
	WIDEN(0, Y4, Y5)
	WIDEN(32, Y6, Y7)
	ADDQ       $8, AX
	CMPQ       AX, CX
	JLT        eight
	VMOVDQU    Y4, (DI)
	VMOVDQU    Y5, 32(DI)
	VMOVDQU    Y6, 64(DI)
	VMOVDQU    Y7, 96(DI)
	VZEROUPPER
	RET

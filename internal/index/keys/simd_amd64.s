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

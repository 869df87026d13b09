#include "textflag.h"

// In all three loops BX counts the spans up to CX, R8 and R9 point at from and to, and DI at the
// output. A span writes at least once, even if it is empty; the next one overwrites the excess.

DATA lanes<>+0(SB)/8, $0x0706050403020100
GLOBL lanes<>(SB), RODATA|NOPTR, $8

// MEASURE sets DX to the length of the span.
#define MEASURE \
	MOVL (R9)(BX*4), DX \
	SUBL (R8)(BX*4), DX

// STORE_WORDS writes sixteen words, and repeats from a label until the span is full.
#define STORE_WORDS(a, b, c, d, again) \
	VMOVDQU a, (DI)(AX*8)   \
	VMOVDQU b, 32(DI)(AX*8) \
	VMOVDQU c, 64(DI)(AX*8) \
	VMOVDQU d, 96(DI)(AX*8) \
	ADDQ    $16, AX         \
	CMPQ    AX, DX          \
	JLT     again           \
	LEAQ    (DI)(DX*8), DI

// NEXT_SPAN goes on at the label span, or returns after the last. A loop is entered at its label test.
#define NEXT_SPAN \
	INCQ BX     \
test:           \
	CMPQ BX, CX \
	JLT  span   \
	VZEROUPPER  \
	RET

// func listAVX2(numbers, rows, from, to []int32, first int32)
TEXT ·listAVX2(SB), NOSPLIT, $0-100
	MOVQ         numbers_base+0(FP), DI
	MOVQ         rows_base+24(FP), SI
	MOVQ         from_base+48(FP), R8
	MOVQ         from_len+56(FP), CX
	MOVQ         to_base+72(FP), R9
	MOVL         first+96(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0           // the number of the span
	VPMOVZXBD    lanes<>(SB), Y1
	VPCMPEQD     Y2, Y2, Y2       // -1
	VPSLLD       $3, Y2, Y3       // -8
	XORQ         BX, BX
	JMP          test

span:
	MEASURE
	VPBROADCASTD (R8)(BX*4), Y4
	VPADDD       Y1, Y4, Y4
	XORQ         AX, AX

eight:
	VMOVDQU Y0, (DI)(AX*4)
	VMOVDQU Y4, (SI)(AX*4)
	VPSUBD  Y3, Y4, Y4
	ADDQ    $8, AX
	CMPQ    AX, DX
	JLT     eight
	LEAQ    (DI)(DX*4), DI
	LEAQ    (SI)(DX*4), SI
	VPSUBD  Y2, Y0, Y0
	NEXT_SPAN

// func repeatAVX2(words, values []int64, from, to []int32)
TEXT ·repeatAVX2(SB), NOSPLIT, $0-96
	MOVQ words_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ values_len+32(FP), CX
	MOVQ from_base+48(FP), R8
	MOVQ to_base+72(FP), R9
	XORQ BX, BX
	JMP  test

span:
	MEASURE
	VPBROADCASTQ (SI)(BX*8), Y0
	XORQ         AX, AX

sixteen:
	STORE_WORDS(Y0, Y0, Y0, Y0, sixteen)
	NEXT_SPAN

// func widenAVX2(words []int64, values, from, to []int32)
TEXT ·widenAVX2(SB), NOSPLIT, $0-96
	MOVQ words_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ from_base+48(FP), R8
	MOVQ from_len+56(FP), CX
	MOVQ to_base+72(FP), R9
	XORQ BX, BX
	XORQ R10, R10             // the next span to prefetch
	JMP  test

span:
	LEAQ    16(BX), R11
	CMPQ    R11, CX
	CMOVQGT CX, R11
	JMP     ahead

prefetch:
	MOVLQSX    (R8)(R10*4), AX
	MOVLQSX    (R9)(R10*4), DX
	PREFETCHT0 (SI)(AX*4)
	PREFETCHT0 (SI)(DX*4)
	ADDQ       DX, AX
	PREFETCHT0 (SI)(AX*2)
	INCQ       R10

ahead:
	CMPQ    R10, R11
	JLT     prefetch
	MOVL    (R8)(BX*4), AX
	MOVL    (R9)(BX*4), DX
	SUBL    AX, DX
	CMOVLEQ DX, AX            // an empty span may start anywhere
	LEAQ    (SI)(AX*4), R11
	XORQ    AX, AX

sixteen:
	VPMOVSXDQ (R11)(AX*4), Y0
	VPMOVSXDQ 16(R11)(AX*4), Y1
	VPMOVSXDQ 32(R11)(AX*4), Y2
	VPMOVSXDQ 48(R11)(AX*4), Y3
	STORE_WORDS(Y0, Y1, Y2, Y3, sixteen)
	NEXT_SPAN

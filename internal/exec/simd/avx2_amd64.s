#include "go_asm.h"
#include "textflag.h"

// In applyAVX2, AX counts the rows up to CX. A loop has its operands in Y0 and Y1 and leaves the result
// in Y2. Y12 is zero, Y13 is p and Y14 is q. A failed check sets a bit of Y15.

#define DISPATCH(op, loop) \
	CMPQ BX, $op \
	JEQ  loop

#define LOAD \
	VMOVDQU (SI)(AX*8), Y0 \
	VMOVDQU (DX)(AX*8), Y1

#define STORE(loop) \
	VMOVDQU Y2, (DI)(AX*8) \
	ADDQ    $4, AX         \
	CMPQ    AX, CX         \
	JLT     loop           \
	JMP     end

#define PLAIN(loop, instruction) \
loop:                      \
	LOAD                   \
	instruction Y1, Y0, Y2 \
	STORE(loop)

// CHECK_RANGE fails if the result is below p or above q.
#define CHECK_RANGE \
	VPCMPGTQ Y2, Y13, Y3  \
	VPCMPGTQ Y14, Y2, Y4  \
	VPOR     Y3, Y4, Y3   \
	VPOR     Y3, Y15, Y15

// CHECK_SIGNS fails if both Y3 and Y4 are negative.
#define CHECK_SIGNS \
	VPAND  Y3, Y4, Y3   \
	VPSRLQ $63, Y3, Y3  \
	VPOR   Y3, Y15, Y15

// TRUTH turns the mask in Y2 into a truth, given 1 in q, and negates it by p.
#define TRUTH \
	VPAND Y14, Y2, Y2 \
	VPXOR Y13, Y2, Y2

// func applyAVX2(op operation, out, a, b []int64, p, q int64) (done int, ok bool)
TEXT ·applyAVX2(SB), NOSPLIT, $0-105
	MOVQ         op+0(FP), BX
	MOVQ         out_base+8(FP), DI
	MOVQ         out_len+16(FP), CX
	MOVQ         a_base+32(FP), SI
	MOVQ         b_base+56(FP), DX
	VPBROADCASTQ p+80(FP), Y13
	VPBROADCASTQ q+88(FP), Y14
	VPXOR        Y12, Y12, Y12
	VPXOR        Y15, Y15, Y15
	ANDQ         $-4, CX
	XORQ         AX, AX
	DISPATCH(const_opAdd, add)
	DISPATCH(const_opLess, less)
	DISPATCH(const_opEqual, equal)
	DISPATCH(const_opSubtract, subtract)
	DISPATCH(const_opMultiply, multiply)
	DISPATCH(const_opOverwrite, overwrite)
	DISPATCH(const_opAddFloats, addFloats)
	DISPATCH(const_opSubtractFloats, subtractFloats)
	DISPATCH(const_opMultiplyFloats, multiplyFloats)
	DISPATCH(const_opDivideFloats, divideFloats)
	DISPATCH(const_opLessFloats, lessFloats)
	DISPATCH(const_opShiftLeft, shiftLeft)
	DISPATCH(const_opShiftRight, shiftRight)
	DISPATCH(const_opXor, xor)
	DISPATCH(const_opOr, or)
	PLAIN(and, VPAND)
	PLAIN(or, VPOR)
	PLAIN(xor, VPXOR)
	PLAIN(addFloats, VADDPD)
	PLAIN(subtractFloats, VSUBPD)
	PLAIN(multiplyFloats, VMULPD)
	PLAIN(divideFloats, VDIVPD)

add:
	LOAD
	VPADDQ Y1, Y0, Y2
	VPXOR  Y0, Y2, Y3
	VPXOR  Y1, Y2, Y4
	CHECK_SIGNS
	CHECK_RANGE
	STORE(add)

subtract:
	LOAD
	VPSUBQ Y1, Y0, Y2
	VPXOR  Y0, Y1, Y3
	VPXOR  Y0, Y2, Y4
	CHECK_SIGNS
	CHECK_RANGE
	STORE(subtract)

multiply:
	VPCMPEQQ Y11, Y11, Y11
	VPSRLQ   $63, Y11, Y11
	VPSLLQ   $31, Y11, Y11 // a factor of 32 bits has no upper half once 2^31 is added

product:
	LOAD
	VPMULDQ Y1, Y0, Y2
	VPADDQ  Y11, Y0, Y3
	VPADDQ  Y11, Y1, Y4
	VPOR    Y3, Y4, Y3
	VPSRLQ  $32, Y3, Y3
	VPOR    Y3, Y15, Y15
	CHECK_RANGE
	VPTEST  Y15, Y15
	JNE     end
	STORE(product)

shiftLeft:
	LOAD
	VPSLLVQ Y1, Y0, Y2
	VPSRLVQ Y1, Y13, Y3
	VPANDN  Y0, Y3, Y3   // the bits that would pass the greatest result
	VPAND   Y14, Y1, Y4  // and those of a shift beyond 63
	VPOR    Y3, Y4, Y3
	VPOR    Y3, Y15, Y15
	STORE(shiftLeft)

shiftRight:
	LOAD
	VPCMPGTQ Y0, Y12, Y3
	VPAND    Y13, Y3, Y3 // the sign
	VPXOR    Y3, Y0, Y2
	VPSRLVQ  Y1, Y2, Y2
	VPXOR    Y3, Y2, Y2
	VPAND    Y14, Y1, Y4
	VPCMPEQQ Y12, Y4, Y4
	VPAND    Y4, Y2, Y2
	STORE(shiftRight)

equal:
	LOAD
	VPCMPEQQ Y0, Y1, Y2
	TRUTH
	STORE(equal)

less:
	LOAD
	VPCMPGTQ Y0, Y1, Y2
	TRUTH
	STORE(less)

lessFloats:
	LOAD
	VCMPPD $0x19, Y1, Y0, Y2 // not a >= b
	VCMPPD $0x07, Y0, Y0, Y3 // a is a number
	VPAND  Y3, Y2, Y2
	TRUTH
	STORE(lessFloats)

overwrite:
	LOAD
	VPSUBQ    Y0, Y12, Y0
	VMOVDQU   (DI)(AX*8), Y2
	VBLENDVPD Y0, Y1, Y2, Y2
	STORE(overwrite)

end:
	MOVQ   CX, done+96(FP)
	VPTEST Y15, Y15
	SETEQ  ok+104(FP)
	VZEROUPPER
	RET

// func selectAVX2(rows []int32, truths []int64) int
TEXT ·selectAVX2(SB), NOSPLIT, $0-56
	MOVQ     rows_base+0(FP), DI
	MOVQ     truths_base+24(FP), SI
	MOVQ     truths_len+32(FP), CX
	LEAQ     ·setBits(SB), R8
	XORQ     AX, AX
	XORQ     BX, BX              // the number of rows so far
	VPXOR    X1, X1, X1          // AX in each lane
	VPCMPEQD X2, X2, X2
	VPSLLD   $2, X2, X2          // -4

four:
	VMOVDQU   (SI)(AX*8), Y0
	VPSLLQ    $63, Y0, Y0
	VMOVMSKPD Y0, DX
	SHLL      $4, DX
	VPADDD    (R8)(DX*1), X1, X3
	VMOVDQU   X3, (DI)(BX*4)
	POPCNTL   DX, DX
	ADDQ      DX, BX
	VPSUBD    X2, X1, X1
	ADDQ      $4, AX
	CMPQ      AX, CX
	JLT       four
	MOVQ      BX, ret+48(FP)
	VZEROUPPER
	RET

// CANDIDATES sets a bit of DX for each place from AX on that has the three bytes, using registers of one size.
#define CANDIDATES(first, second, third, a, b) \
	VPCMPEQB  (SI)(AX*1), first, a   \
	VPCMPEQB  (DI)(AX*1), second, b  \
	VPAND     a, b, a                \
	VPCMPEQB  1(DI)(AX*1), third, b  \
	VPAND     a, b, a                \
	VPMOVMSKB a, DX

// func candidateAVX2(text, part string, from int) int
TEXT ·candidateAVX2(SB), NOSPLIT, $0-48
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), R9
	MOVQ         part_base+16(FP), R8
	MOVQ         part_len+24(FP), BX
	MOVQ         from+32(FP), AX
	VPBROADCASTB (R8), Y0
	VPBROADCASTB -2(R8)(BX*1), Y1
	VPBROADCASTB -1(R8)(BX*1), Y2
	LEAQ         -2(SI)(BX*1), DI
	SUBQ         BX, R9
	SUBQ         $15, R9              // the last place that has 15 after it

long:
	LEAQ 16(AX), CX
	CMPQ CX, R9
	JGT  short
	CANDIDATES(Y0, Y1, Y2, Y3, Y4)
	TESTL DX, DX
	JNE  found
	ADDQ $32, AX
	JMP  long

short:
	CMPQ AX, R9
	JGE  last
	CANDIDATES(X0, X1, X2, X3, X4)
	TESTL DX, DX
	JNE  found
	ADDQ $16, AX

last:
	// The last 16 places overlap some that are done.
	MOVQ  AX, CX
	SUBQ  R9, CX
	MOVQ  R9, AX
	CANDIDATES(X0, X1, X2, X3, X4)
	SHRL  CX, DX
	ADDQ  CX, AX
	TESTL DX, DX
	JNE   found
	MOVQ  $-1, ret+40(FP)
	VZEROUPPER
	RET

found:
	BSFL DX, DX
	ADDQ DX, AX
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

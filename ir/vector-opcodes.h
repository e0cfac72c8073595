// The instructions on vectors. Each is the AVX2 instruction of its name, and volume 2 of Intel's manual says what it
// does. It works on 32 bytes if any operand is a V32. A suffix tells apart the forms that share a name there.
#pragma once

// What an instruction does, whatever its lanes, and what System.Runtime.Intrinsics.X86 calls that.
// clang-format off
#define VECTOR_OPERATIONS(X) \
    X(ADD, "Add") X(SUBTRACT, "Subtract") X(ADD_SATURATE, "AddSaturate") X(SUBTRACT_SATURATE, "SubtractSaturate") \
    X(MULTIPLY, "Multiply") X(MULTIPLY_LOW, "MultiplyLow") X(MULTIPLY_HIGH, "MultiplyHigh") \
    X(MULTIPLY_HIGH_ROUND_SCALE, "MultiplyHighRoundScale") X(MULTIPLY_ADD_ADJACENT, "MultiplyAddAdjacent") \
    X(DIVIDE, "Divide") X(SQRT, "Sqrt") X(RECIPROCAL, "Reciprocal") X(RECIPROCAL_SQRT, "ReciprocalSqrt") \
    X(MIN, "Min") X(MAX, "Max") X(AND, "And") X(AND_NOT, "AndNot") X(OR, "Or") X(XOR, "Xor") X(ABS, "Abs") \
    X(SIGN, "Sign") X(AVERAGE, "Average") X(SUM_ABSOLUTE_DIFFERENCES, "SumAbsoluteDifferences") \
    X(MULTIPLE_SUM_DIFFERENCES, "MultipleSumAbsoluteDifferences") X(MIN_HORIZONTAL, "MinHorizontal") \
    X(HORIZONTAL_ADD, "HorizontalAdd") X(HORIZONTAL_ADD_SATURATE, "HorizontalAddSaturate") \
    X(HORIZONTAL_SUBTRACT, "HorizontalSubtract") X(HORIZONTAL_SUBTRACT_SATURATE, "HorizontalSubtractSaturate") \
    X(ADD_SUBTRACT, "AddSubtract") X(DOT_PRODUCT, "DotProduct") X(ROUND, "Round") X(COMPARE_EQUAL, "CompareEqual") \
    X(COMPARE_GREATER_THAN, "CompareGreaterThan") X(COMPARE, "Compare") X(SHL, "ShiftLeftLogical") \
    X(SHL_CONSTANT, "ShiftLeftLogicalConstant") X(USHR, "ShiftRightLogical") \
    X(USHR_CONSTANT, "ShiftRightLogicalConstant") X(SHR, "ShiftRightArithmetic") \
    X(SHR_CONSTANT, "ShiftRightArithmeticConstant") X(SHL_VARIABLE, "ShiftLeftLogicalVariable") \
    X(USHR_VARIABLE, "ShiftRightLogicalVariable") X(SHR_VARIABLE, "ShiftRightArithmeticVariable") \
    X(SHIFT_BYTES_LEFT, "ShiftLeftLogical128BitLane") X(SHIFT_BYTES_RIGHT, "ShiftRightLogical128BitLane") \
    X(PACK_SIGNED_SATURATE, "PackSignedSaturate") X(PACK_UNSIGNED_SATURATE, "PackUnsignedSaturate") \
    X(UNPACK_LOW, "UnpackLow") X(UNPACK_HIGH, "UnpackHigh") X(SHUFFLE, "Shuffle") X(SHUFFLE_HIGH, "ShuffleHigh") \
    X(SHUFFLE_LOW, "ShuffleLow") X(ALIGN_RIGHT, "AlignRight") X(PERMUTE, "Permute") X(PERMUTE_VAR, "PermuteVar") \
    X(PERMUTE_HALVES, "Permute2x128") X(PERMUTE_QUARTERS, "Permute4x64") X(PERMUTE_EIGHTHS, "PermuteVar8x32") \
    X(BLEND, "Blend") X(BLEND_VARIABLE, "BlendVariable") X(TO_INT16, "ConvertToVector128Int16") \
    X(TO_INT32, "ConvertToVector128Int32") X(TRUNCATE_TO_INT32, "ConvertToVector128Int32WithTruncation") \
    X(TO_INT64, "ConvertToVector128Int64") X(TO_SINGLE, "ConvertToVector128Single") \
    X(TO_DOUBLE, "ConvertToVector128Double") X(MOVE_MASK, "MoveMask") X(TEST_Z, "TestZ") X(TEST_C, "TestC") \
    X(ADD_SCALAR, "AddScalar") X(SUBTRACT_SCALAR, "SubtractScalar") X(MULTIPLY_SCALAR, "MultiplyScalar") \
    X(DIVIDE_SCALAR, "DivideScalar") X(MIN_SCALAR, "MinScalar") X(MAX_SCALAR, "MaxScalar") \
    X(SQRT_SCALAR, "SqrtScalar") X(RECIPROCAL_SCALAR, "ReciprocalScalar") \
    X(RECIPROCAL_SQRT_SCALAR, "ReciprocalSqrtScalar") X(ROUND_SCALAR, "RoundScalar") \
    X(COMPARE_SCALAR, "CompareScalar") X(MULTIPLY_ADD, "MultiplyAdd") X(MULTIPLY_SUBTRACT, "MultiplySubtract") \
    X(MULTIPLY_ADD_NEGATED, "MultiplyAddNegated") X(MULTIPLY_SUBTRACT_NEGATED, "MultiplySubtractNegated") \
    X(MULTIPLY_ADD_SUBTRACT, "MultiplyAddSubtract") X(MULTIPLY_SUBTRACT_ADD, "MultiplySubtractAdd") \
    X(MULTIPLY_ADD_SCALAR, "MultiplyAddScalar") X(MULTIPLY_SUBTRACT_SCALAR, "MultiplySubtractScalar") \
    X(MULTIPLY_ADD_NEGATED_SCALAR, "MultiplyAddNegatedScalar") \
    X(MULTIPLY_SUBTRACT_NEGATED_SCALAR, "MultiplySubtractNegatedScalar") X(MASK_LOAD, "MaskLoad") \
    X(MASK_STORE, "MaskStore") X(MASK_MOVE, "MaskMove") X(STORE_ALIGNED_NON_TEMPORAL, "StoreAlignedNonTemporal")

// Columns: name, text, operation, the lanes of its first vector, and shape (see ir/lanes.h).
#define VECTOR_OPCODES(X) \
    X(VPADDB, "vpaddb", ADD, INT8, COMMUTING) \
    X(VPADDW, "vpaddw", ADD, INT16, COMMUTING) \
    X(VPADDD, "vpaddd", ADD, INT32, COMMUTING) \
    X(VPADDQ, "vpaddq", ADD, INT64, COMMUTING) \
    X(VADDPS, "vaddps", ADD, R4, COMMUTING) \
    X(VADDPD, "vaddpd", ADD, R8, COMMUTING) \
    X(VPSUBB, "vpsubb", SUBTRACT, INT8, PAIR) \
    X(VPSUBW, "vpsubw", SUBTRACT, INT16, PAIR) \
    X(VPSUBD, "vpsubd", SUBTRACT, INT32, PAIR) \
    X(VPSUBQ, "vpsubq", SUBTRACT, INT64, PAIR) \
    X(VSUBPS, "vsubps", SUBTRACT, R4, PAIR) \
    X(VSUBPD, "vsubpd", SUBTRACT, R8, PAIR) \
    X(VPADDSB, "vpaddsb", ADD_SATURATE, I1, COMMUTING) \
    X(VPADDSW, "vpaddsw", ADD_SATURATE, I2, COMMUTING) \
    X(VPADDUSB, "vpaddusb", ADD_SATURATE, U1, COMMUTING) \
    X(VPADDUSW, "vpaddusw", ADD_SATURATE, U2, COMMUTING) \
    X(VPSUBSB, "vpsubsb", SUBTRACT_SATURATE, I1, PAIR) \
    X(VPSUBSW, "vpsubsw", SUBTRACT_SATURATE, I2, PAIR) \
    X(VPSUBUSB, "vpsubusb", SUBTRACT_SATURATE, U1, PAIR) \
    X(VPSUBUSW, "vpsubusw", SUBTRACT_SATURATE, U2, PAIR) \
    X(VPMULDQ, "vpmuldq", MULTIPLY, I4, COMMUTING) \
    X(VPMULUDQ, "vpmuludq", MULTIPLY, U4, COMMUTING) \
    X(VMULPS, "vmulps", MULTIPLY, R4, COMMUTING) \
    X(VMULPD, "vmulpd", MULTIPLY, R8, COMMUTING) \
    X(VPMULLW, "vpmullw", MULTIPLY_LOW, INT16, COMMUTING) \
    X(VPMULLD, "vpmulld", MULTIPLY_LOW, INT32, COMMUTING) \
    X(VPMULHW, "vpmulhw", MULTIPLY_HIGH, I2, COMMUTING) \
    X(VPMULHUW, "vpmulhuw", MULTIPLY_HIGH, U2, COMMUTING) \
    X(VPMULHRSW, "vpmulhrsw", MULTIPLY_HIGH_ROUND_SCALE, I2, COMMUTING) \
    X(VPMADDWD, "vpmaddwd", MULTIPLY_ADD_ADJACENT, I2, PAIR) \
    X(VPMADDUBSW, "vpmaddubsw", MULTIPLY_ADD_ADJACENT, U1, PAIR) \
    X(VDIVPS, "vdivps", DIVIDE, R4, PAIR) \
    X(VDIVPD, "vdivpd", DIVIDE, R8, PAIR) \
    X(VSQRTPS, "vsqrtps", SQRT, R4, UNARY) \
    X(VSQRTPD, "vsqrtpd", SQRT, R8, UNARY) \
    X(VRCPPS, "vrcpps", RECIPROCAL, R4, UNARY) \
    X(VRSQRTPS, "vrsqrtps", RECIPROCAL_SQRT, R4, UNARY) \
    X(VPMINSB, "vpminsb", MIN, I1, COMMUTING) \
    X(VPMINUB, "vpminub", MIN, U1, COMMUTING) \
    X(VPMINSW, "vpminsw", MIN, I2, COMMUTING) \
    X(VPMINUW, "vpminuw", MIN, U2, COMMUTING) \
    X(VPMINSD, "vpminsd", MIN, I4, COMMUTING) \
    X(VPMINUD, "vpminud", MIN, U4, COMMUTING) \
    X(VMINPS, "vminps", MIN, R4, PAIR) \
    X(VMINPD, "vminpd", MIN, R8, PAIR) \
    X(VPMAXSB, "vpmaxsb", MAX, I1, COMMUTING) \
    X(VPMAXUB, "vpmaxub", MAX, U1, COMMUTING) \
    X(VPMAXSW, "vpmaxsw", MAX, I2, COMMUTING) \
    X(VPMAXUW, "vpmaxuw", MAX, U2, COMMUTING) \
    X(VPMAXSD, "vpmaxsd", MAX, I4, COMMUTING) \
    X(VPMAXUD, "vpmaxud", MAX, U4, COMMUTING) \
    X(VMAXPS, "vmaxps", MAX, R4, PAIR) \
    X(VMAXPD, "vmaxpd", MAX, R8, PAIR) \
    X(VPAND, "vpand", AND, INTEGER, COMMUTING) \
    X(VANDPS, "vandps", AND, FLOAT, COMMUTING) \
    X(VPANDN, "vpandn", AND_NOT, INTEGER, PAIR) \
    X(VANDNPS, "vandnps", AND_NOT, FLOAT, PAIR) \
    X(VPOR, "vpor", OR, INTEGER, COMMUTING) \
    X(VORPS, "vorps", OR, FLOAT, COMMUTING) \
    X(VPXOR, "vpxor", XOR, INTEGER, COMMUTING) \
    X(VXORPS, "vxorps", XOR, FLOAT, COMMUTING) \
    X(VPABSB, "vpabsb", ABS, I1, UNARY) \
    X(VPABSW, "vpabsw", ABS, I2, UNARY) \
    X(VPABSD, "vpabsd", ABS, I4, UNARY) \
    X(VPSIGNB, "vpsignb", SIGN, INT8, PAIR) \
    X(VPSIGNW, "vpsignw", SIGN, INT16, PAIR) \
    X(VPSIGND, "vpsignd", SIGN, INT32, PAIR) \
    X(VPAVGB, "vpavgb", AVERAGE, U1, COMMUTING) \
    X(VPAVGW, "vpavgw", AVERAGE, U2, COMMUTING) \
    X(VPSADBW, "vpsadbw", SUM_ABSOLUTE_DIFFERENCES, U1, COMMUTING) \
    X(VMPSADBW, "vmpsadbw", MULTIPLE_SUM_DIFFERENCES, U1, PAIR_BYTE) \
    X(VPHMINPOSUW, "vphminposuw", MIN_HORIZONTAL, U2, UNARY) \
    X(VPHADDW, "vphaddw", HORIZONTAL_ADD, I2, PAIR) \
    X(VPHADDD, "vphaddd", HORIZONTAL_ADD, I4, PAIR) \
    X(VHADDPS, "vhaddps", HORIZONTAL_ADD, R4, PAIR) \
    X(VHADDPD, "vhaddpd", HORIZONTAL_ADD, R8, PAIR) \
    X(VPHADDSW, "vphaddsw", HORIZONTAL_ADD_SATURATE, I2, PAIR) \
    X(VPHSUBW, "vphsubw", HORIZONTAL_SUBTRACT, I2, PAIR) \
    X(VPHSUBD, "vphsubd", HORIZONTAL_SUBTRACT, I4, PAIR) \
    X(VHSUBPS, "vhsubps", HORIZONTAL_SUBTRACT, R4, PAIR) \
    X(VHSUBPD, "vhsubpd", HORIZONTAL_SUBTRACT, R8, PAIR) \
    X(VPHSUBSW, "vphsubsw", HORIZONTAL_SUBTRACT_SATURATE, I2, PAIR) \
    X(VADDSUBPS, "vaddsubps", ADD_SUBTRACT, R4, PAIR) \
    X(VADDSUBPD, "vaddsubpd", ADD_SUBTRACT, R8, PAIR) \
    X(VDPPS, "vdpps", DOT_PRODUCT, R4, PAIR_BYTE) \
    X(VDPPD, "vdppd", DOT_PRODUCT, R8, PAIR_BYTE) \
    X(VROUNDPS, "vroundps", ROUND, R4, UNARY_BYTE) \
    X(VROUNDPD, "vroundpd", ROUND, R8, UNARY_BYTE) \
    X(VPCMPEQB, "vpcmpeqb", COMPARE_EQUAL, INT8, COMMUTING) \
    X(VPCMPEQW, "vpcmpeqw", COMPARE_EQUAL, INT16, COMMUTING) \
    X(VPCMPEQD, "vpcmpeqd", COMPARE_EQUAL, INT32, COMMUTING) \
    X(VPCMPEQQ, "vpcmpeqq", COMPARE_EQUAL, INT64, COMMUTING) \
    X(VPCMPGTB, "vpcmpgtb", COMPARE_GREATER_THAN, I1, PAIR) \
    X(VPCMPGTW, "vpcmpgtw", COMPARE_GREATER_THAN, I2, PAIR) \
    X(VPCMPGTD, "vpcmpgtd", COMPARE_GREATER_THAN, I4, PAIR) \
    X(VPCMPGTQ, "vpcmpgtq", COMPARE_GREATER_THAN, I8, PAIR) \
    X(VCMPPS, "vcmpps", COMPARE, R4, PAIR_BYTE) \
    X(VCMPPD, "vcmppd", COMPARE, R8, PAIR_BYTE) \
    X(VPSLLW, "vpsllw", SHL, INT16, COUNTED) \
    X(VPSLLD, "vpslld", SHL, INT32, COUNTED) \
    X(VPSLLQ, "vpsllq", SHL, INT64, COUNTED) \
    X(VPSLLW_BY, "vpsllw_by", SHL_CONSTANT, INT16, SHIFT) \
    X(VPSLLD_BY, "vpslld_by", SHL_CONSTANT, INT32, SHIFT) \
    X(VPSLLQ_BY, "vpsllq_by", SHL_CONSTANT, INT64, SHIFT) \
    X(VPSRLW, "vpsrlw", USHR, INT16, COUNTED) \
    X(VPSRLD, "vpsrld", USHR, INT32, COUNTED) \
    X(VPSRLQ, "vpsrlq", USHR, INT64, COUNTED) \
    X(VPSRLW_BY, "vpsrlw_by", USHR_CONSTANT, INT16, SHIFT) \
    X(VPSRLD_BY, "vpsrld_by", USHR_CONSTANT, INT32, SHIFT) \
    X(VPSRLQ_BY, "vpsrlq_by", USHR_CONSTANT, INT64, SHIFT) \
    X(VPSRAW, "vpsraw", SHR, INT16, COUNTED) \
    X(VPSRAD, "vpsrad", SHR, INT32, COUNTED) \
    X(VPSRAW_BY, "vpsraw_by", SHR_CONSTANT, INT16, SHIFT) \
    X(VPSRAD_BY, "vpsrad_by", SHR_CONSTANT, INT32, SHIFT) \
    X(VPSLLVD, "vpsllvd", SHL_VARIABLE, INT32, PAIR) \
    X(VPSLLVQ, "vpsllvq", SHL_VARIABLE, INT64, PAIR) \
    X(VPSRLVD, "vpsrlvd", USHR_VARIABLE, INT32, PAIR) \
    X(VPSRLVQ, "vpsrlvq", USHR_VARIABLE, INT64, PAIR) \
    X(VPSRAVD, "vpsravd", SHR_VARIABLE, INT32, PAIR) \
    X(VPSLLDQ, "vpslldq", SHIFT_BYTES_LEFT, ANY, SHIFT) \
    X(VPSRLDQ, "vpsrldq", SHIFT_BYTES_RIGHT, ANY, SHIFT) \
    X(VPACKSSWB, "vpacksswb", PACK_SIGNED_SATURATE, INT16, PAIR) \
    X(VPACKSSDW, "vpackssdw", PACK_SIGNED_SATURATE, INT32, PAIR) \
    X(VPACKUSWB, "vpackuswb", PACK_UNSIGNED_SATURATE, INT16, PAIR) \
    X(VPACKUSDW, "vpackusdw", PACK_UNSIGNED_SATURATE, INT32, PAIR) \
    X(VPUNPCKLBW, "vpunpcklbw", UNPACK_LOW, INT8, PAIR) \
    X(VPUNPCKLWD, "vpunpcklwd", UNPACK_LOW, INT16, PAIR) \
    X(VPUNPCKLDQ, "vpunpckldq", UNPACK_LOW, INT32, PAIR) \
    X(VPUNPCKLQDQ, "vpunpcklqdq", UNPACK_LOW, INT64, PAIR) \
    X(VUNPCKLPS, "vunpcklps", UNPACK_LOW, R4, PAIR) \
    X(VUNPCKLPD, "vunpcklpd", UNPACK_LOW, R8, PAIR) \
    X(VPUNPCKHBW, "vpunpckhbw", UNPACK_HIGH, INT8, PAIR) \
    X(VPUNPCKHWD, "vpunpckhwd", UNPACK_HIGH, INT16, PAIR) \
    X(VPUNPCKHDQ, "vpunpckhdq", UNPACK_HIGH, INT32, PAIR) \
    X(VPUNPCKHQDQ, "vpunpckhqdq", UNPACK_HIGH, INT64, PAIR) \
    X(VUNPCKHPS, "vunpckhps", UNPACK_HIGH, R4, PAIR) \
    X(VUNPCKHPD, "vunpckhpd", UNPACK_HIGH, R8, PAIR) \
    X(VPSHUFB, "vpshufb", SHUFFLE, INT8, PAIR) \
    X(VPSHUFD, "vpshufd", SHUFFLE, INT32, UNARY_BYTE) \
    X(VSHUFPS, "vshufps", SHUFFLE, R4, PAIR_BYTE) \
    X(VSHUFPD, "vshufpd", SHUFFLE, R8, PAIR_BYTE) \
    X(VPSHUFHW, "vpshufhw", SHUFFLE_HIGH, INT16, UNARY_BYTE) \
    X(VPSHUFLW, "vpshuflw", SHUFFLE_LOW, INT16, UNARY_BYTE) \
    X(VPALIGNR, "vpalignr", ALIGN_RIGHT, ANY, PAIR_BYTE) \
    X(VPERMILPS_BY, "vpermilps_by", PERMUTE, R4, UNARY_BYTE) \
    X(VPERMILPD_BY, "vpermilpd_by", PERMUTE, R8, UNARY_BYTE) \
    X(VPERMILPS, "vpermilps", PERMUTE_VAR, R4, PAIR) \
    X(VPERMILPD, "vpermilpd", PERMUTE_VAR, R8, PAIR) \
    X(VPERM2I128, "vperm2i128", PERMUTE_HALVES, ANY, PAIR_BYTE) \
    X(VPERMQ, "vpermq", PERMUTE_QUARTERS, ANY, UNARY_BYTE) \
    X(VPERMD, "vpermd", PERMUTE_EIGHTHS, ANY, PAIR) \
    X(VPBLENDW, "vpblendw", BLEND, INT16, PAIR_BYTE) \
    X(VPBLENDD, "vpblendd", BLEND, INT32, PAIR_BYTE) \
    X(VBLENDPS, "vblendps", BLEND, R4, PAIR_BYTE) \
    X(VBLENDPD, "vblendpd", BLEND, R8, PAIR_BYTE) \
    X(VPBLENDVB, "vpblendvb", BLEND_VARIABLE, INTEGER, BLEND) \
    X(VBLENDVPS, "vblendvps", BLEND_VARIABLE, R4, BLEND) \
    X(VBLENDVPD, "vblendvpd", BLEND_VARIABLE, R8, BLEND) \
    X(VPMOVSXBW, "vpmovsxbw", TO_INT16, I1, CONVERT) \
    X(VPMOVZXBW, "vpmovzxbw", TO_INT16, U1, CONVERT) \
    X(VPMOVSXBD, "vpmovsxbd", TO_INT32, I1, CONVERT) \
    X(VPMOVZXBD, "vpmovzxbd", TO_INT32, U1, CONVERT) \
    X(VPMOVSXWD, "vpmovsxwd", TO_INT32, I2, CONVERT) \
    X(VPMOVZXWD, "vpmovzxwd", TO_INT32, U2, CONVERT) \
    X(VCVTPS2DQ, "vcvtps2dq", TO_INT32, R4, CONVERT) \
    X(VCVTPD2DQ, "vcvtpd2dq", TO_INT32, R8, CONVERT) \
    X(VCVTTPS2DQ, "vcvttps2dq", TRUNCATE_TO_INT32, R4, CONVERT) \
    X(VCVTTPD2DQ, "vcvttpd2dq", TRUNCATE_TO_INT32, R8, CONVERT) \
    X(VPMOVSXBQ, "vpmovsxbq", TO_INT64, I1, CONVERT) \
    X(VPMOVZXBQ, "vpmovzxbq", TO_INT64, U1, CONVERT) \
    X(VPMOVSXWQ, "vpmovsxwq", TO_INT64, I2, CONVERT) \
    X(VPMOVZXWQ, "vpmovzxwq", TO_INT64, U2, CONVERT) \
    X(VPMOVSXDQ, "vpmovsxdq", TO_INT64, I4, CONVERT) \
    X(VPMOVZXDQ, "vpmovzxdq", TO_INT64, U4, CONVERT) \
    X(VCVTDQ2PS, "vcvtdq2ps", TO_SINGLE, I4, CONVERT) \
    X(VCVTPD2PS, "vcvtpd2ps", TO_SINGLE, R8, CONVERT) \
    X(VCVTDQ2PD, "vcvtdq2pd", TO_DOUBLE, I4, CONVERT) \
    X(VCVTPS2PD, "vcvtps2pd", TO_DOUBLE, R4, CONVERT) \
    X(VPMOVMSKB, "vpmovmskb", MOVE_MASK, INT8, MASK) \
    X(VMOVMSKPS, "vmovmskps", MOVE_MASK, R4, MASK) \
    X(VMOVMSKPD, "vmovmskpd", MOVE_MASK, R8, MASK) \
    X(VPTEST_Z, "vptest_z", TEST_Z, INTEGER, TEST) \
    X(VTESTPS_Z, "vtestps_z", TEST_Z, R4, TEST) \
    X(VTESTPD_Z, "vtestpd_z", TEST_Z, R8, TEST) \
    X(VPTEST_C, "vptest_c", TEST_C, INTEGER, TEST) \
    X(VTESTPS_C, "vtestps_c", TEST_C, R4, TEST) \
    X(VTESTPD_C, "vtestpd_c", TEST_C, R8, TEST) \
    X(VADDSS, "vaddss", ADD_SCALAR, R4, PAIR) \
    X(VADDSD, "vaddsd", ADD_SCALAR, R8, PAIR) \
    X(VSUBSS, "vsubss", SUBTRACT_SCALAR, R4, PAIR) \
    X(VSUBSD, "vsubsd", SUBTRACT_SCALAR, R8, PAIR) \
    X(VMULSS, "vmulss", MULTIPLY_SCALAR, R4, PAIR) \
    X(VMULSD, "vmulsd", MULTIPLY_SCALAR, R8, PAIR) \
    X(VDIVSS, "vdivss", DIVIDE_SCALAR, R4, PAIR) \
    X(VDIVSD, "vdivsd", DIVIDE_SCALAR, R8, PAIR) \
    X(VMINSS, "vminss", MIN_SCALAR, R4, PAIR) \
    X(VMINSD, "vminsd", MIN_SCALAR, R8, PAIR) \
    X(VMAXSS, "vmaxss", MAX_SCALAR, R4, PAIR) \
    X(VMAXSD, "vmaxsd", MAX_SCALAR, R8, PAIR) \
    X(VSQRTSS, "vsqrtss", SQRT_SCALAR, R4, PAIR) \
    X(VSQRTSD, "vsqrtsd", SQRT_SCALAR, R8, PAIR) \
    X(VRCPSS, "vrcpss", RECIPROCAL_SCALAR, R4, PAIR) \
    X(VRSQRTSS, "vrsqrtss", RECIPROCAL_SQRT_SCALAR, R4, PAIR) \
    X(VROUNDSS, "vroundss", ROUND_SCALAR, R4, PAIR_BYTE) \
    X(VROUNDSD, "vroundsd", ROUND_SCALAR, R8, PAIR_BYTE) \
    X(VCMPSS, "vcmpss", COMPARE_SCALAR, R4, PAIR_BYTE) \
    X(VCMPSD, "vcmpsd", COMPARE_SCALAR, R8, PAIR_BYTE) \
    X(VFMADD231PS, "vfmadd231ps", MULTIPLY_ADD, R4, FUSED) \
    X(VFMADD231PD, "vfmadd231pd", MULTIPLY_ADD, R8, FUSED) \
    X(VFMSUB231PS, "vfmsub231ps", MULTIPLY_SUBTRACT, R4, FUSED) \
    X(VFMSUB231PD, "vfmsub231pd", MULTIPLY_SUBTRACT, R8, FUSED) \
    X(VFNMADD231PS, "vfnmadd231ps", MULTIPLY_ADD_NEGATED, R4, FUSED) \
    X(VFNMADD231PD, "vfnmadd231pd", MULTIPLY_ADD_NEGATED, R8, FUSED) \
    X(VFNMSUB231PS, "vfnmsub231ps", MULTIPLY_SUBTRACT_NEGATED, R4, FUSED) \
    X(VFNMSUB231PD, "vfnmsub231pd", MULTIPLY_SUBTRACT_NEGATED, R8, FUSED) \
    X(VFMADDSUB231PS, "vfmaddsub231ps", MULTIPLY_ADD_SUBTRACT, R4, FUSED) \
    X(VFMADDSUB231PD, "vfmaddsub231pd", MULTIPLY_ADD_SUBTRACT, R8, FUSED) \
    X(VFMSUBADD231PS, "vfmsubadd231ps", MULTIPLY_SUBTRACT_ADD, R4, FUSED) \
    X(VFMSUBADD231PD, "vfmsubadd231pd", MULTIPLY_SUBTRACT_ADD, R8, FUSED) \
    X(VFMADD213SS, "vfmadd213ss", MULTIPLY_ADD_SCALAR, R4, FUSED_SCALAR) \
    X(VFMADD213SD, "vfmadd213sd", MULTIPLY_ADD_SCALAR, R8, FUSED_SCALAR) \
    X(VFMSUB213SS, "vfmsub213ss", MULTIPLY_SUBTRACT_SCALAR, R4, FUSED_SCALAR) \
    X(VFMSUB213SD, "vfmsub213sd", MULTIPLY_SUBTRACT_SCALAR, R8, FUSED_SCALAR) \
    X(VFNMADD213SS, "vfnmadd213ss", MULTIPLY_ADD_NEGATED_SCALAR, R4, FUSED_SCALAR) \
    X(VFNMADD213SD, "vfnmadd213sd", MULTIPLY_ADD_NEGATED_SCALAR, R8, FUSED_SCALAR) \
    X(VFNMSUB213SS, "vfnmsub213ss", MULTIPLY_SUBTRACT_NEGATED_SCALAR, R4, FUSED_SCALAR) \
    X(VFNMSUB213SD, "vfnmsub213sd", MULTIPLY_SUBTRACT_NEGATED_SCALAR, R8, FUSED_SCALAR) \
    X(VPMASKMOVD_LOAD, "vpmaskmovd_load", MASK_LOAD, ANY32, MASK_LOAD) \
    X(VPMASKMOVQ_LOAD, "vpmaskmovq_load", MASK_LOAD, ANY64, MASK_LOAD) \
    X(VPMASKMOVD_STORE, "vpmaskmovd_store", MASK_STORE, ANY32, MASK_STORE) \
    X(VPMASKMOVQ_STORE, "vpmaskmovq_store", MASK_STORE, ANY64, MASK_STORE) \
    X(VMASKMOVDQU, "vmaskmovdqu", MASK_MOVE, ANY, MASK_MOVE) \
    X(VMOVNTDQ, "vmovntdq", STORE_ALIGNED_NON_TEMPORAL, ANY, STREAM)
// clang-format on

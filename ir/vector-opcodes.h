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

// Columns: name, text, operation, the lanes of its first vector, shape (see ir/lanes.h), and for the back end its
// prefix, its opcode with the escape bytes, and the ModRM digit or WIDE for VEX.W.
#define VECTOR_OPCODES(X) \
    X(VPADDB, "vpaddb", ADD, INT8, COMMUTING, 0x66, 0x0ffc, 0) \
    X(VPADDW, "vpaddw", ADD, INT16, COMMUTING, 0x66, 0x0ffd, 0) \
    X(VPADDD, "vpaddd", ADD, INT32, COMMUTING, 0x66, 0x0ffe, 0) \
    X(VPADDQ, "vpaddq", ADD, INT64, COMMUTING, 0x66, 0x0fd4, 0) \
    X(VADDPS, "vaddps", ADD, R4, COMMUTING, 0, 0x0f58, 0) \
    X(VADDPD, "vaddpd", ADD, R8, COMMUTING, 0x66, 0x0f58, 0) \
    X(VPSUBB, "vpsubb", SUBTRACT, INT8, PAIR, 0x66, 0x0ff8, 0) \
    X(VPSUBW, "vpsubw", SUBTRACT, INT16, PAIR, 0x66, 0x0ff9, 0) \
    X(VPSUBD, "vpsubd", SUBTRACT, INT32, PAIR, 0x66, 0x0ffa, 0) \
    X(VPSUBQ, "vpsubq", SUBTRACT, INT64, PAIR, 0x66, 0x0ffb, 0) \
    X(VSUBPS, "vsubps", SUBTRACT, R4, PAIR, 0, 0x0f5c, 0) \
    X(VSUBPD, "vsubpd", SUBTRACT, R8, PAIR, 0x66, 0x0f5c, 0) \
    X(VPADDSB, "vpaddsb", ADD_SATURATE, I1, COMMUTING, 0x66, 0x0fec, 0) \
    X(VPADDSW, "vpaddsw", ADD_SATURATE, I2, COMMUTING, 0x66, 0x0fed, 0) \
    X(VPADDUSB, "vpaddusb", ADD_SATURATE, U1, COMMUTING, 0x66, 0x0fdc, 0) \
    X(VPADDUSW, "vpaddusw", ADD_SATURATE, U2, COMMUTING, 0x66, 0x0fdd, 0) \
    X(VPSUBSB, "vpsubsb", SUBTRACT_SATURATE, I1, PAIR, 0x66, 0x0fe8, 0) \
    X(VPSUBSW, "vpsubsw", SUBTRACT_SATURATE, I2, PAIR, 0x66, 0x0fe9, 0) \
    X(VPSUBUSB, "vpsubusb", SUBTRACT_SATURATE, U1, PAIR, 0x66, 0x0fd8, 0) \
    X(VPSUBUSW, "vpsubusw", SUBTRACT_SATURATE, U2, PAIR, 0x66, 0x0fd9, 0) \
    X(VPMULDQ, "vpmuldq", MULTIPLY, I4, COMMUTING, 0x66, 0x0f3828, 0) \
    X(VPMULUDQ, "vpmuludq", MULTIPLY, U4, COMMUTING, 0x66, 0x0ff4, 0) \
    X(VMULPS, "vmulps", MULTIPLY, R4, COMMUTING, 0, 0x0f59, 0) \
    X(VMULPD, "vmulpd", MULTIPLY, R8, COMMUTING, 0x66, 0x0f59, 0) \
    X(VPMULLW, "vpmullw", MULTIPLY_LOW, INT16, COMMUTING, 0x66, 0x0fd5, 0) \
    X(VPMULLD, "vpmulld", MULTIPLY_LOW, INT32, COMMUTING, 0x66, 0x0f3840, 0) \
    X(VPMULHW, "vpmulhw", MULTIPLY_HIGH, I2, COMMUTING, 0x66, 0x0fe5, 0) \
    X(VPMULHUW, "vpmulhuw", MULTIPLY_HIGH, U2, COMMUTING, 0x66, 0x0fe4, 0) \
    X(VPMULHRSW, "vpmulhrsw", MULTIPLY_HIGH_ROUND_SCALE, I2, COMMUTING, 0x66, 0x0f380b, 0) \
    X(VPMADDWD, "vpmaddwd", MULTIPLY_ADD_ADJACENT, I2, PAIR, 0x66, 0x0ff5, 0) \
    X(VPMADDUBSW, "vpmaddubsw", MULTIPLY_ADD_ADJACENT, U1, PAIR, 0x66, 0x0f3804, 0) \
    X(VDIVPS, "vdivps", DIVIDE, R4, PAIR, 0, 0x0f5e, 0) \
    X(VDIVPD, "vdivpd", DIVIDE, R8, PAIR, 0x66, 0x0f5e, 0) \
    X(VSQRTPS, "vsqrtps", SQRT, R4, UNARY, 0, 0x0f51, 0) \
    X(VSQRTPD, "vsqrtpd", SQRT, R8, UNARY, 0x66, 0x0f51, 0) \
    X(VRCPPS, "vrcpps", RECIPROCAL, R4, UNARY, 0, 0x0f53, 0) \
    X(VRSQRTPS, "vrsqrtps", RECIPROCAL_SQRT, R4, UNARY, 0, 0x0f52, 0) \
    X(VPMINSB, "vpminsb", MIN, I1, COMMUTING, 0x66, 0x0f3838, 0) \
    X(VPMINUB, "vpminub", MIN, U1, COMMUTING, 0x66, 0x0fda, 0) \
    X(VPMINSW, "vpminsw", MIN, I2, COMMUTING, 0x66, 0x0fea, 0) \
    X(VPMINUW, "vpminuw", MIN, U2, COMMUTING, 0x66, 0x0f383a, 0) \
    X(VPMINSD, "vpminsd", MIN, I4, COMMUTING, 0x66, 0x0f3839, 0) \
    X(VPMINUD, "vpminud", MIN, U4, COMMUTING, 0x66, 0x0f383b, 0) \
    X(VMINPS, "vminps", MIN, R4, PAIR, 0, 0x0f5d, 0) \
    X(VMINPD, "vminpd", MIN, R8, PAIR, 0x66, 0x0f5d, 0) \
    X(VPMAXSB, "vpmaxsb", MAX, I1, COMMUTING, 0x66, 0x0f383c, 0) \
    X(VPMAXUB, "vpmaxub", MAX, U1, COMMUTING, 0x66, 0x0fde, 0) \
    X(VPMAXSW, "vpmaxsw", MAX, I2, COMMUTING, 0x66, 0x0fee, 0) \
    X(VPMAXUW, "vpmaxuw", MAX, U2, COMMUTING, 0x66, 0x0f383e, 0) \
    X(VPMAXSD, "vpmaxsd", MAX, I4, COMMUTING, 0x66, 0x0f383d, 0) \
    X(VPMAXUD, "vpmaxud", MAX, U4, COMMUTING, 0x66, 0x0f383f, 0) \
    X(VMAXPS, "vmaxps", MAX, R4, PAIR, 0, 0x0f5f, 0) \
    X(VMAXPD, "vmaxpd", MAX, R8, PAIR, 0x66, 0x0f5f, 0) \
    X(VPAND, "vpand", AND, INTEGER, COMMUTING, 0x66, 0x0fdb, 0) \
    X(VANDPS, "vandps", AND, FLOAT, COMMUTING, 0, 0x0f54, 0) \
    X(VPANDN, "vpandn", AND_NOT, INTEGER, PAIR, 0x66, 0x0fdf, 0) \
    X(VANDNPS, "vandnps", AND_NOT, FLOAT, PAIR, 0, 0x0f55, 0) \
    X(VPOR, "vpor", OR, INTEGER, COMMUTING, 0x66, 0x0feb, 0) \
    X(VORPS, "vorps", OR, FLOAT, COMMUTING, 0, 0x0f56, 0) \
    X(VPXOR, "vpxor", XOR, INTEGER, COMMUTING, 0x66, 0x0fef, 0) \
    X(VXORPS, "vxorps", XOR, FLOAT, COMMUTING, 0, 0x0f57, 0) \
    X(VPABSB, "vpabsb", ABS, I1, UNARY, 0x66, 0x0f381c, 0) \
    X(VPABSW, "vpabsw", ABS, I2, UNARY, 0x66, 0x0f381d, 0) \
    X(VPABSD, "vpabsd", ABS, I4, UNARY, 0x66, 0x0f381e, 0) \
    X(VPSIGNB, "vpsignb", SIGN, INT8, PAIR, 0x66, 0x0f3808, 0) \
    X(VPSIGNW, "vpsignw", SIGN, INT16, PAIR, 0x66, 0x0f3809, 0) \
    X(VPSIGND, "vpsignd", SIGN, INT32, PAIR, 0x66, 0x0f380a, 0) \
    X(VPAVGB, "vpavgb", AVERAGE, U1, COMMUTING, 0x66, 0x0fe0, 0) \
    X(VPAVGW, "vpavgw", AVERAGE, U2, COMMUTING, 0x66, 0x0fe3, 0) \
    X(VPSADBW, "vpsadbw", SUM_ABSOLUTE_DIFFERENCES, U1, COMMUTING, 0x66, 0x0ff6, 0) \
    X(VMPSADBW, "vmpsadbw", MULTIPLE_SUM_DIFFERENCES, U1, PAIR_BYTE, 0x66, 0x0f3a42, 0) \
    X(VPHMINPOSUW, "vphminposuw", MIN_HORIZONTAL, U2, UNARY, 0x66, 0x0f3841, 0) \
    X(VPHADDW, "vphaddw", HORIZONTAL_ADD, I2, PAIR, 0x66, 0x0f3801, 0) \
    X(VPHADDD, "vphaddd", HORIZONTAL_ADD, I4, PAIR, 0x66, 0x0f3802, 0) \
    X(VHADDPS, "vhaddps", HORIZONTAL_ADD, R4, PAIR, 0xf2, 0x0f7c, 0) \
    X(VHADDPD, "vhaddpd", HORIZONTAL_ADD, R8, PAIR, 0x66, 0x0f7c, 0) \
    X(VPHADDSW, "vphaddsw", HORIZONTAL_ADD_SATURATE, I2, PAIR, 0x66, 0x0f3803, 0) \
    X(VPHSUBW, "vphsubw", HORIZONTAL_SUBTRACT, I2, PAIR, 0x66, 0x0f3805, 0) \
    X(VPHSUBD, "vphsubd", HORIZONTAL_SUBTRACT, I4, PAIR, 0x66, 0x0f3806, 0) \
    X(VHSUBPS, "vhsubps", HORIZONTAL_SUBTRACT, R4, PAIR, 0xf2, 0x0f7d, 0) \
    X(VHSUBPD, "vhsubpd", HORIZONTAL_SUBTRACT, R8, PAIR, 0x66, 0x0f7d, 0) \
    X(VPHSUBSW, "vphsubsw", HORIZONTAL_SUBTRACT_SATURATE, I2, PAIR, 0x66, 0x0f3807, 0) \
    X(VADDSUBPS, "vaddsubps", ADD_SUBTRACT, R4, PAIR, 0xf2, 0x0fd0, 0) \
    X(VADDSUBPD, "vaddsubpd", ADD_SUBTRACT, R8, PAIR, 0x66, 0x0fd0, 0) \
    X(VDPPS, "vdpps", DOT_PRODUCT, R4, PAIR_BYTE, 0x66, 0x0f3a40, 0) \
    X(VDPPD, "vdppd", DOT_PRODUCT, R8, PAIR_BYTE, 0x66, 0x0f3a41, 0) \
    X(VROUNDPS, "vroundps", ROUND, R4, UNARY_BYTE, 0x66, 0x0f3a08, 0) \
    X(VROUNDPD, "vroundpd", ROUND, R8, UNARY_BYTE, 0x66, 0x0f3a09, 0) \
    X(VPCMPEQB, "vpcmpeqb", COMPARE_EQUAL, INT8, COMMUTING, 0x66, 0x0f74, 0) \
    X(VPCMPEQW, "vpcmpeqw", COMPARE_EQUAL, INT16, COMMUTING, 0x66, 0x0f75, 0) \
    X(VPCMPEQD, "vpcmpeqd", COMPARE_EQUAL, INT32, COMMUTING, 0x66, 0x0f76, 0) \
    X(VPCMPEQQ, "vpcmpeqq", COMPARE_EQUAL, INT64, COMMUTING, 0x66, 0x0f3829, 0) \
    X(VPCMPGTB, "vpcmpgtb", COMPARE_GREATER_THAN, I1, PAIR, 0x66, 0x0f64, 0) \
    X(VPCMPGTW, "vpcmpgtw", COMPARE_GREATER_THAN, I2, PAIR, 0x66, 0x0f65, 0) \
    X(VPCMPGTD, "vpcmpgtd", COMPARE_GREATER_THAN, I4, PAIR, 0x66, 0x0f66, 0) \
    X(VPCMPGTQ, "vpcmpgtq", COMPARE_GREATER_THAN, I8, PAIR, 0x66, 0x0f3837, 0) \
    X(VCMPPS, "vcmpps", COMPARE, R4, PAIR_BYTE, 0, 0x0fc2, 0) \
    X(VCMPPD, "vcmppd", COMPARE, R8, PAIR_BYTE, 0x66, 0x0fc2, 0) \
    X(VPSLLW, "vpsllw", SHL, INT16, COUNTED, 0x66, 0x0ff1, 0) \
    X(VPSLLD, "vpslld", SHL, INT32, COUNTED, 0x66, 0x0ff2, 0) \
    X(VPSLLQ, "vpsllq", SHL, INT64, COUNTED, 0x66, 0x0ff3, 0) \
    X(VPSLLW_BY, "vpsllw_by", SHL_CONSTANT, INT16, SHIFT, 0x66, 0x0f71, 6) \
    X(VPSLLD_BY, "vpslld_by", SHL_CONSTANT, INT32, SHIFT, 0x66, 0x0f72, 6) \
    X(VPSLLQ_BY, "vpsllq_by", SHL_CONSTANT, INT64, SHIFT, 0x66, 0x0f73, 6) \
    X(VPSRLW, "vpsrlw", USHR, INT16, COUNTED, 0x66, 0x0fd1, 0) \
    X(VPSRLD, "vpsrld", USHR, INT32, COUNTED, 0x66, 0x0fd2, 0) \
    X(VPSRLQ, "vpsrlq", USHR, INT64, COUNTED, 0x66, 0x0fd3, 0) \
    X(VPSRLW_BY, "vpsrlw_by", USHR_CONSTANT, INT16, SHIFT, 0x66, 0x0f71, 2) \
    X(VPSRLD_BY, "vpsrld_by", USHR_CONSTANT, INT32, SHIFT, 0x66, 0x0f72, 2) \
    X(VPSRLQ_BY, "vpsrlq_by", USHR_CONSTANT, INT64, SHIFT, 0x66, 0x0f73, 2) \
    X(VPSRAW, "vpsraw", SHR, INT16, COUNTED, 0x66, 0x0fe1, 0) \
    X(VPSRAD, "vpsrad", SHR, INT32, COUNTED, 0x66, 0x0fe2, 0) \
    X(VPSRAW_BY, "vpsraw_by", SHR_CONSTANT, INT16, SHIFT, 0x66, 0x0f71, 4) \
    X(VPSRAD_BY, "vpsrad_by", SHR_CONSTANT, INT32, SHIFT, 0x66, 0x0f72, 4) \
    X(VPSLLVD, "vpsllvd", SHL_VARIABLE, INT32, PAIR, 0x66, 0x0f3847, 0) \
    X(VPSLLVQ, "vpsllvq", SHL_VARIABLE, INT64, PAIR, 0x66, 0x0f3847, WIDE) \
    X(VPSRLVD, "vpsrlvd", USHR_VARIABLE, INT32, PAIR, 0x66, 0x0f3845, 0) \
    X(VPSRLVQ, "vpsrlvq", USHR_VARIABLE, INT64, PAIR, 0x66, 0x0f3845, WIDE) \
    X(VPSRAVD, "vpsravd", SHR_VARIABLE, INT32, PAIR, 0x66, 0x0f3846, 0) \
    X(VPSLLDQ, "vpslldq", SHIFT_BYTES_LEFT, ANY, SHIFT, 0x66, 0x0f73, 7) \
    X(VPSRLDQ, "vpsrldq", SHIFT_BYTES_RIGHT, ANY, SHIFT, 0x66, 0x0f73, 3) \
    X(VPACKSSWB, "vpacksswb", PACK_SIGNED_SATURATE, INT16, PAIR, 0x66, 0x0f63, 0) \
    X(VPACKSSDW, "vpackssdw", PACK_SIGNED_SATURATE, INT32, PAIR, 0x66, 0x0f6b, 0) \
    X(VPACKUSWB, "vpackuswb", PACK_UNSIGNED_SATURATE, INT16, PAIR, 0x66, 0x0f67, 0) \
    X(VPACKUSDW, "vpackusdw", PACK_UNSIGNED_SATURATE, INT32, PAIR, 0x66, 0x0f382b, 0) \
    X(VPUNPCKLBW, "vpunpcklbw", UNPACK_LOW, INT8, PAIR, 0x66, 0x0f60, 0) \
    X(VPUNPCKLWD, "vpunpcklwd", UNPACK_LOW, INT16, PAIR, 0x66, 0x0f61, 0) \
    X(VPUNPCKLDQ, "vpunpckldq", UNPACK_LOW, INT32, PAIR, 0x66, 0x0f62, 0) \
    X(VPUNPCKLQDQ, "vpunpcklqdq", UNPACK_LOW, INT64, PAIR, 0x66, 0x0f6c, 0) \
    X(VUNPCKLPS, "vunpcklps", UNPACK_LOW, R4, PAIR, 0, 0x0f14, 0) \
    X(VUNPCKLPD, "vunpcklpd", UNPACK_LOW, R8, PAIR, 0x66, 0x0f14, 0) \
    X(VPUNPCKHBW, "vpunpckhbw", UNPACK_HIGH, INT8, PAIR, 0x66, 0x0f68, 0) \
    X(VPUNPCKHWD, "vpunpckhwd", UNPACK_HIGH, INT16, PAIR, 0x66, 0x0f69, 0) \
    X(VPUNPCKHDQ, "vpunpckhdq", UNPACK_HIGH, INT32, PAIR, 0x66, 0x0f6a, 0) \
    X(VPUNPCKHQDQ, "vpunpckhqdq", UNPACK_HIGH, INT64, PAIR, 0x66, 0x0f6d, 0) \
    X(VUNPCKHPS, "vunpckhps", UNPACK_HIGH, R4, PAIR, 0, 0x0f15, 0) \
    X(VUNPCKHPD, "vunpckhpd", UNPACK_HIGH, R8, PAIR, 0x66, 0x0f15, 0) \
    X(VPSHUFB, "vpshufb", SHUFFLE, INT8, PAIR, 0x66, 0x0f3800, 0) \
    X(VPSHUFD, "vpshufd", SHUFFLE, INT32, UNARY_BYTE, 0x66, 0x0f70, 0) \
    X(VSHUFPS, "vshufps", SHUFFLE, R4, PAIR_BYTE, 0, 0x0fc6, 0) \
    X(VSHUFPD, "vshufpd", SHUFFLE, R8, PAIR_BYTE, 0x66, 0x0fc6, 0) \
    X(VPSHUFHW, "vpshufhw", SHUFFLE_HIGH, INT16, UNARY_BYTE, 0xf3, 0x0f70, 0) \
    X(VPSHUFLW, "vpshuflw", SHUFFLE_LOW, INT16, UNARY_BYTE, 0xf2, 0x0f70, 0) \
    X(VPALIGNR, "vpalignr", ALIGN_RIGHT, ANY, PAIR_BYTE, 0x66, 0x0f3a0f, 0) \
    X(VPERMILPS_BY, "vpermilps_by", PERMUTE, R4, UNARY_BYTE, 0x66, 0x0f3a04, 0) \
    X(VPERMILPD_BY, "vpermilpd_by", PERMUTE, R8, UNARY_BYTE, 0x66, 0x0f3a05, 0) \
    X(VPERMILPS, "vpermilps", PERMUTE_VAR, R4, PAIR, 0x66, 0x0f380c, 0) \
    X(VPERMILPD, "vpermilpd", PERMUTE_VAR, R8, PAIR, 0x66, 0x0f380d, 0) \
    X(VPERM2I128, "vperm2i128", PERMUTE_HALVES, ANY, PAIR_BYTE, 0x66, 0x0f3a46, 0) \
    X(VPERMQ, "vpermq", PERMUTE_QUARTERS, ANY, UNARY_BYTE, 0x66, 0x0f3a00, WIDE) \
    X(VPERMD, "vpermd", PERMUTE_EIGHTHS, ANY, PAIR, 0x66, 0x0f3836, 0) \
    X(VPBLENDW, "vpblendw", BLEND, INT16, PAIR_BYTE, 0x66, 0x0f3a0e, 0) \
    X(VPBLENDD, "vpblendd", BLEND, INT32, PAIR_BYTE, 0x66, 0x0f3a02, 0) \
    X(VBLENDPS, "vblendps", BLEND, R4, PAIR_BYTE, 0x66, 0x0f3a0c, 0) \
    X(VBLENDPD, "vblendpd", BLEND, R8, PAIR_BYTE, 0x66, 0x0f3a0d, 0) \
    X(VPBLENDVB, "vpblendvb", BLEND_VARIABLE, INTEGER, BLEND, 0x66, 0x0f3a4c, 0) \
    X(VBLENDVPS, "vblendvps", BLEND_VARIABLE, R4, BLEND, 0x66, 0x0f3a4a, 0) \
    X(VBLENDVPD, "vblendvpd", BLEND_VARIABLE, R8, BLEND, 0x66, 0x0f3a4b, 0) \
    X(VPMOVSXBW, "vpmovsxbw", TO_INT16, I1, CONVERT, 0x66, 0x0f3820, 0) \
    X(VPMOVZXBW, "vpmovzxbw", TO_INT16, U1, CONVERT, 0x66, 0x0f3830, 0) \
    X(VPMOVSXBD, "vpmovsxbd", TO_INT32, I1, CONVERT, 0x66, 0x0f3821, 0) \
    X(VPMOVZXBD, "vpmovzxbd", TO_INT32, U1, CONVERT, 0x66, 0x0f3831, 0) \
    X(VPMOVSXWD, "vpmovsxwd", TO_INT32, I2, CONVERT, 0x66, 0x0f3823, 0) \
    X(VPMOVZXWD, "vpmovzxwd", TO_INT32, U2, CONVERT, 0x66, 0x0f3833, 0) \
    X(VCVTPS2DQ, "vcvtps2dq", TO_INT32, R4, CONVERT, 0x66, 0x0f5b, 0) \
    X(VCVTPD2DQ, "vcvtpd2dq", TO_INT32, R8, CONVERT, 0xf2, 0x0fe6, 0) \
    X(VCVTTPS2DQ, "vcvttps2dq", TRUNCATE_TO_INT32, R4, CONVERT, 0xf3, 0x0f5b, 0) \
    X(VCVTTPD2DQ, "vcvttpd2dq", TRUNCATE_TO_INT32, R8, CONVERT, 0x66, 0x0fe6, 0) \
    X(VPMOVSXBQ, "vpmovsxbq", TO_INT64, I1, CONVERT, 0x66, 0x0f3822, 0) \
    X(VPMOVZXBQ, "vpmovzxbq", TO_INT64, U1, CONVERT, 0x66, 0x0f3832, 0) \
    X(VPMOVSXWQ, "vpmovsxwq", TO_INT64, I2, CONVERT, 0x66, 0x0f3824, 0) \
    X(VPMOVZXWQ, "vpmovzxwq", TO_INT64, U2, CONVERT, 0x66, 0x0f3834, 0) \
    X(VPMOVSXDQ, "vpmovsxdq", TO_INT64, I4, CONVERT, 0x66, 0x0f3825, 0) \
    X(VPMOVZXDQ, "vpmovzxdq", TO_INT64, U4, CONVERT, 0x66, 0x0f3835, 0) \
    X(VCVTDQ2PS, "vcvtdq2ps", TO_SINGLE, I4, CONVERT, 0, 0x0f5b, 0) \
    X(VCVTPD2PS, "vcvtpd2ps", TO_SINGLE, R8, CONVERT, 0x66, 0x0f5a, 0) \
    X(VCVTDQ2PD, "vcvtdq2pd", TO_DOUBLE, I4, CONVERT, 0xf3, 0x0fe6, 0) \
    X(VCVTPS2PD, "vcvtps2pd", TO_DOUBLE, R4, CONVERT, 0, 0x0f5a, 0) \
    X(VPMOVMSKB, "vpmovmskb", MOVE_MASK, INT8, MASK, 0x66, 0x0fd7, 0) \
    X(VMOVMSKPS, "vmovmskps", MOVE_MASK, R4, MASK, 0, 0x0f50, 0) \
    X(VMOVMSKPD, "vmovmskpd", MOVE_MASK, R8, MASK, 0x66, 0x0f50, 0) \
    X(VPTEST_Z, "vptest_z", TEST_Z, INTEGER, TEST, 0x66, 0x0f3817, 0) \
    X(VTESTPS_Z, "vtestps_z", TEST_Z, R4, TEST, 0x66, 0x0f380e, 0) \
    X(VTESTPD_Z, "vtestpd_z", TEST_Z, R8, TEST, 0x66, 0x0f380f, 0) \
    X(VPTEST_C, "vptest_c", TEST_C, INTEGER, TEST, 0x66, 0x0f3817, 0) \
    X(VTESTPS_C, "vtestps_c", TEST_C, R4, TEST, 0x66, 0x0f380e, 0) \
    X(VTESTPD_C, "vtestpd_c", TEST_C, R8, TEST, 0x66, 0x0f380f, 0) \
    X(VADDSS, "vaddss", ADD_SCALAR, R4, PAIR, 0xf3, 0x0f58, 0) \
    X(VADDSD, "vaddsd", ADD_SCALAR, R8, PAIR, 0xf2, 0x0f58, 0) \
    X(VSUBSS, "vsubss", SUBTRACT_SCALAR, R4, PAIR, 0xf3, 0x0f5c, 0) \
    X(VSUBSD, "vsubsd", SUBTRACT_SCALAR, R8, PAIR, 0xf2, 0x0f5c, 0) \
    X(VMULSS, "vmulss", MULTIPLY_SCALAR, R4, PAIR, 0xf3, 0x0f59, 0) \
    X(VMULSD, "vmulsd", MULTIPLY_SCALAR, R8, PAIR, 0xf2, 0x0f59, 0) \
    X(VDIVSS, "vdivss", DIVIDE_SCALAR, R4, PAIR, 0xf3, 0x0f5e, 0) \
    X(VDIVSD, "vdivsd", DIVIDE_SCALAR, R8, PAIR, 0xf2, 0x0f5e, 0) \
    X(VMINSS, "vminss", MIN_SCALAR, R4, PAIR, 0xf3, 0x0f5d, 0) \
    X(VMINSD, "vminsd", MIN_SCALAR, R8, PAIR, 0xf2, 0x0f5d, 0) \
    X(VMAXSS, "vmaxss", MAX_SCALAR, R4, PAIR, 0xf3, 0x0f5f, 0) \
    X(VMAXSD, "vmaxsd", MAX_SCALAR, R8, PAIR, 0xf2, 0x0f5f, 0) \
    X(VSQRTSS, "vsqrtss", SQRT_SCALAR, R4, PAIR, 0xf3, 0x0f51, 0) \
    X(VSQRTSD, "vsqrtsd", SQRT_SCALAR, R8, PAIR, 0xf2, 0x0f51, 0) \
    X(VRCPSS, "vrcpss", RECIPROCAL_SCALAR, R4, PAIR, 0xf3, 0x0f53, 0) \
    X(VRSQRTSS, "vrsqrtss", RECIPROCAL_SQRT_SCALAR, R4, PAIR, 0xf3, 0x0f52, 0) \
    X(VROUNDSS, "vroundss", ROUND_SCALAR, R4, PAIR_BYTE, 0x66, 0x0f3a0a, 0) \
    X(VROUNDSD, "vroundsd", ROUND_SCALAR, R8, PAIR_BYTE, 0x66, 0x0f3a0b, 0) \
    X(VCMPSS, "vcmpss", COMPARE_SCALAR, R4, PAIR_BYTE, 0xf3, 0x0fc2, 0) \
    X(VCMPSD, "vcmpsd", COMPARE_SCALAR, R8, PAIR_BYTE, 0xf2, 0x0fc2, 0) \
    X(VFMADD231PS, "vfmadd231ps", MULTIPLY_ADD, R4, FUSED, 0x66, 0x0f38b8, 0) \
    X(VFMADD231PD, "vfmadd231pd", MULTIPLY_ADD, R8, FUSED, 0x66, 0x0f38b8, WIDE) \
    X(VFMSUB231PS, "vfmsub231ps", MULTIPLY_SUBTRACT, R4, FUSED, 0x66, 0x0f38ba, 0) \
    X(VFMSUB231PD, "vfmsub231pd", MULTIPLY_SUBTRACT, R8, FUSED, 0x66, 0x0f38ba, WIDE) \
    X(VFNMADD231PS, "vfnmadd231ps", MULTIPLY_ADD_NEGATED, R4, FUSED, 0x66, 0x0f38bc, 0) \
    X(VFNMADD231PD, "vfnmadd231pd", MULTIPLY_ADD_NEGATED, R8, FUSED, 0x66, 0x0f38bc, WIDE) \
    X(VFNMSUB231PS, "vfnmsub231ps", MULTIPLY_SUBTRACT_NEGATED, R4, FUSED, 0x66, 0x0f38be, 0) \
    X(VFNMSUB231PD, "vfnmsub231pd", MULTIPLY_SUBTRACT_NEGATED, R8, FUSED, 0x66, 0x0f38be, WIDE) \
    X(VFMADDSUB231PS, "vfmaddsub231ps", MULTIPLY_ADD_SUBTRACT, R4, FUSED, 0x66, 0x0f38b6, 0) \
    X(VFMADDSUB231PD, "vfmaddsub231pd", MULTIPLY_ADD_SUBTRACT, R8, FUSED, 0x66, 0x0f38b6, WIDE) \
    X(VFMSUBADD231PS, "vfmsubadd231ps", MULTIPLY_SUBTRACT_ADD, R4, FUSED, 0x66, 0x0f38b7, 0) \
    X(VFMSUBADD231PD, "vfmsubadd231pd", MULTIPLY_SUBTRACT_ADD, R8, FUSED, 0x66, 0x0f38b7, WIDE) \
    X(VFMADD213SS, "vfmadd213ss", MULTIPLY_ADD_SCALAR, R4, FUSED_SCALAR, 0x66, 0x0f38a9, 0) \
    X(VFMADD213SD, "vfmadd213sd", MULTIPLY_ADD_SCALAR, R8, FUSED_SCALAR, 0x66, 0x0f38a9, WIDE) \
    X(VFMSUB213SS, "vfmsub213ss", MULTIPLY_SUBTRACT_SCALAR, R4, FUSED_SCALAR, 0x66, 0x0f38ab, 0) \
    X(VFMSUB213SD, "vfmsub213sd", MULTIPLY_SUBTRACT_SCALAR, R8, FUSED_SCALAR, 0x66, 0x0f38ab, WIDE) \
    X(VFNMADD213SS, "vfnmadd213ss", MULTIPLY_ADD_NEGATED_SCALAR, R4, FUSED_SCALAR, 0x66, 0x0f38ad, 0) \
    X(VFNMADD213SD, "vfnmadd213sd", MULTIPLY_ADD_NEGATED_SCALAR, R8, FUSED_SCALAR, 0x66, 0x0f38ad, WIDE) \
    X(VFNMSUB213SS, "vfnmsub213ss", MULTIPLY_SUBTRACT_NEGATED_SCALAR, R4, FUSED_SCALAR, 0x66, 0x0f38af, 0) \
    X(VFNMSUB213SD, "vfnmsub213sd", MULTIPLY_SUBTRACT_NEGATED_SCALAR, R8, FUSED_SCALAR, 0x66, 0x0f38af, WIDE) \
    X(VPMASKMOVD_LOAD, "vpmaskmovd_load", MASK_LOAD, ANY32, MASK_LOAD, 0x66, 0x0f388c, 0) \
    X(VPMASKMOVQ_LOAD, "vpmaskmovq_load", MASK_LOAD, ANY64, MASK_LOAD, 0x66, 0x0f388c, WIDE) \
    X(VPMASKMOVD_STORE, "vpmaskmovd_store", MASK_STORE, ANY32, MASK_STORE, 0x66, 0x0f388e, 0) \
    X(VPMASKMOVQ_STORE, "vpmaskmovq_store", MASK_STORE, ANY64, MASK_STORE, 0x66, 0x0f388e, WIDE) \
    X(VMASKMOVDQU, "vmaskmovdqu", MASK_MOVE, ANY, MASK_MOVE, 0x66, 0x0ff7, 0) \
    X(VMOVNTDQ, "vmovntdq", STORE_ALIGNED_NON_TEMPORAL, ANY, STREAM, 0x66, 0x0fe7, 0)
// clang-format on

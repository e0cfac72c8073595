// ECMA-335 II.23.1.16: the codes for types in signatures and in descriptors.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum ElementCode {
    ELEMENT_VOID = 0x01,
    ELEMENT_BOOLEAN,
    ELEMENT_CHAR,
    ELEMENT_I1,
    ELEMENT_U1,
    ELEMENT_I2,
    ELEMENT_U2,
    ELEMENT_I4,
    ELEMENT_U4,
    ELEMENT_I8,
    ELEMENT_U8,
    ELEMENT_R4,
    ELEMENT_R8,
    ELEMENT_STRING,
    ELEMENT_POINTER,
    ELEMENT_BYREF,
    ELEMENT_VALUE_TYPE,
    ELEMENT_CLASS,
    ELEMENT_TYPE_PARAMETER,
    ELEMENT_ARRAY,
    ELEMENT_GENERIC_INSTANCE,
    ELEMENT_TYPED_REFERENCE,
    ELEMENT_NATIVE_INT = 0x18,
    ELEMENT_NATIVE_UINT,
    ELEMENT_FUNCTION_POINTER = 0x1b,
    ELEMENT_OBJECT,
    ELEMENT_VECTOR,
    ELEMENT_METHOD_PARAMETER,
    ELEMENT_REQUIRED_MODIFIER,
    ELEMENT_OPTIONAL_MODIFIER,
    ELEMENT_CODE_COUNT,
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45,
} ElementCode;

// The compiler and the runtime both decide casts, and share these two rules.

// A number, a bool or a char.
static inline bool is_primitive_code(uint8_t code) {
    return (code >= ELEMENT_BOOLEAN && code <= ELEMENT_R8) || code == ELEMENT_NATIVE_INT || code == ELEMENT_NATIVE_UINT;
}

// Arrays do not tell an unsigned integer from the signed one of its size (ECMA-335 I.8.7). Other codes stay.
static inline uint8_t code_without_sign(uint8_t code) {
    return code - (code == ELEMENT_U1 || code == ELEMENT_U2 || code == ELEMENT_U4 || code == ELEMENT_U8 ||
                   code == ELEMENT_NATIVE_UINT);
}

// What each opcode of CIL means, and what follows it.
#pragma once

#include "frontend/read/cil.h"

typedef enum OperandFormat {
    OPERAND_NONE,
    OPERAND_U8,
    OPERAND_S8,
    OPERAND_U16,
    OPERAND_U32,
    OPERAND_S32,
    OPERAND_U64,
    OPERAND_NEAR,
    OPERAND_FAR,
    OPERAND_TARGETS,
} OperandFormat;

typedef struct Encoding {
    uint8_t op, format, detail;
    int8_t implied_operand;
} Encoding;

Encoding read_encoding(Cursor *code);

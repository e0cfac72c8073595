// Decodes a method body (ECMA-335 II.25.4, III). Short forms become long ones, families of opcodes become one operation
// with a detail, and offsets become indexes of instructions.
#pragma once

#include "abi/element-code.h"
#include "frontend/read/assembly.h"

typedef enum CilOp {
    CIL_INVALID,
    CIL_NOP,
    CIL_PREFIX,
    CIL_LOAD_ARGUMENT,
    CIL_ARGUMENT_ADDRESS,
    CIL_STORE_ARGUMENT,
    CIL_LOAD_LOCAL,
    CIL_LOCAL_ADDRESS,
    CIL_STORE_LOCAL,
    CIL_CONSTANT, // The detail is a Storage, and the operand has the bits.
    CIL_STRING,
    CIL_TOKEN,
    CIL_DUPLICATE,
    CIL_POP,
    CIL_UNARY, // For these three, the detail is an Opcode.
    CIL_BINARY,
    CIL_SHIFT,
    CIL_COMPARE, // The detail is a Condition.
    CIL_CONVERT, // For these three, the detail is an ElementCode.
    CIL_CONVERT_CHECKED,
    CIL_CONVERT_CHECKED_UNSIGNED,
    CIL_UNSIGNED_TO_FLOAT,
    CIL_CHECK_FINITE,
    CIL_LOAD_INDIRECT, // For these four, the detail is an ElementCode, or zero if the operand is a type.
    CIL_STORE_INDIRECT,
    CIL_LOAD_ELEMENT,
    CIL_STORE_ELEMENT,
    CIL_ELEMENT_ADDRESS,
    CIL_NEW_ARRAY,
    CIL_LENGTH,
    CIL_COPY_OBJECT,
    CIL_CLEAR_OBJECT,
    CIL_COPY_BLOCK,
    CIL_FILL_BLOCK,
    CIL_ALLOCATE,
    CIL_SIZE,
    CIL_LOAD_FIELD, // For these three, the detail says whether the opcode is that for a static.
    CIL_FIELD_ADDRESS,
    CIL_STORE_FIELD,
    CIL_BOX,
    CIL_UNBOX,
    CIL_UNBOX_ANY,
    CIL_CAST,
    CIL_IS_INSTANCE,
    CIL_MAKE_TYPED_REFERENCE,
    CIL_TYPED_REFERENCE_VALUE,
    CIL_TYPED_REFERENCE_TYPE,
    CIL_ARGUMENT_LIST,
    CIL_CALL,
    CIL_CALL_VIRTUAL,
    CIL_CALL_INDIRECT,
    CIL_NEW_OBJECT,
    CIL_FUNCTION,
    CIL_VIRTUAL_FUNCTION,
    CIL_BRANCH_ZERO, // For these two, the detail is a Condition.
    CIL_BRANCH,
    CIL_SWITCH,
    // Control never goes on to the next instruction.
    CIL_JUMP,
    CIL_LEAVE,
    CIL_JUMP_TO_METHOD,
    CIL_RETURN,
    CIL_THROW,
    CIL_RETHROW,
    CIL_END_FINALLY,
    CIL_END_FILTER,
} CilOp;

enum { PREFIX_VOLATILE = 1, PREFIX_TAIL = 2, PREFIX_READ_ONLY = 4, PREFIX_CONSTRAINED = 8 };
enum { NO_CLAUSE = -1 };

typedef struct CilInstruction {
    CilOp op;
    uint8_t detail, prefixes;
    uint8_t entry_count; // The edges that lead here, up to two. Zero if it only continues a block.
    bool is_in_loop;
    uint32_t offset;
    Token constrained;
    int32_t try_clause; // The innermost clause whose try block holds the instruction.
    uint32_t region;    // The innermost handler or filter that holds it, by its first instruction. Zero for none.
    int64_t operand;    // Of a switch: the number of targets.
    uint32_t *targets;
} CilInstruction;

typedef enum ClauseKind { CLAUSE_CATCH, CLAUSE_FILTER, CLAUSE_FINALLY, CLAUSE_FAULT = 4 } ClauseKind;

typedef struct Clause {
    ClauseKind kind;
    uint32_t try_start, try_end, handler_start, handler_end, filter_start;
    Token caught;
    int32_t next;      // The clause to try after this one.
    int32_t enclosing; // The innermost clause whose try block holds this one's handler.
} Clause;

typedef struct CilBody {
    VECTOR(CilInstruction) instructions;
    VECTOR(Clause) clauses; // Inner ones first.
    Cursor code;
    Token locals;
    bool zeroes_locals;
    const CilInstruction *faulty; // The instruction at which decoding failed, or null.
} CilBody;

// The header, the code and the exception clauses, as far as the file has them. A failed cursor if it has none.
Cursor method_body_bytes(const Assembly *assembly, Token method);
// Returns null, or what is wrong with the body.
const char *decode_body(CilBody *body, const Assembly *assembly, Token method, Arena *arena);
// Likewise, for bytes such as method_body_bytes gives.
const char *decode_bytes(CilBody *body, Cursor rest, Arena *arena);

#include "frontend/intrinsics/switch-getters.h"

#include "base/unicode.h"
#include "frontend/read/cil.h"

enum { MOST_STEPS = 200, MOST_VALUES = 8 };
// A value is 0, 1, or one of these. The address of a local is the last plus its number.
enum { THE_NAME = 2, FIRST_ADDRESS };

typedef struct Evaluation {
    const Assembly *assembly;
    Arena *arena;
    Buffer name; // In UTF-16.
    bool is_on;
    uint32_t step_count;
} Evaluation;

typedef struct Frame {
    int stack[MOST_VALUES], locals[MOST_VALUES];
    uint32_t depth;
} Frame;

static bool is_truth(int value) { return value == 0 || value == 1; }
static int take(Frame *frame) { return frame->depth ? frame->stack[--frame->depth] : UNKNOWN_TRUTH; }

static int evaluate_method(Evaluation *evaluation, Token method);
static int evaluate_field(Evaluation *evaluation, Token field);

static bool is_try_get_switch(const Metadata *metadata, Token method) {
    if (token_table(method) != TABLE_MEMBER_REF) return false;
    Token owner = metadata_cell(metadata, method, MEMBER_REF_PARENT);
    return token_table(owner) == TABLE_TYPE_REF &&
           !strcmp(metadata_text(metadata, owner, TYPE_REF_NAMESPACE), "System") &&
           !strcmp(metadata_text(metadata, owner, TYPE_REF_NAME), "AppContext") &&
           !strcmp(metadata_text(metadata, method, MEMBER_REF_NAME), "TryGetSwitch");
}

static int evaluate_call(Evaluation *evaluation, Frame *frame, Token method) {
    if (!is_try_get_switch(&evaluation->assembly->metadata, method)) return evaluate_method(evaluation, method);
    int address = take(frame);
    if (address < FIRST_ADDRESS || take(frame) != THE_NAME) return UNKNOWN_TRUTH;
    frame->locals[address - FIRST_ADDRESS] = evaluation->is_on;
    return true;
}

static int evaluate_logic(Frame *frame, const CilInstruction *instruction) {
    int right = take(frame);
    int left = take(frame);
    if (!is_truth(left) || !is_truth(right)) return UNKNOWN_TRUTH;
    if (instruction->op == CIL_COMPARE) return instruction->detail == CONDITION_EQ ? left == right : UNKNOWN_TRUTH;
    if (instruction->detail == OP_AND) return left & right;
    return instruction->detail == OP_OR ? left | right : UNKNOWN_TRUTH;
}

// What the instruction pushes.
static int evaluate_value(Evaluation *evaluation, Frame *frame, const CilInstruction *instruction) {
    uint64_t operand = (uint64_t)instruction->operand;
    switch (instruction->op) {
    case CIL_CONSTANT: return instruction->detail == STORAGE_I4 && operand <= 1 ? (int)operand : UNKNOWN_TRUTH;
    case CIL_LOAD_LOCAL: return operand < MOST_VALUES ? frame->locals[operand] : UNKNOWN_TRUTH;
    case CIL_LOCAL_ADDRESS: return operand < MOST_VALUES ? FIRST_ADDRESS + (int)operand : UNKNOWN_TRUTH;
    case CIL_STRING: {
        Cursor text = metadata_user_string(&evaluation->assembly->metadata, (Token)operand);
        const Buffer *name = &evaluation->name;
        bool is_name = name->size && text.size / 2 == name->size / 2 && !memcmp(text.bytes, name->bytes, name->size);
        return is_name ? THE_NAME : UNKNOWN_TRUTH;
    }
    case CIL_COMPARE:
    case CIL_BINARY: return evaluate_logic(frame, instruction);
    case CIL_CALL: return evaluate_call(evaluation, frame, (Token)operand);
    case CIL_LOAD_FIELD: return instruction->detail ? evaluate_field(evaluation, (Token)operand) : UNKNOWN_TRUTH;
    default: return UNKNOWN_TRUTH;
    }
}

// What the code from `next` on returns or, if `field` is not zero, stores in that.
static int evaluate_from(Evaluation *evaluation, const CilBody *body, uint32_t next, Token field) {
    Frame frame = {0};
    for (size_t i = 0; i < MOST_VALUES; i++) frame.locals[i] = UNKNOWN_TRUTH;
    while (next < body->instructions.count && evaluation->step_count++ < MOST_STEPS) {
        const CilInstruction *instruction = &body->instructions.items[next++];
        CilOp op = instruction->op;
        if (op == CIL_JUMP) next = instruction->targets[0];
        if (op == CIL_JUMP || op == CIL_NOP) continue;
        bool is_result = field ? op == CIL_STORE_FIELD && instruction->operand == field : op == CIL_RETURN;
        if (is_result || op == CIL_BRANCH_ZERO || op == CIL_POP ||
            (op == CIL_STORE_LOCAL && (uint64_t)instruction->operand < MOST_VALUES)) {
            int truth = take(&frame);
            if (!is_truth(truth)) break;
            if (is_result) return truth;
            if (op == CIL_STORE_LOCAL) frame.locals[instruction->operand] = truth;
            if (op == CIL_BRANCH_ZERO && truth == (instruction->detail == CONDITION_NE)) next = instruction->targets[0];
            continue;
        }
        int value = evaluate_value(evaluation, &frame, instruction);
        if (value == UNKNOWN_TRUTH || frame.depth == MOST_VALUES) break;
        frame.stack[frame.depth++] = value;
    }
    return UNKNOWN_TRUTH;
}

static bool is_row_of(const Metadata *metadata, Token token, Table table) {
    return token_table(token) == table && token_row(token) && token_row(token) <= metadata_row_count(metadata, table);
}

static int evaluate_method(Evaluation *evaluation, Token method) {
    static const uint8_t static_truth[] = {0, 0, ELEMENT_BOOLEAN}; // ECMA-335 II.23.2.1
    const Metadata *metadata = &evaluation->assembly->metadata;
    if (!is_row_of(metadata, method, TABLE_METHOD_DEF)) return UNKNOWN_TRUTH;
    Cursor signature = metadata_blob(metadata, method, METHOD_DEF_SIGNATURE);
    CilBody body = {0};
    if (signature.size != sizeof static_truth || memcmp(signature.bytes, static_truth, sizeof static_truth) != 0 ||
        decode_body(&body, evaluation->assembly, method, evaluation->arena))
        return UNKNOWN_TRUTH;
    return evaluate_from(evaluation, &body, 0, 0);
}

// The field's initialiser starts after the store before it. It counts only if nothing else writes the field, and no
// earlier branch leads into it or past it.
static int evaluate_initializer(Evaluation *evaluation, const CilBody *body, Token field) {
    uint32_t start = 0;
    uint32_t write_count = 0;
    FOR_EACH (instruction, &body->instructions) {
        bool may_write = instruction.op == CIL_STORE_FIELD || instruction.op == CIL_FIELD_ADDRESS;
        if (may_write && instruction.operand == field)
            write_count++;
        else if (!write_count && instruction.op == CIL_STORE_FIELD)
            start = instruction_index + 1;
    }
    for (uint32_t i = 0; i < start; i++) {
        const CilInstruction *earlier = &body->instructions.items[i];
        if (earlier->op == CIL_RETURN || earlier->op == CIL_SWITCH ||
            (earlier->targets && earlier->targets[0] >= start))
            return UNKNOWN_TRUTH;
    }
    return write_count == 1 ? evaluate_from(evaluation, body, start, field) : UNKNOWN_TRUTH;
}

static int evaluate_field(Evaluation *evaluation, Token field) {
    const Metadata *metadata = &evaluation->assembly->metadata;
    if (!is_row_of(metadata, field, TABLE_FIELD) || !(metadata_cell(metadata, field, FIELD_FLAGS) & FIELD_INIT_ONLY))
        return UNKNOWN_TRUTH;
    FOR_EACH_ROW (method, metadata_list(metadata, metadata_owner(metadata, field), TYPE_DEF_METHODS)) {
        CilBody body = {0};
        if (!strcmp(metadata_text(metadata, method, METHOD_DEF_NAME), ".cctor") &&
            !decode_body(&body, evaluation->assembly, method, evaluation->arena))
            return evaluate_initializer(evaluation, &body, field);
    }
    return UNKNOWN_TRUTH;
}

int evaluate_switch_getter(const Assembly *assembly, Token getter, const char *name, bool is_on) {
    Arena scratch = {0};
    Evaluation evaluation = {assembly, &scratch, utf8_to_utf16(&scratch, name, strlen(name)), .is_on = is_on};
    int truth = evaluate_method(&evaluation, getter);
    arena_free(&scratch);
    return truth;
}

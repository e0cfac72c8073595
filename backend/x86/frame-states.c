// Follows finished code with Zydis, and notes what each instruction does to rsp, rbp and the saved registers.
#include <Zydis/Zydis.h>
#include <stdlib.h>

#include "backend/debug/frame-reader.h"
#include "backend/x86/x86.h"

enum { WORD = 8, RBX_NUMBER = 3, RBP_NUMBER = 5, R12_NUMBER = 12 };

typedef struct Follower {
    Arena *arena;
    const Piece *code;
    ZydisDecoder decoder;
    bool *is_seen, *leaves; // By offset. A reference starts at each that leaves the piece.
    FrameChangeList found;
    FrameChangeList targets, returns; // Where to go on from. A call may never return, so those wait for the others.
    FrameState body;                  // For handlers and the cases of a switch, which no instruction names.
} Follower;

static void push(FrameState *state, const ZydisDecodedOperand *operand) {
    if (!state->stack_depth) return;
    state->stack_depth += WORD;
    int number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? ZydisRegisterGetId(operand->reg.value) : 0;
    bool is_callers = number == RBX_NUMBER || number == RBP_NUMBER || number >= R12_NUMBER;
    if (is_callers && !state->saved_depths[number] && state->stack_depth <= INT16_MAX)
        state->saved_depths[number] = (int16_t)state->stack_depth;
}

// A word that only aligns the stack is pushed and popped as rbp too.
static void pop(FrameState *state, ZydisRegister reg, bool is_padding) {
    if (reg == ZYDIS_REGISTER_RBP && state->frame_depth && !is_padding) {
        *state = (FrameState){.stack_depth = state->frame_depth - WORD};
        return;
    }
    uint8_t number = (uint8_t)ZydisRegisterGetId(reg);
    if (number < GENERAL_REGISTER_COUNT && state->saved_depths[number] == state->stack_depth)
        state->saved_depths[number] = 0;
    if (state->stack_depth) state->stack_depth -= WORD;
}

static void move_stack(FrameState *state, const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *from) {
    ZydisMnemonic mnemonic = instruction->mnemonic;
    bool is_constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                       (mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD);
    int32_t base = state->stack_depth, distance = 0;
    if (is_constant)
        distance = (int32_t)(mnemonic == ZYDIS_MNEMONIC_SUB ? -from->imm.value.s : from->imm.value.s);
    else if (mnemonic == ZYDIS_MNEMONIC_LEA)
        distance = (int32_t)from->mem.disp.value;
    else
        base = 0;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && from->mem.base == ZYDIS_REGISTER_RBP) base = state->frame_depth;
    state->stack_depth = base ? base - distance : 0;
}

static bool names_register(const ZydisDecodedOperand *operand, ZydisRegister reg) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg;
}

static void step(FrameState *state, const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands) {
    const ZydisDecodedOperand *to = &operands[0];
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH)
        push(state, to);
    else if (mnemonic == ZYDIS_MNEMONIC_POP)
        pop(state, to->reg.value, state->stack_depth > state->frame_depth);
    else if (mnemonic == ZYDIS_MNEMONIC_LEAVE)
        pop(state, ZYDIS_REGISTER_RBP, false);
    else if (instruction->operand_count_visible != 2 || !(to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    else if (names_register(to, ZYDIS_REGISTER_RBP) && names_register(&operands[1], ZYDIS_REGISTER_RSP))
        state->frame_depth = state->stack_depth;
    else if (names_register(to, ZYDIS_REGISTER_RSP))
        move_stack(state, instruction, &operands[1]);
}

// A function without a frame links one for each call, and a call that returns is soon followed by `pop rbp`.
static bool may_return(const Follower *follower, uint32_t offset) {
    const Piece *code = follower->code;
    ZydisDecodedInstruction next;
    for (; code->is_frameless && offset < code->size; offset += next.length) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&follower->decoder, NULL, code->bytes + offset,
                                                      code->size - offset, &next)) ||
            next.mnemonic == ZYDIS_MNEMONIC_PUSH || next.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
            return false;
        if (next.mnemonic == ZYDIS_MNEMONIC_POP) return true;
    }
    return !code->is_frameless;
}

static void follow(Follower *follower, FrameChange at) {
    const Piece *code = follower->code;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    while (at.offset < code->size && !follower->is_seen[at.offset] &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&follower->decoder, code->bytes + at.offset, code->size - at.offset,
                                               &instruction, operands))) {
        PUSH(follower->arena, &follower->found, at);
        uint32_t start = at.offset;
        for (uint32_t i = 0; i < instruction.length; i++) follower->is_seen[at.offset++] = true;
        step(&at.state, &instruction, operands);
        ZydisInstructionCategory category = instruction.meta.category;
        bool is_jump = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
        bool is_direct = is_jump && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
        if (is_direct && !follower->leaves[start + instruction.raw.imm[0].offset])
            PUSH(follower->arena, &follower->targets,
                 (FrameChange){at.offset + (uint32_t)operands[0].imm.value.s, at.state});
        if (category == ZYDIS_CATEGORY_CALL && may_return(follower, at.offset))
            PUSH(follower->arena, &follower->returns, at);
        if (at.state.frame_depth && at.state.stack_depth > follower->body.stack_depth && !code->is_frameless)
            follower->body = at.state;
        if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_UNCOND_BR)
            return;
    }
}

static int compare_changes(const void *first, const void *second) {
    return ((const FrameChange *)first)->offset < ((const FrameChange *)second)->offset ? -1 : 1;
}

static FrameChangeList follow_frame(Arena *arena, const Piece *code) {
    Follower follower = {arena, code, .is_seen = NEW_ARRAY(arena, bool, code->size + 1),
                         .leaves = NEW_ARRAY(arena, bool, code->size + 1), .body = {.stack_depth = WORD}};
    ZydisDecoderInit(&follower.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    FOR_EACH (reference, &code->references) follower.leaves[reference.offset] = true;
    for (uint32_t offset = 0; offset < code->size; offset++) {
        FrameChange start = {offset, follower.body};
        if (start.state.frame_depth) start.state.stack_depth = 0;
        follow(&follower, start);
        while (follower.targets.count || follower.returns.count)
            follow(&follower, follower.targets.count ? POP(&follower.targets) : POP(&follower.returns));
    }
    if (follower.found.count) qsort(follower.found.items, follower.found.count, sizeof(FrameChange), compare_changes);
    return follower.found;
}

// The states go by a register's number in the encoding. DWARF's numbers are in the x86-64 psABI, 3.6.2.
const FrameReader x86_frame_reader = {
    .follow_frame = follow_frame,
    .general_registers = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15},
    .stack_pointer = 7,
    .frame_pointer = 6,
    .return_address = 16,
};

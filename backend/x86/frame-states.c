#include "backend/x86/frame-states.h"

#include <Zydis/Zydis.h>
#include <stdlib.h>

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
    if (!state->rsp_depth) return;
    state->rsp_depth += WORD;
    int number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? ZydisRegisterGetId(operand->reg.value) : 0;
    bool is_callers = number == RBX_NUMBER || number == RBP_NUMBER || number >= R12_NUMBER;
    if (is_callers && !state->saved_depths[number] && state->rsp_depth <= INT16_MAX)
        state->saved_depths[number] = (int16_t)state->rsp_depth;
}

// A word that only aligns the stack is pushed and popped as rbp too.
static void pop(FrameState *state, ZydisRegister reg, bool is_padding) {
    if (reg == ZYDIS_REGISTER_RBP && state->rbp_depth && !is_padding) {
        *state = (FrameState){.rsp_depth = state->rbp_depth - WORD};
        return;
    }
    uint8_t number = (uint8_t)ZydisRegisterGetId(reg);
    if (number < GENERAL_REGISTER_COUNT && state->saved_depths[number] == state->rsp_depth)
        state->saved_depths[number] = 0;
    if (state->rsp_depth) state->rsp_depth -= WORD;
}

static void move_stack(FrameState *state, const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *from) {
    ZydisMnemonic mnemonic = instruction->mnemonic;
    bool is_constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                       (mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD);
    int32_t base = state->rsp_depth, distance = 0;
    if (is_constant)
        distance = (int32_t)(mnemonic == ZYDIS_MNEMONIC_SUB ? -from->imm.value.s : from->imm.value.s);
    else if (mnemonic == ZYDIS_MNEMONIC_LEA)
        distance = (int32_t)from->mem.disp.value;
    else
        base = 0;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && from->mem.base == ZYDIS_REGISTER_RBP) base = state->rbp_depth;
    state->rsp_depth = base ? base - distance : 0;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister reg) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg;
}

static void step(FrameState *state, const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands) {
    const ZydisDecodedOperand *to = &operands[0];
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH)
        push(state, to);
    else if (mnemonic == ZYDIS_MNEMONIC_POP)
        pop(state, to->reg.value, state->rsp_depth > state->rbp_depth);
    else if (mnemonic == ZYDIS_MNEMONIC_LEAVE)
        pop(state, ZYDIS_REGISTER_RBP, false);
    else if (instruction->operand_count_visible != 2 || !(to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    else if (is_register(to, ZYDIS_REGISTER_RBP) && is_register(&operands[1], ZYDIS_REGISTER_RSP))
        state->rbp_depth = state->rsp_depth;
    else if (is_register(to, ZYDIS_REGISTER_RSP))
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
        if (at.state.rbp_depth && at.state.rsp_depth > follower->body.rsp_depth && !code->is_frameless)
            follower->body = at.state;
        if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_UNCOND_BR)
            return;
    }
}

static int compare_changes(const void *first, const void *second) {
    return ((const FrameChange *)first)->offset < ((const FrameChange *)second)->offset ? -1 : 1;
}

FrameChangeList follow_frame(Arena *arena, const Piece *code) {
    Follower follower = {arena, code, .is_seen = NEW_ARRAY(arena, bool, code->size + 1),
                         .leaves = NEW_ARRAY(arena, bool, code->size + 1), .body = {.rsp_depth = WORD}};
    ZydisDecoderInit(&follower.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    FOR_EACH (reference, &code->references) follower.leaves[reference.offset] = true;
    for (uint32_t offset = 0; offset < code->size; offset++) {
        FrameChange start = {offset, follower.body};
        if (start.state.rbp_depth) start.state.rsp_depth = 0;
        follow(&follower, start);
        while (follower.targets.count || follower.returns.count)
            follow(&follower, follower.targets.count ? POP(&follower.targets) : POP(&follower.returns));
    }
    if (follower.found.count) qsort(follower.found.items, follower.found.count, sizeof(FrameChange), compare_changes);
    return follower.found;
}

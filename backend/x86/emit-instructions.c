// Turns one allocated machine instruction into x86 instructions: arithmetic, calls and the jumps that end a block.
#include "backend/x86/emitter.h"

#include <assert.h>

static void emit_conditional(Emitter *emitter, X86Instruction instruction) {
    instruction.operands[1] = resolve_anchor(emitter->machine, instruction.operands[1]);
    assemble(&emitter->assembler, &instruction);
}

static void emit_plain(Emitter *emitter, const MachineInstruction *instruction) {
    X86Instruction plain = {.mnemonic = instruction->mnemonic, .size = instruction->size, .test = instruction->test};
    uint32_t count = 0;
    for (uint32_t i = 0; i < MOST_OPERANDS; i++)
        if (instruction->operands[i].kind)
            plain.operands[count++] = resolve_anchor(emitter->machine, instruction->operands[i]);
    assemble(&emitter->assembler, &plain);
}

// With lea, an addition or a doubling into another register needs no copy. Returns whether the instruction was such.
static bool emit_as_lea(Emitter *emitter, const MachineInstruction *instruction) {
    const Operand *operands = instruction->operands;
    if (instruction->keeps_flags || operands[1].kind != OPERAND_REGISTER || operands[0].base == operands[1].base)
        return false;
    Operand sum = memory_indexed(operands[1].base, operands[2].base, 1, 0);
    bool is_immediate = operands[2].kind == OPERAND_IMMEDIATE;
    if (instruction->mnemonic == X86_ADD && operands[2].kind != OPERAND_MEMORY) {
        if (is_immediate) sum.offset = (int32_t)operands[2].immediate;
    } else if (instruction->mnemonic == X86_SHL && is_immediate && operands[2].immediate == 1) {
        sum.index = sum.base;
    } else {
        return false;
    }
    emit2(emitter, X86_LEA, instruction->size, operands[0], sum);
    return true;
}

static void emit_tied(Emitter *emitter, const MachineInstruction *instruction) {
    const Operand *operands = instruction->operands;
    if (emit_as_lea(emitter, instruction)) return;
    emit_move(emitter, instruction->size < 4 ? 4 : instruction->size, operands[0], operands[1]);
    Form form = mnemonic_form(instruction->mnemonic);
    if (instruction->mnemonic == X86_CMOV)
        emit_conditional(emitter,
                         (X86Instruction){X86_CMOV, instruction->size, instruction->test, {operands[0], operands[2]}});
    else if (form == FORM_STORE)
        emit2(emitter, instruction->mnemonic, instruction->size, operands[2], operands[0]);
    else if (form == FORM_FUSED || form == FORM_VECTOR_FUSED)
        emit3(emitter, instruction->mnemonic, instruction->size, operands[0], operands[2], operands[3]);
    else if (form >= FORM_SCALAR)
        emit3(emitter, instruction->mnemonic, instruction->size, operands[0], operands[0], operands[2]);
    else
        emit2(emitter, instruction->mnemonic, instruction->size, operands[0], operands[2]);
}

// The instruction keeps part of its destination, or waits for it anyway. Clearing the destination, or taking that part
// from the source, breaks the dependence on whatever wrote it last.
static void emit_merging(Emitter *emitter, const MachineInstruction *instruction) {
    Operand to = instruction->operands[0];
    Operand from = instruction->operands[1];
    bool is_float = to.base >= XMM0;
    Operand merged = to;
    if (is_float && from.base >= XMM0) {
        if (emitter->assembler.has_vex)
            merged = from;
        else
            emit_move(emitter, 16, to, from);
    } else if (from.base != to.base && from.index != to.base) {
        emit_zero(emitter, to);
    }
    if (is_float)
        emit3(emitter, instruction->mnemonic, instruction->size, to, merged, from);
    else
        emit2(emitter, instruction->mnemonic, instruction->size, to, from);
}

static void emit_select(Emitter *emitter, const MachineInstruction *instruction) {
    Label done = new_label(&emitter->assembler);
    emit_move(emitter, instruction->size, instruction->operands[0], instruction->operands[1]);
    emit_jump(emitter, flag_test_negated(instruction->test), done);
    emit_move(emitter, instruction->size, instruction->operands[0], instruction->operands[2]);
    place_label(&emitter->assembler, done);
}

// Before Ice Lake, a 64-bit division takes three times as long as a 32-bit one, and most operands are small.
static void emit_short_division(Emitter *emitter, Operand divisor, Label done) {
    Label large = new_label(&emitter->assembler);
    emit2(emitter, X86_MOV, 8, in_register(RDX), in_register(RAX));
    emit2(emitter, X86_OR, 8, in_register(RDX), divisor);
    emit2(emitter, X86_SHR, 8, in_register(RDX), immediate(32));
    emit_jump(emitter, IF_NOT_EQUAL, large);
    emit1(emitter, X86_DIV, 4, divisor);
    emit_jump(emitter, ALWAYS, done);
    place_label(&emitter->assembler, large);
}

static void emit_divide(Emitter *emitter, const MachineInstruction *instruction) {
    Label done = new_label(&emitter->assembler);
    if (instruction->size == 8 && !emitter->block->is_cold && !emitter->machine->prefers_size)
        emit_short_division(emitter, instruction->operands[1], done);
    if (instruction->mnemonic == X86_IDIV)
        emit1(emitter, X86_CDQ, instruction->size, NO_OPERAND);
    else
        emit_zero(emitter, in_register(RDX));
    emit1(emitter, instruction->mnemonic, instruction->size, instruction->operands[1]);
    place_label(&emitter->assembler, done);
}

static void emit_call(Emitter *emitter, const MachineInstruction *instruction) {
    Operand target = instruction->operands[1];
    bool is_tail_call = instruction->op == MACHINE_TAIL_CALL;
    begin_code_range(emitter, emitter->block->handler, instruction->site);
    Operand selector = instruction->operands[2];
    if (target.kind == OPERAND_MEMORY || selector.kind) emit2(emitter, X86_MOV, 8, in_register(RAX), memory_at(RDI, 0));
    if (selector.kind) emit2(emitter, X86_MOV, 4, in_register(R11), selector);
    if (is_tail_call)
        emit_epilogue(emitter);
    else if (emitter->machine->frame.is_absent)
        emit_frame_link(emitter);
    if (target.kind == OPERAND_ADDRESS)
        assemble_transfer(&emitter->assembler, is_tail_call ? X86_JMP : X86_CALL, target.symbol);
    else
        emit1(emitter, is_tail_call ? X86_JMP : X86_CALL, 8, target);
    note_call(emitter, (EmittedCall){.site = instruction->call_site, .has_only_link = emitter->block->has_only_link});
}

static void emit_return(Emitter *emitter) {
    emit_epilogue(emitter);
    emit1(emitter, X86_RET, 4, NO_OPERAND);
}

static void jump_to_block(Emitter *emitter, const MachineBlock *target) {
    if (target == emitter->next_block) return;
    // Without registers to restore, a return is no longer than the jump to it.
    if (target->first->op == MACHINE_RETURN && (!emitter->machine->frame.saved || target->has_only_link))
        emit_return(emitter);
    else
        emit_jump(emitter, ALWAYS, target->id);
}

// Labels rise through the layout, so a lower one is the top of a loop.
static bool is_likelier(const Emitter *emitter, const MachineBlock *a, const MachineBlock *b) {
    if (!emitter->block->is_cold && (a->id <= emitter->block->id || b->id <= emitter->block->id))
        return a->id <= emitter->block->id && (b->id > emitter->block->id || a->id > b->id);
    return a->frequency > b->frequency;
}

static void emit_branch(Emitter *emitter, FlagTest test) {
    const MachineBlock *taken = emitter->block->successors.items[0];
    const MachineBlock *other = emitter->block->successors.items[1];
    // The conditional jump goes to the likelier block, unless that comes next.
    bool is_inverted =
        taken == emitter->next_block || (other != emitter->next_block && is_likelier(emitter, other, taken));
    emit_jump(emitter, is_inverted ? flag_test_negated(test) : test, is_inverted ? other->id : taken->id);
    jump_to_block(emitter, is_inverted ? taken : other);
}

// The copies that copy_dispatch makes of a switch have its list of successors, and mostly follow one another.
static JumpTable table_for(Emitter *emitter, const MachineBlock *block) {
    if (!emitter->tables.count || LAST(&emitter->tables).block->successors.items != block->successors.items)
        PUSH(emitter->machine->arena, &emitter->tables, (JumpTable){new_label(&emitter->assembler), block});
    return LAST(&emitter->tables);
}

static void emit_switch(Emitter *emitter, const MachineInstruction *instruction) {
    const MachineBlock *block = emitter->block;
    Operand value = instruction->operands[1];
    const MachineBlock *otherwise = block->successors.items[0];
    if (!instruction->temporary_count) {
        for (uint32_t i = 1; i < block->successors.count; i++) {
            if (block->successors.items[i] == otherwise) continue;
            emit2(emitter, X86_CMP, 4, value, immediate(i - 1));
            emit_jump(emitter, IF_EQUAL, block->successors.items[i]->id);
        }
        jump_to_block(emitter, otherwise);
        return;
    }
    JumpTable table = table_for(emitter, block);
    Operand start = in_register(instruction->temporaries[0]);
    Operand target = in_register(instruction->temporaries[1]);
    emit2(emitter, X86_CMP, 4, value, immediate(block->successors.count - 1));
    emit_jump(emitter, IF_ABOVE_OR_EQUAL, otherwise->id);
    emit2(emitter, X86_LEA, 8, start, (Operand){.kind = OPERAND_ADDRESS, .anchor = ANCHOR_LABEL, .label = table.label});
    emit2(emitter, X86_MOVSXD, 8, target, memory_indexed(start.base, value.base, 4, 0));
    emit2(emitter, X86_ADD, 8, target, start);
    emit1(emitter, X86_JMP, 8, target);
}

void emit_instruction(Emitter *emitter, const MachineInstruction *instruction) {
    note_position(emitter, POSITION_INSTRUCTION, instruction->origin);
    if (instruction->checks_null) begin_code_range(emitter, emitter->block->handler, instruction->site);
    switch (instruction->op) {
    case MACHINE_MOVE:
        emit_move(emitter, instruction->size, instruction->operands[0], instruction->operands[1]);
        return;
    case MACHINE_PLAIN: emit_plain(emitter, instruction); break;
    case MACHINE_TIED: emit_tied(emitter, instruction); break;
    case MACHINE_MERGING: emit_merging(emitter, instruction); break;
    case MACHINE_SELECT: emit_select(emitter, instruction); break;
    case MACHINE_DIVIDE: emit_divide(emitter, instruction); break;
    case MACHINE_CATCH: emit_handler_entry(emitter); break;
    case MACHINE_ENTRY:
    case MACHINE_KEEP_ALIVE: break;
    case MACHINE_STACK_ALLOCATE: emit_stack_allocate(emitter, instruction); break;
    case MACHINE_THROW_IF:
        emit_jump(emitter, instruction->test, find_thrower(emitter, instruction->helper, instruction->site));
        break;
    case MACHINE_CALL:
    case MACHINE_FINAL_CALL:
    case MACHINE_TAIL_CALL: emit_call(emitter, instruction); break;
    case MACHINE_RETURN: emit_return(emitter); break;
    case MACHINE_JUMP: jump_to_block(emitter, emitter->block->successors.items[0]); break;
    case MACHINE_BRANCH: emit_branch(emitter, instruction->test); break;
    case MACHINE_SWITCH: emit_switch(emitter, instruction); break;
    case MACHINE_TRAP: emit1(emitter, X86_UD2, 4, NO_OPERAND); break;
    default:
        assert(instruction->op >= MACHINE_NEW);
        emit_object_instruction(emitter, instruction);
        break;
    }
    emitter->are_flags_live = instruction->keeps_flags;
}

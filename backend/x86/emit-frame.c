// The code that builds, grows and leaves a frame. Nothing is ever kept below rsp.
#include "backend/x86/emitter.h"

// The stack grows by at most this much between touches, so that an overflow cannot step over the guard page.
enum { PAGE_SIZE = 4096 };

Operand resolve_anchor(const Machine *machine, Operand operand) {
    if (operand.anchor < ANCHOR_SLOT) return operand;
    const Frame *frame = &machine->frame;
    if (operand.anchor == ANCHOR_SLOT) operand.offset += frame->slot_offsets[operand.slot->id];
    if (operand.anchor == ANCHOR_SPILL) operand.offset += variable_of(machine, operand.spilled)->frame_offset;
    if (operand.anchor == ANCHOR_ARGUMENTS) operand.offset += frame->is_absent ? 8 : 16;
    operand.base = frame->is_absent ? RSP : RBP;
    operand.anchor = ANCHOR_NONE;
    return operand;
}

void emit_frame_link(Emitter *emitter) {
    emit1(emitter, X86_PUSH, 4, in_register(RBP));
    emit2(emitter, X86_MOV, 8, in_register(RBP), in_register(RSP));
}

// Lowers rsp by `amount`, a register that this destroys.
static void emit_probed_growth(Emitter *emitter, Operand amount) {
    Label rest = new_label(&emitter->assembler);
    Label again = label_here(&emitter->assembler);
    emit2(emitter, X86_CMP, 8, amount, immediate(PAGE_SIZE / 2));
    emit_jump(emitter, IF_BELOW, rest);
    emit2(emitter, X86_SUB, 8, in_register(RSP), immediate(PAGE_SIZE / 2));
    emit2(emitter, X86_TEST, 4, memory_at(RSP, 0), amount);
    emit2(emitter, X86_SUB, 8, amount, immediate(PAGE_SIZE / 2));
    emit_jump(emitter, ALWAYS, again);
    place_label(&emitter->assembler, rest);
    emit2(emitter, X86_SUB, 8, in_register(RSP), amount);
    emit2(emitter, X86_TEST, 4, memory_at(RSP, 0), amount);
}

static void remember_rsp(Emitter *emitter) {
    int32_t offset = emitter->machine->frame.stack_pointer_offset;
    if (offset) emit2(emitter, X86_MOV, 8, memory_at(RBP, offset), in_register(RSP));
}

static uint32_t size_below_saved(const Frame *frame) { return frame->size - 8 * register_count(frame->saved); }

void emit_frame_opening(Emitter *emitter) {
    const Frame *frame = &emitter->machine->frame;
    for (RegisterSet saved = frame->saved; saved;) emit1(emitter, X86_PUSH, 4, in_register(take_register(&saved)));
    uint32_t size = size_below_saved(frame);
    if (size >= PAGE_SIZE / 2) {
        emit2(emitter, X86_MOV, 4, in_register(RAX), immediate(size));
        emit_probed_growth(emitter, in_register(RAX));
    } else if (size == 8) {
        emit1(emitter, X86_PUSH, 4, in_register(RBP)); // Shorter than a subtraction, and it keeps no object alive.
    } else if (size) {
        emit2(emitter, X86_SUB, 8, in_register(RSP), immediate(size));
    }
    remember_rsp(emitter);
}

void emit_epilogue(Emitter *emitter) {
    const Frame *frame = &emitter->machine->frame;
    if (frame->is_absent) return;
    if (emitter->block->has_only_link) {
        emit1(emitter, X86_POP, 4, in_register(RBP));
        return;
    }
    uint32_t size = size_below_saved(frame);
    if (!frame->saved && (size || frame->is_dynamic)) {
        emit1(emitter, X86_LEAVE, 4, NO_OPERAND);
        return;
    }
    if (frame->is_dynamic)
        emit2(emitter, X86_LEA, 8, in_register(RSP), memory_at(RBP, (int32_t)(size - frame->size)));
    else if (size)
        emit2(emitter, X86_ADD, 8, in_register(RSP), immediate(size));
    for (Register reg = R14; reg >= RBX; reg--)
        if (frame->saved & ONLY(reg)) emit1(emitter, X86_POP, 4, in_register(reg));
    emit1(emitter, X86_POP, 4, in_register(RBP));
}

void emit_handler_entry(Emitter *emitter) {
    const Frame *frame = &emitter->machine->frame;
    if (frame->stack_pointer_offset)
        emit2(emitter, X86_MOV, 8, in_register(RSP), memory_at(RBP, frame->stack_pointer_offset));
    else
        emit2(emitter, X86_LEA, 8, in_register(RSP), memory_at(RBP, -(int32_t)frame->size));
}

void emit_stack_allocate(Emitter *emitter, const MachineInstruction *instruction) {
    Operand result = instruction->operands[0];
    Operand size = instruction->operands[1];
    if (size.kind == OPERAND_IMMEDIATE && (uint64_t)size.immediate < PAGE_SIZE / 2) {
        emit2(emitter, X86_SUB, 8, in_register(RSP), immediate((int64_t)align_up((uint64_t)size.immediate, 16)));
        emit2(emitter, X86_TEST, 4, memory_at(RSP, 0), result);
    } else {
        emit_move(emitter, 8, result, size);
        emit_probed_growth(emitter, result);
        emit2(emitter, X86_AND, 8, in_register(RSP), immediate(-16));
    }
    remember_rsp(emitter);
    emit2(emitter, X86_LEA, 8, result, memory_at(RSP, (int32_t)emitter->machine->frame.outgoing_size));
}

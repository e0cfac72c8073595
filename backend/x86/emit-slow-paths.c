// Rare calls of helpers, out of line. Each saves and restores the live registers itself, so to the allocator it is no
// call, and a function that makes no other needs no frame.
#include "backend/x86/emitter.h"

SlowPath *add_slow_path(Emitter *emitter, const MachineInstruction *instruction, Helper helper, Operand a, Operand b) {
    SlowPath path = {.helper = helper,
                     .arguments = {a, b},
                     .live = instruction->live & CALLER_SAVED,
                     .result = instruction->operands[0].base,
                     .has_only_link = emitter->block->has_only_link,
                     .call_site = instruction->call_site,
                     .handler = emitter->block->handler,
                     .site = instruction->site,
                     .origin = instruction->origin};
    path.entry = new_label(&emitter->assembler);
    path.resume = new_label(&emitter->assembler);
    PUSH(emitter->machine->arena, &emitter->slow_paths, path);
    return &LAST(&emitter->slow_paths);
}

Label find_thrower(Emitter *emitter, Helper helper, const InlineSite *site) {
    Arena *arena = emitter->machine->arena;
    // With -g each check has a path of its own, so that the trace has its line.
    bool has_lines = emitter->machine->function->program->debug_level != DEBUG_NONE && emitter->positions.count;
    const Instruction *origin = has_lines ? LAST(&emitter->positions).origin : NULL;
    uintptr_t key[] = {helper, (uintptr_t)emitter->block->handler, (uintptr_t)site, (uintptr_t)origin};
    const Label *known = bytes_map_get(&emitter->throwers, key, sizeof key);
    if (known) return *known;
    SlowPath *path =
        add_slow_path(emitter, &(MachineInstruction){.site = site, .origin = origin}, helper, NO_OPERAND, NO_OPERAND);
    path->never_returns = true;
    bytes_map_put(arena, &emitter->throwers, key, sizeof key, arena_copy(arena, &path->entry, sizeof(Label)));
    return path->entry;
}

static void emit_helper_call(Emitter *emitter, const SlowPath *path) {
    Operand first = path->arguments[0];
    Operand second = path->arguments[1];
    if (is_register(first, RSI) && is_register(second, RDI)) {
        emit2(emitter, X86_XCHG, 8, first, second);
    } else {
        if (is_register(second, RDI)) emit_move(emitter, 8, in_register(RSI), second);
        if (first.kind) emit_move(emitter, 8, in_register(RDI), first);
        if (second.kind && !is_register(second, RDI)) emit_move(emitter, 8, in_register(RSI), second);
    }
    Operand helper = symbol_memory(emitter->machine, (Fixup){.kind = FIXUP_HELPER, .helper = path->helper}, 0);
    assemble_transfer(&emitter->assembler, X86_CALL, helper.symbol);
    if (!path->never_returns)
        note_call(emitter, (EmittedCall){.site = path->call_site,
                                         .pushed = path->live & INTEGER_REGISTERS,
                                         .has_only_link = path->has_only_link});
}

static uint32_t saved_float_size(const Emitter *emitter) {
    return storage_size(emitter->machine->has_wide_vectors ? STORAGE_V32 : STORAGE_V16);
}

static void move_floats(Emitter *emitter, RegisterSet floats, bool is_saving) {
    for (int32_t offset = 0; floats; offset += (int32_t)saved_float_size(emitter)) {
        Operand reg = in_register(take_register(&floats));
        Operand place = memory_at(RSP, offset);
        emit_move(emitter, saved_float_size(emitter), is_saving ? place : reg, is_saving ? reg : place);
    }
}

static void emit_returning_path(Emitter *emitter, const SlowPath *path) {
    RegisterSet integers = path->live & INTEGER_REGISTERS;
    RegisterSet floats = path->live & FLOAT_REGISTERS;
    int32_t room = (int32_t)(saved_float_size(emitter) * register_count(floats) + register_count(integers) % 2 * 8);
    if (room == 8)
        emit1(emitter, X86_PUSH, 4, in_register(RBP));
    else if (room)
        emit2(emitter, X86_SUB, 8, in_register(RSP), immediate(room));
    move_floats(emitter, floats, true);
    for (RegisterSet set = integers; set;) emit1(emitter, X86_PUSH, 4, in_register(take_register(&set)));
    if (emitter->machine->has_wide_vectors) emit1(emitter, X86_VZEROUPPER, 16, NO_OPERAND);
    emit_helper_call(emitter, path);
    if (path->result) emit_move(emitter, 8, in_register(path->result), in_register(RAX));
    if (path->sets_carry) emit1(emitter, X86_NEG, 4, in_register(RAX));
    for (Register reg = R11; reg >= RAX; reg--)
        if (integers & ONLY(reg)) emit1(emitter, X86_POP, 4, in_register(reg));
    move_floats(emitter, floats, false);
    if (room == 8)
        emit1(emitter, X86_POP, 4, in_register(RBP));
    else if (room)
        emit2(emitter, X86_LEA, 8, in_register(RSP), memory_at(RSP, room));
    if (emitter->machine->frame.is_absent) emit1(emitter, X86_POP, 4, in_register(RBP));
    emit_jump(emitter, ALWAYS, path->resume);
}

void emit_slow_paths(Emitter *emitter) {
    emitter->are_flags_live = false;
    FOR_EACH (path, &emitter->slow_paths) {
        place_label(&emitter->assembler, path.entry);
        note_position(emitter, POSITION_SLOW_PATH, path.origin);
        begin_code_range(emitter, path.handler, path.site);
        if (emitter->machine->frame.is_absent) emit_frame_link(emitter);
        if (path.never_returns)
            emit_helper_call(emitter, &path);
        else
            emit_returning_path(emitter, &path);
    }
}

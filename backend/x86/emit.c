// Turns allocated machine instructions into Code: the blocks in layout order, then slow paths, then jump tables.
#include "backend/x86/emitter.h"

#include <assert.h>

void emit3(Emitter *emitter, Mnemonic mnemonic, uint32_t size, Operand a, Operand b, Operand c) {
    const Machine *machine = emitter->machine;
    X86Instruction instruction = {
        mnemonic, size, ALWAYS, {resolve_anchor(machine, a), resolve_anchor(machine, b), resolve_anchor(machine, c)}};
    assemble(&emitter->assembler, &instruction);
}

static void emit_zero(Emitter *emitter, Operand reg) {
    if (reg.base >= XMM0)
        emit3(emitter, X86_XORPS, 4, reg, reg, reg);
    else
        emit2(emitter, X86_XOR, 4, reg, reg);
}

void emit_move(Emitter *emitter, uint32_t size, Operand to, Operand from) {
    if (to.kind == OPERAND_REGISTER && is_register(from, to.base)) return;
    bool is_float = (to.kind == OPERAND_REGISTER ? to.base : from.base) >= XMM0;
    if (from.kind == OPERAND_ADDRESS)
        emit2(emitter, X86_LEA, 8, to, from);
    else if (from.kind == OPERAND_IMMEDIATE && !from.immediate && (is_float || !emitter->are_flags_live))
        emit_zero(emitter, to);
    else if (from.kind == OPERAND_IMMEDIATE && is_float) // The only other such constant is all ones.
        emit3(emitter, X86_VPCMPEQD, size, to, to, to);
    else
        emit2(emitter, is_float ? X86_FLOAT_MOVE : X86_MOV, size, to, from);
}

void begin_code_range(Emitter *emitter, const Handler *handler, const InlineSite *site) {
    PendingRange last = emitter->ranges.count ? LAST(&emitter->ranges) : (PendingRange){0};
    if (last.handler == handler && last.site == site) return;
    PendingRange range = {label_here(&emitter->assembler), handler, site};
    PUSH(emitter->machine->arena, &emitter->ranges, range);
}

void note_position(Emitter *emitter, PositionKind kind, const Instruction *origin) {
    if (!emitter->machine->records_positions) return;
    PUSH(emitter->machine->arena, &emitter->positions, (CodePosition){kind, mark_here(&emitter->assembler), origin});
}

void note_call(Emitter *emitter, EmittedCall call) {
    if (!call.site) return;
    call.position = mark_here(&emitter->assembler);
    PUSH(emitter->machine->arena, &emitter->calls, call);
}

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

// An addition to another register needs no copy. Returns whether it was one.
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
    if (target.kind == OPERAND_MEMORY) emit2(emitter, X86_MOV, 8, in_register(RAX), memory_at(RDI, 0));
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

static void emit_instruction(Emitter *emitter, const MachineInstruction *instruction) {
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

// The end of the run of blocks from `start`, if they are all of an innermost loop without calls. Else `start`.
static uint32_t find_tight_loop(const Machine *machine, const MachineBlockList *blocks, uint32_t start) {
    const MachineLoop *loop = blocks->items[start]->loop;
    if (!loop || loop->has_inner_loop || machine->prefers_size || blocks->items[start - 1]->loop == loop ||
        machine->calls_before[loop->to / 2] > machine->calls_before[loop->from / 2])
        return start;
    uint32_t end = start;
    while (end < blocks->count && blocks->items[end]->loop == loop && !blocks->items[end]->is_cold) end++;
    return end;
}

// In a large loop, no one block of code takes much of the time. Outside loops, most of the library is not worth the
// bytes, but a small function of the program's own may well be called from one.
static bool is_worth_padding(const Machine *machine, const MachineBlock *block) {
    enum { MOST_INSTRUCTIONS = 256 };
    if (block->is_cold || machine->prefers_size) return false;
    if (block->loop) return (block->loop->to - block->loop->from) / 2 <= MOST_INSTRUCTIONS;
    return !(machine->function->method->flags & METHOD_KEEPS_SMALL) &&
           LAST(&machine->order)->to / 2 <= MOST_INSTRUCTIONS;
}

// Vector registers are not in a frame map, so a loop that uses them is left undescribed.
static void emit_instructions(Emitter *emitter, const MachineBlock *block) {
    EmittedCall loop = {.pushed = CALLER_SAVED & INTEGER_REGISTERS, .has_only_link = block->has_only_link};
    if (block->loop_site && !block->loop_site->holds_vectors && !block->opens_frame) loop.site = block->loop_site;
    loop.starts_loop = true;
    note_call(emitter, loop);
    loop.starts_loop = false;
    loop.ends_loop = true;
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
        emit_instruction(emitter, instruction);
        if (instruction->ends_loop_site) note_call(emitter, loop);
    }
}

static void emit_blocks(Emitter *emitter) {
    MachineBlockList blocks = emitter->machine->layout;
    FOR_EACH (block, &blocks) block->id = new_label(&emitter->assembler);
    uint32_t loop_end = 0;
    Label loop_end_label = 0;
    FOR_EACH (block, &blocks) {
        if (block_index >= loop_end &&
            (loop_end = find_tight_loop(emitter->machine, &blocks, block_index)) > block_index) {
            loop_end_label = new_label(&emitter->assembler);
            align_loop(&emitter->assembler, loop_end_label);
        }
        place_label(&emitter->assembler, block->id);
        note_position(emitter, POSITION_BLOCK, NULL);
        emitter->block = block;
        emitter->assembler.pads_jumps = is_worth_padding(emitter->machine, block);
        emitter->next_block = block_index + 1 < blocks.count ? blocks.items[block_index + 1] : NULL;
        if (block_index == 0 && !emitter->machine->frame.is_absent) emit_frame_link(emitter);
        if (block->opens_frame) emit_frame_opening(emitter);
        emit_instructions(emitter, block);
        if (block_index + 1 == loop_end) place_label(&emitter->assembler, loop_end_label);
    }
}

static void emit_jump_tables(Emitter *emitter) {
    FOR_EACH (table, &emitter->tables) {
        place_label(&emitter->assembler, table.label);
        note_position(emitter, POSITION_TABLE, table.block->last->origin);
        for (uint32_t i = 1; i < table.block->successors.count; i++)
            assemble_table_entry(&emitter->assembler, table.label, table.block->successors.items[i]->id);
    }
}

// `indexes` maps a Handler to its int32 index.
static int32_t handler_index(const Emitter *emitter, Code *code, Map *indexes, const Handler *handler) {
    Machine *machine = emitter->machine;
    if (!handler) return NO_HANDLER;
    const int32_t *known = map_get(indexes, (uintptr_t)handler);
    if (known) return *known;
    int32_t index = (int32_t)code->handlers.count;
    map_put(machine->arena, indexes, (uintptr_t)handler, arena_copy(machine->arena, &index, sizeof index));
    CodeHandler entry = {.handler = handler,
                         .entry_offset = label_offset(&emitter->assembler, machine_block(machine, handler->entry)->id),
                         .shared_offset = handler->shared ? machine->frame.slot_offsets[handler->shared->id] : 0};
    PUSH(&machine->function->arena, &code->handlers, entry);
    return index;
}

static void describe_ranges(const Emitter *emitter, Code *code) {
    Map indexes = {0};
    FOR_EACH (pending, &emitter->ranges) {
        CodeRange range = {label_offset(&emitter->assembler, pending.start),
                           handler_index(emitter, code, &indexes, pending.handler), pending.site};
        if (code->ranges.count && LAST(&code->ranges).start_offset == range.start_offset) code->ranges.count--;
        PUSH(&emitter->machine->function->arena, &code->ranges, range);
    }
    FOR_EACH (entry, &code->handlers) {
        int32_t outer = handler_index(emitter, code, &indexes, entry.handler->outer);
        code->handlers.items[entry_index].outer = outer;
    }
}

Code *emit_code(Machine *machine) {
    Emitter emitter = {.machine = machine,
                       .assembler = {.arena = machine->arena, .has_vex = machine->target.has_vectors}};
    emit_blocks(&emitter);
    emitter.assembler.pads_jumps = false;
    emit_slow_paths(&emitter);
    emit_jump_tables(&emitter);
    Code *code = NEW(&machine->function->arena, Code);
    code->alignment = machine->prefers_size || (machine->function->method->flags & METHOD_NEVER_RETURNS) ? 1 : 16;
    code->is_frameless = machine->frame.is_absent;
    assembler_finish(&emitter.assembler, code, &machine->function->arena);
    describe_ranges(&emitter, code);
    FOR_EACH (call, &emitter.calls)
        emitter.calls.items[call_index].position =
            label_offset(&emitter.assembler, call.position) - !(call.starts_loop || call.ends_loop);
    code->frame_map = encode_frame_map(machine, &emitter.calls, &machine->function->arena);
    FOR_EACH (position, &emitter.positions) {
        position.offset = label_offset(&emitter.assembler, position.offset);
        PUSH(&machine->function->arena, &code->positions, position);
    }
    return code;
}

// Turns allocated machine instructions into Code: the blocks in layout order, then slow paths, then jump tables.
#include "backend/x86/emitter.h"

void emit3(Emitter *emitter, Mnemonic mnemonic, uint32_t size, Operand a, Operand b, Operand c) {
    const Machine *machine = emitter->machine;
    X86Instruction instruction = {
        mnemonic, size, ALWAYS, {resolve_anchor(machine, a), resolve_anchor(machine, b), resolve_anchor(machine, c)}};
    assemble(&emitter->assembler, &instruction);
}

void emit_zero(Emitter *emitter, Operand reg) {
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
    return !method_keeps_small(machine->function->method) && LAST(&machine->order)->to / 2 <= MOST_INSTRUCTIONS;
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

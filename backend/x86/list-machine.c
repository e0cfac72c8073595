// Lists the allocated machine instructions. The variables of the IR are noted before allocation replaces them.
#include "backend/x86/list-machine.h"

#include <ctype.h>
#include <inttypes.h>

#include "backend/link/shake.h"
#include "backend/x86/emitter.h"

typedef struct OperandOrigins {
    const Location *bases[MOST_OPERANDS], *indexes[MOST_OPERANDS];
    const Location *inputs[MOST_BINDINGS], *outputs[MOST_BINDINGS];
    FlagTest test;
} OperandOrigins;

typedef struct Lister {
    Listing *listing;
    const Machine *machine;
    const Origins *origins;
    LastingNames *names;
} Lister;

#define AS_NAME(name, ...) #name,
static const char *const mnemonic_names[] = {MNEMONICS(AS_NAME) VECTOR_OPCODES(AS_NAME)};
_Static_assert(COUNT_OF(mnemonic_names) == MNEMONIC_COUNT, "each mnemonic has a name");

// The others go by their mnemonics.
static const char *const op_names[] = {
    [MACHINE_MOVE] = "move",
    [MACHINE_SELECT] = "select",
    [MACHINE_ENTRY] = "entry",
    [MACHINE_CATCH] = "catch",
    [MACHINE_KEEP_ALIVE] = "keep_alive",
    [MACHINE_STACK_ALLOCATE] = "stack_allocate",
    [MACHINE_THROW_IF] = "throw_if",
    [MACHINE_NEW] = "new",
    [MACHINE_NEW_VECTOR] = "new_vector",
    [MACHINE_IS_INSTANCE] = "is_instance",
    [MACHINE_CHECK_CAST] = "check_cast",
    [MACHINE_CHECK_UNBOX] = "check_unbox",
    [MACHINE_CHECK_STORE] = "check_store",
    [MACHINE_CHECK_INIT] = "check_init",
    [MACHINE_CALL] = "call",
    [MACHINE_FINAL_CALL] = "final_call",
    [MACHINE_TAIL_CALL] = "tail_call",
    [MACHINE_RETURN] = "return",
    [MACHINE_JUMP] = "jump",
    [MACHINE_BRANCH] = "branch",
    [MACHINE_SWITCH] = "switch",
    [MACHINE_TRAP] = "trap",
};

static const char *const test_names[] = {"o", "no", "b", "ae", "e",  "ne", "be",      "a",        "s",     "ns",
                                         "p", "np", "l", "ge", "le", "g",  "float_e", "float_ne", "always"};
_Static_assert(COUNT_OF(test_names) == ALWAYS + 1, "each test has a name");

static const char *const register_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                             "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

static const Location *origin_of(const Machine *machine, Register reg) {
    return is_variable(reg) ? variable_of(machine, reg)->origin : NULL;
}

Origins note_origins(const Machine *machine, Arena *arena) {
    Origins origins = {0};
    FOR_EACH (block, &machine->order) {
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            OperandOrigins *noted = NEW(arena, OperandOrigins);
            noted->test = instruction->test;
            for (uint32_t i = 0; i < MOST_OPERANDS; i++) {
                noted->bases[i] = origin_of(machine, instruction->operands[i].base);
                noted->indexes[i] = origin_of(machine, instruction->operands[i].index);
            }
            const Constraints *constraints = instruction->constraints;
            for (uint32_t i = 0; constraints && i < constraints->input_count; i++)
                noted->inputs[i] = origin_of(machine, constraints->inputs[i].variable);
            for (uint32_t i = 0; constraints && i < constraints->output_count; i++)
                noted->outputs[i] = origin_of(machine, constraints->outputs[i].variable);
            map_put(arena, &origins.by_instruction, (uintptr_t)instruction, noted);
        }
    }
    return origins;
}

static OperandOrigins operand_origins(const Origins *origins, const MachineInstruction *instruction) {
    const OperandOrigins *noted = map_get(&origins->by_instruction, (uintptr_t)instruction);
    OperandOrigins result = noted ? *noted : (OperandOrigins){0};
    // The allocator negates the test when it swaps the sources.
    if (noted && instruction->commutes && instruction->test != noted->test) {
        result.bases[1] = noted->bases[2];
        result.bases[2] = noted->bases[1];
    }
    return result;
}

uint32_t list_holdings(const Origins *origins, const MachineInstruction *instruction,
                       Holding holdings[2 * MOST_OPERANDS]) {
    OperandOrigins noted = operand_origins(origins, instruction);
    uint32_t count = 0;
    for (uint32_t i = 0; i < MOST_OPERANDS; i++) {
        const Operand *operand = &instruction->operands[i];
        if (noted.bases[i])
            holdings[count++] = (Holding){operand->base, noted.bases[i], !i && operand->kind == OPERAND_REGISTER};
        if (noted.indexes[i]) holdings[count++] = (Holding){operand->index, noted.indexes[i], false};
    }
    return count;
}

// The code generator may copy a block, as it does the test of a loop.
const char *machine_block_name(const Machine *machine, const MachineBlock *block) {
    if (!block->block) return arena_format(machine->arena, "edge%u", block->id);
    bool is_copy = machine_block(machine, block->block) != block;
    return is_copy ? arena_format(machine->arena, "b%u.%u", block->block->id, block->id)
                   : arena_format(machine->arena, "b%u", block->block->id);
}

void print_fixup_target(Listing *listing, const Fixup *fixup, int64_t offset) {
    Buffer *text = &listing->text;
    size_t start = text->size;
    Labels labels = {.arena = text->arena};
    switch (fixup->kind) {
    case FIXUP_METHOD:
        if (fixup->method->native_symbol)
            buffer_print(text, fixup->method->native_symbol);
        else
            print_label(text, &labels, LABEL_METHOD, fixup->method);
        listing_mention_method(listing, start, fixup->method, false);
        break;
    case FIXUP_HELPER: buffer_print(text, symbol_of_helper(fixup->helper)); break;
    case FIXUP_TYPE: buffer_format(text, "typeof(%s)", type_name(text->arena, fixup->type)); break;
    case FIXUP_DATA:
        if (!data_is_string_literal(fixup->data)) buffer_print(text, "@");
        print_label(text, &labels, LABEL_DATA, fixup->data);
        break;
    case FIXUP_CONSTANT:
        buffer_format(text, "constant(0x%" PRIx64, fixup->constant[0]);
        buffer_format(text, fixup->constant[1] ? ", 0x%" PRIx64 ")" : ")", fixup->constant[1]);
        break;
    }
    if (offset) buffer_format(text, "%+" PRId64, offset);
}

void end_machine_line(Listing *listing, const Instruction *origin) {
    if (origin)
        listing_end_instruction(listing, origin);
    else
        listing_end_line(listing, LINE_INSTRUCTION);
}

void list_handler_edges(Listing *listing, const Machine *machine, const MachineBlock *block) {
    for (const Handler *handler = block->handler; handler; handler = handler->outer) {
        const MachineBlock *entry = machine_block(machine, handler->entry);
        if (entry) listing_add_edge(listing, machine_block_name(machine, entry), EDGE_EXCEPTION);
    }
}

static void put(const Lister *lister, const char *text) { buffer_print(&lister->listing->text, text); }

static void print_variable(const Lister *lister, const Location *variable) {
    if (!variable) return;
    put(lister, "<");
    listing_mention(lister->listing, lasting_name(lister->names, variable), (int32_t)variable->id, variable->name);
    put(lister, ">");
}

static void print_register(const Lister *lister, Register reg, const Location *variable) {
    if (reg >= XMM0)
        buffer_format(&lister->listing->text, "xmm%u", reg - XMM0);
    else
        put(lister, reg >= RAX ? register_names[reg - RAX] : "?");
    print_variable(lister, variable);
}

static void print_memory(const Lister *lister, Operand operand, const Location *base, const Location *index) {
    Buffer *text = &lister->listing->text;
    Operand resolved = resolve_anchor(lister->machine, operand);
    put(lister, operand.kind == OPERAND_ADDRESS ? "&[" : "[");
    if (operand.anchor == ANCHOR_SYMBOL) print_fixup_target(lister->listing, operand.symbol, 0);
    if (resolved.base) print_register(lister, resolved.base, operand.anchor ? NULL : base);
    if (resolved.index) {
        if (resolved.base) put(lister, "+");
        print_register(lister, resolved.index, index);
        buffer_format(text, "*%u", resolved.scale);
    }
    if (resolved.offset) buffer_format(text, "%+d", resolved.offset);
    put(lister, "]");
    if (operand.anchor == ANCHOR_SPILL)
        print_variable(lister, base ? base : origin_of(lister->machine, operand.spilled));
}

static void print_operand(const Lister *lister, const MachineInstruction *instruction, const OperandOrigins *noted,
                          uint32_t index) {
    Operand operand = instruction->operands[index];
    if (operand.kind == OPERAND_REGISTER)
        print_register(lister, operand.base, noted->bases[index]);
    else if (operand.kind == OPERAND_IMMEDIATE)
        buffer_format(&lister->listing->text, "%" PRId64, operand.immediate);
    else
        print_memory(lister, operand, noted->bases[index], noted->indexes[index]);
}

static void print_results(const Lister *lister, const MachineInstruction *instruction, const OperandOrigins *noted) {
    uint32_t count = instruction->operands[0].kind != OPERAND_NONE;
    if (count) print_operand(lister, instruction, noted, 0);
    for (uint32_t i = 0; instruction->constraints && i < instruction->constraints->output_count; i++) {
        if (count++) put(lister, ", ");
        print_register(lister, instruction->constraints->outputs[i].reg, noted->outputs[i]);
    }
    if (count) put(lister, " = ");
}

static void print_operation(const Lister *lister, const MachineInstruction *instruction) {
    Buffer *text = &lister->listing->text;
    MachineOp op = instruction->op;
    const char *name = op < COUNT_OF(op_names) ? op_names[op] : NULL;
    for (const char *letter = name ? name : mnemonic_names[instruction->mnemonic]; *letter; letter++)
        buffer_format(text, "%c", tolower(*letter));
    if (!name || op == MACHINE_MOVE) buffer_format(text, ".%u", instruction->size);
    bool has_test = op == MACHINE_SELECT || op == MACHINE_THROW_IF || op == MACHINE_BRANCH ||
                    (!name && (instruction->mnemonic == X86_CMOV || instruction->mnemonic == X86_SET));
    if (has_test) buffer_format(text, " %s", test_names[instruction->test]);
    if (op == MACHINE_THROW_IF) buffer_format(text, ", %s", symbol_of_helper(instruction->helper));
    if (op >= MACHINE_NEW && op <= MACHINE_CHECK_INIT && instruction->type)
        buffer_format(text, " %s", type_name(text->arena, instruction->type));
}

static void list_instruction(const Lister *lister, const MachineBlock *block, const MachineInstruction *instruction) {
    const Operand *operands = instruction->operands;
    if (instruction->op == MACHINE_MOVE && operands[0].kind == OPERAND_REGISTER &&
        is_register(operands[1], operands[0].base))
        return;
    OperandOrigins noted = operand_origins(lister->origins, instruction);
    put(lister, "    ");
    print_results(lister, instruction, &noted);
    print_operation(lister, instruction);
    uint32_t count = 0;
    for (uint32_t i = 1; i < MOST_OPERANDS; i++) {
        if (!operands[i].kind) continue;
        put(lister, count++ ? ", " : " ");
        if (instruction->op >= MACHINE_CALL && operands[i].kind == OPERAND_ADDRESS)
            print_fixup_target(lister->listing, operands[i].symbol, 0);
        else
            print_operand(lister, instruction, &noted, i);
    }
    for (uint32_t i = 0; instruction->constraints && i < instruction->constraints->input_count; i++) {
        put(lister, count++ ? ", " : " ");
        print_register(lister, instruction->constraints->inputs[i].reg, noted.inputs[i]);
    }
    FOR_EACH (successor, &block->successors) {
        if (instruction != block->last) break;
        const char *name = machine_block_name(lister->machine, successor);
        put(lister, successor_index ? ", " : instruction->op == MACHINE_JUMP ? " " : " -> ");
        put(lister, name);
        listing_add_edge(lister->listing, name,
                         instruction->op != MACHINE_BRANCH ? EDGE_PLAIN
                         : successor_index                 ? EDGE_FALSE
                                                           : EDGE_TRUE);
    }
    end_machine_line(lister->listing, instruction->origin);
}

void list_allocation(Listing *listing, const Machine *machine, const Origins *origins, LastingNames *names) {
    Lister lister = {listing, machine, origins, names};
    buffer_format(&listing->text, machine->frame.is_absent ? "no frame" : "frame of %u bytes", machine->frame.size);
    for (RegisterSet saved = machine->frame.saved; saved;) {
        put(&lister, saved == machine->frame.saved ? ", saves " : " ");
        print_register(&lister, take_register(&saved), NULL);
    }
    listing_end_line(listing, LINE_DECLARATION);
    FOR_EACH (block, &machine->layout) {
        const char *name = machine_block_name(machine, block);
        listing_start_block(listing, name, block->is_cold);
        buffer_format(&listing->text, "%s:%s", name, block->is_cold ? " cold" : "");
        listing_end_line(listing, LINE_LABEL);
        for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
            list_instruction(&lister, block, instruction);
        list_handler_edges(listing, machine, block);
    }
}

// Selects loads, stores and their barriers, struct copies, atomics and null checks.
#include "abi/thread.h"
#include "backend/x86/selection.h"

enum { LARGEST_INLINE_COPY = 128, VECTOR_SIZE = 16 };

static Mnemonic load_mnemonic(Storage storage) {
    switch (storage) {
    case STORAGE_I1: return X86_MOVSX_BYTE;
    case STORAGE_U1: return X86_MOVZX_BYTE;
    case STORAGE_I2: return X86_MOVSX_WORD;
    case STORAGE_U2: return X86_MOVZX_WORD;
    default: return storage_is_float(storage) ? X86_FLOAT_MOVE : X86_MOV;
    }
}

Operand load_from(Selection *selection, Storage storage, Operand memory) {
    return compute(selection, MACHINE_PLAIN, load_mnemonic(storage), storage_widened(storage), memory, NO_OPERAND);
}

static void store_to(Selection *selection, uint32_t size, Operand memory, Operand value) {
    bool is_float = value.kind == OPERAND_REGISTER && variable_of(selection->machine, value.base)->is_float;
    add_machine(selection, MACHINE_PLAIN, is_float ? X86_FLOAT_MOVE : X86_MOV, size, memory, value, NO_OPERAND);
}

// The collector scans all of the frame, the statics and the thread's statics each time.
static bool needs_barrier(const Selection *selection, Operand memory) {
    return !selection->instruction->skips_barrier && !memory.anchor && memory.base != R15;
}

static void mark_card(Selection *selection, Operand memory) {
    Operand address = compute(selection, MACHINE_PLAIN, X86_LEA, STORAGE_I4, memory, NO_OPERAND);
    Operand card = compute(selection, MACHINE_TIED, X86_SHR, STORAGE_I4, address, immediate(CARD_SHIFT));
    variable_of(selection->machine, card.base)->size = 8;
    Operand cards = constant_operand(selection, false, 8, memory_at(R15, offsetof(ThreadState, cards)));
    Operand mark = compute(selection, MACHINE_TIED, X86_ADD, STORAGE_I8, card, cards);
    store_to(selection, 1, memory_at(mark.base, 0), immediate(1));
}

// Another thread may collect between a store and the marking of its card. The collector must then find the
// value in this thread's frame.
static void hold_until_marked(Selection *selection, Operand value) {
    if (selection->machine->function->program->has_threads)
        add_machine(selection, MACHINE_KEEP_ALIVE, X86_MOV, 8, NO_OPERAND, value, NO_OPERAND);
}

// Where the latest instruction names this temporary as a result. Null if it does not.
static Register *find_fresh_definition(const Selection *selection, Register reg) {
    MachineInstruction *last = selection->last;
    if (!last || !variable_of(selection->machine, reg)->is_temporary) return NULL;
    Register *places[MOST_BINDINGS];
    for (uint32_t i = list_results(last, places); i-- > 0;)
        if (*places[i] == reg) return places[i];
    return NULL;
}

void assign_result(Selection *selection, const Location *destination, Operand result) {
    if (!destination) return;
    if (location_is_memory(destination)) {
        Operand memory = memory_operand(selection, destination);
        store_to(selection, storage_size(destination->storage), memory, result);
        // A constant never points into the heap.
        bool is_constant = result.kind == OPERAND_IMMEDIATE ||
                           variable_of(selection->machine, result.base)->home.kind != OPERAND_MEMORY;
        if (destination->storage == STORAGE_REF && !is_constant && needs_barrier(selection, memory)) {
            mark_card(selection, memory);
            hold_until_marked(selection, result);
        }
        return;
    }
    Operand variable = variable_operand(selection, destination);
    Register *definition = find_fresh_definition(selection, result.base);
    if (definition) {
        *definition = variable.base;
        variable_of(selection->machine, variable.base)->block = selection->block;
        return;
    }
    uint32_t size = variable_of(selection->machine, result.base)->size;
    if (size > value_size(destination)) size = value_size(destination);
    add_machine(selection, MACHINE_COPY, X86_MOV, size, variable, result, NO_OPERAND);
}

// The widest access that fits. A struct of two words and few parts is copied by words: they were probably just stored
// that way, and a wider load would stall. One of many parts, such as a Guid, is more likely to be read as a vector.
static uint32_t piece_size(uint32_t size, bool prefers_words) {
    if (size > VECTOR_SIZE || (size == VECTOR_SIZE && !prefers_words)) return VECTOR_SIZE;
    uint32_t piece = 8;
    while (piece > size) piece /= 2;
    return piece;
}

// The last piece may overlap the one before it.
static uint32_t next_piece(uint32_t size, uint32_t *offset, uint32_t piece) {
    while (piece / 2 >= size - *offset) piece /= 2;
    if (*offset + piece > size) *offset = size - piece;
    return piece;
}

static Operand load_piece(Selection *selection, uint32_t size, Operand memory) {
    static const Storage storages[] = {[1] = STORAGE_U1, [2] = STORAGE_U2, [4] = STORAGE_I4, [8] = STORAGE_I8};
    if (size < VECTOR_SIZE) return load_from(selection, storages[size], memory);
    Operand vector = in_register(new_variable(selection->machine, true, VECTOR_SIZE));
    add_machine(selection, MACHINE_PLAIN, X86_FLOAT_MOVE, VECTOR_SIZE, vector, memory, NO_OPERAND);
    return vector;
}

static Operand take_address(Selection *selection, Operand memory) {
    if (memory.anchor && !memory.index) return constant_operand(selection, false, 8, address_of(memory));
    return compute(selection, MACHINE_PLAIN, X86_LEA, STORAGE_BYREF, memory, NO_OPERAND);
}

static void copy_struct(Selection *selection, const Location *destination, const Location *source) {
    const Type *type = destination->type;
    uint32_t size = location_size(destination);
    Operand from = memory_operand(selection, source);
    Operand to = memory_operand(selection, destination);
    const IndexList *references = &type->reference_offsets;
    bool marks = references->count && !(type->flags & TYPE_IS_BYREF_LIKE) && needs_barrier(selection, to);
    if (size > LARGEST_INLINE_COPY) {
        Operand arguments[3] = {take_address(selection, to)};
        arguments[1] = take_address(selection, from);
        arguments[2] = integer_operand(selection, STORAGE_I8, size);
        call_helper(selection, marks ? HELPER_COPY_REFERENCES : HELPER_COPY_BYTES, 3, arguments);
        return;
    }
    Operand values[LARGEST_INLINE_COPY / 8];
    uint32_t count = 0;
    for (uint32_t offset = 0, piece = piece_size(size, type->parts.count <= MOST_RESULTS); offset < size;
         offset += piece) {
        piece = next_piece(size, &offset, piece);
        Operand value = values[count++] = load_piece(selection, piece, displaced(from, (int32_t)offset));
        store_to(selection, piece, displaced(to, (int32_t)offset), value);
    }
    _Static_assert(LARGEST_INLINE_COPY <= 1 << CARD_SHIFT, "the first and the last reference cover every card");
    if (marks) mark_card(selection, displaced(to, (int32_t)references->items[0]));
    if (marks && references->count > 1) mark_card(selection, displaced(to, (int32_t)LAST(references)));
    for (uint32_t i = 0; marks && i < count; i++) hold_until_marked(selection, values[i]);
}

void select_clear(Selection *selection) {
    uint32_t size = location_size(selection->instruction->destination);
    Operand to = memory_operand(selection, selection->instruction->destination);
    if (size > 2 * LARGEST_INLINE_COPY) {
        Operand arguments[2] = {take_address(selection, to)};
        arguments[1] = integer_operand(selection, STORAGE_I8, size);
        call_helper(selection, HELPER_CLEAR_BYTES, 2, arguments);
        return;
    }
    Operand zeros = size >= VECTOR_SIZE ? constant_operand(selection, true, VECTOR_SIZE, immediate(0)) : NO_OPERAND;
    for (uint32_t offset = 0, piece = piece_size(size, false); offset < size; offset += piece) {
        piece = next_piece(size, &offset, piece);
        store_to(selection, piece, displaced(to, (int32_t)offset), zeros.kind && piece >= 4 ? zeros : immediate(0));
    }
}

void select_move(Selection *selection) {
    const Location *destination = selection->instruction->destination;
    const Location *source = selection->instruction->sources[0];
    if (destination->storage == STORAGE_STRUCT) {
        copy_struct(selection, destination, source);
        return;
    }
    bool is_store = location_is_memory(destination);
    bool has_small_bits = source->kind == LOCATION_FLOAT &&
                          (source->storage == STORAGE_R4 || (source->storage == STORAGE_R8 && !source->integer));
    Operand value = is_store && has_small_bits ? immediate((int32_t)source->integer)
                                               : source_operand(selection, source, is_store ? OR_IMMEDIATE : 0);
    assign_result(selection, destination, value);
}

Operand select_atomic(Selection *selection) {
    const Instruction *instruction = selection->instruction;
    Storage storage = storage_widened(instruction->access);
    uint32_t size = storage_size(instruction->access);
    Operand memory = memory_through(selection, instruction->sources[0]);
    Operand value = source_operand(selection, instruction->sources[1], 0);
    Operand old;
    if (instruction->op == OP_COMPARE_EXCHANGE) {
        Operand expected = source_operand(selection, instruction->sources[2], 0);
        add_machine(selection, MACHINE_PLAIN, X86_LOCK_CMPXCHG, size, memory, value, NO_OPERAND);
        bind_input(selection, expected, RAX);
        old = bind_output(selection, storage, RAX);
    } else {
        old = compute(selection, MACHINE_TIED, instruction->op == OP_EXCHANGE ? X86_XCHG : X86_LOCK_XADD, storage,
                      value, memory);
        selection->last->size = (uint8_t)size;
    }
    if (instruction->access == STORAGE_REF && needs_barrier(selection, memory)) {
        mark_card(selection, memory);
        hold_until_marked(selection, value);
    }
    return size < 8 ? load_from(selection, instruction->access, old) : old;
}

static const Operand *find_access(const MachineInstruction *instruction) {
    for (uint32_t i = 0; i < MOST_OPERANDS && instruction->mnemonic != X86_LEA; i++)
        if (instruction->operands[i].kind == OPERAND_MEMORY) return &instruction->operands[i];
    return NULL;
}

static bool is_virtual_call_on(const MachineInstruction *instruction, Register object) {
    bool is_call = instruction->op >= MACHINE_CALL && instruction->op <= MACHINE_TAIL_CALL;
    return is_call && instruction->operands[1].kind == OPERAND_MEMORY &&
           instruction->constraints->inputs[0].variable == object;
}

// A prefetch, or an access through a mask.
static bool may_not_fault(const Instruction *origin) {
    if (!origin) return false;
    return origin->op == OP_PREFETCH ||
           (opcode_is_on_vectors(origin->op) && (opcode_effects(origin->op) & (READS_MEMORY | WRITES_MEMORY)));
}

// The first instruction that is sure to fault if `object` is null, provided that nothing before it can be observed.
// Loads from other objects may come between: if they fault, they throw the same exception.
static MachineInstruction *find_faulting_access(const Selection *selection, Register object) {
    enum { LONGEST_SEARCH = 16 };
    MachineInstruction *instruction = selection->position;
    for (uint32_t i = 0; instruction && i < LONGEST_SEARCH; i++, instruction = instruction->next) {
        if (is_virtual_call_on(instruction, object)) return instruction;
        if (instruction->op > MACHINE_COPY || may_not_fault(instruction->origin)) return NULL;
        const Operand *access = find_access(instruction);
        if (!access) continue;
        bool is_near = !access->index && access->offset >= 0 && access->offset < NULL_PAGE_SIZE;
        if (is_near && access->base == object) return instruction;
        bool is_harmless =
            access->anchor ? !access->index : is_near && variable_of(selection->machine, access->base)->is_object;
        if (!is_harmless || access == &instruction->operands[0] || mnemonic_form(instruction->mnemonic) == FORM_STORE)
            return NULL;
    }
    return NULL;
}

void select_null_check(Selection *selection) {
    const Location *source = selection->instruction->sources[0];
    Register object = source_operand(selection, source, 0).base;
    MachineInstruction *access = find_faulting_access(selection, object);
    if (!access)
        access = add_machine(selection, MACHINE_PLAIN, X86_CMP, 1, NO_OPERAND, memory_at(object, 0), immediate(0));
    access->checks_null = true;
    if (access->op < MACHINE_CALL) access->site = selection->instruction->site;
}

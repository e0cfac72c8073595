// forward-late: a load that is used once, later in its block, becomes a memory operand there, if nothing between may
// write that memory. Arithmetic whose result goes back where its operand came from then works on the memory in place.
// Only loads move, and only downwards, so every check still comes first. A nop stays where each definition stood.
// Needs: SSA.
//   before:  t1 = move this.count          after:  nop
//            t2 = add t1, n                        nop
//            this.count = move t2                  this.count = add this.count, n
#include "ir/graph.h"
#include "ir/lanes.h"
#include "opt/analysis/alias.h"
#include "opt/scalar/scalar-passes.h"

typedef struct Forwarder {
    Values values;
    Aliases aliases;
    const uint32_t *use_counts;
} Forwarder;

static Instruction *sole_definition(const Forwarder *forwarder, const Location *value, const Instruction *user) {
    Instruction *definition = value_definition(&forwarder->values, value);
    return definition && definition->block == user->block && forwarder->use_counts[value->id] == 1 ? definition : NULL;
}

// A call stops even a load of what never changes: its base would have to outlive the call in place of its value.
static bool can_sink(const Forwarder *forwarder, const Location *memory, const Instruction *from,
                     const Instruction *to) {
    enum { FURTHEST = 32 };
    int distance = 0;
    for (const Instruction *between = from->next; between != to; between = between->next) {
        if (++distance > FURTHEST || (opcode_effects(between->op) & (WRITES_MEMORY | IS_UNIQUE))) return false;
        if (may_write(&forwarder->aliases, between, memory)) return false;
    }
    return true;
}

static Instruction *sinkable_load(const Forwarder *forwarder, const Location *value, const Instruction *user,
                                  const Instruction *position) {
    Instruction *load = sole_definition(forwarder, value, user);
    if (!load || !instruction_is_load(load) || load->sources[0]->is_volatile) return NULL;
    return can_sink(forwarder, load->sources[0], load, position) ? load : NULL;
}

static bool works_in_place(Opcode op) {
    return op == OP_ADD || op == OP_SUB || op == OP_AND || op == OP_OR || op == OP_XOR;
}

static bool forward_update(const Forwarder *forwarder, Instruction *store) {
    Location *memory = instruction_stored(store);
    if (store->op != OP_MOVE || !memory || memory->is_volatile || memory->storage > STORAGE_I8) return false;
    Instruction *update = sole_definition(forwarder, store->sources[0], store);
    if (!update || !works_in_place(update->op)) return false;
    uint32_t side_count = opcode_effects(update->op) & COMMUTES ? 2 : 1;
    for (uint32_t side = 0; side < side_count; side++) {
        Instruction *load = sinkable_load(forwarder, update->sources[side], update, store);
        if (!load || !same_bytes(load->sources[0], memory)) continue;
        Function *function = forwarder->values.function;
        instruction_become(function, store, update->op, copy_operand(function, memory), update->sources[1 - side]);
        instruction_become(function, load, OP_NOP, NULL, NULL);
        instruction_become(function, update, OP_NOP, NULL, NULL);
        return true;
    }
    return false;
}

// The sources that x86 can take from memory, as bits.
static uint32_t memory_sources(const Instruction *instruction) {
    enum { FIRST = 1, SECOND = 2 };
    switch (instruction->op) {
    case OP_ADD:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR: return storage_is_float(instruction->destination->storage) ? SECOND : FIRST | SECOND;
    case OP_SUB:
    case OP_DIV:
    case OP_CHECK_BOUNDS: return SECOND;
    case OP_COMPARE:
    case OP_BRANCH: return FIRST | SECOND;
    case OP_EXTEND_I4:
    case OP_EXTEND_U4:
    case OP_INT_TO_FLOAT:
    case OP_FLOAT_TO_FLOAT: return FIRST;
    default: return vector_memory_sources(instruction->op);
    }
}

static bool forward_load(const Forwarder *forwarder, Instruction *instruction) {
    uint32_t allowed = memory_sources(instruction);
    if (!allowed || instruction_stored(instruction)) return false;
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (!location_is_value(instruction->sources[i])) return false;
    bool tests_constant = (instruction->op == OP_BRANCH || instruction->op == OP_COMPARE) &&
                          instruction->sources[1]->kind == LOCATION_INTEGER;
    for (uint32_t i = instruction->source_count; i-- > 0;) {
        Instruction *load =
            allowed >> i & 1 ? sinkable_load(forwarder, instruction->sources[i], instruction, instruction) : NULL;
        if (!load || (storage_size(load->sources[0]->storage) < 4 && !tests_constant)) continue;
        instruction->sources[i] = load->sources[0];
        instruction_become(forwarder->values.function, load, OP_NOP, NULL, NULL);
        return true;
    }
    return false;
}

bool forward_late(Function *function, const PassContext *context) {
    Forwarder forwarder = {.values = values_new(function, context->scratch),
                           .use_counts = count_uses(function, context->scratch)};
    forwarder.aliases = aliases_new(&forwarder.values);
    function->has_memory_operands = true;
    bool has_changed = false;
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) has_changed |= forward_update(&forwarder, instruction);
        FOR_EACH_INSTRUCTION (instruction, block) has_changed |= forward_load(&forwarder, instruction);
    }
    return has_changed;
}

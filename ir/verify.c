// Each check returns null or the rule that is broken. Later checks rely on the earlier ones having passed.
#include "ir/verify.h"

#include <stdio.h>
#include <stdlib.h>

#include "ir/evaluate.h"
#include "ir/graph.h"
#include "ir/opcode-signature.h"
#include "ir/text/print.h"

typedef struct Verifier {
    const Function *function;
    Arena *arena;
    const Block *block; // Where the fault is, if it is anywhere in particular.
    const Instruction *instruction;
    const Block **blocks;       // By id.
    const Location **variables; // By id.
    Map operands;               // Those that are not values, by address.
    Map handlers;               // The block from which each was first found.
    Graph *graph;
    const Instruction **definitions; // By variable id.
    bool *is_assigned;               // By variable id: the walk has passed its definition.
    const Instruction **named_by;    // By block id: the last phi that had a source for it.
    Map edges;                       // By edge_key.
} Verifier;

#define REQUIRE(condition, rule)       \
    do {                               \
        if (!(condition)) return rule; \
    } while (0)

#define REQUIRE_VALID(check)          \
    do {                              \
        const char *broken = (check); \
        if (broken) return broken;    \
    } while (0)

static bool is_power_of_two(uint32_t value) { return value && !(value & (value - 1)); }

static bool is_variable_storage(Storage storage) {
    return storage == STORAGE_I4 || storage_is_word(storage) || storage_is_float(storage);
}

// Storages that can stand in for each other have the same class.
static Storage storage_class(Storage storage) {
    return storage_is_word(storage) ? STORAGE_I8 : storage_widened(storage);
}

static bool is_integer_class(Storage storage) {
    return storage_class(storage) == STORAGE_I4 || storage_class(storage) == STORAGE_I8;
}

static bool has_slot(const Verifier *verifier, const Slot *slot) {
    return slot && slot->id < verifier->function->slots.count && verifier->function->slots.items[slot->id] == slot;
}

static bool has_block(const Verifier *verifier, const Block *block) {
    return block && block->id < verifier->function->block_id_limit && verifier->blocks[block->id] == block;
}

static uint64_t edge_key(const Block *from, const Block *to) { return (uint64_t)from->id << 32 | to->id; }

// Locations.

static const char *check_variable(Verifier *verifier, const Location *variable) {
    REQUIRE(is_variable_storage(variable->storage), "a variable is never narrower than i4, and never a struct");
    REQUIRE(variable->id < verifier->function->variable_count, "a variable's id must be below variable_count");
    const Location **known = &verifier->variables[variable->id];
    REQUIRE(*known || variable->kind == LOCATION_LOCAL, "a parameter must be one of the function's own");
    REQUIRE(!*known || *known == variable, "all uses of a variable's id must share one Location");
    *known = variable;
    return NULL;
}

static const char *check_value(Verifier *verifier, const Location *value) {
    REQUIRE(location_is_value(value), "a base or an index must be a variable or a constant");
    if (location_is_variable(value)) return check_variable(verifier, value);
    if (value->kind == LOCATION_INTEGER || value->kind == LOCATION_FLOAT) {
        REQUIRE(is_variable_storage(value->storage), "a constant is never narrower than i4, and never a struct");
        REQUIRE(storage_is_float(value->storage) == (value->kind == LOCATION_FLOAT),
                "a constant's kind must suit its storage");
        REQUIRE(value->integer == evaluate_stored(value->storage, value->integer),
                "an i4 constant must be sign-extended, and an r4 zero-extended");
        return NULL;
    }
    REQUIRE(storage_is_word(value->storage), "an address must be an i8, a ref or a byref");
    REQUIRE(value->kind != LOCATION_SLOT_ADDRESS || has_slot(verifier, value->slot),
            "a slot must be one of the function's own");
    return NULL;
}

static const char *check_address(Verifier *verifier, const Location *memory) {
    bool has_base = memory->kind != LOCATION_SLOT && memory->kind != LOCATION_STATIC;
    REQUIRE(has_base == (memory->base != NULL), "slots and statics have no base, and all other memory has one");
    REQUIRE(memory->kind != LOCATION_SLOT || has_slot(verifier, memory->slot),
            "a slot must be one of the function's own");
    if (memory->base) {
        REQUIRE_VALID(check_value(verifier, memory->base));
        REQUIRE(storage_is_word(memory->base->storage), "a base must be an i8, a ref or a byref");
    }
    if (memory->index) {
        REQUIRE_VALID(check_value(verifier, memory->index));
        REQUIRE(is_integer_class(memory->index->storage), "an index must be an integer");
        REQUIRE(memory->scale, "an index needs a scale");
    }
    return NULL;
}

static bool lies_within_field(const Location *memory) {
    const Field *field = memory->field;
    if (memory->index || !field->type || !field->type->has_layout) return true;
    int64_t start = (int64_t)memory->offset - field->offset;
    return start >= 0 && start + location_size(memory) <= field->type->size;
}

static const char *check_access(const Location *memory) {
    REQUIRE(memory->storage > STORAGE_VOID && memory->storage < STORAGE_COUNT, "memory needs a storage");
    REQUIRE(memory->storage != STORAGE_STRUCT || (memory->type && memory->type->has_layout),
            "a struct in memory needs a type that has been laid out");
    REQUIRE(memory->kind != LOCATION_FIELD || (memory->field && lies_within_field(memory)),
            "an access to a field must lie within that field");
    REQUIRE(memory->kind != LOCATION_ELEMENT || location_size(memory) <= memory->scale,
            "an access to an element must lie within `scale` bytes");
    REQUIRE(memory->kind != LOCATION_LENGTH ||
                (memory->offset == LENGTH_OFFSET && memory->storage == STORAGE_I4 && !memory->index),
            "a length is an i4 at LENGTH_OFFSET");
    return NULL;
}

static const char *check_location(Verifier *verifier, Location *location) {
    REQUIRE(location, "an operand is missing");
    if (location_is_value(location)) return check_value(verifier, location);
    REQUIRE(!map_get(&verifier->operands, (uintptr_t)location), "two operands must not share a memory Location");
    map_put(verifier->arena, &verifier->operands, (uintptr_t)location, location);
    REQUIRE_VALID(check_address(verifier, location));
    if (location_is_memory(location)) return check_access(location);
    REQUIRE(storage_is_word(location->storage), "an address must be an i8, a ref or a byref");
    REQUIRE(location->kind != LOCATION_FIELD_ADDRESS || location->field, "a field's address needs its field");
    return NULL;
}

// Instructions.

static bool is_call(Opcode op) { return op == OP_CALL || op == OP_CALL_VIRTUAL || op == OP_CALL_INDIRECT; }
static bool is_arithmetic(Opcode op) { return op >= OP_ADD && op <= OP_SELECT; }

static const char *check_sources(Verifier *verifier, const Instruction *instruction) {
    Opcode op = instruction->op;
    REQUIRE(opcode_source_count(op) == MANY || instruction->source_count == (uint32_t)opcode_source_count(op),
            arena_format(verifier->arena, "%s takes %d sources", opcode_name(op), opcode_source_count(op)));
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        Location *source = instruction->sources[i];
        REQUIRE_VALID(check_location(verifier, source));
        if (location_is_value(source) || op == OP_MOVE) continue;
        REQUIRE(location_is_memory(source), "the address of a field or an element is only ever the source of a move");
        REQUIRE(op != OP_PHI, "a phi's sources must be variables or constants");
        REQUIRE(verifier->function->has_memory_operands, "until forward-late, only a move reads memory");
    }
    return NULL;
}

static const char *check_store(const Verifier *verifier, const Instruction *instruction) {
    const Location *destination = instruction->destination;
    Opcode op = instruction->op;
    REQUIRE(location_is_memory(destination), "a destination must be a local or memory");
    REQUIRE(destination->kind != LOCATION_LENGTH, "a length never changes");
    if (verifier->function->has_memory_operands) {
        REQUIRE(op == OP_MOVE || op == OP_CLEAR || is_arithmetic(op), "only move, clear and arithmetic write memory");
        return NULL;
    }
    REQUIRE(op == OP_MOVE || op == OP_CLEAR, "until forward-late, only move and clear write memory");
    REQUIRE(destination->storage == STORAGE_STRUCT || op == OP_CLEAR || !location_is_memory(instruction->sources[0]),
            "until forward-late, only a struct moves from memory to memory");
    return NULL;
}

static const char *check_results(Verifier *verifier, const Instruction *instruction) {
    const OpcodeSignature *signature = opcode_signature(instruction->op);
    Location *destination = instruction->destination;
    uint32_t most_results = is_call(instruction->op) ? MOST_RESULTS : instruction->op == OP_CATCH ? 2 : 1;
    REQUIRE(instruction->extra_result_count < most_results, "the instruction has too many results");
    if (!destination) {
        REQUIRE(signature->result == NO_OPERAND || signature->may_drop_result, "the instruction needs a destination");
        REQUIRE(!instruction->extra_result_count, "further results need a first one");
        return NULL;
    }
    REQUIRE(signature->result != NO_OPERAND, "the instruction has no result");
    REQUIRE_VALID(check_location(verifier, destination));
    REQUIRE(destination->kind != LOCATION_PARAMETER, "a parameter is never assigned");
    if (destination->kind != LOCATION_LOCAL) REQUIRE_VALID(check_store(verifier, instruction));
    for (uint32_t i = 0; i < instruction->extra_result_count; i++) {
        const Location *result = instruction->extra_results[i];
        REQUIRE(result && result->kind == LOCATION_LOCAL, "further results must be locals");
        REQUIRE_VALID(check_variable(verifier, result));
        REQUIRE(instruction->op != OP_CATCH || storage_is_word(result->storage), "a catch's token is a word");
    }
    return NULL;
}

// `shared` is the first operand with a SAME_ rule.
static const char *check_rule(OperandRule rule, const Location *operand, const Location **shared) {
    Storage storage = storage_class(operand->storage);
    REQUIRE(storage != STORAGE_STRUCT || rule == SAME_ANYTHING, "only move and clear take a struct");
    REQUIRE(is_integer_class(storage) || (rule != SAME_INTEGER && rule != ANY_INTEGER), "an integer is expected");
    bool is_vector = storage_is_vector(storage);
    REQUIRE((storage_is_float(storage) && !is_vector) || (rule != SAME_FLOAT && rule != ANY_FLOAT),
            "a float is expected");
    REQUIRE(is_vector || (rule != SAME_VECTOR && rule != ANY_VECTOR), "a vector is expected");
    REQUIRE(storage_is_float(storage) || rule != FLOAT_OR_VECTOR, "a float or a vector is expected");
    REQUIRE(rule != A_BYTE || (operand->kind == LOCATION_INTEGER && (uint64_t)operand->integer <= UINT8_MAX),
            "a constant from 0 to 255 is expected");
    REQUIRE(storage == STORAGE_I4 || rule != AN_I4, "an i4 is expected");
    REQUIRE(storage == STORAGE_I8 || rule != A_WORD, "an i8, a ref or a byref is expected");
    if (!rule_is_shared(rule)) return NULL;
    if (!*shared) *shared = operand;
    REQUIRE(storage == storage_class((*shared)->storage), "the operands differ in storage");
    REQUIRE(storage != STORAGE_STRUCT || location_size(operand) == location_size(*shared),
            "the structs differ in size");
    return NULL;
}

static const char *check_storages(const Instruction *instruction) {
    const Location *shared = NULL;
    if (instruction->destination)
        REQUIRE_VALID(check_rule(opcode_signature(instruction->op)->result, instruction->destination, &shared));
    for (uint32_t i = 0; i < instruction->source_count; i++)
        REQUIRE_VALID(check_rule(opcode_source_rule(instruction->op, i), instruction->sources[i], &shared));
    return NULL;
}

static const char *check_detail(const Instruction *instruction) {
    Storage access = instruction->access;
    switch (opcode_signature(instruction->op)->detail) {
    case DETAIL_CONDITION: REQUIRE(instruction->condition < CONDITION_COUNT, "the condition is unknown"); break;
    case DETAIL_TYPE: REQUIRE(instruction->type, "the instruction needs a type"); break;
    case DETAIL_METHOD: REQUIRE(instruction->method, "the instruction needs a method"); break;
    case DETAIL_ACCESS:
        REQUIRE(access == STORAGE_U1 || access == STORAGE_U2 || access == STORAGE_I4 || access == STORAGE_I8 ||
                    access == STORAGE_REF,
                "an atomic accesses a u1, u2, i4, i8 or ref");
        REQUIRE(storage_class(access) == storage_class(instruction->sources[1]->storage),
                "an atomic's values must suit what it accesses");
        break;
    case NO_DETAIL: break;
    }
    return NULL;
}

static const char *check_return(const Function *function, const Instruction *instruction) {
    REQUIRE(instruction->source_count == function->result_count, "a return must give each of the function's results");
    for (uint32_t i = 0; i < instruction->source_count; i++)
        REQUIRE(storage_class(instruction->sources[i]->storage) == storage_class(function->results[i]),
                "a returned value must have the storage of the function's result");
    return NULL;
}

static bool suits_lane(const Location *value, uint64_t size) {
    uint32_t own_size = storage_size(storage_widened(value->storage));
    return size == own_size || ((size == 1 || size == 2) && storage_class(value->storage) == STORAGE_I4);
}

static const char *check_lanes(const Instruction *instruction) {
    Location *const *sources = instruction->sources;
    const Location *destination = instruction->destination;
    uint32_t count = instruction->source_count;
    uint32_t width = storage_size((instruction->op == OP_LANE ? sources[0] : destination)->storage);
    if (instruction->op == OP_VECTOR_OF) {
        REQUIRE(count > 1 && width % count == 0, "the sources must fill the vector");
        for (uint32_t i = 0; i < count; i++)
            REQUIRE(suits_lane(sources[i], width / count), "a value must suit the size of its lane");
    } else if (instruction->op == OP_BROADCAST) {
        uint32_t size = (uint32_t)sources[1]->integer;
        REQUIRE(is_power_of_two(size) && size <= sizeof(int64_t) && size <= location_size(sources[0]),
                "a value must suit the size of its lane");
    } else {
        uint64_t size = (uint64_t)sources[2]->integer;
        REQUIRE(size < width && suits_lane(instruction->op == OP_LANE ? destination : sources[3], size),
                "a value must suit the size of its lane");
        REQUIRE((uint64_t)sources[1]->integer < width / size, "the lane must lie within the vector");
    }
    return NULL;
}

static const char *check_vectors(const Function *function, const Instruction *instruction) {
    Opcode op = instruction->op;
    bool has_vector = instruction->destination && storage_is_vector(instruction->destination->storage);
    for (uint32_t i = 0; i < instruction->source_count; i++)
        has_vector |= storage_is_vector(instruction->sources[i]->storage);
    if (!has_vector) return NULL;
    REQUIRE(program_target(function->program).has_vectors, "a vector needs x86-64-v3");
    bool computes = (is_arithmetic(op) && op != OP_SELECT) || (opcode_signature(op)->detail == DETAIL_CONDITION &&
                                                               storage_is_vector(instruction->sources[0]->storage));
    REQUIRE(!computes, "vectors have instructions of their own");
    return op >= OP_VECTOR_OF && op <= OP_WITH_LANE ? check_lanes(instruction) : NULL;
}

// What the opcode's signature cannot say.
static const char *check_special_rules(const Function *function, const Instruction *instruction) {
    Location *const *sources = instruction->sources;
    const Location *destination = instruction->destination;
    uint32_t count = instruction->source_count;
    switch (instruction->op) {
    case OP_CLEAR: REQUIRE(destination->storage == STORAGE_STRUCT, "clear zeroes a struct"); break;
    case OP_BITCAST: {
        Storage to = storage_class(destination->storage);
        Storage from = storage_class(sources[0]->storage);
        REQUIRE(storage_size(to) == storage_size(from) && to != from,
                "bitcast goes between an integer and a float of one size");
        break;
    }
    case OP_SELECT:
        REQUIRE(storage_class(sources[0]->storage) == storage_class(sources[1]->storage),
                "the compared operands differ in storage");
        break;
    case OP_NEW:
        REQUIRE(instruction->type->kind == TYPE_CLASS || instruction->type->kind == TYPE_VALUE,
                "new makes an object of a class, or a box");
        break;
    case OP_NEW_VECTOR:
        REQUIRE(instruction->type->kind == TYPE_VECTOR || instruction->type == function->program->string_type,
                "new_vector makes a T[] or a string");
        break;
    case OP_CALL_VIRTUAL: REQUIRE(count && storage_is_word(sources[0]->storage), "an object must come first"); break;
    case OP_CALL_INDIRECT:
        REQUIRE(count && storage_is_word(sources[count - 1]->storage), "the code's address must come last");
        break;
    case OP_RETURN: return check_return(function, instruction);
    default: break;
    }
    return NULL;
}

static const char *check_place_in_block(const Block *block, const Instruction *instruction) {
    const Instruction *previous = instruction->previous;
    const Instruction *next = instruction->next;
    REQUIRE(instruction->block == block && (previous ? previous->next : block->first) == instruction &&
                (next ? next->previous : block->last) == instruction,
            "the instruction's links are broken");
    bool ends_block = opcode_effects(instruction->op) & ENDS_BLOCK;
    REQUIRE(ends_block == !next, "the last instruction, and no other, must end the block");
    REQUIRE(instruction->op != OP_PHI || !previous || previous->op == OP_PHI, "phis must come first");
    REQUIRE(instruction->op != OP_CATCH || !previous, "catch must come first");
    if (!instruction->is_tail_call) return NULL;
    while (next && next->op == OP_NOP) next = next->next;
    REQUIRE(is_call(instruction->op) && next && next->op == OP_RETURN, "a return must follow a tail call");
    return NULL;
}

static const char *check_instruction(Verifier *verifier, const Instruction *instruction) {
    const Function *function = verifier->function;
    REQUIRE_VALID(check_place_in_block(verifier->block, instruction));
    REQUIRE_VALID(check_sources(verifier, instruction));
    REQUIRE_VALID(check_results(verifier, instruction));
    REQUIRE_VALID(check_storages(instruction));
    REQUIRE_VALID(check_detail(instruction));
    REQUIRE(!opcode_signature(instruction->op)->needs_v3 || program_target(function->program).has_rich_arithmetic,
            "the instruction needs x86-64-v3");
    REQUIRE_VALID(check_vectors(function, instruction));
    return check_special_rules(function, instruction);
}

// Blocks and handlers.

static const char *check_handler(const Verifier *verifier, const Handler *handler) {
    REQUIRE(has_block(verifier, handler->entry), "a handler's entry must be one of the function's blocks");
    REQUIRE(handler->entry->first && handler->entry->first->op == OP_CATCH, "a handler's entry must start with catch");
    REQUIRE(handler->kind != HANDLER_CATCH || handler->caught, "a catch handler needs a type");
    REQUIRE(handler->kind != HANDLER_FILTER || handler->filter, "a filter handler needs a method");
    REQUIRE(!handler->shared || (has_slot(verifier, handler->shared) && handler->shared->is_exposed),
            "what a filter shares must be an exposed slot of the function");
    return NULL;
}

static const char *check_handlers(Verifier *verifier, Block *block) {
    for (const Handler *handler = block->handler; handler; handler = handler->outer) {
        const Block *finder = map_get(&verifier->handlers, (uintptr_t)handler);
        REQUIRE(finder != block, "a handler must not enclose itself");
        if (finder) break;
        map_put(verifier->arena, &verifier->handlers, (uintptr_t)handler, block);
        REQUIRE_VALID(check_handler(verifier, handler));
    }
    return NULL;
}

static const char *check_successors(Verifier *verifier, Block *block) {
    Opcode op = block->last->op;
    uint32_t count = block->successors.count;
    uint32_t expected = op == OP_JUMP ? 1 : op == OP_BRANCH ? 2 : 0;
    REQUIRE(op == OP_SWITCH ? count > 0 : count == expected, "the number of successors must suit the instruction");
    FOR_EACH (successor, &block->successors) {
        REQUIRE(has_block(verifier, successor), "a successor must be one of the function's blocks");
        REQUIRE(successor != verifier->function->blocks.items[0], "the entry must have no predecessors");
        if (!successor->first) continue;
        REQUIRE(successor->first->op != OP_CATCH, "a handler's entry must have no ordinary predecessors");
        if (successor->first->op == OP_PHI)
            map_put(verifier->arena, &verifier->edges, edge_key(block, successor), block);
    }
    return NULL;
}

static const char *check_block(Verifier *verifier, Block *block) {
    verifier->block = block;
    verifier->instruction = NULL;
    REQUIRE(block->first && block->last, "a block must not be empty");
    REQUIRE_VALID(check_handlers(verifier, block));
    FOR_EACH_INSTRUCTION (instruction, block) {
        verifier->instruction = instruction;
        REQUIRE_VALID(check_instruction(verifier, instruction));
    }
    return check_successors(verifier, block);
}

// The flow of values. Blocks that the entry cannot reach may still use what has been removed.

static const char *check_phi(Verifier *verifier, const Instruction *phi) {
    for (uint32_t i = 0; i < phi->source_count; i++) {
        const Block *incoming = phi->incoming[i];
        REQUIRE(has_block(verifier, incoming) && map_get(&verifier->edges, edge_key(incoming, phi->block)),
                "a phi must name only predecessors");
        REQUIRE(verifier->named_by[incoming->id] != phi, "a phi must name each predecessor once");
        verifier->named_by[incoming->id] = phi;
    }
    const BlockList *predecessors = &graph_node(verifier->graph, phi->block)->predecessors;
    REQUIRE(predecessors->count, "the entry must have no phis");
    FOR_EACH (predecessor, predecessors)
        REQUIRE(verifier->named_by[predecessor->id] == phi, "a phi needs a source for each predecessor");
    return NULL;
}

static const char *check_single_assignment(Verifier *verifier) {
    FOR_EACH (block, &verifier->function->blocks) {
        verifier->block = block;
        FOR_EACH_INSTRUCTION (instruction, block) {
            verifier->instruction = instruction;
            FOR_EACH_RESULT (result, instruction) {
                REQUIRE(!verifier->definitions[(*result)->id], "in SSA a local is assigned once");
                verifier->definitions[(*result)->id] = instruction;
            }
        }
    }
    return NULL;
}

// A phi reads its source at the end of the predecessor.
static const char *check_use(const Verifier *verifier, const Location *value, const Block *block, bool is_at_end) {
    if (value->kind != LOCATION_LOCAL || !graph_node(verifier->graph, block)->is_reachable) return NULL;
    const Instruction *definition = verifier->definitions[value->id];
    REQUIRE(definition, "a local that is read must be assigned");
    bool dominates = definition->block == block ? is_at_end || verifier->is_assigned[value->id]
                                                : block_dominates(verifier->graph, definition->block, block);
    REQUIRE(dominates, "a local's assignment must dominate its uses");
    return NULL;
}

static const char *check_uses(Verifier *verifier, Instruction *instruction) {
    if (instruction->op == OP_PHI) {
        for (uint32_t i = 0; i < instruction->source_count; i++)
            REQUIRE_VALID(check_use(verifier, instruction->sources[i], instruction->incoming[i], true));
    } else {
        FOR_EACH_USE (use, instruction) REQUIRE_VALID(check_use(verifier, *use, instruction->block, false));
    }
    FOR_EACH_RESULT (result, instruction) verifier->is_assigned[(*result)->id] = true;
    return NULL;
}

static const char *check_flow(Verifier *verifier) {
    bool is_ssa = verifier->function->is_ssa;
    verifier->graph = graph_new(verifier->function, verifier->arena);
    if (is_ssa) {
        graph_find_dominators(verifier->graph);
        REQUIRE_VALID(check_single_assignment(verifier));
    }
    FOR_EACH (block, &verifier->graph->order) {
        verifier->block = block;
        FOR_EACH_INSTRUCTION (instruction, block) {
            verifier->instruction = instruction;
            if (instruction->op == OP_PHI) REQUIRE_VALID(check_phi(verifier, instruction));
            if (is_ssa) REQUIRE_VALID(check_uses(verifier, instruction));
        }
    }
    return NULL;
}

// The function.

static const char *check_declarations(Verifier *verifier) {
    const Function *function = verifier->function;
    REQUIRE(function->result_count <= MOST_RESULTS, "the function has too many results");
    for (uint32_t i = 0; i < function->result_count; i++)
        REQUIRE(is_variable_storage(function->results[i]), "a result is never narrower than i4, and never a struct");
    FOR_EACH (parameter, &function->parameters) {
        REQUIRE(parameter->kind == LOCATION_PARAMETER, "the function's parameters must be of that kind");
        REQUIRE(parameter->id < function->variable_count && !verifier->variables[parameter->id],
                "each parameter needs an id of its own below variable_count");
        verifier->variables[parameter->id] = parameter;
        REQUIRE_VALID(check_variable(verifier, parameter));
    }
    FOR_EACH (slot, &function->slots) {
        REQUIRE(slot->id == slot_index, "a slot's id must be its index");
        REQUIRE(is_power_of_two(slot->alignment), "a slot's alignment must be a power of two");
    }
    return NULL;
}

static const char *check_function(Verifier *verifier) {
    const BlockList *blocks = &verifier->function->blocks;
    REQUIRE_VALID(check_declarations(verifier));
    REQUIRE(blocks->count, "a function needs an entry block");
    FOR_EACH (block, blocks) {
        verifier->block = block;
        REQUIRE(block->id < verifier->function->block_id_limit && !verifier->blocks[block->id],
                "each block needs an id of its own below block_id_limit");
        verifier->blocks[block->id] = block;
    }
    const Block *entry = verifier->block = blocks->items[0];
    REQUIRE(!entry->handler, "the entry must have no handler");
    REQUIRE(!entry->first || entry->first->op != OP_CATCH, "the entry must not be a handler's");
    FOR_EACH (block, blocks) REQUIRE_VALID(check_block(verifier, block));
    return check_flow(verifier);
}

Fault find_fault(const Function *function, Arena *scratch) {
    Verifier verifier = {
        .function = function,
        .arena = scratch,
        .blocks = NEW_ARRAY(scratch, const Block *, function->block_id_limit),
        .variables = NEW_ARRAY(scratch, const Location *, function->variable_count),
        .definitions = NEW_ARRAY(scratch, const Instruction *, function->variable_count),
        .is_assigned = NEW_ARRAY(scratch, bool, function->variable_count),
        .named_by = NEW_ARRAY(scratch, const Instruction *, function->block_id_limit),
    };
    const char *rule = check_function(&verifier);
    if (!rule || !verifier.block) return (Fault){.text = rule};
    const char *place = describe_place(function, verifier.block, verifier.instruction, scratch);
    return (Fault){arena_format(scratch, "in %s: %s", place, rule), verifier.block, verifier.instruction};
}

const char *verify_function(const Function *function, Arena *scratch) { return find_fault(function, scratch).text; }

void verify_or_abort(const Function *function, const char *when, const char *pass, Arena *scratch) {
    const char *fault = verify_function(function, scratch);
    if (!fault) return;
    Buffer text = {.arena = scratch};
    print_function(&text, function, scratch);
    fprintf(stderr, "%spencil: internal error: %s, %s %s: %s\n", buffer_text(&text),
            method_name(scratch, function->method), when, pass, fault);
    abort();
}

#include "opt/analysis/values.h"

Values values_new(Function *function, Arena *scratch) {
    enum { SPARE_ENTRIES = 8 };
    uint32_t count = function->variable_count;
    Values values = {
        function, scratch, {NEW_ARRAY(scratch, Value, count + SPARE_ENTRIES), count, count + SPARE_ENTRIES}};
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            FOR_EACH_RESULT (result, instruction) value_entry(&values, *result)->definition = instruction;
    return values;
}

Location *values_emit(Values *values, Instruction *position, Opcode op, Storage storage, Location *first,
                      Location *second) {
    Location *result = new_local(values->function, storage, NULL);
    Instruction *instruction =
        instruction_new(values->function, op, result, second ? 2 : 1, (Location *[]){first, second});
    instruction_insert_before(position, instruction);
    while (values->entries.count <= result->id) PUSH(values->scratch, &values->entries, (Value){0});
    value_entry(values, result)->definition = instruction;
    return result;
}

void values_replace(Values *values, Instruction *instruction, Location *replacement) {
    if (replacement->kind == LOCATION_LOCAL && !replacement->name) replacement->name = instruction->destination->name;
    value_entry(values, instruction->destination)->replacement = replacement;
    instruction_unlink(instruction);
}

Location *value_resolve(const Values *values, Location *value) {
    Location *last = value;
    while (last->kind == LOCATION_LOCAL && value_entry(values, last)->replacement)
        last = value_entry(values, last)->replacement;
    while (value != last) {
        Value *entry = value_entry(values, value);
        value = entry->replacement;
        entry->replacement = last;
    }
    return last;
}

void values_resolve_uses(const Values *values, Instruction *instruction) {
    FOR_EACH_USE (use, instruction) *use = value_resolve(values, *use);
}

void values_resolve_phis(const Values *values) {
    FOR_EACH (block, &values->function->blocks)
        for (Instruction *phi = block->first; phi->op == OP_PHI; phi = phi->next) values_resolve_uses(values, phi);
}

void values_resolve_all(const Values *values) {
    FOR_EACH (block, &values->function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block) values_resolve_uses(values, instruction);
}

bool same_value(const Location *a, const Location *b) {
    if (a == b) return true;
    if (!a || !b || a->kind != b->kind || !location_is_constant(a)) return false;
    if (a->kind != LOCATION_INTEGER) return location_equals(a, b);
    return a->integer == b->integer && storage_is_word(a->storage) == storage_is_word(b->storage);
}

uint64_t value_hash(const Location *value) {
    if (!value) return 0;
    if (location_is_variable(value)) return hash_combine(1, value->id);
    return hash_combine(value->kind + (uint64_t)value->offset * 16, (uint64_t)value->integer);
}

bool value_is_not_null(const Values *values, const Location *value) {
    if (value->kind == LOCATION_INTEGER) return value->integer != 0;
    if (location_is_constant(value)) return value->kind != LOCATION_FLOAT;
    const Value *entry = value_entry(values, value);
    const Instruction *definition = entry->definition;
    if (entry->fact.is_not_null) return true;
    if (!definition) return false;
    switch (definition->op) {
    case OP_NEW:
    case OP_NEW_VECTOR:
    case OP_TYPE_OF:
    case OP_THREAD_STATE: return true;
    case OP_MOVE:
        return definition->sources[0]->kind == LOCATION_FIELD_ADDRESS ||
               definition->sources[0]->kind == LOCATION_ELEMENT_ADDRESS;
    default: return false;
    }
}

Fact value_type(const Values *values, const Location *value) {
    if (value->kind == LOCATION_TYPE) return (Fact){.type = values->function->program->runtime_type, .is_exact = true};
    if (value->kind == LOCATION_DATA && !value->offset && value->data->type)
        return (Fact){.type = value->data->type, .is_exact = true};
    if (!location_is_variable(value)) return (Fact){0};
    const Value *entry = value_entry(values, value);
    const Instruction *definition = entry->definition;
    if (definition && (definition->op == OP_NEW || definition->op == OP_NEW_VECTOR))
        return (Fact){.type = definition->type, .is_exact = true};
    if (definition && definition->op == OP_TYPE_OF)
        return (Fact){.type = values->function->program->runtime_type, .is_exact = true};
    if (entry->fact.is_exact) return (Fact){.type = entry->fact.type, .is_exact = true};
    Type *type = entry->fact.type ? entry->fact.type : value->storage == STORAGE_REF ? value->type : NULL;
    if (type && (type->flags & TYPE_IS_NULLABLE)) return (Fact){0}; // Its box is one of the underlying type.
    // A box that is known as an enum may be one of the underlying type, and the other way round.
    return (Fact){.type = type, .is_exact = type && type->kind != TYPE_VALUE && type_is_exact(type)};
}

Range storage_range(Storage storage) {
    switch (storage) {
    case STORAGE_I1: return (Range){INT8_MIN, INT8_MAX};
    case STORAGE_U1: return (Range){0, UINT8_MAX};
    case STORAGE_I2: return (Range){INT16_MIN, INT16_MAX};
    case STORAGE_U2: return (Range){0, UINT16_MAX};
    case STORAGE_I4: return (Range){INT32_MIN, INT32_MAX};
    default: return (Range){INT64_MIN, INT64_MAX};
    }
}

static Range range_within(const Values *values, const Location *value, int depth);

static Range binary_range(Opcode op, Range a, Range b, Range whole) {
    int width = whole.high == INT32_MAX ? 32 : 64;
    int count = (int)(b.low & (width - 1));
    Range sum;
    switch (op) {
    case OP_AND:
        if (a.low < 0) return b.low < 0 ? whole : (Range){0, b.high};
        return (Range){0, b.low >= 0 && b.high < a.high ? b.high : a.high};
    case OP_OR:
    case OP_XOR:
        if (a.low < 0 || b.low < 0) return whole;
        return (Range){0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(a.high | b.high | 1)))};
    case OP_ADD:
        if (__builtin_add_overflow(a.low, b.low, &sum.low) || __builtin_add_overflow(a.high, b.high, &sum.high))
            return whole;
        return sum.low >= whole.low && sum.high <= whole.high ? sum : whole;
    case OP_SHR: return b.low == b.high ? (Range){a.low >> count, a.high >> count} : whole;
    case OP_USHR:
        if (b.low != b.high || !count) return whole;
        return a.low >= 0 ? (Range){a.low >> count, a.high >> count} : (Range){0, whole.high >> (count - 1)};
    case OP_UREM: return b.low >= 0 && b.high > 0 ? (Range){0, b.high - 1} : whole;
    case OP_REM: return b.low >= 0 && b.high > 0 ? (Range){a.low < 0 ? 1 - b.high : 0, b.high - 1} : whole;
    default: return whole;
    }
}

static Range definition_range(const Values *values, const Instruction *definition, Range whole, int depth) {
    Location *const *sources = definition->sources;
    switch (definition->op) {
    case OP_MOVE:
        return sources[0]->kind == LOCATION_LENGTH ? (Range){0, INT32_MAX} : storage_range(sources[0]->storage);
    case OP_COMPARE:
    case OP_IS_INSTANCE: return (Range){0, 1};
    case OP_POP_COUNT:
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS: return (Range){0, 8 * (int64_t)storage_size(sources[0]->storage)};
    case OP_EXTEND_I1: return storage_range(STORAGE_I1);
    case OP_EXTEND_U1: return storage_range(STORAGE_U1);
    case OP_EXTEND_I2: return storage_range(STORAGE_I2);
    case OP_EXTEND_U2: return storage_range(STORAGE_U2);
    case OP_EXTEND_I4: return range_within(values, sources[0], depth);
    case OP_EXTEND_U4: {
        Range range = range_within(values, sources[0], depth);
        return range.low >= 0 ? range : (Range){0, UINT32_MAX};
    }
    case OP_NARROW: {
        Range range = range_within(values, sources[0], depth);
        return range.low >= whole.low && range.high <= whole.high ? range : whole;
    }
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ADD:
    case OP_SHR:
    case OP_USHR:
    case OP_REM:
    case OP_UREM:
        return binary_range(definition->op, range_within(values, sources[0], depth),
                            range_within(values, sources[1], depth), whole);
    default: return whole;
    }
}

static Range range_within(const Values *values, const Location *value, int depth) {
    if (value->kind == LOCATION_INTEGER) return (Range){value->integer, value->integer};
    Range whole = storage_range(value->storage);
    const Instruction *definition = value_definition(values, value);
    return definition && depth ? definition_range(values, definition, whole, depth - 1) : whole;
}

Range value_range(const Values *values, const Location *value) {
    enum { DEEPEST_LOOK = 3 };
    return range_within(values, value, DEEPEST_LOOK);
}

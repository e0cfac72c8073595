#include "opt/analysis/alias.h"

Aliases aliases_new(const Values *values) {
    const Function *function = values->function;
    Aliases aliases = {values, NEW_ARRAY(values->scratch, bool, function->slots.count)};
    if (!function->slots.count) return aliases;
    FOR_EACH (slot, &function->slots) aliases.is_slot_shared[slot->id] = slot->is_exposed;
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            FOR_EACH_USE (use, instruction)
                if ((*use)->kind == LOCATION_SLOT_ADDRESS) aliases.is_slot_shared[(*use)->slot->id] = true;
    return aliases;
}

bool field_may_overlap(const Field *field) {
    return field->owner->has_overlap || field->owner == field->owner->program->string_type;
}

static bool has_same_start(const Location *a, const Location *b) {
    if (a->base || b->base) return same_value(a->base, b->base);
    return a->kind == b->kind && (a->kind == LOCATION_SLOT ? a->slot == b->slot : a->data == b->data);
}

static bool has_same_index(const Location *a, const Location *b) {
    return same_value(a->index, b->index) && (!a->index || a->scale == b->scale);
}

bool same_bytes(const Location *a, const Location *b) {
    return a->offset == b->offset && location_size(a) == location_size(b) && has_same_start(a, b) &&
           has_same_index(a, b);
}

bool covers_bytes(const Location *whole, const Location *part) {
    return whole->offset <= part->offset &&
           (int64_t)part->offset + location_size(part) <= (int64_t)whole->offset + location_size(whole) &&
           has_same_start(whole, part) && has_same_index(whole, part);
}

static bool offsets_overlap(const Location *a, const Location *b) {
    return a->offset < (int64_t)b->offset + location_size(b) && b->offset < (int64_t)a->offset + location_size(a);
}

// Returns what the index is a constant away from, modulo 2 to the 32, and adds that constant to `distance`.
static const Location *index_origin(const Aliases *aliases, const Location *index, uint32_t *distance) {
    enum { LONGEST_CHAIN = 3 };
    for (int step = 0; index && step < LONGEST_CHAIN; step++) {
        const Instruction *definition = value_definition(aliases->values, index);
        if (!definition || !definition->source_count || !location_is_value(definition->sources[0])) break;
        if (definition->op == OP_ADD && definition->sources[1]->kind == LOCATION_INTEGER)
            *distance += (uint32_t)definition->sources[1]->integer;
        else if (definition->op != OP_EXTEND_I4 && definition->op != OP_EXTEND_U4)
            break;
        index = definition->sources[0];
    }
    return index;
}

// Whether the indexes of two accesses from the same start keep them apart. An index that wraps around moves by
// gigabytes, so wrapping cannot bring two near ones together.
static bool are_indexed_apart(const Aliases *aliases, const Location *a, const Location *b) {
    enum { FURTHEST = 1 << 20 };
    uint32_t distances[2] = {0, 0};
    if (a->scale != b->scale ||
        !same_value(index_origin(aliases, a->index, &distances[0]), index_origin(aliases, b->index, &distances[1])))
        return false;
    int64_t steps = (int32_t)(distances[1] - distances[0]);
    int64_t gap = steps * a->scale + b->offset - a->offset;
    return steps > -FURTHEST && steps < FURTHEST && (gap >= location_size(a) || -gap >= location_size(b));
}

static bool is_new_object(const Aliases *aliases, const Location *base) {
    return value_defined_by(aliases->values, base, OP_NEW) || value_defined_by(aliases->values, base, OP_NEW_VECTOR);
}

static bool predates_function(const Location *base) {
    return base->kind == LOCATION_PARAMETER || base->kind == LOCATION_DATA;
}

static bool are_different_objects(const Aliases *aliases, const Location *a, const Location *b) {
    if (a->kind == LOCATION_DATA && b->kind == LOCATION_DATA) return a->data != b->data;
    if (is_new_object(aliases, a)) return a != b && (predates_function(b) || is_new_object(aliases, b));
    return predates_function(a) && is_new_object(aliases, b);
}

static bool elements_may_alias(const Location *a, const Location *b) {
    if (a->scale && b->scale && a->scale != b->scale) return false;
    if (a->storage != STORAGE_STRUCT && b->storage != STORAGE_STRUCT &&
        (a->storage == STORAGE_REF) != (b->storage == STORAGE_REF))
        return false;
    if (!a->scale || !b->scale) return true;
    int64_t scale = a->scale;
    int64_t distance = (((int64_t)b->offset - a->offset) % scale + scale) % scale;
    return distance < location_size(a) || scale - distance < location_size(b);
}

// The kind of the access, or INDIRECT if other kinds of access can reach the same bytes.
static LocationKind alias_kind(const Location *memory) {
    bool is_vague = memory->kind == LOCATION_FIELD ? field_may_overlap(memory->field)
                                                   : memory->kind == LOCATION_STATIC && memory->data->type;
    return is_vague ? LOCATION_INDIRECT : memory->kind;
}

static bool is_private(const Aliases *aliases, const Location *memory) {
    return memory->kind == LOCATION_SLOT && !aliases->is_slot_shared[memory->slot->id];
}

static bool never_changes(const Location *memory) {
    return memory->kind == LOCATION_LENGTH || (memory->kind == LOCATION_STATIC && memory->data->is_constant);
}

static bool is_within_object(const Aliases *aliases, const Location *memory) {
    return memory->base && (memory->kind != LOCATION_INDIRECT || is_new_object(aliases, memory->base));
}

// Whether the object in which `view` lies may really be the one that holds `other`. Both are fields or elements.
static bool may_be_disguised(const Program *program, const Location *view, const Location *other) {
    if (view->kind == LOCATION_FIELD) {
        if (!view->field->owner->use->is_disguise && !(program->disguises & DISGUISED_CLASSES)) return false;
        if (other->kind == LOCATION_FIELD) return view->index || other->index || offsets_overlap(view, other);
        return view->index || view->offset + (int64_t)location_size(view) > STRING_DATA_OFFSET;
    }
    if (view->storage == STORAGE_REF)
        return (program->disguises & DISGUISED_REFERENCES) &&
               (other->storage == STORAGE_REF || other->storage == STORAGE_STRUCT);
    // An access without a scale stands for any element of its array.
    return view->scale ? program->disguises & disguise_bit(view->scale) : program->disguises;
}

bool may_alias(const Aliases *aliases, const Location *a, const Location *b) {
    if (never_changes(a) || never_changes(b)) return false;
    if (has_same_start(a, b) && has_same_index(a, b)) return offsets_overlap(a, b);
    bool are_elements = a->kind == LOCATION_ELEMENT && b->kind == LOCATION_ELEMENT;
    if ((are_elements || has_same_start(a, b)) && are_indexed_apart(aliases, a, b)) return false;
    if (!a->base && !b->base) return has_same_start(a, b);
    if (is_private(aliases, a) || is_private(aliases, b)) return false;
    if (a->base && b->base && are_different_objects(aliases, a->base, b->base)) return false;
    if ((a->kind == LOCATION_SLOT && is_within_object(aliases, b)) ||
        (b->kind == LOCATION_SLOT && is_within_object(aliases, a)))
        return false;
    LocationKind kind = alias_kind(a);
    LocationKind other_kind = alias_kind(b);
    if (kind == LOCATION_INDIRECT || other_kind == LOCATION_INDIRECT) return true;
    const Program *program = aliases->values->function->program;
    if (a->base && b->base && (may_be_disguised(program, a, b) || may_be_disguised(program, b, a))) return true;
    if (kind != other_kind) return false;
    if (kind == LOCATION_ELEMENT) return elements_may_alias(a, b);
    // Unsafe.As may view one instance of a generic class as another.
    return (a->index || b->index || offsets_overlap(a, b)) &&
           (a->field == b->field ||
            (a->field->owner->definition && a->field->owner->definition == b->field->owner->definition));
}

static bool has_volatile_operand(const Instruction *instruction) {
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (instruction->sources[i]->is_volatile) return true;
    return instruction->destination && instruction->destination->is_volatile;
}

bool may_write(const Aliases *aliases, const Instruction *instruction, const Location *memory) {
    if (never_changes(memory) || !(instruction_effects(instruction) & WRITES_MEMORY)) return false;
    const Location *stored = instruction_stored(instruction);
    if (stored && may_alias(aliases, stored, memory)) return true;
    bool writes_all = (opcode_effects(instruction->op) & WRITES_MEMORY) || has_volatile_operand(instruction);
    return writes_all && !is_private(aliases, memory);
}

bool may_read(const Aliases *aliases, const Instruction *instruction, const Location *memory) {
    uint32_t effects = instruction_effects(instruction);
    if ((effects & MAY_THROW) && (instruction->block->handler || !is_private(aliases, memory))) return true;
    if (!(effects & READS_MEMORY)) return false;
    for (uint32_t i = 0; i < instruction->source_count; i++)
        if (location_is_memory(instruction->sources[i]) && may_alias(aliases, instruction->sources[i], memory))
            return true;
    bool reads_all = (opcode_effects(instruction->op) & READS_MEMORY) || has_volatile_operand(instruction);
    return reads_all && !is_private(aliases, memory);
}

#include "opt/alias.h"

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

static bool offsets_overlap(const Location *a, const Location *b) {
    return a->offset < (int64_t)b->offset + location_size(b) && b->offset < (int64_t)a->offset + location_size(a);
}

static bool is_new_object(const Aliases *aliases, const Location *base) {
    return value_defined_by(aliases->values, base, OP_NEW) || value_defined_by(aliases->values, base, OP_NEW_VECTOR);
}

static bool is_older(const Location *base) { return base->kind == LOCATION_PARAMETER || base->kind == LOCATION_DATA; }

static bool are_different_objects(const Aliases *aliases, const Location *a, const Location *b) {
    if (a->kind == LOCATION_DATA && b->kind == LOCATION_DATA) return a->data != b->data;
    if (is_new_object(aliases, a)) return a != b && (is_older(b) || is_new_object(aliases, b));
    return is_older(a) && is_new_object(aliases, b);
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

// The kind whose promise can be trusted.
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

bool may_alias(const Aliases *aliases, const Location *a, const Location *b) {
    if (never_changes(a) || never_changes(b)) return false;
    if (has_same_start(a, b) && has_same_index(a, b)) return offsets_overlap(a, b);
    if (!a->base && !b->base) return has_same_start(a, b);
    if (is_private(aliases, a) || is_private(aliases, b)) return false;
    if (a->base && b->base && are_different_objects(aliases, a->base, b->base)) return false;
    if ((a->kind == LOCATION_SLOT && is_within_object(aliases, b)) ||
        (b->kind == LOCATION_SLOT && is_within_object(aliases, a)))
        return false;
    LocationKind kind = alias_kind(a);
    LocationKind other_kind = alias_kind(b);
    if (kind == LOCATION_INDIRECT || other_kind == LOCATION_INDIRECT) return true;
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

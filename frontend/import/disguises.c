#include "frontend/import/disguises.h"

static bool may_hold_references(Type *type) {
    if (type->storage == STORAGE_STRUCT) type_lay_out(type);
    return type->storage == STORAGE_REF || (type->storage == STORAGE_STRUCT && type->reference_offsets.count);
}

// Marks the type as a disguise, and with it the types of the references that a struct or an array holds.
static void disguise(Type *type) {
    if (type->use->is_disguise || (type->flags & TYPE_IS_OPEN) || !may_hold_references(type)) return;
    Program *program = type->program;
    if (type == program->object_type || type == program->string_type || type->kind == TYPE_INTERFACE) return;
    type->use->is_disguise = true;
    if (type->storage == STORAGE_STRUCT) {
        FOR_EACH (field, &type->fields) disguise(field->type);
        return;
    }
    if (!type_is_array(type)) {
        type_load_hierarchy(type);
        if (type->base) disguise(type->base);
        return;
    }
    Type *element = type->element;
    if (may_hold_references(element)) program->disguises |= DISGUISED_REFERENCES;
    if (element->storage != STORAGE_REF)
        program->disguises |=
            disguise_bit(element->storage == STORAGE_STRUCT ? element->size : storage_size(element->storage));
    disguise(element);
}

static bool is_honest(Type *from, Type *to) {
    return from == to ||
           (from && from->storage == STORAGE_REF && to->storage == STORAGE_REF && type_is_assignable(from, to));
}

void note_reinterpretation(Builder *builder, Type *from, Type *to) {
    if (!builder->is_trusted && may_hold_references(to) && !is_honest(from, to)) disguise(to);
}

void note_pointer_read(Builder *builder, Type *type) {
    Program *program = type->program;
    if (!builder->is_trusted && type == program->object_type) program->disguises = DISGUISED_EVERYTHING;
    note_reinterpretation(builder, NULL, type);
}

static uint32_t end_of(const Field *field) {
    return field->offset + (field->type->storage == STORAGE_STRUCT ? field->type->size : sizeof(uint64_t));
}

void note_overlaid_read(Builder *builder, Field *field) {
    if (!(field->owner->attributes & TYPE_ATTRIBUTE_EXPLICIT) || !may_hold_references(field->type)) return;
    FOR_EACH (other, &field->owner->fields)
        if (other->offset < end_of(field) && field->offset < end_of(other) && may_hold_references(other->type))
            note_reinterpretation(builder, other->offset == field->offset ? other->type : NULL, field->type);
}

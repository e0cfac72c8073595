// abi/late.h has the table that this follows.
#include "frontend/load/spelling.h"

#include "frontend/read/assembly.h"

static NameSpelling spell_row(StableNameKind kind, const Assembly *assembly, uint32_t number) {
    if (!assembly->cargo_number || !number) return (NameSpelling){0};
    return (NameSpelling){.kind = kind, .number = number, .assembly = assembly->cargo_number};
}

static NameSpelling spell_parameter(const Type *type) {
    const TypeSource *source = type_source(type);
    if (!source->definition)
        return (NameSpelling){.kind = NAME_PLACEHOLDER, .number = source->position * 2 + source->is_method_placeholder};
    if (!type->enclosing) return (NameSpelling){0};
    FOR_EACH (parameter, &type->enclosing->arguments)
        if (parameter == type)
            return (NameSpelling){.kind = NAME_PARAMETER, .number = parameter_index, .head = type->enclosing};
    return (NameSpelling){0};
}

static NameSpelling spell_type(const Type *type) {
    const TypeSource *source = type_source(type);
    if (type->kind == TYPE_PARAMETER) return spell_parameter(type);
    if (type->kind == TYPE_FUNCTION_POINTER)
        return (NameSpelling){.kind = NAME_FUNCTION_POINTER, .number = source->position, .arguments = &type->arguments};
    if (type->kind > TYPE_VALUE)
        return (NameSpelling){
            .kind = NAME_HOLDER, .number = type->element_code | (uint32_t)type->rank << 8, .head = type->element};
    if (type->definition)
        return (NameSpelling){.kind = NAME_INSTANCE, .head = type->definition, .arguments = &type->arguments};
    return spell_row(NAME_DEFINITION, source->definition->assembly, source->definition->token);
}

static NameSpelling spell_method(const Method *method) {
    const MethodSource *source = method_source(method);
    if (source->subject)
        return (NameSpelling){
            .kind = NAME_THUNK, .number = source->kind | source->index << 8, .subject = source->subject};
    if (source->kind != METHOD_DEFINED || !source->definition) return (NameSpelling){0};
    NameSpelling spelling = spell_row(NAME_METHOD, source->definition->owner->assembly, source->definition->token);
    spelling.head = method->owner;
    spelling.arguments = &method->arguments;
    return spelling;
}

static NameSpelling spell_static(const Field *field) {
    if (field->data && !field->data->field)
        return spell_row(NAME_FIELD_DATA, type_definition(field->owner)->assembly, field->data->size);
    return (NameSpelling){.kind = field->is_thread_static ? NAME_THREAD_STATIC : NAME_STATIC,
                          .number = field_source(field)->token,
                          .head = field->owner};
}

const Speller metadata_speller = {spell_type, spell_method, spell_static};

#include "frontend/load/types.h"

#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/unfinished.h"

// The late compiler makes only the instances that run, so it can allow deeper ones.
enum { DEEPEST_TYPE = 256, DEEPEST_LATE_TYPE = 4096, HEAVIEST_TYPE = 1 << 16, MOST_TYPES = 1000000 };

// What a type is made from: a tag, a number, then types.
typedef struct Shape {
    uint32_t count;
    uint32_t *words;
    uint32_t few[18];
} Shape;

static void describe(Frontend *frontend, Shape *shape, ElementCode tag, uint32_t number, Type *const *types,
                     uint32_t count) {
    shape->count = count + 2;
    shape->words =
        shape->count <= COUNT_OF(shape->few) ? shape->few : NEW_ARRAY(frontend->arena, uint32_t, shape->count);
    shape->words[0] = tag;
    shape->words[1] = number;
    for (uint32_t i = 0; i < count; i++) shape->words[i + 2] = types[i]->id;
}

static Type *find_shape(const Frontend *frontend, const Shape *shape) {
    return bytes_map_get(&frontend->loader->shapes, shape->words, shape->count * sizeof(uint32_t));
}

static void keep_shape(Frontend *frontend, const Shape *shape, Type *type) {
    bytes_map_put(frontend->arena, &frontend->loader->shapes, shape->words, shape->count * sizeof(uint32_t), type);
}

static Type *new_composite(Frontend *frontend, TypeKind kind, Storage storage, Type *const *parts, uint32_t count) {
    Type *type = program_add_type(frontend->program, kind, storage);
    TypeSource *source = type->source = NEW(frontend->arena, TypeSource);
    uint64_t weight = 1;
    for (uint32_t i = 0; i < count; i++) {
        type->flags |= parts[i]->flags & TYPE_IS_OPEN;
        if (parts[i]->depth >= type->depth) type->depth = parts[i]->depth + 1;
        weight += type_source(parts[i])->weight;
        source->has_stand_in |= type_source(parts[i])->has_stand_in;
        if (!source->problem) source->problem = type_source(parts[i])->problem;
    }
    source->weight = weight > HEAVIEST_TYPE ? HEAVIEST_TYPE : (uint32_t)weight;
    int deepest = frontend->options.cargo ? DEEPEST_LATE_TYPE : DEEPEST_TYPE;
    if (!source->problem && (type->depth > deepest || weight > HEAVIEST_TYPE)) {
        source->problem = new_problem(frontend, false, "a type nests more than %d deep, or names more than %d types",
                                      deepest, HEAVIEST_TYPE);
    }
    await_parts(frontend, type);
    if (type->id > MOST_TYPES)
        report_error(frontend->diagnostics, "%s: it needs more than %d types", frontend->input->path, MOST_TYPES);
    return type;
}

static TypeList copy_list(Frontend *frontend, Type *const *types, uint32_t count) {
    return (TypeList){arena_copy(frontend->arena, types, count * sizeof(Type *)), count, count};
}

void take_after_generic(Type *instance) {
    const Type *generic = instance->definition;
    instance->kind = generic->kind;
    instance->storage = generic->storage;
    instance->flags |= generic->flags & (TYPE_IS_ENUM | TYPE_IS_FLAGS_ENUM | TYPE_IS_BYREF_LIKE | TYPE_IS_DELEGATE |
                                         TYPE_IS_SEALED | TYPE_IS_ABSTRACT);
    if (generic->variances) instance->flags |= TYPE_IS_VARIANT;
    instance->attributes = generic->attributes;
    instance->element_code = generic->element_code;
    instance->variances = generic->variances;
    instance->element = generic->element;
    instance->enum_members = generic->enum_members;
    if (type_is_known(generic, "System", "Nullable`1")) {
        instance->flags |= TYPE_IS_NULLABLE;
        instance->element = instance->arguments.items[0];
    }
}

Type *instantiate_type(Frontend *frontend, Definition *definition, Type *const *arguments) {
    Type *generic = definition->type;
    uint32_t count = generic->arguments.count;
    if (count == 0 || !memcmp(arguments, generic->arguments.items, count * sizeof(Type *))) return generic;
    Shape shape;
    describe(frontend, &shape, ELEMENT_GENERIC_INSTANCE, generic->id, arguments, count);
    Type *type = find_shape(frontend, &shape);
    if (type) return type;
    type = new_composite(frontend, generic->kind, generic->storage, arguments, count);
    type_source(type)->definition = definition;
    type->name = generic->name;
    type->name_space = generic->name_space;
    type->assembly = generic->assembly;
    type->enclosing = generic->enclosing;
    type->definition = generic;
    type->arguments = copy_list(frontend, arguments, count);
    take_after_generic(type);
    if (!type_source(type)->problem && awaited_by(frontend, type_source(generic)->problem)) {
        type_source(type)->problem = type_source(generic)->problem;
        await_parts(frontend, type);
    }
    keep_shape(frontend, &shape, type);
    return type;
}

void check_element(Frontend *frontend, Type *type) {
    if (!type_is_array(type) || type_source(type)->problem) return;
    const Type *element = type->element;
    if (element->storage == STORAGE_VOID || element->kind == TYPE_BYREF || (element->flags & TYPE_IS_BYREF_LIKE))
        type_source(type)->problem =
            new_problem(frontend, false, "an array cannot hold %s", type_name(frontend->arena, element));
}

static Type *new_holder(Frontend *frontend, TypeKind kind, Storage storage, ElementCode code, Type *element) {
    Type *type = new_composite(frontend, kind, storage, &element, 1);
    type->element = element;
    type->element_code = code;
    type->name = element->name;
    type->assembly = element->assembly;
    if (!type_is_array(type)) return type;
    type->rank = 1;
    type->flags |= TYPE_IS_SEALED;
    check_element(frontend, type);
    return type;
}

Type *vector_type(Frontend *frontend, Type *element) {
    Type **known = &type_source(element)->vector;
    if (!*known) *known = new_holder(frontend, TYPE_VECTOR, STORAGE_REF, ELEMENT_VECTOR, element);
    return *known;
}

Type *array_type(Frontend *frontend, Type *element, uint32_t rank) {
    Shape shape;
    describe(frontend, &shape, ELEMENT_ARRAY, rank, &element, 1);
    Type *type = find_shape(frontend, &shape);
    if (type) return type;
    type = new_holder(frontend, TYPE_ARRAY, STORAGE_REF, ELEMENT_ARRAY, element);
    type->rank = (uint8_t)rank;
    keep_shape(frontend, &shape, type);
    return type;
}

Type *pointer_type(Frontend *frontend, Type *element) {
    Type **known = &type_source(element)->pointer;
    if (!*known) *known = new_holder(frontend, TYPE_POINTER, STORAGE_I8, ELEMENT_POINTER, element);
    return *known;
}

Type *byref_type(Frontend *frontend, Type *element) {
    Type **known = &type_source(element)->byref;
    if (!*known) *known = new_holder(frontend, TYPE_BYREF, STORAGE_BYREF, ELEMENT_BYREF, element);
    return *known;
}

Type *function_pointer_type(Frontend *frontend, uint8_t convention, const TypeList *types) {
    Shape shape;
    describe(frontend, &shape, ELEMENT_FUNCTION_POINTER, convention, types->items, types->count);
    Type *type = find_shape(frontend, &shape);
    if (type) return type;
    type = new_composite(frontend, TYPE_FUNCTION_POINTER, STORAGE_I8, types->items, types->count);
    type->element_code = ELEMENT_FUNCTION_POINTER;
    type->name = "delegate*";
    type->assembly = frontend->core->display_name;
    type->arguments = copy_list(frontend, types->items, types->count);
    type_source(type)->position = convention;
    keep_shape(frontend, &shape, type);
    return type;
}

Type *placeholder_type(Frontend *frontend, uint32_t position, bool is_of_method) {
    ElementCode code = is_of_method ? ELEMENT_METHOD_PARAMETER : ELEMENT_TYPE_PARAMETER;
    Shape shape;
    describe(frontend, &shape, code, position, NULL, 0);
    Type *type = find_shape(frontend, &shape);
    if (type) return type;
    type = new_composite(frontend, TYPE_PARAMETER, STORAGE_REF, NULL, 0);
    type->flags = TYPE_IS_OPEN;
    type->element_code = code;
    type->name = arena_format(frontend->arena, is_of_method ? "!!%u" : "!%u", position);
    type_source(type)->position = position;
    type_source(type)->is_method_placeholder = is_of_method;
    keep_shape(frontend, &shape, type);
    return type;
}

Type *open_instance(Frontend *frontend, Definition *definition) {
    if (definition->open_instance) return definition->open_instance;
    TypeList placeholders = {0};
    while (placeholders.count < definition->type->arguments.count)
        PUSH(frontend->arena, &placeholders, placeholder_type(frontend, placeholders.count, false));
    return definition->open_instance = instantiate_type(frontend, definition, placeholders.items);
}

Type *substitute(Frontend *frontend, Type *type, Scope scope) {
    const TypeSource *source = type_source(type);
    if (!(type->flags & TYPE_IS_OPEN) || source->problem) return type;
    switch (type->kind) {
    case TYPE_PARAMETER: {
        const TypeList *list = source->is_method_placeholder ? scope.method_arguments : scope.type_arguments;
        return !source->definition && list && source->position < list->count ? list->items[source->position] : type;
    }
    case TYPE_VECTOR: return vector_type(frontend, substitute(frontend, type->element, scope));
    case TYPE_ARRAY: return array_type(frontend, substitute(frontend, type->element, scope), type->rank);
    case TYPE_POINTER: return pointer_type(frontend, substitute(frontend, type->element, scope));
    case TYPE_BYREF: return byref_type(frontend, substitute(frontend, type->element, scope));
    default: break;
    }
    if (type->kind != TYPE_FUNCTION_POINTER && !type->definition) return type;
    Type *few[8];
    TypeList arguments = {few, 0, COUNT_OF(few)};
    FOR_EACH (argument, &type->arguments) PUSH(frontend->arena, &arguments, substitute(frontend, argument, scope));
    if (type->definition) return instantiate_type(frontend, source->definition, arguments.items);
    return function_pointer_type(frontend, (uint8_t)source->position, &arguments);
}

Type *instantiate_with(Frontend *frontend, const Type *generic, Type *argument) {
    return generic->arguments.count == 1 ? instantiate_type(frontend, type_definition(generic), &argument)
                                         : frontend->loader->broken_type;
}

Type *stand_in_type(Frontend *frontend) {
    if (frontend->loader->stand_in) return frontend->loader->stand_in;
    Type *type = known_type(frontend, "Pencil.AnyClass");
    if (has_failed(frontend)) return type;
    type_source(type)->has_stand_in = true;
    return frontend->loader->stand_in = type;
}

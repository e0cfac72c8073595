#include "frontend/reach/reflected-code.h"

#include "frontend/import/builder.h"
#include "frontend/import/stack.h"
#include "frontend/load/definitions.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/methods.h"
#include "frontend/load/parameters.h"
#include "frontend/reach/reach-state.h"

// Bits for the first 32 of each kind.
typedef struct Wishes {
    uint32_t parameters, type_parameters, owner_parameters;
} Wishes;

static bool asks_for_constructors(const Metadata *metadata, Token row) {
    enum { ANY_CONSTRUCTORS = 0x7 }; // Of DynamicallyAccessedMemberTypes.
    Cursor arguments;
    return row && metadata_attribute(metadata, row, "DynamicallyAccessedMembersAttribute", &arguments) &&
           (cursor_u8(&arguments) & ANY_CONSTRUCTORS);
}

static uint32_t generic_wishes(const Metadata *metadata, Token owner) {
    uint32_t bits = 0;
    FOR_EACH_ROW (row, metadata_find(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, owner))
        bits |= (uint32_t)asks_for_constructors(metadata, row)
                << metadata_cell(metadata, row, GENERIC_PARAM_NUMBER) % 32;
    return bits;
}

static const Wishes *wishes_of(Frontend *frontend, const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    Wishes *wishes = map_get(&frontend->reach->wishes, (uintptr_t)definition);
    if (wishes) return wishes;
    const Metadata *metadata = &definition->owner->assembly->metadata;
    map_put(frontend->arena, &frontend->reach->wishes, (uintptr_t)definition, wishes = NEW(frontend->arena, Wishes));
    if (method->arguments.count) wishes->type_parameters = generic_wishes(metadata, definition->token);
    if (method->owner->definition) wishes->owner_parameters = generic_wishes(metadata, definition->owner->token);
    const Type *type_class = known_type(frontend, "System.Type");
    uint32_t first = !(method->flags & METHOD_IS_STATIC);
    for (uint32_t i = first; i < method->parameters.count && i < 32; i++)
        if (method->parameters.items[i] == type_class)
            wishes->parameters |= (uint32_t)asks_for_constructors(metadata, parameter_row(definition, i - first + 1))
                                  << i;
    return wishes;
}

static void add_chosen(const TypeList *arguments, uint32_t bits, TypeList *types, Arena *arena) {
    FOR_EACH (argument, arguments)
        if (bits >> argument_index % 32 & 1) PUSH(arena, types, argument);
}

static bool passes_a_type(const Instruction *call) {
    for (uint32_t i = 0; i < call->source_count; i++)
        if (call->sources[i]->kind == LOCATION_TYPE) return true;
    return false;
}

void find_constructed_arguments(Frontend *frontend, const Instruction *call, TypeList *types, Arena *arena) {
    const Method *callee = call->method;
    if (method_source(callee)->kind != METHOD_DEFINED || !method_definition(callee)) return;
    if (!callee->arguments.count && !callee->owner->definition && !passes_a_type(call)) return;
    const Wishes *wishes = wishes_of(frontend, callee);
    add_chosen(&callee->arguments, wishes->type_parameters, types, arena);
    add_chosen(&callee->owner->arguments, wishes->owner_parameters, types, arena);
    uint32_t position = 0;
    for (uint32_t i = 0; i < 32 && wishes->parameters >> i && position < call->source_count; i++) {
        const Location *argument = call->sources[position];
        if ((wishes->parameters >> i & 1) && argument->kind == LOCATION_TYPE) PUSH(arena, types, argument->handle);
        position += is_spread(callee->parameters.items[i]) ? part_count(callee->parameters.items[i]) : 1;
    }
}

MethodList constructors_of(Frontend *frontend, Type *type, Arena *arena) {
    MethodList constructors = {0};
    if (type->kind != TYPE_CLASS || !type_can_have_objects(type) || type_load_problem(frontend, type))
        return constructors;
    for (MethodDefinition *next = methods_named(type_definition(type), ".ctor"); next; next = next->next_overload) {
        if (!has_cil(next)) continue;
        Method *constructor = instantiate_method(frontend, next, type, NULL);
        PUSH(arena, &constructors, constructor);
    }
    return constructors;
}

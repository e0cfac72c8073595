// A container for dependency injection is told that Logger<> provides ILogger<>, and makes a Logger<Worker> once a
// constructor asks for an ILogger<Worker>. This compiles those instances, and the arrays for IEnumerable<Service>.
#include "frontend/load/definitions.h"
#include "frontend/load/types.h"
#include "frontend/reflection/state.h"

static bool is_of_framework(const Type *type) {
    return !type_definition(type) || type_definition(type)->assembly->is_framework;
}

void note_service(Reflection *reflection, Type *type) {
    if (!type->definition || (type->flags & TYPE_IS_OPEN) || type->depth > DEEPEST_KEPT_TYPE ||
        type_source(type)->problem || !is_first_time(reflection, member_key(type, AS_SERVICE)))
        return;
    PUSH(reflection->arena, &reflection->services, type);
    if (is_of_framework(type)) note_service(reflection, type->arguments.items[0]);
}

static bool provides(Type *definition, const Type *service) {
    type_load_hierarchy(definition);
    FOR_EACH (interface, &definition->interfaces)
        if (interface->definition == service->definition) return true;
    return definition == service->definition;
}

static void add_provider(Reflection *reflection, const Generic *generic, Type *service) {
    if (type_is_known(generic->type, "System.Collections.Generic", "IEnumerable`1") &&
        service->definition == generic->type && !is_of_framework(service->arguments.items[0]) &&
        is_reached(reflection, MAY_MAKE_ARRAYS))
        need_array_of(reflection, service->arguments.items[0]);
    if (is_of_framework(service) || (generic->type->flags & TYPE_IS_ABSTRACT) || !provides(generic->type, service) ||
        !accepts_arguments(generic, &service->arguments))
        return;
    keep_type(reflection,
              instantiate_type(reflection->frontend, type_definition(generic->type), service->arguments.items),
              KEEP_CONSTRUCTORS, UINT32_MAX);
}

void add_service_providers(Reflection *reflection) {
    if (!is_reached(reflection, MAY_USE_MEMBERS) || !reflection->instantiating_assemblies[false].count) return;
    for (uint32_t i = 0; i < reflection->generics.count; i++) {
        Generic *generic = &reflection->generics.items[i];
        while (!generic->method && generic->services_end < reflection->services.count)
            add_provider(reflection, generic, reflection->services.items[generic->services_end++]);
    }
}

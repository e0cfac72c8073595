#include "late/emit/awaited-types.h"

#include "frontend/load/unfinished.h"
#include "late/reflection/modules.h"

// In corlib-stubs/Emit/TypeBuilders.cs.
void pencil_raise_type_resolve(LateModule *module, const char *name);

AwaitedType awaited_type(Late *late, const Problem *problem) {
    if (!is_awaiting(late->frontend, problem)) return (AwaitedType){0};
    const Definition *definition = awaited_by(late->frontend, problem);
    return (AwaitedType){module_of(late, definition->assembly), definition->token};
}

static uintptr_t is_created(Late *late, const void *request) {
    (void)late;
    const AwaitedType *type = request;
    return !is_unfinished(&type->module->assembly->metadata, type->token);
}

bool ask_for_creation(AwaitedType type, const char *name) {
    if (!type.module) return false;
    pencil_raise_type_resolve(type.module, name);
    return late_request(is_created, &type);
}

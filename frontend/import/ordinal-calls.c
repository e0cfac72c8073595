#include "frontend/import/ordinal-calls.h"

#include "frontend/import/stack.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/settings.h"

// System.StringComparison
enum { ORDINAL = 4, ORDINAL_IGNORE_CASE = 5 };

Method *method_for_comparison(Builder *builder, Method *method) {
    Frontend *frontend = builder->frontend;
    if (!method->parameters.count || !type_is_known(LAST(&method->parameters), "System", "StringComparison"))
        return method;
    const MethodDefinition *definition = method_definition(method);
    if (method_source(method)->kind != METHOD_DEFINED || !definition || definition->owner->assembly != frontend->core ||
        (definition->flags & METHOD_VIRTUAL) || lacks_cultures(frontend))
        return method;
    const Value *comparison = peek(builder, 0);
    if (comparison->boxed || comparison->storage != STORAGE_I4) return method;
    bool ignores_case = location_is_integer(comparison->parts[0], ORDINAL_IGNORE_CASE);
    if (!ignores_case && !location_is_integer(comparison->parts[0], ORDINAL)) return method;

    bool is_new = false;
    Method *copy =
        derived_method(frontend, method, METHOD_DEFINED, ignores_case ? ORDINAL_IGNORE_CASE : ORDINAL, &is_new);
    if (is_new) {
        copy->role = ignores_case ? "ordinal, any case" : "ordinal";
        copy->flags = method->flags & ~METHOD_IS_REACHED;
    }
    return copy;
}

const Value *fix_comparison(Builder *builder, const Value *arguments) {
    const MethodSource *source = method_source(builder->method);
    if (source->kind != METHOD_DEFINED || !source->subject) return arguments;
    uint32_t count = builder->method->parameters.count;
    Value *fixed = arena_copy(builder->scratch, arguments, count * sizeof *arguments);
    fixed[count - 1].parts[0] = integer(builder, STORAGE_I4, source->index);
    return fixed;
}

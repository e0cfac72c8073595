#include "frontend/reach/findings.h"

#include <string.h>

#include "frontend/load/sources.h"
#include "frontend/reach/reach-state.h"
#include "frontend/reach/written-statics.h"
#include "frontend/read/assembly.h"

static bool has_castable_class(const Program *program) {
    FOR_EACH (type, &program->types)
        if ((type->flags & TYPE_IS_DYNAMIC_CASTABLE) && type->has_layout) return true;
    return false;
}

static bool has_missing_target(const Program *program) {
    FOR_EACH (method, &program->reached)
        if (method_source(method)->kind == METHOD_NO_TARGET && method->owner->kind == TYPE_INTERFACE &&
            method_source(method)->subject->selector)
            return true;
    return false;
}

bool add_findings(Frontend *frontend, Findings *findings, Arena *arena) {
    if (frontend->reach->opening) {
        findings->is_open = true;
        findings->opening = frontend->reach->opening;
        return true;
    }
    if (frontend->reach->extra_roots.count) return false;
    Findings old = *findings;
    find_written_statics(frontend, &findings->written_statics, arena);
    findings->has_dynamic_casts |= has_castable_class(frontend->program);
    // An open program has been read as if it had one.
    findings->has_missing_targets |= !frontend->program->is_open && has_missing_target(frontend->program);
    return findings->written_statics.count != old.written_statics.count ||
           findings->has_dynamic_casts != old.has_dynamic_casts ||
           findings->has_missing_targets != old.has_missing_targets;
}

// The framework's only such class is ComObject, which a program gets through the wrappers of generated COM code.
static bool may_bring_castable_class(const Assembly *assembly) {
    static const char *const names[] = {"IDynamicInterfaceCastable", "ComObject", "StrategyBasedComWrappers",
                                        "IIUnknownInterfaceType"};
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_TYPE_REF); row++)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (!strcmp(metadata_text(metadata, token_new(TABLE_TYPE_REF, row), TYPE_REF_NAME), names[i])) return true;
    return false;
}

bool add_carried_findings(const Frontend *frontend, Findings *findings) {
    if (findings->has_dynamic_casts || has_failed(frontend)) return false;
    FOR_EACH (assembly, &frontend->assemblies->open)
        if (!assembly->is_framework && may_bring_castable_class(assembly)) findings->has_dynamic_casts = true;
    return findings->has_dynamic_casts;
}

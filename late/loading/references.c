#include "late/loading/references.h"

#include <strings.h>

#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"
#include "late/link.h"
#include "late/reflection/modules.h"

// Binding.ResolveReference in corlib-stubs/Loading/Binding.cs.
typedef LateModule *ManagedResolver(LateModule *referrer, const char *full_name);

struct Reference {
    Assembly *referrer;
    const char *full_name;
    Assembly *home; // Null until a context has given one.
    LateModule *module;
    ManagedResolver *resolver;
};

typedef struct LateReferences {
    Map by_referrer; // A BytesMap of References, by name.
    const Answer *answers;
    Reference *wanted;
} LateReferences;

// A name in an attribute may have no row.
static const char *full_name_of(Assembly *referrer, const char *name) {
    for (uint32_t i = 1; i <= metadata_row_count(&referrer->metadata, TABLE_ASSEMBLY_REF); i++) {
        Token row = token_new(TABLE_ASSEMBLY_REF, i);
        if (!strcasecmp(metadata_text(&referrer->metadata, row, ASSEMBLY_REF_NAME), name))
            return assembly_display_name(referrer, row);
    }
    return arena_format(referrer->frontend->arena, "%s", name);
}

static Reference *reference_of(Late *late, Assembly *referrer, const char *name) {
    Map *by_referrer = &late->references->by_referrer;
    BytesMap *names = map_get(by_referrer, (uintptr_t)referrer);
    if (!names) map_put(late->arena, by_referrer, (uintptr_t)referrer, names = NEW(late->arena, BytesMap));
    Reference *reference = string_map_get(names, name);
    if (reference) return reference;
    reference = NEW(late->arena, Reference);
    *reference = (Reference){.referrer = referrer, .full_name = full_name_of(referrer, name)};
    string_map_put(late->arena, names, name, reference);
    return reference;
}

static void forget_wanted(void *references) { ((LateReferences *)references)->wanted = NULL; }

static Assembly *resolve(void *context, Assembly *referrer, const char *name) {
    Late *late = context;
    Frontend *frontend = late->frontend;
    if (!strcasecmp(name, frontend->core->name)) return frontend->core;
    Assembly *carried = referrer->cargo_number ? assembly_find(frontend, name) : NULL;
    if (carried) return carried;
    Reference *reference = reference_of(late, referrer, name);
    if (reference->home || has_failed(frontend)) return reference->home;
    for (const Answer *answer = late->references->answers; answer; answer = answer->earlier)
        if (answer->reference == reference) return NULL;
    frontend->diagnostics->error = reference->full_name;
    late->references->wanted = reference;
    undo_if_failed(frontend, forget_wanted, late->references);
    return NULL;
}

void open_references(Late *late) {
    late->references = NEW(late->arena, LateReferences);
    late->frontend->assemblies->resolve = resolve;
    late->frontend->assemblies->resolve_context = late;
}

void use_answers(Late *late, const Answer *answers) {
    late->references->answers = answers;
    if (answers && !answers->reference->home) answers->reference->home = answers->home;
}

Reference *wanted_reference(const Late *late) { return late->references->wanted; }

// The resolver is compiled late, so a program that misses nothing does not pay for it.
void prepare_to_ask(Late *late, Reference *reference) {
    if (reference->resolver) return;
    reference->module = module_of(late, reference->referrer);
    Method *resolver = known_method(late->frontend, "Pencil.Binding", "ResolveReference", 2, NULL);
    reference->resolver = (ManagedResolver *)entry_of_method(late, resolver);
}

Assembly *ask_context(const Reference *reference) {
    const LateModule *home = reference->resolver(reference->module, reference->full_name);
    return home ? home->assembly : NULL;
}

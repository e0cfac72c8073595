#include "frontend/intrinsics/intrinsics.h"

#include "base/unicode.h"
#include "frontend/intrinsics/cultures.h"
#include "frontend/intrinsics/switches.h"
#include "frontend/intrinsics/vector-calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

typedef struct IntrinsicIndex {
    BytesMap rows; // By "type.name/count", and by the bare name to rule most methods out quickly.
    Map found;     // By MethodDefinition: its row, or `no_intrinsic`.
} IntrinsicIndex;

static const Intrinsic no_intrinsic;

bool fold_call(Builder *builder, Method *method, int result) {
    for (uint32_t i = 0; i < method->parameters.count; i++) pop_lazily(builder);
    if (method->result->storage != STORAGE_VOID) push_boolean(builder, integer(builder, STORAGE_I4, result));
    return true;
}

const char *constant_text(Builder *builder) {
    const Location *location = peek(builder, 0)->parts[0];
    if (location->kind != LOCATION_DATA) return NULL;
    const Data *data = location->data;
    Buffer text =
        utf16_to_utf8(builder->scratch, data->bytes + STRING_DATA_OFFSET, data->size - STRING_DATA_OFFSET - 2);
    return buffer_text(&text);
}

static bool hardware_instruction(Builder *builder, Method *method, int detail) {
    (void)detail;
    abandon(builder,
            new_problem(builder->frontend, false, "%s is a hardware intrinsic", method_name(builder->scratch, method)));
    return true;
}

// The copies of Marvin outside the core library get their seed from OpenSSL, which a kernel lacks. So they call the
// core library's.
static bool hash_seed(Builder *builder, Method *method, int detail) {
    (void)detail;
    if (method_definition(method)->owner->assembly == builder->frontend->core) return false;
    call_known(builder, "System.Marvin", "GenerateSeed", 0, NULL);
    return true;
}

// Several assemblies of the framework have a copy of this class.
static const Intrinsic copied_intrinsics[] = {
    {"System.Marvin", "GenerateSeed", 0, hash_seed, 0},
    {0},
};
static const Intrinsic no_hardware = {.expand = fold_call, .detail = false};
static const Intrinsic hardware = {.expand = hardware_instruction};

void open_intrinsics(Frontend *frontend, const Intrinsic *more) {
    frontend->intrinsics = NEW(frontend->arena, IntrinsicIndex);
    const Intrinsic *tables[] = {memory_intrinsics, number_intrinsics,  type_intrinsics,        compiler_intrinsics,
                                 switch_intrinsics, copied_intrinsics,  thread_intrinsics,      more,
                                 caller_intrinsics, culture_intrinsics, event_source_intrinsics};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Intrinsic *row = tables[i]; row->name; row++) {
            const char *key = arena_format(frontend->arena, "%s.%s/%d", row->type, row->name, row->parameter_count);
            string_map_put(frontend->arena, &frontend->intrinsics->rows, key, (void *)row);
            string_map_put(frontend->arena, &frontend->intrinsics->rows, row->name, (void *)row);
        }
    }
}

static bool is_instruction_set(const Type *type) {
    while (type->enclosing) type = type->enclosing;
    static const char prefix[] = "System.Runtime.Intrinsics.";
    return type->name_space && !strncmp(type->name_space, prefix, strlen(prefix));
}

static const Intrinsic *find_intrinsic(Frontend *frontend, const MethodDefinition *method) {
    const Assembly *assembly = method->owner->assembly;
    const Type *type = method->owner->type;
    const Intrinsic *feature = find_feature_switch(frontend, method);
    if (feature || !assembly->is_framework) return feature;
    bool is_in_several = !strcmp(type->name, "SR") || !strcmp(type->name, "Marvin");
    if (assembly != frontend->core && assembly != frontend->stubs && !is_in_several) return NULL;
    if (program_target(frontend->program).has_vectors) {
        const Intrinsic *row =
            is_instruction_set(type) ? find_x86_intrinsic(method) : find_portable_vector_intrinsic(method);
        if (row) return row;
    }
    if (is_instruction_set(type)) return strcmp(method->name, "get_IsSupported") ? &hardware : &no_hardware;
    if (!type->name_space || !string_map_get(&frontend->intrinsics->rows, method->name)) return NULL;
    const int counts[] = {(int)parameter_count_of(method), ANY_COUNT};
    const Intrinsic *row = NULL;
    for (size_t i = 0; !row && i < COUNT_OF(counts); i++) {
        const char *key =
            arena_format(frontend->arena, "%s.%s.%s/%d", type->name_space, type->name, method->name, counts[i]);
        row = string_map_get(&frontend->intrinsics->rows, key);
    }
    return row;
}

static const Intrinsic *intrinsic_of(Frontend *frontend, const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    const Intrinsic *row = map_get(&frontend->intrinsics->found, (uintptr_t)definition);
    if (row) return row == &no_intrinsic ? NULL : row;
    row = find_intrinsic(frontend, definition);
    map_put(frontend->arena, &frontend->intrinsics->found, (uintptr_t)definition, (void *)(row ? row : &no_intrinsic));
    return row;
}

bool has_intrinsic(Frontend *frontend, const Method *method) { return intrinsic_of(frontend, method) != NULL; }

static void lay_out_struct(Type *type) {
    if (type->storage == STORAGE_STRUCT) type_lay_out(type);
}

bool expand_intrinsic(Builder *builder, Method *method) {
    const Intrinsic *intrinsic = intrinsic_of(builder->frontend, method);
    if (!intrinsic) return false;
    // An expansion needs the parts of the structs in the signature. They are laid out first, since nothing more is laid
    // out once an operand has been rejected.
    lay_out_struct(method->owner);
    lay_out_struct(method->result);
    FOR_EACH (parameter, &method->parameters) lay_out_struct(parameter);
    return has_failed(builder->frontend) || intrinsic->expand(builder, method, intrinsic->detail);
}

#include "frontend/load/hierarchy.h"

#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/recovery.h"
#include "frontend/load/signatures.h"
#include "frontend/load/types.h"

// The late compiler cannot change the casts that were compiled ahead of time.
static void make_dynamic_castable(Frontend *frontend, Type *type) {
    type->flags |= TYPE_IS_DYNAMIC_CASTABLE;
    if (!frontend->options.cargo || frontend->options.findings.has_dynamic_casts) return;
    type_source(type)->problem = new_problem(
        frontend, false,
        "%s is an IDynamicInterfaceCastable, and the program was built without the casts that ask one. Build it with "
        "-r and --carry for an assembly that has such a class",
        type->name);
}

static void add_interface(Frontend *frontend, Type *type, Type *interface) {
    FOR_EACH (known, &type->interfaces)
        if (known == interface) return;
    PUSH(frontend->arena, &type->interfaces, interface);
    if (type->kind == TYPE_CLASS &&
        type_is_known(interface, "System.Runtime.InteropServices", "IDynamicInterfaceCastable"))
        make_dynamic_castable(frontend, type);
}

// Returns whether the supertype can be used.
static bool load_supertype(Type *type, Type *supertype) {
    type_load_hierarchy(supertype);
    const Problem *problem = type_source(supertype)->problem;
    if (!type_source(type)->problem && is_lasting(type->program->loader.context, problem))
        type_source(type)->problem = problem;
    return !problem && supertype->has_hierarchy;
}

static void declare_interface(Frontend *frontend, Type *type, Type *interface) {
    if (!load_supertype(type, interface)) return;
    add_interface(frontend, type, interface);
    FOR_EACH (inherited, &interface->interfaces) add_interface(frontend, type, inherited);
}

static void inherit(Frontend *frontend, Type *type, Type *base) {
    type_source(type)->declared_count = type->interfaces.count;
    type->base = load_supertype(type, base) ? base : frontend->program->object_type;
    FOR_EACH (inherited, &type->base->interfaces) add_interface(frontend, type, inherited);
}

static void load_array(Frontend *frontend, Type *type) {
    static const char *const generic_interfaces[] = {"System.Collections.Generic.IList`1",
                                                     "System.Collections.Generic.IReadOnlyList`1"};
    bool can_be_argument = type->element->kind != TYPE_POINTER && type->element->kind != TYPE_FUNCTION_POINTER;
    for (size_t i = 0; type->kind == TYPE_VECTOR && can_be_argument && i < COUNT_OF(generic_interfaces); i++)
        declare_interface(frontend, type,
                          instantiate_with(frontend, known_type(frontend, generic_interfaces[i]), type->element));
    inherit(frontend, type, frontend->program->array_class);
}

static void load_defined(Frontend *frontend, Type *type, const Definition *definition) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    TokenRange rows = metadata_find(metadata, TABLE_INTERFACE_IMPL, INTERFACE_IMPL_CLASS, definition->token);
    // The loop stops at the first problem. If the type implements ever larger instances of itself, each further
    // interface would double the work.
    FOR_EACH_ROW (row, rows) {
        if (type_source(type)->problem) break;
        Type *interface =
            resolve_type(assembly, metadata_cell(metadata, row, INTERFACE_IMPL_INTERFACE), type_scope(type));
        if (interface->kind == TYPE_INTERFACE || type_source(interface)->problem)
            declare_interface(frontend, type, interface);
        else
            metadata_report_damage(metadata, "a type implements what is no interface");
    }
    type_source(type)->declared_count = type->interfaces.count;
    if (type->kind == TYPE_INTERFACE || type == frontend->program->object_type) return;
    Token token = metadata_cell(metadata, definition->token, TYPE_DEF_BASE);
    Type *base = token ? resolve_type(assembly, token, type_scope(type)) : frontend->program->object_type;
    if (base->kind == TYPE_CLASS)
        inherit(frontend, type, base);
    else
        metadata_report_damage(metadata, "a type derives from what is no class");
}

static void forget_hierarchy(void *subject) {
    Type *type = subject;
    type->has_hierarchy = false;
    type->base = NULL;
    type->interfaces = (TypeList){0};
}

void load_hierarchy(void *context, Type *type) {
    Frontend *frontend = context;
    TypeSource *source = type_source(type);
    const Definition *definition = source->definition;
    const Assembly *assembly = definition ? definition->assembly : frontend->input;
    if (source->is_loading) metadata_report_damage(&assembly->metadata, "a type derives from itself");
    if (!enter_nested(frontend, assembly)) return;
    source->is_loading = true;
    if (source->problem) {
        if (type->kind != TYPE_INTERFACE) type->base = frontend->program->object_type;
    } else if (type_is_array(type)) {
        load_array(frontend, type);
    } else if (definition && definition->token) {
        load_defined(frontend, type, definition);
    }
    source->is_loading = false;
    type->has_hierarchy = true;
    undo_if_failed(frontend, forget_hierarchy, type);
    leave_nested(frontend);
}

Type *find_ancestor(Type *type, const Definition *definition) {
    for (; type && type_definition(type) != definition; type = type->base) type_load_hierarchy(type);
    return type;
}

// Fills the catalog with what the proof demands. Keeping one thing leads to others, such as a member's types and
// attributes, so the steps below run until none finds more.
#include "frontend/load/definitions.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-names.h"
#include "frontend/load/types.h"
#include "frontend/reflection/state.h"

Reflection *reflection_new(Frontend *frontend, Method *const *markers, const TypeList *named) {
    Reflection *reflection = NEW(frontend->arena, Reflection);
    *reflection = (Reflection){.frontend = frontend,
                               .arena = frontend->arena,
                               .markers = markers,
                               .named = named,
                               .catalog = catalog_new(frontend)};
    catalog_assembly(reflection->catalog, frontend->core);
    for (ElementCode code = 0; code < ELEMENT_CODE_COUNT; code++)
        if (primitive_type(frontend, code)) catalog_type(reflection->catalog, primitive_type(frontend, code));
    return reflection;
}

const MethodList *reflection_code(const Reflection *reflection) { return &reflection->code; }

const TypeList *reflection_types(const Reflection *reflection) { return &catalog_contents(reflection->catalog)->types; }

static bool is_attribute(Reflection *reflection, Type *type) {
    return type->kind == TYPE_CLASS && type_is_assignable(type, known_type(reflection->frontend, "System.Attribute"));
}

static void add_types(Reflection *reflection) {
    const Demands *demands = reflection->demands;
    const Method *compares = known_method(reflection->frontend, "System.Attribute", "Equals", 1, NULL);
    const Method *hashes = known_method(reflection->frontend, "System.Attribute", "GetHashCode", 0, NULL);
    FOR_EACH (type, reflection->named) catalog_type(reflection->catalog, type);
    FOR_EACH (type, &reflection->frontend->program->constructed) {
        catalog_type(reflection->catalog, type);
        // Attributes are compared by their fields.
        if (((compares->flags | hashes->flags) & METHOD_IS_REACHED) && is_attribute(reflection, type))
            keep_members(reflection, type, FIELDS);
    }
    FOR_EACH (listing, &demands->listings)
        keep_members(reflection, listing.type,
                     (listing.kinds & (demands->is_unbounded ? ALL_MEMBERS : demands->used_kinds)));
}

static void add_assemblies(Reflection *reflection) {
    const Demands *demands = reflection->demands;
    bool reads = demands->reads_resources || (demands->is_unbounded && is_reached(reflection, MAY_READ_RESOURCES));
    FOR_EACH (assembly, &demands->assemblies) {
        catalog_assembly(reflection->catalog, assembly);
        if (reads) catalog_resources(reflection->catalog, assembly);
    }
    if (!reads || !demands->holds_any_assembly || demands->is_unbounded) return;
    FOR_EACH (assembly, &catalog_contents(reflection->catalog)->assemblies)
        catalog_resources(reflection->catalog, assembly);
}

// The library finds a type that an attribute's value names through the assembly in that name, which may only forward
// it.
static void add_named_assemblies(Reflection *reflection, Assembly *assembly, Cursor value) {
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF); row++) {
        const char *name = metadata_text(metadata, token_new(TABLE_ASSEMBLY_REF, row), ASSEMBLY_REF_NAME);
        Assembly *named =
            memmem(value.bytes, value.size, name, strlen(name)) ? assembly_find_for(assembly, name) : NULL;
        if (named) catalog_assembly(reflection->catalog, named);
    }
}

static void add_attribute(Reflection *reflection, Assembly *assembly, Token row) {
    const Metadata *metadata = &assembly->metadata;
    Method *constructor = resolve_method(assembly, metadata_cell(metadata, row, ATTRIBUTE_CONSTRUCTOR), (Scope){0});
    const Problem *problem = assembly->is_framework ? NULL : type_load_problem(assembly->frontend, constructor->owner);
    if (problem) catalog_missing_attribute(reflection->catalog, assembly, row, problem);
    if (problem || method_source(constructor)->problem || !method_definition(constructor)) return;
    type_load_hierarchy(constructor->owner);
    if (type_source(constructor->owner)->problem) return;
    KeptAttribute kept = {.constructor = constructor};
    Cursor value = metadata_blob(metadata, row, ATTRIBUTE_VALUE);
    attribute_value_types(assembly, value, constructor, &kept.value_types);
    if (kept.value_types.count) add_named_assemblies(reflection, assembly, value);
    catalog_attribute(reflection->catalog, assembly, row, method_definition(constructor), constructor->owner);
    keep_members(reflection, constructor->owner, 0);
    PUSH(reflection->arena, &reflection->attributes, kept);
}

// An attribute's value may set any of its fields and properties.
static void add_attribute_code(Reflection *reflection, const KeptAttribute *attribute) {
    Type *type = attribute->constructor->owner;
    keep_method(reflection, type, method_definition(attribute->constructor), &(TypeList){0});
    keep_members(reflection, type, FIELDS | PROPERTIES);
    FOR_EACH (named, &attribute->value_types) {
        catalog_type(reflection->catalog, named);
        if ((named->flags & TYPE_IS_ENUM) || type_is_array(named)) need_object(reflection, named);
    }
}

// The library itself asks for these, to find the default value of a parameter and whether an attribute is inherited.
static const char *const consulted_attributes[] = {"System.AttributeUsageAttribute",
                                                   "System.Runtime.CompilerServices.CustomConstantAttribute",
                                                   "System.Runtime.CompilerServices.DecimalConstantAttribute"};

static bool may_be_made(Reflection *reflection, Type *attribute) {
    for (size_t i = 0; i < COUNT_OF(consulted_attributes); i++)
        if (type_is_assignable(attribute, known_type(reflection->frontend, consulted_attributes[i]))) return true;
    return reflection->demands->makes_attributes || reflection->demands->is_unbounded;
}

static void add_attributes(Reflection *reflection) {
    Frontend *frontend = reflection->frontend;
    const CatalogContents *contents = catalog_contents(reflection->catalog);
    while (reflection->done.decorated < contents->decorated.count) {
        Decorated owner = contents->decorated.items[reflection->done.decorated++];
        const Metadata *metadata = &owner.assembly->metadata;
        FOR_EACH_ROW (row, metadata_find(metadata, TABLE_CUSTOM_ATTRIBUTE, ATTRIBUTE_PARENT, owner.token))
            add_attribute(reflection, owner.assembly, row);
    }
    if (!is_reached(reflection, MAY_MAKE_ARRAYS)) return; // Whatever makes attributes puts them in one.
    FOR_EACH (attribute, &reflection->attributes)
        if (may_be_made(reflection, attribute.constructor->owner)) add_attribute_code(reflection, &attribute);
    for (size_t i = 0; i < COUNT_OF(consulted_attributes); i++)
        need_object(reflection, vector_type(frontend, known_type(frontend, consulted_attributes[i])));
}

static uint64_t progress(const Reflection *reflection) {
    const CatalogContents *contents = catalog_contents(reflection->catalog);
    return (uint64_t)contents->types.count + contents->decorated.count + reflection->kept_members.count;
}

ReflectionNeeds reflection_advance(Reflection *reflection, const Demands *demands) {
    reflection->demands = demands;
    reflection->needs.methods.count = reflection->needs.objects.count = 0;
    survey_new_bodies(reflection);
    add_types(reflection);
    for (uint64_t before = 0; before != progress(reflection) && !has_failed(reflection->frontend);) {
        before = progress(reflection);
        if (demands->is_unbounded) keep_without_proof(reflection);
        add_assemblies(reflection);
        if (is_reached(reflection, MAY_READ_ATTRIBUTES)) add_attributes(reflection);
    }
    return reflection->needs;
}

Data *reflection_finish(Reflection *reflection) {
    return catalog_finish(reflection->catalog, is_reached(reflection, MAY_FIND_TYPES));
}

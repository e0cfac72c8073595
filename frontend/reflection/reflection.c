// The loop that decides what reflection keeps. Keeping one thing leads to others, such as a member's types and
// attributes, so the steps below run until none finds more. Each step deals with what has been added to one list since
// it last ran.
#include <fnmatch.h>
#include <stdio.h>

#include "frontend/import/delegates.h"
#include "frontend/import/importer.h"
#include "frontend/load/definitions.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-names.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/read/satellites.h"
#include "frontend/reflection/invokers.h"
#include "frontend/reflection/state.h"

static const char *full_name(Arena *arena, const Type *type) {
    if (type->enclosing) return arena_format(arena, "%s+%s", full_name(arena, type->enclosing), type->name);
    return type->name_space && *type->name_space ? arena_format(arena, "%s.%s", type->name_space, type->name)
                                                 : type->name;
}

// A null pattern matches every type.
static void keep_assembly(Reflection *reflection, Assembly *assembly, const char *pattern) {
    // The first type holds the module's global members.
    for (uint32_t row = 2; row <= metadata_row_count(&assembly->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = load_definition(assembly, token_new(TABLE_TYPE_DEF, row))->type;
        if (pattern && fnmatch(pattern, full_name(reflection->arena, type), FNM_NOESCAPE) != 0) continue;
        type_load_hierarchy(type);
        keep_type(reflection, type, KEEP_WHOLE, 0);
        if (is_generated_type(type) || !is_own_assembly(assembly)) continue;
        if (type->arguments.count)
            add_generic_type(reflection, type, assembly);
        else
            keep_data_type(reflection, type);
    }
}

static void keep_by_request(Reflection *reflection, const KeptName *name) {
    Frontend *frontend = reflection->frontend;
    Assembly *assembly = name->assembly ? assembly_find(frontend, name->assembly) : frontend->input;
    bool is_pattern = !name->type || (strchr(name->type, '*') && !strchr(name->type, '['));
    Type *type = assembly && !is_pattern ? find_type_by_name(assembly, name->type) : NULL;
    if (type) {
        note_named_type(reflection, frontend->input, type);
        keep_type(reflection, type, KEEP_WHOLE, 0);
    } else if (assembly && is_pattern) {
        keep_assembly(reflection, assembly, name->type);
    } else {
        Arena *arena = frontend->diagnostics->arena;
        PUSH(arena, &frontend->diagnostics->warnings,
             arena_format(arena, "%s: %s cannot be kept for reflection, as it was not found", name->source,
                          assembly ? name->type : name->assembly));
    }
}

Reflection *reflection_new(Frontend *frontend, Method *const *markers, const TypeList *named) {
    Reflection *reflection = frontend->reflection = NEW(frontend->arena, Reflection);
    *reflection = (Reflection){.frontend = frontend,
                               .arena = frontend->arena,
                               .markers = markers,
                               .named = named,
                               .catalog = catalog_new(frontend),
                               .done.described = 1};
    catalog_assembly(reflection->catalog, frontend->core);
    for (ElementCode code = 0; code < ELEMENT_CODE_COUNT; code++)
        if (primitive_type(frontend, code)) catalog_type(reflection->catalog, primitive_type(frontend, code));
    keep_type(reflection, frontend->program->object_type, KEEP_PUBLIC, 1);
    keep_type(reflection, frontend->program->array_class, KEEP_DATA, 1);
    FOR_EACH (name, &frontend->options.kept) keep_by_request(reflection, &name);
    return reflection;
}

static void keep_by_descriptor(Reflection *reflection, const Assembly *assembly) {
    static const char name[] = "ILLink.Descriptors.xml";
    const FrontendOptions *options = &reflection->frontend->options;
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_RESOURCE); row++) {
        Token resource = token_new(TABLE_RESOURCE, row);
        if (strcmp(metadata_text(metadata, resource, RESOURCE_NAME), name) != 0) continue;
        Cursor contents = pe_resource(&assembly->pe, metadata_cell(metadata, resource, RESOURCE_OFFSET));
        Buffer bytes = {.arena = reflection->arena};
        buffer_append(&bytes, contents.bytes, contents.size);
        KeptNameList names = options->read_descriptor(
            options->context, arena_format(reflection->arena, "%s: %s", assembly->path, name), &bytes);
        FOR_EACH (kept, &names) keep_by_request(reflection, &kept);
    }
}

static void add_assemblies(Reflection *reflection) {
    Frontend *frontend = reflection->frontend;
    while (reflection->done.assemblies < frontend->assemblies->open.count) {
        Assembly *assembly = frontend->assemblies->open.items[reflection->done.assemblies++];
        // The stubs open framework assemblies that the program never uses, so a framework assembly with code joins the
        // catalog only when one of its types does.
        if (!assembly->is_framework || !metadata_row_count(&assembly->metadata, TABLE_METHOD_DEF))
            catalog_assembly(reflection->catalog, assembly);
        if (is_own_assembly(assembly)) keep_assembly(reflection, assembly, NULL);
        if (!assembly->is_framework && frontend->options.read_descriptor) keep_by_descriptor(reflection, assembly);
    }
    const CatalogContents *contents = catalog_contents(reflection->catalog);
    while (is_reached(reflection, MAY_READ_RESOURCES) && reflection->done.resources < contents->assemblies.count) {
        Assembly *assembly = contents->assemblies.items[reflection->done.resources++];
        // The framework's other resources are messages, which are compiled in place.
        if (!assembly->is_framework || !strcmp(assembly->name, "System.Text.Encoding.CodePages"))
            catalog_resources(reflection->catalog, assembly);
        uint32_t first_satellite = frontend->assemblies->open.count;
        if (!assembly->is_framework) open_satellites(assembly);
        for (uint32_t i = first_satellite; i < frontend->assemblies->open.count; i++)
            catalog_assembly(reflection->catalog, frontend->assemblies->open.items[i]);
    }
}

static bool is_attribute(const Type *type) {
    while (type && !type_is_known(type, "System", "Attribute")) type = type->base;
    return type != NULL;
}

static void add_delegate_type(Reflection *reflection, Type *type) {
    if (is_first_time(reflection, member_key(type, AS_DELEGATE)))
        PUSH(reflection->arena, &reflection->delegate_types, type);
}

// Whether a serialiser might make this generic instance. A program has hundreds of lists and dictionaries that none
// ever will, so one of the core library counts only if its type arguments are primitives or the user's data.
static bool may_hold_data(const Reflection *reflection, const Type *instance) {
    if (type_definition(instance)->assembly != reflection->frontend->core || (instance->flags & TYPE_IS_DELEGATE))
        return true;
    FOR_EACH (argument, &instance->arguments) {
        const KeptType *kept = map_get(&reflection->kept_types, argument->id);
        if (!type_is_primitive(argument) && !(kept && (kept->is_argument || kept->distance < UINT32_MAX))) return false;
    }
    return true;
}

static void add_types(Reflection *reflection) {
    CatalogBuilder *catalog = reflection->catalog;
    const TypeList *constructed = &reflection->frontend->program->constructed;
    while (reflection->done.constructed < constructed->count) {
        Type *type = constructed->items[reflection->done.constructed++];
        bool package_lists_methods = is_of_package(type) && map_get(&reflection->method_listing_assemblies,
                                                                    (uintptr_t)type_definition(type)->assembly);
        keep_type(reflection, type, package_lists_methods ? KEEP_PUBLIC : KEEP_NO_MEMBERS, UINT32_MAX);
        add_fsharp_needs(reflection, type);
    }
    while (reflection->done.named < reflection->named->count) {
        Type *type = reflection->named->items[reflection->done.named++];
        if (!catalog_type(catalog, type)) continue;
        if ((type->flags & (TYPE_IS_DELEGATE | TYPE_IS_OPEN)) == TYPE_IS_DELEGATE) add_delegate_type(reflection, type);
        if (type->flags & TYPE_IS_DELEGATE) keep_type(reflection, type, KEEP_DATA, UINT32_MAX);
        if (!is_attribute(type)) continue;
        keep_type(reflection, type, KEEP_NAMED, UINT32_MAX);
        need_array_of(reflection, type);
    }
    const TypeList *described = &catalog_contents(catalog)->types;
    while (reflection->done.described < described->count) {
        Type *type = described->items[reflection->done.described++];
        Assembly *named_by = type->definition ? map_get(&reflection->generic_types, type->definition->id) : NULL;
        if (is_own_type(type)) keep_type(reflection, type, KEEP_WHOLE, 1);
        if (is_of_package(type)) keep_type(reflection, type, KEEP_NAMED, UINT32_MAX);
        // The binder behind `dynamic` lists the members of every type that it meets.
        if (reflection->binds_late && !type->definition && type->kind <= TYPE_VALUE)
            keep_type(reflection, type, KEEP_LISTED, UINT32_MAX);
        if (!named_by || (type->flags & TYPE_IS_OPEN) ||
            !(is_own_assembly(named_by) || may_hold_data(reflection, type)))
            continue;
        bool is_internal = type_definition(type)->assembly->is_framework && !is_own_assembly(named_by);
        keep_type(reflection, type, is_internal && !(type->flags & TYPE_IS_DELEGATE) ? KEEP_CONSTRUCTORS : KEEP_DATA,
                  UINT32_MAX);
        if (type->flags & TYPE_IS_DELEGATE) add_delegate_type(reflection, type);
    }
    while (is_reached(reflection, MAY_INVOKE_DELEGATES) && reflection->done.invoked < constructed->count) {
        Type *type = constructed->items[reflection->done.invoked++];
        const Method *constructed_by = type->use->constructed_by;
        if ((type->flags & TYPE_IS_DELEGATE) && constructed_by && !(constructed_by->flags & METHOD_IS_FRAMEWORK))
            keep_type(reflection, type, KEEP_DATA, UINT32_MAX);
    }
    while (is_reached(reflection, MAY_MAKE_ARRAYS) && reflection->done.arguments < reflection->arguments.count) {
        Type *type = reflection->arguments.items[reflection->done.arguments++];
        if (type_is_array(type))
            need_object(reflection, type);
        else if (is_own_type(type))
            need_array_of(reflection, type);
    }
}

// Whether the attribute is a note to debuggers, analysers or the JIT. Those would be most of the framework's
// attributes.
static bool is_for_tools(const Type *type) {
    static const char *const starts[] = {"System.Diagnostics.", "System.Runtime.Versioning.",
                                         "System.Runtime.InteropServices.", "System.ComponentModel.EditorBrowsable"};
    static const char *const read_at_run_time[] = {"DecimalConstantAttribute", "ExtensionAttribute",
                                                   "IsReadOnlyAttribute", "ParamCollectionAttribute"};
    const char *name_space = type->name_space ? type->name_space : "";
    char name[128];
    snprintf(name, sizeof name, "%s.%s", name_space, type->name);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncmp(name, starts[i], strlen(starts[i]))) return true;
    for (size_t i = 0; i < COUNT_OF(read_at_run_time); i++)
        if (!strcmp(type->name, read_at_run_time[i])) return false;
    return !strcmp(name_space, "System.Runtime.CompilerServices");
}

// Returns the attribute's constructor, or null if it cannot be loaded or is not worth keeping. Adds to `types` the
// types that the attribute's value names.
static Method *read_attribute(Assembly *assembly, Token row, TypeList *types) {
    const Metadata *metadata = &assembly->metadata;
    Method *constructor = resolve_method(assembly, metadata_cell(metadata, row, ATTRIBUTE_CONSTRUCTOR), (Scope){0});
    if (method_source(constructor)->problem || !method_definition(constructor)) return NULL;
    type_load_hierarchy(constructor->owner);
    if (type_source(constructor->owner)->problem) return NULL;
    bool is_of_assembly = token_table(metadata_cell(metadata, row, ATTRIBUTE_PARENT)) == TABLE_ASSEMBLY;
    if (assembly->is_framework && !is_of_assembly && is_for_tools(constructor->owner)) return NULL;
    attribute_value_types(assembly, metadata_blob(metadata, row, ATTRIBUTE_VALUE), constructor, types);
    return constructor;
}

static const Problem *attribute_load_problem(Assembly *assembly, Token row) {
    Token constructor = metadata_cell(&assembly->metadata, row, ATTRIBUTE_CONSTRUCTOR);
    return type_load_problem(assembly->frontend, resolve_method(assembly, constructor, (Scope){0})->owner);
}

static void add_attributes(Reflection *reflection) {
    const CatalogContents *contents = catalog_contents(reflection->catalog);
    while (is_reached(reflection, MAY_READ_ATTRIBUTES) && reflection->done.decorated < contents->decorated.count) {
        Decorated owner = contents->decorated.items[reflection->done.decorated++];
        TokenRange rows =
            metadata_find(&owner.assembly->metadata, TABLE_CUSTOM_ATTRIBUTE, ATTRIBUTE_PARENT, owner.token);
        for (Token row = rows.first; row < rows.end; row++) {
            const Problem *problem = owner.assembly->is_framework ? NULL : attribute_load_problem(owner.assembly, row);
            if (problem) catalog_missing_attribute(reflection->catalog, owner.assembly, row, problem);
            TypeList types = {0};
            Method *constructor = problem ? NULL : read_attribute(owner.assembly, row, &types);
            if (!constructor) continue;
            catalog_attribute(reflection->catalog, owner.assembly, row, method_definition(constructor),
                              constructor->owner);
            keep_type(reflection, constructor->owner, KEEP_DATA, UINT32_MAX);
            FOR_EACH (parameter, &constructor->parameters)
                if (type_is_array(parameter)) need_object(reflection, parameter);
            FOR_EACH (type, &types) {
                note_named_type(reflection, owner.assembly, type);
                if (type->flags & TYPE_IS_ENUM) need_object(reflection, type);
                if (is_own_assembly(owner.assembly)) continue;
                if (!is_for_tools(constructor->owner)) keep_type(reflection, type, KEEP_CONSTRUCTORS, UINT32_MAX);
            }
        }
    }
}

// Keeps the types that [DynamicDependency] names, by which code written for trimming says what it reflects on.
static void add_dependencies(Reflection *reflection) {
    const MethodList *reached = &reflection->frontend->program->reached;
    while (reflection->done.annotated < reached->count) {
        const MethodDefinition *method = method_definition(reached->items[reflection->done.annotated++]);
        Assembly *assembly = method ? method->owner->assembly : NULL;
        if (!method || assembly->is_framework ||
            !metadata_attribute(&assembly->metadata, method->token, "DynamicDependencyAttribute", NULL))
            continue;
        TokenRange rows = metadata_find(&assembly->metadata, TABLE_CUSTOM_ATTRIBUTE, ATTRIBUTE_PARENT, method->token);
        TypeList types = {0};
        for (Token row = rows.first; row < rows.end; row++) read_attribute(assembly, row, &types);
        FOR_EACH (type, &types) keep_type(reflection, type, KEEP_WHOLE, 1);
    }
}

static void add_member(Reflection *reflection, uint32_t index, const NamedMember *member, Method *code) {
    CatalogBuilder *catalog = reflection->catalog;
    keep_type(reflection, member->owner, KEEP_NAMED, UINT32_MAX);
    if (member->method)
        keep_method(reflection, member->owner, member->method, &member->arguments);
    else
        keep_field(reflection, member->owner, member->field);
    need_method(reflection, code);
    CatalogMember record = {catalog_type(catalog, member->owner),
                            member->method ? member->method->token : member->field,
                            catalog_arguments(catalog, &member->arguments), catalog_code(catalog, code)};
    catalog_set_member(catalog, index, record);
}

// A query runs as the methods of Enumerable that have the names and type arguments of its Queryable methods.
static void keep_enumerable_equivalents(Reflection *reflection, const Method *method) {
    Assembly *linq = assembly_find(reflection->frontend, "System.Linq");
    Type *enumerable = linq ? find_type_by_name(linq, "System.Linq.Enumerable") : NULL;
    MethodDefinition *equivalent = enumerable ? methods_named(type_definition(enumerable), method->name) : NULL;
    for (; equivalent; equivalent = equivalent->next_overload)
        if (parameter_count_of(equivalent) == method->parameters.count)
            keep_method(reflection, enumerable, equivalent, &method->arguments);
}

static void add_delegate_target(Reflection *reflection, Method *code) {
    if (!is_first_time(reflection, (uint64_t)UINT32_MAX << 32 | code->id)) return;
    const Method *method = code;
    while (method_source(method)->subject) method = method_source(method)->subject;
    if (!method_definition(method)) return;
    NamedMember member = {.owner = method->owner, .method = method_definition(method), .arguments = method->arguments};
    PUSH(reflection->arena, &reflection->frontend->importer->named_members, member);
    LAST(&reflection->frontend->importer->named_members).code = code;
    if (!strcmp(method->owner->name, "Queryable")) keep_enumerable_equivalents(reflection, method);
}

static void add_members(Reflection *reflection) {
    if (is_reached(reflection, MAY_NAME_DELEGATES)) {
        while (reflection->done.targets < reflection->delegate_targets.count)
            add_delegate_target(reflection, reflection->delegate_targets.items[reflection->done.targets++]);
        FOR_EACH (method, &reflection->delegate_selectors)
            if (method->selector)
                FOR_EACH (target, &method->selector->targets) add_delegate_target(reflection, target.method);
    }
    const Frontend *frontend = reflection->frontend;
    for (; reflection->done.members < frontend->importer->named_members.count; reflection->done.members++) {
        NamedMember member = frontend->importer->named_members.items[reflection->done.members];
        add_member(reflection, reflection->done.members, &member, member.code);
    }
}

static void add_delegate_thunks(Reflection *reflection, uint32_t *done, uint32_t token,
                                Method *(*make)(Frontend *, const Method *)) {
    while (*done < reflection->delegate_types.count) {
        Type *type = reflection->delegate_types.items[(*done)++];
        const Method *invoke = delegate_invoke(reflection->frontend, type);
        Method *thunk = invoke && !method_source(invoke)->problem ? make(reflection->frontend, invoke) : NULL;
        if (!thunk) continue;
        need_object(reflection, type);
        need_method(reflection, thunk);
        catalog_entry(reflection->catalog, type,
                      (CatalogEntry){.token = token, .code = catalog_code(reflection->catalog, thunk)});
    }
}

// A new marker or literal may ask for more of the types and members that are kept already.
static void reconsider(Reflection *reflection) {
    if (reflection->method_listing_assemblies.count != reflection->done.method_listing_assemblies)
        reflection->done.constructed = 0;
    reflection->done.method_listing_assemblies = reflection->method_listing_assemblies.count;
    uint32_t markers = is_reached(reflection, MAY_USE_MEMBERS) + reflection->lists_methods + reflection->binds_late;
    if (markers == reflection->done.markers && reflection->literals.count == reflection->done.literals) return;
    if (markers != reflection->done.markers) reflection->done.members = 0;
    reflection->done.markers = markers;
    reflection->done.literals = reflection->literals.count;
    FOR_EACH (kept, &reflection->kept) {
        if (reflection->lists_methods && kept->is_argument && kept->level == KEEP_DATA) kept->level = KEEP_PUBLIC;
        if (kept->is_pending || !kept->level) continue;
        kept->is_pending = true;
        PUSH(reflection->arena, &reflection->pending, kept);
    }
}

static uint64_t progress(const Reflection *reflection) {
    const CatalogContents *contents = catalog_contents(reflection->catalog);
    return (uint64_t)contents->types.count + contents->decorated.count + reflection->kept.count +
           reflection->kept_members.count + reflection->generics.count;
}

static void keep_until_unchanged(Reflection *reflection) {
    for (uint64_t before = 0; before != progress(reflection) && !has_failed(reflection->frontend);) {
        before = progress(reflection);
        add_types(reflection);
        add_members(reflection);
        add_attributes(reflection);
        add_service_providers(reflection);
        if (is_reached(reflection, MAY_BIND_DELEGATES))
            add_delegate_thunks(reflection, &reflection->done.open_thunks, CATALOG_OPEN_THUNK, open_delegate_thunk);
        if (is_reached(reflection, MAY_INTERPRET_DELEGATES))
            add_delegate_thunks(reflection, &reflection->done.array_thunks, CATALOG_ARRAY_THUNK, array_delegate_thunk);
        keep_pending_types(reflection);
        add_assemblies(reflection);
    }
}

ReflectionNeeds reflection_advance(Reflection *reflection) {
    reflection->needs.methods.count = reflection->needs.objects.count = 0;
    reflection->done.described = 1; // Every type is looked at again, as more may be known of its type arguments.
    add_assemblies(reflection);
    survey_new_bodies(reflection);
    add_dependencies(reflection);
    reconsider(reflection);
    keep_until_unchanged(reflection);
    while (!reflection->needs.methods.count && !has_failed(reflection->frontend) && guess_instances(reflection))
        keep_until_unchanged(reflection);
    return reflection->needs;
}

Data *reflection_finish(Reflection *reflection) {
    return catalog_finish(reflection->catalog, is_reached(reflection, MAY_FIND_TYPES));
}

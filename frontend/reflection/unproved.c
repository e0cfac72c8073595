// What a program keeps if it has to stay closed though the proof has failed: all of the input's own types, those that
// are asked for, and the members that its code names. The program has drawn a warning, and throws if it needs more.
#include "frontend/import/delegates.h"
#include "frontend/import/importer.h"
#include "frontend/read/satellites.h"
#include "frontend/reflection/invokers.h"
#include "frontend/reflection/state.h"

static void keep_whole(Reflection *reflection, Type *type) {
    if (!catalog_type(reflection->catalog, type) || type->depth > DEEPEST_KEPT_TYPE) return;
    if (is_reached(reflection, MAY_MAKE_OBJECTS) || is_reached(reflection, MAY_USE_MEMBERS))
        need_object(reflection, type);
    if (is_reached(reflection, MAY_LIST_MEMBERS))
        keep_members(reflection, type, is_reached(reflection, MAY_USE_MEMBERS) ? ALL_MEMBERS : 0);
}

static void keep_types(Reflection *reflection) {
    Frontend *frontend = reflection->frontend;
    if (!reflection->requests.has_read_options) request_types(&reflection->requests, frontend->input, NULL);
    find_requests(frontend, &reflection->requests);
    FOR_EACH (type, &reflection->requests.types) keep_whole(reflection, type);
    FOR_EACH (type, reflection_types(reflection))
        if (type && type->definition && type_definition(type)->assembly == frontend->input)
            keep_whole(reflection, type);
}

static void keep_assemblies(Reflection *reflection) {
    FOR_EACH (assembly, &reflection->frontend->assemblies->open) {
        // The stubs open framework assemblies that the program never uses, so a framework assembly with code joins the
        // catalog only when one of its types does.
        if (!assembly->is_framework || !metadata_row_count(&assembly->metadata, TABLE_METHOD_DEF))
            catalog_assembly(reflection->catalog, assembly);
        if (!is_reached(reflection, MAY_READ_RESOURCES) || assembly_index < reflection->done.resources) continue;
        reflection->done.resources++;
        if (assembly->is_framework) continue;
        catalog_resources(reflection->catalog, assembly);
        open_satellites(assembly);
    }
}

static void name_delegate_target(Reflection *reflection, Method *code) {
    if (!is_first_time(reflection, (uint64_t)UINT32_MAX << 32 | code->id)) return;
    const Method *method = code;
    while (method_source(method)->subject) method = method_source(method)->subject;
    if (!method_definition(method)) return;
    PUSH(
        reflection->arena, &reflection->frontend->importer->named_members,
        (NamedMember){
            .owner = method->owner, .method = method_definition(method), .arguments = method->arguments, .code = code});
}

static void keep_named_member(Reflection *reflection, uint32_t index, const NamedMember *member) {
    CatalogBuilder *catalog = reflection->catalog;
    keep_members(reflection, member->owner, 0);
    if (member->method && is_reached(reflection, MAY_USE_MEMBERS))
        keep_method(reflection, member->owner, member->method, &member->arguments);
    else if (is_reached(reflection, MAY_USE_MEMBERS))
        keep_field(reflection, member->owner, member->field);
    CatalogMember record = {catalog_type(catalog, member->owner),
                            member->method ? member->method->token : member->field,
                            catalog_arguments(catalog, &member->arguments), need_code(reflection, member->code)};
    catalog_set_member(catalog, index, record);
}

static void keep_named_members(Reflection *reflection) {
    if (is_reached(reflection, MAY_NAME_DELEGATES)) {
        FOR_EACH (method, &reflection->delegate_targets) name_delegate_target(reflection, method);
        FOR_EACH (method, &reflection->delegate_selectors)
            if (method->selector)
                FOR_EACH (target, &method->selector->targets) name_delegate_target(reflection, target.method);
    }
    FOR_EACH (member, &reflection->frontend->importer->named_members)
        keep_named_member(reflection, member_index, &member);
}

// CreateDelegate and DynamicInvoke work on the delegate types that the user's code names or makes.
static void keep_delegate(Reflection *reflection, Type *type) {
    const Method *maker = type->use->constructed_by;
    bool is_the_users = type->use->is_named_by_user || (maker && !(maker->flags & METHOD_IS_FRAMEWORK));
    if ((type->flags & (TYPE_IS_DELEGATE | TYPE_IS_OPEN)) != TYPE_IS_DELEGATE || !is_the_users) return;
    bool binds = is_reached(reflection, MAY_BIND_DELEGATES);
    if (binds || is_reached(reflection, MAY_INVOKE_DELEGATES)) keep_members(reflection, type, 0);
    Method *invoke = delegate_invoke(reflection->frontend, type);
    if (!invoke || method_source(invoke)->problem) return;
    if (is_reached(reflection, MAY_INVOKE_DELEGATES))
        keep_method(reflection, type, method_definition(invoke), &(TypeList){0});
    if (!binds || !is_first_time(reflection, member_key(type, AS_DELEGATE))) return;
    need_object(reflection, type);
    uint32_t thunk = need_code(reflection, open_delegate_thunk(reflection->frontend, invoke));
    if (thunk) catalog_entry(reflection->catalog, type, (CatalogEntry){.token = CATALOG_OPEN_THUNK, .code = thunk});
}

void keep_without_proof(Reflection *reflection) {
    keep_types(reflection);
    keep_named_members(reflection);
    FOR_EACH (type, reflection_types(reflection))
        if (type) keep_delegate(reflection, type);
    keep_assemblies(reflection);
}

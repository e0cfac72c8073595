#include "frontend/bodies.h"

#include "frontend/import/delegates.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/import/import.h"
#include "frontend/import/importer.h"
#include "frontend/import/thread-use.h"
#include "frontend/import/thunks.h"
#include "frontend/import/unsafe-accessors.h"
#include "frontend/interop/callbacks.h"
#include "frontend/interop/marshaller-requests.h"
#include "frontend/interop/native-calls.h"
#include "frontend/intrinsics/cultures.h"
#include "frontend/intrinsics/markers.h"
#include "frontend/load/loader.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/read/cil.h"
#include "frontend/read/metal-assembly.h"
#include "ir/activity.h"

static const Problem *why_no_code(Builder *builder, const MethodDefinition *definition) {
    Frontend *frontend = builder->frontend;
    const char *name = method_name(builder->scratch, builder->method);
    bool is_native = (definition->flags & METHOD_PINVOKE) || definition->native_symbol;
    if (is_native && !program_target(frontend->program).has_dynamic_loader) {
        Problem problem = {arena_format(frontend->arena, "%s needs an operating system", name), .needs_system = true};
        return arena_copy(frontend->arena, &problem, sizeof problem);
    }
    if (!strcmp(definition->owner->assembly->name, METAL_ASSEMBLY_NAME))
        return new_problem(frontend, false, "%s needs --target multiboot or uefi", METAL_ASSEMBLY_NAME);
    if (!(definition->flags & METHOD_PINVOKE)) {
        const char *reason =
            definition->flags & METHOD_ABSTRACT ? "is abstract" : "is part of the .NET virtual machine";
        return new_problem(frontend, false, "%s %s", name, reason);
    }
    const char *library = NULL;
    const char *symbol = imported_symbol(definition, &library);
    return new_problem(frontend, false, "%s calls %s in the native library %s", name, symbol, library);
}

static void build_defined(Builder *builder) {
    const MethodSource *source = method_source(builder->method);
    const MethodDefinition *definition = source->definition;
    const MethodDefinition *code = definition->replacement ? definition->replacement : definition;
    bool is_whole = source->kind == METHOD_DEFINED;
    bool may_expand = is_delegate_invoke(builder->method) || has_intrinsic(builder->frontend, builder->method);
    if (is_whole && may_expand && build_expansion(builder)) return;
    bool is_platform_invoke = (code->flags & METHOD_PINVOKE) && meets_foreign_code(builder->frontend->program);
    if (is_platform_invoke && build_platform_invoke(builder)) return;
    if (!has_cil(code) && build_unsafe_accessor(builder)) return;
    MethodDefinition *entry = kernel_entry_of(definition);
    if (marker_of(builder->frontend, builder->method))
        build_empty(builder);
    else if (entry)
        build_forwarder(builder, instantiate_method(builder->frontend, entry, entry->owner->type, NULL));
    else if (!has_cil(code) && is_asynchronous_invoke(builder->method))
        build_asynchronous_invoke(builder);
    else if (!has_cil(code))
        build_unsupported(builder, why_no_code(builder, definition));
    else if (is_whole && (code->impl_flags & IMPL_SYNCHRONIZED))
        build_synchronized(builder);
    else
        import_cil(builder, code);
}

static void build(Builder *builder) {
    const MethodSource *source = method_source(builder->method);
    if (source->problem)
        build_unsupported(builder, source->problem);
    else if (source->generate)
        source->generate(builder);
    else if (source->kind == METHOD_OF_ARRAY)
        build_expansion(builder);
    else if (source->kind == METHOD_DEFINED || source->kind == METHOD_FILTER || source->kind == METHOD_LOCKED_BODY)
        build_defined(builder);
    else if (source->kind == METHOD_POINTER_DELEGATE)
        build_pointer_delegate(builder);
    else if (source->kind == METHOD_NATIVE_DELEGATE)
        build_native_delegate(builder);
    else if (source->kind == METHOD_CALLBACK)
        build_callback(builder);
    else if (source->kind == METHOD_CALLBACK_BODY)
        build_callback_body(builder);
    else if (source->kind == METHOD_DYNAMIC_TARGET)
        build_dynamic_target(builder);
    else
        build_thunk(builder);
}

static void erase_stand_in(Location *location) {
    if (!location) return;
    if (location->storage == STORAGE_REF && has_stand_in(location->type)) location->type = NULL;
    erase_stand_in(location->base);
}

// See frontend/shared-instances.c.
static void erase_stand_ins(Function *function) {
    FOR_EACH (parameter, &function->parameters) erase_stand_in(parameter);
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            erase_stand_in(instruction->destination);
            for (uint32_t i = 0; i < instruction->extra_result_count; i++)
                erase_stand_in(instruction->extra_results[i]);
            for (uint32_t i = 0; i < instruction->source_count; i++) erase_stand_in(instruction->sources[i]);
        }
    }
}

static bool can_be_imported(Frontend *frontend, const Method *method) {
    if (method->body || method->native_symbol || method_source(method)->is_importing) return false;
    // What it does is known only when reachability ends.
    bool must_wait = marker_of(frontend, method) >= RUNS_STATIC_CONSTRUCTORS && !method->owner->program->is_open;
    return !must_wait || method_source(method)->generate;
}

static Builder import_body(Frontend *frontend, Method *method) {
    Builder builder = start_body(frontend, method);
    builder.function = method_source(method)->unsimplified;
    method_source(method)->unsimplified = NULL;
    if (builder.function) return builder;
    Activity outer = begin_activity(method, "import");
    build(&builder);
    if (method_has_stand_in(method) && !has_failed(frontend)) erase_stand_ins(builder.function);
    current_activity = outer;
    return builder;
}

Function *load_body(void *context, Method *method) {
    if (!can_be_imported(context, method)) return method->body;
    Builder builder = import_body(context, method);
    return finish_body(&builder);
}

const Function *load_unsimplified_body(Frontend *frontend, Method *method) {
    if (!can_be_imported(frontend, method)) return NULL;
    Builder builder = import_body(frontend, method);
    leave_unsimplified(&builder);
    return method_source(method)->unsimplified;
}

MethodList drop_stale_bodies(Frontend *frontend) {
    MethodList stale = {0};
    find_bodies_without_threads(frontend, &stale);
    find_bodies_without_forms(frontend, &stale);
    find_bodies_without_methods(frontend, &stale);
    find_bodies_without_implementations(frontend, &stale);
    find_bodies_without_date_formats(frontend, &stale);
    FOR_EACH (method, &stale) {
        function_free(method->body);
        method->body = NULL;
    }
    return stale;
}

void load_late_body(Frontend *frontend, Method *marker, void (*generate)(Builder *), const void *detail) {
    if (!marker) return;
    method_source(marker)->generate = generate;
    method_source(marker)->detail = detail;
    load_body(frontend, marker);
}

// Late code may start threads, may view any object as another, and may bring a class that lacks a method.
static void assume_anything(Frontend *frontend) {
    Program *program = frontend->program;
    frontend->options.findings.has_missing_targets = true;
    program->is_open = true;
    program->has_threads = true;
    program->disguises = DISGUISED_EVERYTHING;
}

Frontend *open_on_demand(Program *program, const FrontendOptions *options, Diagnostics *diagnostics) {
    static const ImportHooks hooks = {load_body, expand_intrinsic, import_native_call, native_entry};
    Frontend *frontend = NEW(&program->arena, Frontend);
    *frontend =
        (Frontend){.program = program, .arena = &program->arena, .options = *options, .diagnostics = diagnostics};
    open_loader(frontend);
    if (options->findings.is_open || options->cargo) assume_anything(frontend);
    open_importer(frontend, &hooks);
    open_intrinsics(frontend, interop_intrinsics);
    open_interop(frontend);
    program->loader.load_body = load_body;
    if (!has_failed(frontend)) return frontend;
    close_on_demand(frontend);
    return NULL;
}

void close_on_demand(Frontend *frontend) {
    close_importer(frontend);
    close_loader(frontend);
}

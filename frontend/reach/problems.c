#include "frontend/reach/problems.h"

#include "frontend/import/importer.h"
#include "frontend/load/definitions.h"
#include "frontend/reach/open-program.h"
#include "frontend/reach/reach-state.h"

enum {
    DEEPEST_RECURSION = 24,
    MOST_RECURSIVE_INSTANCES = 256,
    HEAVIEST_RECURSIVE_INSTANCE = 512,
    DEEP_ARGUMENT = 8,
    MOST_DEEP_INSTANCES = 10000,
    CHAIN_END_LENGTH = 8, // A long chain shows this many calls from each end.
};

static void print_chain(Buffer *text, Frontend *frontend, const Method *method) {
    MethodList chain = {0};
    for (; method; method = method_chain(method)->reached_from) {
        if (method_source(method)->kind == METHOD_DEFINED) PUSH(text->arena, &chain, (Method *)method);
        if (method_definition(method) == frontend->entry_point) break;
    }
    for (uint32_t i = chain.count; i--;) {
        if (i >= CHAIN_END_LENGTH && i + CHAIN_END_LENGTH < chain.count) {
            if (i == CHAIN_END_LENGTH) buffer_format(text, "\n    ... %u more", chain.count - 2 * CHAIN_END_LENGTH);
            continue;
        }
        buffer_print(text, i + 1 == chain.count ? "\n    from " : "\n    via  ");
        size_t start = text->size;
        method_print_name(text, chain.items[i]);
        for (; start < text->size; start++)
            if (text->bytes[start] < ' ') text->bytes[start] = '?';
    }
}

// The member of the class library, on the chain to this method, that the user's code calls.
// For a finalizer, that is the member which makes its object.
static const Method *outermost_library_caller(const Method *method) {
    for (const Method *cause; (cause = method_chain(method)->cause) && (cause->flags & METHOD_IS_FRAMEWORK);)
        method = cause;
    return method;
}

// Whether a member of the class library comes to a system call only through another part of the library. That is a
// choice which it makes at run time: XML may fetch a URL, and HttpClient may be asked for TLS. An assembly is one part
// with those whose names extend its own, and the core library belongs to all.
static bool is_by_other_part(const Frontend *frontend, const Method *member, const Method *call) {
    const MethodDefinition *outer = method_definition(member), *inner = method_definition(call);
    if (!outer || !inner || outer->owner->assembly == frontend->stubs) return false;
    const Assembly *part = inner->owner->assembly;
    return part != frontend->core && part != frontend->stubs &&
           strncmp(outer->owner->assembly->name, part->name, strlen(part->name)) != 0;
}

static void report_opening(Frontend *frontend, const Method *method, const char *message) {
    // A program with added roots is only looked at, and could not be read again with them.
    if (frontend->program->is_open || frontend->reach->opening || frontend->reach->extra_roots.count) return;
    Buffer text = {.arena = frontend->diagnostics->arena};
    if (!frontend->options.stays_closed) {
        buffer_print(&text, message);
        print_chain(&text, frontend, method);
        frontend->reach->opening = buffer_text(&text);
        return;
    }
    // One member of the class library may need it in dozens of places, and one warning says as much.
    uint64_t key = method->flags & METHOD_IS_FRAMEWORK ? (uintptr_t)outermost_library_caller(method)
                                                       : hash_combine(hash_bytes(message, strlen(message)), method->id);
    if (map_get(&frontend->reach->reported, key)) return;
    map_put(frontend->arena, &frontend->reach->reported, key, frontend);
    buffer_format(&text, "%s: %s, which a closed program lacks", frontend->input->path, message);
    print_chain(&text, frontend, method);
    PUSH(text.arena, &frontend->diagnostics->warnings, buffer_text(&text));
}

void report_need(Frontend *frontend, const Method *method, const char *what) {
    report_opening(frontend, method, new_late_problem(frontend, what)->message);
}

void report_unproved_call(Frontend *frontend, const UnprovedCall *call) {
    const Type *owner = call->callee->owner;
    if (owner == frontend->program->runtime_type) owner = known_type(frontend, "System.Type");
    const char *what = arena_format(frontend->arena, "%s.%s%s", type_name(frontend->arena, owner), call->callee->name,
                                    call->has_unknown_type ? ", for a type that pencil cannot work out," : "");
    if (owner == known_type(frontend, "Pencil.NamedMembers"))
        what = "a handle to a member, such as an expression tree takes,";
    report_need(frontend, call->caller ? call->caller : call->callee, what);
}

void report_problem(Frontend *frontend, const Method *method, const Data *message) {
    const Problem *problem = map_get(&frontend->importer->problems, message->id);
    if (!problem || map_get(&frontend->reach->reported, message->id)) return;
    if (problem->needs_late_compiler) {
        report_opening(frontend, method, problem->message);
        return;
    }
    if (method_chain(method)->is_speculative) return;
    const MethodDefinition *definition = method_definition(method);
    // A method that only reflection has asked for may never be called. If it is, its exception names the problem.
    if (frontend->reach->is_speculating &&
        (problem->is_fatal || problem->failure || !definition || definition->owner->assembly != frontend->input))
        return;
    map_put(frontend->arena, &frontend->reach->reported, message->id, frontend);
    if (problem->is_fatal) {
        report_error(frontend->diagnostics, "%s", problem->message);
        return;
    }
    const char *what = problem->message;
    // One member of the class library may lead to dozens of system calls, so the member is reported in their place.
    if (problem->needs_system) {
        if (is_by_other_part(frontend, outermost_library_caller(method), method)) return;
        method = outermost_library_caller(method);
        if (map_get(&frontend->reach->reported, (uintptr_t)method)) return;
        map_put(frontend->arena, &frontend->reach->reported, (uintptr_t)method, frontend);
        what = arena_format(frontend->arena, "%s needs an operating system", method_name(frontend->arena, method));
    }
    Buffer text = {.arena = frontend->diagnostics->arena};
    buffer_format(&text, "%s: %s%s", frontend->input->path, problem->failure ? "" : "not supported: ", what);
    print_chain(&text, frontend, method);
    PUSH(text.arena, &frontend->diagnostics->warnings, buffer_text(&text));
}

// The class library tries to load some libraries, and does without them.
void report_library_loads(Frontend *frontend) {
    const Type *loader = known_type(frontend, "System.Runtime.InteropServices.NativeLibrary");
    FOR_EACH (method, &frontend->program->reached) {
        if (method->owner != loader || (strcmp(method->name, "Load") != 0 && strcmp(method->name, "TryLoad") != 0))
            continue;
        const Method *caller = method_chain(method)->reached_from;
        if (!caller || (caller->flags & METHOD_IS_FRAMEWORK) || method_chain(method)->is_speculative) continue;
        Buffer text = {.arena = frontend->diagnostics->arena};
        buffer_format(&text, "%s: NativeLibrary.%s finds no library in a static file. Use DllImport and --link",
                      frontend->input->path, method->name);
        print_chain(&text, frontend, method);
        PUSH(text.arena, &frontend->diagnostics->warnings, buffer_text(&text));
    }
}

// The number of types in the method's full name: its owner's, and its own type arguments'.
static uint32_t weight_of(const Method *method) {
    uint32_t weight = type_source(method->owner)->weight;
    FOR_EACH (argument, &method->arguments) weight += type_source(argument)->weight;
    return weight;
}

// How many ever smaller instances of the same definition led to this one. It follows causes and not callers, because a
// cycle may also go through the objects that each round makes for the next.
static uint32_t count_smaller_instances(const Method *method) {
    uint32_t count = 0;
    uint32_t weight = weight_of(method);
    for (const Method *cause = method_chain(method)->cause; cause; cause = method_chain(cause)->cause) {
        if (method_definition(cause) != method_definition(method) || weight_of(cause) >= weight) continue;
        weight = weight_of(cause);
        count++;
    }
    return count;
}

// Gives the count for its definition, with this one.
static uint32_t count_recursive_instance(Frontend *frontend, const Method *method) {
    uintptr_t key = (uintptr_t)method_definition(method);
    uint32_t *count = map_get(&frontend->reach->recursive_counts, key);
    if (!count) {
        count = NEW(frontend->arena, uint32_t);
        map_put(frontend->arena, &frontend->reach->recursive_counts, key, count);
    }
    return ++*count;
}

static bool repeats_too_often(Frontend *frontend, Method *method) {
    uint32_t depth = count_smaller_instances(method);
    return depth >= 2 &&
           (depth > DEEPEST_RECURSION || count_recursive_instance(frontend, method) > MOST_RECURSIVE_INSTANCES ||
            weight_of(method) > HEAVIEST_RECURSIVE_INSTANCE);
}

// A cycle through many methods can branch into millions of instances before it comes round twice.
static bool is_one_too_many(Frontend *frontend, const Method *method) {
    bool is_deep = method->owner->depth > DEEP_ARGUMENT + 1;
    FOR_EACH (argument, &method->arguments) is_deep |= argument->depth > DEEP_ARGUMENT;
    return is_deep && ++frontend->reach->deep_instance_count > MOST_DEEP_INSTANCES;
}

void cut_generic_recursion(Frontend *frontend, Method *method) {
    MethodSource *source = method_source(method);
    if (!source->definition || source->problem || method->body || weight_of(method) < 4) return;
    if (!repeats_too_often(frontend, method) && !is_one_too_many(frontend, method)) return;
    if (can_be_late(method)) method->flags |= METHOD_IS_LATE;
    if (frontend->program->is_open) return;
    const char *what = arena_format(frontend->arena, "%s.%s, with ever larger type arguments,",
                                    type_name(frontend->arena, source->definition->owner->type), method->name);
    source->problem = new_late_problem(frontend, what);
}

#include "frontend/load/trace-names.h"

#include "abi/image.h"
#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/methods.h"
#include "frontend/load/parameters.h"
#include "frontend/load/signatures.h"

static bool is_thunk_or_stub(const Method *method) {
    const MethodSource *source = method_source(method);
    if (source->kind != METHOD_DEFINED || !source->definition) return true;
    const Assembly *assembly = source->definition->owner->assembly;
    return assembly == assembly->frontend->stubs;
}

static bool is_hidden(const Method *method) {
    if (is_thunk_or_stub(method)) return true;
    const MethodDefinition *definition = method_definition(method);
    const Metadata *metadata = &definition->owner->assembly->metadata;
    return (definition->impl_flags & IMPL_AGGRESSIVE_INLINING) ||
           metadata_attribute(metadata, definition->token, "StackTraceHiddenAttribute", NULL) ||
           metadata_attribute(metadata, definition->owner->token, "StackTraceHiddenAttribute", NULL);
}

static void print_owner(Buffer *text, const Type *type) {
    if (type->enclosing)
        print_owner(text, type->enclosing);
    else if (type->name_space)
        buffer_print(text, type->name_space);
    if (text->size) buffer_print(text, ".");
    buffer_print(text, type->name);
}

static void print_simple_name(Buffer *text, const Type *type) {
    if (!type->element || type->kind == TYPE_VALUE) {
        buffer_print(text, type->name);
        return;
    }
    print_simple_name(text, type->element);
    if (!type_is_array(type)) buffer_print(text, type->kind == TYPE_POINTER ? "*" : "&");
    for (uint32_t i = 0; type_is_array(type) && i <= type->rank; i++)
        buffer_print(text, i == 0 ? "[" : i == type->rank ? "]" : ",");
}

// As on .NET, in terms of the definition: Find[T](List`1 items, T wanted)
static const char *signature_text(Frontend *frontend, const MethodDefinition *definition) {
    Assembly *assembly = definition->owner->assembly;
    Buffer text = {.arena = frontend->arena};
    buffer_print(&text, definition->name);
    TokenRange rows = metadata_find(&assembly->metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, definition->token);
    FOR_EACH_ROW (row, rows)
        buffer_format(&text, "%s%s", row == range_row(rows, 0) ? "[" : ",",
                      metadata_text(&assembly->metadata, row, GENERIC_PARAM_NAME));
    buffer_print(&text, range_count(rows) ? "](" : "(");
    Signature signature = open_signature(definition);
    FOR_EACH (parameter, &signature.parameters) {
        if (parameter_index) buffer_print(&text, ", ");
        const Type *root = parameter;
        while (root->element && root->kind != TYPE_VALUE) root = root->element;
        Buffer name = {.arena = frontend->arena};
        print_simple_name(&name, parameter);
        const char *suffix = buffer_text(&name);
        const TypeSource *source = type_source(root);
        const TypeList *of_type = &definition->owner->type->arguments;
        if (root->kind == TYPE_PARAMETER &&
            source->position < (source->is_method_placeholder ? range_count(rows) : of_type->count)) {
            suffix += strlen(root->name);
            buffer_print(&text,
                         source->is_method_placeholder
                             ? metadata_text(&assembly->metadata, range_row(rows, source->position), GENERIC_PARAM_NAME)
                             : of_type->items[source->position]->name);
        }
        buffer_print(&text, suffix);
        const char *label = parameter_name(definition, parameter_index);
        if (label) buffer_format(&text, " %s", label);
    }
    buffer_print(&text, ")");
    return buffer_text(&text);
}

// Whether the method has the attribute, and the attribute names `machine`. Its argument is a type's full name, in which
// `\` escapes punctuation.
static bool names_state_machine(const Metadata *metadata, Token method, const char *attribute, const Type *machine) {
    Cursor arguments;
    if (!metadata_attribute(metadata, method, attribute, &arguments)) return false;
    Cursor text = cursor_blob(&arguments);
    size_t end = text.size;
    for (size_t left = strlen(machine->name); left; left--) {
        if (!end || text.bytes[--end] != (uint8_t)machine->name[left - 1]) return false;
        if (end && text.bytes[end - 1] == '\\') end--;
    }
    return end && text.bytes[end - 1] == '+';
}

typedef struct MachineOrigin {
    MethodDefinition *method; // Null if the type is no state machine.
    bool is_async, is_iterator;
} MachineOrigin;

// The async method or iterator that the C# compiler turned into this state machine. As on .NET, an async lambda has no
// origin, because it lacks the attribute.
static MachineOrigin origin_of(Definition *machine) {
    const Metadata *metadata = &machine->assembly->metadata;
    Definition *parent = machine->type->enclosing ? type_definition(machine->type->enclosing) : NULL;
    if (!parent || !methods_named(machine, "MoveNext") ||
        !metadata_attribute(metadata, machine->token, "CompilerGeneratedAttribute", NULL))
        return (MachineOrigin){0};
    FOR_EACH_ROW (token, parent->methods) {
        // Compilers name the type after the method, and comparing names is much quicker than finding attributes.
        const char *name = metadata_text(metadata, token, METHOD_DEF_NAME);
        if (!strstr(machine->type->name, strrchr(name, '.') ? strrchr(name, '.') + 1 : name)) continue;
        bool is_both = names_state_machine(metadata, token, "AsyncIteratorStateMachineAttribute", machine->type);
        bool is_async = is_both || names_state_machine(metadata, token, "AsyncStateMachineAttribute", machine->type);
        bool is_iterator =
            is_both || names_state_machine(metadata, token, "IteratorStateMachineAttribute", machine->type);
        if (is_async || is_iterator)
            return (MachineOrigin){load_method_definition(parent, token), is_async, is_iterator};
    }
    return (MachineOrigin){0};
}

static const char *owner_text(Frontend *frontend, Definition *owner) {
    const char *name = map_get(&frontend->loader->trace_names, (uintptr_t)owner);
    if (name) return name;
    Buffer text = {.arena = frontend->arena};
    print_owner(&text, owner->type);
    name = buffer_text(&text);
    if (!has_failed(frontend)) map_put(frontend->arena, &frontend->loader->trace_names, (uintptr_t)owner, (void *)name);
    return name;
}

static const char *method_text(Frontend *frontend, MethodDefinition *definition, bool has_parameters) {
    if (!has_parameters) return definition->name;
    const char *name = map_get(&frontend->loader->trace_names, (uintptr_t)definition);
    if (name) return name;
    name = signature_text(frontend, definition);
    if (!has_failed(frontend))
        map_put(frontend->arena, &frontend->loader->trace_names, (uintptr_t)definition, (void *)name);
    return name;
}

static void set_names(Frontend *frontend, Method *method, bool has_parameters) {
    MethodDefinition *definition = method_definition(method);
    method->trace_type = owner_text(frontend, definition->owner);
    method->trace_name = method_text(frontend, definition, has_parameters);
    MachineOrigin origin = origin_of(definition->owner);
    if (!origin.method) return;
    Buffer text = {.arena = frontend->arena};
    buffer_print(&text, method_text(frontend, origin.method, has_parameters));
    if (origin.is_iterator) buffer_format(&text, "+%s()", definition->name);
    buffer_format(&text, "%c", origin.is_async ? ASYNC_MARK : ITERATOR_MARK);
    if (has_parameters) buffer_format(&text, "%s.%s", method->trace_type, method->trace_name);
    method->trace_type = owner_text(frontend, origin.method->owner);
    method->trace_name = buffer_text(&text);
}

static const char *assembly_of(Frontend *frontend, const Method *method) {
    const Definition *owner = type_definition(method->owner);
    if (owner && owner->assembly != frontend->stubs) return owner->assembly->name;
    Cursor arguments;
    if (!owner || !metadata_attribute(&frontend->stubs->metadata, owner->token, "PartOfAttribute", &arguments))
        return frontend->core->name;
    Cursor name = cursor_blob(&arguments);
    return arena_format(frontend->arena, "%.*s", (int)name.size, name.bytes);
}

void name_for_traces(Frontend *frontend, Method *method) {
    method->trace_assembly = assembly_of(frontend, method);
    if (!is_hidden(method)) {
        set_names(frontend, method, frontend->program->is_open || !(method->flags & METHOD_IS_FRAMEWORK));
        return;
    }
    method->flags |= METHOD_IS_HIDDEN;
    if (frontend->program->is_open && !is_thunk_or_stub(method))
        method->trace_type = owner_text(frontend, method_definition(method)->owner);
}

bool gives_a_trace(const Method *method) {
    if (!(method->flags & METHOD_IS_FRAMEWORK)) return false;
    return !strcmp(method->name, "get_StackTrace") || !strcmp(method->name, "get_TargetSite") ||
           type_is_known(method->owner, "System.Diagnostics", "StackTrace") ||
           type_is_known(method->owner, "System.Diagnostics", "StackFrame");
}

void add_parameters_to_traces(Frontend *frontend) {
    FOR_EACH (method, &frontend->program->reached)
        if ((method->flags & METHOD_IS_FRAMEWORK) && !is_hidden(method)) set_names(frontend, method, true);
}

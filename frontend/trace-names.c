#include "frontend/trace-names.h"

#include "frontend/signature.h"
#include "frontend/variable-names.h"

static bool is_hidden(const Method *method) {
    const MethodSource *source = method_source(method);
    if (source->kind != METHOD_DEFINED || !source->definition) return true;
    const MethodDefinition *definition = source->definition;
    const Metadata *metadata = &definition->owner->assembly->metadata;
    return (definition->impl_flags & IMPL_AGGRESSIVE_INLINING) ||
           definition->owner->assembly == definition->owner->assembly->frontend->stubs ||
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
    for (Token row = rows.first; row < rows.end; row++)
        buffer_format(&text, "%s%s", row == rows.first ? "[" : ",",
                      metadata_text(&assembly->metadata, row, GENERIC_PARAM_NAME));
    buffer_print(&text, rows.first < rows.end ? "](" : "(");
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
            source->position < (source->is_method_placeholder ? rows.end - rows.first : of_type->count)) {
            suffix += strlen(root->name);
            buffer_print(&text,
                         source->is_method_placeholder
                             ? metadata_text(&assembly->metadata, rows.first + source->position, GENERIC_PARAM_NAME)
                             : of_type->items[source->position]->name);
        }
        buffer_print(&text, suffix);
        const char *label = parameter_name(definition, parameter_index);
        if (label) buffer_format(&text, " %s", label);
    }
    buffer_print(&text, ")");
    return buffer_text(&text);
}

void name_for_traces(Frontend *frontend, Method *method) {
    if (is_hidden(method)) {
        method->flags |= METHOD_IS_HIDDEN;
        return;
    }
    MethodDefinition *definition = method_definition(method);
    Definition *owner = definition->owner;
    if (!owner->trace_name) {
        Buffer text = {.arena = frontend->arena};
        print_owner(&text, owner->type);
        owner->trace_name = buffer_text(&text);
    }
    // The library's methods go without their parameters, which would be a tenth of a small program.
    if (!definition->trace_name)
        definition->trace_name = owner->assembly->is_library ? definition->name : signature_text(frontend, definition);
    method->trace_type = owner->trace_name;
    method->trace_name = definition->trace_name;
}

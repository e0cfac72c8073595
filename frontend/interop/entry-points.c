#include "frontend/interop/entry-points.h"

#include "frontend/interop/c-header.h"
#include "frontend/interop/callbacks.h"
#include "frontend/interop/native-signatures.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

enum { NULL_TEXT = 0xff };

static const char *read_text(Arena *arena, Cursor *blob) {
    if (cursor_peek(*blob) == NULL_TEXT) {
        cursor_u8(blob);
        return NULL;
    }
    Cursor text = cursor_blob(blob);
    return text.size ? arena_format(arena, "%.*s", (int)text.size, text.bytes) : "";
}

// ECMA-335 II.23.3. The attribute has two fields: the string EntryPoint, and CallConvs, an array of types by name.
static const char *entry_point_name(Arena *arena, const Metadata *metadata, Token method) {
    Cursor blob;
    if (!metadata_attribute(metadata, method, "UnmanagedCallersOnlyAttribute", &blob)) return NULL;
    for (uint32_t count = cursor_u16(&blob); count && !blob.has_failed; count--) {
        cursor_u8(&blob);
        bool is_array = cursor_u8(&blob) == ELEMENT_VECTOR;
        if (is_array) cursor_u8(&blob);
        cursor_blob(&blob);
        if (!is_array) return read_text(arena, &blob);
        for (int32_t left = (int32_t)cursor_u32(&blob); left > 0 && !blob.has_failed; left--) read_text(arena, &blob);
    }
    return NULL;
}

// Returns null, or why the method cannot be exported.
static const char *find_fault(Frontend *frontend, const Method *method, const char *name, BytesMap *names) {
    Arena *arena = frontend->arena;
    const Method *other = string_map_get(names, name);
    if (other) return arena_format(arena, "so is %s", method_name(arena, other));
    if (!is_c_name(name)) return "that is no name for a C function";
    if (!method_is_static(method)) return "it is not static";
    if (method_source(method)->problem) return method_source(method)->problem->message;
    return native_signature_of(frontend, method, FROM_NATIVE).fault;
}

static void add_entry_point(Frontend *frontend, Token token, const char *name, BytesMap *names) {
    Arena *arena = frontend->arena;
    Program *program = frontend->program;
    Method *method = resolve_method(frontend->input, token, (Scope){0});
    if (has_failed(frontend)) return;
    const MethodDefinition *definition = method_definition(method);
    bool is_generic = !definition || definition->owner->type->arguments.count ||
                      metadata_find_one(&frontend->input->metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, token);
    const char *fault = is_generic ? "it is generic" : find_fault(frontend, method, name, names);
    if (fault) {
        report_error(frontend->diagnostics, "%s: %s is exported as \"%s\", but %s", frontend->input->path,
                     method_name(arena, method), name, fault);
        return;
    }
    string_map_put(arena, names, name, method);
    Method *callback = native_entry(frontend, method);
    PUSH(arena, &program->entry_points, (EntryPoint){name, callback});
    PUSH(arena, &program->kept, callback);
    PUSH(arena, &program->exports, callback);
    callback->export_symbol = arena_format(arena, "entry point %s", name); // The spaces avoid the runtime's names.
}

void find_entry_points(Frontend *frontend) {
    const Metadata *metadata = &frontend->input->metadata;
    BytesMap names = {0};
    bool is_library = frontend->program->output_kind != OUTPUT_EXECUTABLE;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_METHOD_DEF) && !has_failed(frontend); row++) {
        Token token = token_new(TABLE_METHOD_DEF, row);
        const char *name = entry_point_name(frontend->arena, metadata, token);
        if (name && (is_library || frontend->options.is_export_wanted(frontend->options.context, name)))
            add_entry_point(frontend, token, name, &names);
    }
    if (!is_library) return;
    if (!names.count)
        report_error(frontend->diagnostics,
                     "%s: it exports nothing. Mark a static method [UnmanagedCallersOnly(EntryPoint = \"name\")]",
                     frontend->input->path);
    if (!has_failed(frontend)) frontend->program->c_header = write_c_header(frontend);
}

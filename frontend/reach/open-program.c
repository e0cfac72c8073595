#include "frontend/reach/open-program.h"

#include <string.h>

#include "frontend/cargo/pack.h"
#include "frontend/interop/bindings.h"
#include "frontend/load/methods.h"
#include "frontend/load/spelling.h"
#include "frontend/reach/instance-limits.h"
#include "frontend/reach/interrupt-handlers.h"
#include "frontend/reach/rare-members.h"
#include "frontend/reach/reach-state.h"
#include "frontend/read/assembly.h"
#include "ir/function.h"

void add_late_exports(Frontend *frontend) {
    keep_handler_makers(frontend);
    Assembly *stubs = frontend->stubs;
    for (uint32_t row = 1; row <= metadata_row_count(&stubs->metadata, TABLE_METHOD_DEF); row++) {
        Token token = token_new(TABLE_METHOD_DEF, row);
        Cursor arguments;
        if (!metadata_attribute(&stubs->metadata, token, "LateExportAttribute", &arguments)) continue;
        Cursor symbol = cursor_blob(&arguments);
        Method *method = resolve_method(stubs, token, (Scope){0});
        method->export_symbol = arena_format(frontend->arena, "%.*s", (int)symbol.size, symbol.bytes);
        PUSH(frontend->arena, &frontend->program->exports, method);
    }
}

bool can_be_late(const Method *method) {
    const MethodSource *source = method_source(method);
    return method->owner->program->is_open && source->kind == METHOD_DEFINED && source->definition &&
           !source->problem && !method->native_symbol && !method->export_symbol;
}

bool is_forced_late(const Frontend *frontend, const Method *method) {
    LateShare share = frontend->options.late_share;
    if (!can_be_late(method)) return false;
    if (share == ALL_LATE || (is_rare_method(method) && !method->runs)) return true;
    if (share == NOTHING_LATE) return false;
    // The stubs stay early, or start-up alone would leave little to chance.
    const MethodDefinition *definition = method_definition(method);
    return definition->owner->assembly != frontend->stubs && definition != frontend->entry_point &&
           hash_combine(hash_bytes(method->name, strlen(method->name)), definition->token) % 2;
}

// A handler of the program's may supply the assembly.
static void leave_what_lacks_assemblies(Program *program) {
    uint32_t count = 0;
    FOR_EACH (method, &program->reached) {
        if (method_source(method)->lacks_assembly && can_be_late(method)) method->flags |= METHOD_IS_LATE;
        if (!(method->flags & METHOD_IS_LATE)) program->reached.items[count++] = method;
    }
    program->reached.count = count;
}

// Little of a large program is ever hot, so most of its libraries' code is treated as the class library's is.
static void keep_libraries_small(Frontend *frontend) {
    FOR_EACH (method, &frontend->program->reached) {
        const MethodDefinition *definition = method_definition(method);
        if (definition && definition->owner->assembly != frontend->input && !method_chain(method)->has_busy_loop)
            method->flags |= METHOD_KEEPS_SMALL;
    }
}

void finish_open_program(Frontend *frontend) {
    Program *program = frontend->program;
    if (is_half_full(frontend)) keep_libraries_small(frontend);
    leave_what_lacks_assemblies(program);
    FOR_EACH (method, &program->methods) {
        if (!(method->flags & METHOD_IS_LATE)) continue;
        function_free(method->body);
        method->body = NULL;
    }
    program->cargo = pack_cargo(frontend, frontend->options.thread_count);
    if (program->has_linked_code) list_linked_symbols(frontend);
    program->speller = &metadata_speller;
}

// A handler is whatever an InterruptHandler or a FaultHandler is made for. Code that can only end in a throw may
// allocate, because the runtime panics there. Static constructors may too, because they are run before any handler is.
#include "frontend/reach/interrupt-handlers.h"

#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/reach/handler-blocks.h"
#include "frontend/read/cil.h"
#include "frontend/read/metal-assembly.h"
#include "frontend/read/type-index.h"

typedef struct Check {
    Frontend *frontend;
    Arena arena;
    MethodList methods;    // Every method that a handler can run.
    Method **callers;      // By a method's id: its first caller. A handler is its own caller.
    ZeroParameters *zeros; // Likewise: what holds in all its calls. A method is listed again when that becomes less.
    TypeList initialized;  // The types whose static constructors those methods need.
    bool stores_references;
} Check;

static bool is_handler_name(const char *name_space, const char *name) {
    return name_space && !strcmp(name_space, METAL_ASSEMBLY_NAME) &&
           (!strcmp(name, "InterruptHandler") || !strcmp(name, "FaultHandler"));
}

static bool is_handler_type(const Type *type) { return type && is_handler_name(type->name_space, type->name); }

static void visit(Check *check, Method *method, Method *caller, ZeroParameters zeros) {
    ZeroParameters *known = &check->zeros[method->id];
    if (check->callers[method->id] && !(*known & ~zeros)) return;
    *known = check->callers[method->id] ? *known & zeros : zeros;
    if (!check->callers[method->id]) check->callers[method->id] = caller ? caller : method;
    PUSH(&check->arena, &check->methods, method);
}

static void visit_targets(Check *check, const Method *method, Method *caller) {
    FOR_EACH (target, &method->selector->targets) visit(check, target.method, caller, 0);
}

static void visit_code(Check *check, const Function *function, const Location *code) {
    if (code->kind == LOCATION_FUNCTION) visit(check, code->method, NULL, 0);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op == OP_VIRTUAL_FUNCTION && instruction->destination == code)
                visit_targets(check, instruction->method, NULL);
}

static void find_handlers_in(Check *check, const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Location *place = instruction->destination;
            if (instruction->op == OP_MOVE && place->kind == LOCATION_FIELD && is_handler_type(place->base->type) &&
                !strcmp(place->field->name, "_methodPtr"))
                visit_code(check, function, instruction->sources[0]);
        }
    }
}

static void find_handlers(Check *check) {
    const Program *program = check->frontend->program;
    FOR_EACH (method, &program->reached)
        if (method->body) find_handlers_in(check, method->body);
    FOR_EACH (data, &program->data) {
        if (!data->is_reached || !is_handler_type(data->type)) continue;
        FOR_EACH (pointer, &data->pointers)
            if (pointer.method) visit(check, pointer.method, NULL, 0);
    }
}

static void print_chain(Buffer *text, const Check *check, const Method *method) {
    const Method *caller = check->callers[method->id];
    if (caller != method) print_chain(text, check, caller);
    if (method_source(method)->kind != METHOD_DEFINED) return;
    buffer_print(text, text->size ? "\n    via  " : "\n    from ");
    size_t start = text->size;
    method_print_name(text, method);
    for (; start < text->size; start++)
        if (text->bytes[start] < ' ') text->bytes[start] = '?';
}

static void refuse(Check *check, const Method *method, const char *offence, const char *subject) {
    Diagnostics *diagnostics = check->frontend->diagnostics;
    if (diagnostics->error) return;
    Buffer chain = {.arena = &check->arena};
    print_chain(&chain, check, method);
    report_error(diagnostics, "%s: an interrupt handler must not allocate or wait, but this one %s%s",
                 check->frontend->input->path, offence, subject);
    diagnostics->error = arena_format(diagnostics->arena, "%s%s", diagnostics->error, buffer_text(&chain));
}

static bool may_move_reference(const Instruction *instruction) {
    if (instruction->op == OP_EXCHANGE || instruction->op == OP_COMPARE_EXCHANGE)
        return instruction->access == STORAGE_REF;
    if (instruction->op == OP_CALL && instruction->method->native_symbol)
        return !strcmp(instruction->method->native_symbol, "pencil_copy_references");
    const Location *place = instruction->destination;
    if (!place || !location_is_memory(place) || place->kind == LOCATION_SLOT) return false;
    return place->storage == STORAGE_REF || (place->storage == STORAGE_STRUCT && place->type->reference_offsets.count);
}

static void check_instruction(Check *check, Method *method, const HandlerBlocks *blocks,
                              const Instruction *instruction) {
    check->stores_references |= may_move_reference(instruction);
    switch (instruction->op) {
    case OP_NEW:
    case OP_NEW_VECTOR: refuse(check, method, "can make a new ", type_name(&check->arena, instruction->type)); break;
    case OP_CALL_INDIRECT: refuse(check, method, "calls a delegate or a function pointer, which could", ""); break;
    case OP_CALL_VIRTUAL: visit_targets(check, instruction->method, method); break;
    case OP_CALL: visit(check, instruction->method, method, zero_arguments(blocks, instruction)); break;
    case OP_CHECK_INIT:
        if (instruction->type->startup->initializer) PUSH(&check->arena, &check->initialized, instruction->type);
        break;
    default: break;
    }
}

static bool has_any_word(const char *symbol, const char *const *words) {
    while (*words && !strstr(symbol, *words)) words++;
    return *words;
}

// A function of the runtime allocates if it returns an object. The others that a handler must not call are known by a
// word in their names.
static void check_native(Check *check, const Method *method) {
    static const char *const of_the_heap[] = {"collect", "finalizer", "_new_handle", "_free_handle", "_handler", NULL};
    static const char *const of_threads[] = {"futex_wait", "_thread", "_cores", "abandon_context", "run_user", NULL};
    if (method->result->storage == STORAGE_REF) refuse(check, method, "can make a new object", "");
    if (has_any_word(method->native_symbol, of_the_heap)) refuse(check, method, "uses the collector", "");
    if (has_any_word(method->native_symbol, of_threads)) refuse(check, method, "can wait for a thread", "");
}

static void check_method(Check *check, Method *method) {
    if (method->native_symbol) check_native(check, method);
    if (method->flags & METHOD_IS_LATE) refuse(check, method, "needs the late compiler, which does", "");
    if (!method->body) return;
    Arena scratch = {0};
    HandlerBlocks blocks = find_handler_blocks(&scratch, method->body, check->zeros[method->id]);
    FOR_EACH (block, &method->body->blocks) {
        if (!blocks.runs[block->id]) continue;
        FOR_EACH_INSTRUCTION (instruction, block) check_instruction(check, method, &blocks, instruction);
    }
    arena_free(&scratch);
}

// Makes Handlers.PrepareHandlers run the static constructors that handlers need, and return whether any handler
// stores a reference.
static void complete_preparation(const Check *check, Function *function) {
    Instruction *end = LAST(&function->blocks)->last;
    // Reflection can make a handler of a method that has not been checked.
    end->sources[0] = new_integer(function, STORAGE_I4, check->stores_references || function->program->is_open);
    FOR_EACH (type, &check->initialized) {
        Instruction *initialization = instruction_new(function, OP_CHECK_INIT, NULL, 0, NULL);
        initialization->type = type;
        instruction_insert_before(end, initialization);
    }
}

void check_interrupt_handlers(Frontend *frontend) {
    const Program *program = frontend->program;
    Method *preparation = NULL;
    FOR_EACH (method, &program->reached)
        if (!strcmp(method->name, "PrepareHandlers") && method->owner->name_space &&
            !strcmp(method->owner->name_space, METAL_ASSEMBLY_NAME))
            preparation = method;
    if (!preparation || has_failed(frontend)) return;
    Check check = {.frontend = frontend};
    check.callers = NEW_ARRAY(&check.arena, Method *, program->methods.count);
    check.zeros = NEW_ARRAY(&check.arena, ZeroParameters, program->methods.count);
    find_handlers(&check);
    FOR_EACH (method, &check.methods)
        if (!has_failed(frontend)) check_method(&check, method);
    complete_preparation(&check, preparation->body);
    arena_free(&check.arena);
}

static bool is_handler_constructor(const Metadata *metadata, Token member) {
    Token type = token_table(member) == TABLE_MEMBER_REF ? metadata_cell(metadata, member, MEMBER_REF_PARENT) : 0;
    return token_table(type) == TABLE_TYPE_REF && is_handler_name(metadata_text(metadata, type, TYPE_REF_NAMESPACE),
                                                                  metadata_text(metadata, type, TYPE_REF_NAME));
}

static bool makes_handler(const Assembly *assembly, Token method) {
    Arena scratch = {0};
    CilBody body = {0};
    bool does = false;
    if (!decode_body(&body, assembly, method, &scratch)) {
        FOR_EACH (step, &body.instructions)
            does |= step.op == CIL_NEW_OBJECT && is_handler_constructor(&assembly->metadata, (Token)step.operand);
    }
    arena_free(&scratch);
    return does;
}

static void keep_makers_in(Assembly *assembly) {
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_METHOD_DEF); row++) {
        Token token = token_new(TABLE_METHOD_DEF, row);
        if (!makes_handler(assembly, token)) continue;
        Definition *owner = load_definition(assembly, metadata_owner(metadata, token));
        Cursor signature = load_method_definition(owner, token)->signature;
        if ((owner->type->flags & TYPE_IS_OPEN) || (cursor_u8(&signature) & SIGNATURE_GENERIC)) continue;
        PUSH(assembly->frontend->arena, &assembly->frontend->program->kept,
             resolve_method(assembly, token, (Scope){0}));
    }
}

void keep_handler_makers(Frontend *frontend) {
    Program *program = frontend->program;
    if (!program_target(program).is_privileged) return;
    uint32_t kept_count = program->kept.count;
    Assembly *metal = NULL;
    // The list grows by what each assembly refers to.
    FOR_EACH (assembly, &frontend->assemblies->open) {
        const Metadata *metadata = &assembly->metadata;
        for (uint32_t row = 1; !assembly->is_framework && row <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF);
             row++) {
            const char *name = metadata_text(metadata, token_new(TABLE_ASSEMBLY_REF, row), ASSEMBLY_REF_NAME);
            Assembly *referred = assembly_find_for(assembly, name);
            if (!referred || strcmp(name, METAL_ASSEMBLY_NAME) != 0) continue;
            metal = referred;
            keep_makers_in(assembly);
        }
    }
    if (program->kept.count == kept_count) return;
    // This leads to what calls the handlers.
    Definition *handlers = load_definition(metal, assembly_type_token(metal, 0, METAL_ASSEMBLY_NAME, "Handlers"));
    PUSH(frontend->arena, &program->kept, resolve_method(metal, methods_named(handlers, "Set")->token, (Scope){0}));
    frontend->options.late_share = NOTHING_LATE;
}

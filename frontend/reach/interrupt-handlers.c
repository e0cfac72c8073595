// A handler is whatever an InterruptHandler delegate is made for. Code that can only end in a throw may allocate,
// because the runtime panics there. Static constructors may too, because they are run before any handler is.
#include "frontend/reach/interrupt-handlers.h"

#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/read/cil.h"
#include "frontend/read/metal-assembly.h"
#include "frontend/read/type-index.h"

typedef struct Check {
    Frontend *frontend;
    Arena arena;
    MethodList methods;   // Every method that a handler can run.
    Method **callers;     // By a method's id: its first caller. A handler is its own caller.
    TypeList initialized; // The types whose static constructors those methods need.
    bool stores_references;
} Check;

static bool is_metal_type(const Type *type, const char *name) {
    return type && type->name_space && !strcmp(type->name_space, METAL_ASSEMBLY_NAME) && !strcmp(type->name, name);
}

static void visit(Check *check, Method *method, Method *caller) {
    if (check->callers[method->id]) return;
    check->callers[method->id] = caller ? caller : method;
    PUSH(&check->arena, &check->methods, method);
}

static void visit_targets(Check *check, const Method *method, Method *caller) {
    FOR_EACH (target, &method->selector->targets) visit(check, target.method, caller);
}

static void visit_code(Check *check, const Function *function, const Location *code) {
    if (code->kind == LOCATION_FUNCTION) visit(check, code->method, NULL);
    FOR_EACH (block, &function->blocks)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op == OP_VIRTUAL_FUNCTION && instruction->destination == code)
                visit_targets(check, instruction->method, NULL);
}

static void find_handlers_in(Check *check, const Function *function) {
    FOR_EACH (block, &function->blocks) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Location *place = instruction->destination;
            if (instruction->op == OP_MOVE && place->kind == LOCATION_FIELD &&
                is_metal_type(place->base->type, "InterruptHandler") && !strcmp(place->field->name, "_methodPtr"))
                visit_code(check, function, instruction->sources[0]);
        }
    }
}

static void find_handlers(Check *check) {
    const Program *program = check->frontend->program;
    FOR_EACH (method, &program->reached)
        if (method->body) find_handlers_in(check, method->body);
    FOR_EACH (data, &program->data) {
        if (!data->is_reached || !is_metal_type(data->type, "InterruptHandler")) continue;
        FOR_EACH (pointer, &data->pointers)
            if (pointer.method) visit(check, pointer.method, NULL);
    }
}

// Whether each block, by id, can only end in a throw. `depth` says how many levels of helpers to look into.
static bool *find_throwing_blocks(Arena *arena, const Function *function, uint32_t depth) {
    bool *only_throws = NEW_ARRAY(arena, bool, function->block_id_limit);
    FOR_EACH (block, &function->blocks) {
        only_throws[block->id] = !block->successors.count && block->last->op != OP_RETURN;
        FOR_EACH_INSTRUCTION (instruction, block) {
            const Function *callee = depth && instruction->op == OP_CALL ? instruction->method->body : NULL;
            if (callee)
                only_throws[block->id] |= find_throwing_blocks(arena, callee, depth - 1)[callee->blocks.items[0]->id];
        }
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = function->blocks.count; i--;) {
            const Block *block = function->blocks.items[i];
            bool must_throw = block->successors.count && !only_throws[block->id];
            FOR_EACH (successor, &block->successors) must_throw &= only_throws[successor->id];
            only_throws[block->id] |= must_throw;
            has_changed |= must_throw;
        }
    }
    return only_throws;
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
    report_error(diagnostics, "%s: an interrupt handler must not allocate, but this one %s%s",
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

static void check_instruction(Check *check, Method *method, const Instruction *instruction) {
    check->stores_references |= may_move_reference(instruction);
    switch (instruction->op) {
    case OP_NEW:
    case OP_NEW_VECTOR: refuse(check, method, "can make a new ", type_name(&check->arena, instruction->type)); break;
    case OP_CALL_INDIRECT: refuse(check, method, "calls a delegate or a function pointer, which could", ""); break;
    case OP_CALL_VIRTUAL: visit_targets(check, instruction->method, method); break;
    case OP_CALL: visit(check, instruction->method, method); break;
    case OP_CHECK_INIT:
        if (instruction->type->startup->initializer) PUSH(&check->arena, &check->initialized, instruction->type);
        break;
    default: break;
    }
}

// A function of the runtime allocates if it returns an object. The others that an interrupt must not enter a second
// time are known by a word in their names.
static void check_native(Check *check, const Method *method) {
    static const char *const words[] = {"collect", "finalizer", "_new_handle", "_free_handle",
                                        "_pages",  "alloc",     "Alloc",       "Free"};
    if (method->result->storage == STORAGE_REF) refuse(check, method, "can make a new object", "");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(method->native_symbol, words[i]))
            refuse(check, method, "uses the collector or the pages of memory", "");
}

static void check_method(Check *check, Method *method) {
    enum { HELPER_DEPTH = 2 };
    if (method->native_symbol) check_native(check, method);
    if (method->flags & METHOD_IS_LATE) refuse(check, method, "needs the late compiler, which does", "");
    if (!method->body) return;
    Arena scratch = {0};
    const bool *only_throws = find_throwing_blocks(&scratch, method->body, HELPER_DEPTH);
    FOR_EACH (block, &method->body->blocks) {
        if (only_throws[block->id]) continue;
        FOR_EACH_INSTRUCTION (instruction, block) check_instruction(check, method, instruction);
    }
    arena_free(&scratch);
}

// Makes Interrupts.PrepareHandlers run the static constructors that handlers need, and return whether any handler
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
        if (is_metal_type(method->owner, "Interrupts") && !strcmp(method->name, "PrepareHandlers"))
            preparation = method;
    if (!preparation || has_failed(frontend)) return;
    Check check = {.frontend = frontend};
    check.callers = NEW_ARRAY(&check.arena, Method *, program->methods.count);
    find_handlers(&check);
    FOR_EACH (method, &check.methods)
        if (!has_failed(frontend)) check_method(&check, method);
    complete_preparation(&check, preparation->body);
    arena_free(&check.arena);
}

static bool is_handler_constructor(const Metadata *metadata, Token member) {
    Token type = token_table(member) == TABLE_MEMBER_REF ? metadata_cell(metadata, member, MEMBER_REF_PARENT) : 0;
    return token_table(type) == TABLE_TYPE_REF &&
           !strcmp(metadata_text(metadata, type, TYPE_REF_NAME), "InterruptHandler") &&
           !strcmp(metadata_text(metadata, type, TYPE_REF_NAMESPACE), METAL_ASSEMBLY_NAME);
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
    Definition *interrupts = load_definition(metal, assembly_type_token(metal, 0, METAL_ASSEMBLY_NAME, "Interrupts"));
    PUSH(frontend->arena, &program->kept,
         resolve_method(metal, methods_named(interrupts, "SetHandler")->token, (Scope){0}));
    frontend->options.late_share = NOTHING_LATE;
}

// A handler is whatever an InterruptHandler delegate is made for. Code that can only end in a throw may allocate,
// because the runtime panics there. Static constructors may too, because they are run before any handler is.
#include "frontend/reach/interrupt-handlers.h"

#include "frontend/read/metal-assembly.h"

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
    end->sources[0] = new_integer(function, STORAGE_I4, check->stores_references);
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

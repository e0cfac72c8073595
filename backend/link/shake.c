// The lists of what is kept are also the work lists, so nothing here recurses.
#include "backend/link/shake.h"

#include <string.h>

// A target that will be needed if its type turns out to be kept.
typedef struct WaitingTarget {
    Dispatch *dispatch;
    Method *method;
    struct WaitingTarget *next;
} WaitingTarget;

typedef struct Shaker {
    Arena *arena;
    const Runtime *runtime;
    Kept kept;
    Bitset methods, types, data, sections;
    Bitset selectors;        // By the id of the selector's method.
    WaitingTarget **waiting; // By type id.
} Shaker;

#define AS_SYMBOL(name, symbol) symbol,
static const char *const helper_symbols[HELPER_COUNT] = {HELPERS(AS_SYMBOL)};

const char *symbol_of_helper(Helper helper) { return helper_symbols[helper]; }

static bool is_first_visit(Bitset seen, uint32_t id) {
    if (bitset_has(seen, id)) return false;
    bitset_add(seen, id);
    return true;
}

static void keep_section(Shaker *shaker, const RuntimeSection *section) {
    if (is_first_visit(shaker->sections, section->id)) PUSH(shaker->arena, &shaker->kept.sections, section);
}

static void keep_body(Shaker *shaker, Method *method) {
    if (!method || !(method->body || (method->flags & METHOD_IS_LATE))) return;
    MethodList *list = method->body ? &shaker->kept.methods : &shaker->kept.late_methods;
    if (is_first_visit(shaker->methods, method->id)) PUSH(shaker->arena, list, method);
}

static void keep_symbol(Shaker *shaker, const char *name) {
    const RuntimeSymbol *symbol = runtime_find(shaker->runtime, name);
    if (symbol)
        keep_section(shaker, symbol->section);
    else
        keep_body(shaker, string_map_get(&shaker->kept.exports, name));
}

static void keep_method(Shaker *shaker, Method *method) {
    if (method && method->native_symbol)
        keep_symbol(shaker, method->native_symbol);
    else
        keep_body(shaker, method);
}

static void keep_data(Shaker *shaker, Data *data) {
    if (data && is_first_visit(shaker->data, data->id)) PUSH(shaker->arena, &shaker->kept.data, data);
}

static void keep_target(Shaker *shaker, Dispatch *dispatch, Target target) {
    PUSH(shaker->arena, &dispatch->targets, target);
    keep_method(shaker, target.method);
}

// The stubs allocate from descriptors, so any mention of a constructed type keeps its virtual methods.
static void keep_type(Shaker *shaker, Type *type) {
    if (!type || !is_first_visit(shaker->types, type->id)) return;
    PUSH(shaker->arena, &shaker->kept.types, type);
    for (const WaitingTarget *waiting = shaker->waiting[type->id]; waiting; waiting = waiting->next)
        keep_target(shaker, waiting->dispatch, (Target){type, waiting->method});
}

static void keep_selector(Shaker *shaker, Selector *selector) {
    if (!selector || !is_first_visit(shaker->selectors, selector->method->id)) return;
    Dispatch *dispatch = NEW(shaker->arena, Dispatch);
    dispatch->selector = selector;
    if (selector->method->owner->program->is_open) keep_type(shaker, selector_receiver(selector));
    PUSH(shaker->arena, &shaker->kept.dispatches, dispatch);
    FOR_EACH (target, &selector->targets) {
        if (bitset_has(shaker->types, target.type->id)) {
            keep_target(shaker, dispatch, target);
            continue;
        }
        WaitingTarget *waiting = NEW(shaker->arena, WaitingTarget);
        *waiting = (WaitingTarget){dispatch, target.method, shaker->waiting[target.type->id]};
        shaker->waiting[target.type->id] = waiting;
    }
}

static void scan_location(Shaker *shaker, const Location *location) {
    if (!location) return;
    switch (location->kind) {
    case LOCATION_TYPE: keep_type(shaker, location->handle); break;
    case LOCATION_FUNCTION: keep_method(shaker, location->method); break;
    case LOCATION_DATA:
    case LOCATION_STATIC: keep_data(shaker, location->data); break;
    default: break;
    }
}

static void scan_operand(Shaker *shaker, const Location *operand) {
    if (!operand) return;
    scan_location(shaker, operand);
    scan_location(shaker, operand->base);
    scan_location(shaker, operand->index);
}

static void scan_instruction(Shaker *shaker, const Instruction *instruction) {
    scan_operand(shaker, instruction->destination);
    for (uint32_t i = 0; i < instruction->source_count; i++) scan_operand(shaker, instruction->sources[i]);
    switch (instruction->op) {
    case OP_CALL: keep_method(shaker, instruction->method); break;
    case OP_CALL_VIRTUAL:
    case OP_VIRTUAL_FUNCTION: keep_selector(shaker, instruction->method->selector); break;
    case OP_CHECK_INIT: keep_data(shaker, instruction->type->startup->initializer); break;
    default: keep_type(shaker, instruction->type); break;
    }
    if (instruction->op == OP_IS_INSTANCE || instruction->op == OP_CHECK_CAST)
        bitset_add(shaker->kept.tested_types, instruction->type->id);
}

static void scan_function(Shaker *shaker, const Function *function) {
    const Handler *scanned = NULL;
    FOR_EACH (block, &function->blocks) {
        for (const Handler *handler = block->handler; handler && handler != scanned; handler = handler->outer) {
            keep_type(shaker, handler->caught);
            keep_method(shaker, handler->filter);
        }
        scanned = block->handler;
        FOR_EACH_INSTRUCTION (instruction, block) scan_instruction(shaker, instruction);
    }
}

static void scan_type(Shaker *shaker, const Type *type) {
    keep_type(shaker, type->base);
    keep_type(shaker, type->element);
    keep_type(shaker, type->enclosing);
    keep_type(shaker, type->definition);
    FOR_EACH (argument, &type->arguments) keep_type(shaker, argument);
}

static void scan_data(Shaker *shaker, const Data *data) {
    FOR_EACH (pointer, &data->pointers) {
        keep_data(shaker, pointer.data);
        keep_type(shaker, pointer.type);
        keep_method(shaker, pointer.method);
    }
}

static void scan_section(Shaker *shaker, const RuntimeSection *section) {
    if (section->frames) keep_section(shaker, section->frames);
    FOR_EACH (relocation, &section->relocations) {
        if (relocation.symbol->section)
            keep_section(shaker, relocation.symbol->section);
        else if (!relocation.symbol->import && !relocation.symbol->is_absolute && !relocation.symbol->fault)
            keep_symbol(shaker, relocation.symbol->name);
    }
}

static bool is_way_in(const Program *program, const char *symbol) {
    if (!program->has_linked_code && !strcmp(symbol, "pencil_start_linked_code")) return true;
    return !strcmp(symbol, EXECUTABLE_ENTRY_SYMBOL) || !strcmp(symbol, STATIC_ENTRY_SYMBOL) ||
           !strcmp(symbol, LIBRARY_ENTRY_SYMBOL) || !strcmp(symbol, "linux_main_with_glibc");
}

static void keep_for_late_code(Shaker *shaker, const Program *program) {
    StringList *names = &shaker->kept.late_symbols;
    for (uint32_t i = 0; i < shaker->runtime->own_symbol_count; i++) {
        const RuntimeSymbol *symbol = &shaker->runtime->symbols[i];
        if (symbol->is_function && runtime_find(shaker->runtime, symbol->name) == symbol &&
            !is_way_in(program, symbol->name) && !symbol->section->lack)
            PUSH(shaker->arena, names, symbol->name);
    }
    FOR_EACH (method, &program->exports) PUSH(shaker->arena, names, method->export_symbol);
    FOR_EACH (name, &program->linked_symbols) PUSH(shaker->arena, names, name);
    FOR_EACH (name, names) keep_symbol(shaker, name);
    keep_symbol(shaker, LATE_RUNTIME_SYMBOL);
    keep_data(shaker, program->cargo);
    FOR_EACH (field, &program->statics)
        if (is_prebuilt_static(field)) keep_data(shaker, field->data);
}

Kept shake_program(Arena *arena, const Program *program, const Runtime *runtime) {
    Shaker shaker = {
        .arena = arena,
        .runtime = runtime,
        .kept.tested_types = bitset_new(arena, program->types.count),
        .methods = bitset_new(arena, program->methods.count),
        .types = bitset_new(arena, program->types.count),
        .data = bitset_new(arena, program->data.count),
        .sections = bitset_new(arena, runtime->section_count),
        .selectors = bitset_new(arena, program->methods.count),
        .waiting = NEW_ARRAY(arena, WaitingTarget *, program->types.count),
    };
    Kept *kept = &shaker.kept;
    FOR_EACH (method, &program->exports) string_map_put(arena, &kept->exports, method->export_symbol, method);

    keep_symbol(&shaker, entry_symbol(program));
    for (Helper helper = 0; helper < HELPER_COUNT; helper++) keep_symbol(&shaker, symbol_of_helper(helper));
    FOR_EACH (method, &program->kept) keep_body(&shaker, method);
    if (program->is_open) keep_for_late_code(&shaker, program);
    keep_type(&shaker, program->runtime_type);
    keep_type(&shaker, program->array_class);
    FOR_EACH (type, &program->types)
        if (type->use->is_kept) keep_type(&shaker, type);

    for (uint32_t sections = 0, methods = 0, data = 0, types = 0;;) {
        if (sections < kept->sections.count)
            scan_section(&shaker, kept->sections.items[sections++]);
        else if (methods < kept->methods.count)
            scan_function(&shaker, kept->methods.items[methods++]->body);
        else if (data < kept->data.count)
            scan_data(&shaker, kept->data.items[data++]);
        else if (types < kept->types.count)
            scan_type(&shaker, kept->types.items[types++]);
        else
            return *kept;
    }
}

// The sandbox's interpreter. It never unwinds: an exception, caught or not, makes it give up.
#include <string.h>

#include "ir/evaluate.h"
#include "ir/vector-evaluate.h"
#include "opt/common/edit.h"
#include "opt/preinit/sandbox-vectors.h"

enum {
    DEEPEST_CALL = 200,
    DEEPEST_TYPE_ARGUMENT = 6, // Endless generic recursion is for reachability to cut.
    MOST_ARGUMENTS = 32,
    STEPS_TO_IMPORT = 500,
};

// Frames are used again, but only for the same method. So an address that outlives its frame still names a chunk.
typedef struct Frame {
    Sandbox *sandbox;
    Word *variables;
    Word *incoming; // The values that phis are about to take, by variable.
    Word *slots;
    struct Frame *next_idle;
} Frame;

static void call(Sandbox *sandbox, Method *method, const Word *arguments, uint32_t count, Word *results);

static Word number(int64_t bits) { return (Word){bits, NULL}; }

static Word refuse_address(Sandbox *sandbox) {
    give_up(sandbox, "it turns an address into a number, as an identity hash code does");
    return number(0);
}

static Word constant_value(const Frame *frame, const Location *value) {
    switch (value->kind) {
    case LOCATION_TYPE: return address_of_descriptor(frame->sandbox, value->handle);
    case LOCATION_FUNCTION: return address_of_code(frame->sandbox, value->method);
    case LOCATION_DATA: return pointer_to_data(frame->sandbox, value->data, value->offset);
    default: return (Word){value->offset, frame->slots[value->slot->id].target};
    }
}

static inline Word value_of(const Frame *frame, const Location *value) {
    if (location_is_variable(value)) return frame->variables[value->id];
    return value->kind <= LOCATION_FLOAT ? number(value->integer) : constant_value(frame, value);
}

static Word address_of(const Frame *frame, const Location *memory) {
    Word address = memory->kind == LOCATION_SLOT     ? frame->slots[memory->slot->id]
                   : memory->kind == LOCATION_STATIC ? pointer_to_data(frame->sandbox, memory->data, 0)
                                                     : value_of(frame, memory->base);
    uint64_t offset = (uint64_t)address.bits + (uint64_t)memory->offset;
    if (memory->index) {
        Word index = value_of(frame, memory->index);
        if (index.target && (address.target || memory->scale != 1)) return refuse_address(frame->sandbox);
        if (index.target) address.target = index.target;
        offset += (uint64_t)index.bits * memory->scale;
    }
    return (Word){(int64_t)offset, address.target};
}

static inline Word read(const Frame *frame, const Location *source) {
    if (location_is_value(source)) return value_of(frame, source);
    Word address = address_of(frame, source);
    if (storage_is_vector(source->storage)) return load_vector(frame->sandbox, address, source->storage);
    return location_is_memory(source) ? load_word(frame->sandbox, address, source->storage) : address;
}

static inline void assign(const Frame *frame, const Location *destination, Word value) {
    if (location_is_variable(destination))
        frame->variables[destination->id] = value;
    else if (storage_is_vector(destination->storage))
        store_vector(frame->sandbox, address_of(frame, destination), destination->storage, value);
    else
        store_word(frame->sandbox, address_of(frame, destination), destination->storage, value);
}

// Whether the address is sure to differ, at run time, from every address in another chunk. The end of one chunk may be
// the start of another, and two native methods may be one function.
static bool is_unique(Word address) {
    if (!address.target) return address.bits == 0;
    if (address.target->kind == CHUNK_CODE) return !address.bits && !address.target->method->native_symbol;
    return (uint64_t)address.bits < address.target->size;
}

static bool holds(const Frame *frame, const Instruction *test) {
    Word a = read(frame, test->sources[0]);
    Word b = read(frame, test->sources[1]);
    Condition condition = test->condition;
    if (!a.target && !b.target)
        return evaluate_condition(condition, storage_widened(test->sources[0]->storage), a.bits, b.bits);
    // Addresses in one chunk compare as if it started here. Any start will do at which a negative offset stays
    // positive.
    const uint64_t start = (uint64_t)1 << 46;
    bool is_equality = condition == CONDITION_EQ || condition == CONDITION_NE;
    bool has_null = (!a.target && !a.bits) || (!b.target && !b.bits);
    bool is_near = (uint64_t)a.bits + INT32_MAX <= UINT32_MAX && (uint64_t)b.bits + INT32_MAX <= UINT32_MAX;
    if (is_near && (a.target == b.target || has_null)) {
        return evaluate_condition(condition, STORAGE_I8, a.target ? (int64_t)start + a.bits : 0,
                                  b.target ? (int64_t)start + b.bits : 0);
    }
    if (!is_equality || !is_unique(a) || !is_unique(b)) refuse_address(frame->sandbox);
    return condition == CONDITION_NE;
}

static Word compute_address(Sandbox *sandbox, Opcode op, Word a, Word b) {
    if (op == OP_ADD && (!a.target || !b.target))
        return (Word){(int64_t)((uint64_t)a.bits + (uint64_t)b.bits), a.target ? a.target : b.target};
    if (op == OP_SUB && (!b.target || a.target == b.target))
        return (Word){(int64_t)((uint64_t)a.bits - (uint64_t)b.bits), b.target ? NULL : a.target};
    return refuse_address(sandbox);
}

static void compute(const Frame *frame, const Instruction *instruction) {
    Word sources[3] = {{0}};
    const Location *destination = instruction->destination;
    if (!destination || !instruction->source_count || instruction->source_count > COUNT_OF(sources)) {
        give_up(frame->sandbox, "it needs the instruction %s", opcode_name(instruction->op));
        return;
    }
    for (uint32_t i = 0; i < instruction->source_count; i++) sources[i] = read(frame, instruction->sources[i]);
    Word result = {0};
    if (sources[0].target || sources[1].target || sources[2].target) {
        result = compute_address(frame->sandbox, instruction->op, sources[0], sources[1]);
    } else if (!evaluate(instruction->op, storage_widened(destination->storage),
                         storage_widened(instruction->sources[0]->storage),
                         (int64_t[]){sources[0].bits, sources[1].bits, sources[2].bits}, &result.bits)) {
        if (opcode_effects(instruction->op) & (MAY_THROW | IS_GUARDED))
            give_up(frame->sandbox, "it throws an exception");
        give_up(frame->sandbox, "it needs the instruction %s", opcode_name(instruction->op));
    }
    assign(frame, destination, result);
}

static void run_on_vectors(const Frame *frame, const Instruction *instruction) {
    Word sources[MOST_VECTOR_SOURCES];
    for (uint32_t i = 0; i < instruction->source_count; i++) sources[i] = read(frame, instruction->sources[i]);
    Word result = compute_vector(frame->sandbox, instruction, sources);
    if (instruction->destination) assign(frame, instruction->destination, result);
}

static bool is_null(Word value) { return !value.target && !value.bits; }

static bool is_instance(Sandbox *sandbox, Word object, Type *wanted) {
    Type *type = is_null(object) ? NULL : type_of_object(sandbox, object);
    return type && type_is_assignable(type, wanted->flags & TYPE_IS_NULLABLE ? wanted->element : wanted);
}

static bool passes(const Frame *frame, const Instruction *check) {
    Sandbox *sandbox = frame->sandbox;
    Word a = read(frame, check->sources[0]);
    Word b = check->source_count > 1 ? read(frame, check->sources[1]) : number(0);
    const Type *type = NULL;
    switch (check->op) {
    case OP_CHECK_NULL: return a.target != NULL;
    case OP_CHECK_BOUNDS: return !a.target && !b.target && (uint64_t)a.bits < (uint64_t)b.bits;
    case OP_CHECK_OVERFLOW: return holds(frame, check);
    case OP_CHECK_DIVISOR: return a.bits != 0;
    case OP_CHECK_QUOTIENT:
        return b.bits != -1 || a.bits != (check->sources[0]->storage == STORAGE_I4 ? INT32_MIN : INT64_MIN);
    case OP_CHECK_CAST: return is_null(a) || is_instance(sandbox, a, check->type);
    case OP_CHECK_UNBOX: type = type_of_object(sandbox, a); return type && type_unboxes_as(type, check->type);
    default:
        type = type_of_object(sandbox, a);
        return type && type_is_array(type) && (is_null(b) || is_instance(sandbox, b, type->element));
    }
}

static void require_initialized(Sandbox *sandbox, Type *type) {
    if (type == sandbox->type || type->startup->initialization == INITIALIZATION_DONE) return;
    for (const Sandbox *outer = sandbox->outer; outer; outer = outer->outer) {
        if (outer->type != type) continue;
        give_up(sandbox, "it and the static constructor of %s need each other", type_name(&sandbox->arena, type));
        return;
    }
    sandbox->decide(type, sandbox);
    if (type->startup->initialization != INITIALIZATION_DONE)
        give_up(sandbox, "it needs the static constructor of %s, which runs at run time",
                type_name(&sandbox->arena, type));
}

static void run_atomic(const Frame *frame, const Instruction *atomic) {
    Sandbox *sandbox = frame->sandbox;
    Word address = read(frame, atomic->sources[0]);
    Word value = read(frame, atomic->sources[1]);
    Word old = load_word(sandbox, address, atomic->access);
    if (atomic->op == OP_EXCHANGE_ADD) value = compute_address(sandbox, OP_ADD, old, value);
    if (atomic->op == OP_COMPARE_EXCHANGE) {
        Word expected = read(frame, atomic->sources[2]);
        if (old.target != expected.target || old.bits != evaluate_stored(atomic->access, expected.bits)) value = old;
    }
    store_word(sandbox, address, atomic->access, value);
    if (atomic->destination) assign(frame, atomic->destination, old);
}

static Method *virtual_target(Sandbox *sandbox, Word object, Method *method) {
    Type *type = type_of_object(sandbox, object);
    if (!type) return NULL;
    const Loader *loader = &sandbox->program->loader;
    Method *found = loader->resolve_virtual ? loader->resolve_virtual(loader->context, type, method) : NULL;
    if (!loader->resolve_virtual && method->selector) {
        FOR_EACH (target, &method->selector->targets)
            if (target.type == type) found = target.method;
    }
    if (!found) give_up(sandbox, "it throws an exception");
    return found;
}

static void run_call(const Frame *frame, const Instruction *instruction) {
    Sandbox *sandbox = frame->sandbox;
    Word arguments[MOST_ARGUMENTS] = {{0}};
    uint32_t count = instruction->source_count;
    if (count > MOST_ARGUMENTS) {
        give_up(sandbox, "it makes a call with too many arguments");
        return;
    }
    for (uint32_t i = 0; i < count; i++) arguments[i] = read(frame, instruction->sources[i]);
    Method *callee = instruction->method;
    if (instruction->op == OP_CALL_VIRTUAL) callee = virtual_target(sandbox, arguments[0], callee);
    if (instruction->op == OP_CALL_INDIRECT) {
        Word code = arguments[--count];
        callee = code.target && !code.bits ? code.target->method : NULL;
    }
    if (!callee) give_up(sandbox, "it calls an address that is no method");
    if (sandbox->obstacle) return;
    Word results[MOST_RESULTS] = {{0}};
    call(sandbox, callee, arguments, count, results);
    for (uint32_t i = 0; i < instruction_result_count(instruction); i++)
        assign(frame, instruction_result(instruction, i), results[i]);
}

static void run_move(const Frame *frame, const Instruction *move) {
    const Location *destination = move->destination;
    if (destination->storage != STORAGE_STRUCT) {
        assign(frame, destination, read(frame, move->sources[0]));
        return;
    }
    Word to = address_of(frame, destination);
    copy_block(frame->sandbox, to, address_of(frame, move->sources[0]), location_size(destination));
}

// For the instructions that allocate, or that ask about an object's type.
static Word run_on_objects(const Frame *frame, const Instruction *instruction) {
    Sandbox *sandbox = frame->sandbox;
    Word source = instruction->source_count ? read(frame, instruction->sources[0]) : number(0);
    if (instruction->op == OP_IS_INSTANCE) return number(is_instance(sandbox, source, instruction->type));
    if (instruction->op == OP_TYPE_OF) {
        Type *type = type_of_object(sandbox, source);
        return type ? address_of_descriptor(sandbox, type) : number(0);
    }
    if (instruction->op == OP_VIRTUAL_FUNCTION) {
        Method *target = virtual_target(sandbox, source, instruction->method);
        return target ? address_of_code(sandbox, target) : number(0);
    }
    if (source.target) return refuse_address(sandbox);
    return instruction->op == OP_STACK_ALLOCATE ? allocate_frame_chunk(sandbox, (uint64_t)source.bits)
                                                : allocate_object(sandbox, instruction->type, source.bits);
}

static void execute(const Frame *frame, const Instruction *instruction) {
    Sandbox *sandbox = frame->sandbox;
    const Location *destination = instruction->destination;
    switch (instruction->op) {
    case OP_NOP:
    case OP_KEEP_ALIVE:
    case OP_FENCE:
    case OP_ORDER: break;
    case OP_PHI: assign(frame, destination, frame->incoming[destination->id]); break;
    case OP_MOVE: run_move(frame, instruction); break;
    case OP_CLEAR: fill_block(sandbox, address_of(frame, destination), 0, location_size(destination)); break;
    case OP_COMPARE: assign(frame, destination, number(holds(frame, instruction))); break;
    case OP_SELECT:
        assign(frame, destination, read(frame, instruction->sources[holds(frame, instruction) ? 2 : 3]));
        break;
    case OP_CHECK_NULL:
    case OP_CHECK_BOUNDS:
    case OP_CHECK_OVERFLOW:
    case OP_CHECK_DIVISOR:
    case OP_CHECK_QUOTIENT:
    case OP_CHECK_CAST:
    case OP_CHECK_UNBOX:
    case OP_CHECK_STORE:
        if (!passes(frame, instruction)) give_up(sandbox, "it throws an exception");
        break;
    case OP_CHECK_INIT: require_initialized(sandbox, instruction->type); break;
    case OP_IS_INSTANCE:
    case OP_TYPE_OF:
    case OP_VIRTUAL_FUNCTION:
    case OP_NEW:
    case OP_NEW_VECTOR:
    case OP_STACK_ALLOCATE: assign(frame, destination, run_on_objects(frame, instruction)); break;
    case OP_THREAD_STATE: give_up(sandbox, "it uses the state of its thread"); break;
    case OP_EXCHANGE:
    case OP_EXCHANGE_ADD:
    case OP_COMPARE_EXCHANGE: run_atomic(frame, instruction); break;
    case OP_CALL:
    case OP_CALL_VIRTUAL:
    case OP_CALL_INDIRECT: run_call(frame, instruction); break;
    default: (opcode_is_on_vectors(instruction->op) ? run_on_vectors : compute)(frame, instruction);
    }
}

// Runs the instruction that ends a block, and returns the next block. Null after a return.
static const Block *leave(const Frame *frame, const Instruction *end, Word *results) {
    const BlockList *successors = &end->block->successors;
    switch (end->op) {
    case OP_JUMP: return successors->items[0];
    case OP_BRANCH: return successors->items[!holds(frame, end)];
    case OP_SWITCH: {
        uint32_t choice = (uint32_t)read(frame, end->sources[0]).bits;
        return successors->items[choice < successors->count - 1 ? choice + 1 : 0];
    }
    case OP_RETURN:
        for (uint32_t i = 0; i < end->source_count; i++) results[i] = read(frame, end->sources[i]);
        return NULL;
    default: give_up(frame->sandbox, "it throws an exception"); return NULL;
    }
}

static void run_blocks(const Frame *frame, const Block *block, Word *results) {
    Sandbox *sandbox = frame->sandbox;
    while (block && !sandbox->obstacle) {
        uint64_t count = 1;
        for (const Instruction *next = block->first; next != block->last; next = next->next, count++) {
            execute(frame, next);
            if (sandbox->obstacle) return;
        }
        const Block *successor = leave(frame, block->last, results);
        for (Instruction *phi = successor ? successor->first : NULL; phi && phi->op == OP_PHI; phi = phi->next) {
            frame->incoming[phi->destination->id] = value_of(frame, *phi_source(phi, block));
            count += phi->source_count / 8;
        }
        spend_steps(sandbox, count);
        block = successor;
    }
}

static bool is_too_generic(const Method *method) {
    FOR_EACH (argument, &method->arguments)
        if (argument->depth > DEEPEST_TYPE_ARGUMENT) return true;
    return method->owner && method->owner->depth > DEEPEST_TYPE_ARGUMENT;
}

static const Function *body_of(Sandbox *sandbox, Method *method) {
    const Loader *loader = &sandbox->program->loader;
    if (!method->body && loader->load_body && !is_too_generic(method)) loader->load_body(loader->context, method);
    if (!method->body) give_up(sandbox, "it calls %s", method_name(&sandbox->arena, method));
    return method->body;
}

static Frame *enter_frame(Sandbox *sandbox, const Function *function) {
    Frame *frame = map_get(&sandbox->idle_frames, function->method->id);
    if (frame) {
        map_put(&sandbox->arena, &sandbox->idle_frames, function->method->id, frame->next_idle);
        FOR_EACH (slot, &function->slots) fill_block(sandbox, frame->slots[slot->id], 0, slot->size);
        return frame;
    }
    // An import is charged even if the body was there already, so that the outcome does not depend on what ran before.
    spend_steps(sandbox, STEPS_TO_IMPORT + function->variable_count);
    frame = NEW(&sandbox->arena, Frame);
    *frame = (Frame){.sandbox = sandbox,
                     .variables = NEW_ARRAY(&sandbox->arena, Word, function->variable_count),
                     .incoming = NEW_ARRAY(&sandbox->arena, Word, function->variable_count),
                     .slots = NEW_ARRAY(&sandbox->arena, Word, function->slots.count)};
    FOR_EACH (slot, &function->slots) frame->slots[slot->id] = allocate_frame_chunk(sandbox, slot->size);
    return frame;
}

static void call(Sandbox *sandbox, Method *method, const Word *arguments, uint32_t count, Word *results) {
    if (method->native_symbol) {
        results[0] = call_native(sandbox, method, arguments, count);
        return;
    }
    if (sandbox->depth >= DEEPEST_CALL) give_up(sandbox, "its calls nest too deeply");
    const Function *function = sandbox->obstacle ? NULL : body_of(sandbox, method);
    if (!function) return;
    if (function->parameters.count != count) {
        give_up(sandbox, "it calls %s with the wrong arguments", method_name(&sandbox->arena, method));
        return;
    }
    Frame *frame = enter_frame(sandbox, function);
    FOR_EACH (parameter, &function->parameters) frame->variables[parameter->id] = arguments[parameter_index];
    sandbox->depth++;
    run_blocks(frame, function->blocks.items[0], results);
    sandbox->depth--;
    frame->next_idle = map_get(&sandbox->idle_frames, method->id);
    map_put(&sandbox->arena, &sandbox->idle_frames, method->id, frame);
}

void sandbox_run(Sandbox *sandbox, Method *method) {
    Word results[MOST_RESULTS];
    call(sandbox, method, (Word[MOST_ARGUMENTS]){{0}}, 0, results);
}

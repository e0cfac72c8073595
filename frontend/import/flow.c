#include "frontend/import/flow.h"

#include "frontend/import/calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

// Each finally that lies inside another doubles the code.
enum { MOST_CONTEXTS = 100000 };

// Where the normal copy of a finally goes on to.
typedef struct Exit {
    uint32_t target;
    Block *block;
} Exit;

// What a clause has become in the context that holds it.
typedef struct Guard {
    Handler *handler;
    Location *exception;
    Context *normal_copy;
} Guard;

struct Context {
    Context *outer;
    const Clause *clause; // Null for the body itself.
    Map entries, guards;
    Location *exception, *token; // Of a cleanup copy.
    Location *selector;          // Of a normal copy.
    Block *end;
    VECTOR(Exit) exits;
};

static const CilInstruction *instruction_at(const Flow *flow, uint32_t index) {
    return &flow->body->instructions.items[index];
}
static const Clause *clause_at(const Flow *flow, int32_t index) { return &flow->body->clauses.items[index]; }
static bool handles(const Clause *clause, uint32_t index) {
    return clause->handler_start <= index && index < clause->handler_end;
}
static bool protects(const Clause *clause, uint32_t index) {
    return clause->try_start <= index && index < clause->try_end;
}

static Context *new_context(Flow *flow, Context *outer, const Clause *clause) {
    Context *context = NEW(flow->builder->scratch, Context);
    *context = (Context){.outer = outer, .clause = clause};
    PUSH(flow->builder->scratch, &flow->contexts, context);
    if (flow->contexts.count > MOST_CONTEXTS) reject(flow->builder, "its finally blocks nest too deeply");
    return context;
}

static Context *context_holding(Context *context, const Clause *clause) {
    while (context->clause && !handles(context->clause, clause->try_start)) context = context->outer;
    return context;
}

static Guard *guard_of(Flow *flow, Context *context, int32_t clause) {
    context = context_holding(context, clause_at(flow, clause));
    Guard *guard = map_get(&context->guards, (uint32_t)clause);
    if (guard) return guard;
    guard = NEW(flow->builder->scratch, Guard);
    map_put(flow->builder->scratch, &context->guards, (uint32_t)clause, guard);
    return guard;
}

// Makes the handlers of a clause and of those after it. Their entries are filled in later, by start_handler.
static Handler *handler_of(Flow *flow, Context *context, int32_t clause) {
    if (flow->filter_guard) return flow->filter_guard;
    Handler *first = NULL;
    for (Handler **link = &first; clause != NO_CLAUSE; clause = clause_at(flow, clause)->next) {
        Guard *guard = guard_of(flow, context, clause);
        bool is_new = !guard->handler;
        if (is_new) guard->handler = NEW(&flow->builder->function->arena, Handler);
        *link = guard->handler;
        if (!is_new) break;
        link = &guard->handler->outer;
        Entry entry = {.index = (uint32_t)clause, .context = context_holding(context, clause_at(flow, clause))};
        PUSH(flow->builder->scratch, &flow->pending, arena_copy(flow->builder->scratch, &entry, sizeof entry));
    }
    return first;
}

static uint64_t widening_key(uint32_t index, uint32_t depth) { return (uint64_t)index << 32 | depth; }

static Value merge_holder(Flow *flow, Value first, uint32_t index, uint32_t depth) {
    if (first.storage == STORAGE_STRUCT) return new_holder(flow->builder, first.type);
    const Storage *wider = map_get(flow->widened, widening_key(index, depth));
    return scalar_value(temporary(flow->builder, wider ? *wider : first.storage, NULL));
}

// The collector must see a reference, even where another branch brings a number in its place.
static bool is_wider(Storage storage, Storage held) {
    return (held == STORAGE_I4 && storage_is_word(storage)) || (held == STORAGE_R4 && storage == STORAGE_R8) ||
           (held == STORAGE_I8 && (storage == STORAGE_REF || storage == STORAGE_BYREF));
}

static void pass_value(Flow *flow, const Entry *entry, uint32_t depth) {
    Builder *builder = flow->builder;
    Value holder = entry->stack[depth];
    Value value = builder->stack.items[depth];
    if (holder.storage != STORAGE_STRUCT) {
        uint64_t key = widening_key(entry->index, depth);
        const Storage *wider = map_get(flow->widened, key);
        if (is_wider(value.storage, holder.storage)) {
            if (!wider || is_wider(value.storage, *wider))
                map_put(builder->scratch, flow->widened, key,
                        arena_copy(builder->scratch, &value.storage, sizeof value.storage));
            flow->must_restart = true;
        }
        EMIT(builder, OP_MOVE, holder.parts[0], coerce_scalar(builder, value, holder.storage));
        return;
    }
    value = coerce(builder, value, holder.type);
    if (holder.memory) store(builder, *holder.memory, holder.type, value);
    for (uint32_t i = 0; !holder.memory && i < part_count(holder.type); i++)
        EMIT(builder, OP_MOVE, holder.parts[i], value.parts[i]);
}

// Leaves the stack with only what can be read any number of times, at any later point.
static void settle_stack(Builder *builder) {
    for (uint32_t i = 0; i < builder->stack.count; i++) {
        Value value = make_box(builder, builder->stack.items[i]);
        builder->stack.items[i] = (Value){0};
        if (value.is_borrowed) {
            Value copy = new_holder(builder, value.type);
            store(builder, *copy.memory, value.type, value);
            value = copy;
        }
        builder->stack.items[i] = value;
    }
}

static Block *enter(Flow *flow, Context *context, uint32_t index) {
    Builder *builder = flow->builder;
    if (builder->has_ended) return NULL;
    settle_stack(builder);
    Entry *entry = map_get(&context->entries, index);
    if (!entry) {
        const CilInstruction *first = instruction_at(flow, index);
        entry = NEW(builder->scratch, Entry);
        *entry = (Entry){.block = function_add_block(builder->function, handler_of(flow, context, first->try_clause)),
                         .index = index,
                         .context = context,
                         .stack = NEW_ARRAY(builder->scratch, Value, builder->stack.count),
                         .depth = builder->stack.count,
                         .is_merge = first->entry_count > 1};
        FOR_EACH (value, &builder->stack)
            entry->stack[value_index] = entry->is_merge ? merge_holder(flow, value, index, value_index) : value;
        map_put(builder->scratch, &context->entries, index, entry);
        PUSH(builder->scratch, &flow->pending, entry);
    }
    if (entry->depth != builder->stack.count) reject(builder, "the stack has different depths where branches meet");
    for (uint32_t i = 0; entry->is_merge && !builder->has_ended && i < entry->depth; i++) pass_value(flow, entry, i);
    return entry->block;
}

// Only leave goes out of a try block. Control goes in at its start, with nothing on the stack.
static bool keeps_to_try_blocks(const Flow *flow, uint32_t target) {
    int32_t current = instruction_at(flow, flow->index)->try_clause;
    int32_t clause = instruction_at(flow, target)->try_clause;
    while (clause != current && clause != NO_CLAUSE && clause_at(flow, clause)->try_start == target &&
           !flow->builder->stack.count)
        clause = clause_at(flow, clause)->next;
    return clause == current;
}

Block *flow_target(Flow *flow, uint32_t index) {
    if (instruction_at(flow, index)->region != instruction_at(flow, flow->index)->region)
        reject(flow->builder, "control goes into or out of a handler");
    if (!keeps_to_try_blocks(flow, index)) reject(flow->builder, "control goes into or out of a try block");
    return enter(flow, flow->context, index);
}

// Catches other than of a class go through a filter in the stubs.
static void set_catch_type(Flow *flow, Handler *handler, Type *type) {
    Frontend *frontend = flow->builder->frontend;
    Type *exception = known_type(frontend, "System.Exception");
    bool can_be_wrapped = type == exception || !type_is_assignable(type, exception) ||
                          type_is_known(type, "System.Runtime.CompilerServices", "RuntimeWrappedException");
    bool unwraps = !flow->tokens.assembly->wraps_exceptions && can_be_wrapped && type != frontend->program->object_type;
    if (!unwraps && type->kind == TYPE_CLASS && !type_has_subtype_set(type)) {
        handler->caught = type;
        return;
    }
    handler->kind = HANDLER_FILTER;
    handler->filter = known_method(frontend, "Pencil.Exceptions", unwraps ? "MatchesUnwrapped" : "Matches", 2, type);
}

Method *filter_method(Frontend *frontend, Method *owner, uint32_t clause) {
    bool is_new = false;
    Method *filter = derived_method(frontend, owner, METHOD_FILTER, clause, &is_new);
    if (!is_new) return filter;
    method_source(filter)->generate = method_source(owner)->generate;
    method_source(filter)->detail = method_source(owner)->detail;
    filter->flags |= METHOD_IS_STATIC;
    filter->result = primitive_type(frontend, ELEMENT_I4);
    filter->parameters.count = 0;
    PUSH(frontend->arena, &filter->parameters, frontend->program->object_type);
    PUSH(frontend->arena, &filter->parameters, primitive_type(frontend, ELEMENT_NATIVE_INT));
    return filter;
}

static void start_handler(Flow *flow, Context *context, int32_t index) {
    Builder *builder = flow->builder;
    const Clause *clause = clause_at(flow, index);
    Guard *guard = guard_of(flow, context, index);
    Handler *handler = guard->handler;
    handler->entry = function_add_block(builder->function, handler_of(flow, context, clause->enclosing));
    start_block(builder, handler->entry);
    builder->cil_offset = instruction_at(flow, clause->handler_start)->offset;
    guard->exception = temporary(builder, STORAGE_REF, NULL);
    Instruction *catch = emit(builder, OP_CATCH, guard->exception, 0, NULL);
    Location *token = temporary(builder, STORAGE_I8, NULL);
    catch->extra_results = arena_copy(&builder->function->arena, &token, sizeof(Location *));
    catch->extra_result_count = 1;
    if (clause->kind == CLAUSE_FINALLY || clause->kind == CLAUSE_FAULT) {
        handler->kind = HANDLER_CLEANUP;
        context = new_context(flow, context, clause);
        context->exception = guard->exception;
        context->token = token;
    } else {
        if (clause->kind == CLAUSE_FILTER) {
            handler->kind = HANDLER_FILTER;
            handler->filter = filter_method(builder->frontend, flow->owner, (uint32_t)index);
            handler->shared = flow->shared;
        } else {
            Type *type = type_of_token(builder, &flow->tokens, clause->caught);
            if (!type) return;
            set_catch_type(flow, handler, type);
            if (type_source(type)->problem && type_source(type)->problem->is_fatal)
                abandon(builder, type_source(type)->problem);
        }
        push_scalar(builder, guard->exception);
        if (!flow->tokens.assembly->wraps_exceptions) call_known(builder, "Pencil.Exceptions", "Unwrap", 1, NULL);
    }
    emit_jump(builder, enter(flow, context, clause->handler_start));
}

void flow_begin(Flow *flow, uint32_t index) {
    emit_jump(flow->builder, enter(flow, new_context(flow, NULL, NULL), index));
}

bool flow_next_block(Flow *flow) {
    Builder *builder = flow->builder;
    while (flow->pending.count && !has_failed(builder->frontend)) {
        const Entry *entry = POP(&flow->pending);
        builder->stack.count = 0;
        if (!entry->block) {
            start_handler(flow, entry->context, (int32_t)entry->index);
            continue;
        }
        start_block(builder, entry->block);
        flow->context = entry->context;
        flow->index = entry->index;
        builder->cil_offset = instruction_at(flow, entry->index)->offset;
        for (uint32_t i = 0; i < entry->depth; i++) {
            Value value = entry->stack[i];
            uint32_t count = !entry->is_merge || value.memory  ? 0
                             : value.storage == STORAGE_STRUCT ? part_count(value.type)
                                                               : 1;
            for (uint32_t part = 0; part < count; part++)
                value.parts[part] = emit_copy(builder, value.parts[part], NULL);
            value.is_borrowed = value.memory && entry->is_merge;
            push(builder, value);
        }
        return true;
    }
    return false;
}

// Runs a finally on the way to `target`. Returns false if the rest of that way has been made already.
static bool run_finally(Flow *flow, int32_t index, uint32_t target) {
    Builder *builder = flow->builder;
    const Clause *clause = clause_at(flow, index);
    Guard *guard = guard_of(flow, flow->context, index);
    if (!guard->normal_copy) {
        guard->normal_copy = new_context(flow, context_holding(flow->context, clause), clause);
        guard->normal_copy->selector = temporary(builder, STORAGE_I4, NULL);
        guard->normal_copy->end = function_add_block(builder->function, NULL);
    }
    Context *copy = guard->normal_copy;
    uint32_t exit = 0;
    while (exit < copy->exits.count && copy->exits.items[exit].target != target) exit++;
    EMIT(builder, OP_MOVE, copy->selector, integer(builder, STORAGE_I4, exit));
    emit_jump(builder, enter(flow, copy, clause->handler_start));
    if (exit < copy->exits.count) return false;
    PUSH(builder->scratch, &copy->exits, (Exit){target, function_add_block(builder->function, NULL)});
    start_block(builder, LAST(&copy->exits).block);
    return true;
}

// A leave may go out of catches, but not out of a finally or a filter, nor into any handler.
static bool can_leave(const Flow *flow, uint32_t target) {
    if (flow->filter_guard || (flow->context->clause && !handles(flow->context->clause, target))) return false;
    uint32_t region = instruction_at(flow, target)->region;
    if (!region || region == instruction_at(flow, flow->index)->region) return true;
    FOR_EACH (clause, &flow->body->clauses)
        if (clause.handler_start == region && handles(&clause, flow->index)) return true;
    return false;
}

void import_leave(Flow *flow, uint32_t index) {
    Builder *builder = flow->builder;
    if (!can_leave(flow, index)) {
        reject(builder, "leave goes into a handler, or out of a finally or a filter");
        return;
    }
    builder->stack.count = 0;
    int32_t clause = instruction_at(flow, flow->index)->try_clause;
    for (; clause != NO_CLAUSE && !protects(clause_at(flow, clause), index); clause = clause_at(flow, clause)->next)
        if (clause_at(flow, clause)->kind == CLAUSE_FINALLY && !run_finally(flow, clause, index)) return;
    emit_jump(builder, enter(flow, flow->context, index));
}

void import_end_finally(Flow *flow) {
    Builder *builder = flow->builder;
    const Context *context = flow->context;
    builder->stack.count = 0;
    if (!context->clause)
        reject(builder, "endfinally is outside a finally");
    else if (context->end)
        emit_jump(builder, context->end);
    else
        EMIT(builder, OP_RESUME, NULL, context->exception, context->token);
}

void import_rethrow(Flow *flow) {
    FOR_EACH (clause, &flow->body->clauses) {
        if (clause.kind > CLAUSE_FILTER || !handles(&clause, flow->index) || flow->filter_guard) continue;
        Location *exception = guard_of(flow, flow->context, (int32_t)clause_index)->exception;
        if (!exception) break;
        EMIT(flow->builder, OP_RETHROW, NULL, exception);
        return;
    }
    reject(flow->builder, "rethrow is outside a catch");
}

void flow_end(Flow *flow) {
    Builder *builder = flow->builder;
    builder->stack.count = 0;
    FOR_EACH (context, &flow->contexts) {
        if (!context->end || !context->exits.count) continue;
        start_block(builder, context->end);
        builder->cil_offset = instruction_at(flow, context->clause->handler_end - 1)->offset;
        if (context->exits.count == 1) {
            emit_jump(builder, context->exits.items[0].block);
            continue;
        }
        // The last exit serves as the default.
        EMIT(builder, OP_SWITCH, NULL, context->selector);
        PUSH(&builder->function->arena, &context->end->successors, LAST(&context->exits).block);
        for (uint32_t i = 0; i + 1 < context->exits.count; i++)
            PUSH(&builder->function->arena, &context->end->successors, context->exits.items[i].block);
    }
}

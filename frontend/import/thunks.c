#include "frontend/import/thunks.h"

#include "frontend/import/calls.h"
#include "frontend/import/importer.h"
#include "frontend/import/objects.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

static void push_arguments(Builder *builder, const Value *arguments, uint32_t first, bool are_kept) {
    for (uint32_t i = first; i < builder->method->parameters.count; i++) {
        Value argument = arguments[i];
        argument.is_borrowed = are_kept && argument.memory;
        push(builder, argument);
    }
}

static void build_multicast(Builder *builder, const Value *arguments, Method *invoke) {
    Location *index = temporary(builder, STORAGE_I4, NULL);
    Location *next = temporary(builder, STORAGE_REF, NULL);
    Block *loop = new_block(builder);
    Block *done = new_block(builder);
    EMIT(builder, OP_MOVE, index, integer(builder, STORAGE_I4, 0));
    for (int round = 0; round < 2; round++) {
        if (round) {
            push_scalar(builder, emit_copy(builder, next, NULL));
            push_arguments(builder, arguments, 1, true);
            import_call(builder, invoke, CALL_PLAIN);
            EMIT(builder, OP_ADD, index, index, integer(builder, STORAGE_I4, 1));
        }
        push(builder, arguments[0]);
        push_scalar(builder, emit_copy(builder, index, NULL));
        call_known(builder, "Pencil.Delegates", "InvocationAt", 2, NULL);
        EMIT(builder, OP_MOVE, next, pop_scalar(builder, STORAGE_REF));
        // The list is never empty, and the result is that of its last delegate.
        if (round)
            emit_branch(builder, CONDITION_NE, next, integer(builder, STORAGE_REF, 0), loop, done);
        else
            emit_jump(builder, loop);
        start_block(builder, round ? done : loop);
    }
}

static void build_no_target(Builder *builder, bool is_ambiguous) {
    push_scalar(builder, integer(builder, STORAGE_I4, is_ambiguous));
    call_known(builder, "Pencil.Dispatch", "ThrowNoTarget", 1, NULL);
    emit(builder, OP_UNREACHABLE, NULL, 0, NULL);
}

// A chain of tail calls may lead through a thunk, and then its frame must go too. Other thunks are better inlined.
static bool makes_tail_call(Frontend *frontend, Method *method) {
    const Function *body =
        method->flags & METHOD_IS_FRAMEWORK ? NULL : frontend->importer->hooks->load_body(frontend, method);
    for (uint32_t i = 0; body && i < body->blocks.count; i++)
        FOR_EACH_INSTRUCTION (instruction, body->blocks.items[i])
            if (instruction->is_tail_call) return true;
    return false;
}

void build_thunk(Builder *builder) {
    const MethodSource *source = method_source(builder->method);
    const Value *arguments = begin_function(builder);
    if (source->kind == METHOD_NO_TARGET) {
        build_no_target(builder, source->index);
        return;
    }
    if (source->kind == METHOD_MULTICAST) {
        build_multicast(builder, arguments, source->subject);
    } else {
        if (source->kind == METHOD_UNBOX)
            push_scalar(builder, emit_offset(builder, arguments[0].parts[0], OBJECT_DATA_OFFSET));
        push_arguments(builder, arguments, 1, false);
        import_call(builder, source->subject,
                    makes_tail_call(builder->frontend, source->subject) ? CALL_TAIL : CALL_PLAIN);
    }
    import_return(builder);
}

static void call_monitor(Builder *builder, const char *name, Location *lock) {
    push_scalar(builder, lock);
    call_known(builder, "System.Threading.Monitor", name, 1, NULL);
}

void build_synchronized(Builder *builder) {
    Method *method = builder->method;
    const Value *arguments = begin_function(builder);
    Location *lock =
        method_is_static(method) ? new_type_handle(builder->function, method->owner) : arguments[0].parts[0];
    call_monitor(builder, "Enter", lock);
    Handler *cleanup = NEW(&builder->function->arena, Handler);
    *cleanup = (Handler){.kind = HANDLER_CLEANUP, .entry = new_block(builder)};
    Block *locked = function_add_block(builder->function, cleanup);
    Block *done = new_block(builder);
    emit_jump(builder, locked);

    start_block(builder, locked);
    push_arguments(builder, arguments, 0, false);
    import_call(builder, derived_method(builder->frontend, method, METHOD_LOCKED_BODY, 0, NULL), CALL_PLAIN);
    emit_jump(builder, done);
    start_block(builder, done);
    call_monitor(builder, "Exit", lock);
    import_return(builder);

    start_block(builder, cleanup->entry);
    Location *token = temporary(builder, STORAGE_I8, NULL);
    Instruction *catch = emit(builder, OP_CATCH, temporary(builder, STORAGE_REF, NULL), 0, NULL);
    catch->extra_results = arena_copy(&builder->function->arena, &token, sizeof(Location *));
    catch->extra_result_count = 1;
    call_monitor(builder, "Exit", lock);
    EMIT(builder, OP_RESUME, NULL, catch->destination, token);
}

bool build_expansion(Builder *builder) {
    Builder fresh = *builder;
    push_arguments(builder, begin_function(builder), 0, false);
    if (expand_call(builder, builder->method, CALL_PLAIN)) {
        import_return(builder);
        return true;
    }
    function_free(builder->function);
    *builder = fresh;
    return false;
}

static bool has_same_storage(const Method *a, const Method *b) {
    if (a->parameters.count != b->parameters.count) return false;
    FOR_EACH (parameter, &a->parameters)
        if (storage_widened(parameter->storage) != storage_widened(b->parameters.items[parameter_index]->storage))
            return false;
    return storage_widened(a->result->storage) == storage_widened(b->result->storage);
}

void build_forwarder(Builder *builder, Method *target) {
    const Value *arguments = begin_function(builder);
    if (!has_same_storage(builder->method, target)) {
        abandon(builder,
                new_problem(builder->frontend, true, "%s does not fit %s. Is this .NET 10?",
                            method_name(builder->scratch, builder->method), method_name(builder->scratch, target)));
        return;
    }
    push_arguments(builder, arguments, 0, false);
    import_call(builder, target, CALL_PLAIN);
    import_return(builder);
}

void build_unsupported(Builder *builder, const Problem *problem) {
    begin_function(builder);
    abandon(builder, problem);
}

void build_empty(Builder *builder) {
    begin_function(builder);
    if (builder->method->result->storage != STORAGE_VOID) push_scalar(builder, integer(builder, STORAGE_I4, 0));
    import_return(builder);
}

void build_initializer_switch(Builder *builder) {
    const TypeList *types = method_source(builder->method)->detail;
    const Value *arguments = begin_function(builder);
    FOR_EACH (type, types) {
        Block *match = new_block(builder);
        Block *other = new_block(builder);
        emit_branch(builder, CONDITION_EQ, arguments[0].parts[0], new_type_handle(builder->function, type), match,
                    other);
        start_block(builder, match);
        emit_initialization(builder, type);
        import_return(builder);
        start_block(builder, other);
    }
    import_return(builder);
}

void build_data_address(Builder *builder) {
    begin_function(builder);
    push_scalar(builder, new_data_address(builder->function, (Data *)method_source(builder->method)->detail, 0));
    import_return(builder);
}

void build_function_address(Builder *builder) {
    Method *method = (Method *)method_source(builder->method)->detail;
    begin_function(builder);
    push_scalar(builder, method ? new_function_address(builder->function, method) : integer(builder, STORAGE_I8, 0));
    import_return(builder);
}

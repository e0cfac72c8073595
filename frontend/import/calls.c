#include "frontend/import/calls.h"

#include "frontend/import/arrays.h"
#include "frontend/import/delegates.h"
#include "frontend/import/dynamic-casts.h"
#include "frontend/import/importer.h"
#include "frontend/import/objects.h"
#include "frontend/import/ordinal-calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"

// The class that a parameter of this type is sure to have, or null. The `this` of a method of SZArrayHelper is really
// an array.
static Type *known_class(Type *type) {
    return type->storage == STORAGE_REF && !type_is_known(type, "System", "SZArrayHelper") ? type : NULL;
}

Value *begin_function(Builder *builder) {
    Method *method = builder->method;
    Function *function = builder->function = function_new(builder->frontend->program, method);
    start_block(builder, function_add_block(function, NULL));
    Value *arguments = NEW_ARRAY(builder->scratch, Value, method->parameters.count);
    FOR_EACH (type, &method->parameters) {
        Value *value = &arguments[type_index];
        *value = empty_value(type);
        if (!is_spread(type)) {
            value->memory =
                new_indirect(function, function_add_parameter(function, STORAGE_BYREF, NULL), 0, STORAGE_STRUCT, type);
            continue;
        }
        for (uint32_t i = 0; i < part_count(type); i++) {
            Part part = part_of(type, i);
            value->parts[i] = function_add_parameter(function, storage_widened(part.storage), known_class(part.type));
        }
        if (type->storage == STORAGE_REF) value->type = known_class(type);
    }
    if (!method_is_static(method) && method->parameters.count && function->parameters.count) {
        function->parameters.items[0]->name = "this";
        if (builder->is_trusted) builder->this_object = function->parameters.items[0];
    }
    if (!is_spread(method->result))
        builder->result_address = function_add_parameter(function, STORAGE_BYREF, NULL);
    else
        function->result_count = part_count(method->result);
    for (uint32_t i = 0; i < function->result_count; i++)
        function->results[i] = storage_widened(part_of(method->result, i).storage);
    return arguments;
}

void import_return(Builder *builder) {
    Type *type = builder->method->result;
    Value value = type->storage == STORAGE_VOID ? (Value){0} : pop_as(builder, type);
    builder->stack.count = 0;
    if (builder->result_address)
        store(builder, (Location){.kind = LOCATION_INDIRECT, .base = builder->result_address}, type, value);
    emit(builder, OP_RETURN, NULL, builder->function->result_count, value.parts);
}

typedef struct Call {
    Opcode op;
    Method *method;
    Location *code;
    const TypeList *parameters;
    Type *result;
    uint32_t flags;
    bool checks_receiver, is_native;
} Call;

// The address of a struct of this type that the function was given as a copy, and that is not among `taken`. Or null.
static Location *find_given_copy(const Builder *builder, const Type *wanted, const LocationList *taken) {
    uint32_t position = 0;
    FOR_EACH (type, &builder->method->parameters) {
        bool is_free = type == wanted;
        FOR_EACH (address, taken) is_free = is_free && address != builder->function->parameters.items[position];
        if (is_free) return builder->function->parameters.items[position];
        position += is_spread(type) ? part_count(type) : 1;
    }
    return NULL;
}

// Memory for the copy of a tail call's argument, which outlives this frame. Null for a ref struct that has none.
static Location *find_lasting_room(Builder *builder, Type *type, const LocationList *taken) {
    Location *given = find_given_copy(builder, type, taken);
    if (given || (type->flags & TYPE_IS_BYREF_LIKE)) return given;
    if (type->flags & TYPE_IS_NULLABLE) { // It has no box of its own.
        push_scalar(builder, integer(builder, STORAGE_I8, 1));
        import_new_vector(builder, type);
        return emit_offset(builder, pop_scalar(builder, STORAGE_REF), VECTOR_DATA_OFFSET);
    }
    Location *box = temporary(builder, STORAGE_REF, type);
    emit(builder, OP_NEW, box, 0, NULL)->type = type;
    return emit_offset(builder, box, OBJECT_DATA_OFFSET);
}

// Moves the copies of a tail call's struct arguments out of the frame. Returns whether any has to stay there. All were
// made in the frame first, since one argument may be read from the memory that another is moved to.
static bool move_copies_out(Builder *builder, const TypeList *parameters, LocationList *sources) {
    LocationList taken = {0};
    uint32_t position = 0;
    FOR_EACH (type, parameters) {
        if (is_spread(type)) {
            position += part_count(type);
            continue;
        }
        Location *room = find_lasting_room(builder, type, &taken);
        if (!room) return true;
        Location copy = {.kind = LOCATION_INDIRECT, .base = sources->items[position]};
        store(builder, (Location){.kind = LOCATION_INDIRECT, .base = room}, type, load(builder, copy, type));
        PUSH(builder->scratch, &taken, room);
        sources->items[position++] = room;
    }
    return false;
}

// .NET is stricter with arguments than with what is stored or returned. So it refuses a number that lacks its box.
static bool can_be_passed(const Value *value, const Type *type) {
    Storage given = value->boxed ? STORAGE_REF : value->storage;
    Storage wanted = storage_widened(type->storage);
    if ((given == STORAGE_I4 && wanted == STORAGE_REF) || (given == STORAGE_REF && wanted == STORAGE_I4)) return false;
    return (given == STORAGE_STRUCT) == (wanted == STORAGE_STRUCT) &&
           storage_is_float(given) == storage_is_float(wanted);
}

static void pop_arguments(Builder *builder, const TypeList *parameters, LocationList *sources) {
    if (!parameters->count) return;
    peek(builder, parameters->count - 1);
    // All arguments leave the stack before any is copied. Otherwise the store of one copy would make the builder copy
    // the borrowed structs that are still on the stack, and those would be copied twice.
    builder->stack.count -= parameters->count;
    const Value *values = &builder->stack.items[builder->stack.count];
    FOR_EACH (type, parameters) {
        if (!can_be_passed(&values[type_index], type)) reject(builder, "a value on the stack has the wrong type");
        Value value = coerce(builder, values[type_index], type);
        if (!is_spread(type)) PUSH(builder->scratch, sources, address_of_copy(builder, value, type));
        for (uint32_t i = 0; is_spread(type) && i < part_count(type); i++)
            PUSH(builder->scratch, sources, value.parts[i]);
    }
}

// C leaves the upper bits of a narrow result undefined.
static Value extend_native_result(Builder *builder, Value result, Type *type) {
    if (!result.narrow) return result;
    bool was_trusted = builder->is_trusted;
    builder->is_trusted = false;
    result.narrow = STORAGE_VOID;
    result = coerce(builder, result, type);
    builder->is_trusted = was_trusted;
    return result;
}

static void emit_call(Builder *builder, Call call) {
    Function *function = builder->function;
    LocationList sources = {0};
    pop_arguments(builder, call.parameters, &sources);
    if (call.checks_receiver && sources.count) emit_null_check(builder, sources.items[0]);
    Type *own_result = builder->method->result;
    bool has_same_result = call.result == own_result ||
                           (call.result->storage == own_result->storage && own_result->storage != STORAGE_STRUCT);
    bool is_tail = (call.flags & CALL_TAIL) && has_same_result && !call.is_native && !builder->has_ended &&
                   !builder->block->handler && !move_copies_out(builder, call.parameters, &sources);
    bool returns_in_memory = !is_spread(call.result);
    Value result = is_tail && returns_in_memory ? (Value){0} : new_holder(builder, call.result);
    if (returns_in_memory)
        PUSH(builder->scratch, &sources, is_tail ? builder->result_address : address_of(builder, *result.memory));
    if (call.code) PUSH(builder->scratch, &sources, call.code);
    uint32_t result_count = returns_in_memory ? 0 : part_count(call.result);
    Instruction *instruction = emit(builder, call.op, result.parts[0], sources.count, sources.items);
    instruction->method = call.method;
    instruction->is_tail_call = is_tail;
    if (result_count > 1) {
        instruction->extra_result_count = result_count - 1;
        instruction->extra_results =
            arena_copy(&function->arena, result.parts + 1, (result_count - 1) * sizeof(Location *));
    }
    if (is_tail)
        emit(builder, OP_RETURN, NULL, result_count, result.parts);
    else
        push(builder, call.is_native ? extend_native_result(builder, result, call.result) : result);
}

void call_address(Builder *builder, Location *code, const TypeList *parameters, Type *result, uint32_t flags) {
    emit_call(builder,
              (Call){.op = OP_CALL_INDIRECT, .code = code, .parameters = parameters, .result = result, .flags = flags});
}

void import_indirect_call(Builder *builder, const Signature *signature, uint32_t flags) {
    Location *code = pop_scalar(builder, STORAGE_I8);
    TypeList parameters = {0};
    if ((signature->flags & (SIGNATURE_HAS_THIS | SIGNATURE_EXPLICIT_THIS)) == SIGNATURE_HAS_THIS)
        PUSH(builder->scratch, &parameters, builder->frontend->program->object_type);
    FOR_EACH (parameter, &signature->parameters) PUSH(builder->scratch, &parameters, parameter);
    if (!builder->is_trusted) emit_null_check(builder, code);
    uint8_t convention = signature->flags & CONVENTION_MASK;
    if (convention && convention != CONVENTION_VARARG && !(signature->flags & SIGNATURE_HAS_THIS) &&
        meets_foreign_code(builder->frontend->program)) {
        builder->frontend->importer->hooks->import_native_call(builder, signature, code);
        return;
    }
    emit_call(builder, (Call){.op = OP_CALL_INDIRECT,
                              .code = code,
                              .parameters = &parameters,
                              .result = signature->result,
                              .flags = flags,
                              .is_native = convention != 0});
}

bool expand_call(Builder *builder, Method *method, uint32_t flags) {
    if (method_source(method)->kind == METHOD_OF_ARRAY) {
        import_array_method(builder, method);
        return true;
    }
    if (method_source(method)->kind != METHOD_DEFINED) return false;
    if (is_delegate_invoke(method)) {
        import_invoke(builder, method, flags);
        return true;
    }
    return builder->frontend->importer->hooks->expand_intrinsic(builder, method);
}

static bool push_constant_result(Builder *builder, Method *method) {
    const Location *constant = constant_result(builder->frontend, method);
    if (!constant) return false;
    Value value = empty_value(method->result);
    value.parts[0] = new_location(builder->function, *constant);
    push(builder, value);
    return true;
}

// The method that a virtual call must run, if the receiver on the stack decides that.
static Method *devirtualize(Builder *builder, Method *method, bool is_tail) {
    Value *receiver = peek(builder, method->parameters.count - 1);
    Type *type = receiver->boxed;
    if (!type && receiver->storage == STORAGE_REF && receiver->type && type_is_exact(receiver->type))
        type = receiver->type;
    Method *target = type ? find_implementation(builder->frontend, type, method) : NULL;
    if (!target || target->owner != receiver->boxed || method_is_static(target) || is_tail)
        return target ? boxed_entry(builder->frontend, target) : NULL;
    // Nothing else has seen the box, so a copy in the frame will do.
    Value contents = *receiver;
    *receiver = scalar_value(integer(builder, STORAGE_I8, 0));
    *receiver = scalar_value(address_of_copy(builder, contents, contents.boxed));
    return target;
}

// What a call that is not virtual runs. That is another method if a MethodImpl of its own class has taken its slot.
static Method *direct_target(Frontend *frontend, Method *method) {
    const MethodSource *source = method_source(method);
    if (source->kind != METHOD_DEFINED || source->problem || !(source->definition->flags & METHOD_VIRTUAL) ||
        (method->flags & METHOD_IS_FRAMEWORK) || method->owner->kind == TYPE_INTERFACE)
        return method;
    Method *target = find_implementation(frontend, method->owner, method);
    return method_source(target)->kind == METHOD_DEFINED ? target : method;
}

void import_call(Builder *builder, Method *method, uint32_t flags) {
    if (!is_usable(builder, method_source(method)->problem)) return;
    if (expand_call(builder, method, flags) || push_constant_result(builder, method)) return;
    Call call = {
        .op = OP_CALL, .method = method, .parameters = &method->parameters, .result = method->result, .flags = flags};
    if ((flags & CALL_VIRTUAL) && method_is_static(method)) {
        reject(builder, "callvirt names a static method");
        return;
    }
    call.checks_receiver = (flags & CALL_VIRTUAL) && method->owner->kind != TYPE_VALUE;
    if (method_is_per_type_call(method) || ((flags & CALL_VIRTUAL) && method_is_overridable(method))) {
        Method *target = devirtualize(builder, method, flags & CALL_TAIL);
        if (target)
            call.method = target;
        else
            call.op = OP_CALL_VIRTUAL;
    } else {
        call.method = direct_target(builder->frontend, method);
    }
    if (!is_usable(builder, method_source(call.method)->problem)) return;
    call.method = method_for_comparison(builder, call.method);
    call.is_native = call.method->native_symbol != NULL;
    emit_call(builder, call);
}

void call_known(Builder *builder, const char *type, const char *name, uint32_t parameter_count, Type *argument) {
    import_call(builder, known_method(builder->frontend, type, name, parameter_count, argument), CALL_PLAIN);
}

static Method *static_implementation(Builder *builder, Type *type, Method *method) {
    if (method_source(method)->problem) return method;
    Method *target = find_implementation(builder->frontend, type, method);
    return target ? target : derived_method(builder->frontend, method, METHOD_NO_TARGET, 0, NULL);
}

void import_constrained_call(Builder *builder, Type *type, Method *method, uint32_t flags) {
    if (!is_usable(builder, method_source(method)->problem)) return;
    if (method_is_static(method)) {
        import_call(builder, static_implementation(builder, type, method), flags & ~CALL_VIRTUAL);
        return;
    }
    uint32_t depth = method->parameters.count - 1;
    if (type->kind == TYPE_VALUE) {
        // An enum hashes as the integer that it is.
        bool hashes_enum = (type->flags & TYPE_IS_ENUM) && !depth && !strcmp(method->name, "GetHashCode");
        Method *target = find_implementation(builder->frontend, hashes_enum ? type->element : type, method);
        if (target && target->owner->kind == TYPE_VALUE && !method_is_static(target)) {
            import_call(builder, target, flags & ~CALL_VIRTUAL);
            return;
        }
    }
    Location *address = coerce_scalar(builder, *peek(builder, depth), STORAGE_BYREF);
    push(builder, load(builder, place_at(builder, address), type));
    import_box(builder, type);
    Value receiver = pop_lazily(builder);
    *peek(builder, depth) = receiver;
    import_call(builder, method, flags);
}

static void insert_receiver(Builder *builder, Location *receiver, uint32_t argument_count) {
    push_scalar(builder, receiver);
    Value *first = peek(builder, argument_count);
    memmove(first + 1, first, argument_count * sizeof *first);
    *first = scalar_value(receiver);
}

static void new_string(Builder *builder, const Method *constructor) {
    Method *maker = string_maker(builder->frontend, constructor);
    if (maker)
        import_call(builder, maker, CALL_PLAIN);
    else
        abandon(builder,
                new_problem(builder->frontend, false, "%s has no code", method_name(builder->scratch, constructor)));
}

void import_new_object(Builder *builder, Method *constructor) {
    Type *type = constructor->owner;
    if (!is_usable(builder, method_source(constructor)->problem)) return;
    type_lay_out(type);
    if (!is_usable(builder, type_source(type)->problem)) return;
    if (method_is_static(constructor) || constructor->result->storage != STORAGE_VOID ||
        type->storage == STORAGE_VOID || (type->flags & TYPE_IS_ABSTRACT) || type->kind == TYPE_INTERFACE) {
        reject(builder, "newobj names no constructor of a type that can have objects");
    } else if (type_is_array(type)) {
        import_array_constructor(builder, constructor);
    } else if (type == builder->frontend->program->string_type) {
        new_string(builder, constructor);
    } else if (type->flags & TYPE_IS_DELEGATE) {
        import_new_delegate(builder, type);
    } else if (type->kind == TYPE_VALUE) {
        Slot *slot = new_slot_for(builder, type);
        clear(builder, slot_place(slot), type);
        insert_receiver(builder, new_slot_address(builder->function, slot, 0), constructor->parameters.count - 1);
        import_call(builder, constructor, CALL_PLAIN);
        Value value = load(builder, slot_place(slot), type);
        value.is_borrowed = false;
        push(builder, value);
    } else {
        Location *object = temporary(builder, STORAGE_REF, type);
        emit(builder, OP_NEW, object, 0, NULL)->type = type;
        insert_receiver(builder, object, constructor->parameters.count - 1);
        if (type == builder->frontend->program->object_type)
            pop(builder);
        else
            import_call(builder, constructor, CALL_PLAIN);
        push_scalar(builder, object);
    }
}

void import_function(Builder *builder, Type *constraint, Method *method) {
    method = constraint ? static_implementation(builder, constraint, method) : direct_target(builder->frontend, method);
    if (is_usable(builder, method_source(method)->problem))
        push_scalar(builder, new_function_address(builder->function, builder->frontend->importer->hooks->native_entry(
                                                                         builder->frontend, method)));
}

// .NET throws when it looks for a method that the object lacks, and not only when that is called.
static void check_for_target(Builder *builder, Method *method, Location *code) {
    if (!builder->frontend->options.findings.has_missing_targets || method->owner->kind != TYPE_INTERFACE) return;
    for (uint32_t is_ambiguous = 0; is_ambiguous <= 1; is_ambiguous++) {
        Method *thrower = derived_method(builder->frontend, method, METHOD_NO_TARGET, is_ambiguous, NULL);
        Block *missing = new_block(builder);
        Block *present = new_block(builder);
        emit_branch(builder, CONDITION_EQ, code, new_function_address(builder->function, thrower), missing, present);
        start_block(builder, missing);
        push_scalar(builder, integer(builder, STORAGE_I4, is_ambiguous));
        call_known(builder, "Pencil.Dispatch", "ThrowNoTarget", 1, NULL);
        emit(builder, OP_UNREACHABLE, NULL, 0, NULL);
        start_block(builder, present);
    }
}

void import_virtual_function(Builder *builder, Method *method) {
    if (!is_usable(builder, method_source(method)->problem)) return;
    Location *object = pop_scalar(builder, STORAGE_REF);
    emit_null_check(builder, object);
    if (!method_is_overridable(method) || method_is_static(method)) {
        Method *target = boxed_entry(builder->frontend, direct_target(builder->frontend, method));
        push_scalar(builder, new_function_address(builder->function, target));
        return;
    }
    Instruction *lookup = EMIT(builder, OP_VIRTUAL_FUNCTION, temporary(builder, STORAGE_I8, NULL), object);
    lookup->method = method;
    Value code = scalar_value(emit_dynamic_function(builder, method, object, lookup->destination));
    check_for_target(builder, method, code.parts[0]);
    code.receiver = object;
    push(builder, code);
}

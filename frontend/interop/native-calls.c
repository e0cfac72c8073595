#include "frontend/interop/native-calls.h"

#include "frontend/import/calls.h"
#include "frontend/import/import.h"
#include "frontend/import/importer.h"
#include "frontend/import/objects.h"
#include "frontend/import/thread-use.h"
#include "frontend/interop/bindings.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

#define NATIVE_CALLS "Pencil.NativeCalls"

// An argument or the result. Native code gets `scalar`, or else what is in `native`.
typedef struct Crossing {
    Passed passed;
    Value value;
    Location *scalar;
    Slot *native;
    Location *managed; // The address of the managed value, if that is converted.
} Crossing;

typedef struct NativeCall {
    const NativeSignature *signature;
    Method *function; // The runtime's function to call, or null.
    Location *code;   // The address to call, if there is no `function`.
    bool is_brief;    // The native code neither blocks nor calls back.
    Crossing *arguments, result;
} NativeCall;

static Location memory_at(Location *address) { return (Location){.kind = LOCATION_INDIRECT, .base = address}; }

bool check_native_signature(Builder *builder, const NativeSignature *signature, const Method *method) {
    if (!signature->fault) return true;
    abandon(builder, new_problem(builder->frontend, false, "%s cannot be marshalled: %s",
                                 method_name(builder->scratch, method), signature->fault));
    return false;
}

static void push_conversion(Builder *builder, Form *form, Location *managed, Location *native) {
    if (!form->description) form->description = describe_form(builder->frontend, form, false);
    push_scalar(builder, new_data_address(builder->function, form->description, 0));
    push_scalar(builder, managed);
    push_scalar(builder, native);
}

void emit_conversion(Builder *builder, const char *step, Form *form, Location *managed, Location *native) {
    push_conversion(builder, form, managed, native);
    call_known(builder, "Pencil.NativeForms", step, 3, NULL);
}

void emit_custom_step(Builder *builder, const char *step, Form *form, Location *managed) {
    if (!form || form->kind != FORM_CUSTOM) return;
    if (!form->marshaler) {
        Frontend *frontend = builder->frontend;
        push_scalar(builder, new_data_address(builder->function, string_of(frontend, form->marshaler_name), 0));
        push_scalar(builder, new_data_address(builder->function, string_of(frontend, form->assembly->display_name), 0));
        call_known(builder, "Pencil.CustomForm", "ThrowMissing", 2, NULL);
        return;
    }
    Location *null = integer(builder, STORAGE_I8, 0);
    push_conversion(builder, form, managed ? managed : null, null);
    call_known(builder, "Pencil.CustomForm", step, 3, form->marshaler);
}

void emit_sized_array(Builder *builder, const NativeSignature *signature, Form *form, Location *managed,
                      Location *count) {
    Location *length = integer(builder, STORAGE_I8, form->count);
    if (count) {
        Value extra = load(builder, memory_at(count), signature->parameters.items[form->count_parameter].form->type);
        length = emit_operation(builder, OP_ADD, STORAGE_I8, coerce_scalar(builder, extra, STORAGE_I8), length);
    }
    Instruction *array = EMIT(builder, OP_NEW_VECTOR, temporary(builder, STORAGE_REF, form->type), length);
    array->type = form->type;
    store(builder, memory_at(managed), form->type, scalar_value(array->destination));
}

static Location *native_address(Builder *builder, const Crossing *crossing) {
    return new_slot_address(builder->function, crossing->native, 0);
}

// The slot is rounded up to whole words. A borrowed handle gets one more, which says whether it has been borrowed.
static Slot *new_native_slot(Builder *builder, Form *form) {
    uint32_t size = (uint32_t)align_up(form->size, 8) + (form->kind == FORM_BORROWED_HANDLE ? 8 : 0);
    Slot *slot = new_slot(builder->function, NULL, size, form->alignment > 8 ? 16 : 8);
    if (form->kind == FORM_PLAIN) return slot;
    push_scalar(builder, new_slot_address(builder->function, slot, 0));
    push_scalar(builder, integer(builder, STORAGE_I8, size));
    call_known(builder, "Pencil.Bytes", "Clear", 2, NULL);
    return slot;
}

// Nothing that this emits can throw, so it needs no guard.
static void prepare_argument(Builder *builder, Crossing *crossing) {
    Form *form = crossing->passed.form;
    Location *first = crossing->value.parts[0];
    if (form->kind == FORM_PINNED) {
        Location *null = integer(builder, STORAGE_I8, 0);
        crossing->scalar =
            emit_select(builder, CONDITION_EQ, first, null, null, emit_offset(builder, first, form->count));
    } else if (form->kind == FORM_PLAIN && (crossing->passed.is_by_reference || form->storage != STORAGE_STRUCT)) {
        crossing->scalar = first;
    } else if (form->kind == FORM_PLAIN) {
        crossing->native = new_native_slot(builder, form);
        store(builder, slot_place(crossing->native), form->type, crossing->value);
    } else {
        crossing->native = new_native_slot(builder, form);
        if (crossing->passed.is_by_reference) crossing->scalar = native_address(builder, crossing);
        crossing->managed = crossing->scalar ? first : address_of_copy(builder, crossing->value, form->type);
    }
}

static Location *piece_value(Builder *builder, const NativeCall *call, NativePiece piece) {
    if (piece.owner == OWNER_NONE) return integer(builder, STORAGE_I8, 0);
    if (piece.owner == OWNER_RESULT_ADDRESS) return native_address(builder, &call->result);
    const Crossing *crossing = &call->arguments[piece.owner];
    if (crossing->scalar) return crossing->scalar;
    Location *memory = new_slot_access(builder->function, crossing->native, (int32_t)piece.offset, piece.storage, NULL);
    return emit_copy(builder, memory, NULL);
}

// Between the two transitions the collector may run, so nothing there may touch the heap.
static void emit_transfer(Builder *builder, NativeCall *call) {
    const NativeSignature *signature = call->signature;
    LocationList sources = {0}, results = {0};
    FOR_EACH (piece, &signature->arguments) PUSH(builder->scratch, &sources, piece_value(builder, call, piece));
    if (!call->function) PUSH(builder->scratch, &sources, call->code);
    FOR_EACH (piece, &signature->results)
        PUSH(&builder->function->arena, &results, temporary(builder, storage_widened(piece.storage), NULL));

    bool leaves = !call->is_brief && builds_for_threads(builder);
    if (signature->sets_last_error) call_known(builder, NATIVE_CALLS, "ClearError", 0, NULL);
    if (leaves) call_known(builder, NATIVE_CALLS, "Leave", 0, NULL);
    Instruction *transfer = emit(builder, call->function ? OP_CALL : OP_CALL_INDIRECT,
                                 results.count ? results.items[0] : NULL, sources.count, sources.items);
    transfer->method = call->function;
    transfer->extra_result_count = results.count > 1;
    if (results.count > 1) transfer->extra_results = results.items + 1;
    if (leaves) call_known(builder, NATIVE_CALLS, "Return", 0, NULL);
    if (signature->sets_last_error) call_known(builder, NATIVE_CALLS, "SaveError", 0, NULL);

    FOR_EACH (piece, &signature->results) {
        if (piece.owner != OWNER_RESULT) continue;
        Location *memory =
            new_slot_access(builder->function, call->result.native, (int32_t)piece.offset, piece.storage, NULL);
        EMIT(builder, OP_MOVE, memory, results.items[piece_index]);
    }
}

// Keeps the arguments alive until the call has returned. Native code may hold the only other pointer to one, and a
// delegate's thunk does not keep its delegate alive.
static void keep_arguments(Builder *builder, const NativeCall *call) {
    for (uint32_t i = 0; i < call->signature->parameters.count; i++) {
        const Crossing *crossing = &call->arguments[i];
        Storage storage = crossing->value.storage;
        if (crossing->managed)
            emit_conversion(builder, "Keep", crossing->passed.form, crossing->managed,
                            native_address(builder, crossing));
        else if (storage == STORAGE_REF || storage == STORAGE_BYREF)
            EMIT(builder, OP_KEEP_ALIVE, NULL, crossing->value.parts[0]);
    }
}

static Location *count_address(Builder *builder, const NativeCall *call, const Form *array) {
    if (array->count_parameter < 0) return NULL;
    const Crossing *count = &call->arguments[array->count_parameter];
    return count->passed.is_by_reference ? count->scalar
                                         : address_of_copy(builder, count->value, count->passed.form->type);
}

static void convert_back(Builder *builder, const NativeCall *call, const Crossing *crossing) {
    Form *form = crossing->passed.form;
    bool is_replaced = crossing->passed.is_by_reference && (form->kind == FORM_OBJECT || !crossing->passed.goes_in);
    if (crossing->passed.is_by_reference && crossing->passed.goes_in)
        emit_custom_step(builder, "ReleaseManaged", form, crossing->managed);
    if (is_replaced) clear(builder, memory_at(crossing->managed), form->type);
    if (crossing->passed.is_by_reference && form->kind == FORM_ARRAY)
        emit_sized_array(builder, call->signature, form, crossing->managed, count_address(builder, call, form));
    emit_conversion(builder, "ToManaged", form, crossing->managed, native_address(builder, crossing));
}

static void emit_conversions_and_transfer(Builder *builder, NativeCall *call) {
    uint32_t count = call->signature->parameters.count;
    FOR_EACH (passed, &call->signature->parameters) emit_custom_step(builder, "Prepare", passed.form, NULL);
    for (const Crossing *crossing = call->arguments; crossing < call->arguments + count; crossing++)
        if (crossing->managed && crossing->passed.goes_in)
            emit_conversion(builder, "ToNative", crossing->passed.form, crossing->managed,
                            native_address(builder, crossing));
    emit_transfer(builder, call);
    keep_arguments(builder, call);
    emit_custom_step(builder, "Prepare", call->result.passed.form, NULL);
    if (call->result.managed) convert_back(builder, call, &call->result);
    for (const Crossing *crossing = call->arguments; crossing < call->arguments + count; crossing++)
        if (crossing->managed && crossing->passed.comes_out) convert_back(builder, call, crossing);
}

static bool needs_release(const Crossing *crossing) {
    return crossing->managed && form_owns_resources(crossing->passed.form);
}

static void emit_releases(Builder *builder, const NativeCall *call) {
    uint32_t count = call->signature->parameters.count;
    for (uint32_t i = 0; i <= count; i++) {
        const Crossing *crossing = i < count ? &call->arguments[i] : &call->result;
        if (needs_release(crossing))
            emit_conversion(builder, "Release", crossing->passed.form, crossing->managed,
                            native_address(builder, crossing));
    }
}

// A conversion may throw, and what the others have made must still be released.
static void emit_guarded(Builder *builder, NativeCall *call) {
    Handler *cleanup = NEW(&builder->function->arena, Handler);
    *cleanup = (Handler){.kind = HANDLER_CLEANUP, .entry = new_block(builder), .outer = builder->block->handler};
    Block *guarded = function_add_block(builder->function, cleanup);
    Block *done = new_block(builder);
    emit_jump(builder, guarded);
    start_block(builder, guarded);
    emit_conversions_and_transfer(builder, call);
    emit_jump(builder, done);

    start_block(builder, cleanup->entry);
    Location *token = temporary(builder, STORAGE_I8, NULL);
    Instruction *catch = emit(builder, OP_CATCH, temporary(builder, STORAGE_REF, NULL), 0, NULL);
    catch->extra_results = arena_copy(&builder->function->arena, &token, sizeof(Location *));
    catch->extra_result_count = 1;
    emit_releases(builder, call);
    EMIT(builder, OP_RESUME, NULL, catch->destination, token);

    start_block(builder, done);
    emit_releases(builder, call);
}

// Takes the arguments from the stack, and leaves the result.
static void emit_native_call(Builder *builder, NativeCall call, const TypeList *types) {
    const NativeSignature *signature = call.signature;
    uint32_t count = signature->parameters.count;
    call.arguments = NEW_ARRAY(builder->scratch, Crossing, count);
    for (uint32_t i = count; i--;)
        call.arguments[i] = (Crossing){.passed = signature->parameters.items[i],
                                       .value = pop_as(builder, types->items[types->count - count + i])};
    if (builder->has_ended) return;
    bool is_guarded = false;
    for (uint32_t i = 0; i < count; i++) {
        prepare_argument(builder, &call.arguments[i]);
        is_guarded |= needs_release(&call.arguments[i]);
    }
    Form *result = signature->result.form;
    call.result.passed = signature->result;
    if (result) call.result.native = new_native_slot(builder, result);
    if (result && result->kind != FORM_PLAIN)
        call.result.managed = address_of_copy(builder, zero_value(builder, result->type), result->type);

    if (is_guarded || needs_release(&call.result))
        emit_guarded(builder, &call);
    else
        emit_conversions_and_transfer(builder, &call);
    if (!result) return;
    push(builder, load(builder, call.result.managed ? memory_at(call.result.managed) : slot_place(call.result.native),
                       result->type));
}

// Its forms last for ever, and a program may go on making methods that make such calls.
static NativeSignature shared_signature(Builder *builder, const Assembly *assembly, const Signature *signature) {
    Frontend *frontend = builder->frontend;
    Buffer key = {.arena = builder->scratch};
    const void *head[] = {assembly, signature->result};
    buffer_append(&key, head, sizeof head);
    FOR_EACH (parameter, &signature->parameters) buffer_append(&key, &parameter->id, sizeof parameter->id);
    const NativeSignature *known = bytes_map_get(&frontend->importer->native_signatures, key.bytes, key.size);
    if (known) return *known;
    NativeSignature native = native_signature_at(assembly, signature);
    if (!has_failed(frontend))
        bytes_map_put(frontend->arena, &frontend->importer->native_signatures, key.bytes, key.size,
                      arena_copy(frontend->arena, &native, sizeof native));
    return native;
}

void import_native_call(Builder *builder, const Signature *signature, Location *code) {
    const MethodDefinition *caller = method_definition(builder->method);
    const Assembly *assembly = caller ? (caller->replacement ? caller->replacement : caller)->owner->assembly
                                      : given_body(builder->method)->assembly;
    NativeSignature native = shared_signature(builder, assembly, signature);
    if (check_native_signature(builder, &native, builder->method))
        emit_native_call(builder, (NativeCall){.signature = &native, .code = code}, &signature->parameters);
}

static void build_around(Builder *builder, NativeCall call, const Value *arguments, uint32_t first) {
    const TypeList *parameters = &builder->method->parameters;
    for (uint32_t i = first; i < parameters->count; i++) push(builder, arguments[i]);
    emit_native_call(builder, call, parameters);
    import_return(builder);
}

// The delegate's target is a box that holds the address.
void build_native_delegate(Builder *builder) {
    const Method *invoke = method_source(builder->method)->subject;
    const Value *arguments = begin_function(builder);
    NativeSignature signature = native_signature_of(builder->frontend, invoke, TO_NATIVE);
    if (!check_native_signature(builder, &signature, invoke)) return;
    Location *address = new_indirect(builder->function, arguments[0].parts[0], OBJECT_DATA_OFFSET, STORAGE_I8, NULL);
    build_around(builder, (NativeCall){.signature = &signature, .code = emit_copy(builder, address, NULL)}, arguments,
                 1);
}

static Location *emit_lookup(Builder *builder, const char *library, const char *symbol) {
    Frontend *frontend = builder->frontend;
    Data *known = program_add_data(frontend->program, arena_format(frontend->arena, "address of %s", symbol), 8, 8);
    push_scalar(builder, new_data_address(builder->function, known, 0));
    push_scalar(builder, new_data_address(builder->function, string_of(frontend, library), 0));
    push_scalar(builder, new_data_address(builder->function, string_of(frontend, symbol), 0));
    push_scalar(builder, new_type_handle(builder->function, builder->method->owner));
    call_known(builder, "Pencil.NativeLibraries", "Find", 4, NULL);
    return pop_scalar(builder, STORAGE_I8);
}

bool build_platform_invoke(Builder *builder) {
    Frontend *frontend = builder->frontend;
    Method *method = builder->method;
    const MethodDefinition *definition = method_definition(method);
    const Assembly *assembly = definition->owner->assembly;
    NativeCall call = {
        .is_brief = metadata_attribute(&assembly->metadata, definition->token, "SuppressGCTransitionAttribute", NULL)};
    Binding binding = bind_platform_invoke(frontend, definition);
    if (binding.kind == BINDS_TO_NOTHING) return false;
    if (binding.kind == BINDS_TO_SYMBOL) {
        call.function = derived_method(frontend, method, METHOD_NATIVE, 0, NULL);
        call.function->native_symbol = binding.symbol;
    }
    method->flags |= METHOD_IS_HIDDEN;
    const Value *arguments = begin_function(builder);
    if (binding.thrower) {
        push_scalar(builder, new_data_address(builder->function, string_of(frontend, binding.problem->message), 0));
        call_known(builder, "Pencil.NativeLibraries", binding.thrower, 1, NULL);
    }
    if (!is_usable(builder, binding.problem)) return true;
    NativeSignature signature = native_signature_of(frontend, method, TO_NATIVE);
    if (!method_is_static(method)) signature.fault = "it is not static";
    if (!check_native_signature(builder, &signature, method)) return true;
    call.signature = &signature;
    if (!call.function) {
        emit_entry_initialization(builder);
        call.code = emit_lookup(builder, binding.library, binding.symbol);
    }
    build_around(builder, call, arguments, 0);
    return true;
}

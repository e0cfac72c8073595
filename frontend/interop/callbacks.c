// A callback is two functions. The outer one runs while r15 is the native caller's, so all that it does is put its
// arguments in a record, and call the inner one between the runtime's two transitions.
#include "frontend/interop/callbacks.h"

#include "frontend/import/calls.h"
#include "frontend/import/thread-use.h"
#include "frontend/interop/native-calls.h"
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"

// The record starts with the Arrival of runtime/linux/threads/threads.h.
enum { CONTEXT_OFFSET = 80, RESULT_ADDRESS_OFFSET = 88, RESULT_OFFSET = 96, ARGUMENTS_OFFSET = 112 };

static Method *callback_part(Frontend *frontend, Method *subject, MethodKind kind) {
    bool is_new = false;
    Method *part = derived_method(frontend, subject, kind, 0, &is_new);
    if (!is_new) return part;
    part->flags |= METHOD_IS_STATIC | METHOD_NO_INLINING;
    part->result = primitive_type(frontend, ELEMENT_VOID);
    part->parameters.count = 0;
    if (kind == METHOD_CALLBACK_BODY)
        PUSH(frontend->arena, &part->parameters, primitive_type(frontend, ELEMENT_NATIVE_INT));
    return part;
}

Method *native_entry(Frontend *frontend, Method *method) {
    const MethodDefinition *definition = method_definition(method);
    bool is_callback = meets_foreign_code(frontend->program) && definition && method_is_static(method) &&
                       method_source(method)->kind == METHOD_DEFINED &&
                       metadata_attribute(&definition->owner->assembly->metadata, definition->token,
                                          "UnmanagedCallersOnlyAttribute", NULL);
    return is_callback ? callback_part(frontend, method, METHOD_CALLBACK) : method;
}

Method *delegate_callback(Frontend *frontend, Method *invoke) {
    return callback_part(frontend, invoke, METHOD_CALLBACK);
}

static NativeSignature signature_of(Builder *builder) {
    const Method *subject = method_source(builder->method)->subject;
    return native_signature_of(builder->frontend, subject, method_is_static(subject) ? FROM_NATIVE : FROM_THUNK);
}

// Given the number of parameters as the owner, this returns the size of the whole record.
static int32_t offset_in_record(const NativeSignature *signature, int32_t owner) {
    if (owner == OWNER_CONTEXT) return CONTEXT_OFFSET;
    if (owner == OWNER_RESULT_ADDRESS) return RESULT_ADDRESS_OFFSET;
    if (owner == OWNER_RESULT) return RESULT_OFFSET;
    uint64_t offset = ARGUMENTS_OFFSET;
    for (int32_t i = 0; i < owner; i++) offset += align_up(passed_size(&signature->parameters.items[i]), 8);
    return (int32_t)offset;
}

static Location *piece_in(Builder *builder, Slot *record, const NativeSignature *signature, NativePiece piece) {
    int32_t offset = offset_in_record(signature, piece.owner) + (int32_t)piece.offset;
    return new_slot_access(builder->function, record, offset, piece.storage, NULL);
}

void build_callback(Builder *builder) {
    Frontend *frontend = builder->frontend;
    Method *subject = method_source(builder->method)->subject;
    NativeSignature signature = signature_of(builder);
    begin_function(builder);
    Function *function = builder->function;
    Slot *record =
        new_slot(function, NULL, (uint32_t)offset_in_record(&signature, (int32_t)signature.parameters.count), 8);
    FOR_EACH (piece, &signature.arguments) {
        Location *parameter = function_add_parameter(function, storage_widened(piece.storage), NULL);
        if (piece.owner != OWNER_NONE) EMIT(builder, OP_MOVE, piece_in(builder, record, &signature, piece), parameter);
    }
    Method *steps[] = {known_method(frontend, "Pencil.NativeCalls", "EnterCallback", 1, NULL),
                       callback_part(frontend, subject, METHOD_CALLBACK_BODY),
                       known_method(frontend, "Pencil.NativeCalls", "LeaveCallback", 1, NULL)};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        push_scalar(builder, new_slot_address(function, record, 0));
        import_call(builder, steps[i], CALL_PLAIN);
    }
    Location *results[MOST_RESULTS];
    FOR_EACH (piece, &signature.results) {
        function->results[function->result_count++] = storage_widened(piece.storage);
        results[piece_index] = emit_copy(builder, piece_in(builder, record, &signature, piece), NULL);
    }
    emit(builder, OP_RETURN, NULL, function->result_count, results);
}

typedef struct Receiver {
    Builder *builder;
    const NativeSignature *signature;
    Location *record;
} Receiver;

static Location memory_at(Location *address) { return (Location){.kind = LOCATION_INDIRECT, .base = address}; }

static Location *word_at(const Receiver *receiver, int32_t owner) {
    Builder *builder = receiver->builder;
    int32_t offset = offset_in_record(receiver->signature, owner);
    return emit_copy(builder, new_indirect(builder->function, receiver->record, offset, STORAGE_I8, NULL), NULL);
}

// Where the native form of an argument or the result is.
static Location *native_address(const Receiver *receiver, int32_t owner) {
    const NativeSignature *signature = receiver->signature;
    if (owner == OWNER_RESULT && signature->returns_in_memory) return word_at(receiver, OWNER_RESULT_ADDRESS);
    if (owner >= 0 && signature->parameters.items[owner].is_by_reference) return word_at(receiver, owner);
    return emit_offset(receiver->builder, receiver->record, offset_in_record(signature, owner));
}

// Gives the address of the managed value.
static Location *receive(const Receiver *receiver, const Passed *passed, int32_t index) {
    Builder *builder = receiver->builder;
    Form *form = passed->form;
    Location *native = native_address(receiver, index);
    if (form->kind == FORM_PLAIN) return native;
    Location *managed = address_of_copy(builder, zero_value(builder, form->type), form->type);
    if (!passed->goes_in) return managed;
    if (form->kind == FORM_ARRAY) {
        Location *count = form->count_parameter < 0 ? NULL : native_address(receiver, form->count_parameter);
        emit_sized_array(builder, receiver->signature, form, managed, count);
    }
    emit_conversion(builder, "ToManaged", form, managed, native);
    return managed;
}

// Gives the address of the managed value, if that is converted.
static Location *send_result(const Receiver *receiver, Form *form) {
    Builder *builder = receiver->builder;
    Value result = pop_as(builder, form->type);
    Location *native = native_address(receiver, OWNER_RESULT);
    if (form->kind == FORM_PLAIN) {
        store(builder, memory_at(native), form->type, result);
        return NULL;
    }
    Location *managed = address_of_copy(builder, result, form->type);
    emit_custom_step(builder, "Prepare", form, NULL);
    emit_conversion(builder, "Overwrite", form, managed, native);
    return managed;
}

static void send_argument(const Receiver *receiver, const Passed *passed, int32_t index, Location *managed) {
    Location *native = native_address(receiver, index);
    if (passed->form->kind == FORM_CUSTOM && passed->is_by_reference && passed->goes_in)
        emit_conversion(receiver->builder, "Release", passed->form, managed, native);
    emit_conversion(receiver->builder, passed->is_by_reference ? "Overwrite" : "ToNative", passed->form, managed,
                    native);
}

void build_callback_body(Builder *builder) {
    Method *subject = method_source(builder->method)->subject;
    NativeSignature signature = signature_of(builder);
    Receiver receiver = {builder, &signature, begin_function(builder)[0].parts[0]};
    emit_use_of_threads(builder);
    if (!check_native_signature(builder, &signature, subject)) return;
    Location **managed = NEW_ARRAY(builder->scratch, Location *, signature.parameters.count);
    FOR_EACH (passed, &signature.parameters) emit_custom_step(builder, "Prepare", passed.form, NULL);
    FOR_EACH (passed, &signature.parameters) managed[passed_index] = receive(&receiver, &passed, (int32_t)passed_index);

    if (!method_is_static(subject)) {
        push_scalar(builder, word_at(&receiver, OWNER_CONTEXT));
        call_known(builder, "Pencil.NativeDelegates", "TargetOf", 1, NULL);
    }
    FOR_EACH (passed, &signature.parameters) {
        Location *address = managed[passed_index];
        push(builder,
             passed.is_by_reference ? scalar_value(address) : load(builder, memory_at(address), passed.form->type));
    }
    import_call(builder, subject, CALL_PLAIN);
    Location *result = signature.result.form ? send_result(&receiver, signature.result.form) : NULL;
    FOR_EACH (passed, &signature.parameters)
        if (passed.comes_out && passed.form->kind != FORM_PLAIN)
            send_argument(&receiver, &passed, (int32_t)passed_index, managed[passed_index]);
    FOR_EACH (passed, &signature.parameters)
        emit_custom_step(builder, "ReleaseManaged", passed.form, managed[passed_index]);
    emit_custom_step(builder, "ReleaseManaged", signature.result.form, result);
    import_return(builder);
}

#include "frontend/interop/native-signatures.h"

#include "frontend/load/methods.h"
#include "frontend/load/parameters.h"

// ECMA-335 II.23.1.8, II.23.1.11 and II.23.1.13
enum { IMPORT_CHARSET_MASK = 0x6, IMPORT_UNICODE = 0x4, IMPORT_LAST_ERROR = 0x40, IMPL_PRESERVE_SIGNATURE = 0x80 };
enum { PARAMETER_FLAGS_COLUMN = 0, PARAMETER_IN = 0x1, PARAMETER_OUT = 0x2 };
enum { CHARSET_UNICODE = 3, INTEGER_REGISTERS = 6, FLOAT_REGISTERS = 8, WORD_SIZE = 8 };

// The classes of a value's eightbytes, by the x86-64 psABI, 3.2.3.
typedef struct Classes {
    bool is_integer[2];
    bool is_float[2];
    bool is_memory;
} Classes;

static void classify(const Form *form, uint32_t offset, Classes *classes) {
    if (form->storage != STORAGE_STRUCT) {
        classes->is_memory |= offset % form->size != 0;
        if (!classes->is_memory)
            (storage_is_float(form->storage) ? classes->is_float : classes->is_integer)[offset / 8] = true;
        return;
    }
    // An array, or a fixed buffer: a struct that declares one field and a larger size.
    const Form *first = form->element;
    bool repeats = first && !first->next && !first->native_offset && form->size % first->size == 0;
    for (uint32_t at = 0; repeats && at < form->size; at += first->size) classify(first, offset + at, classes);
    for (const Form *field = first; !repeats && field; field = field->next)
        classify(field, offset + field->native_offset, classes);
}

// Gives false, and no pieces, if the value goes in memory.
static bool split(Arena *arena, const Passed *passed, int32_t owner, NativePieceList *pieces) {
    const Form *form = passed->form;
    if (passed->is_by_reference || form->storage != STORAGE_STRUCT) {
        PUSH(arena, pieces, (NativePiece){owner, 0, passed->is_by_reference ? STORAGE_I8 : form->storage});
        return true;
    }
    Classes classes = {.is_memory = form->size > 2 * WORD_SIZE};
    if (!classes.is_memory) classify(form, 0, &classes);
    for (uint32_t i = 0; !classes.is_memory && i * WORD_SIZE < form->size; i++) {
        bool is_float = classes.is_float[i] && !classes.is_integer[i];
        PUSH(arena, pieces, (NativePiece){owner, i * WORD_SIZE, is_float ? STORAGE_R8 : STORAGE_I8});
    }
    return !classes.is_memory;
}

typedef struct Placement {
    NativePieceList integers, floats, stack;
} Placement;

static void place_argument(Arena *arena, Placement *placement, const Passed *passed, int32_t owner) {
    NativePieceList pieces = {0};
    bool fits = split(arena, passed, owner, &pieces);
    uint32_t float_count = 0;
    FOR_EACH (piece, &pieces) float_count += storage_is_float(piece.storage);
    fits = fits && placement->floats.count + float_count <= FLOAT_REGISTERS &&
           placement->integers.count + pieces.count - float_count <= INTEGER_REGISTERS;
    if (fits) {
        FOR_EACH (piece, &pieces)
            PUSH(arena, storage_is_float(piece.storage) ? &placement->floats : &placement->integers, piece);
    } else if (passed->is_by_reference || passed->form->storage != STORAGE_STRUCT) {
        PUSH(arena, &placement->stack, pieces.items[0]);
    } else {
        if (passed->form->alignment > WORD_SIZE && placement->stack.count % 2)
            PUSH(arena, &placement->stack, (NativePiece){OWNER_NONE, 0, STORAGE_I8});
        for (uint32_t offset = 0; offset < passed->form->size; offset += WORD_SIZE)
            PUSH(arena, &placement->stack, (NativePiece){owner, offset, STORAGE_I8});
    }
}

// The back end puts an integer on the stack only once the integer registers are used up. So if anything has to go on
// the stack, padding fills the registers that are left.
static void place_all(Arena *arena, NativeSignature *signature, Direction direction) {
    const NativePiece padding = {OWNER_NONE, 0, STORAGE_I8};
    Placement placement = {0};
    signature->returns_in_memory =
        signature->result.form && !split(arena, &signature->result, OWNER_RESULT, &signature->results);
    if (signature->returns_in_memory) {
        PUSH(arena, &placement.integers, (NativePiece){OWNER_RESULT_ADDRESS, 0, STORAGE_I8});
        PUSH(arena, &signature->results, (NativePiece){OWNER_RESULT_ADDRESS, 0, STORAGE_I8});
    }
    if (direction == FROM_THUNK) {
        PUSH(arena, &placement.stack, (NativePiece){OWNER_CONTEXT, 0, STORAGE_I8});
        PUSH(arena, &placement.stack, padding);
    }
    FOR_EACH (passed, &signature->parameters) place_argument(arena, &placement, &passed, (int32_t)passed_index);
    while (placement.stack.count && placement.integers.count < INTEGER_REGISTERS)
        PUSH(arena, &placement.integers, padding);
    signature->arguments = placement.integers;
    FOR_EACH (piece, &placement.floats) PUSH(arena, &signature->arguments, piece);
    FOR_EACH (piece, &placement.stack) PUSH(arena, &signature->arguments, piece);
}

typedef struct Declaration {
    Frontend *frontend;
    const MethodDefinition *definition; // Null for a function pointer.
    FormRules rules;
    Direction direction;
} Declaration;

// The result's position is zero.
static Passed read_passed(const Declaration *declaration, Type *type, uint32_t position) {
    const MethodDefinition *definition = declaration->definition;
    const Metadata *metadata = definition ? &definition->owner->assembly->metadata : NULL;
    Token row = definition ? parameter_row(definition, position) : 0;
    uint32_t flags = row ? metadata_cell(metadata, row, PARAMETER_FLAGS_COLUMN) & (PARAMETER_IN | PARAMETER_OUT) : 0;
    Passed passed = {.is_by_reference = type->kind == TYPE_BYREF && position};
    FormRules rules = declaration->rules;
    rules.marshal_as = marshal_as_of(metadata, row);
    rules.assembly = definition ? definition->owner->assembly : NULL;
    rules.role = declaration->direction == TO_NATIVE && position && !passed.is_by_reference ? ROLE_LENT : ROLE_COPIED;
    passed.form = form_of(declaration->frontend, passed.is_by_reference ? type->element : type, rules);
    FormKind kind = passed.form->kind;
    bool is_builder = kind == FORM_UTF8_BUILDER || kind == FORM_UTF16_BUILDER;
    if (passed.is_by_reference || is_builder)
        passed.comes_out = flags != PARAMETER_IN;
    else
        passed.comes_out =
            (flags & PARAMETER_OUT) && (kind == FORM_ARRAY || kind == FORM_OBJECT || kind == FORM_CUSTOM);
    passed.goes_in = (!passed.is_by_reference && kind != FORM_CUSTOM) || flags != PARAMETER_OUT;
    return passed;
}

static const char *find_fault(const NativeSignature *signature) {
    FOR_EACH (passed, &signature->parameters) {
        if (passed.form->fault) return passed.form->fault;
        if (passed.form->count_parameter < 0) continue;
        uint32_t index = (uint32_t)passed.form->count_parameter;
        const Form *count = index < signature->parameters.count ? signature->parameters.items[index].form : NULL;
        if (!count || count->kind != FORM_PLAIN || count->storage > STORAGE_I8)
            return "a SizeParamIndex names no integer";
    }
    const Form *result = signature->result.form;
    if (result && !result->fault && result->kind == FORM_ARRAY) return "an array cannot be a result";
    return result ? result->fault : NULL;
}

static NativeSignature read_declaration(const Declaration *declaration, const TypeList *parameters, Type *result) {
    Arena *arena = declaration->frontend->arena;
    NativeSignature signature = {0};
    FOR_EACH (type, parameters) PUSH(arena, &signature.parameters, read_passed(declaration, type, type_index + 1));
    if (result->storage != STORAGE_VOID) signature.result = read_passed(declaration, result, 0);
    signature.fault = find_fault(&signature);
    if (!signature.fault) place_all(arena, &signature, declaration->direction);
    return signature;
}

static bool disables_marshalling(const Assembly *assembly) {
    return metadata_attribute(&assembly->metadata, token_new(TABLE_ASSEMBLY, 1), "DisableRuntimeMarshallingAttribute",
                              NULL);
}

// The first byte of the value of a named argument (ECMA-335 II.23.3), or zero. `name` starts with its length.
static uint8_t named_byte(Cursor arguments, const char *name) {
    const uint8_t *found = memmem(arguments.bytes, arguments.size, name, strlen(name));
    return found ? cursor_peek(cursor_at(arguments, (size_t)(found - arguments.bytes) + strlen(name))) : 0;
}

NativeSignature native_signature_of(Frontend *frontend, const Method *method, Direction direction) {
    const MethodDefinition *definition = method_definition(method);
    const Assembly *assembly = definition->owner->assembly;
    const Metadata *metadata = &assembly->metadata;
    Declaration declaration = {frontend, definition, {.is_raw = disables_marshalling(assembly)}, direction};
    TypeList parameters = method->parameters;
    bool sets_last_error = false;
    Cursor arguments;
    if (!method_is_static(method)) {
        parameters = (TypeList){parameters.items + 1, parameters.count - 1, 0};
        if (metadata_attribute(metadata, definition->owner->token, "UnmanagedFunctionPointerAttribute", &arguments)) {
            declaration.rules.is_unicode = named_byte(arguments, "\007CharSet") == CHARSET_UNICODE;
            sets_last_error = named_byte(arguments, "\014SetLastError");
        }
    } else if (definition->flags & METHOD_PINVOKE) {
        Token row = metadata_find_one(metadata, TABLE_IMPL_MAP, IMPL_MAP_MEMBER, definition->token);
        uint32_t flags = row ? metadata_cell(metadata, row, IMPL_MAP_FLAGS) : 0;
        declaration.rules.is_unicode = (flags & IMPORT_CHARSET_MASK) == IMPORT_UNICODE;
        sets_last_error = flags & IMPORT_LAST_ERROR;
        if (!(definition->impl_flags & IMPL_PRESERVE_SIGNATURE))
            return (NativeSignature){.fault = "PreserveSig = false is for COM"};
    } else {
        declaration.rules.is_raw = true;
    }
    NativeSignature signature = read_declaration(&declaration, &parameters, method->result);
    signature.sets_last_error = sets_last_error;
    return signature;
}

NativeSignature native_signature_at(const Assembly *assembly, const Signature *signature) {
    Declaration declaration = {assembly->frontend, NULL, {.is_raw = disables_marshalling(assembly)}, TO_NATIVE};
    return read_declaration(&declaration, &signature->parameters, signature->result);
}

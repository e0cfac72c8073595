#include "ir/program.h"

#include <string.h>

#include "ir/function.h"

void program_free(Program *program) {
    FOR_EACH (method, &program->methods)
        if (method->body) function_free(method->body);
    arena_free(&program->arena);
}

Type *program_add_type(Program *program, TypeKind kind, Storage storage) {
    Type *type = NEW(&program->arena, Type);
    type->program = program;
    type->use = NEW(&program->arena, TypeUse);
    type->startup = NEW(&program->arena, TypeStartup);
    type->id = program->types.count;
    type->kind = kind;
    type->storage = storage;
    PUSH(&program->arena, &program->types, type);
    return type;
}

Method *program_add_method(Program *program, Type *owner, const char *name) {
    Method *method = NEW(&program->arena, Method);
    *method = (Method){.id = program->methods.count, .owner = owner, .name = name};
    PUSH(&program->arena, &program->methods, method);
    return method;
}

Data *program_add_data(Program *program, const char *name, uint32_t size, uint32_t alignment) {
    Data *data = NEW(&program->arena, Data);
    *data = (Data){.id = program->data.count, .name = name, .size = size, .alignment = alignment};
    PUSH(&program->arena, &program->data, data);
    return data;
}

Data *program_string(Program *program, const void *utf16, uint32_t length) {
    size_t text_size = (size_t)length * 2;
    Data *string = bytes_map_get(&program->strings, utf16, text_size);
    if (string) return string;
    string = program_add_data(program, NULL, (uint32_t)(STRING_DATA_OFFSET + text_size + 2), 8);
    string->type = program->string_type;
    string->is_constant = true;
    string->bytes = arena_allocate(&program->arena, string->size);
    memcpy(string->bytes + LENGTH_OFFSET, &length, sizeof length);
    if (length) memcpy(string->bytes + STRING_DATA_OFFSET, utf16, text_size);
    PUSH(&program->arena, &string->pointers, (DataPointer){.type = program->string_type});
    bytes_map_put(&program->arena, &program->strings, utf16, text_size, string);
    return string;
}

Data *program_add_initializer(Program *program, Type *type) {
    Arena *arena = &program->arena;
    const char *name = arena_format(arena, "%s initializer", type_name(arena, type));
    Data *data = type->startup->initializer = program_add_data(program, name, sizeof(ClassInitializer), 8);
    type->startup->initialization = INITIALIZATION_AT_RUN_TIME;
    data->bytes = arena_copy(arena, &(ClassInitializer){.pending = 1}, sizeof(ClassInitializer));
    data->is_root = true;
    PUSH(arena, &data->pointers,
         (DataPointer){.offset = offsetof(ClassInitializer, constructor), .method = type->startup->constructor});
    PUSH(arena, &data->pointers, (DataPointer){.offset = offsetof(ClassInitializer, type), .type = type});
    return data;
}

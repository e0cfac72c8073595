// The names of types and methods, as C# writes them.
#include <string.h>

#include "abi/element-code.h"
#include "ir/type.h"

static const char *const keywords[ELEMENT_CODE_COUNT] = {
    [ELEMENT_VOID] = "void",         [ELEMENT_BOOLEAN] = "bool",  [ELEMENT_CHAR] = "char",
    [ELEMENT_I1] = "sbyte",          [ELEMENT_U1] = "byte",       [ELEMENT_I2] = "short",
    [ELEMENT_U2] = "ushort",         [ELEMENT_I4] = "int",        [ELEMENT_U4] = "uint",
    [ELEMENT_I8] = "long",           [ELEMENT_U8] = "ulong",      [ELEMENT_R4] = "float",
    [ELEMENT_R8] = "double",         [ELEMENT_STRING] = "string", [ELEMENT_NATIVE_INT] = "nint",
    [ELEMENT_NATIVE_UINT] = "nuint", [ELEMENT_OBJECT] = "object",
};

// Arguments can double in length at each level of nesting, so a name is cut short once it is this long.
enum { LONGEST_NAME = 2000 };

static void print_type(Buffer *text, const Type *type, size_t limit);

static void print_list(Buffer *text, const TypeList *types, uint32_t first, uint32_t end, size_t limit) {
    for (uint32_t i = first; i < end; i++) {
        if (i > first) buffer_print(text, ", ");
        print_type(text, types->items[i], limit);
    }
}

// A nested type repeats the parameters of those that enclose it. Returns how many of `arguments` are used up.
static uint32_t print_declared(Buffer *text, const Type *type, const TypeList *arguments, uint32_t end, size_t limit) {
    uint32_t first = 0;
    if (type->enclosing) {
        uint32_t outer_count = type->enclosing->arguments.count;
        first = print_declared(text, type->enclosing, arguments, outer_count < end ? outer_count : end, limit);
        buffer_print(text, ".");
    } else if (type->name_space && *type->name_space) {
        buffer_print(text, type->name_space);
        buffer_print(text, ".");
    }
    buffer_append(text, type->name, first < end ? strcspn(type->name, "`") : strlen(type->name));
    if (first < end) {
        buffer_print(text, "<");
        print_list(text, arguments, first, end, limit);
        buffer_print(text, ">");
    }
    return end;
}

static void print_type(Buffer *text, const Type *type, size_t limit) {
    if (text->size > limit) {
        buffer_print(text, "...");
    } else if (type_is_array(type)) {
        print_type(text, type->element, limit);
        buffer_print(text, type->kind == TYPE_ARRAY && type->rank == 1 ? "[*" : "[");
        for (uint32_t i = 1; i < type->rank; i++) buffer_print(text, ",");
        buffer_print(text, "]");
    } else if (type->kind == TYPE_POINTER) {
        print_type(text, type->element, limit);
        buffer_print(text, "*");
    } else if (type->kind == TYPE_BYREF) {
        buffer_print(text, "ref ");
        print_type(text, type->element, limit);
    } else if (type->element_code < ELEMENT_CODE_COUNT && keywords[type->element_code] &&
               !(type->flags & TYPE_IS_ENUM)) {
        buffer_print(text, keywords[type->element_code]);
    } else {
        print_declared(text, type, &type->arguments, type->arguments.count, limit);
    }
}

void type_print_name(Buffer *text, const Type *type) { print_type(text, type, text->size + LONGEST_NAME); }

void method_print_name(Buffer *text, const Method *method) {
    size_t limit = text->size + LONGEST_NAME;
    if (method->owner) {
        print_type(text, method->owner, limit);
        buffer_print(text, ".");
    }
    buffer_print(text, method->name);
    if (method->arguments.count) {
        buffer_print(text, "<");
        print_list(text, &method->arguments, 0, method->arguments.count, limit);
        buffer_print(text, ">");
    }
    buffer_print(text, "(");
    print_list(text, &method->parameters, !(method->flags & METHOD_IS_STATIC), method->parameters.count, limit);
    buffer_print(text, ")");
    if (method->role) buffer_format(text, " [%s]", method->role);
}

const char *type_name(Arena *arena, const Type *type) {
    Buffer text = {.arena = arena};
    type_print_name(&text, type);
    return buffer_text(&text);
}

const char *method_name(Arena *arena, const Method *method) {
    Buffer text = {.arena = arena};
    method_print_name(&text, method);
    return buffer_text(&text);
}

#include "frontend/load/recipes.h"

#include <stdlib.h>
#include <string.h>

#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"
#include "frontend/load/types.h"

enum { LONGEST_RECIPE = 4000, MOST_RANK = 32 };

static void put_name(Buffer *text, const char *name) {
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        buffer_format(text, *c <= ' ' || *c == '%' ? "%%%02x" : "%c", *c);
}

static void put_full_name(Buffer *text, const Type *type) {
    if (type->enclosing) {
        put_full_name(text, type->enclosing);
        buffer_print(text, "+");
    } else if (type->name_space && *type->name_space) {
        put_name(text, type->name_space);
        buffer_print(text, ".");
    }
    put_name(text, type->name);
}

static bool put_type(Buffer *text, const Type *type) {
    if (text->size > LONGEST_RECIPE || (type->flags & TYPE_IS_OPEN) || has_stand_in(type)) return false;
    if (type_is_array(type)) {
        buffer_format(text, "[] %u ", type->kind == TYPE_ARRAY ? type->rank : 0);
        return put_type(text, type->element);
    }
    const Definition *definition = type->kind <= TYPE_VALUE ? type_definition(type) : NULL;
    if (!definition || !definition->assembly->cargo_number) return false;
    put_name(text, definition->assembly->name);
    buffer_print(text, " ");
    put_full_name(text, definition->type);
    buffer_print(text, " ");
    FOR_EACH (argument, &type->arguments)
        if (!put_type(text, argument)) return false;
    return true;
}

const char *recipe_of(Arena *arena, const Method *method) {
    if (method_source(method)->subject) method = method_source(method)->subject;
    const MethodDefinition *definition = method_definition(method);
    Buffer text = {.arena = arena};
    if (method_source(method)->kind != METHOD_DEFINED || !definition || !put_type(&text, method->owner)) return NULL;
    FOR_EACH (argument, &method->arguments)
        if (!put_type(&text, argument)) return NULL;
    buffer_format(&text, ":: %u ", parameter_count_of(definition));
    put_name(&text, definition->name);
    return buffer_text(&text);
}

static const char *take_name(char **rest) {
    char *name = *rest ? strsep(rest, " ") : NULL, *to = name;
    if (!name) return "";
    for (const char *from = name; *from; from++) {
        bool is_escape = *from == '%' && from[1] && from[2];
        *to++ = (char)(is_escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        if (is_escape) from += 2;
    }
    *to = '\0';
    return name;
}

static Type *usable(Type *type) { return type_source(type)->problem || type->storage == STORAGE_VOID ? NULL : type; }

// Its recursion is bounded by the length of a recipe.
static Type *take_type(Frontend *frontend, char **rest, Arena *arena) {
    const char *first = take_name(rest), *second = take_name(rest);
    if (strcmp(first, "[]") == 0) {
        uint64_t rank = strtoull(second, NULL, 10);
        Type *element = rank <= MOST_RANK ? take_type(frontend, rest, arena) : NULL;
        if (!element) return NULL;
        return usable(rank ? array_type(frontend, element, (uint32_t)rank) : vector_type(frontend, element));
    }
    if (!*second || strchr(first, '/')) return NULL;
    Assembly *assembly = strcmp(first, frontend->stubs->name) == 0 ? frontend->stubs : assembly_find(frontend, first);
    Definition *definition = assembly ? find_definition(assembly, second) : NULL;
    if (!definition || definition->real || has_failed(frontend) || !usable(definition->type)) return NULL;
    TypeList arguments = {0};
    while (arguments.count < definition->type->arguments.count) {
        Type *argument = take_type(frontend, rest, arena);
        if (!argument) return NULL;
        PUSH(arena, &arguments, argument);
    }
    return arguments.count ? usable(instantiate_type(frontend, definition, arguments.items)) : definition->type;
}

static uint32_t generic_count_of(const MethodDefinition *definition) {
    Cursor blob = definition->signature;
    return cursor_u8(&blob) & SIGNATURE_GENERIC ? cursor_compressed(&blob) : 0;
}

static MethodList find_overloads(Frontend *frontend, char *rest, Arena *arena) {
    MethodList methods = {0};
    Type *owner = take_type(frontend, &rest, arena);
    if (!owner || type_is_array(owner)) return methods;
    TypeList arguments = {0};
    while (rest && strncmp(rest, ":: ", strlen(":: ")) != 0) {
        Type *argument = take_type(frontend, &rest, arena);
        if (!argument) return methods;
        PUSH(arena, &arguments, argument);
    }
    take_name(&rest);
    uint64_t parameter_count = strtoull(take_name(&rest), NULL, 10);
    for (MethodDefinition *overload = methods_named(type_definition(owner), take_name(&rest)); overload;
         overload = overload->next_overload) {
        if (parameter_count_of(overload) != parameter_count || generic_count_of(overload) != arguments.count) continue;
        Method *method = instantiate_method(frontend, overload, owner, &arguments);
        if (!method_source(method)->problem && method_code(method)) PUSH(arena, &methods, method);
    }
    return methods;
}

MethodList methods_of_recipe(Frontend *frontend, const char *recipe, Arena *arena) {
    if (has_failed(frontend) || strlen(recipe) > 2 * (size_t)LONGEST_RECIPE) return (MethodList){0};
    MethodList methods = find_overloads(frontend, arena_format(frontend->arena, "%s", recipe), arena);
    if (has_failed(frontend)) methods.count = 0;
    recover(frontend);
    return methods;
}

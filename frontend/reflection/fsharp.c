// F#'s printf builds its curried function by MakeGenericMethod. The instances follow from the type of the format:
// FSharp.Core takes up to three arguments at a time, and has other methods for the last ones and for %a and %A.
// %A then reads a union or a record through its properties.
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/read/type-index.h"
#include "frontend/reflection/state.h"

enum { PRINTER, STATE, RESIDUE, RESULT, HOLES }; // The type arguments of a PrintfFormat.
enum { MOST_AT_A_TIME = 3 };

static bool is_of_fsharp(const Type *type, const char *name) {
    return type->definition && type->name_space && !strcmp(type->name_space, "Microsoft.FSharp.Core") &&
           !strcmp(type->name, name);
}

static bool is_function(const Type *type) { return is_of_fsharp(type, "FSharpFunc`2") && type->arguments.count == 2; }

static void keep_instance(Reflection *reflection, Type *owner, const char *name, Type **types, uint32_t count) {
    MethodDefinition *method = methods_named(type_definition(owner), name);
    if (!method) return;
    keep_type(reflection, owner, KEEP_NAMED, UINT32_MAX);
    keep_method(reflection, owner, method, &(TypeList){types, count, count});
}

static void keep_captures(Reflection *reflection, Type *specializations, const Type *format, Type *rest) {
    static const char *const middles[] = {"Capture1", "Capture2", "Capture3"};
    static const char *const finals[] = {"CaptureFinal1", "CaptureFinal2", "CaptureFinal3"};
    static const char *const wholes[] = {"OneStepWithArg", "TwoStepWithArg"};
    bool is_start = rest == format->arguments.items[PRINTER];
    Type *types[MOST_AT_A_TIME + 1];
    for (uint32_t i = 0; i < MOST_AT_A_TIME && is_function(rest); i++) {
        types[i] = rest->arguments.items[0];
        types[i + 1] = rest = rest->arguments.items[1];
        bool is_end = rest == format->arguments.items[RESULT];
        if (is_end) keep_instance(reflection, specializations, finals[i], types, i + 1);
        if (is_end && is_start && i < COUNT_OF(wholes))
            keep_instance(reflection, specializations, wholes[i], types, i + 1);
        if (!is_end) keep_instance(reflection, specializations, middles[i], types, i + 2);
        if (i == 1 && is_function(types[0])) keep_instance(reflection, specializations, "CaptureLittleA", types + 1, 2);
    }
}

static void keep_printing(Reflection *reflection, Type *printer, Type *type) {
    keep_instance(reflection, printer, "GenericToString", &type, 1);
}

// The holes of an interpolated string are one type, or a tuple, which nests after seven.
static void keep_printing_of_holes(Reflection *reflection, Type *printer, Type *holes) {
    keep_printing(reflection, printer, holes);
    if (strncmp(holes->name ? holes->name : "", "Tuple`", strlen("Tuple`")) != 0) return;
    FOR_EACH (type, &holes->arguments) keep_printing_of_holes(reflection, printer, type);
}

static void keep_printf(Reflection *reflection, const Type *format) {
    if ((!is_of_fsharp(format, "PrintfFormat`4") && !is_of_fsharp(format, "PrintfFormat`5")) ||
        format->arguments.count <= RESULT)
        return;
    Assembly *core = type_definition(format)->assembly;
    Definition *definition = find_definition(core, "Microsoft.FSharp.Core.PrintfImpl+Specializations`3");
    Type *printer = find_definition(core, "Microsoft.FSharp.Core.PrintfImpl+ObjectPrinter")->type;
    if (definition->type->arguments.count != RESULT - PRINTER || type_source(printer)->problem) return;
    Type *specializations = instantiate_type(reflection->frontend, definition, format->arguments.items + STATE);
    for (Type *rest = format->arguments.items[PRINTER]; is_function(rest); rest = rest->arguments.items[1]) {
        keep_captures(reflection, specializations, format, rest);
        keep_printing(reflection, printer, rest->arguments.items[0]);
    }
    if (format->arguments.count > HOLES) keep_printing_of_holes(reflection, printer, format->arguments.items[HOLES]);
}

static bool is_public_data(const Type *type) {
    enum { VISIBILITY_MASK = 0x7, PUBLIC = 0x1 };
    const Definition *definition = type ? type_definition(type) : NULL;
    return definition && !definition->assembly->is_framework && (type->attributes & VISIBILITY_MASK) == PUBLIC &&
           metadata_attribute(&definition->assembly->metadata, definition->token, "CompilationMappingAttribute", NULL);
}

// Getters are known by their names, because F# does not give those of a union the flag of a special name.
static void keep_getters(Reflection *reflection, Type *type) {
    Definition *definition = type_definition(type);
    keep_type(reflection, type, KEEP_NAMED, UINT32_MAX);
    for (Token token = definition->methods.first; token < definition->methods.end; token++) {
        MethodDefinition *method = load_method_definition(definition, token);
        bool is_getter = !strncmp(method->name, "get_", strlen("get_")) && !parameter_count_of(method);
        if ((is_getter && !(method->flags & MEMBER_STATIC)) || !strcmp(method->name, "GetTag"))
            keep_method(reflection, type, method, &(TypeList){0});
    }
}

// Keeps what %A reads of a record or a union. Each case of a union is a class derived from it, and its nested class
// Tags has the cases' names.
static void keep_data(Reflection *reflection, Type *type) {
    Type *whole = is_public_data(type->base) ? type->base : type;
    if (is_own_type(type) || !is_public_data(whole)) return;
    keep_getters(reflection, type);
    keep_getters(reflection, whole);
    const Definition *definition = type_definition(whole);
    Token tags = assembly_type_token(definition->assembly, definition->token, "", "Tags");
    if (tags) keep_type(reflection, load_definition(definition->assembly, tags)->type, KEEP_DATA, UINT32_MAX);
}

static void keep_pair(Reflection *reflection, const char *name, Type *const *types) {
    Frontend *frontend = reflection->frontend;
    keep_getters(reflection, instantiate_type(frontend, type_definition(known_type(frontend, name)), types));
}

// Each entry of a map is printed as a tuple of objects.
static void keep_entries(Reflection *reflection, const Type *map) {
    if (map->arguments.count != 2 || !map->name || strcmp(map->name, "FSharpMap`2") != 0) return;
    Type *object = reflection->frontend->program->object_type;
    keep_pair(reflection, "System.Collections.Generic.KeyValuePair`2", map->arguments.items);
    keep_pair(reflection, "System.Tuple`2", (Type *[]){object, object});
}

void add_fsharp_needs(Reflection *reflection, Type *constructed) {
    keep_printf(reflection, constructed);
    keep_data(reflection, constructed);
    keep_entries(reflection, constructed);
}

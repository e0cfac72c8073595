// Reads the program's code for signs of what it will reflect on: the types that it names, and its string literals.
#include <ctype.h>

#include "base/unicode.h"
#include "frontend/load/methods.h"
#include "frontend/load/type-names.h"
#include "frontend/reflection/state.h"

enum { LONGEST_NAME = 1024 };

typedef struct Survey {
    Reflection *reflection;
    const Method *method;
    Assembly *assembly;
    bool is_own;
} Survey;

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0) names++;
    return *names;
}

static void note_literal(const Survey *survey, const Data *data) {
    Reflection *reflection = survey->reflection;
    size_t size = data->size - STRING_DATA_OFFSET - sizeof(uint16_t);
    if (size > LONGEST_NAME * sizeof(uint16_t) && !survey->is_own) return;
    char *text = (char *)utf16_to_utf8(reflection->arena, data->bytes + STRING_DATA_OFFSET, size).bytes;
    if (!text) return;
    size_t first_word = strcspn(text, " ,");
    if (size <= LONGEST_NAME * sizeof(uint16_t) && memchr(text, '.', first_word) && text[first_word] != ' ') {
        Type *type = find_type_by_name(survey->assembly, text);
        if (type) note_named_type(reflection, survey->assembly, type);
        if (type) keep_type(reflection, type, KEEP_CONSTRUCTORS, UINT32_MAX);
    }
    string_map_put(reflection->arena, &reflection->literals, text, reflection);
    if (survey->is_own) string_map_put(reflection->arena, &reflection->own_literals, text, reflection);
    // The user's own text may be a script, or a path such as "Born.Year".
    for (char *word = text; survey->is_own && *word;) {
        size_t length = 0;
        while (isalnum((unsigned char)word[length]) || word[length] == '_') length++;
        if (length)
            string_map_put(reflection->arena, &reflection->literals,
                           arena_format(reflection->arena, "%.*s", (int)length, word), reflection);
        word += length ? length : 1;
    }
}

void note_named_type(Reflection *reflection, Assembly *named_by, Type *type) {
    const Definition *definition = type_definition(type);
    if (definition && type->arguments.count && !type->definition) add_generic_type(reflection, type, named_by);
    if (!named_by->is_framework) note_service(reflection, type);
    if (is_own_assembly(named_by)) {
        keep_data_type(reflection, type);
        keep_type(reflection, type, reflection->guessed_end ? KEEP_DATA : KEEP_PUBLIC, 1);
    } else {
        bool may_construct = definition && (definition->assembly == named_by || !definition->assembly->is_framework);
        keep_type(reflection, type, may_construct ? KEEP_CONSTRUCTORS : KEEP_NAMED, UINT32_MAX);
    }
}

static bool only_compares(const Instruction *instruction) {
    static const char *const comparisons[] = {"op_Equality",    "op_Inequality", "Equals",           "IsAssignableFrom",
                                              "IsAssignableTo", "IsSubclassOf",  "IsInstanceOfType", NULL};
    if (instruction->op == OP_BRANCH || instruction->op == OP_COMPARE) return true;
    return instruction->method && is_one_of(instruction->method->name, comparisons);
}

static void note_function(const Survey *survey, Method *method) {
    Reflection *reflection = survey->reflection;
    // In queries and call sites, the framework makes a delegate only to read its MethodInfo. It never does so for a
    // lambda.
    if (!survey->assembly->is_framework || !(method->name[0] == '<' || is_generated_type(method->owner)))
        PUSH(reflection->arena, &reflection->delegate_targets, method);
}

static void survey_operand(const Survey *survey, const Instruction *instruction, const Location *operand) {
    Reflection *reflection = survey->reflection;
    if (operand->kind == LOCATION_FUNCTION) note_function(survey, operand->method);
    if (operand->kind == LOCATION_DATA && operand->data->type == reflection->frontend->program->string_type &&
        instruction->op != OP_UNSUPPORTED)
        note_literal(survey, operand->data);
    if (operand->kind != LOCATION_TYPE) return;
    if (!only_compares(instruction))
        note_named_type(reflection, survey->assembly, operand->handle);
    else if (survey->is_own)
        keep_data_type(reflection, operand->handle);
}

static bool is_late_binder(const Type *type) {
    return !strcmp(type->name, "NewLateBinding") ||
           (type->name_space && !strcmp(type->name_space, "Microsoft.CSharp.RuntimeBinder"));
}

static void survey_call(const Survey *survey, const Method *callee) {
    static const char *const listings[] = {
        "GetMethod",         "GetMethods",   "GetMember",           "GetMembers",          "GetRuntimeMethod",
        "GetRuntimeMethods", "InvokeMember", "get_DeclaredMethods", "get_DeclaredMembers", NULL};
    Reflection *reflection = survey->reflection;
    bool makes_method = !strcmp(callee->name, "MakeGenericMethod");
    if (makes_method || !strcmp(callee->name, "MakeGenericType"))
        map_put(reflection->arena, &reflection->instantiating_assemblies[makes_method], (uintptr_t)survey->assembly,
                reflection);
    if (is_one_of(callee->name, listings))
        map_put(reflection->arena, &reflection->method_listing_assemblies, (uintptr_t)survey->assembly, reflection);
    if (!survey->is_own || is_own_type(callee->owner)) {
        if (survey->is_own)
            FOR_EACH (argument, &callee->arguments) keep_data_type(reflection, argument);
        return;
    }
    reflection->binds_late |= is_late_binder(callee->owner);
    reflection->lists_methods |= is_one_of(callee->name, listings);
    FOR_EACH (argument, &callee->arguments) keep_data_type(reflection, argument);
    FOR_EACH (argument, &callee->owner->arguments) keep_data_type(reflection, argument);
    bool is_delegate = callee->result->flags & TYPE_IS_DELEGATE;
    if (!is_delegate && (callee->result->definition || callee->result->kind != TYPE_CLASS))
        keep_data_type(reflection, callee->result);
}

static void survey_instruction(const Survey *survey, const Instruction *instruction) {
    Reflection *reflection = survey->reflection;
    Type *type = instruction->op == OP_CHECK_INIT ? NULL : instruction->type;
    // Reflection must give the very descriptor that compiled code tests for, so the catalog has every type that code
    // uses.
    if (type) catalog_type(reflection->catalog, type);
    if (survey->assembly == reflection->frontend->core) return;
    for (uint32_t i = 0; i < instruction->source_count; i++)
        survey_operand(survey, instruction, instruction->sources[i]);
    if (instruction->method) survey_call(survey, instruction->method);
    if (instruction->op == OP_VIRTUAL_FUNCTION && !survey->assembly->is_framework)
        PUSH(reflection->arena, &reflection->delegate_selectors, instruction->method);
    if (survey->is_own && type && !(type->flags & TYPE_IS_DELEGATE)) keep_data_type(reflection, type);
}

// This takes in the methods that ran at build time and are not reached, because what they made is in the program.
void survey_new_bodies(Reflection *reflection) {
    FOR_EACH (method, &reflection->frontend->program->methods) {
        const MethodSource *source = method_source(method);
        if (method->id == reflection->is_surveyed.count) PUSH(reflection->arena, &reflection->is_surveyed, false);
        if (!method->body || reflection->is_surveyed.items[method->id] || !source->definition) continue;
        reflection->is_surveyed.items[method->id] = true;
        const MethodDefinition *code = source->definition->replacement;
        Assembly *assembly = (code ? code : source->definition)->owner->assembly;
        Survey survey = {reflection, method, assembly, is_own_assembly(assembly)};
        // A stub counts as part of the core library, whose operands are not surveyed, unless it replaces a method of
        // another assembly.
        if (assembly == reflection->frontend->stubs &&
            (!code || source->definition->owner->assembly == reflection->frontend->core))
            survey.assembly = reflection->frontend->core;
        FOR_EACH (block, &method->body->blocks)
            FOR_EACH_INSTRUCTION (instruction, block) survey_instruction(&survey, instruction);
    }
}

void reflection_forget_body(Reflection *reflection, const Method *method) {
    if (method->id < reflection->is_surveyed.count) reflection->is_surveyed.items[method->id] = false;
}

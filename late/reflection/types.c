#include "late/reflection/types.h"

#include <string.h>

#include "frontend/load/definitions.h"
#include "frontend/load/listed-members.h"
#include "frontend/load/load-checks.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/read/type-index.h"
#include "late/link.h"

// Each question uses some of these.
typedef struct Question {
    const TypeDescriptor *type;
    LateModule *module;
    Token token;
    uint32_t number;
    const char *name;
    const uint8_t **next, *end;
    const TypeArray *type_arguments, *method_arguments;
    Token *token_result;
} Question;

uint32_t pencil_late_own_number(const TypeDescriptor *type);
LateModule *pencil_late_home(const TypeDescriptor *type, Token *token);
const TypeDescriptor *pencil_late_resolve_type(LateModule *module, Token token, const TypeArray *type_arguments,
                                               const TypeArray *method_arguments);
const TypeDescriptor *pencil_late_read_type(LateModule *module, const uint8_t **next, const uint8_t *end,
                                            const TypeArray *type_arguments, const TypeArray *method_arguments);
const TypeDescriptor *pencil_late_find_type(LateModule *module, Token enclosing, const char *name);
const TypeDescriptor *pencil_late_make_type(TypeKind kind, const TypeDescriptor *head, const TypeArray *arguments);
const TypeDescriptor *pencil_late_method_parameter(const TypeDescriptor *owner, Token method, uint32_t position);
Token pencil_late_next_type(LateModule *module, Token previous);
uint32_t pencil_late_slot(const TypeDescriptor *type, Token method);
uint32_t pencil_late_calling_convention(const TypeDescriptor *type);

const TypeList *types_of_array(Late *late, const TypeArray *array) {
    TypeList *types = NEW(&late->scratch, TypeList);
    for (uint32_t i = 0; i < array->length; i++) {
        Type *type = type_of_descriptor(late, array->items[i]);
        PUSH(&late->scratch, types, type);
    }
    return types;
}

const TypeDescriptor *checked_descriptor(Late *late, Type *type) {
    const Problem *problem = late_has_failed(late) ? NULL : type_load_problem(late->frontend, type);
    if (late_has_failed(late)) return NULL;
    if (!problem) problem = type_source(type)->problem;
    const TypeDescriptor *descriptor = problem ? NULL : descriptor_of_type(late, type);
    // Laying it out may have found one.
    if (!problem) problem = type_source(type)->problem;
    if (problem) late_fail_for(late, problem);
    return late_has_failed(late) ? NULL : descriptor;
}

static const TypeDescriptor *ask_for_type(LateWork *work, Question question) {
    return (const TypeDescriptor *)late_request(work, &question);
}

static Scope scope_of(Late *late, const Question *question) {
    return (Scope){types_of_array(late, question->type_arguments), types_of_array(late, question->method_arguments)};
}

// A late descriptor shares its number with its base. This one it shares with no other, and it takes no request.
uint32_t pencil_late_own_number(const TypeDescriptor *type) {
    return pencil_image.type_count + 1 + type_of_descriptor(NULL, type)->id;
}

static uintptr_t find_home(Late *late, const void *request) {
    const Question *question = request;
    Type *type = type_of_descriptor(late, question->type);
    const Definition *definition = type_definition(type);
    if (!definition->token) return late_fail_for(late, type_source(type)->problem);
    *question->token_result = definition->token;
    return (uintptr_t)module_of(late, definition->assembly);
}

// Where a class, an interface or a value type is defined.
LateModule *pencil_late_home(const TypeDescriptor *type, Token *token) {
    return (LateModule *)late_request(find_home, &(Question){type, .token_result = token});
}

static uintptr_t resolve_token(Late *late, const void *request) {
    const Question *question = request;
    Type *type = resolve_type(question->module->assembly, question->token, scope_of(late, question));
    return (uintptr_t)checked_descriptor(late, type);
}

// The type that a token names whatever the type arguments are. Its key differs from those of rows.
static uint64_t key_of_type(Token token) { return (uint64_t)token << 32; }

static uintptr_t resolve_and_remember(Late *late, const void *request) {
    const Question *question = request;
    Type *type = resolve_definition(question->module->assembly, question->token)->type;
    const TypeDescriptor *descriptor = checked_descriptor(late, type);
    if (descriptor && !pair_table_find(&question->module->rows, key_of_type(question->token)))
        pair_table_add(late->arena, &question->module->rows, key_of_type(question->token), descriptor);
    return (uintptr_t)descriptor;
}

const TypeDescriptor *pencil_late_resolve_type(LateModule *module, Token token, const TypeArray *type_arguments,
                                               const TypeArray *method_arguments) {
    Question question = {
        .module = module, .token = token, .type_arguments = type_arguments, .method_arguments = method_arguments};
    if (token_table(token) == TABLE_TYPE_SPEC || !token) return ask_for_type(resolve_token, question);
    const TypeDescriptor *known = pair_table_find(&module->rows, key_of_type(token));
    return known ? known : ask_for_type(resolve_and_remember, question);
}

static uintptr_t read_one_type(Late *late, const void *request) {
    const Question *question = request;
    Cursor blob = {.bytes = *question->next, .size = (size_t)(question->end - *question->next)};
    Type *type = read_type(question->module->assembly, &blob, scope_of(late, question));
    const TypeDescriptor *descriptor = checked_descriptor(late, type);
    if (descriptor) *question->next += blob.offset; // A request that fails may be run again.
    return (uintptr_t)descriptor;
}

// Reads a type of a signature, and moves past it.
const TypeDescriptor *pencil_late_read_type(LateModule *module, const uint8_t **next, const uint8_t *end,
                                            const TypeArray *type_arguments, const TypeArray *method_arguments) {
    return ask_for_type(read_one_type, (Question){.module = module,
                                                  .next = next,
                                                  .end = end,
                                                  .type_arguments = type_arguments,
                                                  .method_arguments = method_arguments});
}

static uintptr_t find_by_name(Late *late, const void *request) {
    const Question *question = request;
    Assembly *assembly = question->module->assembly;
    Token token = assembly_type_token(assembly, question->token, "", question->name);
    bool is_defined = token_table(token) == TABLE_TYPE_DEF;
    if (!token || (is_defined && is_unfinished(&assembly->metadata, token))) return 0;
    Type *type = (is_defined ? load_definition(assembly, token) : find_definition(assembly, question->name))->type;
    return (uintptr_t)checked_descriptor(late, type);
}

// It follows forwarders. The name has the namespace in it. Null if there is no such type.
const TypeDescriptor *pencil_late_find_type(LateModule *module, Token enclosing, const char *name) {
    return ask_for_type(find_by_name, (Question){.module = module, .token = enclosing, .name = name});
}

static uintptr_t make_from_parts(Late *late, const void *request) {
    const Question *question = request;
    Frontend *frontend = late->frontend;
    Type *head = type_of_descriptor(late, question->type);
    if (question->number == TYPE_POINTER) return (uintptr_t)checked_descriptor(late, pointer_type(frontend, head));
    if (question->number == TYPE_BYREF) return (uintptr_t)checked_descriptor(late, byref_type(frontend, head));
    const TypeList *arguments = types_of_array(late, question->type_arguments);
    if (!type_definition(head) || arguments->count != head->arguments.count)
        return late_fail(late, FAILS_AS_ARGUMENT, NULL, "The type has another number of generic parameters.");
    return (uintptr_t)checked_descriptor(late, instantiate_type(frontend, type_definition(head), arguments->items));
}

// A pointer or a byref to the head or, for any other kind, an instance of it.
const TypeDescriptor *pencil_late_make_type(TypeKind kind, const TypeDescriptor *head, const TypeArray *arguments) {
    return ask_for_type(make_from_parts, (Question){head, .number = kind, .type_arguments = arguments});
}

static uintptr_t find_method_parameter(Late *late, const void *request) {
    const Question *question = request;
    Definition *owner = type_definition(type_of_descriptor(late, question->type));
    MethodDefinition *method = load_method_definition(owner, question->token);
    Map *known = &late_reflection(late)->method_parameters;
    TypeList *parameters = map_get(known, (uintptr_t)method);
    if (!parameters) {
        parameters = NEW(late->arena, TypeList);
        *parameters = new_method_parameters(owner, question->token);
        if (late_has_failed(late)) return 0;
        map_put(late->arena, known, (uintptr_t)method, parameters);
    }
    return (uintptr_t)checked_descriptor(late, parameters->items[question->number]);
}

const TypeDescriptor *pencil_late_method_parameter(const TypeDescriptor *owner, Token method, uint32_t position) {
    return ask_for_type(find_method_parameter, (Question){owner, .token = method, .number = position});
}

static uintptr_t find_next_type(Late *late, const void *request) {
    (void)late;
    const Question *question = request;
    const Metadata *metadata = &question->module->assembly->metadata;
    return token_row(question->token) < metadata_row_count(metadata, TABLE_TYPE_DEF) ? question->token + 1 : 0;
}

// The TypeDef after this one, or zero.
Token pencil_late_next_type(LateModule *module, Token previous) {
    return (Token)late_request(find_next_type, &(Question){.module = module, .token = previous});
}

static uintptr_t find_slot(Late *late, const void *request) {
    const Question *question = request;
    Definition *definition = type_definition(type_of_descriptor(late, question->type));
    SlotNumbers *slots = &late_reflection(late)->slots;
    return question->token ? slot_number(slots, load_method_definition(definition, question->token))
                           : count_slots(slots, definition);
}

// The virtual slot of a method of the type. With no method, the count of its slots.
uint32_t pencil_late_slot(const TypeDescriptor *type, Token method) {
    return (uint32_t)late_request(find_slot, &(Question){type, .token = method});
}

static uintptr_t find_convention(Late *late, const void *descriptor) {
    return type_source(type_of_descriptor(late, descriptor))->position & CONVENTION_MASK;
}

uint32_t pencil_late_calling_convention(const TypeDescriptor *type) {
    return (uint32_t)late_request(find_convention, type);
}

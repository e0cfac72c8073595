// A proved call is taken on trust: the proof does not look at how the library carries it out. That is safe because of
// what the rules below keep true together.
//
// - The catalog has every type that the program can get hold of, with all of its attributes and interfaces.
// - A member comes only from a listing of a known type, and the catalog then has all rows of that type and its bases.
//   So any member can be asked about itself.
// - Each member that can be got hold of has code, if any member of its kind can be invoked.
#include "frontend/reflection/proved-calls.h"

#include "frontend/load/definitions.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"

typedef struct Call {
    CallProver *prover;
    Arena *arena;
    Demands *demands;
    const Method *callee, *caller;
    const Instruction *instruction;
    uint32_t detail;
} Call;

struct CallRule {
    const char *types, *methods; // Names, with spaces between them. Each type has each method, in all its overloads.
    bool (*prove)(const Call *call);
    uint32_t detail;
};

// The position of the callee's first System.Type from `start` on, counting `this`. Past the end if there is none.
static uint32_t type_position(const Call *call, uint32_t start) {
    const TypeList *parameters = &call->callee->parameters;
    while (start < parameters->count && parameters->items[start] != call->callee->owner->program->runtime_type &&
           !type_is_known(parameters->items[start], "System", "Type"))
        start++;
    return start;
}

// In each method that has a rule, the parameters before this one are scalars, so each is one source of the call.
static bool find_types_at(const Call *call, uint32_t position, TypeList *types) {
    if (!call->instruction || position >= call->callee->parameters.count ||
        !find_type_values(call->caller->body, call->instruction->sources[position], types, call->arena))
        return false;
    // What is kept for one type may construct a larger one, which the call may then be given in its turn.
    FOR_EACH (type, types)
        if (type->depth > DEEPEST_KEPT_TYPE || type_source(type)->problem) return false;
    return true;
}

static bool find_given_types(const Call *call, TypeList *types) {
    return find_types_at(call, type_position(call, 0), types);
}

static void demand_vectors(const Call *call, const TypeList *elements) {
    FOR_EACH (element, elements)
        if (!(element->flags & (TYPE_IS_OPEN | TYPE_IS_BYREF_LIKE)) && element->storage != STORAGE_VOID &&
            element->kind != TYPE_BYREF)
            PUSH(call->arena, &call->demands->objects, vector_type(call->prover->frontend, element));
}

static bool asks_nothing(const Call *call) {
    (void)call;
    return true;
}

// A catalog has neither the parameters nor the name of a function pointer's type.
static bool has_function_pointer_member(Frontend *frontend, Type *type) {
    Definition *definition = type_definition(type);
    FOR_EACH_ROW (token, definition->fields)
        if (mentions_function_pointer(load_field(frontend, type, token)->type)) return true;
    FOR_EACH_ROW (token, definition->methods) {
        Signature signature = open_signature(load_method_definition(definition, token));
        if (mentions_function_pointer(signature.result)) return true;
        FOR_EACH (parameter, &signature.parameters)
            if (mentions_function_pointer(parameter)) return true;
    }
    return false;
}

// The virtual machine makes up the members of arrays and the code of delegates.
static bool can_be_listed(Frontend *frontend, Type *type) {
    if (type->kind > TYPE_VALUE || (type->flags & (TYPE_IS_OPEN | TYPE_IS_DELEGATE))) return false;
    for (type_load_hierarchy(type); type; type = type->base)
        if (!type_definition(type)->assembly->is_framework && has_function_pointer_member(frontend, type)) return false;
    return true;
}

static bool lists_members(const Call *call) {
    TypeList types = {0};
    if (!find_given_types(call, &types)) return false;
    FOR_EACH (type, &types)
        if (!can_be_listed(call->prover->frontend, type)) return false;
    FOR_EACH (type, &types) PUSH(call->arena, &call->demands->listings, (Listing){type, call->detail});
    return true;
}

static bool uses_members(const Call *call) {
    call->demands->used_kinds |= call->detail;
    return true;
}

static bool makes_object(const Call *call) {
    TypeList types = {0};
    if (!find_given_types(call, &types)) return false;
    FOR_EACH (type, &types) PUSH(call->arena, &call->demands->objects, type);
    return true;
}

static bool activates(const Call *call) { return lists_members(call) && makes_object(call) && uses_members(call); }

static bool makes_array(const Call *call) {
    TypeList elements = {0};
    if (!find_given_types(call, &elements)) return false;
    demand_vectors(call, &elements);
    return true;
}

static bool lists_enum(const Call *call) {
    call->demands->lists_any_enum |= !makes_array(call);
    return true;
}

// A TypedReference gets its type from a `typeof`.
static bool boxes_reference(const Call *call) { return call->demands->makes_named_types = true; }

// The attributes come in an array of the type that is asked for.
static bool makes_attributes(const Call *call) {
    uint32_t position = type_position(call, 1);
    TypeList wanted = {0};
    if (position < call->callee->parameters.count && !find_types_at(call, position, &wanted)) return false;
    demand_vectors(call, &wanted);
    return call->demands->makes_attributes = true;
}

static bool gives_assembly_of_type(const Call *call) {
    TypeList types = {0};
    bool is_known = find_given_types(call, &types);
    FOR_EACH (type, &types) {
        is_known &= type_definition(type) != NULL;
        if (is_known) PUSH(call->arena, &call->demands->assemblies, type_definition(type)->assembly);
    }
    call->demands->holds_any_assembly |= !is_known;
    return true;
}

static bool gives_entry_assembly(const Call *call) {
    PUSH(call->arena, &call->demands->assemblies, call->prover->frontend->input);
    return true;
}

static bool gives_assembly_of_caller(const Call *call) {
    const MethodDefinition *caller = call->caller ? method_definition(call->caller) : NULL;
    if (!caller || caller->owner->assembly == call->prover->frontend->core) return false;
    PUSH(call->arena, &call->demands->assemblies, caller->owner->assembly);
    return true;
}

static bool reads_resources(const Call *call) { return call->demands->reads_resources = true; }

// Marshal is given a type or else an object, which is the argument at `detail`.
static bool marshals(const Call *call) {
    if (type_position(call, 0) < call->callee->parameters.count) return makes_object(call);
    return call->instruction && find_object_types(call->caller->body, call->instruction->sources[call->detail],
                                                  &call->demands->objects, call->arena);
}

#define TYPES "Type RuntimeType"
#define PROPERTY "RuntimePropertyInfo"
#define FIELD "RuntimeFieldInfo RtFieldInfo MdFieldInfo"
#define METHOD "RuntimeMethodInfo RuntimeConstructorInfo"
#define MEMBERS PROPERTY " " FIELD " " METHOD " RuntimeEventInfo RuntimeParameterInfo"
#define DECORATED MEMBERS " RuntimeType RuntimeAssembly"

static const CallRule rules[] = {
    {TYPES, "GetProperty GetProperties", lists_members, PROPERTIES},
    {TYPES, "GetField GetFields", lists_members, FIELDS},
    {TYPES, "GetMethod GetMethods", lists_members, METHODS},
    {TYPES, "GetConstructor GetConstructors", lists_members, CONSTRUCTORS},
    {TYPES, "GetMember GetMembers", lists_members, ALL_MEMBERS},
    {"RuntimeType", "GetInterface GetInterfaces", asks_nothing, 0},
    {"LoadedTypeQueries", "IsAssignable BaseOfParameter DeclaringMethod RunStaticConstructor", asks_nothing, 0},

    {MEMBERS " RuntimeAssembly Attribute", "ToString Equals GetHashCode", asks_nothing, 0},
    {MEMBERS, "get_Name get_Attributes get_MetadataToken get_DeclaringType get_ReflectedType", asks_nothing, 0},
    {PROPERTY, "get_PropertyType GetIndexParameters GetConstantValue GetRawConstantValue", asks_nothing, 0},
    {FIELD, "get_FieldType GetRawConstantValue", asks_nothing, 0},
    {METHOD, "get_ReturnType get_ReturnParameter GetParameters GetParametersAsSpan", asks_nothing, 0},
    {METHOD, "get_CallingConvention GetMethodImplementationFlags GetBaseDefinition", asks_nothing, 0},
    {METHOD, "get_IsGenericMethod get_IsGenericMethodDefinition GetGenericArguments", asks_nothing, 0},
    {METHOD, "get_ContainsGenericParameters", asks_nothing, 0},
    {"RuntimeParameterInfo", "get_ParameterType get_HasDefaultValue get_DefaultValue", asks_nothing, 0},

    {PROPERTY, "GetValue SetValue", uses_members, PROPERTIES},
    {FIELD, "GetValue SetValue", uses_members, FIELDS},
    {"RuntimeMethodInfo", "Invoke", uses_members, METHODS | PROPERTIES},
    {"RuntimeConstructorInfo", "Invoke", uses_members, CONSTRUCTORS},
    {"Activator", "CreateInstance", activates, CONSTRUCTORS},

    {DECORATED, "IsDefined", asks_nothing, 0},
    // These make the attributes that a parameter inherits, even to answer IsDefined.
    {"Attribute CustomAttributeExtensions", "IsDefined GetCustomAttribute GetCustomAttributes", makes_attributes, 0},
    {DECORATED " MemberInfo ParameterInfo Assembly", "GetCustomAttributes", makes_attributes, 0},

    {TYPES, "get_Assembly", gives_assembly_of_type, 0},
    {"Assembly", "GetEntryAssembly", gives_entry_assembly, 0},
    {"Assembly", "GetExecutingAssembly", gives_assembly_of_caller, 0},
    {"RuntimeAssembly", "GetName get_FullName get_Location get_IsDynamic", asks_nothing, 0},
    {"RuntimeAssembly", "GetManifestResourceStream GetManifestResourceNames", reads_resources, 0},

    {"Array", "CreateInstance", makes_array, 0},
    {"Array", "CreateInstanceFromArrayType", makes_object, 0},
    {TYPES, "MakeArrayType", makes_array, 0},
    {"Enum", "GetValues", lists_enum, 0},
    {TYPES, "GetEnumValues", lists_enum, 0},
    {"RuntimeHelpers", "GetUninitializedObject", makes_object, 0},
    {"TypedReference", "ToObject", boxes_reference, 0},
    {"Marshal", "SizeOf OffsetOf StructureToPtr DestroyStructure GetFunctionPointerForDelegate", marshals, 0},
    {"Marshal", "PtrToStructure GetDelegateForFunctionPointer", marshals, 1},
    {"Marshalling", "SizeOf", makes_object, 0},
};

static const char *next_word(const char *word) {
    word += strcspn(word, " ");
    return *word ? word + 1 : NULL;
}

static void index_rules(CallProver *prover) {
    for (const CallRule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        for (const char *type = rule->types; type; type = next_word(type))
            for (const char *method = rule->methods; method; method = next_word(method))
                string_map_put(prover->arena, &prover->rules,
                               arena_format(prover->arena, "%.*s.%.*s", (int)strcspn(type, " "), type,
                                            (int)strcspn(method, " "), method),
                               (void *)rule);
}

// A generic overload passes a `typeof` to the plain one, or needs no reflection at all, so the proof looks inside it.
const CallRule *find_call_rule(CallProver *prover, const Method *callee) {
    if (!is_of_core_library(callee) || method_source(callee)->kind != METHOD_DEFINED || callee->arguments.count)
        return NULL;
    if (!prover->rules.count) index_rules(prover);
    return string_map_get(&prover->rules, arena_format(prover->arena, "%s.%s", callee->owner->name, callee->name));
}

bool prove_call(CallProver *prover, const CallRule *rule, const Method *callee, const Method *caller,
                const Instruction *call) {
    return rule->prove(&(Call){prover, prover->arena, prover->demands, callee, caller, call, rule->detail});
}

bool is_hidden_by_proved_calls(const Type *type) {
    static const char *const starts[] = {
        "RuntimeModule", "RuntimeCustomAttributeData",  "Signature", "Modified", "CustomAttributeTypedArgument",
        "TypeDelegator", "CustomAttributeNamedArgument"};
    const Definition *definition = type->kind <= TYPE_VALUE ? type_definition(type) : NULL;
    if (!definition || definition->assembly != definition->assembly->frontend->core || !type->name_space ||
        (type->flags & TYPE_IS_ENUM))
        return false;
    if (strcmp(type->name_space, "System.Reflection") != 0) return !strcmp(type->name_space, "System.Reflection.Emit");
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncmp(type->name, starts[i], strlen(starts[i]))) return true;
    return false;
}

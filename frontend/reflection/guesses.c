// Guesses which instances MakeGenericType and MakeGenericMethod will ask for, since none can be made at run time.
//
// The arguments are the types that the user's own code uses: alone, or in the lists that serialisers and containers
// build from one type. The likeliest lists go first, a few at a time, until all are done or the budget is spent.
#include "frontend/load/constraints.h"
#include "frontend/load/definitions.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/reflection/state.h"

enum {
    MOST_GUESSED_METHODS = 150000,
    LISTS_AT_A_TIME = 32,
    MOST_PAIRED_TYPES = 16,
    CONSTRUCTOR_LIST_LENGTH = 4,
};

void add_generic_type(Reflection *reflection, Type *definition, Assembly *named_by) {
    Assembly *known = map_get(&reflection->generic_types, definition->id);
    if (known && (is_own_assembly(known) || !is_own_assembly(named_by))) return;
    map_put(reflection->arena, &reflection->generic_types, definition->id, named_by);
    PUSH(reflection->arena, &reflection->generics, (Generic){.type = definition, .named_by = named_by});
    // The instances that are in the catalog already need their members too, so every type is looked at again.
    reflection->done.described = 1;
}

void add_generic_method(Reflection *reflection, Type *owner, MethodDefinition *method) {
    uint64_t key = (uint64_t)owner->id << 32 | method->token;
    if (map_get(&reflection->generic_methods, key)) return;
    map_put(reflection->arena, &reflection->generic_methods, key, method);
    const KeptType *kept = map_get(&reflection->kept_types, owner->id);
    Assembly *named_by = kept->level >= KEEP_PUBLIC ? reflection->frontend->input : method->owner->assembly;
    PUSH(reflection->arena, &reflection->generics, (Generic){.type = owner, .method = method, .named_by = named_by});
}

static void add_list(Reflection *reflection, BytesMap *known, ListOrigin origin, Type *first, const TypeList *rest) {
    TypeList types = {0};
    if (first) PUSH(reflection->arena, &types, first);
    FOR_EACH (type, rest) {
        if (type->kind > TYPE_ARRAY || (type->flags & TYPE_IS_BYREF_LIKE) || type_source(type)->problem) return;
        PUSH(reflection->arena, &types, type);
    }
    ArgumentList *list = bytes_map_get(known, types.items, types.count * sizeof(Type *));
    if (!list) {
        list = NEW(reflection->arena, ArgumentList);
        list->types = types;
        bytes_map_put(reflection->arena, known, types.items, types.count * sizeof(Type *), list);
        PUSH(reflection->arena, &reflection->argument_lists, list);
    }
    list->origins |= origin;
}

static void add_arguments_of(Reflection *reflection, BytesMap *known, Type *type, const Type *source) {
    Type *element = source->element;
    TypeList arguments = type_is_array(source) ? (TypeList){&element, 1, 1} : source->arguments;
    if (!arguments.count || (source->flags & TYPE_IS_DELEGATE)) return;
    add_list(reflection, known, ARGUMENTS_OF_TYPE, NULL, &arguments);
    add_list(reflection, known, TYPE_AND_ITS_ARGUMENTS, type, &arguments);
}

static void add_member_lists(Reflection *reflection, BytesMap *known, Type *type) {
    for (Type *level = type; level && is_own_type(level); level = level->base) {
        Definition *definition = type_definition(level);
        for (Token token = definition->fields.first; token < definition->fields.end; token++) {
            Field *field = load_field(reflection->frontend, level, token);
            if (!field->is_static) add_list(reflection, known, TYPE_AND_MEMBER, type, &(TypeList){&field->type, 1, 1});
        }
        for (Token token = definition->methods.first; token < definition->methods.end; token++) {
            const MethodDefinition *method = load_method_definition(definition, token);
            bool is_getter = (method->flags & (METHOD_SPECIAL_NAME | MEMBER_STATIC)) == METHOD_SPECIAL_NAME &&
                             (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC && !strncmp(method->name, "get_", 4);
            if (!is_getter) continue;
            Type *result = read_signature(definition->assembly, method->signature, type_scope(level)).result;
            add_list(reflection, known, TYPE_AND_MEMBER, type, &(TypeList){&result, 1, 1});
        }
    }
}

// System.Text.Json has a converter for a type and the parameters of its constructor, filled up with `object`.
static void add_constructor_lists(Reflection *reflection, BytesMap *known, Type *type) {
    Definition *definition = type_definition(type);
    const MethodDefinition *method = definition ? methods_named(definition, ".ctor") : NULL;
    for (; method; method = method->next_overload) {
        TypeList types = read_signature(definition->assembly, method->signature, type_scope(type)).parameters;
        bool is_public = (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC;
        if (!types.count || types.count > CONSTRUCTOR_LIST_LENGTH || types.items[0] == type ||
            !(is_public || is_own_type(type)))
            continue;
        while (types.count < CONSTRUCTOR_LIST_LENGTH)
            PUSH(reflection->arena, &types, reflection->frontend->program->object_type);
        add_list(reflection, known, TYPE_AND_CONSTRUCTOR, type, &types);
    }
}

static bool is_collection(Type *type) {
    type_load_hierarchy(type);
    FOR_EACH (interface, &type->interfaces)
        if (type_is_known(interface, "System.Collections", "IEnumerable")) return true;
    return false;
}

static void make_lists(Reflection *reflection) {
    BytesMap known = {0};
    FOR_EACH (type, &reflection->arguments) {
        add_list(reflection, &known, ONE_TYPE, type, &(TypeList){0});
        add_arguments_of(reflection, &known, type, type);
        bool is_of_framework = type_definition(type) && type_definition(type)->assembly->is_framework;
        if (!(type->flags & (TYPE_IS_DELEGATE | TYPE_IS_NULLABLE)) && !is_collection(type) &&
            (!is_of_framework || type->definition))
            add_constructor_lists(reflection, &known, type);
        if (type->definition && !is_own_type(type) && !is_collection(type)) continue;
        FOR_EACH (interface, &type->interfaces)
            if (is_own_type(interface) || (is_collection(interface) && type->element_code != ELEMENT_STRING))
                add_arguments_of(reflection, &known, type, interface);
        if (is_own_type(type)) add_member_lists(reflection, &known, type);
    }
    uint32_t count = reflection->arguments.count < MOST_PAIRED_TYPES ? reflection->arguments.count : MOST_PAIRED_TYPES;
    for (uint32_t i = 0; i < count * count; i++)
        add_list(reflection, &known, ANY_TWO_TYPES, reflection->arguments.items[i / count],
                 &(TypeList){&reflection->arguments.items[i % count], 1, 1});
}

bool accepts_arguments(const Generic *generic, const TypeList *types) {
    const Definition *definition = type_definition(generic->type);
    TokenRange rows = metadata_find(&definition->assembly->metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER,
                                    generic->method ? generic->method->token : definition->token);
    if (rows.end - rows.first != types->count) return false;
    Scope scope = generic->method ? (Scope){&generic->type->arguments, types} : (Scope){types, NULL};
    FOR_EACH (type, types)
        if (argument_fitness(definition->assembly, rows.first + type_index, type, scope) != ARGUMENT_FITS) return false;
    return true;
}

static uint32_t wanted_origins(const Generic *generic) {
    uint32_t origins = ONE_TYPE | ARGUMENTS_OF_TYPE | TYPE_AND_ITS_ARGUMENTS;
    if (is_own_assembly(generic->named_by)) return origins | TYPE_AND_MEMBER | ANY_TWO_TYPES;
    // A library makes a collection only to fill a member that is declared as another.
    if (!generic->method && is_collection(generic->type)) return ARGUMENTS_OF_TYPE;
    return origins | (generic->named_by->is_framework && !generic->method ? TYPE_AND_CONSTRUCTOR : TYPE_AND_MEMBER);
}

// A converter of Memory<T> is of no use to a program that has no Memory<T>.
static bool serves_known_types(const Reflection *reflection, Type *instance) {
    type_load_hierarchy(instance);
    for (const Type *base = instance->base; base; base = base->base) {
        FOR_EACH (argument, &base->arguments) {
            const KeptType *kept = map_get(&reflection->kept_types, argument->id);
            if (argument->depth && argument != instance && !(kept && kept->is_argument)) return false;
        }
    }
    return true;
}

static bool has_instantiating_assembly(const Reflection *reflection, bool is_of_method, bool must_be_own) {
    FOR_EACH (assembly, &reflection->frontend->assemblies->open)
        if (map_get(&reflection->instantiating_assemblies[is_of_method], (uintptr_t)assembly) &&
            (!must_be_own || is_own_assembly(assembly)))
            return true;
    return false;
}

static bool may_be_made(const Reflection *reflection, const Generic *generic) {
    bool is_of_method = generic->method != NULL;
    if (!is_own_assembly(generic->named_by))
        return is_of_method ? has_instantiating_assembly(reflection, true, false)
                            : generic->type->kind != TYPE_INTERFACE &&
                                  map_get(&reflection->instantiating_assemblies[false], (uintptr_t)generic->named_by) &&
                                  generic->named_by != reflection->frontend->stubs;
    bool is_named = is_of_method ? is_literal(reflection, generic->method->name) : generic->type->use->is_named;
    return (is_of_method || generic->type->kind != TYPE_INTERFACE) &&
           has_instantiating_assembly(reflection, is_of_method, !is_named);
}

static void try_list(Reflection *reflection, const Generic *generic, const ArgumentList *list) {
    if (!(list->origins & wanted_origins(generic)) || !accepts_arguments(generic, &list->types)) return;
    if (generic->method) {
        keep_method(reflection, generic->type, generic->method, &list->types);
        return;
    }
    Type *instance = instantiate_type(reflection->frontend, type_definition(generic->type), list->types.items);
    if (is_own_assembly(generic->named_by) || serves_known_types(reflection, instance))
        catalog_type(reflection->catalog, instance);
}

bool guess_instances(Reflection *reflection) {
    const Program *program = reflection->frontend->program;
    if (!is_reached(reflection, MAY_USE_MEMBERS)) return false;
    if (!reflection->guessed_end) {
        make_lists(reflection);
        reflection->guess_ceiling = program->reached.count + MOST_GUESSED_METHODS;
    }
    uint32_t count = reflection->argument_lists.count;
    if (program->reached.count > reflection->guess_ceiling) return false;
    bool has_tried = reflection->guessed_end < count;
    if (has_tried) reflection->guessed_end += LISTS_AT_A_TIME;
    for (uint32_t i = 0; i < reflection->generics.count; i++) {
        Generic *generic = &reflection->generics.items[i];
        uint32_t end = reflection->guessed_end < count ? reflection->guessed_end : count;
        if (generic->tried_end == end || !may_be_made(reflection, generic)) continue;
        has_tried = true;
        while (generic->tried_end < end)
            try_list(reflection, generic, reflection->argument_lists.items[generic->tried_end++]);
    }
    return has_tried;
}

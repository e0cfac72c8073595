// A slot is named by the method that introduces it. Which methods share a slot is decided between definitions, in terms
// of placeholders: in A<T>, M(T) and M(int) stay apart even when T is int.
#include "frontend/load/dispatch.h"

#include "frontend/load/definitions.h"
#include "frontend/load/hierarchy.h"
#include "frontend/load/methods.h"
#include "frontend/load/recovery.h"
#include "frontend/load/types.h"

// A method, and the instance of its type.
typedef struct Found {
    MethodDefinition *method;
    Type *owner;
} Found;

// A MethodImpl row.
typedef struct Override {
    Found declaration;
    Token body;
} Override;

// Steps through those of a type's MethodImpl rows that override a method with a certain name.
typedef struct Overrides {
    Type *type;
    const char *name;
    TokenRange rows;
    Override current;
} Overrides;

static Overrides overrides_of(Type *type, const char *name) {
    Definition *definition = type_definition(type);
    if (!definition || !definition->token) return (Overrides){0};
    if (!definition->overrides.end)
        definition->overrides =
            metadata_find(&definition->assembly->metadata, TABLE_METHOD_IMPL, METHOD_IMPL_CLASS, definition->token);
    return (Overrides){.type = type, .name = name, .rows = definition->overrides};
}

static bool next_override(Overrides *overrides) {
    while (overrides->rows.first < overrides->rows.end) {
        Assembly *assembly = type_definition(overrides->type)->assembly;
        const Metadata *metadata = &assembly->metadata;
        Token row = take_row(&overrides->rows);
        Token declaration = metadata_cell(metadata, row, METHOD_IMPL_DECLARATION);
        int name_column = token_table(declaration) == TABLE_MEMBER_REF ? MEMBER_REF_NAME : METHOD_DEF_NAME;
        if (strcmp(metadata_text(metadata, declaration, name_column), overrides->name) != 0) continue;
        Found *found = &overrides->current.declaration;
        found->method = resolve_method_definition(assembly, declaration, type_scope(overrides->type), &found->owner);
        overrides->current.body = metadata_cell(metadata, row, METHOD_IMPL_BODY);
        if (found->method) return true;
    }
    return false;
}

static Found override_body(const Overrides *overrides) {
    Type *type = overrides->type;
    Found found;
    found.method = resolve_method_definition(type_definition(type)->assembly, overrides->current.body, type_scope(type),
                                             &found.owner);
    found.owner = found.method ? find_ancestor(type, found.method->owner) : NULL;
    return found.owner ? found : (Found){0};
}

// Finds a virtual method that `holder` declares. In an instance of a generic type, several may have the same signature.
// CoreCLR then takes the first of them, but the last if `holder` is a base of the type in question.
static MethodDefinition *find_virtual(Type *holder, const char *name, const Signature *signature, bool is_for_interface,
                                      bool is_base) {
    MethodDefinition *found = NULL;
    MethodDefinition *method = type_definition(holder) ? methods_named(type_definition(holder), name) : NULL;
    for (; method && (is_base || !found); method = method->next_overload) {
        bool is_visible = !is_for_interface || (method->flags & MEMBER_ACCESS_MASK) == MEMBER_PUBLIC;
        if ((method->flags & METHOD_VIRTUAL) && is_visible &&
            method_has_signature(method, type_scope(holder), signature))
            found = method;
    }
    return found;
}

static MethodDefinition *find_slot(Frontend *frontend, MethodDefinition *method) {
    if ((method->flags & (METHOD_VIRTUAL | METHOD_NEW_SLOT)) != METHOD_VIRTUAL) return method;
    Signature signature = open_signature(method);
    Type *open = open_instance(frontend, method->owner);
    type_load_hierarchy(open);
    for (Type *ancestor = open->base; ancestor; ancestor = ancestor->base) {
        MethodDefinition *overridden = find_virtual(ancestor, method->name, &signature, false, true);
        if (overridden) return slot_of(frontend, overridden);
    }
    return method;
}

static void forget_slot(void *method) { ((MethodDefinition *)method)->slot = NULL; }

MethodDefinition *slot_of(Frontend *frontend, MethodDefinition *method) {
    if (method->slot) return method->slot;
    method->slot = method;
    method->slot = find_slot(frontend, method);
    undo_if_failed(frontend, forget_slot, method);
    return method->slot;
}

// The most derived class that says what is in the slot.
static Found nearest_in_slot(Frontend *frontend, Type *type, MethodDefinition *slot) {
    type_load_hierarchy(type);
    for (Type *level = type; level; level = level->base) {
        for (Overrides overrides = overrides_of(level, slot->name); next_override(&overrides);)
            if (slot_of(frontend, overrides.current.declaration.method) == slot) return override_body(&overrides);
        MethodDefinition *method = type_definition(level) ? methods_named(type_definition(level), slot->name) : NULL;
        for (; method; method = method->next_overload)
            if (slot_of(frontend, method) == slot) return (Found){method, level};
    }
    return (Found){0};
}

// A MethodImpl can fill this slot with a method that belongs to another slot. Whatever overrides that method in its own
// slot then fills this one too. Covariant returns rest on that.
static Found class_implementation(Frontend *frontend, Type *type, MethodDefinition *method) {
    MethodDefinition *slot = slot_of(frontend, method);
    Found found = nearest_in_slot(frontend, type, slot);
    while (found.method && slot_of(frontend, found.method) != slot) {
        slot = slot_of(frontend, found.method);
        Found next = nearest_in_slot(frontend, type, slot);
        if (!next.method || find_ancestor(found.owner, next.method->owner)) break;
        found = next;
    }
    return found;
}

static bool implements(const Type *type, const Type *interface) {
    FOR_EACH (candidate, &type->interfaces)
        if (candidate == interface) return true;
    return false;
}

static bool serves_for(Type *candidate, Type *wanted, bool allows_variance) {
    if (candidate == wanted) return !allows_variance;
    if (!allows_variance || candidate->definition != wanted->definition || !wanted->variances) return false;
    return type_is_assignable(candidate, wanted);
}

// CoreCLR lists the interfaces of a class after those of its base.
static bool is_listed_before(const Type *type, const Type *a, const Type *b) {
    while (type->base && implements(type->base, a) && implements(type->base, b)) type = type->base;
    if (type->base && implements(type->base, a) != implements(type->base, b)) return implements(type->base, a);
    FOR_EACH (interface, &type->interfaces)
        if (interface == a || interface == b) return interface == a;
    return false;
}

// What a class, in terms of placeholders, maps a method of its interface at `index` to.
static MethodDefinition *mapped_method(Type *open, uint32_t index, const MethodDefinition *wanted) {
    Type *interface = open->interfaces.items[index];
    for (Overrides overrides = overrides_of(open, wanted->name); next_override(&overrides);)
        if (overrides.current.declaration.method == wanted && overrides.current.declaration.owner == interface)
            return override_body(&overrides).method;
    if (index >= type_source(open)->declared_count || (wanted->flags & MEMBER_STATIC)) return NULL;
    Signature signature = read_signature(wanted->owner->assembly, wanted->signature, type_scope(interface));
    // Where a base has the interface already, only this class's own methods take it over.
    bool looks_in_bases = open->base && !implements(open->base, interface);
    for (Type *holder = open; holder; holder = looks_in_bases ? holder->base : NULL) {
        MethodDefinition *match = find_virtual(holder, wanted->name, &signature, true, holder != open);
        if (match) return match;
    }
    return NULL;
}

// The method that this one class maps an interface's method to.
static Found mapped_at_level(Frontend *frontend, Type *level, const Method *method, bool allows_variance) {
    const MethodDefinition *wanted = method_definition(method);
    if (!type_definition(level)) return (Found){0};
    Type *open = open_instance(frontend, type_definition(level));
    type_load_hierarchy(open);
    Found found = {0};
    const Type *served = NULL;
    FOR_EACH (interface, &open->interfaces) {
        if (type_definition(interface) != wanted->owner) continue;
        if (!serves_for(substitute(frontend, interface, type_scope(level)), method->owner, allows_variance)) continue;
        MethodDefinition *match = mapped_method(open, interface_index, wanted);
        Type *owner = match ? find_ancestor(level, match->owner) : NULL;
        if (!owner || (served && is_listed_before(open, served, interface))) continue;
        found = (Found){match, owner};
        served = interface;
    }
    return found;
}

static Found default_in(Type *interface, const Method *method, bool allows_variance) {
    MethodDefinition *wanted = method_definition(method);
    if (type_definition(interface) == wanted->owner) {
        bool has_body = !(wanted->flags & METHOD_ABSTRACT) && serves_for(interface, method->owner, allows_variance);
        return has_body ? (Found){wanted, interface} : (Found){0};
    }
    for (Overrides overrides = overrides_of(interface, wanted->name); next_override(&overrides);) {
        Found declaration = overrides.current.declaration;
        if (declaration.method == wanted && serves_for(declaration.owner, method->owner, allows_variance))
            return override_body(&overrides);
    }
    return (Found){0};
}

typedef VECTOR(Found) FoundList;

// Adds a default method to the candidates. If its interface is more specific than those of some earlier candidates, it
// takes the place of the first of them, and the places of the others are left empty.
static void add_default(Frontend *frontend, FoundList *candidates, Found found, bool allows_variance) {
    if (!found.method) return;
    bool is_placed = false;
    for (uint32_t i = 0; i < candidates->count; i++) {
        Found *rival = &candidates->items[i];
        if (!rival->method || (allows_variance && type_definition(rival->owner) == type_definition(found.owner)))
            continue;
        if (type_is_assignable(found.owner, rival->owner)) {
            *rival = is_placed ? (Found){0} : found;
            is_placed = true;
        } else if (type_is_assignable(rival->owner, found.owner)) {
            return;
        }
    }
    if (!is_placed) PUSH(frontend->arena, candidates, found);
}

// The default method whose interface is more specific than those of all others. With variance a tie is no fault: it
// goes to the interface that was new in the most derived class.
static Found most_specific_default(Frontend *frontend, Type *type, const Method *method, bool allows_variance,
                                   bool *is_ambiguous) {
    FoundList candidates = {0};
    if (type->kind == TYPE_INTERFACE)
        add_default(frontend, &candidates, default_in(type, method, allows_variance), allows_variance);
    for (const Type *level = type; level; level = level->base) {
        FOR_EACH (interface, &level->interfaces)
            if (!level->base || !implements(level->base, interface))
                add_default(frontend, &candidates, default_in(interface, method, allows_variance), allows_variance);
    }
    Found best = {0};
    FOR_EACH (candidate, &candidates) {
        if (!best.method)
            best = candidate;
        else if (candidate.method && !allows_variance)
            *is_ambiguous = true;
    }
    return best;
}

static Found interface_implementation(Frontend *frontend, Type *type, const Method *method, bool *is_ambiguous) {
    type_load_hierarchy(type);
    for (Type *level = type->kind == TYPE_INTERFACE ? NULL : type; level; level = level->base) {
        Found found = mapped_at_level(frontend, level, method, false);
        if (!found.method && method->owner->variances) found = mapped_at_level(frontend, level, method, true);
        if (!found.method) continue;
        bool is_virtual = (found.method->flags & (METHOD_VIRTUAL | MEMBER_STATIC)) == METHOD_VIRTUAL;
        return is_virtual ? class_implementation(frontend, type, found.method) : found;
    }
    Found found = most_specific_default(frontend, type, method, false, is_ambiguous);
    return found.method ? found : most_specific_default(frontend, type, method, true, is_ambiguous);
}

MethodDefinition *mapped_implementation(Frontend *frontend, Type *type, Type *interface, MethodDefinition *method,
                                        Type **owner) {
    Method wanted = {.source = &(MethodSource){.definition = method}, .owner = interface};
    bool is_ambiguous = false;
    Found found = interface_implementation(frontend, type, &wanted, &is_ambiguous);
    *owner = found.owner;
    return is_ambiguous ? NULL : found.method;
}

bool method_is_per_type_call(const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    if (!definition || !definition->is_per_type) return false;
    return method->arguments.items[0] == known_type(definition->owner->assembly->frontend, "Pencil.Exact");
}

Type *receiver_type(const Method *method) {
    return method_is_per_type_call(method) ? method->parameters.items[0] : method->owner;
}

bool method_is_overridable(const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    if (!definition || method_source(method)->kind != METHOD_DEFINED) return false;
    return (definition->flags & (METHOD_VIRTUAL | METHOD_FINAL)) == METHOD_VIRTUAL &&
           !(method->owner->flags & TYPE_IS_SEALED);
}

// The generic interfaces of T[] are the generic methods of SZArrayHelper, which take the array as `this`.
static Method *vector_implementation(Frontend *frontend, const Method *method) {
    return known_method(frontend, "System.SZArrayHelper", method->name, method->parameters.count - 1,
                        method->owner->arguments.items[0]);
}

Method *find_implementation(Frontend *frontend, Type *type, Method *method) {
    MethodDefinition *definition = method_definition(method);
    if (!definition || !type_is_assignable(type, receiver_type(method))) return NULL;
    if (method_is_per_type_call(method))
        return instantiate_method(frontend, definition, method->owner, &(TypeList){&type, 1, 1});
    if (!(definition->flags & METHOD_VIRTUAL)) return method;
    bool is_of_interface = method->owner->kind == TYPE_INTERFACE;
    if (is_of_interface && type->kind == TYPE_VECTOR && method->owner->definition)
        return vector_implementation(frontend, method);
    bool is_ambiguous = false;
    Found found = is_of_interface ? interface_implementation(frontend, type, method, &is_ambiguous)
                                  : class_implementation(frontend, type, definition);
    if (!found.method || (found.method->flags & METHOD_ABSTRACT) || is_ambiguous)
        return derived_method(frontend, method, METHOD_NO_TARGET, is_ambiguous, NULL);
    // ValueType's own Equals and GetHashCode would dispatch again, and reach those of every struct.
    if (type->kind == TYPE_VALUE && type_is_known(found.owner, "System", "ValueType") &&
        strcmp(method->name, "ToString") != 0)
        return known_method(frontend, "Pencil.ValueTypes", found.method->name, method->parameters.count, type);
    return instantiate_method(frontend, found.method, found.owner, &method->arguments);
}

Method *boxed_entry(Frontend *frontend, Method *method) {
    if (method->owner->kind != TYPE_VALUE || method_is_static(method)) return method;
    bool is_new = false;
    Method *thunk = derived_method(frontend, method, METHOD_UNBOX, 0, &is_new);
    if (is_new) thunk->parameters.items[0] = frontend->program->object_type;
    return thunk;
}

Method *resolve_virtual(void *context, Type *type, Method *method) {
    Method *implementation = find_implementation(context, type, method);
    return implementation ? boxed_entry(context, implementation) : NULL;
}

bool declares_finalizer(Frontend *frontend, const Type *type) {
    if (type == frontend->program->object_type) return false;
    MethodDefinition *slot = methods_named(type_definition(frontend->program->object_type), "Finalize");
    Found found = slot ? nearest_in_slot(frontend, (Type *)type, slot) : (Found){0};
    return found.owner == type && !found.method->replacement;
}

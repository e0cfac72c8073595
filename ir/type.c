// Which types are assignable to which (ECMA-335 I.8.7), and the requests to the loader for what a type still lacks.
// This is the one full statement of assignability. It folds casts, and fills the sets of subtypes that casts consult at
// run time. tests/ir/assignability-test.py holds the runtime and the stubs to the same answers.
#include "ir/type.h"

#include "abi/element-code.h"
#include "ir/program.h"

// Variance can ask a question whose answer depends on itself. Past this depth the answer is no, as on .NET.
enum { DEEPEST_VARIANCE = 48 };

void type_load_hierarchy(Type *type) {
    const Loader *loader = &type->program->loader;
    if (!type->has_hierarchy && loader->load_hierarchy) loader->load_hierarchy(loader->context, type);
}

void type_lay_out(Type *type) {
    const Loader *loader = &type->program->loader;
    if (!type->has_layout && loader->lay_out) loader->lay_out(loader->context, type);
}

static bool is_assignable(Type *from, Type *to, int depth);

static bool is_reference_assignable(Type *from, Type *to, int depth) {
    return from == to || (from->storage == STORAGE_REF && is_assignable(from, to, depth + 1));
}

// Arrays ignore the sign of integers, and see through enums. Zero for any other type.
static uint8_t reduced_code(const Type *type) {
    return type->kind == TYPE_VALUE && is_primitive_code(type->element_code) ? code_without_sign(type->element_code)
                                                                             : 0;
}

static bool is_element_assignable(Type *from, Type *to, int depth) {
    return is_reference_assignable(from, to, depth) || (reduced_code(from) && reduced_code(from) == reduced_code(to));
}

static bool is_variant_of(Type *from, Type *to, int depth) {
    if (from == to) return true;
    if (!to->variances || !to->definition || from->definition != to->definition) return false;
    for (uint32_t i = 0; i < to->arguments.count; i++) {
        Type *have = from->arguments.items[i];
        Type *want = to->arguments.items[i];
        bool fits = to->variances[i] == COVARIANT       ? is_reference_assignable(have, want, depth)
                    : to->variances[i] == CONTRAVARIANT ? is_reference_assignable(want, have, depth)
                                                        : have == want;
        if (!fits) return false;
    }
    return true;
}

static bool lists_interface(Type *from, const Type *interface) {
    type_load_hierarchy(from);
    FOR_EACH (candidate, &from->interfaces)
        if (candidate == interface) return true;
    return false;
}

static bool implements(Type *from, Type *interface, int depth) {
    if (is_variant_of(from, interface, depth)) return true;
    type_load_hierarchy(from);
    FOR_EACH (candidate, &from->interfaces) {
        // The generic interfaces of a vector follow the rules of its elements.
        if (from->kind == TYPE_VECTOR && candidate->definition && candidate->definition == interface->definition)
            return is_element_assignable(from->element, interface->arguments.items[0], depth);
        if (is_variant_of(candidate, interface, depth)) return true;
    }
    return false;
}

static bool is_assignable(Type *from, Type *to, int depth) {
    if (from == to) return true;
    if (depth > DEEPEST_VARIANCE) return false;
    if (to->kind == TYPE_INTERFACE && !to->definition) return lists_interface(from, to);
    if (to->kind == TYPE_INTERFACE) return implements(from, to, depth);
    if (type_is_array(to)) {
        bool has_shape =
            type_is_array(from) && from->rank == to->rank && (from->kind == to->kind || to->kind == TYPE_ARRAY);
        return has_shape && is_element_assignable(from->element, to->element, depth);
    }
    if (from->kind == TYPE_INTERFACE) return to == to->program->object_type;
    for (Type *ancestor = from; ancestor; ancestor = ancestor->base) {
        if (is_variant_of(ancestor, to, depth)) return true;
        type_load_hierarchy(ancestor);
    }
    return false;
}

bool type_is_assignable(Type *from, Type *to) { return is_assignable(from, to, 0); }

bool type_is_variant_of(Type *from, Type *to) { return is_variant_of(from, to, 0); }

bool type_fits_as_element(Type *from, Type *to) { return is_element_assignable(from, to, 0); }

bool type_unboxes_as(const Type *from, const Type *to) {
    return from == to || (reduced_code(from) && to->kind == TYPE_VALUE && from->element_code == to->element_code);
}

bool type_is_exact(const Type *type) {
    // A T[*] may be a T[], and an int[] may be a uint[].
    for (; type_is_array(type); type = type->element)
        if ((type->kind == TYPE_ARRAY && type->rank == 1) || reduced_code(type->element)) return false;
    if (type->kind == TYPE_CLASS) return (type->flags & (TYPE_IS_SEALED | TYPE_IS_VARIANT)) == TYPE_IS_SEALED;
    return type->kind != TYPE_INTERFACE;
}

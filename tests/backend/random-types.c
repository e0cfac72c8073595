#include "tests/backend/random-types.h"

static Type *any_type(const Program *program, uint64_t *random) {
    return program->types.items[small_random(random, program->types.count)];
}

static Type *any_of_kind(const Program *program, uint64_t *random, TypeKind kind) {
    for (;;) {
        Type *type = any_type(program, random);
        if (type->kind == kind && !(type->flags & TYPE_IS_OPEN)) return type;
    }
}

static Type *covariant_instance(Program *program, Type *definition, Type *argument) {
    static const uint8_t variances[] = {COVARIANT};
    Type *type = small_type(program, TYPE_INTERFACE, definition->name, NULL);
    type->definition = definition;
    type->variances = variances;
    type->flags |= TYPE_IS_VARIANT;
    PUSH(&program->arena, &type->arguments, argument);
    return type;
}

void add_random_types(Program *program, uint64_t *random) {
    Type *sequence = small_type(program, TYPE_INTERFACE, "ISequence`1", NULL);
    sequence->flags |= TYPE_IS_OPEN;
    small_type(program, TYPE_INTERFACE, "IFirst", NULL);
    for (int i = 0; i < 80; i++) {
        Type *class = any_of_kind(program, random, TYPE_CLASS);
        Type *type = NULL;
        switch (small_random(random, 6)) {
        case 0: type = small_type(program, TYPE_INTERFACE, "IPlain", NULL); break;
        case 1: covariant_instance(program, sequence, class); break;
        case 2: {
            Type *interface = covariant_instance(program, sequence, class);
            Type *vector = small_vector(program, class);
            PUSH(&program->arena, &vector->interfaces, interface);
            break;
        }
        default: type = small_type(program, TYPE_CLASS, "Class", class); break;
        }
        if (!type || small_random(random, 2)) continue;
        Type *interface = any_of_kind(program, random, TYPE_INTERFACE);
        if (interface != type) PUSH(&program->arena, &type->interfaces, interface);
    }
}

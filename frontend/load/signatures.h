// Decodes signatures (ECMA-335 II.23.2) into types. Custom modifiers are skipped.
// After an error they give the front end's broken type.
#pragma once

#include "frontend/load/sources.h"

enum {
    CONVENTION_MASK = 0x0f,
    CONVENTION_VARARG = 0x05,
    SIGNATURE_FIELD = 0x06,
    SIGNATURE_LOCALS = 0x07,
    SIGNATURE_GENERIC = 0x10,
    SIGNATURE_HAS_THIS = 0x20,
    SIGNATURE_EXPLICIT_THIS = 0x40,
};

typedef struct Signature {
    uint8_t flags;
    uint32_t generic_count;
    Type *result;
    TypeList parameters; // Without `this`, and without the further arguments of a vararg call.
} Signature;

Token read_type_token(Cursor *blob);
Type *read_type(Assembly *assembly, Cursor *blob, Scope scope);
// A count, then that many types, as in a MethodSpec. `*pinned`, if given, becomes an array that tells of each.
TypeList read_types(Assembly *assembly, Cursor blob, Scope scope, bool **pinned);
Type *read_field_type(Assembly *assembly, Cursor blob, Scope scope);
Signature read_signature(Assembly *assembly, Cursor blob, Scope scope);
// For a TypeDef, TypeRef or TypeSpec.
Type *resolve_type(Assembly *assembly, Token token, Scope scope);

// Whether the method, with these arguments for its type's parameters, has the signature.
bool method_has_signature(const MethodDefinition *method, Scope scope, const Signature *signature);
static inline Signature open_signature(const MethodDefinition *method) {
    return read_signature(method->owner->assembly, method->signature, (Scope){0});
}

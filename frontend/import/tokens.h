// What the tokens in a body of CIL stand for: rows of an assembly, or the entries of a table that comes with the body.
#pragma once

#include "frontend/import/builder.h"
#include "frontend/load/signatures.h"
#include "frontend/read/cil.h"

// What one token of a given body stands for. It has those members that apply.
typedef struct GivenToken {
    Type *type;
    Method *method;
    Field *field;
    const Signature *signature; // For calli, or of the function at `code`.
    const void *code;           // Of a method that has no Method, as another given body has none.
    // Where the running program holds the string, or the reference in the handle of the method or the field.
    const void *object;
} GivenToken;

// A body that a running program has made, and that belongs to no row.
typedef struct GivenBody {
    Assembly *assembly; // It catches and marshals as the methods of this assembly do.
    CilBody cil;
    TypeList locals;
    const bool *pinned; // One for each local.
    // By the row of the token, whatever its table. The `object` of the first is the body's own MethodBase.
    const GivenToken *tokens;
    uint32_t token_count;
} GivenBody;

typedef struct Tokens {
    Assembly *assembly;
    Scope scope;
    const GivenBody *given; // If set, it has all the tokens.
} Tokens;

// Each of these rejects the CIL, and gives null, if the token of a given body stands for something else.
Type *type_of_token(Builder *builder, const Tokens *tokens, Token token);
Method *method_of_token(Builder *builder, const Tokens *tokens, Token token);
Field *field_of_token(Builder *builder, const Tokens *tokens, Token token);
const Signature *signature_of_token(Builder *builder, const Tokens *tokens, Token token);
// Never null: a token that the table lacks has no members. So has any token of an assembly.
const GivenToken *given_token(const Tokens *tokens, Token token);

// ldstr and ldtoken.
void import_string(Builder *builder, const Tokens *tokens, Token token);
// If a field with data `goes_to_call`, no handle is made: the intrinsic finds the field in the Value.
void import_token(Builder *builder, const Tokens *tokens, Token token, bool goes_to_call);
// Pushes a GivenToken's `object`, as a reference or as a handle of this type.
void push_given_object(Builder *builder, const GivenToken *given, Type *type);

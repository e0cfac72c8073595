#include "frontend/import/tokens.h"

#include "frontend/import/importer.h"
#include "frontend/import/literals.h"
#include "frontend/import/member-handles.h"
#include "frontend/import/objects.h"
#include "frontend/load/definitions.h"
#include "frontend/load/fields.h"
#include "frontend/load/methods.h"

const GivenToken *given_token(const Tokens *tokens, Token token) {
    static const GivenToken none;
    const GivenBody *given = tokens->given;
    return given && token_row(token) < given->token_count ? &given->tokens[token_row(token)] : &none;
}

static bool expect(Builder *builder, bool holds) {
    if (!holds) reject(builder, "a token stands for nothing that the instruction can use");
    return holds;
}

Type *type_of_token(Builder *builder, const Tokens *tokens, Token token) {
    if (!tokens->given) return resolve_type(tokens->assembly, token, tokens->scope);
    Type *type = given_token(tokens, token)->type;
    return expect(builder, type) ? type : NULL;
}

static bool is_callable(const Method *method) {
    const MethodDefinition *definition = method_definition(method);
    if (definition && (cursor_peek(definition->signature) & CONVENTION_MASK) == CONVENTION_VARARG) return false;
    FOR_EACH (argument, &method->arguments)
        if (argument->flags & TYPE_IS_OPEN) return false;
    return !(method->owner->flags & TYPE_IS_OPEN);
}

Method *method_of_token(Builder *builder, const Tokens *tokens, Token token) {
    if (!tokens->given) return resolve_method(tokens->assembly, token, tokens->scope);
    Method *method = given_token(tokens, token)->method;
    return expect(builder, method && is_callable(method)) ? method : NULL;
}

Field *field_of_token(Builder *builder, const Tokens *tokens, Token token) {
    if (!tokens->given) return resolve_field(tokens->assembly, token, tokens->scope);
    Field *field = given_token(tokens, token)->field;
    return expect(builder, field && !(field->owner->flags & TYPE_IS_OPEN)) ? field : NULL;
}

const Signature *signature_of_token(Builder *builder, const Tokens *tokens, Token token) {
    if (tokens->given) {
        const Signature *signature = given_token(tokens, token)->signature;
        bool is_usable = signature && (signature->flags & CONVENTION_MASK) != CONVENTION_VARARG;
        return expect(builder, is_usable) ? signature : NULL;
    }
    const Metadata *metadata = &tokens->assembly->metadata;
    if (!metadata_check(metadata, token, TABLE_SIGNATURE)) return NULL;
    Signature signature = read_signature(tokens->assembly, metadata_blob(metadata, token, ONLY_COLUMN), tokens->scope);
    return arena_copy(builder->scratch, &signature, sizeof signature);
}

void push_given_object(Builder *builder, const GivenToken *given, Type *type) {
    Location *address = emit_copy(builder, integer(builder, STORAGE_I8, (intptr_t)given->object), NULL);
    push(builder, load(builder, (Location){.kind = LOCATION_INDIRECT, .base = address}, type));
}

void import_string(Builder *builder, const Tokens *tokens, Token token) {
    if (tokens->given) {
        const GivenToken *given = given_token(tokens, token);
        if (expect(builder, given->object && !given->method && !given->field && token_row(token)))
            push_given_object(builder, given, builder->frontend->program->string_type);
        return;
    }
    Cursor text = metadata_user_string(&tokens->assembly->metadata, token);
    import_literal(builder, text.bytes, (uint32_t)(text.size / 2));
}

static void import_given_token(Builder *builder, const GivenToken *given) {
    Frontend *frontend = builder->frontend;
    if (given->type) {
        push_type_handle(builder, new_type_handle(builder->function, given->type));
    } else if (given->field) {
        push_given_object(builder, given, known_type(frontend, "System.RuntimeFieldHandle"));
        if (given->field->data && given->field->data->bytes) peek(builder, 0)->field = given->field;
    } else if (expect(builder, given->method)) {
        push_given_object(builder, given, known_type(frontend, "System.RuntimeMethodHandle"));
    }
}

void import_token(Builder *builder, const Tokens *tokens, Token token, bool goes_to_call) {
    if (tokens->given) {
        import_given_token(builder, given_token(tokens, token));
        return;
    }
    Frontend *frontend = builder->frontend;
    Table table = token_table(token);
    if (table == TABLE_TYPE_DEF || table == TABLE_TYPE_REF || table == TABLE_TYPE_SPEC) {
        Type *type = resolve_type(tokens->assembly, token, tokens->scope);
        if (is_usable(builder, type_source(type)->problem))
            push_type_handle(builder, new_type_handle(builder->function, type));
        return;
    }
    bool is_field = table == TABLE_FIELD ||
                    (table == TABLE_MEMBER_REF && cursor_peek(metadata_blob(&tokens->assembly->metadata, token,
                                                                            MEMBER_REF_SIGNATURE)) == SIGNATURE_FIELD);
    if (!is_field) {
        import_method_handle(builder, tokens->assembly, token, tokens->scope);
        return;
    }
    Field *field = resolve_field(tokens->assembly, token, tokens->scope);
    if (!field->data || !field->data->bytes || !goes_to_call) {
        import_field_handle(builder, field);
        return;
    }
    Value handle = zero_value(builder, known_type(frontend, "System.RuntimeFieldHandle"));
    handle.field = field;
    push(builder, handle);
}

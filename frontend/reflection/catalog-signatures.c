// Rewrites signatures in terms of the catalog's types.
#include "frontend/load/definitions.h"
#include "frontend/load/loader.h"
#include "frontend/load/signatures.h"
#include "frontend/reflection/catalog-builder.h"

typedef struct Rewriter {
    CatalogBuilder *catalog;
    Assembly *assembly;
    Buffer output;
} Rewriter;

static void rewrite_type(Rewriter *rewriter, Cursor *blob);

static uint32_t copy_number(Rewriter *rewriter, Cursor *blob) {
    uint32_t number = cursor_compressed(blob);
    buffer_append_compressed(&rewriter->output, number);
    return number;
}

static void rewrite_types(Rewriter *rewriter, Cursor *blob, uint32_t count) {
    for (; count && !blob->has_failed; count--) rewrite_type(rewriter, blob);
}

// Why a type cannot be loaded: a blob with the kind of failure and the offsets of its name and message. Zero if
// unknown.
static uint32_t catalog_failure(CatalogBuilder *catalog, const Problem *problem) {
    if (!problem || !problem->failure) return 0;
    Buffer blob = {.arena = catalog->arena};
    buffer_append_compressed(&blob, problem->failure->kind);
    buffer_append_compressed(&blob, catalog_text(catalog, problem->failure->name));
    buffer_append_compressed(&blob, catalog_text(catalog, problem->failure->message));
    return catalog_blob(catalog, blob.bytes, blob.size);
}

// The index of a type that cannot be loaded is zero, and the reason follows it.
static void write_named(Rewriter *rewriter, uint8_t code, Type *type) {
    uint32_t index = type ? catalog_type(rewriter->catalog, type) : 0;
    buffer_append_integer(&rewriter->output, code, 1);
    buffer_append_compressed(&rewriter->output, index);
    if (!index)
        buffer_append_compressed(&rewriter->output,
                                 catalog_failure(rewriter->catalog, type ? type_source(type)->problem : NULL));
}

static Type *read_named(const Rewriter *rewriter, Cursor *blob) {
    Token token = read_type_token(blob);
    return token_table(token) == TABLE_TYPE_SPEC ? NULL : resolve_definition(rewriter->assembly, token)->type;
}

static void rewrite_array(Rewriter *rewriter, Cursor *blob) {
    Cursor element = *blob;
    read_type(rewriter->assembly, blob, (Scope){0});
    copy_number(rewriter, blob);
    rewrite_type(rewriter, &element);
    for (int list = 0; list < 2; list++)
        for (uint32_t count = cursor_compressed(blob); count && !blob->has_failed; count--) cursor_compressed(blob);
}

static void rewrite_signature(Rewriter *rewriter, Cursor *blob) {
    uint8_t flags = cursor_u8(blob);
    buffer_append_integer(&rewriter->output, flags, 1);
    if (flags & SIGNATURE_GENERIC) copy_number(rewriter, blob);
    rewrite_types(rewriter, blob, flags == SIGNATURE_FIELD ? 1 : copy_number(rewriter, blob) + 1);
}

static void rewrite_coded_type(Rewriter *rewriter, Cursor *blob, uint8_t code) {
    switch (code) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE: write_named(rewriter, ELEMENT_CLASS, read_named(rewriter, blob)); break;
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
        write_named(rewriter, code, read_named(rewriter, blob));
        rewrite_type(rewriter, blob);
        break;
    case ELEMENT_GENERIC_INSTANCE:
        cursor_u8(blob);
        write_named(rewriter, code, read_named(rewriter, blob));
        rewrite_types(rewriter, blob, copy_number(rewriter, blob));
        break;
    case ELEMENT_SENTINEL: rewrite_type(rewriter, blob); break;
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR:
        buffer_append_integer(&rewriter->output, code, 1);
        rewrite_type(rewriter, blob);
        break;
    case ELEMENT_ARRAY:
        buffer_append_integer(&rewriter->output, code, 1);
        rewrite_array(rewriter, blob);
        break;
    case ELEMENT_TYPE_PARAMETER:
    case ELEMENT_METHOD_PARAMETER:
        buffer_append_integer(&rewriter->output, code, 1);
        copy_number(rewriter, blob);
        break;
    case ELEMENT_FUNCTION_POINTER:
        buffer_append_integer(&rewriter->output, code, 1);
        rewrite_signature(rewriter, blob);
        break;
    default: write_named(rewriter, ELEMENT_CLASS, primitive_type(rewriter->catalog->frontend, code));
    }
}

static void rewrite_type(Rewriter *rewriter, Cursor *blob) {
    Frontend *frontend = rewriter->catalog->frontend;
    if (!enter_nested(frontend, rewriter->assembly)) {
        blob->has_failed = true;
        return;
    }
    rewrite_coded_type(rewriter, blob, cursor_u8(blob));
    leave_nested(frontend);
    if (blob->has_failed) metadata_report_damage(&rewriter->assembly->metadata, "a signature is malformed");
}

uint32_t catalog_signature(CatalogBuilder *catalog, Assembly *assembly, Cursor signature) {
    Rewriter rewriter = {catalog, assembly, {.arena = catalog->arena}};
    rewrite_signature(&rewriter, &signature);
    return catalog_blob(catalog, rewriter.output.bytes, rewriter.output.size);
}

uint32_t catalog_missing_type(CatalogBuilder *catalog, const Problem *problem) {
    Buffer blob = {.arena = catalog->arena};
    buffer_append_integer(&blob, ELEMENT_CLASS, 1);
    buffer_append_compressed(&blob, 0);
    buffer_append_compressed(&blob, catalog_failure(catalog, problem));
    return catalog_blob(catalog, blob.bytes, blob.size);
}

uint32_t catalog_type_token(CatalogBuilder *catalog, Assembly *assembly, Token token) {
    if (!token) return 0;
    Rewriter rewriter = {catalog, assembly, {.arena = catalog->arena}};
    if (token_table(token) == TABLE_TYPE_SPEC) {
        Cursor blob = metadata_blob(&assembly->metadata, token, ONLY_COLUMN);
        rewrite_type(&rewriter, &blob);
    } else {
        write_named(&rewriter, ELEMENT_CLASS, resolve_definition(assembly, token)->type);
    }
    return catalog_blob(catalog, rewriter.output.bytes, rewriter.output.size);
}

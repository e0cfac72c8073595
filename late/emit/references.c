// Makes the rows by which a built assembly names the types and members of others.
//
// Nothing is loaded for this, as the other assembly may be growing too. Each AssemblyRef is bound to the assembly that
// was meant, since several may have its name.
#include "frontend/load/loader.h"
#include "frontend/load/signatures.h"
#include "frontend/read/type-index.h"
#include "late/emit/rows.h"
#include "late/reflection/modules.h"

typedef struct Referrer {
    Late *late;
    Assembly *assembly;
    Assembly *home; // Where the tokens and signatures come from.
} Referrer;

typedef struct Request {
    LateModule *module, *home;
    Token parent, member;
    const char *name;
} Request;

Token pencil_late_refer_to_type(LateModule *module, LateModule *home, Token enclosing, const char *name);
Token pencil_late_refer_to_member(LateModule *module, LateModule *home, Token parent, Token member);
const char *pencil_late_name_of_attribute(LateModule *module, Token constructor);

static uint32_t copy_text(const Referrer *referrer, Token row, int column) {
    return add_name(referrer->late, referrer->assembly, metadata_text(&referrer->home->metadata, row, column));
}

// `row` is the home's manifest, or one of its AssemblyRefs.
static Token copy_assembly_name(const Referrer *referrer, Token row) {
    enum { HAS_WHOLE_KEY = 1 };
    const Metadata *metadata = &referrer->home->metadata;
    int shift = row == MANIFEST_ROW ? ASSEMBLY_VERSION - ASSEMBLY_REF_VERSION : 0;
    GrownRow copy = {0};
    for (int i = ASSEMBLY_REF_VERSION; i <= ASSEMBLY_REF_FLAGS; i++)
        copy.cells[i] = metadata_cell(metadata, row, i + shift);
    Cursor key = metadata_blob(metadata, row, ASSEMBLY_REF_KEY + shift);
    if (row == MANIFEST_ROW) copy.cells[ASSEMBLY_REF_FLAGS] = key.size ? HAS_WHOLE_KEY : 0;
    copy.cells[ASSEMBLY_REF_KEY] = add_to_heap(referrer->late, referrer->assembly, HEAP_BLOBS, key);
    copy.cells[ASSEMBLY_REF_NAME] = copy_text(referrer, row, ASSEMBLY_REF_NAME + shift);
    copy.cells[ASSEMBLY_REF_CULTURE] = copy_text(referrer, row, ASSEMBLY_REF_CULTURE + shift);
    return add_row(referrer->late, referrer->assembly, TABLE_ASSEMBLY_REF, &copy);
}

// The map of assemblies also leads back from each to its token. No address is as low as a token.
static Token refer_to_assembly(const Referrer *referrer, Assembly *meant) {
    Late *late = referrer->late;
    Map *assemblies = &referrer->assembly->metadata.growth->assemblies;
    uint64_t key = ~(uint64_t)(uintptr_t)meant;
    Token token = (Token)(uintptr_t)map_get(assemblies, key);
    if (token) return token;
    token = copy_assembly_name(&(Referrer){late, referrer->assembly, meant}, MANIFEST_ROW);
    if (!token) return 0;
    map_put(late->arena, assemblies, token, meant);
    map_put(late->arena, assemblies, key, (void *)(uintptr_t)token);
    return token;
}

static Token translate_assembly(const Referrer *referrer, Token reference) {
    const Metadata *metadata = &referrer->home->metadata;
    Assembly *meant = metadata->growth ? map_get(&metadata->growth->assemblies, reference) : NULL;
    if (!meant) meant = assembly_find_for(referrer->home, metadata_text(metadata, reference, ASSEMBLY_REF_NAME));
    return meant ? refer_to_assembly(referrer, meant) : copy_assembly_name(referrer, reference);
}

static Token add_reference(const Referrer *referrer, Table table, uint32_t first, uint32_t second, uint32_t third) {
    return add_row(referrer->late, referrer->assembly, table, &(GrownRow){.cells = {first, second, third}});
}

static Token translate_type(const Referrer *referrer, Token token);
static void translate_part(const Referrer *referrer, Cursor *from, Buffer *to);

static Token translate_scope(const Referrer *referrer, Token type) {
    const Metadata *metadata = &referrer->home->metadata;
    Token scope = 0;
    if (token_table(type) == TABLE_TYPE_DEF) {
        Token nesting = metadata_find_one(metadata, TABLE_NESTED_CLASS, NESTED_CLASS_NESTED, type);
        if (nesting) scope = metadata_cell(metadata, nesting, NESTED_CLASS_ENCLOSING);
    } else if (metadata_check(metadata, type, TABLE_TYPE_REF)) {
        scope = metadata_cell(metadata, type, TYPE_REF_SCOPE);
    }
    switch (token_table(scope)) {
    case TABLE_TYPE_DEF:
    case TABLE_TYPE_REF: return translate_type(referrer, scope);
    case TABLE_ASSEMBLY_REF: return translate_assembly(referrer, scope);
    default: return refer_to_assembly(referrer, referrer->home);
    }
}

static uint32_t add_signature(const Referrer *referrer, const Buffer *signature) {
    Cursor bytes = {.bytes = signature->bytes, .size = signature->size};
    return add_to_heap(referrer->late, referrer->assembly, HEAP_BLOBS, bytes);
}

static Token translate_type(const Referrer *referrer, Token token) {
    Frontend *frontend = referrer->late->frontend;
    if (!enter_nested(frontend, referrer->home)) return 0;
    Token translated = 0;
    if (token_table(token) == TABLE_TYPE_SPEC) {
        Cursor from = metadata_blob(&referrer->home->metadata, token, ONLY_COLUMN);
        Buffer to = {.arena = &referrer->late->scratch};
        translate_part(referrer, &from, &to);
        translated = add_reference(referrer, TABLE_TYPE_SPEC, add_signature(referrer, &to), 0, 0);
    } else {
        Token scope = translate_scope(referrer, token);
        // A TypeDef has its names in the same columns.
        translated = add_reference(referrer, TABLE_TYPE_REF, scope, copy_text(referrer, token, TYPE_REF_NAME),
                                   copy_text(referrer, token, TYPE_REF_NAMESPACE));
    }
    leave_nested(frontend);
    return translated;
}

// Byte for byte, since a signed number has the same lengths but other rules.
static uint32_t copy_number(Cursor *from, Buffer *to) {
    size_t start = from->offset;
    uint32_t number = cursor_compressed(from);
    buffer_append(to, from->bytes + start, from->offset - start);
    return number;
}

static void translate_token(const Referrer *referrer, Cursor *from, Buffer *to) {
    Token token = translate_type(referrer, read_type_token(from));
    buffer_append_compressed(to, token_row(token) << 2 | (token_table(token) == TABLE_TYPE_REF ? 1 : 2));
}

static void translate_parts(const Referrer *referrer, Cursor *from, Buffer *to, uint32_t count) {
    for (; count && !from->has_failed; count--) translate_part(referrer, from, to);
}

// That of a method or a field.
static void translate_signature(const Referrer *referrer, Cursor *from, Buffer *to) {
    uint32_t flags = copy_number(from, to);
    if (flags & SIGNATURE_GENERIC) copy_number(from, to);
    translate_parts(referrer, from, to, flags == SIGNATURE_FIELD ? 1 : copy_number(from, to) + 1);
}

// One type, with its modifiers. ECMA-335 II.23.2.12
static void translate_part(const Referrer *referrer, Cursor *from, Buffer *to) {
    if (!enter_nested(referrer->late->frontend, referrer->home)) {
        from->has_failed = true;
        return;
    }
    switch (copy_number(from, to)) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE: translate_token(referrer, from, to); break;
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
        translate_token(referrer, from, to);
        translate_part(referrer, from, to);
        break;
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR:
    case ELEMENT_SENTINEL: translate_part(referrer, from, to); break;
    case ELEMENT_GENERIC_INSTANCE:
        translate_part(referrer, from, to);
        translate_parts(referrer, from, to, copy_number(from, to));
        break;
    case ELEMENT_ARRAY:
        translate_part(referrer, from, to);
        copy_number(from, to);
        for (int list = 0; list < 2; list++)
            for (uint32_t count = copy_number(from, to); count && !from->has_failed; count--) copy_number(from, to);
        break;
    case ELEMENT_TYPE_PARAMETER:
    case ELEMENT_METHOD_PARAMETER: copy_number(from, to); break;
    case ELEMENT_FUNCTION_POINTER: translate_signature(referrer, from, to); break;
    default: break;
    }
    leave_nested(referrer->late->frontend);
}

static uintptr_t refer_to_type(Late *late, const void *details) {
    const Request *request = details;
    Referrer referrer = {late, request->module->assembly, request->home->assembly};
    if (referrer.home == referrer.assembly)
        return assembly_type_token(referrer.home, request->parent, "", request->name);
    Token scope = request->parent ? request->parent : refer_to_assembly(&referrer, referrer.home);
    SplitName name = add_type_name(late, referrer.assembly, request->name);
    return add_reference(&referrer, TABLE_TYPE_REF, scope, name.name, name.name_space);
}

// `enclosing` is a token of the module, or zero.
Token pencil_late_refer_to_type(LateModule *module, LateModule *home, Token enclosing, const char *name) {
    return (Token)late_request(refer_to_type, &(Request){module, home, enclosing, .name = name});
}

static uintptr_t refer_to_member(Late *late, const void *details) {
    const Request *request = details;
    Referrer referrer = {late, request->module->assembly, request->home->assembly};
    bool is_field = token_table(request->member) == TABLE_FIELD;
    Cursor from =
        metadata_blob(&referrer.home->metadata, request->member, is_field ? FIELD_SIGNATURE : METHOD_DEF_SIGNATURE);
    Buffer signature = {.arena = &late->scratch};
    if (referrer.home == referrer.assembly)
        buffer_append(&signature, from.bytes, from.size);
    else
        translate_signature(&referrer, &from, &signature);
    return add_reference(&referrer, TABLE_MEMBER_REF, request->parent,
                         copy_text(&referrer, request->member, is_field ? FIELD_NAME : METHOD_DEF_NAME),
                         add_signature(&referrer, &signature));
}

// `parent` is a token of the module, and `member` a Field or a MethodDef of the home.
Token pencil_late_refer_to_member(LateModule *module, LateModule *home, Token parent, Token member) {
    return (Token)late_request(refer_to_member, &(Request){module, home, parent, member, NULL});
}

static uintptr_t name_attribute(Late *late, const void *details) {
    const Request *request = details;
    const Metadata *metadata = &request->module->assembly->metadata;
    if (token_table(request->member) != TABLE_MEMBER_REF) return 0;
    Token type = metadata_cell(metadata, request->member, MEMBER_REF_PARENT);
    if (token_table(type) != TABLE_TYPE_REF) return 0;
    Assembly *home = map_get(&metadata->growth->assemblies, metadata_cell(metadata, type, TYPE_REF_SCOPE));
    return home == late->frontend->core ? (uintptr_t)metadata_text(metadata, type, TYPE_REF_NAME) : 0;
}

// The simple name of the constructor's type, if that is of the core library. Otherwise null.
const char *pencil_late_name_of_attribute(LateModule *module, Token constructor) {
    return (const char *)late_request(name_attribute, &(Request){module, .member = constructor});
}

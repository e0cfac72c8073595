#include "late/reflection/modules.h"

#include <string.h>

#include "abi/catalog.h"
#include "frontend/read/cil.h"
#include "late/memory.h"

typedef struct RowList {
    uint32_t count;
    CatalogRow rows[];
} RowList;

typedef struct Question {
    LateModule *module;
    Token token;
    Table table;
    size_t *size;
} Question;

const void *pencil_late_catalog(void);
LateModule *pencil_late_input_module(void);
LateModule *pencil_late_module_of(Assembly *assembly);
const CatalogRow *pencil_late_row(LateModule *module, Token token);
const RowList *pencil_late_children(LateModule *module, Token parent, Table table);
const uint8_t *pencil_late_contents(LateModule *module, Token token, size_t *size);

// Offsets count from here.
const void *pencil_late_catalog(void) { return &pencil_image; }

uint32_t catalog_offset(const void *address) {
    return address ? (uint32_t)((uintptr_t)address - (uintptr_t)pencil_late_catalog()) : 0;
}

LateReflection *late_reflection(Late *late) {
    if (!late->reflection) late->reflection = NEW(late->arena, LateReflection);
    return late->reflection;
}

LateModule *module_of(Late *late, Assembly *assembly) {
    Map *modules = &late_reflection(late)->modules;
    LateModule *module = map_get(modules, (uintptr_t)assembly);
    if (module) return module;
    module = late_allocate_roots(sizeof *module, _Alignof(LateModule));
    *module = (LateModule){.assembly = assembly, .is_framework = assembly->is_framework, .rows = EMPTY_PAIR_TABLE};
    map_put(late->arena, modules, (uintptr_t)assembly, module);
    return module;
}

void forget_rows(Late *late, Assembly *assembly) {
    __atomic_store_n(&module_of(late, assembly)->rows, EMPTY_PAIR_TABLE, __ATOMIC_RELEASE);
}

static uintptr_t find_input(Late *late, const void *request) {
    (void)request;
    return (uintptr_t)module_of(late, late->frontend->input);
}

LateModule *pencil_late_input_module(void) { return (LateModule *)late_request(find_input, NULL); }

static uintptr_t find_module_of(Late *late, const void *assembly) {
    return (uintptr_t)module_of(late, (Assembly *)assembly);
}

LateModule *pencil_late_module_of(Assembly *assembly) { return (LateModule *)late_request(find_module_of, assembly); }

static uint32_t copy_text(const char *text) {
    return text ? catalog_offset(memcpy(late_allocate(strlen(text) + 1, 1), text, strlen(text) + 1)) : 0;
}

// Its length has the longest form.
static uint32_t copy_blob(Cursor blob) {
    if (!blob.bytes) return 0;
    uint32_t *copy = late_allocate(sizeof *copy + blob.size, 1);
    *copy = __builtin_bswap32((uint32_t)blob.size | 0xc0000000);
    memcpy(copy + 1, blob.bytes, blob.size);
    return catalog_offset(copy);
}

static const char *full_name(Late *late, const Metadata *metadata, Token row, int namespace_column, int name_column) {
    const char *name_space = metadata_text(metadata, row, namespace_column);
    const char *name = metadata_text(metadata, row, name_column);
    return *name_space ? arena_format(&late->scratch, "%s.%s", name_space, name) : name;
}

static CatalogRow make_row(Late *late, const Assembly *assembly, Token token, Token parent) {
    const Metadata *metadata = &assembly->metadata;
    RowContents contents = read_row(assembly, token, &late->scratch);
    if (token_table(token) == TABLE_TYPE_DEF)
        contents.name = full_name(late, metadata, token, TYPE_DEF_NAMESPACE, TYPE_DEF_NAME);
    if (token_table(token) == TABLE_EXPORTED_TYPE)
        contents.name = full_name(late, metadata, token, EXPORTED_TYPE_NAMESPACE, EXPORTED_TYPE_NAME);
    uint32_t extra = contents.library ? copy_text(contents.library) : contents.type ? contents.type : contents.extra;
    return (CatalogRow){token, parent, contents.flags, copy_text(contents.name), copy_blob(contents.blob), extra};
}

static uint64_t key_of_row(Token token) { return (uint64_t)token << 32 | UINT32_MAX; }
static uint64_t key_of_children(Token parent, Table table) { return (uint64_t)parent << 32 | (table + 1); }

static void remember(Late *late, LateModule *module, uint64_t key, const void *answer) {
    if (!late_has_failed(late) && !pair_table_find(&module->rows, key))
        pair_table_add(late->arena, &module->rows, key, answer);
}

static bool has_row(const Metadata *metadata, Token token) {
    Table table = token_table(token);
    if (table == TABLE_USER_STRING) return token_row(token) && token_row(token) < metadata->user_strings.size;
    return table < TABLE_DOCUMENT && token_row(token) - 1 < metadata_row_count(metadata, table);
}

static uintptr_t find_row(Late *late, const void *request) {
    const Question *question = request;
    const Assembly *assembly = question->module->assembly;
    Token token = question->token;
    if (!has_row(&assembly->metadata, token)) return 0;
    CatalogRow *row = late_allocate(sizeof *row, _Alignof(CatalogRow));
    *row = token_table(token) == TABLE_USER_STRING
               ? (CatalogRow){.token = token}
               : make_row(late, assembly, token, parent_of_row(&assembly->metadata, token));
    remember(late, question->module, key_of_row(token), row);
    return (uintptr_t)row;
}

// Null if the token names none.
const CatalogRow *pencil_late_row(LateModule *module, Token token) {
    const CatalogRow *row = pair_table_find(&module->rows, key_of_row(token));
    return row ? row : (const CatalogRow *)late_request(find_row, &(Question){module, .token = token});
}

static uintptr_t list_children(Late *late, const void *request) {
    static const RowList none;
    const Question *question = request;
    LateModule *module = question->module;
    const Metadata *metadata = &module->assembly->metadata;
    IndexList tokens = {0};
    if (!question->token || has_row(metadata, question->token))
        tokens = child_rows(metadata, question->token, question->table, &late->scratch);
    RowList *list = tokens.count ? late_allocate(sizeof *list + tokens.count * sizeof(CatalogRow), 1) : NULL;
    FOR_EACH (token, &tokens) {
        if (question->table == TABLE_TYPE_DEF && is_unfinished(metadata, token)) continue;
        CatalogRow *row = &list->rows[list->count++];
        *row = make_row(late, module->assembly, token, question->token);
        remember(late, module, key_of_row(token), row);
    }
    remember(late, module, key_of_children(question->token, question->table), list ? list : &none);
    return (uintptr_t)(list ? list : &none);
}

const RowList *pencil_late_children(LateModule *module, Token parent, Table table) {
    const RowList *list = pair_table_find(&module->rows, key_of_children(parent, table));
    return list ? list : (const RowList *)late_request(list_children, &(Question){module, parent, .table = table});
}

static Cursor contents_of(const Assembly *assembly, Token token) {
    const Metadata *metadata = &assembly->metadata;
    if (token_table(token) == TABLE_USER_STRING) return metadata_user_string(metadata, token);
    if (token_table(token) == TABLE_MODULE) return unpacked(assembly->pe.packed, assembly->pe.metadata);
    if (token_table(token) == TABLE_METHOD_DEF) return method_body_bytes(assembly, token);
    Cursor bytes = pe_resource(&assembly->pe, metadata_cell(metadata, token, RESOURCE_OFFSET));
    if (bytes.has_failed) metadata_report_damage(metadata, "a resource lies outside the file");
    return bytes;
}

static uintptr_t find_contents(Late *late, const void *request) {
    (void)late;
    const Question *question = request;
    Cursor bytes = contents_of(question->module->assembly, question->token);
    *question->size = bytes.size;
    return bytes.has_failed ? 0 : (uintptr_t)bytes.bytes;
}

// Where the bytes lie of a resource, a string literal, a method's body or, for the module, all of the metadata. Null if
// there are none.
const uint8_t *pencil_late_contents(LateModule *module, Token token, size_t *size) {
    return (const uint8_t *)late_request(find_contents, &(Question){module, token, .size = size});
}

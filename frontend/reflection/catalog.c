// The catalog's heap and tables, and their final layout.
#include <stdlib.h>

#include "frontend/reflection/catalog-builder.h"

CatalogBuilder *catalog_new(Frontend *frontend) {
    Arena *arena = frontend->arena;
    CatalogBuilder *catalog = NEW(arena, CatalogBuilder);
    *catalog = (CatalogBuilder){.frontend = frontend, .arena = arena, .bytes = {.arena = arena}, .described_count = 1};
    buffer_extend(&catalog->bytes, sizeof(Catalog));
    PUSH(arena, &catalog->contents.types, NULL);
    PUSH(arena, &catalog->code, NULL);
    catalog_assembly(catalog, frontend->input);
    return catalog;
}

const CatalogContents *catalog_contents(const CatalogBuilder *catalog) { return &catalog->contents; }

static uint32_t share(CatalogBuilder *catalog, const void *bytes, size_t size) {
    const uint32_t *known = bytes_map_get(&catalog->shared, bytes, size);
    if (known) return *known;
    uint32_t offset = (uint32_t)catalog->bytes.size;
    buffer_append(&catalog->bytes, bytes, size);
    bytes_map_put(catalog->arena, &catalog->shared, bytes, size, arena_copy(catalog->arena, &offset, sizeof offset));
    return offset;
}

uint32_t catalog_text(CatalogBuilder *catalog, const char *text) { return share(catalog, text, strlen(text) + 1); }

uint32_t catalog_blob(CatalogBuilder *catalog, const void *bytes, size_t size) {
    Buffer blob = {.arena = catalog->arena};
    buffer_append_compressed(&blob, (uint32_t)size);
    if (size) buffer_append(&blob, bytes, size);
    return share(catalog, blob.bytes, blob.size);
}

uint32_t catalog_code(CatalogBuilder *catalog, Method *method) {
    if (!method) return 0;
    const uint32_t *known = map_get(&catalog->code_indexes, method->id);
    if (known) return *known;
    uint32_t index = catalog->code.count;
    PUSH(catalog->arena, &catalog->code, method);
    map_put(catalog->arena, &catalog->code_indexes, method->id, arena_copy(catalog->arena, &index, sizeof index));
    return index;
}

uint32_t catalog_arguments(CatalogBuilder *catalog, const TypeList *types) {
    IndexList indexes = {0};
    FOR_EACH (type, types) {
        uint32_t index = catalog_type(catalog, type);
        PUSH(catalog->arena, &indexes, index);
    }
    return indexes.count ? catalog_blob(catalog, indexes.items, indexes.count * sizeof(uint32_t)) : 0;
}

void catalog_entry(CatalogBuilder *catalog, Type *owner, CatalogEntry entry) {
    if (!catalog_type(catalog, owner)) return;
    TypeBuilder *builder = map_get(&catalog->types, owner->id);
    PUSH(catalog->arena, &builder->entries, entry);
}

void catalog_set_member(CatalogBuilder *catalog, uint32_t index, CatalogMember member) {
    while (catalog->members.count <= index) PUSH(catalog->arena, &catalog->members, (CatalogMember){0});
    catalog->members.items[index] = member;
}

static uint32_t append_table(CatalogBuilder *catalog, const void *items, size_t size) {
    buffer_align(&catalog->bytes, sizeof(uint32_t));
    uint32_t offset = (uint32_t)catalog->bytes.size;
    if (size) buffer_append(&catalog->bytes, items, size);
    return offset;
}

static int compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int compare_by_parent(const void *first, const void *second) {
    const CatalogRow *a = first;
    const CatalogRow *b = second;
    return a->parent != b->parent ? compare_numbers(a->parent, b->parent) : compare_numbers(a->token, b->token);
}

static int compare_by_token(const void *first, const void *second, void *context) {
    const CatalogRow *rows = context;
    return compare_numbers(rows[*(const uint32_t *)first].token, rows[*(const uint32_t *)second].token);
}

static uint32_t absent_names(CatalogBuilder *catalog, const ModuleBuilder *module) {
    const Metadata *metadata = &module->assembly->metadata;
    Buffer hashes = {.arena = catalog->arena};
    // The first type holds the module's global members.
    for (uint32_t i = 2; i <= metadata_row_count(metadata, TABLE_TYPE_DEF); i++) {
        Token row = token_new(TABLE_TYPE_DEF, i);
        uint32_t visibility = metadata_cell(metadata, row, TYPE_DEF_FLAGS) & TYPE_ATTRIBUTE_VISIBILITY_MASK;
        if (visibility >= TYPE_ATTRIBUTE_NESTED_PUBLIC || map_get(&module->tokens, row)) continue;
        const char *name_space = metadata_text(metadata, row, TYPE_DEF_NAMESPACE);
        uint32_t hash = hash_type_name(hash_type_name(0, name_space), *name_space ? "." : "");
        buffer_append_integer(&hashes, hash_type_name(hash, metadata_text(metadata, row, TYPE_DEF_NAME)), sizeof hash);
    }
    return catalog_blob(catalog, hashes.bytes, hashes.size);
}

static CatalogModule write_module(CatalogBuilder *catalog, const ModuleBuilder *module, bool lists_absent_names) {
    uint32_t count = module->rows.count;
    CatalogRow *rows = NEW_ARRAY(catalog->arena, CatalogRow, count);
    uint32_t *order = NEW_ARRAY(catalog->arena, uint32_t, count);
    FOR_EACH (row, &module->rows) {
        rows[row_index] = *row;
        order[row_index] = row_index;
    }
    qsort(rows, count, sizeof *rows, compare_by_parent);
    qsort_r(order, count, sizeof *order, compare_by_token, rows);
    CatalogModule record = {.row_count = count, .is_framework = module->assembly->is_framework};
    record.rows = append_table(catalog, rows, count * sizeof *rows);
    record.by_token = append_table(catalog, order, count * sizeof *order);
    if (lists_absent_names) record.absent_names = absent_names(catalog, module);
    return record;
}

static uint32_t write_types(CatalogBuilder *catalog) {
    const TypeList *types = &catalog->contents.types;
    CatalogType *records = NEW_ARRAY(catalog->arena, CatalogType, types->count);
    for (uint32_t i = 1; i < types->count; i++) {
        const TypeBuilder *builder = map_get(&catalog->types, types->items[i]->id);
        records[i] = builder->record;
        records[i].entry_count = builder->entries.count;
        records[i].entries =
            append_table(catalog, builder->entries.items, builder->entries.count * sizeof(CatalogEntry));
    }
    return append_table(catalog, records, types->count * sizeof *records);
}

static uint32_t add_pointer(CatalogBuilder *catalog, Data *data, DataPointer pointer) {
    buffer_align(&catalog->bytes, sizeof(uint64_t));
    pointer.offset = (uint32_t)catalog->bytes.size;
    buffer_extend(&catalog->bytes, sizeof(uint64_t));
    if (pointer.type || pointer.method) PUSH(catalog->arena, &data->pointers, pointer);
    return pointer.offset;
}

Data *catalog_finish(CatalogBuilder *catalog, bool lists_absent_names) {
    const CatalogContents *contents = &catalog->contents;
    Catalog header = {.type_count = contents->types.count,
                      .module_count = contents->assemblies.count,
                      .member_count = catalog->members.count};
    CatalogModule *modules = NEW_ARRAY(catalog->arena, CatalogModule, header.module_count);
    FOR_EACH (assembly, &contents->assemblies)
        modules[assembly_index] = write_module(catalog, module_builder(catalog, assembly), lists_absent_names);
    header.modules = append_table(catalog, modules, header.module_count * sizeof *modules);
    header.members = append_table(catalog, catalog->members.items, header.member_count * sizeof(CatalogMember));
    header.types = write_types(catalog);

    Data *data = program_add_data(catalog->frontend->program, "reflection catalog", 0, sizeof(uint64_t));
    FOR_EACH (type, &contents->types) {
        uint32_t offset = add_pointer(catalog, data, (DataPointer){.type = type});
        if (!type) header.descriptors = offset;
    }
    FOR_EACH (method, &catalog->code) {
        uint32_t offset = add_pointer(catalog, data, (DataPointer){.method = method});
        if (!method) header.code = offset;
    }
    memcpy(catalog->bytes.bytes, &header, sizeof header);
    data->bytes = catalog->bytes.bytes;
    data->size = (uint32_t)catalog->bytes.size;
    data->is_reached = true;
    return data;
}

// Copies rows of metadata into the catalog.
#include "frontend/load/definitions.h"
#include "frontend/load/methods.h"
#include "frontend/load/signatures.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/reflection/catalog-builder.h"

static CatalogRow *find_row(const CatalogBuilder *catalog, const Assembly *assembly, Token token) {
    return map_get(&module_builder(catalog, assembly)->tokens, token);
}

static CatalogRow *add_row(CatalogBuilder *catalog, Assembly *assembly, CatalogRow contents) {
    CatalogRow *row = find_row(catalog, assembly, contents.token);
    if (row) return row;
    ModuleBuilder *module = module_builder(catalog, assembly);
    row = arena_copy(catalog->arena, &contents, sizeof contents);
    PUSH(catalog->arena, &module->rows, row);
    map_put(catalog->arena, &module->tokens, row->token, row);
    if (metadata_find_one(&assembly->metadata, TABLE_CUSTOM_ATTRIBUTE, ATTRIBUTE_PARENT, row->token))
        PUSH(catalog->arena, &catalog->contents.decorated, (Decorated){assembly, row->token});
    return row;
}

static bool has_signature(Table table) {
    return table == TABLE_FIELD || table == TABLE_METHOD_DEF || table == TABLE_PROPERTY || table == TABLE_MEMBER_REF;
}

static CatalogRow *copy_row(CatalogBuilder *catalog, Assembly *assembly, Token token, Token parent) {
    CatalogRow *known = find_row(catalog, assembly, token);
    if (known) return known;
    RowContents contents = read_row(assembly, token, catalog->arena);
    CatalogRow row = {token, parent, contents.flags, .extra = contents.extra};
    if (contents.name) row.name = catalog_text(catalog, contents.name);
    if (contents.library) row.extra = catalog_text(catalog, contents.library);
    if (has_signature(token_table(token)))
        row.blob = catalog_signature(catalog, assembly, contents.blob);
    else if (contents.blob.bytes)
        row.blob = catalog_blob(catalog, contents.blob.bytes, contents.blob.size);
    else
        row.blob = catalog_type_token(catalog, assembly, contents.type);
    return add_row(catalog, assembly, row);
}

static IndexList children(CatalogBuilder *catalog, const Assembly *assembly, Token parent, Table table) {
    return child_rows(&assembly->metadata, parent, table, catalog->arena);
}

static IndexList copy_children(CatalogBuilder *catalog, Assembly *assembly, Token parent, Table table) {
    IndexList tokens = children(catalog, assembly, parent, table);
    FOR_EACH (token, &tokens) copy_row(catalog, assembly, token, parent);
    return tokens;
}

void catalog_assembly(CatalogBuilder *catalog, Assembly *assembly) {
    if (module_builder(catalog, assembly)) return;
    ModuleBuilder *module = NEW(catalog->arena, ModuleBuilder);
    *module = (ModuleBuilder){.assembly = assembly, .index = catalog->contents.assemblies.count};
    map_put(catalog->arena, &catalog->modules, (uintptr_t)assembly, module);
    PUSH(catalog->arena, &catalog->contents.assemblies, assembly);
    copy_row(catalog, assembly, token_new(TABLE_MODULE, 1), 0);
    copy_row(catalog, assembly, MANIFEST_ROW, 0);
    copy_children(catalog, assembly, 0, TABLE_ASSEMBLY_REF);
}

void catalog_resources(CatalogBuilder *catalog, Assembly *assembly) {
    IndexList rows = children(catalog, assembly, 0, TABLE_RESOURCE);
    FOR_EACH (row, &rows) {
        Cursor bytes = pe_resource(&assembly->pe, metadata_cell(&assembly->metadata, row, RESOURCE_OFFSET));
        if (bytes.has_failed) metadata_report_damage(&assembly->metadata, "a resource lies outside the file");
        copy_row(catalog, assembly, row, 0)->blob = catalog_blob(catalog, bytes.bytes, bytes.size);
    }
}

static void add_generic_parameters(CatalogBuilder *catalog, Assembly *assembly, Token owner) {
    IndexList rows = copy_children(catalog, assembly, owner, TABLE_GENERIC_PARAM);
    FOR_EACH (row, &rows) copy_children(catalog, assembly, row, TABLE_GENERIC_PARAM_CONSTRAINT);
}

static void describe_definition(CatalogBuilder *catalog, Definition *definition, TypeBuilder *builder) {
    Assembly *assembly = definition->assembly;
    Token token = definition->token;
    catalog_assembly(catalog, assembly);
    builder->record = (CatalogType){.module = module_builder(catalog, assembly)->index, .token = token};
    const Type *enclosing = definition->type->enclosing;
    copy_row(catalog, assembly, token, enclosing ? type_definition(enclosing)->token : 0)->extra = builder->index;
    add_generic_parameters(catalog, assembly, token);
    copy_children(catalog, assembly, token, TABLE_INTERFACE_IMPL);
    copy_children(catalog, assembly, token, TABLE_CLASS_LAYOUT);
}

// A type must have only one descriptor at run time, so the catalog lists every type that this one's descriptor points
// to.
static void describe_type(CatalogBuilder *catalog, Type *type) {
    type_load_hierarchy(type);
    Type *related[] = {type->base, type->element, type->enclosing, type->definition};
    for (size_t i = 0; i < COUNT_OF(related); i++)
        if (related[i]) catalog_type(catalog, related[i]);
    FOR_EACH (argument, &type->arguments) catalog_type(catalog, argument);
    Definition *definition = type_definition(type);
    if (definition && definition->token && !type->definition)
        describe_definition(catalog, definition, map_get(&catalog->types, type->id));
}

uint32_t catalog_type(CatalogBuilder *catalog, Type *type) {
    TypeBuilder *builder = map_get(&catalog->types, type->id);
    if (builder) return builder->index;
    if (type_source(type)->problem) return 0;
    builder = NEW(catalog->arena, TypeBuilder);
    builder->index = catalog->contents.types.count;
    map_put(catalog->arena, &catalog->types, type->id, builder);
    PUSH(catalog->arena, &catalog->contents.types, type);
    if (catalog->is_describing) return builder->index;
    catalog->is_describing = true;
    while (catalog->described_count < catalog->contents.types.count)
        describe_type(catalog, catalog->contents.types.items[catalog->described_count++]);
    catalog->is_describing = false;
    return builder->index;
}

// Adds the constant value and the marshalling of a field, a parameter or a property.
static void add_details(CatalogBuilder *catalog, Assembly *assembly, Token owner) {
    copy_children(catalog, assembly, owner, TABLE_CONSTANT);
    copy_children(catalog, assembly, owner, TABLE_FIELD_MARSHAL);
}

void catalog_method(CatalogBuilder *catalog, MethodDefinition *method) {
    Assembly *assembly = method->owner->assembly;
    if (!catalog_type(catalog, method->owner->type) || find_row(catalog, assembly, method->token)) return;
    copy_row(catalog, assembly, method->token, method->owner->token)->extra = slot_number(&catalog->slots, method);
    add_generic_parameters(catalog, assembly, method->token);
    IndexList parameters = copy_children(catalog, assembly, method->token, TABLE_PARAM);
    FOR_EACH (row, &parameters) add_details(catalog, assembly, row);
    copy_children(catalog, assembly, method->token, TABLE_IMPL_MAP);
}

static void add_fields(CatalogBuilder *catalog, Definition *definition) {
    Assembly *assembly = definition->assembly;
    FOR_EACH_ROW (row, definition->fields) {
        copy_row(catalog, assembly, row, definition->token);
        add_details(catalog, assembly, row);
        copy_children(catalog, assembly, row, TABLE_FIELD_LAYOUT);
    }
}

static void add_properties_or_events(CatalogBuilder *catalog, Definition *definition, Table table) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    FOR_EACH_ROW (row, metadata_groups(metadata, definition->token, table)) {
        bool has_accessor = false;
        FOR_EACH_ROW (link, metadata_find(metadata, TABLE_METHOD_SEMANTICS, SEMANTICS_OWNER, row)) {
            if (!find_row(catalog, assembly, metadata_cell(metadata, link, SEMANTICS_METHOD))) continue;
            has_accessor = true;
            copy_row(catalog, assembly, link, row);
        }
        if (!has_accessor || find_row(catalog, assembly, row)) continue;
        copy_row(catalog, assembly, row, definition->token);
        add_details(catalog, assembly, row);
    }
}

static void add_overrides(CatalogBuilder *catalog, Definition *definition) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    TokenRange rows = metadata_find(metadata, TABLE_METHOD_IMPL, METHOD_IMPL_CLASS, definition->token);
    for (Token row = rows.first; row < rows.end; row++) {
        Token declaration = metadata_cell(metadata, row, METHOD_IMPL_DECLARATION);
        Type *owner = NULL;
        const MethodDefinition *method = resolve_method_definition(assembly, declaration, (Scope){0}, &owner);
        if (!method) continue;
        Token parent = token_table(declaration) == TABLE_MEMBER_REF
                           ? metadata_cell(metadata, declaration, MEMBER_REF_PARENT)
                           : method->owner->token;
        add_row(catalog, assembly,
                (CatalogRow){row, definition->token, method->token,
                             .blob = catalog_type_token(catalog, assembly, parent),
                             .extra = metadata_cell(metadata, row, METHOD_IMPL_BODY)});
    }
}

static void add_nested_types(CatalogBuilder *catalog, const Definition *definition) {
    Assembly *assembly = definition->assembly;
    IndexList rows = children(catalog, assembly, definition->token, TABLE_TYPE_DEF);
    FOR_EACH (nested, &rows) catalog_type(catalog, load_definition(assembly, nested)->type);
}

void catalog_members(CatalogBuilder *catalog, Definition *definition) {
    if (!catalog_type(catalog, definition->type)) return;
    add_properties_or_events(catalog, definition, TABLE_PROPERTY);
    add_properties_or_events(catalog, definition, TABLE_EVENT);
    CatalogRow *row = find_row(catalog, definition->assembly, definition->token);
    if (row->flags) return;
    row->flags = CATALOG_HAS_MEMBERS | count_slots(&catalog->slots, definition);
    add_fields(catalog, definition);
    add_nested_types(catalog, definition);
    if (!definition->assembly->is_framework) add_overrides(catalog, definition);
}

void catalog_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, MethodDefinition *constructor,
                       Type *type) {
    const Metadata *metadata = &assembly->metadata;
    Token token = metadata_cell(metadata, row, ATTRIBUTE_CONSTRUCTOR);
    catalog_type(catalog, type);
    catalog_method(catalog, constructor);
    copy_row(catalog, assembly, row, parent_of_row(metadata, row));
    if (find_row(catalog, assembly, token)) return;
    Token parent = metadata_cell(metadata, token, MEMBER_REF_PARENT);
    add_row(catalog, assembly, (CatalogRow){parent, .blob = catalog_type_token(catalog, assembly, parent)});
    copy_row(catalog, assembly, token, parent)->extra = constructor->token;
}

// The attribute's constructor and type get made-up tokens, past the ends of their tables.
void catalog_missing_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, const Problem *problem) {
    const Metadata *metadata = &assembly->metadata;
    Token constructor = token_new(TABLE_MEMBER_REF, metadata_row_count(metadata, TABLE_MEMBER_REF) + token_row(row));
    Token type = token_new(TABLE_TYPE_REF, metadata_row_count(metadata, TABLE_TYPE_REF) + token_row(row));
    copy_row(catalog, assembly, row, parent_of_row(metadata, row))->extra = constructor;
    add_row(catalog, assembly, (CatalogRow){type, .blob = catalog_missing_type(catalog, problem)});
    add_row(catalog, assembly, (CatalogRow){constructor, type, .blob = 0});
}

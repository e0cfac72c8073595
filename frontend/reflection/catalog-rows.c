// Copies rows of metadata into the catalog.
#include "frontend/load/definitions.h"
#include "frontend/load/dispatch.h"
#include "frontend/load/methods.h"
#include "frontend/load/signatures.h"
#include "frontend/load/types.h"
#include "frontend/read/assembly.h"
#include "frontend/reflection/catalog-builder.h"

enum { GUID_SIZE = 16 };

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

static uint32_t copy_text(CatalogBuilder *catalog, const Assembly *assembly, Token row, int column) {
    return catalog_text(catalog, metadata_text(&assembly->metadata, row, column));
}

static uint32_t copy_blob(CatalogBuilder *catalog, const Assembly *assembly, Token row, int column) {
    Cursor blob = metadata_blob(&assembly->metadata, row, column);
    return catalog_blob(catalog, blob.bytes, blob.size);
}

static const char *reference_name(Arena *arena, const Metadata *metadata, Token row) {
    Buffer text = {.arena = arena};
    buffer_format(&text, "%s, Version=", metadata_text(metadata, row, ASSEMBLY_REF_NAME));
    for (int i = 0; i < 4; i++) buffer_format(&text, i ? ".%u" : "%u", metadata_cell(metadata, row, i));
    Cursor key = metadata_blob(metadata, row, ASSEMBLY_REF_KEY);
    bool is_whole_key = metadata_cell(metadata, row, ASSEMBLY_REF_FLAGS) & 1;
    buffer_format(&text, ", Culture=neutral, PublicKey%s=%s", is_whole_key ? "" : "Token", key.size ? "" : "null");
    while (cursor_left(&key)) buffer_format(&text, "%02x", cursor_u8(&key));
    return buffer_text(&text);
}

void catalog_assembly(CatalogBuilder *catalog, Assembly *assembly) {
    if (module_builder(catalog, assembly)) return;
    ModuleBuilder *module = NEW(catalog->arena, ModuleBuilder);
    *module = (ModuleBuilder){.assembly = assembly, .index = catalog->contents.assemblies.count};
    map_put(catalog->arena, &catalog->modules, (uintptr_t)assembly, module);
    PUSH(catalog->arena, &catalog->contents.assemblies, assembly);

    const Metadata *metadata = &assembly->metadata;
    Token row = token_new(TABLE_MODULE, 1);
    Cursor guids = cursor_at(metadata->guids, (metadata_cell(metadata, row, MODULE_GUID) - (uint64_t)1) * GUID_SIZE);
    Cursor guid = cursor_take(&guids, GUID_SIZE);
    add_row(catalog, assembly,
            (CatalogRow){row, .name = copy_text(catalog, assembly, row, MODULE_NAME),
                         .blob = catalog_blob(catalog, guid.bytes, guid.size)});
    row = token_new(TABLE_ASSEMBLY, 1);
    add_row(catalog, assembly,
            (CatalogRow){row, 0, metadata_cell(metadata, row, ASSEMBLY_FLAGS),
                         catalog_text(catalog, assembly->display_name),
                         copy_blob(catalog, assembly, row, ASSEMBLY_PUBLIC_KEY), assembly->pe.entry_point});
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF); i++) {
        row = token_new(TABLE_ASSEMBLY_REF, i);
        add_row(catalog, assembly,
                (CatalogRow){row, .name = catalog_text(catalog, reference_name(catalog->arena, metadata, row))});
    }
}

void catalog_resources(CatalogBuilder *catalog, Assembly *assembly) {
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_RESOURCE); i++) {
        Token row = token_new(TABLE_RESOURCE, i);
        if (metadata_cell(metadata, row, RESOURCE_HOME)) continue;
        Cursor bytes = pe_resource(&assembly->pe, metadata_cell(metadata, row, RESOURCE_OFFSET));
        if (bytes.has_failed) metadata_report_damage(metadata, "a resource lies outside the file");
        add_row(catalog, assembly,
                (CatalogRow){row, .name = copy_text(catalog, assembly, row, RESOURCE_NAME),
                             .blob = catalog_blob(catalog, bytes.bytes, bytes.size)});
    }
}

static void add_generic_parameters(CatalogBuilder *catalog, Assembly *assembly, Token owner) {
    const Metadata *metadata = &assembly->metadata;
    TokenRange rows = metadata_find(metadata, TABLE_GENERIC_PARAM, GENERIC_PARAM_OWNER, owner);
    for (Token row = rows.first; row < rows.end; row++) {
        add_row(catalog, assembly,
                (CatalogRow){row, owner, metadata_cell(metadata, row, GENERIC_PARAM_FLAGS),
                             .name = copy_text(catalog, assembly, row, GENERIC_PARAM_NAME)});
        TokenRange constraints = metadata_find(metadata, TABLE_GENERIC_PARAM_CONSTRAINT, CONSTRAINT_OWNER, row);
        for (Token constraint = constraints.first; constraint < constraints.end; constraint++) {
            uint32_t type = catalog_type_token(catalog, assembly, metadata_cell(metadata, constraint, CONSTRAINT_TYPE));
            add_row(catalog, assembly, (CatalogRow){constraint, row, .blob = type});
        }
    }
}

static bool introduces_slot(Frontend *frontend, MethodDefinition *method) {
    return (method->flags & METHOD_VIRTUAL) && slot_of(frontend, method) == method;
}

static uint32_t count_slots(CatalogBuilder *catalog, Definition *definition);

// Slots are numbered down the hierarchy, and within a type in the order of its methods.
static uint32_t slots_before(CatalogBuilder *catalog, Definition *definition, Token end) {
    type_load_hierarchy(definition->type);
    const Type *base = has_failed(catalog->frontend) ? NULL : definition->type->base;
    uint32_t count = base ? count_slots(catalog, type_definition(base)) : 0;
    for (Token token = definition->methods.first; token < end; token++)
        if (metadata_cell(&definition->assembly->metadata, token, METHOD_DEF_FLAGS) & METHOD_VIRTUAL)
            count += introduces_slot(catalog->frontend, load_method_definition(definition, token));
    return count;
}

static uint32_t count_slots(CatalogBuilder *catalog, Definition *definition) {
    const uint32_t *known = map_get(&catalog->slot_counts, (uintptr_t)definition);
    if (known) return *known;
    uint32_t count = slots_before(catalog, definition, definition->methods.end);
    map_put(catalog->arena, &catalog->slot_counts, (uintptr_t)definition,
            arena_copy(catalog->arena, &count, sizeof count));
    return count;
}

static void describe_definition(CatalogBuilder *catalog, Definition *definition, TypeBuilder *builder) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    Token token = definition->token;
    catalog_assembly(catalog, assembly);
    builder->record = (CatalogType){.module = module_builder(catalog, assembly)->index, .token = token};
    const Type *enclosing = definition->type->enclosing;
    uint32_t base = catalog_type_token(catalog, assembly, metadata_cell(metadata, token, TYPE_DEF_BASE));
    add_row(
        catalog, assembly,
        (CatalogRow){token, enclosing ? type_definition(enclosing)->token : 0, .blob = base, .extra = builder->index});
    add_generic_parameters(catalog, assembly, token);
    TokenRange rows = metadata_find(metadata, TABLE_INTERFACE_IMPL, INTERFACE_IMPL_CLASS, token);
    for (Token row = rows.first; row < rows.end; row++) {
        uint32_t type = catalog_type_token(catalog, assembly, metadata_cell(metadata, row, INTERFACE_IMPL_INTERFACE));
        add_row(catalog, assembly, (CatalogRow){row, token, .blob = type});
    }
    Token layout = metadata_find_one(metadata, TABLE_CLASS_LAYOUT, CLASS_LAYOUT_PARENT, token);
    if (layout)
        add_row(catalog, assembly,
                (CatalogRow){layout, token, metadata_cell(metadata, layout, CLASS_LAYOUT_PACKING),
                             .extra = metadata_cell(metadata, layout, CLASS_LAYOUT_SIZE)});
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
    const Metadata *metadata = &assembly->metadata;
    Token row = metadata_find_one(metadata, TABLE_CONSTANT, CONSTANT_PARENT, owner);
    if (row)
        add_row(catalog, assembly,
                (CatalogRow){row, owner, metadata_cell(metadata, row, CONSTANT_TYPE) & UINT8_MAX,
                             .blob = copy_blob(catalog, assembly, row, CONSTANT_VALUE)});
    row = metadata_find_one(metadata, TABLE_FIELD_MARSHAL, MARSHAL_PARENT, owner);
    if (row)
        add_row(catalog, assembly, (CatalogRow){row, owner, .blob = copy_blob(catalog, assembly, row, MARSHAL_TYPE)});
}

void catalog_method(CatalogBuilder *catalog, MethodDefinition *method) {
    Definition *owner = method->owner;
    Assembly *assembly = owner->assembly;
    const Metadata *metadata = &assembly->metadata;
    if (!catalog_type(catalog, owner->type) || find_row(catalog, assembly, method->token)) return;
    MethodDefinition *slot = method->flags & METHOD_VIRTUAL ? slot_of(catalog->frontend, method) : NULL;
    add_row(catalog, assembly,
            (CatalogRow){method->token, owner->token, method->flags | (uint32_t)method->impl_flags << 16,
                         catalog_text(catalog, method->name), catalog_signature(catalog, assembly, method->signature),
                         slot ? slots_before(catalog, slot->owner, slot->token) : INT32_MAX});
    add_generic_parameters(catalog, assembly, method->token);
    TokenRange rows = metadata_list(metadata, method->token, METHOD_DEF_PARAMETERS);
    for (Token row = rows.first; row < rows.end; row++) {
        add_row(catalog, assembly,
                (CatalogRow){row, method->token, metadata_cell(metadata, row, PARAM_FLAGS),
                             copy_text(catalog, assembly, row, PARAM_NAME),
                             .extra = metadata_cell(metadata, row, PARAM_SEQUENCE)});
        add_details(catalog, assembly, row);
    }
    Token import = metadata_find_one(metadata, TABLE_IMPL_MAP, IMPL_MAP_MEMBER, method->token);
    if (!import) return;
    const char *library = NULL;
    uint32_t symbol = catalog_text(catalog, imported_symbol(method, &library));
    add_row(catalog, assembly,
            (CatalogRow){import, method->token, metadata_cell(metadata, import, IMPL_MAP_FLAGS), symbol,
                         .extra = catalog_text(catalog, library)});
}

static void add_fields(CatalogBuilder *catalog, Definition *definition) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    for (Token row = definition->fields.first; row < definition->fields.end; row++) {
        uint32_t flags = metadata_cell(metadata, row, FIELD_FLAGS);
        if (assembly->is_framework && (flags & MEMBER_STATIC) && (flags & MEMBER_ACCESS_MASK) != MEMBER_PUBLIC)
            continue;
        add_row(
            catalog, assembly,
            (CatalogRow){row, definition->token, flags, copy_text(catalog, assembly, row, FIELD_NAME),
                         .blob = catalog_signature(catalog, assembly, metadata_blob(metadata, row, FIELD_SIGNATURE))});
        add_details(catalog, assembly, row);
        Token layout = metadata_find_one(metadata, TABLE_FIELD_LAYOUT, FIELD_LAYOUT_FIELD, row);
        if (layout)
            add_row(catalog, assembly,
                    (CatalogRow){layout, row, .extra = metadata_cell(metadata, layout, FIELD_LAYOUT_OFFSET)});
    }
}

// `map` is the table that lists a type's properties or events.
static void add_properties_or_events(CatalogBuilder *catalog, Definition *definition, Table map) {
    Assembly *assembly = definition->assembly;
    const Metadata *metadata = &assembly->metadata;
    // These tables need not be sorted.
    Token list = token_new(map, metadata_row_count(metadata, map));
    while (token_row(list) && metadata_cell(metadata, list, MAP_PARENT) != definition->token) list--;
    TokenRange rows = token_row(list) ? metadata_list(metadata, list, MAP_LIST) : (TokenRange){0};
    for (Token row = rows.first; row < rows.end; row++) {
        TokenRange links = metadata_find(metadata, TABLE_METHOD_SEMANTICS, SEMANTICS_OWNER, row);
        bool has_accessor = false;
        for (Token link = links.first; link < links.end; link++) {
            Token method = metadata_cell(metadata, link, SEMANTICS_METHOD);
            if (!find_row(catalog, assembly, method)) continue;
            has_accessor = true;
            add_row(catalog, assembly,
                    (CatalogRow){link, row, metadata_cell(metadata, link, SEMANTICS_FLAGS), .extra = method});
        }
        if (!has_accessor || find_row(catalog, assembly, row)) continue;
        uint32_t signature = map == TABLE_PROPERTY_MAP
                                 ? catalog_signature(catalog, assembly, metadata_blob(metadata, row, GROUP_TYPE))
                                 : 0;
        add_row(catalog, assembly,
                (CatalogRow){row, definition->token, metadata_cell(metadata, row, GROUP_FLAGS),
                             copy_text(catalog, assembly, row, GROUP_NAME), .blob = signature});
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
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_NESTED_CLASS); i++) {
        Token row = token_new(TABLE_NESTED_CLASS, i);
        if (metadata_cell(metadata, row, NESTED_CLASS_ENCLOSING) != definition->token) continue;
        Token nested = metadata_cell(metadata, row, NESTED_CLASS_NESTED);
        uint32_t visibility = metadata_cell(metadata, nested, TYPE_DEF_FLAGS) & TYPE_ATTRIBUTE_VISIBILITY_MASK;
        if (!assembly->is_framework || visibility == TYPE_ATTRIBUTE_NESTED_PUBLIC)
            catalog_type(catalog, load_definition(assembly, nested)->type);
    }
}

void catalog_members(CatalogBuilder *catalog, Definition *definition) {
    if (!catalog_type(catalog, definition->type)) return;
    add_properties_or_events(catalog, definition, TABLE_PROPERTY_MAP);
    add_properties_or_events(catalog, definition, TABLE_EVENT_MAP);
    CatalogRow *row = find_row(catalog, definition->assembly, definition->token);
    if (row->flags) return;
    row->flags = CATALOG_HAS_MEMBERS | count_slots(catalog, definition);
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
    add_row(catalog, assembly,
            (CatalogRow){row, metadata_cell(metadata, row, ATTRIBUTE_PARENT),
                         .blob = copy_blob(catalog, assembly, row, ATTRIBUTE_VALUE), .extra = token});
    if (find_row(catalog, assembly, token)) return;
    Token parent = metadata_cell(metadata, token, MEMBER_REF_PARENT);
    add_row(catalog, assembly, (CatalogRow){parent, .blob = catalog_type_token(catalog, assembly, parent)});
    uint32_t signature = catalog_signature(catalog, assembly, metadata_blob(metadata, token, MEMBER_REF_SIGNATURE));
    add_row(catalog, assembly, (CatalogRow){token, parent, .blob = signature, .extra = constructor->token});
}

// The attribute's constructor and type get made-up tokens, past the ends of their tables.
void catalog_missing_attribute(CatalogBuilder *catalog, Assembly *assembly, Token row, const Problem *problem) {
    const Metadata *metadata = &assembly->metadata;
    Token constructor = token_new(TABLE_MEMBER_REF, metadata_row_count(metadata, TABLE_MEMBER_REF) + token_row(row));
    Token type = token_new(TABLE_TYPE_REF, metadata_row_count(metadata, TABLE_TYPE_REF) + token_row(row));
    add_row(catalog, assembly,
            (CatalogRow){row, metadata_cell(metadata, row, ATTRIBUTE_PARENT),
                         .blob = copy_blob(catalog, assembly, row, ATTRIBUTE_VALUE), .extra = constructor});
    add_row(catalog, assembly, (CatalogRow){type, .blob = catalog_missing_type(catalog, problem)});
    add_row(catalog, assembly, (CatalogRow){constructor, type, .blob = 0});
}

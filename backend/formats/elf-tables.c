// See the System V gABI, chapters 4 and 5, and for versions the LSB core specification, "Symbol Versioning".
#include "backend/formats/elf-tables.h"

#include <elf.h>
#include <string.h>

enum { FIRST_VERSION_INDEX = VER_NDX_GLOBAL + 1 };

typedef struct Library {
    const char *name;
    StringList versions;
    IndexList version_indexes;
} Library;

typedef struct Libraries {
    VECTOR(Library) list;
    uint32_t version_count;
} Libraries;

uint32_t elf_add_string(Buffer *table, const char *text) {
    if (!table->size) buffer_extend(table, 1);
    uint32_t offset = (uint32_t)table->size;
    buffer_append(table, text, strlen(text) + 1);
    return offset;
}

static uint32_t elf_hash(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (uint8_t)*name;
        hash = (hash ^ (hash & 0xf0000000U) >> 24) & 0x0fffffffU;
    }
    return hash;
}

static Library *find_library(Arena *arena, Libraries *libraries, const char *name) {
    FOR_EACH (library, &libraries->list)
        if (strcmp(library.name, name) == 0) return &libraries->list.items[library_index];
    PUSH(arena, &libraries->list, (Library){.name = name});
    return &LAST(&libraries->list);
}

static uint32_t index_of_version(Arena *arena, Libraries *libraries, const Import *import) {
    Library *library = find_library(arena, libraries, import->library);
    FOR_EACH (version, &library->versions)
        if (strcmp(version, import->version) == 0) return library->version_indexes.items[version_index];
    PUSH(arena, &library->versions, import->version);
    PUSH(arena, &library->version_indexes, FIRST_VERSION_INDEX + libraries->version_count++);
    return LAST(&library->version_indexes);
}

static void add_library(Arena *arena, DynamicTables *tables, const Library *library, bool is_last) {
    uint32_t count = library->versions.count;
    Elf64_Verneed need = {
        .vn_version = VER_NEED_CURRENT,
        .vn_cnt = (uint16_t)count,
        .vn_file = elf_add_string(&tables->strings, library->name),
        .vn_aux = sizeof need,
        .vn_next = is_last ? 0 : (uint32_t)(sizeof need + count * sizeof(Elf64_Vernaux)),
    };
    buffer_append(&tables->needed_versions, &need, sizeof need);
    PUSH(arena, &tables->libraries, need.vn_file);
    FOR_EACH (version, &library->versions) {
        Elf64_Vernaux entry = {
            .vna_hash = elf_hash(version),
            .vna_other = (uint16_t)library->version_indexes.items[version_index],
            .vna_name = elf_add_string(&tables->strings, version),
            .vna_next = version_index + 1 < count ? sizeof entry : 0,
        };
        buffer_append(&tables->needed_versions, &entry, sizeof entry);
    }
}

static uint32_t gnu_hash(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++) hash = hash * 33 + (uint8_t)*name;
    return hash;
}

// The GNU hash table has one bucket, the first hashed symbol, one Bloom word and its shift, and then that word, the
// bucket, and the hashes. The lowest bit marks the last of them.
static void add_exports(const Layout *layout, Libraries *libraries, DynamicTables *tables) {
    uint32_t first = layout->regions[REGION_IMPORTS].count + 1;
    uint32_t filter = layout->exports.count ? UINT32_MAX : 0;
    const uint32_t header[] = {1, first, 1, 0, filter, filter, first & filter};
    buffer_append(&tables->hash, header, sizeof header);
    FOR_EACH (export, &layout->exports) {
        Elf64_Sym symbol = {.st_name = elf_add_string(&tables->strings, export.name),
                            .st_info = ELF64_ST_INFO(STB_GLOBAL, export.copied ? STT_OBJECT : STT_FUNC),
                            .st_size = export.place.piece->size};
        buffer_append(&tables->symbols, &symbol, sizeof symbol);
        uint32_t version = export.copied ? index_of_version(layout->arena, libraries, export.copied) : VER_NDX_GLOBAL;
        buffer_append_integer(&tables->versions, version, sizeof(Elf64_Versym));
        buffer_append_integer(&tables->hash,
                              (gnu_hash(export.name) & ~1U) | (export_index + 1 == layout->exports.count),
                              sizeof(uint32_t));
    }
}

DynamicTables elf_dynamic_tables(const Layout *layout) {
    Arena *arena = layout->arena;
    Buffer empty = {.arena = arena};
    DynamicTables tables = {empty, empty, empty, empty, empty, {0}};
    const PieceList *imports = &layout->regions[REGION_IMPORTS];
    Libraries libraries = {0};
    buffer_extend(&tables.strings, 1);
    buffer_extend(&tables.symbols, sizeof(Elf64_Sym));
    buffer_append_integer(&tables.versions, VER_NDX_LOCAL, sizeof(Elf64_Versym));
    FOR_EACH (piece, imports) {
        // runtime/linux/older-glibc.c binds it if the loader cannot. With a version, an older loader would stop.
        bool is_weak = piece->import->is_of_older_glibc && layout->kind == OUTPUT_EXECUTABLE;
        Elf64_Sym symbol = {.st_name = elf_add_string(&tables.strings, piece->import->name),
                            .st_info = ELF64_ST_INFO(is_weak ? STB_WEAK : STB_GLOBAL, STT_NOTYPE)};
        buffer_append(&tables.symbols, &symbol, sizeof symbol);
        uint32_t version = is_weak ? VER_NDX_GLOBAL : index_of_version(arena, &libraries, piece->import);
        buffer_append_integer(&tables.versions, version, sizeof(Elf64_Versym));
    }
    add_exports(layout, &libraries, &tables);
    FOR_EACH (library, &libraries.list)
        add_library(arena, &tables, &library, library_index + 1 == libraries.list.count);
    return tables;
}

void elf_locate_exports(const Layout *layout, const uint16_t sections[REGION_COUNT], uint8_t *symbols) {
    Elf64_Sym *symbol = (Elf64_Sym *)symbols + 1 + layout->regions[REGION_IMPORTS].count;
    FOR_EACH (export, &layout->exports) {
        symbol->st_shndx = sections[export.place.piece->region];
        symbol++->st_value = layout_address(layout, export.place);
    }
}

Buffer elf_import_relocations(const Layout *layout) {
    Buffer relocations = {.arena = layout->arena};
    FOR_EACH (site, &layout->imported_pointers) {
        uint64_t symbol = site.target.piece->offset + 1;
        Elf64_Rela relocation = {layout_address(layout, site.place),
                                 ELF64_R_INFO(symbol, layout->abi->pointer_relocation), site.target.offset};
        buffer_append(&relocations, &relocation, sizeof relocation);
    }
    FOR_EACH (export, &layout->exports) {
        if (!export.copied) continue;
        uint64_t symbol = layout->regions[REGION_IMPORTS].count + 1 + export_index;
        Elf64_Rela relocation = {layout_address(layout, export.place),
                                 ELF64_R_INFO(symbol, layout->abi->copy_relocation), 0};
        buffer_append(&relocations, &relocation, sizeof relocation);
    }
    return relocations;
}

// The name is what the caller appends to the strings next.
static void start_symbol(SymbolTable *table, bool is_function, uint16_t section, uint64_t address, uint32_t size) {
    Elf64_Sym symbol = {
        .st_name = (uint32_t)table->strings.size,
        .st_info = ELF64_ST_INFO(STB_LOCAL, is_function ? STT_FUNC : STT_OBJECT),
        .st_shndx = section,
        .st_value = address,
        .st_size = size,
    };
    buffer_append(&table->symbols, &symbol, sizeof symbol);
    table->count++;
}

static void add_symbols(SymbolTable *table, const Layout *layout, Piece *piece, uint16_t section) {
    uint64_t address = layout_address(layout, (Place){piece, 0});
    if (piece->symbol) {
        start_symbol(table, false, section, address, piece->size);
        elf_add_string(&table->strings, piece->symbol);
    }
    if (piece->method) {
        start_symbol(table, true, section, address, piece->size);
        method_print_name(&table->strings, piece->method);
        buffer_extend(&table->strings, 1);
    }
    if (!piece->section) return;
    FOR_EACH (symbol, &piece->section->symbols) {
        start_symbol(table, piece->section->is_code, section, address + symbol->offset, symbol->size);
        elf_add_string(&table->strings, symbol->name);
    }
}

SymbolTable elf_symbol_table(const Layout *layout, const uint16_t sections[REGION_COUNT]) {
    SymbolTable table = {.symbols = {.arena = layout->arena}, .strings = {.arena = layout->arena}, .count = 1};
    buffer_extend(&table.symbols, sizeof(Elf64_Sym));
    buffer_extend(&table.strings, 1);
    for (Region region = 0; region < REGION_IMPORTS; region++)
        FOR_EACH (piece, &layout->regions[region]) add_symbols(&table, layout, piece, sections[region]);
    return table;
}

// Reads the sections, then the symbols that lie in them, then the relocations that name those.
#include "backend/link/runtime-object.h"

#include <assert.h>
#include <elf.h>
#include <string.h>

typedef struct ObjectReader {
    Arena *arena;
    const uint8_t *object;
    const Elf64_Shdr *headers;
    BytesMap imports;
    Runtime *runtime;
} ObjectReader;

static void read_imports(ObjectReader *reader, const char *list) {
    char *rest = arena_copy(reader->arena, list, strlen(list) + 1);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        Import *import = NEW(reader->arena, Import);
        import->name = strsep(&line, " ");
        import->version = strsep(&line, " ");
        import->library = line;
        assert(import->library);
        import->is_of_older_glibc = strstr("libpthread.so.0 libdl.so.2 librt.so.1", import->library);
        string_map_put(reader->arena, &reader->imports, import->name, import);
    }
}

static const char *text_at(const ObjectReader *reader, uint32_t table, uint32_t offset) {
    return (const char *)reader->object + reader->headers[table].sh_offset + offset;
}

static void read_symbols(ObjectReader *reader, const Elf64_Shdr *table) {
    Runtime *runtime = reader->runtime;
    const Elf64_Sym *entries = (const Elf64_Sym *)(reader->object + table->sh_offset);
    runtime->own_symbol_count = runtime->symbol_count = (uint32_t)(table->sh_size / sizeof *entries);
    runtime->symbols = NEW_ARRAY(reader->arena, RuntimeSymbol, runtime->symbol_count);
    for (uint32_t i = 0; i < runtime->symbol_count; i++) {
        const Elf64_Sym *entry = &entries[i];
        RuntimeSymbol *symbol = &runtime->symbols[i];
        *symbol = (RuntimeSymbol){
            .id = i,
            .name = text_at(reader, table->sh_link, entry->st_name),
            .offset = (uint32_t)entry->st_value,
            .size = (uint32_t)entry->st_size,
            .is_function = ELF64_ST_TYPE(entry->st_info) == STT_FUNC,
            .is_weak = ELF64_ST_BIND(entry->st_info) == STB_WEAK,
        };
        if (entry->st_shndx == SHN_UNDEF || entry->st_shndx >= runtime->section_count) {
            symbol->import = string_map_get(&reader->imports, symbol->name);
            continue;
        }
        RuntimeSection *section = &runtime->sections[entry->st_shndx];
        symbol->section = section;
        bool is_global = ELF64_ST_BIND(entry->st_info) != STB_LOCAL;
        if (is_global) string_map_put(reader->arena, &runtime->globals, symbol->name, symbol);
        if (is_global || symbol->is_function || ELF64_ST_TYPE(entry->st_info) == STT_OBJECT)
            PUSH(reader->arena, &section->symbols, symbol);
    }
}

static void read_relocations(ObjectReader *reader, const Elf64_Shdr *table) {
    RuntimeSection *section = &reader->runtime->sections[table->sh_info];
    const Elf64_Rela *entries = (const Elf64_Rela *)(reader->object + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *entries; i++) {
        const Elf64_Rela *entry = &entries[i];
        PUSH(reader->arena, &section->relocations,
             (RuntimeRelocation){(uint32_t)ELF64_R_TYPE(entry->r_info), (uint32_t)entry->r_offset,
                                 (int32_t)entry->r_addend, &reader->runtime->symbols[ELF64_R_SYM(entry->r_info)]});
    }
}

Runtime *runtime_parse(Arena *arena, const uint8_t *object, const char *imports) {
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)object;
    assert(memcmp(file->e_ident, ELFMAG, SELFMAG) == 0 && file->e_type == ET_REL);
    Runtime *runtime = NEW(arena, Runtime);
    ObjectReader reader = {arena, object, (const Elf64_Shdr *)(object + file->e_shoff), .runtime = runtime};
    read_imports(&reader, imports);

    runtime->section_count = file->e_shnum;
    runtime->sections = NEW_ARRAY(arena, RuntimeSection, runtime->section_count);
    for (uint32_t i = 0; i < runtime->section_count; i++) {
        const Elf64_Shdr *header = &reader.headers[i];
        runtime->sections[i] = (RuntimeSection){
            .id = i,
            .name = text_at(&reader, file->e_shstrndx, header->sh_name),
            .bytes = header->sh_type == SHT_NOBITS ? NULL : object + header->sh_offset,
            .size = (uint32_t)header->sh_size,
            .alignment = (uint32_t)header->sh_addralign,
            .is_code = header->sh_flags & SHF_EXECINSTR,
            .is_writable = header->sh_flags & SHF_WRITE,
        };
        runtime->sections[i].is_protected = is_protected_by_name(runtime->sections[i].name);
    }
    for (uint32_t i = 0; i < runtime->section_count; i++)
        if (reader.headers[i].sh_type == SHT_SYMTAB) read_symbols(&reader, &reader.headers[i]);
    for (uint32_t i = 0; i < runtime->section_count; i++)
        if (reader.headers[i].sh_type == SHT_RELA) read_relocations(&reader, &reader.headers[i]);
    return runtime;
}

bool is_protected_by_name(const char *section) { return strncmp(section, ".data.rel.ro", strlen(".data.rel.ro")) == 0; }

const RuntimeSymbol *runtime_find(const Runtime *runtime, const char *name) {
    return string_map_get(&runtime->globals, name);
}

// See the System V gABI, chapter 4. Choosing among an archive's members takes only their symbols, so those are read
// first, and the sections only of the members that are needed.
#include "backend/native/native-object.h"

#include <stdlib.h>

bool report_damage(const NativeContext *context, const NativeObject *object, const char *what) {
    report_error(context->diagnostics, "%s: it is damaged: %s", object->name, what);
    return false;
}

static bool refuse(const NativeContext *context, const NativeObject *object, const char *why) {
    report_error(context->diagnostics, "%s: %s", object->name, why);
    return false;
}

static bool take_record(Cursor *cursor, void *record, size_t size_in_bytes) {
    Cursor part = cursor_take(cursor, size_in_bytes);
    if (!part.has_failed) memcpy(record, part.bytes, size_in_bytes);
    return !part.has_failed;
}

static Cursor contents_of(const NativeObject *object, uint64_t index) {
    if (index >= object->section_count) return (Cursor){.bytes = (const uint8_t *)"", .has_failed = true};
    const Elf64_Shdr *header = &object->headers[index];
    Cursor rest = cursor_at(object->bytes, header->sh_offset);
    return cursor_take(&rest, header->sh_size);
}

// Null if there is none. A table of strings ends with a NUL, so each of them does.
static const char *string_at(Cursor table, uint32_t offset) {
    return offset < table.size && !table.bytes[table.size - 1] ? (const char *)table.bytes + offset : NULL;
}

static bool check_kind(const NativeContext *context, const NativeObject *object, const Elf64_Ehdr *file) {
    if (file->e_ident[EI_CLASS] != ELFCLASS64 || file->e_ident[EI_DATA] != ELFDATA2LSB ||
        file->e_machine != context->abi->elf_machine)
        return refuse(context, object, "it was not compiled for x86-64");
    if (file->e_type == ET_DYN || file->e_type == ET_EXEC)
        return refuse(context, object, "it is a shared library or a program. Link an object or a .a archive");
    return file->e_type == ET_REL || report_damage(context, object, "it is of no known type");
}

static bool read_headers(const NativeContext *context, NativeObject *object) {
    Cursor cursor = object->bytes;
    Elf64_Ehdr file;
    if (!take_record(&cursor, &file, sizeof file)) return report_damage(context, object, "it ends in its header");
    if (!check_kind(context, object, &file)) return false;
    Cursor table = cursor_at(object->bytes, file.e_shoff), start = table;
    Elf64_Shdr first; // It holds the numbers that are too large for the file's header.
    if (file.e_shentsize != sizeof first || !file.e_shoff || !take_record(&start, &first, sizeof first))
        return report_damage(context, object, "its table of sections is missing");
    uint64_t count = file.e_shnum ? file.e_shnum : first.sh_size;
    if (count > cursor_left(&table) / sizeof first)
        return report_damage(context, object, "it ends in its table of sections");
    object->headers = arena_copy(context->arena, table.bytes + table.offset, count * sizeof first);
    object->section_count = (uint32_t)count;
    object->section_names = file.e_shstrndx == SHN_XINDEX ? first.sh_link : file.e_shstrndx;
    return true;
}

static uint32_t find_section(const NativeObject *object, uint32_t type) {
    uint32_t index = 0;
    while (index < object->section_count && object->headers[index].sh_type != type) index++;
    return index;
}

// `long_index` stands for an index that is too large for the entry.
static bool place_symbol(NativeSymbol *symbol, const Elf64_Sym *entry, uint32_t long_index) {
    const NativeObject *object = symbol->object;
    if (entry->st_shndx == SHN_UNDEF) return true;
    if (entry->st_shndx == SHN_ABS) {
        symbol->kind = SYMBOL_ABSOLUTE;
        symbol->base.is_absolute = true;
        symbol->base.value = (int64_t)entry->st_value;
        return true;
    }
    if (entry->st_value > LARGEST_SECTION || entry->st_size > LARGEST_SECTION) return false;
    symbol->base.size = (uint32_t)entry->st_size;
    if (entry->st_shndx >= SHN_LORESERVE && entry->st_shndx != SHN_XINDEX) { // Also the processor's large commons.
        symbol->kind = SYMBOL_COMMON;
        symbol->base.value = (int64_t)entry->st_value;
        return symbol->is_global;
    }
    symbol->kind = SYMBOL_IN_SECTION;
    symbol->base.offset = (uint32_t)entry->st_value;
    symbol->section_index = entry->st_shndx == SHN_XINDEX ? long_index : entry->st_shndx;
    if (symbol->section_index >= object->section_count) return false;
    // Assembly often gives its functions no type.
    const uint64_t code = SHF_ALLOC | SHF_EXECINSTR;
    uint32_t type = ELF64_ST_TYPE(entry->st_info);
    symbol->base.is_function = (object->headers[symbol->section_index].sh_flags & code) == code &&
                               (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol->is_global));
    symbol->is_indirect = symbol->base.is_function && type == STT_GNU_IFUNC;
    return true;
}

// NAME@@VERSION defines NAME.
static const char *without_version(Arena *arena, const char *name) {
    const char *version = strstr(name, "@@");
    return version ? arena_format(arena, "%.*s", (int)(version - name), name) : name;
}

bool read_object_symbols(const NativeContext *context, NativeObject *object) {
    if (!read_headers(context, object)) return false;
    uint32_t table = find_section(object, SHT_SYMTAB);
    if (table == object->section_count) return true;
    Cursor entries = contents_of(object, table), names = contents_of(object, object->headers[table].sh_link);
    Cursor long_indexes = contents_of(object, find_section(object, SHT_SYMTAB_SHNDX));
    if (entries.has_failed) return report_damage(context, object, "its symbols lie outside it");
    object->symbols = NEW_ARRAY(context->arena, NativeSymbol, entries.size / sizeof(Elf64_Sym));
    for (Elf64_Sym entry; take_record(&entries, &entry, sizeof entry);) {
        const char *name = string_at(names, entry.st_name);
        if (!name) return report_damage(context, object, "a symbol has no name");
        if (strcmp(name, "__gnu_lto_slim") == 0)
            return refuse(context, object, "it holds no machine code. Compile it without -flto");
        uint32_t binding = ELF64_ST_BIND(entry.st_info);
        NativeSymbol *symbol = &object->symbols[object->symbol_count++];
        *symbol = (NativeSymbol){
            .base = {.name = without_version(context->arena, name),
                     .is_weak = binding == STB_WEAK || binding == STB_GNU_UNIQUE},
            .object = object,
            .is_global = binding != STB_LOCAL,
        };
        if (!place_symbol(symbol, &entry, cursor_u32(&long_indexes)))
            return report_damage(context, object, arena_format(context->arena, "%s lies outside its section", name));
    }
    return true;
}

static bool read_section(const NativeContext *context, NativeObject *object, uint32_t index) {
    const Elf64_Shdr *header = &object->headers[index];
    const char *name = string_at(contents_of(object, object->section_names), header->sh_name);
    if (!name) return report_damage(context, object, "a section has no name");
    NativeSection *section = &object->sections[index];
    section->base.name = name;
    if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NULL) return true;
    Cursor contents = contents_of(object, index);
    bool is_zeros = header->sh_type == SHT_NOBITS;
    uint64_t alignment = header->sh_addralign ? header->sh_addralign : 1;
    if ((contents.has_failed && !is_zeros) || (alignment & (alignment - 1)))
        return report_damage(context, object, arena_format(context->arena, "%s has no valid place", name));
    if (header->sh_size > LARGEST_SECTION)
        return refuse(context, object, arena_format(context->arena, "its section %s is larger than 1 GB", name));
    if (alignment > context->most_alignment)
        return refuse(context, object,
                      arena_format(context->arena, "its section %s is aligned to %lu bytes, and the most is %u", name,
                                   alignment, context->most_alignment));
    *section = (NativeSection){
        .base = {.name = name,
                 .file = object->name,
                 .bytes = is_zeros ? NULL : contents.bytes,
                 .size = (uint32_t)header->sh_size,
                 .alignment = (uint32_t)alignment,
                 .is_code = header->sh_flags & SHF_EXECINSTR,
                 .is_writable = header->sh_flags & SHF_WRITE,
                 .is_protected = is_protected_by_name(name)},
        .type = header->sh_type,
        .is_thread_local = header->sh_flags & SHF_TLS,
    };
    return true;
}

// For the output's table of symbols. The libraries that pencil brings have many aliases and tables, which help nobody.
static bool is_worth_listing(const NativeSymbol *symbol) {
    const RuntimeSection *section = symbol->base.section;
    if (symbol->object->rank == RANK_USER) return symbol->is_global || symbol->base.size;
    FOR_EACH (other, &section->symbols)
        if (other->offset == symbol->base.offset) return false;
    return section->is_code ? symbol->base.size > 1 : symbol->is_global && symbol->base.name[0] != '_';
}

static void attach_symbol(const NativeContext *context, NativeObject *object, NativeSymbol *symbol) {
    NativeSection *section = &object->sections[symbol->section_index];
    bool is_named = *symbol->base.name;
    if (!is_named) symbol->base.name = section->base.name;
    if (section->type == SHT_NULL) return;
    symbol->base.section = &section->base;
    if (is_named && is_worth_listing(symbol)) PUSH(context->arena, &section->base.symbols, &symbol->base);
}

static bool read_group(const NativeContext *context, NativeObject *object, uint32_t index) {
    Cursor words = contents_of(object, index);
    uint32_t signature = object->headers[index].sh_info;
    if (words.has_failed || signature >= object->symbol_count)
        return report_damage(context, object, "a group of sections is not valid");
    if (!(cursor_u32(&words) & GRP_COMDAT)) return true;
    for (uint32_t member; (member = cursor_u32(&words));) {
        if (member >= object->section_count) return report_damage(context, object, "a group of sections is not valid");
        object->sections[member].group = object->symbols[signature].base.name;
    }
    return true;
}

static int compare_relocations(const void *first, const void *second) {
    const RuntimeRelocation *a = first;
    const RuntimeRelocation *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Afterwards they are in the order of their fields, which lie in the section and do not overlap.
static bool order_relocations(const NativeContext *context, const NativeObject *object, RuntimeSection *section) {
    if (!section->relocations.count) return true;
    qsort(section->relocations.items, section->relocations.count, sizeof(RuntimeRelocation), compare_relocations);
    uint32_t end = 0;
    bool is_valid = section->bytes;
    FOR_EACH (relocation, &section->relocations) {
        RelocationKind kind = context->abi->relocation_kind(relocation.type);
        is_valid &= relocation.offset >= end;
        end = relocation.offset + size_of_relocation(kind);
        // Start-up writes the pointers, and then protects them.
        if (kind == RELOCATION_POINTER && !section->is_code && !section->is_writable)
            section->is_writable = section->is_protected = true;
    }
    return (is_valid && end <= section->size) ||
           report_damage(context, object, arena_format(context->arena, "%s has a stray relocation", section->name));
}

static bool read_relocations(const NativeContext *context, NativeObject *object, uint32_t index) {
    const Elf64_Shdr *header = &object->headers[index];
    Cursor entries = contents_of(object, index);
    if (entries.has_failed || header->sh_info >= object->section_count)
        return report_damage(context, object, "a table of relocations is not valid");
    if (object->sections[header->sh_info].type == SHT_NULL) return true;
    RuntimeSection *section = &object->sections[header->sh_info].base;
    if (header->sh_type != SHT_RELA || section->relocations.count)
        return refuse(context, object,
                      arena_format(context->arena, "the relocations of %s are in a form that pencil does not support",
                                   section->name));
    for (Elf64_Rela entry; take_record(&entries, &entry, sizeof entry);) {
        uint32_t type = (uint32_t)ELF64_R_TYPE(entry.r_info);
        if (context->abi->relocation_kind(type) == RELOCATION_NONE) continue;
        if (ELF64_R_SYM(entry.r_info) >= object->symbol_count || entry.r_offset >= section->size)
            return report_damage(context, object,
                                 arena_format(context->arena, "%s has a stray relocation", section->name));
        const RuntimeSymbol *symbol = &object->symbols[ELF64_R_SYM(entry.r_info)].base;
        if (entry.r_addend > LARGEST_SECTION || entry.r_addend < -LARGEST_SECTION)
            return refuse(context, object,
                          arena_format(context->arena, "%s refers to a place over 1 GB away from %s", section->name,
                                       symbol->name));
        PUSH(context->arena, &section->relocations,
             (RuntimeRelocation){type, (uint32_t)entry.r_offset, (int32_t)entry.r_addend, symbol});
    }
    return order_relocations(context, object, section);
}

static bool holds_relocations(uint32_t type) {
    enum { SHT_COMPACT_RELOCATIONS = 0x40000014 }; // LLVM's CREL.
    return type == SHT_RELA || type == SHT_REL || type == SHT_COMPACT_RELOCATIONS;
}

bool read_object_sections(const NativeContext *context, NativeObject *object) {
    object->sections = NEW_ARRAY(context->arena, NativeSection, object->section_count);
    for (uint32_t i = 0; i < object->section_count; i++)
        if (!read_section(context, object, i)) return false;
    for (NativeSymbol *symbol = object->symbols; symbol < object->symbols + object->symbol_count; symbol++)
        if (symbol->kind == SYMBOL_IN_SECTION) attach_symbol(context, object, symbol);
    for (uint32_t i = 0; i < object->section_count; i++) {
        uint32_t type = object->headers[i].sh_type;
        if (type == SHT_GROUP && !read_group(context, object, i)) return false;
        if (holds_relocations(type) && !read_relocations(context, object, i)) return false;
    }
    return true;
}

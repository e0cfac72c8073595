#include "backend/native/made-sections.h"

#include <stdlib.h>

#include "abi/linked-start.h"
#include "backend/native/symbols.h"

enum { USUAL_PRIORITY = 65536 };

// The functions of one section that lists constructors or destructors.
typedef struct Listed {
    int64_t priority;
    uint32_t order;
    const RuntimeSection *section;
} Listed;

typedef VECTOR(Listed) ListedList;

typedef struct Maker {
    LinkedCode *linked;
    Arena *arena;
    const ProcessorAbi *abi;
    NativeSectionList sections; // Those of the loaded objects that count.
    NativeSection *start;       // The LinkedStart.
} Maker;

static NativeSection *new_section(Maker *maker, RuntimeSection base) {
    NativeSection *section = NEW(maker->arena, NativeSection);
    section->base = base;
    if (!base.file) section->base.file = "the linked code";
    if (!base.alignment) section->base.alignment = 1;
    PUSH(maker->arena, &maker->linked->made_sections, section);
    return section;
}

static NativeSymbol *new_symbol(Maker *maker, const char *name, const RuntimeSection *section, uint32_t offset) {
    NativeSymbol *symbol = NEW(maker->arena, NativeSymbol);
    symbol->base = (RuntimeSymbol){.name = name, .section = section, .offset = offset};
    symbol->meaning = &symbol->base;
    PUSH(maker->arena, &maker->linked->made_symbols, symbol);
    return symbol;
}

static void add_pointer(Maker *maker, NativeSection *section, size_t offset, const RuntimeSymbol *symbol,
                        int32_t addend) {
    PUSH(maker->arena, &section->base.relocations,
         (RuntimeRelocation){maker->abi->pointer_relocation, (uint32_t)offset, addend, symbol});
}

// The zeros at the end count in the result, but not in the size of the whole.
static uint32_t join_sections(Maker *maker, NativeSection *whole, const NativeSectionList *parts) {
    Buffer bytes = {.arena = maker->arena};
    uint64_t size = 0;
    FOR_EACH (part, parts) {
        uint64_t offset = align_up(size, part->base.alignment);
        if (offset + part->base.size > LARGEST_SECTION) {
            report_error(maker->linked->context.diagnostics, "%s: with its %s, the sections of that kind exceed 1 GB",
                         part->base.file, part->base.name);
            break;
        }
        size = offset + part->base.size;
        part->whole = whole;
        part->offset_in_whole = (uint32_t)offset;
        if (whole->base.alignment < part->base.alignment) whole->base.alignment = part->base.alignment;
        if (!part->base.bytes) continue;
        buffer_extend(&bytes, offset - bytes.size);
        buffer_append(&bytes, part->base.bytes, part->base.size);
        FOR_EACH (relocation, &part->base.relocations) {
            relocation.offset += (uint32_t)offset;
            PUSH(maker->arena, &whole->base.relocations, relocation);
        }
    }
    whole->base.bytes = bytes.bytes;
    whole->base.size = (uint32_t)bytes.size;
    return (uint32_t)size;
}

static NativeSectionList sections_named(Maker *maker, const char *name) {
    NativeSectionList found = {0};
    FOR_EACH (section, &maker->sections)
        if (!section->whole && !section->is_thread_local && strcmp(section->base.name, name) == 0)
            PUSH(maker->arena, &found, section);
    return found;
}

static void define_made_symbol(Maker *maker, NativeObject *object, const char *name, const RuntimeSection *section,
                               uint32_t offset) {
    NativeSymbol *symbol = new_symbol(maker, name, section, offset);
    symbol->object = object;
    if (!defined_symbol(maker->linked, NULL, name)) string_map_put(maker->arena, &maker->linked->defined, name, symbol);
}

static void enclose_sections(Maker *maker, NativeObject *object, const char *name) {
    NativeSectionList parts = sections_named(maker, name);
    if (!parts.count) return;
    NativeSection *whole = new_section(maker, (RuntimeSection){.name = name, .file = parts.items[0]->base.file});
    uint32_t size = join_sections(maker, whole, &parts);
    if (whole->base.bytes && size > whole->base.size) {
        uint8_t *bytes = arena_allocate(maker->arena, size);
        whole->base.bytes = memcpy(bytes, whole->base.bytes, whole->base.size);
    }
    whole->base.size = size;
    FOR_EACH (part, &parts) {
        whole->base.is_code |= part->base.is_code;
        whole->base.is_writable |= part->base.is_writable;
    }
    define_made_symbol(maker, object, arena_format(maker->arena, "__start_%s", name), &whole->base, 0);
    define_made_symbol(maker, object, arena_format(maker->arena, "__stop_%s", name), &whole->base, size);
}

static void place_common(Maker *maker, NativeSymbol *symbol) {
    uint64_t alignment = symbol->base.value ? (uint64_t)symbol->base.value : 1;
    if ((alignment & (alignment - 1)) || alignment > maker->linked->context.most_alignment) {
        report_error(maker->linked->context.diagnostics, "%s: %s cannot be aligned to %lu bytes", symbol->object->name,
                     symbol->base.name, alignment);
        return;
    }
    NativeSection *section = new_section(maker, (RuntimeSection){.name = symbol->base.name,
                                                                 .file = symbol->object->name,
                                                                 .size = symbol->base.size,
                                                                 .alignment = (uint32_t)alignment,
                                                                 .is_writable = true});
    symbol->base.section = &section->base;
    PUSH(maker->arena, &section->base.symbols, &symbol->base);
}

static void add_entry(Maker *maker, const RuntimeSymbol *symbol, int32_t addend, uint32_t *count) {
    add_pointer(maker, maker->start, maker->start->base.size, symbol, addend);
    maker->start->base.size += sizeof(uint64_t);
    ++*count;
}

// The symbol becomes a jump through a slot. The slot holds the chooser until start-up puts its choice there.
static void make_indirect_jump(Maker *maker, NativeSymbol *symbol, LinkedStart *start) {
    static const uint8_t zeros[sizeof(uint64_t)];
    const SlotJump *code = &maker->abi->slot_jump;
    RuntimeSection named = {.name = symbol->base.name, .file = symbol->object->name};
    NativeSection *slot = new_section(maker, named), *jump = new_section(maker, named);
    slot->base.bytes = zeros;
    slot->base.size = slot->base.alignment = sizeof zeros;
    slot->base.is_writable = true;
    add_pointer(maker, slot, 0, &new_symbol(maker, named.name, symbol->base.section, symbol->base.offset)->base, 0);
    const RuntimeSymbol *slot_symbol = &new_symbol(maker, named.name, &slot->base, 0)->base;
    add_entry(maker, slot_symbol, 0, &start->choice_count);
    jump->base.bytes = code->bytes;
    jump->base.size = code->size;
    jump->base.is_code = true;
    PUSH(maker->arena, &jump->base.relocations,
         (RuntimeRelocation){maker->abi->relative_relocation, code->distance_offset, code->addend, slot_symbol});
    // The chooser's section still lists the old symbol, so this changes only what references mean.
    symbol->meaning = &new_symbol(maker, named.name, &jump->base, 0)->base;
}

static void complete_symbol(Maker *maker, NativeSymbol *symbol, LinkedStart *start) {
    const char *name = symbol->base.name;
    const NativeSymbol *winner =
        symbol->is_global ? defined_symbol(maker->linked, symbol->object->scope, name) : symbol;
    if (winner == symbol && symbol->kind == SYMBOL_COMMON) place_common(maker, symbol);
    if (winner == symbol && symbol->is_indirect) make_indirect_jump(maker, symbol, start);
    if (!winner && strncmp(name, "__start_", strlen("__start_")) == 0)
        enclose_sections(maker, symbol->object, name + strlen("__start_"));
    else if (!winner && strncmp(name, "__stop_", strlen("__stop_")) == 0)
        enclose_sections(maker, symbol->object, name + strlen("__stop_"));
}

// The parts of .init, and those of .fini, are the middle of one function.
static void add_fragments(Maker *maker, const char *name, uint32_t *count) {
    NativeSectionList fragments = sections_named(maker, name), parts = {0};
    if (!fragments.count) return;
    const MachineCode *ends[] = {&maker->abi->function_start, &maker->abi->function_end};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        PUSH(maker->arena, &parts,
             new_section(maker, (RuntimeSection){.name = name, .bytes = ends[i]->bytes, .size = ends[i]->size}));
        for (uint32_t j = 0; !i && j < fragments.count; j++) {
            fragments.items[j]->base.alignment = 1;
            PUSH(maker->arena, &parts, fragments.items[j]);
        }
    }
    NativeSection *whole =
        new_section(maker, (RuntimeSection){.name = name, .file = fragments.items[0]->base.file, .is_code = true});
    join_sections(maker, whole, &parts);
    add_entry(maker, &new_symbol(maker, name, &whole->base, 0)->base, 0, count);
}

static int compare_listed(const void *first, const void *second) {
    const Listed *a = first;
    const Listed *b = second;
    if (a->priority != b->priority) return a->priority < b->priority ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

// NAME.101 comes before NAME. The priorities of the older kind of list, such as .ctors, count down.
static void list_functions(Maker *maker, ListedList *list, const char *name, bool counts_down) {
    size_t length = strlen(name);
    FOR_EACH (section, &maker->sections) {
        const char *text = section->base.name;
        if (strncmp(text, name, length) != 0 || (text[length] && text[length] != '.')) continue;
        int64_t number = text[length] ? strtol(text + length + 1, NULL, 10) % USUAL_PRIORITY : 0;
        int64_t priority = !text[length] ? USUAL_PRIORITY : counts_down ? USUAL_PRIORITY - 1 - number : number;
        PUSH(maker->arena, list, (Listed){priority, section_index, &section->base});
    }
}

static void add_functions(Maker *maker, const char *name, const char *older_name, uint32_t *count) {
    ListedList list = {0};
    list_functions(maker, &list, name, false);
    if (older_name) list_functions(maker, &list, older_name, true);
    if (list.count) qsort(list.items, list.count, sizeof(Listed), compare_listed);
    FOR_EACH (listed, &list)
        FOR_EACH (relocation, &listed.section->relocations)
            add_entry(maker, relocation.symbol, relocation.addend, count);
}

// A thread's block ends at its thread pointer, and starts with the variables that have a first value.
static void lay_out_thread_locals(Maker *maker, Runtime *runtime, LinkedStart *start) {
    const LinkOptions *options = &maker->linked->options;
    NativeSectionList parts = {0};
    for (int is_zeros = 0; is_zeros < 2; is_zeros++)
        FOR_EACH (section, &maker->sections)
            if (section->is_thread_local && (section->base.bytes == NULL) == is_zeros)
                PUSH(maker->arena, &parts, section);
    if (!parts.count || options->target.is_privileged || options->output_kind != OUTPUT_EXECUTABLE) return;
    NativeSection *image =
        new_section(maker, (RuntimeSection){.name = ".tdata", .file = parts.items[0]->base.file, .is_writable = true});
    uint32_t size = join_sections(maker, image, &parts);
    if (!image->base.bytes) image->base.bytes = (const uint8_t *)"";
    runtime->thread_image = &image->base;
    runtime->thread_block_size = start->thread_block_size = (uint32_t)align_up(size, image->base.alignment);
    start->stale_thread_size = options->is_static ? 0 : image->base.size;
    add_pointer(maker, maker->start, offsetof(LinkedStart, thread_image),
                &new_symbol(maker, ".tdata", &image->base, 0)->base, 0);
}

static void move_into_whole(Maker *maker, const Runtime *runtime, NativeSymbol *symbol) {
    const NativeSection *section = (const NativeSection *)symbol->base.section;
    if (!section || !(section->whole || section->is_thread_local)) return;
    symbol->base.section = NULL;
    if (section->is_thread_local && section->whole) {
        symbol->base.is_absolute = symbol->base.is_thread_local = true;
        symbol->base.value = (int64_t)section->offset_in_whole + symbol->base.offset - runtime->thread_block_size;
    } else if (section->is_thread_local) {
        symbol->base.fault = arena_format(maker->arena, "%s: %s is thread-local, which needs an executable for Linux",
                                          section->base.file, symbol->base.name);
    } else {
        symbol->base.section = &section->whole->base;
        symbol->base.offset += section->offset_in_whole;
        if (symbol->base.size) PUSH(maker->arena, &section->whole->base.symbols, &symbol->base);
    }
}

static void list_sections(Maker *maker) {
    FOR_EACH (object, &maker->linked->loaded)
        for (uint32_t i = 0; i < object->section_count; i++)
            if (object->sections[i].type != SHT_NULL && !object->sections[i].is_repetition)
                PUSH(maker->arena, &maker->sections, &object->sections[i]);
}

const RuntimeSymbol *make_sections(LinkedCode *linked, Runtime *runtime) {
    Maker maker = {linked, linked->context.arena, linked->context.abi, {0}, NULL};
    list_sections(&maker);
    LinkedStart start = {0};
    maker.start = new_section(&maker, (RuntimeSection){.name = LINKED_START_SYMBOL,
                                                       .size = sizeof start,
                                                       .alignment = _Alignof(LinkedStart),
                                                       .is_writable = true,
                                                       .is_protected = true});
    FOR_EACH (object, &linked->loaded)
        for (uint32_t i = 0; i < object->symbol_count; i++) complete_symbol(&maker, &object->symbols[i], &start);
    add_functions(&maker, ".preinit_array", NULL, &start.constructor_count);
    add_fragments(&maker, ".init", &start.constructor_count);
    add_functions(&maker, ".init_array", ".ctors", &start.constructor_count);
    const NativeSymbol *at_exit = defined_symbol(linked, NULL, AT_EXIT_SYMBOL);
    if (at_exit && !linked->options.target.is_privileged) {
        add_fragments(&maker, ".fini", &start.destructor_count);
        add_functions(&maker, ".fini_array", ".dtors", &start.destructor_count);
        if (start.destructor_count) add_pointer(&maker, maker.start, offsetof(LinkedStart, at_exit), &at_exit->base, 0);
    }
    lay_out_thread_locals(&maker, runtime, &start);
    maker.start->base.bytes = memcpy(arena_allocate(maker.arena, maker.start->base.size), &start, sizeof start);

    FOR_EACH (object, &linked->loaded)
        for (uint32_t i = 0; i < object->symbol_count; i++) move_into_whole(&maker, runtime, &object->symbols[i]);
    FOR_EACH (symbol, &linked->made_symbols) move_into_whole(&maker, runtime, symbol);
    return &new_symbol(&maker, LINKED_START_SYMBOL, &maker.start->base, 0)->base;
}

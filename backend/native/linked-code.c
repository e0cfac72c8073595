// Opens the files, and answers what the front end asks before anything is loaded.
#include "backend/native/linked-code.h"

#include "backend/native/symbols.h"
#include "backend/native/system-libraries.h"

// Linux aligns a program to a page. A kernel's loader may be the firmware, which does the same.
enum { PAGE_BYTES = 4096 };

LinkedCode *linked_code_open(Arena *arena, const LinkOptions *options, Diagnostics *diagnostics) {
    LinkedCode *linked = NEW(arena, LinkedCode);
    linked->context = (NativeContext){arena, diagnostics, options->abi, PAGE_BYTES};
    linked->options = *options;
    const NativeContext *context = &linked->context;
    FOR_EACH (path, &options->paths) {
        NativeObject file = {.name = path, .bytes = options->reader.read(options->reader.context, path)};
        if (!diagnostics->error) list_objects(context, file, options->reader, &linked->objects);
    }
    FOR_EACH (archive, &options->archives) {
        NativeObject file = {
            .name = archive.name, .bytes = archive.bytes, .rank = archive.rank, .scope = archive.scope};
        list_objects(context, file, options->reader, &linked->objects);
    }
    FOR_EACH (object, &linked->objects) {
        offer_symbols(linked, object);
        if (!object->is_member) read_object_sections(context, object); // Damage shows before the long compilation.
    }
    look_for_icu(linked);
    return diagnostics->error ? NULL : linked;
}

bool linked_code_wants(const LinkedCode *linked, const char *name) { return string_map_get(&linked->wanted, name); }

void linked_code_meet(LinkedCode *linked, Runtime *runtime) {
    const char **lacks = NEW_ARRAY(linked->context.arena, const char *, runtime->symbol_count);
    for (uint32_t i = 0; i < runtime->symbol_count; i++) lacks[i] = substitute_for(linked, &runtime->symbols[i]).lack;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (RuntimeSection *section = runtime->sections; section < runtime->sections + runtime->section_count;
             section++) {
            for (uint32_t i = 0; !section->lack && i < section->relocations.count; i++) {
                const RuntimeSymbol *symbol = section->relocations.items[i].symbol;
                section->lack = lacks[symbol->id] || !symbol->section ? lacks[symbol->id] : symbol->section->lack;
                has_grown |= section->lack != NULL;
            }
        }
    }
}

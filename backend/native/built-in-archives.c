#include "backend/native/built-in-archives.h"

#include "backend/native/system-libraries.h"

#define DECLARE(name) extern const uint8_t embedded_##name[], embedded_##name##_end[]
#define BYTES(name) ((Cursor){.bytes = embedded_##name, .size = (size_t)(embedded_##name##_end - embedded_##name)})

DECLARE(shared_support);
DECLARE(static_support);
DECLARE(compiler_support);
DECLARE(unwinder);
DECLARE(musl);
DECLARE(zlib);
DECLARE(brotli);
extern const char embedded_all_imports[];

static void add(Arena *arena, LinkOptions *options, BuiltInArchive archive) {
    PUSH(arena, &options->archives, archive);
}

// The compressors have scopes, since a user's own function may well be called crc32.
void add_built_in_archives(Arena *arena, LinkOptions *options) {
    bool is_on_linux = options->target.has_dynamic_loader;
    options->imports = is_on_linux && !options->is_static ? embedded_all_imports : "";
    if (is_on_linux) {
        Cursor support = options->is_static ? BYTES(static_support) : BYTES(shared_support);
        add(arena, options, (BuiltInArchive){"pencil's C support", support, RANK_SUPPORT, NULL, NULL});
    }
    if (options->is_static) {
        add(arena, options,
            (BuiltInArchive){"musl", BYTES(musl), RANK_LIBRARY, NULL, " c m dl pthread rt util resolv "});
        add(arena, options, (BuiltInArchive){"zlib", BYTES(zlib), RANK_LIBRARY, ZLIB_SCOPE, " z "});
        add(arena, options, (BuiltInArchive){"Brotli", BYTES(brotli), RANK_LIBRARY, "brotli", " brotlienc brotlidec "});
    }
    add(arena, options, (BuiltInArchive){"libgcc", BYTES(compiler_support), RANK_LIBRARY, NULL, NULL});
    if (is_on_linux) add(arena, options, (BuiltInArchive){"libgcc_eh", BYTES(unwinder), RANK_LIBRARY, NULL, NULL});
}

#include "backend/native/platform-invokes.h"

#include <strings.h>

#include "backend/native/symbols.h"

// "foo" for foo, foo.dll, libfoo.so.1, libfoo.a and lib/foo.o.
static const char *stem_of_library(Arena *arena, const char *name) {
    const char *slash = strrchr(name, '/');
    if (slash) name = slash + 1;
    if (strncmp(name, "lib", strlen("lib")) == 0) name += strlen("lib");
    return arena_format(arena, "%.*s", (int)strcspn(name, ".!"), name);
}

// .NET's compilers take these to mean the program itself.
static bool is_name_of_program(const char *stem) { return strcmp(stem, "__Internal") == 0 || strcmp(stem, "*") == 0; }

// `function` is null for any of the library's.
static bool may_bind(const LinkedCode *linked, const char *stem, const char *function) {
    FOR_EACH (bound, &linked->options.bound_libraries) {
        const char *mark = strchr(bound, LINKED_SYMBOL_MARK);
        if (strcasecmp(stem, stem_of_library(linked->context.arena, bound)) == 0 &&
            (!mark || (function && strcmp(mark + 1, function) == 0)))
            return true;
    }
    return !linked->options.bound_libraries.count || is_name_of_program(stem);
}

static const BuiltInArchive *built_in_archive(const LinkedCode *linked, const char *stem) {
    const char *word = arena_format(linked->context.arena, " %s ", stem);
    FOR_EACH (archive, &linked->options.archives)
        if (archive.libraries && strstr(archive.libraries, word)) return &linked->options.archives.items[archive_index];
    return NULL;
}

static const NativeSymbol *built_in_symbol(const LinkedCode *linked, const char *stem, const char *name) {
    const BuiltInArchive *archive = built_in_archive(linked, stem);
    return archive ? offered_symbol(linked, archive->scope, name) : NULL;
}

const NativeSymbol *invoked_function(const LinkedCode *linked, const char *symbol) {
    const char *mark = strrchr(symbol, LINKED_SYMBOL_MARK);
    if (!mark) return NULL;
    Arena *arena = linked->context.arena;
    const char *name = mark + 1;
    const char *stem = stem_of_library(arena, arena_format(arena, "%.*s", (int)(mark - symbol), symbol));
    const NativeSymbol *found = is_offered_by_user(linked, name) && may_bind(linked, stem, name)
                                    ? offered_symbol(linked, NULL, name)
                                    : built_in_symbol(linked, stem, name);
    return found && found->base.is_function ? found : NULL;
}

bool linked_code_defines(const LinkedCode *linked, const char *symbol) { return invoked_function(linked, symbol); }

bool linked_code_has_built_in(const LinkedCode *linked, const char *library) {
    return built_in_archive(linked, stem_of_library(linked->context.arena, library));
}

bool linked_code_stands_for(const LinkedCode *linked, const char *library) {
    Arena *arena = linked->context.arena;
    const char *stem = stem_of_library(arena, library);
    FOR_EACH (path, &linked->options.paths)
        if (linked->options.target.is_privileged || is_name_of_program(stem) ||
            (strcasecmp(stem, stem_of_library(arena, path)) == 0 && may_bind(linked, stem, NULL)))
            return true;
    return false;
}

#include "backend/native/imports.h"

#include <stdlib.h>

// A line is `symbol version library`, and for a variable also its size and its address.
BytesMap read_offered_imports(Arena *arena, const char *list) {
    BytesMap imports = {0}, variables = {0};
    char *rest = arena_copy(arena, list, strlen(list) + 1);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        Import *import = NEW(arena, Import);
        import->name = strsep(&line, " ");
        import->version = strsep(&line, " ");
        import->library = strsep(&line, " ");
        string_map_put(arena, &imports, import->name, import);
        if (!line) continue;
        import->size = (uint32_t)strtoul(line, NULL, 16);
        const char *place = arena_format(arena, "%s %s", import->library, line);
        Import *first = string_map_get(&variables, place);
        if (!first) string_map_put(arena, &variables, place, first = import);
        import->alias = first->alias;
        first->alias = import;
    }
    return imports;
}

const RuntimeSymbol *kernel_function(Arena *arena, const Runtime *runtime, const char *name) {
    static const char memory[] =
        " memcpy memmove memset memcmp memchr strlen malloc calloc realloc aligned_alloc free __stack_chk_fail ";
    static const char mathematics[] =
        " acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp floor fma fmod log "
        "log10 log2 modf pow sin sincos sinh sqrt tan tanh ";
    size_t length = strlen(name);
    if (strchr(name, ' ')) return NULL;
    if (strstr(memory, arena_format(arena, " %s ", name))) return runtime_find(runtime, name);
    if (strcmp(name, "bcmp") == 0) return runtime_find(runtime, "memcmp"); // Clang calls it in place of that.
    bool is_for_floats = length > 1 && name[length - 1] == 'f';
    bool is_mathematics = strstr(mathematics, arena_format(arena, " %s ", name)) ||
                          (is_for_floats && strstr(mathematics, arena_format(arena, " %.*s ", (int)length - 1, name)));
    return is_mathematics ? runtime_find(runtime, arena_format(arena, "pencil_%s", name)) : NULL;
}

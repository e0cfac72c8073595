#include "driver/commands/boot-partition.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "driver/input/cache.h"
#include "driver/support/files.h"

// QEMU's partition has 504 MB, of which the kernel takes some.
enum { MOST_MEGABYTES = 450 };

static void check_modules(const StringList *modules, Diagnostics *diagnostics) {
    off_t total = 0;
    FOR_EACH (module, modules) {
        const char *name = basename(module);
        if (strpbrk(name, "\\:*?\"<>|") || *name == ' ' || strchr(". ", name[strlen(name) - 1]))
            report_error(diagnostics, "%s: under UEFI a module is a file on FAT, which cannot have this name", module);
        for (uint32_t i = 0; i < module_index; i++)
            if (!strcasecmp(name, basename(modules->items[i])))
                report_error(diagnostics, "%s: under UEFI each module needs a name of its own", module);
        struct stat status;
        if (stat(module, &status) == 0 && (total += status.st_size) > (off_t)MOST_MEGABYTES << 20)
            report_error(diagnostics, "%s: under UEFI the modules may take at most %d MB", module, MOST_MEGABYTES);
    }
}

// A link that is there is right, since the folder is named for what it holds.
static void link_file(const char *path, const char *folder, const char *name, Diagnostics *diagnostics) {
    const char *link = arena_format(diagnostics->arena, "%s/%s", folder, name);
    if (symlink(absolute_path(diagnostics->arena, path), link) != 0 && errno != EEXIST)
        report_error(diagnostics, "%s: %s", link, strerror(errno));
}

const char *make_boot_partition(const char *image, const StringList *modules, const char *command_line,
                                Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    Buffer arguments = {.arena = arena};
    buffer_print(&arguments, command_line);
    uint64_t hash = hash_bytes(command_line, strlen(command_line));
    FOR_EACH (module, modules) {
        const char *path = absolute_path(arena, module);
        hash = hash_combine(hash, hash_bytes(path, strlen(path)));
    }
    const char *partition = arena_format(arena, "%spartition-%lx", folder_of(arena, image), hash);
    const char *boot = arena_format(arena, "%s/EFI/BOOT", partition);
    const char *folder = arena_format(arena, "%s/modules", boot);
    check_modules(modules, diagnostics);
    if (diagnostics->error || !make_folder(folder, diagnostics)) return partition;
    link_file(image, boot, "BOOTX64.EFI", diagnostics);
    FOR_EACH (module, modules) link_file(module, folder, basename(module), diagnostics);
    if (arguments.size) update_file(arena_format(arena, "%s/arguments", boot), &arguments, 0666, diagnostics);
    return partition;
}

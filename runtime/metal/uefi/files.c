#include "runtime/metal/uefi/files.h"

#include "runtime/console.h"
#include "runtime/exceptions/traces.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/uefi/calls.h"
#include "runtime/platform.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 1024, LONGEST_UTF8_OF_UNIT = 3 };

static const Guid file_system = {0x964e5b22, 0x6459, 0x11d2, {0x8e, 0x39, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b}};

static Module *modules;
static uint32_t module_count;

static File *open_file(File *folder, const uint16_t *name) {
    File *file;
    return folder->open(folder, &file, name, OPEN_TO_READ, 0) ? NULL : file;
}

// The path may be spread over several nodes.
static File *open_own_folder(File *root, const PathNode *node) {
    uint16_t path[LONGEST_PATH + 1] = {'\\'};
    size_t length = 1, folder_length = 1;
    for (; node && node->type != END_OF_PATH && node->size >= sizeof *node;
         node = (const PathNode *)((const uint8_t *)node + node->size)) {
        if (node->type != MEDIA_PATH || node->subtype != FILE_PATH) continue;
        for (size_t i = 0, count = (node->size - sizeof *node) / 2; length < LONGEST_PATH; i++) {
            uint16_t unit = i < count ? node->text[i] : 0;
            bool is_separator = !unit || unit == '\\' || unit == '/';
            if (!is_separator && path[length - 1] == '\\') folder_length = length > 1 ? length - 1 : 1;
            if (!is_separator || path[length - 1] != '\\') path[length++] = is_separator ? '\\' : unit;
            if (!unit) break;
        }
    }
    path[folder_length] = 0;
    return open_file(root, path);
}

static void read_arguments(File *folder) {
    File *file = open_file(folder, u"arguments");
    if (!file) return;
    char *line = boot.command_line;
    uint64_t size = sizeof boot.command_line - 1;
    if (file->read(file, &size, line)) size = 0;
    file->close(file);
    size_t skipped = size >= 3 && !memcmp(line, "\xef\xbb\xbf", 3) ? 3 : 0;
    while (size > skipped && (line[size - 1] == '\n' || line[size - 1] == '\r')) size--;
    line[size] = '\0';
    memmove(line, line + skipped, size - skipped + 1);
}

static const char *utf8_name(const uint16_t *units) {
    uint8_t *name = malloc(LONGEST_FILE_NAME * LONGEST_UTF8_OF_UNIT + 1), *next = name;
    if (!name) return NULL;
    for (; *units; units++) {
        bool is_pair = (units[0] & 0xfc00) == 0xd800 && (units[1] & 0xfc00) == 0xdc00;
        next = encode_utf8(next, is_pair ? 0x10000 + ((units[0] & 0x3ffU) << 10 | (units[1] & 0x3ffU)) : *units);
        units += is_pair;
    }
    *next = '\0';
    return (const char *)name;
}

// Gives what has gone wrong, or null. The module has its name, if there was memory for that.
static const char *read_module(File *folder, const FileFacts *facts, Module *module) {
    uint64_t size = facts->size;
    *module =
        (Module){pages_take(align_up(size + !size, PAGE_SIZE), PAGE_SIZE, PREFER_HIGH), size, utf8_name(facts->name)};
    Module *grown = module->start && module->name ? realloc(modules, (module_count + 1) * sizeof *modules) : NULL;
    if (!grown) return " does not fit in memory.\n";
    modules = grown;
    modules[module_count++] = *module;
    File *file = open_file(folder, facts->name);
    bool is_read = file && !file->read(file, &size, (void *)module->start) && size == module->size;
    if (file) file->close(file);
    return is_read ? NULL : " cannot be read.\n";
}

static const char *read_modules(File *own_folder, Module *latest) {
    File *folder = open_file(own_folder, u"modules");
    if (!folder) return NULL;
    const char *failure = NULL;
    FileFacts facts;
    for (uint64_t size; !failure && (size = sizeof facts, !folder->read(folder, &size, &facts)) && size;)
        if (facts.own_size == size && !(facts.flags & IS_FOLDER)) failure = read_module(folder, &facts, latest);
    folder->close(folder);
    return failure;
}

void read_files_beside(const BootServices *services, const LoadedImage *image) {
    const char *failure = NULL;
    Module latest;
    KernelState kernel = enter_firmware();
    FileSystem *volume;
    File *root;
    if (!services->handle_protocol(image->device, &file_system, (void *)&volume) &&
        !volume->open_volume(volume, &root)) {
        File *folder = open_own_folder(root, image->path);
        if (folder && !*boot.command_line) read_arguments(folder);
        if (folder) failure = read_modules(folder, &latest);
        if (folder) folder->close(folder);
        root->close(root);
    }
    leave_firmware(&kernel);
    if (!failure) return;
    write_error("The module ");
    write_error(latest.name ? latest.name : "");
    write_error(failure);
    platform_abort();
}

int32_t pencil_boot_module(uint32_t index, Module *module) {
    if (index < module_count) *module = modules[index];
    return index < module_count;
}

// A tool's package: the ZIP archive, its manifest and its settings. Nothing is unpacked. The linker sends each write
// here instead, where one that would leave the cache is a finding.
#include <zlib.h>

#include "base/cursor.h"
#include "driver/input/tool-package.h"
#include "tests/readers/targets/common.h"

#define CACHE "cache"
#define IN_PLACE_OF(name) __asm__("__wrap_" #name)

bool pretend_to_open_cache(Options *options) IN_PLACE_OF(open_cache);
bool check_path(const char *path) IN_PLACE_OF(make_folder);
void check_written(const char *path) IN_PLACE_OF(write_whole_file);
void check_removed(const char *path) IN_PLACE_OF(remove_folder);
void skip_stamp(void) IN_PLACE_OF(stamp_write);

bool pretend_to_open_cache(Options *options) {
    options->cache = CACHE;
    return true;
}

bool check_path(const char *path) {
    bool is_inside = strncmp(path, CACHE "/", strlen(CACHE "/")) == 0 && !strstr(path, "/../");
    require_no_fault(path, is_inside && strcmp(basename(path), "..") != 0 ? NULL : "it is outside the cache");
    return true;
}

void check_written(const char *path) { check_path(path); }
void check_removed(const char *path) { check_path(path); }
void skip_stamp(void) {}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    write_input("input.nupkg", bytes, size);
    Arena arena = {0};
    unpack_tool(&(Options){.input = "input.nupkg"}, &(Diagnostics){.arena = &arena});
    arena_free(&arena);
    return 0;
}

static uint64_t number_at(Cursor archive, size_t offset, size_t size_in_bytes) {
    Cursor place = cursor_at(archive, offset);
    return cursor_integer(&place, size_in_bytes);
}

// Without its checksum, a changed entry would never reach the XML parser.
static void mend_stored_entries(uint8_t *bytes, size_t size) {
    enum { METHOD = 10, CHECKSUM = 16, PACKED_SIZE = 20, LOCAL_HEADER = 42, ENTRY_SIZE = 46 };
    enum { LOCAL_NAME_SIZE = 26, LOCAL_SIZE = 30 };
    Cursor archive = {.bytes = bytes, .size = size};
    for (size_t entry = 0; entry + ENTRY_SIZE <= size; entry++) {
        if (memcmp(bytes + entry, "PK\1\2", 4) != 0 || number_at(archive, entry + METHOD, 2)) continue;
        size_t local = number_at(archive, entry + LOCAL_HEADER, 4);
        Cursor start = cursor_at(archive, local + LOCAL_SIZE + number_at(archive, local + LOCAL_NAME_SIZE, 2));
        Cursor contents = cursor_take(&start, number_at(archive, entry + PACKED_SIZE, 4));
        uint32_t checksum = (uint32_t)crc32_z(0, contents.bytes, contents.size);
        memcpy(bytes + entry + CHECKSUM, &checksum, sizeof checksum);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t largest_size, unsigned seed) {
    size = mutate_in_place(bytes, size, largest_size, seed);
    mend_stored_entries(bytes, size);
    return size;
}

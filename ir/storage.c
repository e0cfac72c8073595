// The name and the size of each storage, from the table in ir/type.h.
#include "ir/type.h"

typedef struct StorageInfo {
    const char *name;
    uint32_t size_in_bytes;
    Storage widened;
} StorageInfo;

#define AS_INFO(name, text, size, widened) {text, size, STORAGE_##widened},
static const StorageInfo storages[STORAGE_COUNT] = {STORAGES(AS_INFO)};

const char *storage_name(Storage storage) { return storages[storage].name; }
uint32_t storage_size(Storage storage) { return storages[storage].size_in_bytes; }
Storage storage_widened(Storage storage) { return storages[storage].widened; }

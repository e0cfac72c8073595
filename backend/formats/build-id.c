// The id names a build and protects nothing, so a quick hash will do. Its second half hashes each state of the first.
#include "backend/formats/build-id.h"

#include <string.h>

#include "base/map.h"

BuildIdNote build_id_note(const Buffer *loaded) {
    uint64_t first = loaded->size, second = 0;
    for (size_t offset = 0; offset + sizeof(uint64_t) <= loaded->size; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, loaded->bytes + offset, sizeof word);
        first = hash_combine(first, word);
        second = hash_combine(second, first);
    }
    BuildIdNote note = {.owner = ELF_NOTE_GNU, .id = {first, second}};
    note.header = (Elf64_Nhdr){sizeof note.owner, sizeof note.id, NT_GNU_BUILD_ID};
    return note;
}

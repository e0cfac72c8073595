// The note by which debuggers, profilers and packaging tools tell one build from another.
#pragma once

#include <elf.h>

#include "base/buffer.h"

typedef struct BuildIdNote {
    Elf64_Nhdr header;
    char owner[sizeof ELF_NOTE_GNU];
    uint64_t id[2];
} BuildIdNote;

// The id depends only on `loaded`, whose size is a multiple of 8. So a file has the same with or without its symbols.
BuildIdNote build_id_note(const Buffer *loaded);

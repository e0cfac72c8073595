// Copies references while other threads run. No collection comes between a part's move and the marking of its cards.
#include "runtime/objects/bytes.h"
#include "runtime/threads/threads.h"

#include <string.h>

// From 2 KB, glibc moves by bytes, and another thread could see half of a reference.
enum { LONGEST_MOVE_BY_WORDS = 2048 - 64 };

void copy_references_in_parts(void *to, const void *from, size_t size) {
    Thread *thread = current_thread();
    bool goes_backwards = (uintptr_t)to - (uintptr_t)from < size;
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done < LONGEST_MOVE_BY_WORDS ? size - done : LONGEST_MOVE_BY_WORDS;
        size_t offset = goes_backwards ? size - done - part : done;
        begin_busy(thread);
        memmove((char *)to + offset, (const char *)from + offset, part);
        pencil_mark_cards((char *)to + offset, part);
        end_busy(thread);
    }
}

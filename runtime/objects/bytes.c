#include "runtime/objects/bytes.h"

#include "runtime/exceptions/exceptions.h"
#include "runtime/threading.h"

#include <string.h>

// A fault inside the C library could not become an exception.
static inline void check_block(const void *start, size_t size) {
    if (__builtin_expect((uintptr_t)start < NULL_PAGE_SIZE, 0) && size) pencil_throw_null_reference();
}

void pencil_copy_bytes(void *to, const void *from, size_t size) {
    check_block(to, size);
    check_block(from, size);
    memmove(to, from, size);
}

void pencil_mark_cards(void *start, size_t size) {
    if (!size) return;
    uint8_t *cards = current_thread()->state.cards;
    uintptr_t last = ((uintptr_t)start + size - 1) >> CARD_SHIFT;
    for (uintptr_t card = (uintptr_t)start >> CARD_SHIFT; card <= last; card++)
        cards[card & (UINT32_MAX >> CARD_SHIFT)] = 1;
}

// With one thread, no collection can come between the two steps.
void pencil_copy_references(void *to, const void *from, size_t size) {
    check_block(to, size);
    check_block(from, size);
    if (threading) {
        threading->copy_references(to, from, size);
        return;
    }
    pencil_mark_cards(to, size);
    memmove(to, from, size);
}

// From 2 KB, glibc clears by bytes, and another thread could see half of a reference.
void pencil_clear_bytes(void *to, size_t size) {
    if (size < 2048 || !threading || ((uintptr_t)to | size) % sizeof(void *)) {
        pencil_fill_bytes(to, 0, size);
        return;
    }
    check_block(to, size);
    size /= sizeof(void *);
    __asm__ volatile("rep stosq" : "+D"(to), "+c"(size) : "a"(UINT64_C(0)) : "memory");
}

void pencil_fill_bytes(void *to, int32_t value, size_t size) {
    check_block(to, size);
    memset(to, value, size);
}

// Gives a delegate a function pointer that native code can call.
#include "runtime/threading.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_SIZE = 4096 };

// A thunk is the function pointer of a delegate. Its code never changes, and reads the cell one page above it.
typedef struct Cell {
    void *context; // In a free cell, the next one.
    const void *code;
} Cell;

static Cell *free_cells;

static void add_cells(void) {
    static const uint8_t thunk[sizeof(Cell)] = {
        0xff, 0x35, 0xfa, 0x0f, 0x00, 0x00, // push [rip + PAGE_SIZE - 6], the context
        0xff, 0x15, 0xfc, 0x0f, 0x00, 0x00, // call [rip + PAGE_SIZE - 4], the code
        0x59, 0xc3, 0xcc, 0xcc,             // pop rcx; ret
    };
    uint8_t *pages = mmap(NULL, (size_t)2 * PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return;
    for (size_t offset = 0; offset < PAGE_SIZE; offset += sizeof thunk) memcpy(pages + offset, thunk, sizeof thunk);
    if (mprotect(pages, PAGE_SIZE, PROT_READ | PROT_EXEC)) {
        munmap(pages, (size_t)2 * PAGE_SIZE);
        return;
    }
    free_cells = (Cell *)(pages + PAGE_SIZE);
    for (size_t i = 1; i < PAGE_SIZE / sizeof(Cell); i++) free_cells[i - 1].context = &free_cells[i];
}

// The code gets the thunk's arguments, with the context and one more word before those on the stack.
// Null if there is no memory.
void *pencil_new_thunk(const void *code, void *context) {
    lock_heap();
    if (!free_cells) add_cells();
    Cell *cell = free_cells;
    if (cell) {
        free_cells = cell->context;
        *cell = (Cell){context, code};
    }
    unlock_heap();
    return cell ? (uint8_t *)cell - PAGE_SIZE : NULL;
}

void pencil_free_thunk(uint8_t *thunk) {
    Cell *cell = (Cell *)(thunk + PAGE_SIZE);
    lock_heap();
    *cell = (Cell){free_cells, NULL};
    free_cells = cell;
    unlock_heap();
}

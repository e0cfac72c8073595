#include "runtime/metal/uefi/calls.h"

#include "runtime/collector/heap.h"
#include "runtime/metal/boot.h"
#include "runtime/metal/kernel-thread.h"
#include "runtime/metal/memory/pages.h"
#include "runtime/metal/memory/paging.h"

#include <string.h>

#define OUT_OF_RESOURCES (UINT64_C(1) << 63 | 9)

enum { ARGUMENT_COUNT = 10 };

// Pages of the heap that an argument points into, and where the firmware finds them.
typedef struct Loan {
    uint8_t *start;
    size_t size;
    uint64_t physical;
    bool is_copy;
} Loan;

static Lock firmware_lock;
static TablePointer firmware_gates;
// The firmware's top page table, with the heap added for the pointers that it finds in what it is given.
static uint64_t *firmware_pages;

void remember_firmware(void) {
    __asm__ volatile("sidt %0" : "=m"(firmware_gates));
    firmware_pages = (uint64_t *)pages_take(PAGE_SIZE, PAGE_SIZE, PREFER_LOW);
    if (firmware_pages) memcpy(firmware_pages, current_root(), PAGE_SIZE);
}

void show_heap_to_firmware(void) {
    firmware_pages[HEAP_WINDOW / HEAP_WINDOW_SIZE] = kernel_root[HEAP_WINDOW / HEAP_WINDOW_SIZE];
}

KernelState enter_firmware(void) {
    lock_acquire(&firmware_lock);
    KernelState kernel = {.pages = read_cr3()};
    __asm__ volatile("sidt %0" : "=m"(kernel.gates));
    if (!firmware_is_running()) return kernel;
    if (is_preemptive) scheduling->lend_timer();
    write_cr3((uintptr_t)firmware_pages);
    __asm__ volatile("lidt %0; sti" : : "m"(firmware_gates) : "memory");
    return kernel;
}

void leave_firmware(const KernelState *kernel) {
    __asm__ volatile("cli; lidt %0" : : "m"(kernel->gates) : "memory");
    write_cr3(kernel->pages);
    if (is_preemptive && firmware_is_running()) scheduling->take_timer();
    lock_release(&firmware_lock);
}

// The blocks that hold the object at an address. Empty if there is none.
static Loan blocks_at(const void *address) {
    const Block *block = heap_contains(address) ? block_at(heap_offset(address)) : NULL;
    if (!block || block->kind == BLOCK_FREE) return (Loan){0};
    if (block->kind == BLOCK_LARGE_TAIL) block -= block->span;
    return (Loan){.start = heap.base + block_offset(block),
                  .size = (block->kind == BLOCK_LARGE ? block->span : 1) * (size_t)BLOCK_SIZE};
}

// Pages that are not consecutive in memory are lent as a copy. Nothing else runs meanwhile.
static bool lend(Loan *loan) {
    loan->physical = paging_find(kernel_root, (uintptr_t)loan->start).physical;
    for (size_t offset = 0; offset < loan->size && !loan->is_copy;) {
        Mapping mapping = paging_find(kernel_root, (uintptr_t)loan->start + offset);
        loan->is_copy = mapping.physical != loan->physical + offset;
        offset += mapping.size;
    }
    if (!loan->is_copy) return true;
    loan->physical = pages_take(loan->size, BLOCK_SIZE, PREFER_LOW);
    if (loan->physical) memcpy((void *)loan->physical, loan->start, loan->size);
    return loan->is_copy = loan->physical != 0;
}

// Boot services take any address for a physical one, and hand it to devices.
static bool lend_arguments(uint64_t arguments[ARGUMENT_COUNT], Loan loans[ARGUMENT_COUNT]) {
    for (Loan *own = loans; own < loans + ARGUMENT_COUNT; own++, arguments++) {
        Loan wanted = blocks_at((const void *)*arguments), *loan = loans;
        if (!wanted.start) continue;
        while (loan < own && loan->start != wanted.start) loan++;
        if (loan == own && (*own = wanted, !lend(own))) return false;
        *arguments += loan->physical - (uintptr_t)loan->start;
    }
    return true;
}

// For Pencil.Metal. The caller owns the stack, so a function ignores the arguments that it does not take.
Status pencil_call_uefi(Status(UEFI_CALL *function)(uint64_t, ...), uint64_t a[ARGUMENT_COUNT]) {
    Loan loans[ARGUMENT_COUNT] = {0};
    Status status = OUT_OF_RESOURCES;
    lock_acquire(&firmware_lock);
    if (!firmware_is_running() || lend_arguments(a, loans)) {
        KernelState kernel = enter_firmware();
        status = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
        leave_firmware(&kernel);
    }
    for (const Loan *loan = loans; loan < loans + ARGUMENT_COUNT; loan++) {
        if (!loan->is_copy) continue;
        memcpy(loan->start, (const void *)loan->physical, loan->size);
        pages_give(loan->physical, loan->size);
    }
    lock_release(&firmware_lock);
    return status;
}

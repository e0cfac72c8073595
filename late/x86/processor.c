// The late compiler's choice of x86-64, and the code that it writes by hand.
#include "late/processor.h"

#include <string.h>

#include "backend/x86/privileged.h"
#include "backend/x86/x86.h"
#include "late/pair-table.h"

const Processor *const late_processor = &x86_processor;
const ProcessorAbi *const late_abi = &x86_abi;

_Static_assert(offsetof(Image, cpu_level) == 60 && CPU_BASELINE == 0, "stubs.S knows where this is");
_Static_assert(offsetof(LateCell, quick_code) == 16 && offsetof(LateCell, calls_left) == 24, "and these");
_Static_assert(offsetof(PairTable, pairs) == 16 && sizeof(Pair) == 16, "stubs.S searches such a table");

bool names_an_instruction(const char *symbol) { return is_privileged_instruction(symbol); }

static void write_distance(uint8_t *bytes, const uint8_t *address, size_t offset, const void *target) {
    int32_t distance = (int32_t)((uintptr_t)target - (uintptr_t)(address + offset + sizeof distance));
    memcpy(bytes + offset, &distance, sizeof distance);
}

void write_selector_test(uint8_t *bytes, const uint8_t *address, uint32_t selector, const void *target) {
    static const uint8_t pattern[SELECTOR_TEST_SIZE] = {
        0x41, 0x81, 0xfb, 0, 0, 0, 0, // cmp r11d, selector
        0x0f, 0x84, 0,    0, 0, 0,    // je target
        0xe9, 0,    0,    0, 0,       // jmp pencil_late_dispatch
    };
    memcpy(bytes, pattern, sizeof pattern);
    memcpy(bytes + 3, &selector, sizeof selector);
    write_distance(bytes, address, 9, target);
    write_distance(bytes, address, 14, pencil_late_dispatch);
}

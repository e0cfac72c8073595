// What linked code calls when it finds its canary overwritten.
#include "runtime/platform.h"

_Noreturn void report_smashed_stack(void) __asm__("__stack_chk_fail");

void report_smashed_stack(void) {
    static const char message[] = "Linked code has overflowed a buffer on its stack.\n";
    platform_write_error(message, sizeof message - 1);
    platform_abort();
}

// How a kernel ends. A fatal report waits until then, so that it follows what `finally` blocks print.
#include "abi/emulator.h"
#include "runtime/metal/devices/kernel-console.h"
#include "runtime/metal/devices/screen.h"
#include "runtime/metal/interrupts/interrupts.h"
#include "runtime/metal/processor/apic.h"
#include "runtime/platform.h"

enum { PANIC_STATUS = 134 };

static char report[16 << 10];
static size_t report_size;
static bool has_begun_report;

static void flush_report(void) {
    if (!report_size) return;
    if (!has_begun_report) {
        static const char heading[] = "panic: ";
        screen_reclaim();
        console_start_line();
        console_write(heading, sizeof heading - 1);
    }
    has_begun_report = true;
    size_t size = report_size;
    report_size = 0;
    console_write(report, size);
}

void platform_write_error(const char *text, size_t size) {
    lock_acquire(&console_lock);
    for (size_t i = 0; i < size; i++) {
        if (report_size == sizeof report) flush_report();
        report[report_size++] = text[i];
    }
    lock_release(&console_lock);
}

void platform_exit(int status) {
    lock_acquire(&console_lock);
    is_kernel_ending = true;
    if (first_core.next) apic_send(0, TO_ALL_OTHERS | DELIVER_UNMASKABLE);
    flush_report();
    console_drain();
    port_write8(EXIT_CODE_PORT, (uint8_t)status);
    port_write8(EXIT_PORT, (uint8_t)status);
    halt_for_ever();
}

void platform_abort(void) { platform_exit(PANIC_STATUS); }

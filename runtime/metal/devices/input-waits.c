#include "runtime/metal/devices/input-waits.h"

#include "runtime/metal/boot.h"
#include "runtime/metal/devices/serial.h"
#include "runtime/metal/interrupts/handlers.h"
#include "runtime/metal/kernel-thread.h"
#include "runtime/metal/processor/lock.h"

// The second is for a keyboard whose interrupt the firmware has left off.
enum { FIRMWARE_POLL_MILLISECONDS = 1, LONGEST_SLEEP_MILLISECONDS = 50 };

// The port holds as little as one byte, so its handler cannot leave them to a reader that waits for its turn.
static Lock ring_lock;
static uint8_t ring[4096];
static uint32_t written_count, taken_count;
static int interrupt_count;

static void fill_ring(void) {
    for (int32_t byte; written_count - taken_count < sizeof ring && (byte = serial_poll()) >= 0;)
        ring[written_count++ % sizeof ring] = (uint8_t)byte;
}

int32_t take_serial_byte(void) {
    lock_acquire(&ring_lock);
    int32_t byte = written_count != taken_count ? ring[taken_count++ % sizeof ring] : serial_poll();
    lock_release(&ring_lock);
    return byte;
}

static int32_t on_input(InterruptFrame *frame) {
    lock_acquire(&ring_lock);
    if (frame->vector == SERIAL_VECTOR) fill_ring();
    lock_release(&ring_lock);
    __atomic_add_fetch(&interrupt_count, 1, __ATOMIC_SEQ_CST);
    scheduling->wake(&interrupt_count);
    return true;
}

int32_t input_count(void) { return __atomic_load_n(&interrupt_count, __ATOMIC_ACQUIRE); }

void await_input(int32_t seen_count) {
    if (!is_preemptive) {
        if (!scheduling || !scheduling->yield()) __builtin_ia32_pause();
    } else if (firmware_is_running()) {
        scheduling->wait(&interrupt_count, seen_count, FIRMWARE_POLL_MILLISECONDS);
    } else if (!handlers[SERIAL_VECTOR] || !handlers[KEYBOARD_VECTOR]) {
        // A key that has come already raises no interrupt, so the reader must look once more.
        if (!handlers[SERIAL_VECTOR]) serial_enable_interrupt();
        listen_to_vector(SERIAL_VECTOR, on_input);
        listen_to_vector(KEYBOARD_VECTOR, on_input);
    } else {
        scheduling->wait(&interrupt_count, seen_count, LONGEST_SLEEP_MILLISECONDS);
    }
}

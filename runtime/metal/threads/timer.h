// The timer of each core's local APIC, which gives ATTENTION_VECTOR once. Interrupts are disabled in all of these.
#pragma once

#include <stdint.h>

// The first call measures the rate.
void timer_start(void);
// It may come early.
void timer_set(uint64_t nanoseconds);

// UEFI's boot services use the same timer, or the 8259s. They have both between `lend` and `take`.
void timer_lend(void);
void timer_take(void);

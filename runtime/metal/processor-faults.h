// What happens at a processor's exception, or at an interrupt that nothing handles.
#pragma once

#include "runtime/metal/interrupts.h"

enum { UNMASKABLE_INTERRUPT = 2, DOUBLE_FAULT = 8, PAGE_FAULT = 14 };

// Panics, or changes the frame so that it throws a NullReferenceException.
void handle_processor_fault(InterruptFrame *frame);

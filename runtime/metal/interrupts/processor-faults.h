// What happens at a processor's exception, or at an interrupt, that no handler deals with.
#pragma once

#include "runtime/metal/interrupts/interrupt-state.h"

// Panics, or changes the frame so that it throws a NullReferenceException.
void handle_processor_fault(InterruptFrame *frame);

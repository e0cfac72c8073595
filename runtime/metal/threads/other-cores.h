// Starts the cores that ACPI lists, each on its idle thread.
#pragma once

// The caller is on the first core, holds the heap's lock, and has disabled interrupts. A core that does not answer, or
// for which there is no memory, is left out.
void start_other_cores(void);

// The I/O APICs, which send devices' interrupts to any core. See the 82093AA's data sheet.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Bits of a route, beside the vector and APIC_MASKED.
enum { ROUTE_ACTIVE_LOW = 1 << 13, ROUTE_BY_LEVEL = 1 << 15 };

// Returns false if there is no such input.
bool io_apic_route(uint32_t input, uint32_t route, uint32_t apic_id);
// Likewise for one of the 8259's lines, which ACPI may have moved to another input.
bool io_apic_route_line(uint32_t line, uint32_t route, uint32_t apic_id);

// What ACPI's table of interrupt controllers says. See the ACPI Specification 6.5, 5.2.5 to 5.2.12.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum ControllerKind {
    CONTROLLER_CORE = 0,
    CONTROLLER_IO_APIC = 1,
    CONTROLLER_OVERRIDE = 2,
    CONTROLLER_WIDE_CORE = 9,
} ControllerKind;

typedef struct __attribute__((packed)) Controller {
    uint8_t kind, size;
    union {
        struct __attribute__((packed)) {
            uint8_t name, id;
            uint32_t flags;
        } core;
        struct __attribute__((packed)) {
            uint16_t reserved;
            uint32_t id, flags;
        } wide_core;
        struct __attribute__((packed)) {
            uint16_t id;
            uint32_t address, first_input;
        } io_apic;
        struct __attribute__((packed)) {
            uint8_t bus, line;
            uint32_t input;
            uint16_t flags;
        } override;
    };
} Controller;

// Gives the first if `previous` is null. Null after the last, or if the machine has no such table.
const Controller *acpi_next_controller(const Controller *previous);
// Whether it stands for a core that the kernel can start. If so, this sets the id of its APIC.
bool acpi_is_core(const Controller *controller, uint32_t *id);
bool acpi_has_right_sum(const void *start, uint32_t size);
int32_t pencil_processor_count(void);

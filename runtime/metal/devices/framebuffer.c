// QEMU's own Multiboot loader sets no video mode, so this drives its standard VGA: see QEMU's docs/specs/standard-vga.
#include "runtime/metal/boot.h"
#include "runtime/metal/devices/screen.h"
#include "runtime/metal/processor/instructions.h"

enum {
    PCI_ADDRESS = 0xcf8,
    PCI_DATA = 0xcfc,
    PCI_DEVICE_COUNT = 32,
    PCI_FIRST_BASE_ADDRESS = 0x10,
    STANDARD_VGA = 0x11111234,

    DISPLAY_INDEX = 0x1ce,
    DISPLAY_DATA = 0x1cf,
    DISPLAY_WIDTH = 1,
    DISPLAY_HEIGHT = 2,
    DISPLAY_DEPTH = 3,
    DISPLAY_ENABLE = 4,
    ENABLED_AND_LINEAR = 0x41,

    WIDTH = 1024,
    HEIGHT = 768,
};

static uint32_t read_configuration(uint32_t device, uint32_t offset) {
    port_write32(PCI_ADDRESS, UINT32_C(1) << 31 | device << 11 | offset);
    return port_read32(PCI_DATA);
}

static void set_display(uint16_t index, uint16_t value) {
    port_write16(DISPLAY_INDEX, index);
    port_write16(DISPLAY_DATA, value);
}

static void start_standard_vga(void) {
    uint32_t device = 0;
    while (device < PCI_DEVICE_COUNT && read_configuration(device, 0) != STANDARD_VGA) device++;
    if (device == PCI_DEVICE_COUNT) return;
    set_display(DISPLAY_ENABLE, 0);
    set_display(DISPLAY_WIDTH, WIDTH);
    set_display(DISPLAY_HEIGHT, HEIGHT);
    set_display(DISPLAY_DEPTH, 32);
    set_display(DISPLAY_ENABLE, ENABLED_AND_LINEAR);
    uint32_t *pixels = (uint32_t *)align_down(read_configuration(device, PCI_FIRST_BASE_ADDRESS), 16);
    boot.framebuffer = (Framebuffer){pixels, WIDTH, HEIGHT, WIDTH, false};
    boot.has_text_mode = false;
}

const Framebuffer *pencil_open_framebuffer(void) {
    if (!boot.framebuffer.pixels) start_standard_vga();
    if (!boot.framebuffer.pixels) return NULL;
    screen_release();
    return &boot.framebuffer;
}

// A screen of 32-bit pixels.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The mirror of Framebuffer.Layout in Pencil.Metal.
typedef struct Framebuffer {
    uint32_t *pixels; // Null if there is none.
    uint32_t width, height;
    uint32_t stride;     // In pixels.
    uint32_t is_red_low; // Whether red has the lowest byte. Otherwise blue has.
} Framebuffer;

// Hands the screen over from the console to the program. Null if there is no framebuffer to be had.
const Framebuffer *pencil_open_framebuffer(void);

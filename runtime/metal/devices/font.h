// The shapes of the printable ASCII characters.
#pragma once

#include <stdint.h>

enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 8 };

// A bit for each dot, with the leftmost lowest. Rows below the glyph are empty.
uint32_t glyph_row(char character, int32_t row);

// The sixteen lines of the PC's two 8259 controllers, which interrupt the first core. See the 8259A's data sheet.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LINE_COUNT = 16, CASCADE_LINE = 2 };

// Moves the lines to their vectors, masks them, and starts the 8254 timer. The firmware must have ended.
void lines_start(void);
// A bit for each line. It is all ones, whatever was written, on a machine without the controllers.
uint16_t lines_read_masks(void);
void lines_write_masks(uint16_t masks);
bool line_is_spurious(uint32_t line);
void line_acknowledge(uint32_t line);

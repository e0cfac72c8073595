// The console's text on the screen: in VGA's text mode, or drawn on the framebuffer. It shows ASCII only.
#pragma once

#include <stdint.h>

void screen_start(void);
// Takes the next byte of UTF-8.
void screen_put(uint8_t byte);
void screen_show_cursor(void);
// The console leaves the screen alone from the first of these until the second.
void screen_release(void);
void screen_reclaim(void);

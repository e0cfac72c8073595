// Video memory is slow to read, so a copy of the text says what each cell shows.
#include "runtime/metal/devices/screen.h"

#include "runtime/metal/boot.h"
#include "runtime/metal/devices/font.h"
#include "runtime/metal/processor/instructions.h"

enum {
    MOST_COLUMNS = 320,
    MOST_ROWS = 120,
    TAB_WIDTH = 8,
    GRAY_ON_BLACK = 0x07,
    TEXT_MEMORY = 0xb8000,
    TEXT_COLUMNS = 80,
    TEXT_ROWS = 25,
    VGA_CONTROL = 0x3d4,
    CURSOR_HIGH = 14,
    CURSOR_LOW = 15,
    CELL_WIDTH = GLYPH_WIDTH + 1,
    CELL_HEIGHT = GLYPH_HEIGHT + 1,
};

// The mirror of Screen.State in the stubs. Colours are VGA's, which ConsoleColor also numbers by.
typedef struct Screen {
    int32_t columns, rows; // Zero if there is no screen.
    int32_t column, row;
    int32_t colors; // The background is above the low four bits.
} Screen;

static Screen screen;
static uint16_t cells[MOST_ROWS][MOST_COLUMNS]; // Colours above a character. Zero where it is not known.
static int32_t scale;
static bool is_released, hides_cursor;

static uint32_t pixel_of(uint32_t color) {
    uint32_t red = color >> 2 & 1, green = color >> 1 & 1, blue = color & 1;
    uint32_t bits = boot.framebuffer.is_red_low ? blue << 16 | red : red << 16 | blue;
    return (bits | green << 8) * 0xaa + (color >> 3 & 1) * 0x555555;
}

static void draw_cell(int32_t row, int32_t column, uint16_t cell) {
    uint32_t ink = pixel_of(cell >> 8), paper = pixel_of(cell >> 12);
    const Framebuffer *target = &boot.framebuffer;
    for (int32_t y = 0; y < CELL_HEIGHT * scale; y++) {
        uint32_t *pixel = target->pixels + (size_t)(row * CELL_HEIGHT * scale + y) * target->stride +
                          (size_t)column * CELL_WIDTH * (size_t)scale;
        uint32_t dots = glyph_row((char)cell, y / scale);
        for (int32_t x = 0; x < CELL_WIDTH; x++, dots >>= 1)
            for (int32_t i = 0; i < scale; i++) *pixel++ = dots & 1 ? ink : paper;
    }
}

static void set_cell(int32_t row, int32_t column, uint16_t cell) {
    if (cells[row][column] == cell || is_released) return;
    cells[row][column] = cell;
    if (boot.has_text_mode)
        ((volatile uint16_t *)TEXT_MEMORY)[row * TEXT_COLUMNS + column] = cell;
    else
        draw_cell(row, column, cell);
}

static uint16_t cell_of(uint8_t character) { return (uint16_t)(screen.colors << 8 | character); }

static void scroll(int32_t count) {
    for (int32_t row = 0; row < screen.rows; row++)
        for (int32_t column = 0; column < screen.columns; column++)
            set_cell(row, column, row + count < screen.rows ? cells[row + count][column] : cell_of(' '));
}

void pencil_clear_screen(void) {
    scroll(screen.rows);
    screen.row = screen.column = 0;
    screen_show_cursor();
}

void screen_start(void) {
    const Framebuffer *target = &boot.framebuffer;
    scale = 1 + (int32_t)target->width / 960;
    int32_t columns = boot.has_text_mode ? TEXT_COLUMNS : (int32_t)target->width / (CELL_WIDTH * scale);
    int32_t rows = boot.has_text_mode ? TEXT_ROWS : (int32_t)target->height / (CELL_HEIGHT * scale);
    screen = (Screen){.columns = columns < MOST_COLUMNS ? columns : MOST_COLUMNS,
                      .rows = rows < MOST_ROWS ? rows : MOST_ROWS,
                      .colors = GRAY_ON_BLACK};
    pencil_clear_screen();
}

// Scrolling redraws everything, so it makes room for several lines at once.
static void next_line(void) {
    screen.column = 0;
    if (++screen.row < screen.rows) return;
    int32_t count = (screen.rows + 3) / 4;
    scroll(count);
    screen.row -= count;
}

static void put_character(uint8_t character) {
    if (screen.column >= screen.columns) next_line();
    set_cell(screen.row, screen.column++, cell_of(character));
}

void screen_put(uint8_t byte) {
    if (!screen.rows || is_released) return;
    if (byte == '\n') next_line();
    if (byte == '\r') screen.column = 0;
    if (byte == '\b' && screen.column) screen.column--;
    if (byte == '\t') {
        do put_character(' ');
        while (screen.column % TAB_WIDTH);
    }
    if (byte >= ' ' && byte <= '~') put_character(byte);
    if (byte >= 0xc0) put_character('?');
}

void screen_show_cursor(void) {
    if (!boot.has_text_mode) return;
    int32_t position = hides_cursor ? TEXT_ROWS * TEXT_COLUMNS : screen.row * TEXT_COLUMNS + screen.column;
    port_write16(VGA_CONTROL, (uint16_t)((position & 0xff00) | CURSOR_HIGH));
    port_write16(VGA_CONTROL, (uint16_t)(position << 8 | CURSOR_LOW));
}

void screen_release(void) { is_released = true; }

void screen_reclaim(void) {
    screen.colors = GRAY_ON_BLACK;
    if (!is_released) return;
    is_released = false;
    for (int32_t row = 0; row < MOST_ROWS; row++)
        for (int32_t column = 0; column < MOST_COLUMNS; column++) cells[row][column] = 0;
    screen_start();
}

Screen *pencil_screen(void) { return &screen; }

void pencil_move_cursor(int32_t column, int32_t row) {
    if (!screen.rows) return;
    screen.column = column < screen.columns ? column : screen.columns - 1;
    screen.row = row < screen.rows ? row : screen.rows - 1;
    screen_show_cursor();
}

void pencil_show_cursor(bool is_shown) {
    hides_cursor = !is_shown;
    screen_show_cursor();
}

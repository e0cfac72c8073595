#include "runtime/console.h"

#include "runtime/platform.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD, REPORT_FILE = 3 };

typedef struct Encoder {
    int32_t file;
    int32_t error;
    int32_t count;
    Charset charset;
    uint8_t bytes[4096];
} Encoder;

// By descriptor: the first half of a surrogate pair that ended the last text, or zero.
static uint16_t waiting_surrogates[REPORT_FILE + 1];

static void drain(Encoder *encoder) {
    if (encoder->file == REPORT_FILE)
        platform_write_error((const char *)encoder->bytes, (size_t)encoder->count);
    else if (!encoder->error)
        encoder->error = pencil_console_write(encoder->file, encoder->bytes, encoder->count);
    encoder->count = 0;
}

static void put_code_point(Encoder *encoder, uint32_t code) {
    if (encoder->count > (int32_t)sizeof encoder->bytes - LONGEST_UTF8) drain(encoder);
    if (code < 0x80 || encoder->charset == CHARSET_UTF8) {
        encoder->count = (int32_t)(encode_utf8(encoder->bytes + encoder->count, code) - encoder->bytes);
        return;
    }
    if (code > UINT16_MAX) encoder->bytes[encoder->count++] = '?'; // There is one for each half of the pair.
    encoder->bytes[encoder->count++] = narrow_character(encoder->charset, code);
}

static void put_text(Encoder *encoder, const uint16_t *text, int32_t length) {
    uint32_t high = waiting_surrogates[encoder->file];
    for (int32_t i = 0; i < length; i++) {
        uint32_t unit = text[i];
        bool is_high = (unit & 0xFC00) == 0xD800;
        bool is_low = (unit & 0xFC00) == 0xDC00;
        if (high && !is_low) put_code_point(encoder, REPLACEMENT_CHARACTER);
        if (is_low) unit = high ? 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)) : REPLACEMENT_CHARACTER;
        if (!is_high) put_code_point(encoder, unit);
        high = is_high ? unit : 0;
    }
    waiting_surrogates[encoder->file] = (uint16_t)high;
}

int32_t pencil_console_print(int32_t file, const uint16_t *text, int32_t length, const uint16_t *end,
                             int32_t end_length) {
    Encoder encoder;
    encoder.file = file;
    encoder.error = encoder.count = 0;
    encoder.charset = file == REPORT_FILE ? CHARSET_UTF8 : pencil_console_charset();
    put_text(&encoder, text, length);
    put_text(&encoder, end, end_length);
    drain(&encoder);
    return encoder.error;
}

int32_t pencil_console_flush(int32_t file) {
    if (!waiting_surrogates[file]) return 0;
    waiting_surrogates[file] = 0;
    return pencil_console_print(file, &(uint16_t){REPLACEMENT_CHARACTER}, 1, NULL, 0);
}

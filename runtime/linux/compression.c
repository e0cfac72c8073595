// libSystem.IO.Compression.Native, over zlib. The class library's codes and constants are zlib's own.
#include <stdint.h>
#include <stdlib.h>
#include <zlib.h>

// ZLibNative.ZStream
typedef struct Stream {
    Bytef *input, *output;
    char *message;
    z_stream *state;
    uint32_t input_size, output_size;
} Stream;

static int32_t step(Stream *stream, int (*function)(z_streamp, int), int32_t argument) {
    z_stream *state = stream->state;
    if (!state) return Z_STREAM_ERROR;
    state->next_in = stream->input;
    state->avail_in = stream->input_size;
    state->next_out = stream->output;
    state->avail_out = stream->output_size;
    int result = function(state, argument);
    *stream = (Stream){state->next_in, state->next_out, state->msg, state, state->avail_in, state->avail_out};
    return result;
}

static int32_t finish(Stream *stream, int (*function)(z_streamp)) {
    int result = function(stream->state);
    free(stream->state);
    stream->state = NULL;
    return result;
}

int32_t CompressionNative_DeflateInit2_(Stream *stream, int32_t level, int32_t method, int32_t window_bits,
                                        int32_t memory_level, int32_t strategy) {
    stream->state = calloc(1, sizeof(z_stream));
    return stream->state ? deflateInit2(stream->state, level, method, window_bits, memory_level, strategy)
                         : Z_MEM_ERROR;
}

int32_t CompressionNative_Deflate(Stream *stream, int32_t flush) { return step(stream, deflate, flush); }

int32_t CompressionNative_DeflateEnd(Stream *stream) { return finish(stream, deflateEnd); }

int32_t CompressionNative_InflateInit2_(Stream *stream, int32_t window_bits) {
    stream->state = calloc(1, sizeof(z_stream));
    return stream->state ? inflateInit2(stream->state, window_bits) : Z_MEM_ERROR;
}

int32_t CompressionNative_InflateReset2_(Stream *stream, int32_t window_bits) {
    return step(stream, inflateReset2, window_bits);
}

int32_t CompressionNative_Inflate(Stream *stream, int32_t flush) { return step(stream, inflate, flush); }

int32_t CompressionNative_InflateEnd(Stream *stream) { return finish(stream, inflateEnd); }

uint32_t CompressionNative_Crc32(uint32_t crc, const uint8_t *bytes, int32_t count) {
    return (uint32_t)crc32(crc, bytes, (uInt)count);
}

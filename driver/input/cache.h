// What pencil keeps between runs: a folder for each input, under $PENCIL_CACHE, $XDG_CACHE_HOME/pencil or
// ~/.cache/pencil. One that has not been used for 30 days is removed.
#pragma once

#include "base/buffer.h"
#include "driver/options.h"

// The folder of all inputs, or null.
const char *cache_root(Arena *arena);
// Sets `options->cache`, and holds its lock until unlock_cache or an exec. Returns false after an error.
bool open_cache(Options *options, Diagnostics *diagnostics);
void unlock_cache(const Options *options);

// Bytes that any input may need, each under a key in a folder of its own. Both fail in silence, and the first then
// gives no bytes.
Buffer read_cached(uint64_t key, Arena *arena);
void write_cached(uint64_t key, const Buffer *bytes);

// With the folders above it.
bool make_folder(const char *path, Diagnostics *diagnostics);
// With all that it holds. Links are not followed.
void remove_folder(const char *path);

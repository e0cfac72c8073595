// What pencil keeps between runs: a folder for each input, under $PENCIL_CACHE, $XDG_CACHE_HOME/pencil or
// ~/.cache/pencil. One that has not been used for 30 days is removed.
#pragma once

#include "driver/options.h"

// The folder of all inputs, or null.
const char *cache_root(Arena *arena);
// Sets `options->cache`, and holds its lock until unlock_cache or an exec. Returns false after an error.
bool open_cache(Options *options, Diagnostics *diagnostics);
void unlock_cache(const Options *options);

// With the folders above it.
bool make_folder(const char *path, Diagnostics *diagnostics);
// With all that it holds. Links are not followed.
void remove_folder(const char *path);

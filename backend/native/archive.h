// Finds the objects in a file that is to be linked: the file itself, or the members of an archive.
#pragma once

#include "backend/native/native-object.h"

// Gives the bytes of a file, which last as long as the link. After an error, which it reports, it may give any.
typedef struct FileReader {
    Cursor (*read)(void *context, const char *path);
    void *context;
} FileReader;

// Adds objects like `file`, whose symbols have been read. The members of a thin archive are files of their own.
void list_objects(const NativeContext *context, NativeObject file, FileReader reader, NativeObjectList *objects);

// The methods of a page, by their index in it: which of them a call leads to, and what calls each.
#pragma once

#include "driver/views/history.h"

enum { NOT_ON_PAGE = -1 };

typedef struct Directory {
    Arena *arena;
    const HistoryList *histories;
    Map by_method;       // Each index is stored plus two, so that NOT_ON_PAGE is remembered too.
    BytesMap by_name;    // For the methods of the other compilations.
    MethodList *callers; // By index. A caller may be there twice.
} Directory;

Directory make_directory(const HistoryList *histories, Arena *arena);
// Of the method, or of the one that it is a thunk for.
int32_t index_on_page(Directory *directory, const Method *method);
// The indexes of the methods on the page that may run for the mention of a method.
IndexList find_callees(Directory *directory, const Mention *mention, Arena *arena);
// Of the MoveNext that has the lines of an async method or an iterator.
int32_t index_of_move_next(const Directory *directory, const Method *method, Arena *scratch);

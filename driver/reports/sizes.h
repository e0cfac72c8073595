// Says whom each byte of an output is for: a tree of assemblies, namespaces, types and methods.
//
// Code is its method's, with all that was inlined into it. Constants and tables belong to the first method or type that
// refers to them. The instances of a generic type count as its definition. What is no type's has a name in brackets.
// Lambdas and state machines are members of the type that they were written in, under the names of ir/display-name.h.
#pragma once

#include "backend/link/layout.h"
#include "base/map.h"

#define CARGO_NODE_NAME "[carried assemblies]" // Its children are those, as they are packed.

typedef enum SizeLevel { LEVEL_FILE, LEVEL_ASSEMBLY, LEVEL_NAMESPACE, LEVEL_TYPE, LEVEL_MEMBER } SizeLevel;

typedef struct SizeNode SizeNode;
typedef VECTOR(SizeNode *) SizeNodeList;

struct SizeNode {
    const char *name;
    SizeNode *parent;
    uint64_t bytes, code_bytes; // With those of its children.
    uint64_t earlier_bytes;     // Likewise, in a report that is compared with.
    SizeNodeList children;      // The largest first, once the tree is finished.
    BytesMap by_name;
};

// These two add the node if it is missing. `holder` is as for member_display_name.
SizeNode *child_named(Arena *arena, SizeNode *parent, const char *name);
SizeNode *member_node(Arena *arena, SizeNode *type, const char *holder, const char *name);

void measure_layout(Arena *arena, SizeNode *root, const Program *program, const Layout *layout);
// Accounts for the rest of the file, and sorts.
void finish_sizes(Arena *arena, SizeNode *root, uint64_t file_bytes);
void sort_by_size(SizeNodeList *nodes);

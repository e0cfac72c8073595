// dead-blocks: removes the blocks that the entry cannot reach, and their phi sources.
// A handler is reached if a block that it guards is reached. Needs: nothing.
#include "opt/common/edit.h"
#include "opt/scalar/scalar-passes.h"

bool remove_dead_blocks(Function *function, const PassContext *context) {
    return remove_unreachable_blocks(function, context->scratch);
}

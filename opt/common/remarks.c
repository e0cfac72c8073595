#include "opt/common/remarks.h"

void remark_at(const PassContext *context, const Function *function, const Instruction *instruction, const char *format,
               ...) {
    va_list arguments;
    va_start(arguments, format);
    Remark remark = {function->method, instruction->site, instruction->cil_offset, context->pass,
                     arena_vformat(context->scratch, format, arguments)};
    va_end(arguments);
    context->remark(context->remark_context, &remark);
}

bool is_inlined_from_library(const Instruction *instruction) {
    return instruction->site && (instruction->site->method->flags & METHOD_IS_FRAMEWORK);
}

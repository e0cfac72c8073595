// The ways into ring 3 and out of it. See user-mode.c.
#include "runtime/metal/processor/selectors.h"
    .intel_syntax noprefix

.macro function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

function enter_user
    .irp register, rbp, rbx, r12, r13, r14, r15
    push \register
    .endr
    mov [rsi], rsp
    jmp restore_state
    .size enter_user, . - enter_user

// `syscall` changes no stack. So this does what the processor and a 257th entry of vectors.S would.
function system_call_entry
    swapgs
    mov gs:[-16], rsp
    mov rsp, gs:[0]
    swapgs
    push USER_DATA
    sub rsp, 8
    push r11
    push USER_CODE
    push rcx
    push 0
    lea rcx, [rip + interrupt_entries + 5 * 257]
    push rcx
    mov rcx, [rsp + 16]
    jmp save_state
    .size system_call_entry, . - system_call_entry

    .section .note.GNU-stack, "", @progbits

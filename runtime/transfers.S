// See transfers.h, thread.h for thread_enter, and stack-roots.h for enter_safe_point.
    .intel_syntax noprefix

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

.macro function name
    .section .text.\name, "ax", @progbits
    .p2align 4
    .type \name, @function
    label \name
.endm

function thread_enter
    push rbp
    mov rbp, rsp
    push r15
    push r15 // Aligns the stack.
    mov r15, rdi
    mov rdi, rdx
    call rsi
    pop r15
    leave
    ret
    .size thread_enter, . - thread_enter

// The registers are cleared, so that the function leaves no copy of a dead one where a signal would find it.
function enter_safe_point
    push rbp
    mov rbp, rsp
    push r14
    push r13
    push r12
    push rbx
    mov [r8], rsp
    mov rbx, r8
    xor r12d, r12d
    xor r13d, r13d
    xor r14d, r14d
    call rcx
    mov [rbx], r12
    pop rbx
    pop r12
    pop r13
    pop r14
    pop rbp
    ret
    .size enter_safe_point, . - enter_safe_point

function enter_handler
    mov rax, rdi
    mov rbp, rsi
    jmp rcx
    .size enter_handler, . - enter_handler

// Like any function with a handler, it saves every callee-saved register.
function call_filter
    push rbp
    mov rbp, rsp
    push rbx
    push r12
    push r13
    push r14
    call rdx
label filter_return
    leave
    ret
label filter_failure
    lea rsp, [rbp - 32]
    pop r14
    pop r13
    pop r12
    pop rbx
    pop rbp
    xor eax, eax
    ret
    .size call_filter, . - call_filter

function null_fault_entry
    push rbp
    mov rbp, rsp
    and rsp, -16
    call pencil_throw_null_reference
    ud2
    .size null_fault_entry, . - null_fault_entry

    .section .note.GNU-stack, "", @progbits

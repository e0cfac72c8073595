// The entries of the interrupt table. They make an InterruptFrame, and save the floating-point state below it.
    .intel_syntax noprefix
    .section .text.interrupt_entries, "ax", @progbits
    .globl interrupt_entries
    .hidden interrupt_entries
    .type interrupt_entries, @function

// Each entry is a call of five bytes, so its return address tells the vector.
interrupt_entries:
    .rept 256
    call save_and_handle
    .endr

// The processor aligns the stack to 16 and pushes five words, or six with an error code.
save_and_handle:
    test spl, 8
    jnz 1f
    push [rsp]
    mov qword ptr [rsp + 8], 0
1:
    .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
    push \register
    .endr
    mov rbx, rsp
    mov rax, [rbx + 15 * 8]
    lea rcx, [rip + interrupt_entries + 5]
    sub rax, rcx
    xor edx, edx
    mov ecx, 5
    div ecx
    mov [rbx + 15 * 8], rax

    cld
    sub rsp, 832 // x87 and SSE, a header, and AVX.
    and rsp, -64
    mov rdi, rbx
    cmp byte ptr [rip + saves_avx], 0
    jne 2f
    fxsave64 [rsp]
    fninit
    call handle_interrupt
    fxrstor64 [rsp]
    jmp 3f
2:
    xor edx, edx
    .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
    mov [rsp + \offset], rdx
    .endr
    mov eax, 7
    xsave64 [rsp]
    fninit
    call handle_interrupt
    mov eax, 7
    xor edx, edx
    xrstor64 [rsp]
3:
    mov rsp, rbx
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    pop \register
    .endr
    add rsp, 16
    iretq
    .size interrupt_entries, . - interrupt_entries

    .section .note.GNU-stack, "", @progbits

// A program for ring 3. user-mode.cs loads it, and answers its system calls: the number in rax, then rdi and rsi.
    .intel_syntax noprefix
    .set EXIT, 0
    .set WRITE, 1
    .set SLEEP, 2

    .section .rodata
greeting:
    .ascii "Hello from ring 3!\n"
    .set GREETING_SIZE, . - greeting

    .text
    .globl _start
_start:
    mov r12, rdi // Not zero if it should misbehave.
    mov eax, WRITE
    lea rdi, [rip + greeting]
    mov esi, GREETING_SIZE
    syscall

    mov eax, SLEEP
    mov edi, 10
    syscall

    // The kernel will not read its own memory for the program...
    mov eax, WRITE
    mov edi, 0x100000
    mov esi, 16
    syscall
    mov rdi, rax
    test r12, r12
    jz 1f

    // ...and the processor will not let the program do so.
    mov rdi, [0x100000]

1:  mov eax, EXIT
    syscall

    .section .note.GNU-stack, "", @progbits

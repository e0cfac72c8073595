# Assembly as people write it: no types or sizes, pointers in read-only data, and a number as a symbol.
    .intel_syntax noprefix
    .globl keep_r15_busy, read_table, answer
    .set answer, 42
    .text
# Calls its first argument while r15 and rbp hold numbers, and adds them to the result.
keep_r15_busy:
    push r15
    push rbp
    push rax
    mov r15d, 1000
    mov ebp, 20000
    mov rax, rdi
    mov edi, esi
    call rax
    add eax, r15d
    add eax, ebp
    pop rcx
    pop rbp
    pop r15
    ret

read_table:
    mov rax, [rip + table]
    mov eax, [rax]
    ret

    .section .rodata
table:
    .quad number
number:
    .long answer
    .section .note.GNU-stack, "", @progbits

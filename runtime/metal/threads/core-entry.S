// Where another core starts, once other-cores.c has copied this to a page below 1 MB, with its Parameters. It goes from
// real mode straight to long mode.
    .intel_syntax noprefix

    .set PARAMETERS, 256
    .set SEGMENTS_POINTER, PARAMETERS + 16
    .set LONG_MODE_ENTRY, PARAMETERS + 22
    .set ROOT, PARAMETERS + 28
    .set FEATURES, PARAMETERS + 32
    .set STACK_TOP, PARAMETERS + 40
    .set CORE, PARAMETERS + 48
    .set FUNCTION, PARAMETERS + 56
    .set CR0_PAGING_MONITOR_AND_PROTECTION, 0x80000013
    .set CR4_WIDE_ADDRESSES_AND_SSE, 0x620
    .set EXTENDED_FEATURES, 0xc0000080

.macro label name
    .globl \name
    .hidden \name
\name:
.endm

    .section .rodata.core_entry, "a", @progbits
    .code16
label core_entry
    cli
    cld
    xor ebx, ebx
    mov bx, cs
    mov ds, bx
    shl ebx, 4
    lgdt [SEGMENTS_POINTER]
    mov eax, CR4_WIDE_ADDRESSES_AND_SSE
    mov cr4, eax
    mov eax, [ROOT]
    mov cr3, eax
    mov ecx, EXTENDED_FEATURES
    mov eax, [FEATURES]
    xor edx, edx
    wrmsr
    mov eax, CR0_PAGING_MONITOR_AND_PROTECTION
    mov cr0, eax
    jmp fword ptr [LONG_MODE_ENTRY]

    .code64
label core_entry_in_long_mode
    mov ebx, ebx
    mov rsp, [rbx + STACK_TOP]
    mov rdi, [rbx + CORE]
    xor ebp, ebp
    call [rbx + FUNCTION]
label core_entry_end

    .section .note.GNU-stack, "", @progbits

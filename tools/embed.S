// Puts the file FILE in an object, between the symbols NAME and NAME_end, with a NUL after it.
#define JOIN(a, b) a##b
#define END(name) JOIN(name, _end)

    .section .rodata
    .globl NAME, END(NAME)
    .balign 16
NAME:
    .incbin FILE
END(NAME):
    .byte 0

    .section .note.GNU-stack, "", @progbits

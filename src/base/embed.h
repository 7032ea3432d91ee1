/* Compiles a file under src/ into the program, as a string. The build tracks the data files beside each source. */
#pragma once

#define EMBED(name, path) \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ": .incbin \"" path \
            "\"\n.byte 0\n.popsection"); \
    extern const char name[]

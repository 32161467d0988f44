#include "output/assets.h"

#define FILE_BYTES(name) ".incbin \"report/" name "\"\n"
#define EMBED(symbol, contents)                                                  \
    __asm__(".pushsection .rodata\n.global " #symbol "\n" #symbol ":\n" contents \
            ".byte 0\n.popsection")

EMBED(rw_asset_page, FILE_BYTES("page.html"));
EMBED(rw_asset_style, FILE_BYTES("style.css"));

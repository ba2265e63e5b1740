/* The pack's layout, shared by its reader and its writer. docs/pack.md describes it in words. */
#ifndef KILN_PACK_FORMAT_H
#define KILN_PACK_FORMAT_H

#include <stdint.h>

#define KILN_PACK_MAGIC "KILNPACK"

enum {
    KILN_PACK_VERSION = 1,

    KILN_HEADER_VERSION = 8,
    KILN_HEADER_INDEX_HASH = 12, /* of everything from the next field to the end of the index */
    KILN_HEADER_FILE_SIZE = 20,
    KILN_HEADER_INDEX_END = 28,
    KILN_HEADER_BODY_HASH = 36,
    KILN_HEADER_SIZE = 44,

    /* One record for each module, then each reflection, then each dictionary. */
    KILN_BLOB_END = 0, /* offset in the body; a blob starts where the one before it ends */
    KILN_BLOB_HASH = 8,
    KILN_BLOB_SIZE = 16,
    KILN_BLOB_CODING = 20, /* dictionary number from 1, or 0; plus KILN_CODING_SPIRV */
    KILN_BLOB_RECORD = 24,

    KILN_ENTRY_RECORD = 8, /* a module id and a reflection id */

    KILN_MAX_BLOB_SIZE = 64 << 20,
    KILN_MAX_REFLECTED = 1 << 20, /* variables and members together, in one reflection */

    /* All blobs together may decode to the greater of these. */
    KILN_ANY_PACK_DECODES_TO = 1 << 30,
    KILN_MAX_EXPANSION = 1024 /* times the pack's size */
};

#define KILN_CODING_SPIRV UINT32_C(0x80000000)

/* A table is a selector word (first bit of the key | width << 16) and 2^width links. A link is the
 * word offset of an earlier table, or KILN_LINK_LEAF plus a result. */
#define KILN_LINK_LEAF UINT32_C(0x80000000)

/* SPIR-V is stored as 16-bit tokens, chosen so that the same source line gives the same tokens in
 * every variant although its ids differ. The top two bits are the token's class. */
enum {
    KILN_TOKEN_SMALL = 0x0000,       /* the word itself */
    KILN_TOKEN_INSTRUCTION = 0x4000, /* word count << 9 | opcode */
    KILN_TOKEN_NEAR = 0x8000,        /* an id, as its distance from the cursor, plus the bias */
    KILN_TOKEN_MOVE = 0x2000,        /* with NEAR: the cursor moves to this id */
    KILN_TOKEN_BIAS = 0x1000,
    KILN_TOKEN_LABEL = 0xc000, /* the id that a label stands for */
    KILN_TOKEN_BIND = 0xd000,  /* no word: the label now stands for the previous word */
    KILN_TOKEN_WORD = 0xe000,  /* the word follows in full; plus 1, the cursor moves to it */
    KILN_LABEL_COUNT = 0x1000
};

#endif

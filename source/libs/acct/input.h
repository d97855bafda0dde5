/* An accounting file as pieces of whole lines. */
#pragma once

#include "base/file.h"

/* A plain file is read in blocks, in any order and by any thread. A line belongs to the block in which it starts. */
#define ACCT_BLOCK_BYTES (128 * KIB)
/* A longer line is damage. */
#define ACCT_LINE_MOST_BYTES (16 * MIB)

struct acct_input {
    const char *path;
    int fd;
    struct statx facts; /* as it was opened: what is appended later is left out */
    /* A pipe or a compressed file can only be read from start to end. */
    struct gzFile_s *stream;
    struct buf carried; /* the start of the next line */
    bool started, skipping;
};

struct piece {
    struct buf storage;
    const char *start, *end; /* ACCT_LINE_PADDING follows; only the file's last line can lack its newline */
    bool overlong;           /* after these lines came one that is left out */
};

/* "-" is standard input. *ret borrows the path, and is to be closed after a failure too. */
int acct_input_open(struct acct_input *ret, const char *path, struct error *err);
void acct_input_close(struct acct_input *input);

static inline uint32_t acct_input_blocks(const struct acct_input *input)
{
    return (uint32_t)((input->facts.stx_size + ACCT_BLOCK_BYTES - 1) / ACCT_BLOCK_BYTES);
}

int acct_input_read_block(const struct acct_input *input, uint32_t block, struct piece *piece, struct error *err);
/* Of a stream. Returns 1, or 0 at its end. */
int acct_input_read_next(struct acct_input *input, struct piece *piece, struct error *err);

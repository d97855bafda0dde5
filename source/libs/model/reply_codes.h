/* qmaster's answers to requests. client/dialect/replies.c has their words, and so shows their arguments. */
#pragma once

/* The numbers are on the wire: only append. */
enum reply_code {
    REPLY_TEXT = 1, /* words that are not qmaster's own: a JSV's, the system's, or a parser's about a value */
    REPLY_CODE_END
};

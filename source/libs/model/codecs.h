/* The kinds of value that configuration objects share. */
#pragma once

#include "model/object.h"

extern const struct codec codec_name, /* of an object */
    codec_names, codec_comma_names,   /* lists that print with spaces, and with commas */
    codec_host, codec_hosts,          /* a list may also hold @groups */
    codec_pairs,                      /* name=value,... */
    codec_factors,                    /* name=number,... */
    codec_size, codec_duration, codec_path, codec_shell_mode,
    codec_procedure, /* [user@]path with arguments and $variables */
    codec_signal,    /* with or without its SIG */
    codec_method;    /* a procedure, or a signal */

enum shell_mode { SHELL_POSIX_COMPLIANT, SHELL_UNIX_BEHAVIOR, SHELL_SCRIPT_FROM_STDIN };

/* For codec->accept: the text must be one of codec->words, and gets that spelling. */
int accept_word(const struct codec *codec, char **text, struct error *err);

#define CODEC_ENUM(noun_, ...) \
    { \
        .storage = STORE_U32, .noun = (noun_), .words = (const char *const[]) \
        { \
            __VA_ARGS__, NULL \
        } \
    }
#define CODEC_FLAGS(noun_, ...) \
    { \
        .storage = STORE_STRINGS, .accept = accept_word, .separator = " ", .noun = (noun_), \
        .words = (const char *const[]) \
        { \
            __VA_ARGS__, NULL \
        } \
    }
#define CODEC_OBJECT(type_) \
    { \
        .storage = STORE_OBJECT, .type = &(type_) \
    }
#define CODEC_OBJECTS(type_) \
    { \
        .storage = STORE_OBJECTS, .type = &(type_) \
    }

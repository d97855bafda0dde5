/* The kinds of value that configuration objects share. */
#pragma once

#include "model/object.h"

extern const struct codec codec_name,                            /* of an object */
    codec_names, codec_comma_names,                              /* lists that print with spaces, and with commas */
    codec_host, codec_hosts,                                     /* a list may also hold @groups */
    codec_pairs,                                                 /* name=value,... */
    codec_factors,                                               /* name=number,... */
    codec_size_limit, codec_time_limit,                          /* may be unlimited */
    codec_duration, codec_path, codec_shell_mode, codec_program, /* a path; arguments are dropped */
    codec_starter,   /* a procedure, which may also lie in the job's directory */
    codec_procedure, /* [user@]path with arguments and $variables */
    codec_signal,    /* with or without its SIG */
    codec_method;    /* a procedure, or a signal */

#define TIME_FORM "seconds or hours:minutes:seconds"

enum shell_mode { SHELL_POSIX_COMPLIANT, SHELL_UNIX_BEHAVIOR, SHELL_SCRIPT_FROM_STDIN };

/* The name of a host, or that of a host group with its @. */
int check_host_or_group(const char *name, struct error *err);
/* Whether the text is one of the words for no limit. */
bool is_unlimited(const char *text);
/* For codec->accept: the text must be one of codec->words, and gets that spelling. */
int accept_word(const struct codec *codec, char **text, struct error *err);
/* Its place among codec->words; 0 if it is none of them. */
uint32_t word_number(const struct codec *codec, const char *text);

#define CODEC_ENUM(noun_, ...) CODEC_ENUM_WITH(NULL, noun_, __VA_ARGS__)
/* `accept_` turns other spellings into the words. */
#define CODEC_ENUM_WITH(accept_, noun_, ...) \
    { \
        .storage = STORE_U32, .accept = (accept_), .noun = (noun_), .words = (const char *const[]) \
        { \
            __VA_ARGS__, NULL \
        } \
    }
/* An enumeration that is held as its word, and so can be unset. `accept_` ends in accept_word(). */
#define CODEC_WORD(accept_, noun_, ...) \
    { \
        .storage = STORE_STRING, .accept = (accept_), .noun = (noun_), .keeps_none = true, \
        .words = (const char *const[]) \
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

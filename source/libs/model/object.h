/* Objects are plain structs, each with one table of fields. The table drives qconf's text, validation,
 * the wire and the spool; hot code reads the members. */
#pragma once

#include "base/list.h"

/* How a member is held in memory. */
enum storage {
    STORE_BOOL,
    STORE_U32,
    STORE_I32,
    STORE_U64,
    STORE_DOUBLE,
    STORE_STRING,  /* char *, NULL for NONE */
    STORE_STRINGS, /* struct strv */
    STORE_BYTES,   /* struct buf */
    STORE_IDS,     /* struct ids */
    STORE_AMOUNT,  /* struct amount */
    STORE_OBJECT,  /* an embedded struct of codec->type */
    STORE_OBJECTS, /* struct vec of pointers to codec->type */
    STORE_POINTER, /* to a codec->type that few objects have, or NULL; it has no text form */
};

/* A size or a duration that remembers how it was written. */
struct amount {
    char *text;
    double value;
};

/* How a member is held, and how people write it. */
struct codec {
    enum storage storage;
    /* Checks and tidies a text, or each item of a list, before it is read or stored. Optional. */
    int (*accept)(const struct codec *codec, char **text, struct error *err);
    /* Takes the place of all the rest, for an embedded struct that people write. */
    int (*parse)(const struct codec *codec, void *member, const char *text, struct error *err);
    bool (*measure)(const char *text, double *ret); /* of an amount */
    const char *const *words;                       /* the choices, for accept_word() and enumerations */
    const char *noun;                               /* what an error calls the value */
    const char *form;                               /* what a refusal says that it takes; optional */
    const char *separator;                          /* between the items of a list */
    bool pairs;                                     /* items are name=value, and edited by name */
    bool has_bare_names;                            /* of pairs: a name may stand without a value */
    bool is_command;                                /* a # in it starts no comment */
    bool keeps_none;                                /* NONE is a text like any other */
    const struct object_type *type;
};

enum field_flag {
    FIELD_HIDDEN = 1,       /* not part of the text form */
    FIELD_OBSOLETE = 2,     /* has no member */
    FIELD_DEFAULT_ONLY = 4, /* the feature is absent, and would restrict: any value but the usual one is refused */
    FIELD_IDLE = 8,         /* the feature is absent: any value but the usual one draws a warning */
    FIELD_OPTIONAL = 16,    /* some releases' files lack it */
    FIELD_FOREIGN = 32,     /* only other Grid Engines have it, so it is shown only once it is set */
    FIELD_MAY_BE_EMPTY = 64,
};

struct field {
    uint32_t tag; /* reaches the disk: never change or reuse one */
    const char *name;
    size_t offset;
    const struct codec *codec;
    const char *initial; /* the default, as text; NULL for zero */
    const char *usual;   /* for a feature that is absent, where that is not `initial`; NULL for none, false or 0 */
    unsigned flags;
    unsigned refers; /* the enum kind of the objects that the value names, or 0 */
};

#define FIELD(tag_, name_, type, member, codec_, ...) \
    { \
        .tag = (tag_), .name = (name_), .offset = offsetof(type, member), .codec = &(codec_), .initial = __VA_ARGS__ \
    }
/* Keys of a configuration or of its parameters, whose text is kept whole; doc/compatibility.md lists them. The purpose
 * of an obsolete one is served whatever its value. */
#define OBSOLETE_FIELD(name_) \
    { \
        .name = (name_), .flags = FIELD_OBSOLETE \
    }
#define IDLE_FIELD(name_, usual_) \
    { \
        .name = (name_), .usual = (usual_), .flags = FIELD_OBSOLETE | FIELD_IDLE \
    }
/* A key of another Grid Engine, which is kept in the array `foreign`. The flag is FIELD_IDLE or FIELD_DEFAULT_ONLY. */
#define FOREIGN_FIELD(tag, name, type, index, usual_, flag) \
    FIELD(tag, name, type, foreign[index], codec_verbatim, NULL, .usual = (usual_), .flags = FIELD_FOREIGN | (flag))
/* For objects that people never write. */
#define MEMBER(tag, type, member, codec) FIELD(tag, #member, type, member, codec, NULL)

struct object_type {
    const char *name;
    size_t size;
    const struct field *fields;
    size_t count;
    /* Where a struct buf keeps the fields of a later release, so that they survive a rewrite; 0 to drop them. */
    size_t unknown_offset;
    int name_width; /* of the key column in the text form */
};

#define OBJECT_MOST_FIELDS 128
/* A longer table does not compile. */
#define COUNT_FIELDS(table) sizeof(char[ARRAY_SIZE(table) <= OBJECT_MOST_FIELDS ? (int)ARRAY_SIZE(table) : -1])
#define OBJECT_TYPE(name_, type, table, ...) \
    { \
        .name = (name_), .size = sizeof(type), .fields = (table), .count = COUNT_FIELDS(table), __VA_ARGS__ \
    }
/* Defines NAME_type for a struct that only travels between programs. */
#define MESSAGE(name, ...) \
    static const struct field name##_fields[] = { __VA_ARGS__ }; \
    const struct object_type name##_type = OBJECT_TYPE(#name, struct name, name##_fields);
#define KEEPS_UNKNOWN(type) .unknown_offset = offsetof(type, unknown)

/* Declares NAME_type, and NAME_clear() and NAME_freep() for AUTO(). */
#define DECLARE_OBJECT(name) \
    extern const struct object_type name##_type; \
    UNUSED static inline void name##_clear(struct name *object) \
    { \
        object_clear(&name##_type, object); \
    } \
    UNUSED static inline void name##_freep(struct name **object) \
    { \
        object_free(&name##_type, *object); \
    }

extern const struct codec codec_bool, codec_u32, codec_i32, codec_u64, codec_double, codec_string, codec_strings,
    codec_bytes, codec_ids, codec_verbatim;

/* Gives a zeroed object its defaults. */
void object_init(const struct object_type *type, void *object);
void *object_new(const struct object_type *type);
/* Frees what the fields own, and zeroes them. */
void object_clear(const struct object_type *type, void *object);
void object_free(const struct object_type *type, void *object);
void *object_copy(const struct object_type *type, const void *object);
bool object_equal(const struct object_type *type, const void *a, const void *b);
const struct field *object_field(const struct object_type *type, const char *name);

/* The binary form is a MessagePack map from tags to values. A field that has no default is left out when zero. */
void object_pack(const struct object_type *type, const void *object, struct buf *out);
/* Sets the fields that the data holds, and leaves the others. Any bytes are safe to pass.
 * After a failure the object may be partly set, and must still be cleared. */
int object_unpack(const struct object_type *type, void *object, const void *data, size_t size, struct error *err);

static inline void *field_at(const struct field *field, const void *object)
{
    return (char *)object + field->offset;
}

void field_clear(const struct field *field, void *object);
/* Replaces the member, or leaves it and words the error. */
int field_parse(const struct field *field, void *object, const char *text, struct error *err);
void field_format(const struct field *field, const void *object, struct buf *out);

/* Whether field_parse() would take the text. */
bool field_accepts(const struct field *field, const char *text);
/* Words the error of field_parse() anew, with the key, the value and the right form. Returns -EINVAL. */
int field_explain(const struct field *field, const char *key, const char *value, struct error *err);
bool field_is_usual(const struct field *field, const char *value);
bool field_is_shown(const struct field *field, const void *object);
/* "a = 1" becomes "a=1". */
char *without_blanks_at_equals(const char *text);

/* Sets a field as an administrator does. The error is Grid Engine's, and may have a second line that explains it. */
int object_set(const struct object_type *type, void *object, const char *key, const char *value, struct error *err);
/* Appends "key=value" for each field of the text form, or for those of them that have the flags. */
void object_describe(const struct object_type *type, const void *object, struct strv *out);
void object_describe_flagged(const struct object_type *type, const void *object, unsigned flags, struct strv *out);

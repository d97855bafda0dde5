#include "model/checkpoint.h"

#include "base/signals.h"
#include "base/text.h"

static int accept_occasions(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if ((*text)[strspn(*text, CHECKPOINT_OCCASIONS "n")])
        return error_set(err, -EINVAL, "Invalid \"when\" string \"%s\": it takes the letters s, m, x and r", *text);
    struct buf ordered = { 0 };
    for (const char *letter = "xsmr"; *letter; letter++)
        buf_append(&ordered, letter, strchr(*text, *letter) != NULL);
    text_replace(text, ordered.size ? ordered.data : "n");
    buf_free(&ordered);
    return 0;
}

static const struct codec codec_interface =
    CODEC_ENUM("interface", "userdefined", "transparent", "application-level", "hibernator", "cpr");
static const struct codec codec_occasions = { .storage = STORE_STRING, .accept = accept_occasions };

/* clang-format off */
static const struct field checkpoint_fields[] = {
    FIELD(1, "ckpt_name",       struct checkpoint, name,               codec_name,      "template"),
    FIELD(2, "interface",       struct checkpoint, interface,          codec_interface, "userdefined"),
    FIELD(3, "ckpt_command",    struct checkpoint, checkpoint_command, codec_procedure, NULL),
    FIELD(4, "migr_command",    struct checkpoint, migrate_command,    codec_procedure, NULL),
    FIELD(5, "restart_command", struct checkpoint, restart_command,    codec_procedure, NULL),
    FIELD(6, "clean_command",   struct checkpoint, clean_command,      codec_procedure, NULL),
    FIELD(7, "ckpt_dir",        struct checkpoint, directory,          codec_string,    "/tmp"),
    FIELD(8, "signal",          struct checkpoint, signal,             codec_signal,    NULL),
    FIELD(9, "when",            struct checkpoint, occasions,          codec_occasions, "sx"),
    FOREIGN_FIELD(10, "queue_list", struct checkpoint, 0, NULL, FIELD_IDLE), /* before 6.0 */
};
/* clang-format on */
const struct object_type checkpoint_type =
    OBJECT_TYPE("checkpointing environment", struct checkpoint, checkpoint_fields, KEEPS_UNKNOWN(struct checkpoint),
                .name_width = 19);

int checkpoint_signal(const struct checkpoint *checkpoint)
{
    return checkpoint->signal ? signal_parse_short(checkpoint->signal) : 0;
}

const char *checkpoint_occasions(const struct checkpoint *checkpoint, const struct job_spec *spec)
{
    return text_or(spec->checkpoint_occasions, text_or(checkpoint->occasions, ""));
}

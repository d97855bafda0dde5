/* Reasons for closing hosts, and the settings for that. The simulation has their logic. */
#include "unit.h"

#include "client/closures.h"
#include "model/config.h"

TEST(a_reason_is_one_line_of_whole_characters)
{
    AUTO(buf_free) struct buf text = { 0 };
    ASSERT_TEXT(kept(closure_tidy_reason(" disk\r\nfull\t\033[2J\n")), "disk  full \xef\xbf\xbd[2J");
    CU_ASSERT(closure_tidy_reason(" \n") == NULL && closure_tidy_reason(NULL) == NULL);
    buf_putc(&text, 'x');
    while (text.size < CLOSURE_MOST_BYTES + 10)
        buf_puts(&text, "\xc3\xa4");
    CU_ASSERT(strlen(kept(closure_tidy_reason(text.data))) == CLOSURE_MOST_BYTES - 1);
}

static const char *line_of(struct closure closure)
{
    struct buf line = { 0 };
    closure_format(&closure, &line);
    return kept(buf_take(&line));
}

TEST(each_closure_has_words)
{
    for (uint32_t kind = 0; kind < CLOSURE_KINDS; kind++)
        CU_ASSERT(closure_state(&(struct closure){ kind }) != NULL);
    ASSERT_TEXT(line_of((struct closure){ CLOSURE_KINDS + 5, "later" }), "closed: later");
    ASSERT_TEXT(line_of((struct closure){ CLOSURE_REBOOT_FAILED, "kernel", "ann@here", "no init" }),
                "reboot-failed by ann@here: kernel; no init");
}

TEST(the_settings_of_power_saving_are_checked)
{
    AUTO(config_freep) struct config *config = object_new(&config_type);
    const struct power_params *power = &config->qmaster.power;
    struct error err;
    CU_ASSERT(
        config_set(config, "qmaster_params",
                   "power_on_program=/on POWER_OFF_PROGRAM=/off,POWER_IDLE_TIME=10min;POWER_EXEMPT=login*:@always",
                   &err) == 0);
    CU_ASSERT(power->idle_time.value == 600 && power->timeout_seconds == 600 && power->off_seconds == 30);
    ASSERT_TEXT(joined(&power->exempt, " "), "login* @always");
    CU_ASSERT(config_set(config, "qmaster_params", "POWER_OFF_PROGRAM=/off", &err) < 0);
    ASSERT_CONTAINS(err.text, "needs a POWER_ON_PROGRAM");
    CU_ASSERT(config_set(config, "qmaster_params", "POWER_TIMEOUT=0", &err) < 0);
    CU_ASSERT(config_set(config, "qmaster_params", "POWER_EXEMPT=(a", &err) < 0);
    CU_ASSERT(config_set(config, "qmaster_params", "POWER_ON_PROGRAM=on", &err) < 0);
}

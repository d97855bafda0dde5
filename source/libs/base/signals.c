#include "base/signals.h"

#include "base/number.h"
#include "base/text.h"

#define NAMED(name) [SIG##name] = #name

/* clang-format off */
static const char *const names[] = {
    NAMED(HUP),  NAMED(INT),    NAMED(QUIT), NAMED(ILL),  NAMED(TRAP), NAMED(ABRT), NAMED(BUS),    NAMED(FPE),
    NAMED(KILL), NAMED(USR1),   NAMED(SEGV), NAMED(USR2), NAMED(PIPE), NAMED(ALRM), NAMED(TERM),   NAMED(STKFLT),
    NAMED(CHLD), NAMED(CONT),   NAMED(STOP), NAMED(TSTP), NAMED(TTIN), NAMED(TTOU), NAMED(URG),    NAMED(XCPU),
    NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH), NAMED(POLL), NAMED(PWR), NAMED(SYS),
};
/* clang-format on */

static const char *known_name(int number)
{
    return (size_t)number < ARRAY_SIZE(names) ? names[number] : NULL;
}

const char *signal_description(int number)
{
    return known_name(number) ? strsignal(number) : NULL;
}

struct signal_name signal_name(int number)
{
    struct signal_name name;
    const char *known = known_name(number);
    if (known)
        snprintf(name.text, sizeof name.text, "SIG%s", known);
    else
        snprintf(name.text, sizeof name.text, "SIG%d", number);
    return name;
}

int signal_parse(const char *text)
{
    uint32_t given;
    if (parse_u32(text, &given))
        return given < NSIG ? (int)given : 0;
    for (int number = 1; number < NSIG; number++)
        if (strcaseeq(text, signal_name(number).text))
            return number;
    return 0;
}

void signals_reset(void)
{
    sigset_t none;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL); /* fails, harmlessly, for those that cannot be changed */
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

int signal_parse_short(const char *text)
{
    AUTO(freep) char *whole = xasprintf("SIG%s", text);
    return signal_parse(text) ? signal_parse(text) : signal_parse(whole);
}

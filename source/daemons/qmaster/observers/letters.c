#include "observers/letters.h"

struct state_letters instance_letters(const struct instance *instance)
{
    static const struct {
        uint32_t bit;
        char letter;
    } letters[] = {
        { INSTANCE_ALARM, 'a' },
        { INSTANCE_SUSPEND_ALARM, 'A' },
        { INSTANCE_CALENDAR_SUSPENDED, 'C' },
        { INSTANCE_CALENDAR_DISABLED, 'D' },
        { INSTANCE_DISABLED, 'd' },
        { INSTANCE_UNKNOWN, 'u' },
        { INSTANCE_ERROR, 'E' },
        { INSTANCE_SUBORDINATED, 'S' },
        { INSTANCE_SUSPENDED, 's' },
        { INSTANCE_AMBIGUOUS, 'c' },
        { INSTANCE_ORPHANED, 'o' },
    };
    struct state_letters states = { "" };
    for (size_t i = 0, length = 0; i < ARRAY_SIZE(letters); i++)
        if (instance_state(instance) & letters[i].bit)
            states.text[length++] = letters[i].letter;
    return states;
}

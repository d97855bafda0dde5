#include "client/flags.h"

#include "base/host_list.h"
#include "base/text.h"
#include "wire/cell.h"

int flag_set(const struct flag *flag, UNUSED const char *value, void *settings, UNUSED struct error *err)
{
    *(bool *)((char *)settings + flag->parameter) = true;
    return 0;
}

int flag_text(const struct flag *flag, const char *value, void *settings, UNUSED struct error *err)
{
    text_replace((char **)((char *)settings + flag->parameter), text_or(value, "*"));
    return 0;
}

int flag_list(const struct flag *flag, const char *value, void *settings, UNUSED struct error *err)
{
    host_list_words((struct strv *)((char *)settings + flag->parameter), text_or(value, "*"));
    return 0;
}

int flag_ignore(UNUSED const struct flag *flag, UNUSED const char *value, UNUSED void *settings,
                UNUSED struct error *err)
{
    return 0;
}

void help_print_head(const char *command, const char *operands)
{
    printf("%s\nusage: %s [options]%s%s\n", cell_version_line(), command, operands ? " " : "", text_or(operands, ""));
    help_print_line("-help", NULL, "show this text");
}

void help_print_line(const char *name, const char *argument, const char *help)
{
    AUTO(freep) char *form = xasprintf("[%s%s%s]", name, argument ? " " : "", text_or(argument, ""));
    printf("   %-36s %s\n", form, help);
}

static void print_help_and_exit(const struct command *command)
{
    help_print_head(command->name, command->operands);
    for (const struct flag *flag = command->flags; flag < command->flags + command->count; flag++)
        if (flag->apply)
            help_print_line(flag->name, flag->argument, flag->help);
    exit(fflush(stdout) != 0);
}

static const struct flag *find_flag(const struct command *command, const char *name)
{
    for (size_t i = 0; i < command->count; i++)
        if (streq(command->flags[i].name, name))
            return &command->flags[i];
    return NULL;
}

int flags_parse(const struct command *command, char *const *words, void *settings, struct error *err)
{
    while (*words) {
        const char *word = *words++, *value = NULL;
        const struct flag *flag = find_flag(command, word);
        if (streq(word, "-help") || streq(word, "--help"))
            print_help_and_exit(command);
        if (!flag && (*word == '-' || !command->operand))
            return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see %s -help", word, command->name);
        if (flag && !flag->apply)
            return error_set(err, -ENOTSUP, "error: %s %s is not available in this release", command->name, word);
        if (flag && flag->argument && *words && (**words != '-' || streq(*words, "-")))
            value = *words++;
        if (flag && flag->argument && *flag->argument != '[' && !value)
            return error_set(err, -EINVAL, "error: %s option must have argument", word);
        if ((flag ? flag->apply(flag, value, settings, err) : command->operand(word, settings, err)) < 0)
            return -EINVAL;
    }
    return 0;
}

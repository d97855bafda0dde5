#include "model/program.h"

MESSAGE(program, MEMBER(1, struct program, path, codec_string), MEMBER(2, struct program, directory, codec_string),
        MEMBER(3, struct program, shell, codec_string), MEMBER(4, struct program, words, codec_strings),
        MEMBER(5, struct program, environment, codec_strings))

void program_exec(const struct program *program)
{
    AUTO(strv_free) struct strv through_shell = { 0 };
    environ = program->environment.items;
    if (strchr(program->path, '/'))
        execv(program->path, program->words.items);
    else
        execvp(program->path, program->words.items);
    if (errno != ENOEXEC)
        return;
    strv_push(&through_shell, program->shell);
    strv_extend(&through_shell, &program->words);
    execv(program->shell, through_shell.items);
}

char *program_file(const char *run_directory, uint32_t port)
{
    return xasprintf("%s/qrsh.%u", run_directory, port);
}

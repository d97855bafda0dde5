/* qalter: changes jobs. Its options are those of qsub, and apply to all the jobs that are named. */
#include "client/alteration.h"

int main(UNUSED int argc, char **argv)
{
    struct session session = { 0 };
    struct error err;
    return command_finish(&session, alteration_send(&session, VERB_ALTER, argv + 1, &err), &err);
}

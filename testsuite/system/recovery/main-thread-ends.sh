# The kernel shows a process as a zombie, and without memory, once its main thread has ended. Its others may run on.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
# shellcheck source=dist/util/rctemplates/daemons.sh
source "$SGE_ROOT/util/rctemplates/daemons.sh"
cc -pthread -o threads -x c - <<'END'
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static pthread_t first;
static void *work(void *mebibytes)
{
    long size = atol(mebibytes) << 20;
    pthread_join(first, NULL);
    for (volatile char *memory = malloc(size); size > 0; size -= 4096)
        memory[size - 1] = 1;
    for (;;)
        pause();
}
int main(int argc, char **argv)
{
    first = pthread_self();
    pthread_create(&(pthread_t){ 0 }, NULL, work, argv[1]);
    pthread_exit(NULL);
}
END
./threads 1 &
pid=$!
disown
await "[[ \$(ps -o state= -p $pid) == Z ]]"
check 'it has not ended' "! has_ended $pid"
# It is killed only once the script pauses for it.
check 'the start-up scripts wait for its end' "(sleep() { kill -KILL $pid; command sleep 0.05; }; await_end $pid threads) && has_ended $pid"

quietly alice qsub -cwd -l h_rss=50M -b y ./threads 100
await_accounted 1
check 'a memory limit holds it' 'qacct -j 1 | grep "^failed  *37" && qacct -j 1 | grep "^end_reason.*h_rss"'

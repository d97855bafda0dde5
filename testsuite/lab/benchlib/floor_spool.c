/* floor_spool fill|delete|restart COUNT: what Berkeley DB alone takes, in the current directory and set up as the spool
 * is. Prints the seconds for storing a record for each of COUNT runs; for removing that many jobs, and storing a record
 * of each one's end; or for opening a spool with that many jobs, and reading them. */
#include <db.h>
#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define RECORD_BYTES 128
#define RECORDS_A_COMMIT 2000

static DB_ENV *environment;
static DB *tree;

static void need(int code)
{
    if (!code)
        return;
    fprintf(stderr, "floor_spool: %s\n", db_strerror(code));
    exit(1);
}

/* A table of 0 stands for none. */
static void change(long count, char removes_from, char adds_to)
{
    static char record[RECORD_BYTES];
    for (long number = 0; number < count;) {
        DB_TXN *transaction;
        need(environment->txn_begin(environment, NULL, &transaction, 0));
        do {
            uint64_t sortable = htobe64((uint64_t)number);
            char name[1 + sizeof sortable] = { removes_from };
            DBT key = { .data = name, .size = sizeof name };
            memcpy(name + 1, &sortable, sizeof sortable);
            need(removes_from ? tree->del(tree, transaction, &key, 0) : 0);
            name[0] = adds_to;
            need(tree->put(tree, transaction, &key, &(DBT){ .data = record, .size = sizeof record }, 0));
        } while (++number < count && number % RECORDS_A_COMMIT);
        need(transaction->commit(transaction, DB_TXN_SYNC));
    }
}

static void open_spool(void)
{
    need(db_env_create(&environment, 0));
    need(environment->log_set_config(environment, DB_LOG_ZERO | DB_LOG_AUTO_REMOVE, 1));
    need(environment->set_lg_max(environment, 8 << 20));
    need(environment->set_lg_bsize(environment, 256 << 10));
    need(environment->set_cachesize(environment, 0, 1792 << 10, 1));
    need(environment->open(environment, ".",
                           DB_CREATE | DB_PRIVATE | DB_RECOVER | DB_INIT_TXN | DB_INIT_LOG | DB_INIT_MPOOL, 0600));
    need(db_create(&tree, environment, 0));
    need(tree->set_flags(tree, DB_CHKSUM));
    need(tree->open(tree, NULL, "floor.db", NULL, DB_BTREE, DB_CREATE | DB_AUTO_COMMIT, 0600));
}

static void close_spool(void)
{
    need(environment->txn_checkpoint(environment, 0, 0, 0));
    need(tree->close(tree, 0));
    need(environment->close(environment, 0));
}

static void read_all(void)
{
    DBC *cursor;
    int code;
    need(tree->cursor(tree, NULL, &cursor, 0));
    while ((code = cursor->get(cursor, &(DBT){ 0 }, &(DBT){ 0 }, DB_NEXT)) == 0)
        continue;
    need(code == DB_NOTFOUND ? 0 : code);
}

int main(int argc, char **argv)
{
    struct timespec began, ended;
    need(argc == 3 ? 0 : EINVAL);
    bool deletes = strcmp(argv[1], "delete") == 0, restarts = strcmp(argv[1], "restart") == 0;
    long count = strtol(argv[2], NULL, 10);
    open_spool();
    change(1, 0, 'Z'); /* neither table is the spool's last */
    change(deletes || restarts ? count : 0, 0, 'J');
    if (restarts)
        close_spool();
    clock_gettime(CLOCK_MONOTONIC, &began);
    if (restarts) {
        open_spool();
        read_all();
    } else {
        change(count, deletes ? 'J' : 0, 'F');
    }
    clock_gettime(CLOCK_MONOTONIC, &ended);
    printf("%f\n", (double)(ended.tv_sec - began.tv_sec) + (double)(ended.tv_nsec - began.tv_nsec) / 1e9);
    return 0;
}

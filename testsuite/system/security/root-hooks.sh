# A prolog that runs as root is steered by no variable, link or name of the job's owner.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cat >/srv/lab/prolog <<'END'
#!/bin/bash
env >/srv/lab/seen
printf '%s\n' "$#" "$1" >/srv/lab/words
id -un
END
chmod 755 /srv/lab/prolog
set_queue prolog 'root@/srv/lab/prolog $job_name'
mkdir bin && file bin/id <<<'touch /srv/lab/steered'
file startup <<<'touch /srv/lab/steered'
check 'the prolog runs as root' 'alice qsub -sync y -o out -j y -N "a;b\`id\`\$(id)" -v "BASH_ENV=$PWD/startup,LD_PRELOAD=none.so,PYTHONPATH=$PWD,PATH=$PWD/bin:/bin,BASH_FUNC_id%%=() { touch /srv/lab/steered; },PLAIN=kept" -b y -shell n /bin/true && grep -x root out'
check "without the owner's variables" '! test -e /srv/lab/steered && ! grep -E "^(BASH_|LD_|PYTHON|PLAIN|SGE_O_PATH)" /srv/lab/seen'
check 'and with the name as one word' '[[ $(xargs -d "\n" </srv/lab/words) == "1 a;b\`id\`\$(id)" ]]'

mkdir -m 700 /srv/lab/private && echo untouched >/srv/lab/private/file
alice ln -s /srv/lab/private/file link
alice qsub -o link -j y -b y true >/dev/null
await_state 2 Eqw
on_host node1 as_user alice ln -s /srv/lab/private /tmp/3.1.all.q
quietly alice qsub -sync y -l h=node1 -o /dev/null -j y -b y 'ln -s /srv/lab/private $TMPDIR/link'
check 'no link leads root to write, give away or remove' '[[ $(</srv/lab/private/file) == untouched && $(stat -c %U%a /srv/lab/private) == root700 ]]'

cat >/srv/lab/mailer <<'END'
#!/bin/sh
{ printf '[%s]' "$@"; echo; cat; } >>/srv/lab/mail
END
chmod 755 /srv/lab/mailer
set_conf mailer /srv/lab/mailer administrator_mail root
check 'no name is a header' '! alice qsub -N $'"'a\\nBcc'"' -b y true'
alice qsub -m a -M alice -o $'/none/\n~!forged\n01/01/2030 00:00:00|  main|master|E|forged' -b y true >/dev/null
await 'grep -q forged /srv/lab/mail && grep -q forged "$qmaster_log"'
check 'a line break in a path forges no line of a letter, a log or the accounting file' '! grep -E "^(~|01/01/2030)" /srv/lab/mail "$qmaster_log" "$common/accounting"'

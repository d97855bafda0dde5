import concurrent.futures
from pathlib import Path

from support import all_tried, client, holds, pick, same, sh, shown, step, until, without

alice, bob, carol, root = map(client, ("alice", "bob", "carol", "root"))
WAIT = Path("wait.sh").read_text()


def output(user, job, query=""):
    return user.expect("200", "GET", f"jobs/{job}/output?{query}")


def printed(user, job):
    user.await_phase(job, "completed")
    return output(user, job).body.decode()


def keyed(user, key, body, outcome="201"):
    return user.expect(outcome, "POST", "jobs", body, {"Idempotency-Key": key}).json


def refused(body, word, outcome="422 refused"):
    message = alice.expect(outcome, "POST", "jobs", body).json.get("message", "")
    holds(word in message, (word, message))


with step("a job runs as its user in the home directory, also one of mode 700"):
    script = '#!/bin/sh\n#$ -N who -cwd\necho "$(id -un) $PWD $SGE_O_WORKDIR $SGE_O_HOME $SGE_O_LOGNAME"\n'
    for user, name in (alice, "alice"), (carol, "carol"):
        reply = user.expect("201", "POST", "jobs", {"script": script})
        job, home = reply.json["job"], f"/srv/home/{name}"
        same([*pick(reply.json, "name tasks"), reply.headers["Location"]], ["who", None, f"/api/v1/jobs/{job}"])
        same(printed(user, job), f"{name} {home} {home} {home} {name}\n")
        same(Path(f"{home}/who.o{job}").owner(), name)

with step("arguments stay as they are, and a script from Windows runs"):
    script = '#!/bin/sh\n#$ -N words\nprintf "[%s]" "$JOB_NAME" "$@"\n'
    for text in script, script.replace("\n", "\r\n"), "\ufeff" + script:
        same(printed(alice, alice.submit(text, arguments=["a b", "-h", "é;$x"])), "[words][a b][-h][é;$x]")
    binary = alice.expect("201", "POST", "jobs", {"options": ["-b", "y", "echo", "one"], "arguments": ["two"]})
    same(printed(alice, binary.json["job"]), "one two\n")

with step("the request is what qsub makes of the site's defaults, the directives and the options"):
    sh("echo '-A site -p -3 -l h_rt=50' >>$common/sge_request")
    script = "#!/bin/sh\n#$ -N script -p -5 -l h_vmem=1G\n#$ -t 2-8:2 -P ocean\ntrue\n"
    options = "-h -N option -l h_rt=70 -v A=b -ac c=d -pe smp 2 -cwd -o out"
    Path("script.sh").write_text(script)
    theirs = sh(f"alice qsub -terse {options} script.sh").split(".")[0]
    sh("echo '-A own' >.sge_request")
    ours = alice.submit(script, *options.split())
    same(*without(shown(f"qstat -j {ours},{theirs}")["jobs"], "job", "submission_time", "command"))
    same(pick(alice.job(ours), "name account posix_priority"), ["option", "site", -5])
    sh(f"qdel {ours} {theirs}; rm .sge_request; : >$common/sge_request")

with step("nothing of sge_webd's own environment gets into a job"):
    same(printed(alice, alice.submit('echo "[$LAB_KIND]"', "-V", "-v", "LAB_KIND")), "[]\n")

with step("a JSV, a job class and a project's access list have their say"):
    sh("set_conf jsv_url /srv/lab/policy.sh")
    same(pick(alice.job(alice.submit("true", "-h", "-jc", "short")), "context hard_resources job_class"),
         [{"checked": "alice"}, {"h_rt": 600}, "short"])
    before = sh("queued_jobs")
    refused({"script": "true", "options": ["-N", "unwanted"]}, "not here")
    refused({"script": "true", "options": ["-jc", "short", "-l", "h_rt=601"]}, "h_rt")
    refused({"script": "true", "options": ["-P", "closed"]}, "closed", "403 forbidden")
    sh("set_conf jsv_url none")

with step("wrong options and bodies are refused by name, and leave no job"):
    for options in ("-@ /etc/passwd", "-jsv /srv/lab/policy.sh", "-sync y", "-now y", "-verify", "-help", "-colour"):
        refused({"script": "true", "options": options.split()}, options.split()[0])
        refused({"script": f"#$ {options}\ntrue"}, options.split()[0])
    refused({"script": "true", "options": ["-l", "colour=red"]}, "colour")
    refused({"script": "true", "options": ["-p", "100"]}, "priority", "403 forbidden")
    refused({"script": "true", "options": ["-N"]}, "-N")
    for body in {"options": ["/etc/passwd"]}, {"script": "true", "options": ["wait.sh"]}, {}, {"script": ""}:
        holds(alice.ask("POST", "jobs", body).status in (400, 422), body)
    for body, word in (({"script": 5}, "script"), ({"script": "true", "options": "-h"}, "options"),
                       ({"script": "true", "options": ["-p", -1]}, "options"), ({"scrip": "true"}, "scrip"),
                       ({"script": "true", "arguments": ["a\0b"]}, ""), (b'{"script": "true"', ""), ([], ""), (b"", ""),
                       (b'{"script": "a", "script": "b"}', "script"), (b'{"script": "\xff"}', "")):
        refused(body, word, "400 bad_request")
    same(alice.expect("200", "POST", "jobs", {"script": "true", "options": ["-w", "v"]}).json["job"], None)
    refused({"script": "true", "options": ["-w", "v", "-l", "arch=none"]}, "")
    same(sh("queued_jobs"), before)

with step("an idempotency key names one job of one user, also across a crash and after its end"):
    body = {"script": "true", "options": ["-h", "-N", "once", "-t", "1-2"]}
    with concurrent.futures.ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: keyed(alice, "k", body), range(6)))
    first = replies[0]
    same(replies, [first] * 6)
    others = [keyed(bob, "k", body)["job"], keyed(alice, "K", body)["job"]]
    same(len({first["job"], *others}), 3)
    keyed(alice, "k", body | {"script": "false"}, "409 key_reused")
    keyed(alice, "mended", body | {"options": ["-l", "colour=red"]}, "422 refused")
    keyed(alice, "mended", body)
    sh(f"qdel {first['job']}; crash_and_restart_qmaster; await all_hosts_report")
    same(keyed(client("alice"), "k", body), first)
    keyed(alice, "k", body | {"script": "false"}, "409 key_reused")
    same(alice.get("jobs?search=once")["total"], 3)

with step("hold, release and delete, of jobs and of tasks"):
    job = alice.submit(WAIT, "-t", "1-6", "-l", "arch=none")
    for method, path, counts in (("POST", "/hold", [0, 6, 0]), ("POST", ".2-6:2/release", [3, 3, 0]),
                                 ("POST", ".2/hold", [2, 4, 0]), ("DELETE", ".1-2", [2, 2, 2]),
                                 ("POST", "/release", [4, 0, 2]), ("DELETE", "", [0, 0, 6])):
        holds(alice.expect("200", method, f"jobs/{job}{path}").json["messages"])
        same(pick(alice.job(job)["progress"], "pending held failed"), counts, path)
    for method, path in ("DELETE", "jobs/999"), ("POST", "jobs/999/hold"), ("POST", "jobs/999/rerun"):
        alice.expect("404 not_found", method, path)
    job = alice.submit(WAIT, "-l", "arch=none")
    sh(f"qhold -h o {job}")
    same(sh(f"qstat -why {job} | grep held").strip(), "It is held; an administrator's qrls -h o releases it.")
    alice.expect("409 conflict", "POST", f"jobs/{job}/release")
    root.expect("200", "POST", f"jobs/{job}/release")
    same(alice.job(job)["phase"], "pending")
    sh(f"qdel {job}")
    before = sh("queued_jobs")
    for name in "all", "once", "*", f"{others[1]}.", f"{others[1]}.x", f"{others[1]}.0", f"{others[1]}.7":
        holds(alice.ask("DELETE", f"jobs/{name}").status in (400, 404), name)
    same(sh("queued_jobs"), before)
    job = alice.submit(WAIT)
    alice.await_phase(job, "running")
    instance = sh(f"qstat -u alice | awk '$1 == {job} {{ print $8 }}'").strip()
    holds("@" in instance and job in [row["job"] for row in alice.get(f"jobs?queue={instance}")["jobs"]], instance)
    root.expect("200", "DELETE", f"jobs/{job}")
    alice.await_phase(job, "failed")
    same(alice.job(job)["ends"][0]["state"], "deleted")

with step("-V says that it has little to pass"):
    reply = alice.expect("201", "POST", "jobs", {"script": "#$ -V -h\ntrue"}).json
    holds("-v NAME=VALUE" in reply["messages"][0], reply)
    sh(f"qdel {reply['job']}")

with step("rerun submits the failed tasks alone"):
    job = alice.submit('echo "task $SGE_TASK_ID"; [ -e mended ] || [ $SGE_TASK_ID = 2 ]', "-t", "1-3")
    sh(f"await_gone {job}; touch mended")
    bob.expect("403 forbidden", "POST", f"jobs/{job}/rerun")
    again = alice.expect("201", "POST", f"jobs/{job}/rerun").json["job"]
    alice.await_phase(again, "completed")
    same([row["tasks"] for row in alice.job(again)["ends"]], ["1,3"])
    alice.expect("409 conflict", "POST", f"jobs/{again}/rerun")

with step("each task of an array has its own output"):
    same([output(alice, f"{job}.{task}").body for task in (1, 2)], [b"task 1\n", b"task 2\n"])
    alice.expect("400 bad_request", "GET", f"jobs/{job}/output")
    alice.expect("404 not_found", "GET", f"jobs/{job}.4/output")

TALK = r"printf 'one\n<b>\377\000\n'; echo oops >&2; until [ -e go.$JOB_ID ]; do sleep 0.1; done; seq 100000"
FIRST, REST = b"one\n<b>\xff\0\n", "".join(f"{n}\n" for n in range(1, 100001)).encode()


def reads_as(job, content):
    size = len(content)
    for query, start in ("", 0), ("offset=4", 4), ("tail=3", size - 3), ("tail=9999999", 0), (f"offset={size}", size):
        reply = output(carol, job, query)
        same((reply.headers["X-Offset"], reply.body), (str(start), content[start:]), query)
        same(reply.headers["X-Content-Type-Options"], "nosniff")
    same(output(carol, job, "stream=stderr").body, b"oops\n")
    for stranger in alice, root:
        stranger.expect("403 forbidden", "GET", f"jobs/{job}/output")


for place, options in ("in a home of mode 700", []), ("on one node only", ["-o", "/tmp/out", "-e", "/tmp/err"]):
    with step(f"output {place}, while the job runs and afterwards, for its owner alone"):
        job = carol.submit(TALK, "-h", "-q", "all.q@node2", *options)
        carol.expect("409 not_started", "GET", f"jobs/{job}/output")
        sh(f"qrls {job}")
        until(lambda: carol.ask("GET", f"jobs/{job}/output?stream=stderr").body == b"oops\n")
        reads_as(job, FIRST)
        follower = output(carol, job, "follow=true")
        same(follower.response.read(len(FIRST)), FIRST)
        Path(f"/srv/home/carol/go.{job}").touch()
        same(follower.body, REST)
        carol.await_phase(job, "completed")
        reads_as(job, FIRST + REST)
        same(output(carol, job, "follow=true&tail=7").body, b"100000\n")

with step("output is read with the owner's rights, and its absence is told"):
    for query in "offset=1&tail=1", "offset=-1", "stream=stdin":
        carol.expect("400 bad_request", "GET", f"jobs/{job}/output?{query}")
    sh("on_host node2 sh -c 'rm /tmp/out /tmp/err; echo private >/tmp/err; chmod 600 /tmp/err'")
    carol.expect("404 not_found", "GET", f"jobs/{job}/output")
    holds(carol.ask("GET", f"jobs/{job}/output?stream=stderr").status in (403, 404))

with step("while its host is away, another serves a shared file, and no older namesake on its own disk"):
    shared = carol.submit("echo shared", "-q", "all.q@node2")
    carol.await_phase(shared, "completed")
    sh("kill_on node2 execd; await 'qselect -qs u | grep node2'")
    same(output(carol, shared).body, b"shared\n")
    carol.expect("502 host_unreachable", "GET", f"jobs/{job}/output")
    sh("on_host node1 as_user carol sh -c 'echo namesake >/tmp/out; touch -d yesterday /tmp/out'")
    carol.expect("502 host_unreachable", "GET", f"jobs/{job}/output")

all_tried("control")
all_tried("output")

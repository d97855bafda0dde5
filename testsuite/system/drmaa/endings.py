import os

from support import ALL, ANY, FOREVER, attempt, end_of, session, shell, submit, template, until

session.initialize()
print("-- a job that is terminated")
job = submit("touch up; exec sleep 1000")
until(lambda: os.path.exists("up"))
attempt("resume", lambda: session.control(job, "resume"))
session.control(job, "terminate")
until(lambda: session.jobStatus(job) == "failed")
attempt("terminate again", lambda: session.control(job, "terminate"))
print(end_of(job))
attempt("once reaped", lambda: session.jobStatus(job))

print("-- a job that dies of a signal is done")
job = submit("kill -TERM $$")
session.synchronize([job], FOREVER, False)
print(session.jobStatus(job), end_of(job))

print("-- a job that is deleted while it is held")
job = submit("true", "-h")
attempt("suspend", lambda: session.control(job, "suspend"))
print("its successor:", session.jobStatus(after := submit("true", f"-hold_jid {job}")))
shell(f"qdel {job}")
ended = session.wait(job, FOREVER)
print("aborted:", ended.wasAborted, "start_time:", ended.resourceUsage["start_time"], "its successor", end_of(after))

print("-- a job that cannot start leaves no error state")
for attributes in {"remoteCommand": "/nonesuch"}, {"workingDirectory": "/nonesuch"}, {"args": ["-c", "exit 100"]}:
    print(end_of(submit("true", **attributes)))
print("left:", repr(shell("qstat")))

print("-- a quick job is never lost")
states = set()
for status in range(20):
    job = submit(f"exit {status}")
    until(lambda: states.add(state := session.jobStatus(job)) or state == "done")
print(sorted(states - {"queued_active", "running"}), [session.wait(ANY, 0).exitStatus for _ in range(20)])

print("-- the whole session, and no other job")
own, other = session.runBulkJobs(template("true", "-h"), 1, 5, 2), shell("qsub -terse -h -b y true").strip()
session.control(own[1], "release")
print(end_of(own[1]))
session.control(ALL, "terminate")
print([end_of(task) for task in (own[0], own[2])], "the other:", session.jobStatus(other))
attempt("wait for the other", lambda: session.wait(other, 0))
attempt("synchronize with it", lambda: session.synchronize([other], 0))
attempt("terminate bob's", lambda: session.control("1", "terminate"))

print("-- a child has no session, and may open its own", flush=True)
if os.fork() == 0:
    attempt("inherited", lambda: submit("true"))
    session.initialize()
    print(end_of(submit("exit 3")), flush=True)
    os._exit(0)
os.wait()
print(end_of(submit("exit 4")))
session.exit()

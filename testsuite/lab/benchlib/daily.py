"""What users do with one job beside a large backlog, and what ended jobs cost."""

import os
import signal
from pathlib import Path

from . import gridengine
from .process import as_user, await_exit, await_true, check, resident_bytes, run
from .strain import OURS, put_longest_turn, record_turns
from .workloads import WORKLOADS, Row, typical

HOME = Path("/srv/home/alice")
ENDED_JOBS = 50000


def one_job(start, sizes):
    system = start(slots=1)
    record_turns(system)
    with as_user("alice"):
        failed = run("qsub", "-terse", "-N", "broken", "-b", "y", "false").output.strip()
        run("qwait", failed, statuses=(1,))
        running = [run("qsub", "-terse", "-N", "busy", "-l", "h_rt=9:00:00", "-b", "y", "sleep", "30000").output.strip()
                   for _ in range(2)][0]
        await_true(lambda left: system.running(left) == 2, 60)
        jobs = system.fill(sizes.jobs, 3600)
        check("jobs submitted", len(jobs), sizes.jobs)
        waiting = jobs[len(jobs) // 2]
        put_longest_turn(f"submitting {sizes.jobs} jobs")
        for label, argv, status in (
                ("qstat -j", ["qstat", "-j", waiting], 0),
                ("qstat -why", ["qstat", "-why", waiting], 0),
                ("qstat -o ... -j", ["qstat", "-o", "job,state,reason,stdout", "-j", waiting], 0),
                ("qstat -s f -j", ["qstat", "-s", "f", "-j", failed], 0),
                ("qacct -brief", ["qacct", "-j", failed, "-brief"], 0),
                ("qacct -eff, running", ["qacct", "-j", running, "-eff"], 0),
                ("qwait, by number", ["qwait", failed], 1),
                ("qwait, by name", ["qwait", "broken"], 1),
                ("qresub -failed", ["qresub", "-failed", failed], 0),
                ("qdel -s", ["qdel", "-s", "Eqw", waiting], 1),
                ("qlog, running", ["qlog", running], 0),
                ("qlog, ended", ["qlog", failed], 0),
                ("qrsh -attach", ["qrsh", "-nostdin", "-attach", running, "true"], 0),
                ("qstat -start", ["qstat", "-start", waiting], 0)):
            with Row(label, "s") as row:
                row.put(typical(lambda argv=argv, status=status: run(*argv, statuses=(status,)).seconds))
    put_longest_turn("these commands")


def resident_after_restart(system):
    master = system.master_pid()
    os.kill(master, signal.SIGTERM)
    check("qmaster stopped", await_exit(master, 60), True)
    system.start_master(60)
    run("qstat", "-g", "c")
    return resident_bytes(system.master_pid())


def submit_distinct(numbers):
    """As a workflow tool does: each has a name, a script and a variable of its own."""
    for number in numbers:
        script = HOME / f"task{number % 2}.sh"
        script.write_text(f"process sample{number}\n")
        run("qsub", "-h", "-N", f"align_sample{number}", "-v", f"SAMPLE={number}", script)


def ended(start, sizes):
    system = start(slots=1)
    count = min(ENDED_JOBS, 10 * sizes.jobs)
    for half in range(2):
        if os.fork() == 0:
            with as_user("alice"):
                submit_distinct(range(half, count, 2))
            os._exit(0)
    check("submitters that failed", [os.wait()[1], os.wait()[1]], [0, 0])
    with as_user("alice"):
        system.delete_all(600)
        with Row(f"qstat -s f, {count} jobs", "s") as row:
            check("jobs listed", len(run("qstat", "-s", "f").output.splitlines()) - 1, count)
            row.put(typical(lambda: run("qstat", "-s", "f").seconds))
    kept = resident_after_restart(system)
    gridengine.edit("-sconf", "-Mconf", "global", {"finished_jobs_max": 0})
    await_true(lambda left: not run("qstat", "-s", "f", "-u", "*", limit=left).output, 120)
    Row("master RSS an ended job", "B").put((kept - resident_after_restart(system)) / count)


WORKLOADS.update({"one-job": (one_job, OURS, [()]), "ended": (ended, OURS, [()])})

"""The workloads that flatter this project least."""

import contextlib
import json
import os
import signal
import statistics
import time
from pathlib import Path

from . import gridengine
from .process import as_user, await_exit, await_true, check, now, own_cpu_seconds, repeat, run
from .workloads import WORKLOADS, Row, await_success, block_both_slots

OURS = ("ours",)
TURNS = Path("/srv/lab/turns")


@contextlib.contextmanager
def in_background(action):
    """Repeats action() in another process for as long as the block lasts."""
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            while True:
                action()
        finally:
            os._exit(1)
    try:
        yield
        check("the background loop has ended", await_exit(pid, 0), False)
    finally:
        os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def contended(start, sizes):
    system = start(slots=1)
    block_both_slots(system)
    run("qconf", "-au", "carol", "hurried")
    gridengine.edit("-sq all.q", "-Aq", "fast.q", {"qname": "fast.q", "user_lists": "hurried"})

    def turnaround():
        with as_user("carol"):
            command = system.waiting_commands["qsub -sync y"]
            return statistics.median(repeat(lambda: run(*command).seconds, 100000, 2 * sizes.seconds)[1])

    idle = turnaround()
    with as_user("alice"):
        check("jobs submitted", len(system.fill(sizes.jobs, 3600)), sizes.jobs)
    with in_background(lambda: run("sh", "-c", "qstat -u '*' >/dev/null", limit=600)):
        busy = turnaround()
    Row("turnaround, idle", "s").put(idle)
    Row(f"with {sizes.jobs} jobs and qstat looping", "s").put(busy, f"{busy / idle:.1f} times the idle value")


def add_users(count):
    users = [f"user{number}" for number in range(count)]
    with open("/etc/passwd", "a") as file:
        file.writelines(f"{user}:x:{50000 + number}:100::/tmp:/bin/sh\n" for number, user in enumerate(users))
    return users


def add_share_tree():
    gridengine.edit("-ssconf", "-Msconf", "scheduler", {"weight_tickets_share": 10000})
    gridengine.load("-Astree", "sharetree", "id=0\nname=Root\ntype=0\nshares=1\nchildnodes=1\n"
                    "id=1\nname=default\ntype=0\nshares=10\nchildnodes=NONE\n")


def add_crowd(users, hosts):
    """A share tree, simulated hosts in two groups, three quota rules, and reservations."""
    run("qmod", "-d", "all.q")
    gridengine.edit("-sconf", "-Mconf", "global", {"qmaster_params": "SIMULATE_EXECDS=true"})
    gridengine.edit("-ssconf", "-Msconf", "scheduler", {"max_reservation": 32})
    gridengine.edit("-sc", "-Mc", "complexes", {"h_vmem": "h_vmem MEMORY <= YES YES 0 0"})
    gridengine.add_parallel_environment("onehost", "$pe_slots", "FALSE")
    add_share_tree()
    for name, members in ("odd", hosts[::2]), ("even", hosts[1::2]), ("sim", ["@odd", "@even"]):
        gridengine.load("-Ahgrp", name, f"group_name @{name}\nhostlist {' '.join(members)}\n")
    gridengine.edit("-sq all.q", "-Aq", "sim.q", {
        "qname": "sim.q", "hostlist": "@sim", "pe_list": "onehost", "initial_state": "disabled"})
    run("qconf", "-mattr", "exechost", "complex_values", "h_vmem=64G", *hosts, limit=600)
    share = 16 * len(hosts) // len(users)
    rules = (f"users {{*}} hosts @odd to slots={share}", f"users {{*}} hosts @even to slots={2 * share}",
             "users {*} hosts {@sim} to h_vmem=32G")
    gridengine.load("-Arqs", "quotas", "".join(
        f"{{\nname set{number}\ndescription NONE\nenabled TRUE\nlimit {rule}\n}}\n"
        for number, rule in enumerate(rules)))


def prepare_turns():
    """Returns the variables that put a qmaster under turns.c."""
    run("cc", "-shared", "-fPIC", "-o", f"{TURNS}.so", Path(__file__).with_name("turns.c"))
    run("install", "-m", "666", "/dev/null", TURNS)
    return f"LD_PRELOAD={TURNS}.so", f"TURNS_FILE={TURNS}"


def take_turns():
    """Those since the last call: the seconds that each took, and those of them that qmaster computed."""
    turns = [tuple(map(float, line.split())) for line in TURNS.read_text().splitlines()]
    TURNS.write_text("")
    return turns


def record_turns(system):
    """Restarts qmaster under turns.c."""
    master = system.master_pid()
    os.kill(master, signal.SIGTERM)
    check("qmaster stopped", await_exit(master, 60), True)
    run("env", *prepare_turns(), "sge_qmaster")


def put_longest_turn(during):
    seconds, computing = max(take_turns(), default=(0.001, 0.001))
    Row(f"longest turn: {during}", "s").put_at_most(seconds, 0.05, f"{1000 * computing:.0f} ms of it computing")


def time_causes(system, jobs, state=""):
    take_turns()
    with Row(f"{jobs} jobs: qstat -why -g c{state}", "s") as row:
        began, computed = now(), own_cpu_seconds(system.master_pid())
        answer = json.loads(run("qstat", "-why", "-g", "c", "-fmt", "json", limit=600).output)
        row.put(now() - began, f"{1000 * (own_cpu_seconds(system.master_pid()) - computed):.0f} ms of CPU for "
                f"{answer['waiting_tasks']} jobs and {len(answer['causes'])} causes")
    put_longest_turn(f"qstat -why -g c{state}")


def crowd(start, sizes, jobs, user_count, host_count, with_turns=False):
    system = start(slots=16)
    report_turns = put_longest_turn if with_turns else lambda during: None
    if with_turns:
        record_turns(system)
    users, hosts = add_users(user_count), [f"sim{n + 1}" for n in range(host_count)]
    add_crowd(users, hosts)
    for half, mine in enumerate((users[::2], users[1::2])):
        if os.fork() == 0:
            for place, user in enumerate(mine):
                with as_user(user):
                    for number in range(2 * place + half, jobs, user_count):
                        os.environ["PADDING"] = f"{number:08}" * 512
                        wide = ["-R", "y", "-pe", "onehost", "4"] if number % 19 == 0 else []
                        system.submit("/bin/sleep", "50000", options=[
                            "-V", "-l", f"h_vmem={1024 + number % 2048}M,h_rt={60000 + number}", *wide])
            os._exit(0)
    check("submitters that failed", [os.wait()[1], os.wait()[1]], [0, 0])
    report_turns("submitting")

    slots, answers = 16 * host_count * 9 // 10, []

    def is_filled(left):
        began = now()
        used = system.slots("sim.q", left)["used"]
        answers.append(now() - began)
        return used >= slots

    def keep_asking():
        end = now() + sizes.seconds
        while now() < end:
            is_filled(600)

    with Row(f"{jobs} jobs: fill 90% of {host_count} hosts", "s") as row:
        began = now()
        run("qmod", "-e", "sim.q", limit=600)
        while not is_filled(600):
            check("it is still worth waiting", now() - began < 600, True)
        row.put(now() - began)
        keep_asking()  # reservations are made once the hosts are full
        Row(f"{jobs} jobs: slowest qstat -g c meanwhile", "s").put(max(answers), f"of {len(answers)}")
        report_turns("dispatching")
    if with_turns:
        run("qconf", "-mattr", "exechost", "complex_values", "h_vmem=65G", hosts[0])
        keep_asking()
        report_turns("after a qconf")
        time_causes(system, jobs)
        run("qmod", "-d", "sim.q@@odd")
        run("qconf", "-mattr", "queue", "slots", "32", "sim.q")
        keep_asking()
        time_causes(system, jobs, " with idle slots")


def budgets(start, sizes):
    """The same fill, in turn without budgets and with one for each user."""
    system = start(slots=16)
    users, hosts = add_users(1000), [f"sim{n + 1}" for n in range(1000)]
    add_crowd(users, hosts)
    run("qconf", "-drqs", "set0,set1,set2")
    folder = Path("/srv/lab/budgets")
    folder.mkdir()
    for user in users:
        (folder / user).write_text(f"name {user}\nusers {user}\namount 100000\nperiod month\n")
    (Path(os.environ["SGE_ROOT"]) / "default/common/rates").write_text(
        "slots 0.02\nslots 0.03 hosts=@odd\nmemory 0.003\n")
    costs = {False: [], True: []}
    for has_budgets in (False, True) * 10:
        if has_budgets:
            run("qconf", "-Abudget", folder, limit=600)
            await_true(lambda left: "null" not in run("qquota", "-budget", "-fmt", "json").output.replace(
                '"problem": null', ""), 600)
        for user in users:
            with as_user(user):
                system.submit("/bin/sleep", "50000", options=["-l", "h_vmem=1G,h_rt=60000"], tasks=17)
        computed = own_cpu_seconds(system.master_pid())
        run("qmod", "-e", "sim.q", limit=600)
        time.sleep(1)  # asking would cost qmaster a part of what is measured
        await_true(lambda left: system.slots("sim.q", left)["used"] >= 16 * len(hosts), 600)
        costs[has_budgets].append(own_cpu_seconds(system.master_pid()) - computed)
        run("qmod", "-d", "sim.q", limit=600)
        run("qdel", "-u", "*", limit=600)
        await_true(lambda left: system.slots("sim.q", left)["used"] == 0, 600)
        if has_budgets:
            run("qconf", "-f", "-Dbudget", folder, limit=600)
    plain, capped = (statistics.median(costs[has_budgets]) for has_budgets in (False, True))
    Row("fill 1000 hosts: qmaster's CPU", "s").put(plain)
    Row("the same under 1000 budgets", "s").put(capped, f"{100 * (capped / plain - 1):+.1f}%")


def chain(start, sizes):
    system = start(slots=16)
    count = sizes.jobs // 2
    with as_user("alice"), Row(f"{count} jobs, each after the last", "/s") as row:
        first = last = system.submit("/bin/true", held=True)
        for _ in range(count - 1):
            last = system.submit("/bin/true", options=["-hold_jid", last])
        began = now()
        run("qrls", first)
        row.put(count / await_true(lambda left: not system.listing(left)[1], 600, began))
        await_success(system, None, count)


def reconnect(start, sizes):
    def known(left):
        return len(run("qhost", limit=left).output.split("lx-")) - 1 == 100 and "u" not in [
            line.split()[-1] for line in run("qstat", "-f", limit=left).output.splitlines()]

    await_true(known, 120)
    master = gridengine.pid_in("qmaster/qmaster.pid")
    os.kill(master, signal.SIGKILL)
    await_exit(master, 60)
    time.sleep(sizes.seconds)  # by then the hosts call at their slowest pace
    with Row("100 execds back after a restart", "s") as row:
        began = now()
        run("sge_qmaster")
        row.put(await_true(known, 120, began))


WORKLOADS.update({
    "contended": (contended, OURS, [()]),
    "mixed": (crowd, ("ours", "sge"), [(3000, 100, 100)]),
    "crowd": (crowd, OURS, [(100000, 1000, 1000, True)]),
    "budgets": (budgets, OURS, [()]),
    "chain": (chain, OURS, [()]),
    "reconnect": (reconnect, OURS, [()]),
})

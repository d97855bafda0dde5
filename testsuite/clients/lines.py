"""The command lines of programs that have no package, and the fields that they read. Takes a program's name."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree


def call(line, script=None):
    """Its status and its output, with standard error merged in as most of these programs have it."""
    done = subprocess.run(line, shell=True, input=script, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.returncode, done.stdout


def must(line, script=None):
    status, output = call(line, script)
    assert status == 0, f"{line}: {output}"
    return output


def until(condition):
    while not (result := condition()):
        time.sleep(0.1)
    return result


def await_gone(job):
    until(lambda: call(f"qstat -j {job}")[0])


def nextflow():
    def submit(name, directives, body):
        os.mkdir(name)
        lines = [f"-N nf-{name.replace(' ', '_')}", f'-o "{os.getcwd()}/{name}/.command.log"', "-j y", "-terse",
                 "-notify", "-q all.q", "-l h_rt=01:00:00", "-l h_rss=100M,mem_free=100M", *directives]
        Path(name, ".command.run").write_text("#!/bin/bash\n" + "".join(f"#$ {line}\n" for line in lines) + body)
        return must(f"cd '{name}' && qsub -terse .command.run").splitlines()[-1]

    def states():
        rows = [row.split() for row in must("qstat -q all.q").splitlines()[2:]]
        assert all(len(row) >= 6 for row in rows)
        return sorted((row[0], row[4]) for row in rows)

    job = submit("two words", ["-pe smp 2"], "echo $NSLOTS slots")
    await_gone(job)
    print(job, Path("two words/.command.log").read_text(), end="")
    job = submit("array", ["-t 1-2"], "trap '' USR1; trap 'touch ~/warned.$SGE_TASK_ID; exit 1' USR2\n"
                 "touch ~/up.$SGE_TASK_ID; while :; do sleep 0.1; done")
    until(lambda: os.path.exists("up.1") and os.path.exists("up.2"))
    fusion = must("qsub -", "#!/bin/bash\n#$ -terse\n#$ -h\ntrue\n").strip()
    print(job, fusion, until(lambda: all(state != "t" for _, state in states()) and states()))
    must(f"qdel 2.1 2.2 {fusion}")
    until(lambda: os.path.exists("warned.1") and os.path.exists("warned.2") and not states())
    print("both tasks were warned with USR2")
    print(call("qsub -terse -h -l slots=2 -b y true")[1], end="")


def ondemand():
    def find(root, *names):
        return {name: [element.text for element in root.iter(name)] for name in names}

    start = "209001021530.05"
    script = "#!/bin/bash\ntouch up; sleep 1000\n"
    options = f"-r yes -v A=1,B=two -V -wd {os.getcwd()} -M alice@master -m n -e err -o out -q all.q -p -5 -P lab"
    print(must(f"qsub -h {options} -N portal -l h_rt=01:30:00 -pe smp 2", script), end="")
    print(must(f"qsub -cwd -N later -a {start} -t 1-9:2", script), end="")
    must("qhold 2")
    must("qrls 1")
    until(lambda: os.path.exists("up") and " r " in must("qstat"))
    for job in ElementTree.fromstring(must("qstat -r -xml -u '*'")).iter("job_list"):
        fields = "JB_job_number JB_name JB_owner JB_project state slots tasks hard_req_queue".split()
        print(*(f"{name}={job.findtext(name)}" for name in fields))
        time.strptime(job.findtext("JAT_start_time") or job.findtext("JB_submission_time"), "%Y-%m-%dT%H:%M:%S")
        print("  h_rt:", *(request.text for request in job.iter("hard_request") if request.get("name") == "h_rt"))
    for job in 1, 2:
        root = ElementTree.fromstring(must(f"qstat -r -xml -j {job}")).find("djob_info")
        print(find(root, "JB_job_name", "JAT_task_number", "CE_name", "CE_stringval", "QR_name", "PN_path"))
        print("  running:", root.find(".//JB_ja_tasks") is not None,
              "submitted:", root.findtext(".//JB_submission_time").isdigit())
        for name in "task_id_range", "JB_pe_range":
            print(f"  {name}:", [find(part, "RN_min", "RN_max", "RN_step") for part in root.iter(name)])
    must("qdel 1")
    must("qdel 2")
    print("an unknown job:", "unknown_jobs" in must("qstat -r -xml -j 99"))


def kaldi():
    def submit(options, body):
        Path("job.sh").write_text("#!/bin/bash\n" + body)
        return call(f"qsub -v PATH -cwd -S /bin/bash -j y -l arch=*64* -o log {options} job.sh")

    status, said = submit("-l mem_free=10M,ram_free=10M -pe smp 2 -tc 2 -t 2:4", "touch done.$SGE_TASK_ID")
    job = re.search(r"Your job\S* (\d+)[. ].+ has been submitted", said)[1]
    await_gone(job)
    print(status, said, *sorted(map(str, Path().glob("done.*"))), "vanished:", call(f"qstat -j {job}")[0])
    print("-sync:", submit("-sync y -l gpu=1 -q '*.q'", "exit 0")[0], submit("-sync y", "exit 1")[0])
    job = submit("", "sleep 1000")[1].split()[2]
    print("alive:", call(f"qstat -j {job}")[0], "qdel:", call(f"qdel {job}")[0])
    print("a refusal reads as an outage:", bool(re.search("qmaster|gdi request", submit("-l colour=red", "true")[1])))
    Path("stop").touch()
    until(lambda: os.path.exists("stopped"))
    print("an outage does:", bool(re.search("qmaster|gdi request", submit("", "true")[1])))


def cromwell():
    def submit(name, body):
        os.mkdir(name)
        Path(name, "script").write_text(body)
        place = os.path.abspath(name)
        said = must(f"qsub -terse -V -b y -N cromwell_{name} -wd {place} -o {place}/stdout -e {place}/stderr "
                    f"-pe smp 1 -l mem_free=0.25g -q all.q -P lab /usr/bin/env bash {place}/script")
        return re.fullmatch(r"(\d+)\n", said)[1]

    job = submit("quick", "echo $NSLOTS; echo oops >&2; (exit 3); echo $? >rc")
    await_gone(job)
    print(job, [Path("quick", name).read_text() for name in ("stdout", "stderr", "rc")])
    job = submit("endless", "sleep 1000")
    print(job, "alive:", call(f"qstat -j {job}")[0], "qdel:", call(f"qdel {job}")[0])
    await_gone(job)


def xdmod():
    def records():
        path = Path(os.environ["SGE_ROOT"], "default/common/accounting")
        lines = path.read_text().splitlines() if path.exists() else []
        return [line.split(":") for line in lines if not line.startswith("#")]

    call("qsub -sync y -N counted -A grant -P lab -pe smp 2 -l gpu=1,h_rt=1:30:00,h=node1 -b y 'sleep 1; exit 3'")
    (record,) = until(records)
    print(len(record), *record[:8], *record[11:13], *record[31:36])
    print("times:", int(record[8]) <= int(record[9]) < int(record[10]), "wall clock:", float(record[13]) >= 1)
    print("numbers:", all(float(record[index]) >= 0 for index in (*range(13, 31), 36, 37, 38, 40, 42, 43, 44)))
    print(sorted(re.search(r"-l (\S+)", record[39])[1].split(",")), re.search(r"-pe \S+ \d+", record[39])[0])


globals()[sys.argv[1]]()

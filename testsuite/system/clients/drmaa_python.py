import time
from pathlib import Path

import drmaa

with drmaa.Session() as session:
    print(*session.drmsInfo.split()[:3], session.version, session.contact.split("=")[0])
    print("loaded:", *{line.split()[-1] for line in open("/proc/self/maps") if "libdrmaa" in line})

    job = session.createJobTemplate()
    job.remoteCommand, job.jobName, job.joinFiles, job.blockEmail = "/bin/sh", "adder", True, True
    job.args = ["-c", 'echo $((LEFT + 2)) "$0"; exit $STATUS', "größer"]
    job.jobEnvironment, job.email = {"LEFT": "40", "STATUS": "0"}, ["alice@master"]
    print(job.jobName, job.joinFiles, job.blockEmail, job.args, job.jobEnvironment, job.email, sep=" | ")
    ended = session.wait(session.runJob(job), session.TIMEOUT_WAIT_FOREVER)
    print(ended.jobId, ended.hasExited, ended.exitStatus, Path("adder.o1").read_text(), end="")
    print("it used memory:", float(ended.resourceUsage["ru_maxrss"]) > 0)

    job.jobEnvironment = {"STATUS": "9"}
    tasks = session.runBulkJobs(job, 1, 3, 1)
    session.synchronize(tasks, session.TIMEOUT_WAIT_FOREVER)
    print([(task, session.jobStatus(task), session.wait(task, session.TIMEOUT_NO_WAIT).exitStatus) for task in tasks])

    job.args, job.jobSubmissionState = ["-c", "touch up; exec sleep 1000"], drmaa.JobSubmissionState.HOLD_STATE
    sleeper = session.runJob(job)
    print(session.jobStatus(sleeper))
    try:
        session.wait(sleeper, session.TIMEOUT_NO_WAIT)
    except drmaa.ExitTimeoutException:
        print("it has not ended")
    session.control(sleeper, drmaa.JobControlAction.RELEASE)
    while not Path("up").exists():
        time.sleep(0.05)
    for action in "suspend", "resume":
        session.control(sleeper, action)
        print(session.jobStatus(sleeper))
    session.control(sleeper, drmaa.JobControlAction.TERMINATE)
    ended = session.wait(sleeper, session.TIMEOUT_WAIT_FOREVER)
    print(ended.hasExited, ended.hasSignal, ended.terminatedSignal, ended.hasCoreDump)
    session.deleteJobTemplate(job)

"""What the DRMAA cases share."""

import subprocess
import time

import drmaa

session = drmaa.Session()
FOREVER, ANY, ALL = session.TIMEOUT_WAIT_FOREVER, session.JOB_IDS_SESSION_ANY, session.JOB_IDS_SESSION_ALL


def template(script, native="", **attributes):
    job = session.createJobTemplate()
    job.remoteCommand, job.args, job.nativeSpecification = "/bin/sh", ["-c", script], "-o /dev/null -j y " + native
    for name, value in attributes.items():
        setattr(job, name, value)
    return job


def submit(*arguments, **attributes):
    return session.runJob(template(*arguments, **attributes))


def end_of(job):
    ended = session.wait(job, FOREVER)
    if ended.hasExited:
        return f"exited with {ended.exitStatus}"
    return "aborted" if ended.wasAborted else f"killed by {ended.terminatedSignal}"


def attempt(label, call):
    try:
        print(f"{label}: {call()}")
    except Exception as error:  # drmaa-python has no class for code 24
        print(f"{label}: {error}")


def until(condition):
    while not condition():
        time.sleep(0.05)


def shell(command):
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout

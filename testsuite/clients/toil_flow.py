import os
import sys
import time

from toil.common import Toil
from toil.job import Job
from toil.leader import FailedJobsException


def square(number):
    return number * number, os.environ["NSLOTS"]


def tree(job):
    return [job.addChildFn(square, number, cores=cores).rv() for number, cores in ((3, 1), (4, 2))]


def broken(job):
    os._exit(3)


def endless(job):
    time.sleep(1000)


if __name__ == "__main__":
    name = sys.argv.pop(1)
    try:
        with Toil(Job.Runner.getDefaultArgumentParser().parse_args()) as toil:
            print(f"{name}:", toil.start(Job.wrapJobFn(globals()[name])))
    except FailedJobsException:
        print(f"{name}: failed")

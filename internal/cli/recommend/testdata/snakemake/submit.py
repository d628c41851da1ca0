"""A stand-in for a batch system: runs one job, and kills it if its processes hold more than was reserved."""
import os
import signal
import subprocess
import sys
import time

sample, megabytes, minutes, account, script = sys.argv[1:]
job = subprocess.Popen(["sh", script], start_new_session=True)


def held(pid):
    try:
        with open(f"/proc/{pid}/statm") as statm:
            total = int(statm.read().split()[1]) * os.sysconf("SC_PAGESIZE")
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/children") as children:
                total += sum(map(held, children.read().split()))
        return total
    except OSError:
        return 0


peak = 0
while job.poll() is None:
    peak = max(peak, held(job.pid))
    if peak > int(megabytes) * 1e6:
        os.killpg(job.pid, signal.SIGKILL)
        job.wait()
    time.sleep(0.05)
with open("jobs.log", "a") as log:
    print(sample, megabytes, minutes, account, job.returncode, peak // 10**6, file=log)
sys.exit(job.returncode != 0)

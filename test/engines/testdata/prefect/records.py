import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from prefect import flow


@flow
def sort(part: int, records: int):
    subprocess.run(["sh", "pipeline/sort.sh", str(part), str(records)], cwd="/data", check=True)


@flow
def merge():
    subprocess.run("cat *.sorted | md5sum | cut -c-32 > digest", shell=True, cwd="/data", check=True)


def run(name, **parameters):
    from prefect.deployments import run_deployment

    ended = run_deployment(f"{name}/nightly", parameters=parameters, poll_interval=1)
    assert ended.state.is_completed(), ended.state


if __name__ == "__main__":
    for name in "sort", "merge":
        flow.from_source("/data/pipeline", f"records.py:{name}").deploy("nightly", work_pool_name="cluster", print_next_steps=False)
    with ThreadPoolExecutor(2) as two_at_once:
        list(two_at_once.map(lambda part: run("sort", part=part, records=int(os.environ["RECORDS"])), range(8)))
    run("merge")

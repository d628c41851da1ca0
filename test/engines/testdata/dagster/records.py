import subprocess

from dagster import Config, DynamicOut, DynamicOutput, job, op
from dagster_k8s import k8s_job_executor

SIZE = {"dagster-k8s/config": {"container_config": {"resources": {"requests": {"cpu": "4", "memory": "2Gi"}, "limits": {"memory": "2Gi"}}}}}


class Input(Config):
    records: int


@op(out=DynamicOut())
def split():
    for part in range(8):
        yield DynamicOutput(part, mapping_key=f"part{part}")


@op(tags=SIZE)
def sort(config: Input, part):
    subprocess.run(["sh", "pipeline/sort.sh", str(part), str(config.records)], cwd="/data", check=True)


@op(tags=SIZE)
def merge(parts):
    subprocess.run("cat *.sorted | md5sum | cut -c-32 > digest", shell=True, cwd="/data", check=True)


@job(executor_def=k8s_job_executor)
def records():
    merge(split().map(sort).collect())

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk import dag, task
from kubernetes.client import models

MERGE = "cat *.sorted | md5sum | cut -c-32 > digest"


@dag(max_active_tasks=2)
def on_workers():
    @task.bash(cwd="/data")
    def sort(part, params):
        return f"sh pipeline/sort.sh {part} {params['records']}"

    @task.bash(cwd="/data")
    def merge():
        return MERGE

    sort.expand(part=list(range(8))) >> merge()


@dag(max_active_tasks=2)
def in_pods():
    pod = {
        "image": "busybox",
        "image_pull_policy": "IfNotPresent",
        "cmds": ["sh", "-c"],
        "volumes": [models.V1Volume(name="data", persistent_volume_claim={"claimName": "data"})],
        "volume_mounts": [models.V1VolumeMount(name="data", mount_path="/data")],
        "container_resources": models.V1ResourceRequirements(requests={"cpu": "4", "memory": "2Gi"}, limits={"memory": "2Gi"}),
    }
    parts = [[f"cd /data; sh pipeline/sort.sh {part} {{{{ params.records }}}}"] for part in range(8)]
    sort = KubernetesPodOperator.partial(task_id="sort", **pod).expand(arguments=parts)
    sort >> KubernetesPodOperator(task_id="merge", arguments=[f"cd /data; {MERGE}"], **pod)


on_workers()
in_pods()

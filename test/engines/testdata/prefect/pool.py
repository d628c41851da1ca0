"""Prints Prefect's own template for a Job, with the volume, the sizes and the server's address."""

import json
import os

from prefect_kubernetes.worker import KubernetesWorker

template = KubernetesWorker.get_default_base_job_template()
defaults = {
    "image": "prefect:dev",
    "namespace": os.environ["NAMESPACE"],
    "env": {"PREFECT_API_URL": f"http://{os.environ['DRIVER_IP']}:8080/api"},
}
for name, value in defaults.items():
    template["variables"]["properties"][name]["default"] = value
pod = template["job_configuration"]["job_manifest"]["spec"]["template"]["spec"]
pod["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
pod["containers"][0]["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
pod["containers"][0]["resources"] = {"requests": {"cpu": "4", "memory": "2Gi"}, "limits": {"memory": "2Gi"}}
print(json.dumps(template))

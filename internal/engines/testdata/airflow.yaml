# Synthetic, in the shape that Airflow's KubernetesPodOperator gives a mapped task that pushes an XCom.
apiVersion: v1
kind: Pod
metadata:
  name: sales-load-k3j9x0ab
  labels: {dag_id: sales, task_id: load, run_id: nightly-42, try_number: "1", map_index: "7", kubernetes_pod_operator: "True"}
spec:
  restartPolicy: Never
  volumes: [{name: xcom, emptyDir: {}}]
  containers:
  - name: base
    image: tools:1
    command: [python, load.py]
    resources: {requests: {memory: 2Gi}, limits: {memory: 4Gi}}
    volumeMounts: [{name: xcom, mountPath: /airflow/xcom}]
  - name: airflow-xcom-sidecar
    image: alpine:3
    command: [sh, -c, 'trap "exit 0" INT; while true; do sleep 1; done;']
    resources: {requests: {memory: 10Mi, cpu: 1m}}
    volumeMounts: [{name: xcom, mountPath: /airflow/xcom}]

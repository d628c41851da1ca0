export PREFECT_HOME=/data/prefect PREFECT_API_URL=http://127.0.0.1:8080/api PREFECT_WORKER_QUERY_SECONDS=1
export PREFECT_SERVER_ANALYTICS_ENABLED=false PREFECT_SERVER_UI_ENABLED=false DO_NOT_TRACK=1
# The worker may not read the cluster's ID, or watch other namespaces.
export PREFECT_KUBERNETES_CLUSTER_UID=local PREFECT_INTEGRATIONS_KUBERNETES_OBSERVER_NAMESPACES=$NAMESPACE
prefect server start --host 0.0.0.0 --port 8080 &
test -e pool.json || python pool.py >pool.json
until wget -qO- $PREFECT_API_URL/health 2>/dev/null; do sleep 1; done
prefect work-pool create cluster --type kubernetes --base-job-template pool.json --overwrite
prefect worker start --pool cluster &
python records.py

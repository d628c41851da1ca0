#!/usr/bin/env bash
# Runs examples/argo under Argo Workflows, without snug and with it. Start it with: make demo-argo
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

namespace=${SNUG_DEMO_NAMESPACE:-snug-demo-argo}
cd "$root"
[[ -x bin/snug && -e bin/kubeconfig ]] || die "the demo needs bin/snug and a cluster with snug and Argo in it. Run: make demo-argo"

kubectl() { local_kubectl --namespace "$namespace" "$@"; }
heading() { printf '\n== %s\n' "$*"; }

# run_once TITLE LINES RETRIES prints a row of the table.
run_once() {
	local workflow phase digest
	workflow=$(kubectl patch --local --filename examples/argo/run.yaml --type merge --output yaml \
		--patch "spec: {arguments: {parameters: [{name: lines, value: '$2'}, {name: retries, value: '$3'}]}}" |
		kubectl create --filename - --output name)
	kubectl wait "$workflow" --for condition=Completed --timeout 10m >/dev/null
	read -r phase digest <<<"$(kubectl get "$workflow" --output 'jsonpath={.status.phase} {.status.outputs.parameters[0].value}')"
	[[ $phase == Succeeded ]] || die "$workflow ended as $phase. See: kubectl describe -n $namespace $workflow"
	kubectl get pods --selector "workflows.argoproj.io/workflow=${workflow#*/}" \
		--output 'jsonpath={.items[*].spec.containers[*].resources.requests.memory}' | tr ' ' '\n' | numfmt --from auto |
		awk -v title="$1" -v digest="$digest" '{ bytes += $1 } END { printf "%-38s%7dMi  %s\n", title, bytes / 2^20, digest }'
}

local_kubectl delete namespace "$namespace" --ignore-not-found >/dev/null
kubectl create namespace "$namespace" >/dev/null
kubectl apply --filename examples/argo/pipeline.yaml >/dev/null

echo "The pipeline in examples/argo has nothing of snug in it. Each of its eleven pods declares 512Mi of memory."
[[ $(<"$cluster_dir/node") != local ]] || echo "Argo, the control plane and the programs are real. The node is a stand-in for the kubelet."

heading "Without snug"
printf '%-38s%9s  %s\n' RUN RESERVED "DIGEST OF THE OUTPUT"
run_once "usual input" 100000 2
run_once "ten times the input, retries off" 1000000 0

heading "With one label on the namespace, and examples/argo/ruleset.yaml"
kubectl label namespace "$namespace" snug.dev/webhook=enabled >/dev/null
kubectl apply --filename examples/argo/ruleset.yaml >/dev/null
kubectl wait estimationrulesets.snug.dev/pipelines --for 'jsonpath={.status.observedGeneration}' >/dev/null
for run in first second third; do run_once "usual input, $run run" 100000 2; done
run_once "ten times the input, retries off" 1000000 0

heading "What snug learned"
KUBECONFIG=$root/bin/kubeconfig bin/snug explain --namespace "$namespace" records

cat <<END

== To look around
  export KUBECONFIG=$(printf %q "$root/bin/kubeconfig") PATH=$(printf %q "$root/bin"):\$PATH
  kubectl create -n $namespace -f examples/argo/run.yaml
  kubectl get -n $namespace workflows.argoproj.io,pods
  snug report -n $namespace

== To stop
  make cluster-down
END

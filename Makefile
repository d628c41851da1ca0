# Settings for the command line, as in `make deploy IMAGE=registry.example.com/snug:dev`.
# They are assigned here so that a variable in the environment cannot aim a target at another cluster.
IMAGE =
CONTEXT =
WEBHOOK = $(if $(filter e2e scan-test engines demo-argo,$(MAKECMDGOALS)),true)
WORKFLOWS = true
DATA =
ENGINES = airflow argo dagster jobs jobset kueue nextflow prefect snakemake spark tekton

export VERSION = $(shell hack/version.sh)
export CGO_ENABLED = 0
export RAPID_SEED ?= 1

# The stand-in kubelet builds only on Linux.
STANDIN = $(if $(filter Linux,$(shell uname)),test/standin)
MODULES = . hack/image $(STANDIN)
each_module = for module in $(MODULES); do (cd $$module && $(1)) || exit; done

.NOTPARALLEL:
.PHONY: help demo demo-argo test race build cluster cluster-down deploy e2e scan-test engines vet lint generate verify bench bench-delays bench-operator bench-scan soak dist dist-test

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-16s%s\n", $$1, $$2}' Makefile

demo: cluster build deploy ## Start a cluster, install snug, run a workflow twice, and show what was learned
	@hack/demo.sh

demo-argo: build deploy ## Install Argo Workflows too, and run one of its pipelines without snug and with it
	@hack/engines.sh install argo
	@hack/demo-argo.sh

test: ## Run every test that needs no node, on a real API server
	@hack/setup.sh test
	@bash -c 'source hack/lib.sh && $(call each_module,SNUG_E2E_KUBECONFIG= with_progress "Testing $$module" go test -timeout 20m ./...)'

# These are the packages in which goroutines share state.
RACE = ./controllers/... ./internal/engines ./internal/profiles ./internal/estimator ./internal/replay ./internal/eval ./internal/eval/papers ./internal/warmstart

race: ## Run the race detector, which needs a C compiler, on the packages in RACE
	@hack/tool.sh envtest >/dev/null
	CGO_ENABLED=1 go test -race -short -timeout 20m $(RACE)

build: ## Build bin/snug
	@bash -c 'source hack/lib.sh && build_program bin/snug ./cmd/snug'

cluster: ## Start a local cluster (NODE=kind, local or vm), with bin/kubeconfig and bin/kubectl
	@hack/cluster.sh up

cluster-down: ## Stop the local cluster
	@hack/cluster.sh down

deploy: ## Install snug in the local cluster; or push to IMAGE and install in CONTEXT. WEBHOOK=true adds the webhook, WORKFLOWS=false leaves out Workflows
	@hack/deploy.sh $(if $(IMAGE),--image '$(IMAGE)') $(if $(CONTEXT),--context '$(CONTEXT)') $(if $(filter true,$(WEBHOOK)),--webhook) $(if $(filter false,$(WORKFLOWS)),--no-workflows)

e2e: cluster build deploy ## Run real programs on the local cluster
	@hack/e2e.sh

scan-test: cluster build deploy ## Check snug scan against the operator, on the same work on the local cluster
	SNUG_SCAN_TEST=true SNUG_E2E_KUBECONFIG=$(CURDIR)/bin/kubeconfig go test -v -count 1 -timeout 20m -run TestAScanPredictsTheOperator ./test/e2e

engines: build deploy ## Build the real ENGINES, and run a pipeline under each on the local cluster
	@hack/engines.sh test $(ENGINES)

vet: ## Compile and vet every module
	@$(call each_module,go build -o /dev/null ./... && go vet ./...)

lint: ## Run the linters
	@linter=$$(hack/tool.sh golangci-lint) && $(call each_module,"$$linter" run ./...)

generate: ## Write the CRDs, the manager's role and the other generated files
	@hack/generate.sh

verify: ## Check that the generated files are current
	@hack/verify.sh

bench: build ## Measure the commands' speed, and the estimators on the traces in the folder DATA
	$(if $(DATA),go run ./test/bench/figures '$(DATA)')
	go run ./test/bench/speed bin/snug

bench-delays: ## Measure deadlines, second instances and finish times, on synthetic runs and those in DATA
	go run ./test/bench/delays $(if $(DATA),$(foreach app,montage epigenomics soykb srasearch seismology blast,'$(DATA)/wfformat/$(app)'))

bench-operator: build ## Measure the operator at scale
	go run ./test/bench/operator

bench-scan: build ## Measure snug scan on 100,000 synthetic pods in a real Prometheus
	go run ./test/bench/scan

soak: ## Run the fault test on 1,000 seeds
	SNUG_SOAK_SEEDS=1000 go test ./test/faults/ -timeout 60m

dist: ## Write the release files to dist/ (VERSION, PLATFORMS, IMAGE)
	@hack/dist.sh $(if $(IMAGE),'$(IMAGE)')

dist-test: ## Build a release from a clone of the last commit, and install it in every way on a cluster of its own
	SNUG_RELEASE_TEST=true go test -C test/standin -v -count 1 -timeout 30m ./release

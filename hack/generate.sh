#!/usr/bin/env bash
# Regenerates deep-copy code, the CRDs and the manager's role. Run it through `make generate`.
set -euo pipefail
cd "$(dirname "$0")/.."

"$CONTROLLER_GEN" object crd paths=./api/... output:crd:dir=config/crd/bases
go run ./hack/boundcrds config/crd/bases/*.yaml
"$CONTROLLER_GEN" rbac:roleName=snug-manager paths=./controllers output:rbac:dir=config/rbac

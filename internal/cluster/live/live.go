// Package live reads from a cluster what both the operator and the command line need for sizing.
package live

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/cluster"
)

// Constraints reads a namespace's LimitRanges and quotas.
func Constraints(ctx context.Context, reader client.Reader, namespace string) (cluster.Constraints, error) {
	var ranges corev1.LimitRangeList
	if err := reader.List(ctx, &ranges, client.InNamespace(namespace)); err != nil {
		return cluster.Constraints{}, fmt.Errorf("listing LimitRanges: %w", err)
	}
	var quotas corev1.ResourceQuotaList
	if err := reader.List(ctx, &quotas, client.InNamespace(namespace)); err != nil {
		return cluster.Constraints{}, fmt.Errorf("listing ResourceQuotas: %w", err)
	}
	return cluster.Constraints{Ranges: ranges.Items, Quotas: quotas.Items}, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/prometheus/procfs"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"snug.dev/snug/api/v1alpha1"
)

const (
	// podsInAWorkflow is below the most that one Workflow runs at once.
	podsInAWorkflow = 500
	// While the manager is measured, one pod's memory doubles at each riseInterval.
	riseInterval, rises = 100 * time.Millisecond, 500
)

// measureResizing keeps many pods running, each with a scripted probe on a connection of its own.
func measureResizing(ctx context.Context, b *bench) error {
	count := b.tasks / 2
	return withRig(ctx, func(r *rig) error {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		fleet := &fleet{rig: r, address: free.Addr().String()}
		r.managerFlags = []string{"--live-service", "default/snug-live", "--live-bind-address", fleet.address}
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "snug-live"}}
		service.Spec.Ports = []corev1.ServicePort{{Port: 8082}}
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "default"}}
		if err := errors.Join(free.Close(), r.Create(ctx, service), r.Create(ctx, account)); err != nil {
			return err
		}
		peakMiB, err := r.withManager(func() error {
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			go func() { complain(ctx, fleet.run(ctx)) }()
			return r.withNode(ctx, fleet.start, func() error {
				defer stop() // The probes stop before their node does.
				if err := fleet.fill(ctx, count); err != nil {
					return err
				}
				return fleet.measure(ctx, b, count)
			})
		})
		b.add("resize_rss_mib", peakMiB, 250, "the manager's peak memory with %d pods running", count)
		return err
	})
}

// fill returns once so many pods are running, and each has given back what it does not use.
func (f *fleet) fill(ctx context.Context, count int) error {
	for first := 0; first < count; first += podsInAWorkflow {
		wf := workflow("default", fmt.Sprint("running-", first), v1alpha1.Task{
			Name: "hold", Template: "first", ForEach: &v1alpha1.ForEach{Count: new(int32(min(podsInAWorkflow, count-first)))},
		})
		wf.Spec.Parallelism, wf.Spec.Templates[0].ServiceAccountName = podsInAWorkflow, "default"
		if err := f.Create(ctx, wf); err != nil {
			return err
		}
	}
	return wait.PollUntilContextTimeout(ctx, time.Second, 30*time.Minute, false, func(context.Context) (bool, error) {
		return f.settled.Load() >= int64(count), nil
	})
}

func (f *fleet) measure(ctx context.Context, b *bench, count int) error {
	manager, err := procfs.NewProc(f.managerPID)
	if err != nil {
		return err
	}
	writesBefore, writesErr := f.writes(ctx)
	before, statErr := manager.Stat()
	began, risen := time.Now(), f.all()[:min(rises, count)]
	for _, p := range risen {
		p.rise()
		time.Sleep(riseInterval)
	}
	var delays []time.Duration
	for _, p := range risen {
		select {
		case delay := <-p.answered:
			delays = append(delays, delay)
		case <-time.After(time.Minute):
			return fmt.Errorf("pod %s was never given more", p.name)
		}
	}
	seconds := time.Since(began).Seconds()
	writes, err := f.writes(ctx)
	after, laterStatErr := manager.Stat()
	slices.Sort(delays)
	b.add("resize_writes_per_second", (writes-writesBefore)/seconds, 0, "with %d pods running, of which %d a second double their memory", count, time.Second/riseInterval)
	b.add("resize_cores", (after.CPUTime()-before.CPUTime())/seconds, 0, "the manager's CPU meanwhile")
	b.add("resize_p99_seconds", delays[len(delays)*99/100].Seconds(), 2, "from a rise to its patch; the median is %.2f s", delays[len(delays)/2].Seconds())
	return errors.Join(writesErr, statErr, err, laterStatErr)
}

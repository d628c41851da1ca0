package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"snug.dev/snug/internal/scheme"
)

// measureChain uses the local cluster, with its scheduler, its Job controller and its node.
func measureChain(ctx context.Context, b *bench) (err error) {
	const length = 20
	if out, err := exec.CommandContext(ctx, "make", "deploy").CombinedOutput(); err != nil {
		return fmt.Errorf("make deploy: %w: %s", err, out)
	}
	config, err := clientcmd.BuildConfigFromFlags("", "bin/kubeconfig")
	if err != nil {
		return err
	}
	config.QPS = -1
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}
	if err := c.Create(ctx, namespace); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Delete(context.WithoutCancel(ctx), namespace)) }()

	// The first Job waits for the namespace's service account, and is not timed.
	if err := runJob(ctx, c, namespace.Name); err != nil {
		return err
	}
	jobs, jobsErr := timed(func() error { return inParallel(length, 1, func(int) error { return runJob(ctx, c, namespace.Name) }) })
	tasks, err := timed(func() error {
		_, err := runWorkflow(ctx, c, chain(namespace.Name, "chain", length))
		return err
	})
	b.add("chain_over_jobs", tasks.Seconds()/jobs.Seconds(), 1.2, "a chain of %d tasks in %.1f s, over as many Jobs in %.1f s", length, tasks.Seconds(), jobs.Seconds())
	return errors.Join(jobsErr, err)
}

func runJob(ctx context.Context, c client.WithWatch, namespace string) error {
	trivial := func(name string) []corev1.Container {
		return []corev1.Container{{Name: name, Image: "busybox", ImagePullPolicy: corev1.PullIfNotPresent, Command: []string{"true"}}}
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "job-"}}
	job.Spec.Template.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, InitContainers: trivial("init"), Containers: trivial("main")}
	if err := c.Create(ctx, job); err != nil {
		return err
	}
	return until(ctx, c, job, &batchv1.JobList{}, func(job *batchv1.Job) (bool, error) { return job.Status.CompletionTime != nil, nil })
}

// measureProbe takes the figures from the probe's own benchmarks.
func measureProbe(ctx context.Context, b *bench) error {
	for _, f := range []struct{ benchmark, key, meaning string }{
		{"Overhead/one-process", "probe_overhead_percent", "CPU time that the probe adds to a task of ten seconds"},
		{"LiveReports", "probe_live_percent", "the share of a core that it takes while it reports live"},
	} {
		out, err := exec.CommandContext(ctx, "go", "test", "./internal/probe", "-run", "^$", "-bench", f.benchmark, "-benchtime", "1x").CombinedOutput()
		match := regexp.MustCompile(`(\S+) ` + f.key).FindSubmatch(out)
		if err != nil || match == nil {
			return errors.Join(err, fmt.Errorf("the benchmark printed: %s", out))
		}
		percent, err := strconv.ParseFloat(string(match[1]), 64)
		if err != nil {
			return err
		}
		b.add(f.key, percent, 1, "%s", f.meaning)
	}
	return nil
}

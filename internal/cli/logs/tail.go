package logs

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"snug.dev/snug/internal/cli/kube"
)

// Tail returns the last lines that a task's pod has written, fit for a terminal.
func Tail(ctx context.Context, c *kube.Connection, podName string, count int) ([]string, error) {
	pod := &corev1.Pod{}
	if err := c.Get(ctx, c.Key(podName), pod); err != nil {
		return nil, err
	}
	container := loggingContainer(pod).Name
	if container == "" {
		return nil, nil
	}
	log, err := c.Core.Pods(c.Namespace).GetLogs(podName, &corev1.PodLogOptions{Container: container, TailLines: new(int64(count))}).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	var lines []string
	err = eachLine(log, func(line string) error {
		const maxShown = 500
		lines = append(lines[max(0, len(lines)-count+1):], fmt.Sprintf("%.*s", maxShown, forTerminal(line)))
		return nil
	})
	return lines, err
}

package kubelet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"snug.dev/snug/test/standin/images"
	"snug.dev/snug/test/standin/logs"
	"snug.dev/snug/test/standin/sandbox"
	"snug.dev/snug/test/standin/shim"
)

// The kubelet's limits on termination messages.
const (
	messageBytes    = 4096
	podMessageBytes = 12 << 10
	fallbackBytes   = 2048
	fallbackLines   = 80
)

// A run is one start of a container.
type run struct {
	spec      *corev1.Container
	dir       string
	imageID   string
	log       *logs.Log
	startedAt metav1.Time
	// process is nil if the command could not be started.
	process *sandbox.Container
	ready   atomic.Bool
	// resources are those in force, and imageBytes is the space taken before the start.
	resources  corev1.ResourceRequirements
	imageBytes int64
	signalled  bool

	// ending delivers what the worker then keeps in ended. Later, the root is removed and cleaned is closed.
	ending  chan *corev1.ContainerStateTerminated
	ended   *corev1.ContainerStateTerminated
	cleaned chan struct{}
}

func newRun(podDir string, spec *corev1.Container, image images.Image, readOnlyRoot bool) (*run, error) {
	if err := os.MkdirAll(podDir, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(podDir, spec.Name+"-")
	if err != nil {
		return nil, err
	}
	r := &run{
		spec: spec, dir: dir, imageID: image.ID, resources: spec.Resources,
		ending: make(chan *corev1.ContainerStateTerminated, 1), cleaned: make(chan struct{}),
	}
	err = errors.Join(
		sandbox.CopyRoot(image.Root, r.root(), readOnlyRoot),
		os.WriteFile(r.messageFile(), nil, 0o600),
		os.Chmod(r.messageFile(), 0o666),
	)
	if err == nil {
		r.log, err = logs.Create(filepath.Join(dir, "log"))
	}
	if err != nil {
		return nil, errors.Join(err, sandbox.RemoveAll(dir))
	}
	r.imageBytes = sandbox.DiskUsage(dir)
	return r, nil
}

func (r *run) root() string        { return filepath.Join(r.dir, "root") }
func (r *run) messageFile() string { return filepath.Join(r.dir, "termination-log") }
func (r *run) id() string          { return "standin://" + filepath.Base(r.dir) }

// writtenBytes is the space that the container's log and its changes to its root take.
func (r *run) writtenBytes() int64 { return max(0, sandbox.DiskUsage(r.dir)-r.imageBytes) }

// begin starts the command, and calls wake when it has ended.
func (r *run) begin(network *sandbox.Pod, box sandbox.Spec, wake func()) {
	box.Root, box.Output = r.root(), r.log
	box.Mounts = append(box.Mounts, sandbox.Mount{Source: r.messageFile(), Target: r.spec.TerminationMessagePath})
	r.startedAt = wholeSecond()
	r.ready.Store(r.spec.ReadinessProbe == nil)
	var startErr error
	r.process, startErr = network.Start(box)

	go func() {
		defer close(r.cleaned)
		ended := r.await(startErr)
		ended.ContainerID, ended.FinishedAt = r.id(), wholeSecond()
		closeErr := r.log.Close()
		r.ending <- ended
		wake()
		if err := errors.Join(closeErr, sandbox.RemoveAll(r.root())); err != nil {
			klog.ErrorS(err, "Cannot clean up a container", "folder", r.dir)
		}
	}()
}

func (r *run) await(startErr error) *corev1.ContainerStateTerminated {
	if startErr != nil {
		return &corev1.ContainerStateTerminated{
			ExitCode:  shim.FailureCode,
			Reason:    "StartError",
			Message:   "unable to start container process: " + startErr.Error(),
			StartedAt: metav1.Unix(0, 0), // as containerd has it
		}
	}
	exit := r.process.Wait()
	ended := &corev1.ContainerStateTerminated{
		ExitCode:  int32(exit.Code),
		Reason:    "Completed",
		Message:   r.message(exit.Code != 0),
		StartedAt: r.startedAt,
	}
	if exit.OOMKilled {
		ended.Reason = "OOMKilled"
	} else if exit.Code != 0 {
		ended.Reason = "Error"
	}
	return ended
}

func (r *run) message(failed bool) string {
	message, err := readEnd(r.messageFile(), messageBytes)
	if err == nil && len(message) == 0 && failed && r.spec.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
		var tail bytes.Buffer
		err = r.log.Copy(context.Background(), &tail, logs.Options{TailLines: ptr.To[int64](fallbackLines)})
		message = tail.Bytes()[max(0, tail.Len()-fallbackBytes):]
	}
	if err != nil {
		return "Error on reading termination log: " + err.Error()
	}
	return string(message)
}

func readEnd(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-size), size))
}

// Package storage provisions volumes as folders, for the local cluster's default StorageClass.
//
// A ReadWriteOnce volume behaves like a disk: it stays on one node and belongs to root until
// a pod's fsGroup is applied. Any other behaves like a file share that everyone may write to.
package storage

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"snug.dev/snug/test/standin/sandbox"
)

const (
	className       = "standard"
	provisionerName = "standin.snug.dev/folders"
	// retryPeriod is how often every object is looked at again, which repeats whatever failed.
	retryPeriod = 10 * time.Second
)

// Provisioner keeps each volume in a folder of Dir that is named after it.
type Provisioner struct {
	Client kubernetes.Interface
	Dir    string
}

// Start creates the StorageClass, and serves it until ctx ends.
func (p Provisioner) Start(ctx context.Context) error {
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        className,
			Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner:       provisionerName,
		VolumeBindingMode: ptr.To(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	if _, err := p.Client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
		return err
	}
	claims := coreinformers.NewPersistentVolumeClaimInformer(p.Client, metav1.NamespaceAll, retryPeriod, nil)
	if err := follow(ctx, claims, p.provision); err != nil {
		return err
	}
	return follow(ctx, coreinformers.NewPersistentVolumeInformer(p.Client, retryPeriod, nil), p.reclaim)
}

func follow[T metav1.Object](ctx context.Context, informer cache.SharedIndexInformer, handle func(context.Context, T) error) error {
	seen := func(object any) {
		err := handle(ctx, object.(T))
		if err != nil && !apierrors.IsAlreadyExists(err) && !apierrors.IsNotFound(err) {
			klog.ErrorS(err, "Cannot serve a volume", "object", klog.KObj(object.(T)))
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    seen,
		UpdateFunc: func(_, object any) { seen(object) },
	})
	go informer.RunWithContext(ctx)
	return err
}

func (p Provisioner) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Annotations[volume.AnnStorageProvisioner] != provisionerName || claim.Spec.VolumeName != "" {
		return nil
	}
	made, mode := p.volumeFor(claim)
	folder := filepath.Join(p.Dir, made.Name)
	if _, err := os.Stat(folder); err != nil {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		if err := os.Chmod(folder, mode); err != nil {
			return err
		}
	}
	_, err := p.Client.CoreV1().PersistentVolumes().Create(ctx, made, metav1.CreateOptions{})
	return err
}

func (p Provisioner) volumeFor(claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, fs.FileMode) {
	name := "pvc-" + string(claim.UID)
	made := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Annotations: map[string]string{volume.AnnDynamicallyProvisioned: provisionerName},
		},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName:              ptr.Deref(claim.Spec.StorageClassName, className),
			AccessModes:                   claim.Spec.AccessModes,
			Capacity:                      claim.Spec.Resources.Requests,
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		},
	}
	path := filepath.Join(p.Dir, name)
	if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany) {
		made.Spec.HostPath = &corev1.HostPathVolumeSource{Path: path}
		return made, 0o777
	}
	made.Spec.Local = &corev1.LocalVolumeSource{Path: path}
	made.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{
			Key:      corev1.LabelHostname,
			Operator: corev1.NodeSelectorOpIn,
			Values:   []string{claim.Annotations[volume.AnnSelectedNode]},
		}}}},
	}}
	return made, 0o755
}

func (p Provisioner) reclaim(ctx context.Context, released *corev1.PersistentVolume) error {
	if released.Annotations[volume.AnnDynamicallyProvisioned] != provisionerName ||
		released.Status.Phase != corev1.VolumeReleased ||
		released.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
		return nil
	}
	if err := sandbox.RemoveAll(filepath.Join(p.Dir, released.Name)); err != nil {
		return err
	}
	return p.Client.CoreV1().PersistentVolumes().Delete(ctx, released.Name, metav1.DeleteOptions{})
}

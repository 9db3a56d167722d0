package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// applicationLabel marks the ConfigMaps that PushFolder may replace.
const applicationLabel = "kneepoint.io/application"

// PushFolder puts a packed folder into a ConfigMap of the home namespace. It replaces only an earlier one.
func (c *Cluster) PushFolder(ctx context.Context, name string, packed []byte) error {
	configMaps, pushed := c.Client.CoreV1().ConfigMaps(c.Home), folderConfigMap(name, map[string]string{applicationLabel: "true"}, packed)
	earlier, err := configMaps.Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		_, err = configMaps.Create(ctx, pushed, metav1.CreateOptions{})
	case err == nil && earlier.Labels[applicationLabel] == "":
		err = fmt.Errorf("the ConfigMap %s in the namespace %s holds something else: give another --name", name, c.Home)
	case err == nil:
		pushed.ResourceVersion = earlier.ResourceVersion
		_, err = configMaps.Update(ctx, pushed, metav1.UpdateOptions{})
	}
	return err
}

func folderConfigMap(name string, labels map[string]string, packed []byte) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, BinaryData: map[string][]byte{folder.PackedKey: packed}}
}

// FolderName is the ConfigMap with a run's own copy of its application, which no later push or commit changes.
func FolderName(d spec.Deployment) string {
	if d.Own == nil {
		return RecordName(d.RunID) + ".app"
	}
	return RecordName(d.RunID) + ".app-" + d.Own.ShortDigest()
}

// SaveFolder saves that copy.
func (s Runs) SaveFolder(ctx context.Context, d spec.Deployment, packed []byte) error {
	stored := folderConfigMap(FolderName(d), map[string]string{RecordLabel: "application", RunLabel: d.RunID}, packed)
	stored.Immutable = new(true)
	_, err := s.configMaps().Create(ctx, stored, metav1.CreateOptions{})
	return ignoreExisting(err)
}

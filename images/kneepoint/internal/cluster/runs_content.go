package cluster

import (
	"context"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"kneepoint/images/kneepoint/internal/plumbing/gzipjson"
)

const contentKey = "content.json.gz"

// save keeps the first content that a name is given, so a step can be retried.
func (s Runs) save(ctx context.Context, name string, set labels.Set, content any) error {
	packed, err := gzipjson.Pack(content)
	if err != nil {
		return err
	}
	stored := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: set},
		Immutable:  ptr.To(true),
		BinaryData: map[string][]byte{contentKey: packed},
	}
	if _, err := s.configMaps().Create(ctx, stored, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("saving ConfigMap %s: %w", name, err)
	}
	return nil
}

// damagedContent tells a ConfigMap that can't be read from one that can't be had just now.
type damagedContent struct{ error }

func load[T any](ctx context.Context, s Runs, set labels.Set) ([]T, error) {
	records, err := s.configMaps().List(ctx, metav1.ListOptions{LabelSelector: set.String()})
	if err != nil {
		return nil, err
	}
	contents := make([]T, len(records.Items))
	for i, stored := range records.Items {
		if err := gzipjson.Unpack(stored.BinaryData[contentKey], math.MaxInt64, &contents[i]); err != nil {
			return nil, damagedContent{fmt.Errorf("ConfigMap %s is damaged: %w", stored.Name, err)}
		}
	}
	return contents, nil
}

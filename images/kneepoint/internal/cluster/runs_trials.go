package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"kneepoint/images/kneepoint/internal/record"
)

const contentKey = "content.json.gz"

// SaveTrial saves a judged trial for good.
func (s Runs) SaveTrial(ctx context.Context, run string, t record.Trial) error {
	content, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return s.save(ctx, trialName(run, t.Number), labels.Set{RecordLabel: "trial", RunLabel: run}, content)
}

// trialName is no other run's record's, as a run's id has no dot.
func trialName(run string, number int) string {
	return fmt.Sprintf("%s.trial-%d", RecordName(run), number)
}

func (s Runs) trials(ctx context.Context, run string) ([]record.Trial, error) {
	trials, err := load[record.Trial](ctx, s, labels.Set{RecordLabel: "trial", RunLabel: run})
	for i := range trials {
		trials[i].Migrate()
	}
	slices.SortFunc(trials, func(a, b record.Trial) int { return a.Number - b.Number })
	return trials, err
}

// SavePart saves what one load pod saw. Parts live in the run's own namespace, and go with it.
func (s Runs) SavePart(ctx context.Context, trialNumber, part int, content []byte) error {
	return s.save(ctx, fmt.Sprintf("trial-%d-part-%d", trialNumber, part), partLabels(trialNumber), content)
}

// Parts returns what a trial's load pods saved.
func (s Runs) Parts(ctx context.Context, trialNumber int) ([]record.Part, error) {
	return load[record.Part](ctx, s, partLabels(trialNumber))
}

func partLabels(trialNumber int) labels.Set {
	return labels.Set{RecordLabel: "part", TrialLabel: strconv.Itoa(trialNumber)}
}

// save keeps the first content that a name is given, so a step can be retried.
func (s Runs) save(ctx context.Context, name string, set labels.Set, content []byte) error {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(content)
	if err := errors.Join(err, zipper.Close()); err != nil {
		return err
	}
	record := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: set},
		Immutable:  ptr.To(true),
		BinaryData: map[string][]byte{contentKey: packed.Bytes()},
	}
	if _, err := s.configMaps().Create(ctx, record, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("saving ConfigMap %s: %w", name, err)
	}
	return nil
}

func load[T any](ctx context.Context, s Runs, set labels.Set) ([]T, error) {
	records, err := s.configMaps().List(ctx, metav1.ListOptions{LabelSelector: set.String()})
	if err != nil {
		return nil, err
	}
	contents := make([]T, len(records.Items))
	for i, record := range records.Items {
		unzipper, err := gzip.NewReader(bytes.NewReader(record.BinaryData[contentKey]))
		if err == nil {
			err = json.NewDecoder(unzipper).Decode(&contents[i])
		}
		if err != nil {
			return nil, fmt.Errorf("ConfigMap %s is damaged: %w", record.Name, err)
		}
	}
	return contents, nil
}

// Package runs keeps results in the cluster as ConfigMaps: one for each run and one for each trial.
// They need no volume or bucket, and outlive the workflow.
package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/result"
)

const runKey = "run.json"

// SaveLimit is how long a pod tries to save its figures. It fits inside the 30 s that an evicted one has by default.
const SaveLimit = 25 * time.Second

// Every node's survey updates the run at the same moment.
var untilOthersHaveWritten = wait.Backoff{Steps: 100, Duration: 50 * time.Millisecond, Jitter: 10}

// Store is the saved runs of one namespace.
type Store struct {
	client    kubernetes.Interface
	namespace string
}

// NewStore returns the runs that are saved in a namespace.
func NewStore(client kubernetes.Interface, namespace string) Store {
	return Store{client: client, namespace: namespace}
}

// RecordName is the name of a run's ConfigMap.
func RecordName(run string) string { return "kneepoint-" + run }

func (s Store) configMaps() typedcorev1.ConfigMapInterface {
	return s.client.CoreV1().ConfigMaps(s.namespace)
}

// Create saves a new run. It never replaces one.
func (s Store) Create(ctx context.Context, run result.Result) error {
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name:   RecordName(run.Run),
		Labels: map[string]string{kube.RecordLabel: "run", kube.RunLabel: run.Run},
	}}
	if err := encodeRun(run, record); err != nil {
		return err
	}
	_, err := s.configMaps().Create(ctx, record, metav1.CreateOptions{})
	return err
}

// Update changes a saved run, apart from its trials.
func (s Store) Update(ctx context.Context, id string, change func(*result.Result)) error {
	return retry.RetryOnConflict(untilOthersHaveWritten, func() error {
		record, run, err := s.record(ctx, id)
		if err != nil {
			return err
		}
		change(&run)
		if err := encodeRun(run, record); err != nil {
			return err
		}
		_, err = s.configMaps().Update(ctx, record, metav1.UpdateOptions{})
		return err
	})
}

// Get returns a run with its trials.
func (s Store) Get(ctx context.Context, id string) (result.Result, error) {
	_, run, err := s.record(ctx, id)
	if err == nil {
		run.Trials, err = s.trials(ctx, id)
	}
	if err == nil && run.IsNodeBenchmarks() {
		run.Scores, err = s.Scores(ctx, id)
	}
	return run, err
}

// Unsaved is the error for a run that has no record.
type Unsaved struct{ error }

// Damaged is a run whose record can't be read, as its labels describe it.
type Damaged struct {
	Run, WorkflowUID string
	Cause            error
}

func (d Damaged) Error() string { return fmt.Sprintf("ConfigMap %s: %v", RecordName(d.Run), d.Cause) }

// List returns runs without their trials, oldest first: one workflow's, or all if workflowUID is empty.
func (s Store) List(ctx context.Context, workflowUID string) (found []result.Result, damaged []Damaged, err error) {
	selector := labels.Set{kube.RecordLabel: "run"}
	if workflowUID != "" {
		selector[kube.WorkflowLabel] = workflowUID
	}
	records, err := s.configMaps().List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, nil, err
	}
	for _, record := range records.Items {
		run, err := decodeRun(&record)
		if unreadable, isDamaged := errors.AsType[Damaged](err); isDamaged {
			damaged = append(damaged, unreadable)
		} else {
			found = append(found, run)
		}
	}
	slices.SortFunc(found, func(a, b result.Result) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Run, b.Run)) })
	return found, damaged, nil
}

// Header returns a run without its trials. The error is a Damaged if the record can't be read.
func (s Store) Header(ctx context.Context, id string) (result.Result, error) {
	_, run, err := s.record(ctx, id)
	return run, err
}

// Delete removes a run and all that is saved with it, whether or not that can be read.
func (s Store) Delete(ctx context.Context, id string) error {
	return s.configMaps().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{
		LabelSelector: kube.RecordLabel + "," + labels.Set{kube.RunLabel: id}.String(),
	})
}

func (s Store) record(ctx context.Context, id string) (*corev1.ConfigMap, result.Result, error) {
	record, err := s.configMaps().Get(ctx, RecordName(id), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = Unsaved{fmt.Errorf("no run %q is saved in namespace %s; `kneepoint runs list` shows those that are", id, s.namespace)}
	}
	if err != nil {
		return nil, result.Result{}, err
	}
	run, err := decodeRun(record)
	return record, run, err
}

func encodeRun(run result.Result, record *corev1.ConfigMap) error {
	run.Trials, run.Scores = []result.Trial{}, nil
	encoded, err := json.Marshal(run)
	if err != nil {
		return err
	}
	record.Labels[kube.WorkflowLabel] = run.WorkflowUID
	record.Data = map[string]string{runKey: string(encoded)}
	if run.Status != result.Running {
		return nil
	}
	// The other keys reach pods as environment variables, since those may not read ConfigMaps.
	// A pod that `argo retry` repeats finds none once the run is closed or another workflow's, and sends no load.
	load, err := json.Marshal(run.Plan.Load)
	record.Data["load-"+run.WorkflowUID+".json"] = string(load)
	return errors.Join(err, addJobs(run, record.Data))
}

func decodeRun(record *corev1.ConfigMap) (result.Result, error) {
	run, err := result.Parse([]byte(record.Data[runKey]))
	if err == nil && RecordName(run.Run) != record.Name {
		err = errors.New("the result is damaged: it lacks its run")
	}
	if err != nil {
		return run, Damaged{Run: record.Labels[kube.RunLabel], WorkflowUID: record.Labels[kube.WorkflowLabel], Cause: err}
	}
	return run, nil
}

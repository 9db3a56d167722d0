package cluster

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

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/record"
)

const runKey = "run.json"

// SaveLimit is how long a pod tries to save its figures. It fits inside the 30 s that an evicted one has by default.
const SaveLimit = 25 * time.Second

// Every node's survey updates the run at the same moment.
var untilOthersHaveWritten = wait.Backoff{Steps: 100, Duration: 50 * time.Millisecond, Jitter: 10}

// Runs is the saved runs of one namespace.
type Runs struct {
	client    kubernetes.Interface
	namespace string
}

// NewRuns returns the runs that are saved in a namespace.
func NewRuns(client kubernetes.Interface, namespace string) Runs {
	return Runs{client: client, namespace: namespace}
}

// RecordName is the name of a run's ConfigMap.
func RecordName(run string) string { return "kneepoint-" + run }

func (s Runs) configMaps() typedcorev1.ConfigMapInterface {
	return s.client.CoreV1().ConfigMaps(s.namespace)
}

// Create saves a new run. It never replaces one.
func (s Runs) Create(ctx context.Context, run record.Result) error {
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name:   RecordName(run.Run),
		Labels: map[string]string{RecordLabel: "run", RunLabel: run.Run},
	}}
	if err := encodeRun(run, record); err != nil {
		return err
	}
	_, err := s.configMaps().Create(ctx, record, metav1.CreateOptions{})
	return err
}

// Update changes a saved run, apart from its trials.
func (s Runs) Update(ctx context.Context, id string, change func(*record.Result)) error {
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
func (s Runs) Get(ctx context.Context, id string) (record.Result, error) {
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
func (s Runs) List(ctx context.Context, workflowUID string) (found []record.Result, damaged []Damaged, err error) {
	selector := labels.Set{RecordLabel: "run"}
	if workflowUID != "" {
		selector[WorkflowLabel] = workflowUID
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
	slices.SortFunc(found, func(a, b record.Result) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Run, b.Run)) })
	return found, damaged, nil
}

// Header returns a run without its trials. The error is a Damaged if the record can't be read.
func (s Runs) Header(ctx context.Context, id string) (record.Result, error) {
	_, run, err := s.record(ctx, id)
	return run, err
}

// Delete removes a run and all that is saved with it, whether or not that can be read.
func (s Runs) Delete(ctx context.Context, id string) error {
	return s.configMaps().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{
		LabelSelector: RecordLabel + "," + labels.Set{RunLabel: id}.String(),
	})
}

func (s Runs) record(ctx context.Context, id string) (*corev1.ConfigMap, record.Result, error) {
	saved, err := s.configMaps().Get(ctx, RecordName(id), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = Unsaved{fmt.Errorf("no run %q is saved in namespace %s; `kneepoint runs list` shows those that are", id, s.namespace)}
	}
	if err != nil {
		return nil, record.Result{}, err
	}
	run, err := decodeRun(saved)
	return saved, run, err
}

func encodeRun(run record.Result, saved *corev1.ConfigMap) error {
	run.Trials, run.Scores = []record.Trial{}, nil
	encoded, err := json.Marshal(run)
	if err != nil {
		return err
	}
	saved.Labels[WorkflowLabel] = run.WorkflowUID
	saved.Data = map[string]string{runKey: string(encoded)}
	if run.Status != record.Running {
		return nil
	}
	// The other keys reach pods as environment variables, since those may not read ConfigMaps.
	// A pod that `argo retry` repeats finds none once the run is closed or another workflow's, and sends no load.
	load, err := json.Marshal(run.Plan.Load)
	saved.Data["load-"+run.WorkflowUID+".json"] = string(load)
	return errors.Join(err, addJobs(run, saved.Data))
}

func decodeRun(record *corev1.ConfigMap) (record.Result, error) {
	run, err := results.Parse([]byte(record.Data[runKey]))
	if err == nil && RecordName(run.Run) != record.Name {
		err = errors.New("the result is damaged: it lacks its run")
	}
	if err != nil {
		return run, Damaged{Run: record.Labels[RunLabel], WorkflowUID: record.Labels[WorkflowLabel], Cause: err}
	}
	return run, nil
}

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
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

const runKey = "run.json"

// SaveLimit is how long a pod tries to save its figures. It fits inside the 30 s that an evicted pod has by default.
const SaveLimit = 25 * time.Second

// Every node's survey updates the run at the same moment.
var untilOthersHaveWritten = wait.Backoff{Steps: 100, Duration: 50 * time.Millisecond, Jitter: 10}

// Runs is the saved runs of one namespace.
type Runs struct {
	client    kubernetes.Interface
	namespace string
	lane      int
}

// InLane returns the saved runs as the steps of one lane read and update them.
func (s Runs) InLane(lane int) Runs {
	s.lane = lane
	return s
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
func (s Runs) Create(ctx context.Context, run record.Saved) error {
	id := run.Common().Run
	stored := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: RecordName(id), Labels: map[string]string{RecordLabel: "run", RunLabel: id}}}
	if err := encodeRun(run, stored); err != nil {
		return err
	}
	_, err := s.configMaps().Create(ctx, stored, metav1.CreateOptions{})
	return err
}

// Update changes what a saved run of any kind has in common, apart from its trials.
func (s Runs) Update(ctx context.Context, id string, change func(*record.Result)) error {
	return s.rewrite(ctx, id, func(saved record.Saved) record.Saved {
		common := saved.Common()
		common.ChangeLane(s.lane, change)
		return saved.With(common)
	})
}

// Replace saves a run over its record, apart from its trials or scores.
func (s Runs) Replace(ctx context.Context, run record.Saved) error {
	return s.rewrite(ctx, run.Common().Run, func(record.Saved) record.Saved { return run })
}

func (s Runs) rewrite(ctx context.Context, id string, change func(record.Saved) record.Saved) error {
	return retryWrite(apierrors.IsConflict, func() error {
		stored, run, err := s.read(ctx, id)
		if err == nil {
			err = encodeRun(change(run), stored)
		}
		if err == nil {
			_, err = s.configMaps().Update(ctx, stored, metav1.UpdateOptions{})
		}
		return err
	})
}

// retryWrite repeats a write that lost to another. The error is the last write's own, since retry.OnError takes
// an ended context for the end of its own retries, and may return nil.
func retryWrite(lost func(error) bool, write func() error) (err error) {
	_ = retry.OnError(untilOthersHaveWritten, lost, func() error {
		err = write()
		return err
	})
	return err
}

// Load returns a run of any kind, with its trials or its scores.
func (s Runs) Load(ctx context.Context, id string) (record.Saved, error) {
	saved, err := s.Header(ctx, id)
	switch run := saved.(type) {
	case record.Result:
		err = s.addTrials(ctx, &run)
		return run.InLane(s.lane), err
	case nodebench.Result:
		run.Scores, err = s.Scores(ctx, id)
		return run, err
	}
	return nil, err
}

// Get is Load for a caller that needs only a record.Result.
func (s Runs) Get(ctx context.Context, id string) (record.Result, error) {
	saved, err := s.Load(ctx, id)
	if err != nil {
		return record.Result{}, err
	}
	return saved.Common(), nil
}

// Header returns a run without its trials or scores. The error is a Damaged if the record can't be read.
func (s Runs) Header(ctx context.Context, id string) (record.Saved, error) {
	_, run, err := s.read(ctx, id)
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

// List returns runs without their trials or scores, oldest first: one workflow's, or all if workflowUID is empty.
func (s Runs) List(ctx context.Context, workflowUID string) (found []record.Saved, damaged []Damaged, err error) {
	selector := labels.Set{RecordLabel: "run"}
	if workflowUID != "" {
		selector[WorkflowLabel] = workflowUID
	}
	records, err := s.configMaps().List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, nil, err
	}
	for _, stored := range records.Items {
		run, err := decodeRun(&stored)
		if unreadable, isDamaged := errors.AsType[Damaged](err); isDamaged {
			damaged = append(damaged, unreadable)
		} else {
			found = append(found, run)
		}
	}
	slices.SortFunc(found, func(a, b record.Saved) int {
		return cmp.Or(a.Common().Started.Compare(b.Common().Started), cmp.Compare(a.Common().Run, b.Common().Run))
	})
	return found, damaged, nil
}

// Delete removes a run and all that is saved with it, whether or not that can be read.
func (s Runs) Delete(ctx context.Context, id string) error {
	return s.configMaps().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{
		LabelSelector: RecordLabel + "," + labels.Set{RunLabel: id}.String(),
	})
}

func (s Runs) read(ctx context.Context, id string) (*corev1.ConfigMap, record.Saved, error) {
	stored, err := s.configMaps().Get(ctx, RecordName(id), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		err = Unsaved{fmt.Errorf("no run %q is saved in namespace %s; `kneepoint runs list` shows those that are", id, s.namespace)}
	}
	if err != nil {
		return nil, nil, err
	}
	run, err := decodeRun(stored)
	return stored, run, err
}

// encodeRun leaves out the trials, the nodes' profiles and the scores, which have ConfigMaps of their own.
//
// While the run is going, further keys reach its pods as environment variables, since those may not read ConfigMaps.
// A pod that `argo retry` repeats finds none once the run is closed or another workflow's, and sends no load.
func encodeRun(saved record.Saved, stored *corev1.ConfigMap) (err error) {
	run := saved.Common()
	if run.Trials = []record.Trial{}; run.Profile != nil {
		run.Profile = &record.Profile{Trial: run.Profile.Trial, NotMeasured: run.Profile.NotMeasured}
	}
	keys := map[string]any{}
	for _, lane := range run.EachLane() {
		keys[LoadKey(lane)] = lane.Plan.Load
	}
	if nodes, is := saved.(nodebench.Result); is {
		for _, job := range nodes.Jobs() {
			keys["test-"+run.WorkflowUID+"-"+job.Test.Name+".json"] = job
		}
		nodes.Scores = nil
		saved = nodes
	}
	if run.Status != record.Running {
		clear(keys)
		run.Round = record.Round{}
	}
	keys[runKey] = saved.With(run)
	stored.Labels[WorkflowLabel], stored.Data = run.WorkflowUID, map[string]string{}
	for key, value := range keys {
		encoded, encodeErr := json.Marshal(value)
		stored.Data[key], err = string(encoded), errors.Join(err, encodeErr)
	}
	return err
}

// LoadKey is the key of a run's record that tells one lane's load pods what to send.
func LoadKey(lane record.Result) string {
	return fmt.Sprintf("load-%s-%d.json", lane.WorkflowUID, lane.Lane)
}

func decodeRun(stored *corev1.ConfigMap) (record.Saved, error) {
	run, err := results.ParseAny([]byte(stored.Data[runKey]))
	if err == nil && RecordName(run.Common().Run) != stored.Name {
		err = errors.New("the result is damaged: it lacks its run")
	}
	if err != nil {
		return nil, Damaged{Run: stored.Labels[RunLabel], WorkflowUID: stored.Labels[WorkflowLabel], Cause: err}
	}
	return run, nil
}

// In returns what the pods of a run have saved in its own namespace.
func (s Runs) In(namespace string) Runs { return NewRuns(s.client, namespace) }

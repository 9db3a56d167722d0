package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"kneepoint/images/kneepoint/internal/plumbing/gzipjson"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
)

// The keys of a mailbox, in the order in which they are written.
const (
	orderKey     = "order"     // by the step
	recordingKey = "recording" // by the pod
	windowKey    = "window"    // by the step
	profileKey   = "profile"   // by the pod
	// failureKey is why the step gave up on starting the pod. The pod's own failures are in its status.
	failureKey = "failure"
)

// ProfilerMailbox is the ConfigMap through which the steps and one profiler's pod talk, so that the pod needs no port.
// It has the pod's name.
type ProfilerMailbox struct {
	cluster *Cluster
	name    string
}

// ProfileWindow is the part of a recording that is wanted.
type ProfileWindow struct {
	Start, End time.Time
	// Workloads maps pods' UIDs to their workloads.
	Workloads map[string]string
}

// ProfilerMailbox returns a pod's mailbox.
func (c *Cluster) ProfilerMailbox(pod string) ProfilerMailbox { return ProfilerMailbox{c, pod} }

// Order returns what the pod is to record. Its only node is the pod's.
func (m ProfilerMailbox) Order(ctx context.Context) (order ProfileOrder, err error) {
	err = awaitUnlessHopeless(ctx, func() error {
		letters, err := m.read(ctx)
		order = letters.order()
		return err
	})
	if err == nil && len(order.Nodes) != 1 {
		err = errors.New("the profiler's order names no single node")
	}
	return order, err
}

// AwaitWindow says that perf is recording, and waits for the step to give the window.
func (m ProfilerMailbox) AwaitWindow(ctx context.Context) (window ProfileWindow, err error) {
	if err := await(ctx, func() error { return m.put(ctx, recordingKey, []byte("true")) }); err != nil {
		return window, err
	}
	// Asking takes CPU time from the measured node, so it is done seldom.
	err = poll.Until(ctx, 2*time.Second, func() error {
		letters, err := m.read(ctx)
		if err == nil {
			window, err = letters.window()
		}
		return err
	})
	return window, err
}

// Answer hands the profile to the step.
func (m ProfilerMailbox) Answer(ctx context.Context, profile record.NodeProfile) error {
	packed, err := gzipjson.Pack(profile)
	if err != nil {
		return err
	}
	return await(ctx, func() error { return m.put(ctx, profileKey, packed) })
}

func (m ProfilerMailbox) configMaps() typedcorev1.ConfigMapInterface {
	return m.cluster.Client.CoreV1().ConfigMaps(ProfilerNamespace)
}

func (m ProfilerMailbox) put(ctx context.Context, key string, value []byte) error {
	patch, _ := json.Marshal(map[string]map[string][]byte{"binaryData": {key: value}}) // bytes always encode
	_, err := m.configMaps().Patch(ctx, m.name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// giveUp keeps a hopeless cause for the collecting step, and removes the pod, which might otherwise start in mid-trial.
func (m ProfilerMailbox) giveUp(ctx context.Context, cause error) error {
	if !isHopeless(cause) {
		return cause
	}
	if letters, err := m.read(ctx); err == nil && !letters.has(windowKey) && m.put(ctx, failureKey, []byte(cause.Error())) == nil {
		_ = m.cluster.DeletePod(ctx, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: m.name, Namespace: ProfilerNamespace}})
	}
	return cause
}

func (m ProfilerMailbox) read(ctx context.Context) (letters, error) {
	found, err := m.configMaps().Get(ctx, m.name, metav1.GetOptions{})
	read := letters{ConfigMap: lo.FromPtr(found)}
	switch {
	case apierrors.IsNotFound(err):
		err = hopeless{errors.New("its profiler was deleted")}
	case read.has(failureKey):
		err = hopeless{errors.New(string(read.BinaryData[failureKey]))}
	}
	return read, err
}

// readFromLivePod also fails if the pod has ended without an answer. It reads the pod first, as a pod answers and then ends.
func (m ProfilerMailbox) readFromLivePod(ctx context.Context) (letters, error) {
	pod, podErr := m.cluster.Client.CoreV1().Pods(ProfilerNamespace).Get(ctx, m.name, metav1.GetOptions{})
	letters, err := m.read(ctx)
	switch {
	case err != nil || letters.has(profileKey):
		return letters, err
	case apierrors.IsNotFound(podErr):
		return letters, hopeless{errors.New("the profiler's pod is gone")}
	case podErr != nil:
		return letters, podErr
	}
	letters.podTrouble = PodTrouble(*pod)
	if pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
		return letters, hopeless{errors.New(explain("the profiler's pod ended", letters.podTrouble))}
	}
	return letters, nil
}

// letters is what a mailbox held when it was read.
type letters struct {
	corev1.ConfigMap
	podTrouble string
}

func (l letters) has(key string) bool { return len(l.BinaryData[key]) > 0 }

func (l letters) order() (order ProfileOrder) {
	_ = json.Unmarshal(l.BinaryData[orderKey], &order) // a damaged order has no nodes
	return order
}

func (l letters) window() (window ProfileWindow, err error) {
	if !l.has(windowKey) {
		return window, errors.New("no step asked for the profile")
	}
	err = json.Unmarshal(l.BinaryData[windowKey], &window)
	return window, err
}

func (l letters) notRecording() error {
	return errors.New("perf did not begin to record: " + cmp.Or(l.podTrouble, "the profiler's pod was still starting"))
}

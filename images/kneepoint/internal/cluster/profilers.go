package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/plumbing/gzipjson"
	"kneepoint/images/kneepoint/internal/record"
)

// ProfilerNamespace holds the optional install of kustomize/profiler, and its pods.
const ProfilerNamespace = "kneepoint-profiler"

const (
	profilerTemplate = "profiler"
	// profilerSlack is what a pod may live beyond its recording, to start and to name its frames.
	profilerSlack = 15 * time.Minute
	// profilerPatience is how long a pod's trouble may last. The kubelet has tried twice to pull an image by then.
	profilerPatience = 30 * time.Second
	mostProfileBytes = 4 << 20
)

// ProfileOrder asks for perf to record some nodes.
type ProfileOrder struct {
	Run, WorkflowUID string
	Nodes            []string
	// Longest is the most that recording may need to last, and Window the planned length of the measured window.
	Longest, Window time.Duration
}

func (o ProfileOrder) lifetime() time.Duration { return o.Longest + profilerSlack }

// CheckProfiler returns nil if profilers can be started.
func (c *Cluster) CheckProfiler(ctx context.Context) error {
	_, err := c.profilerPod(ctx)
	return err
}

func (c *Cluster) profilerPod(ctx context.Context) (corev1.PodTemplateSpec, error) {
	found, err := c.Client.CoreV1().PodTemplates(ProfilerNamespace).Get(ctx, profilerTemplate, metav1.GetOptions{})
	if isNotInstalled(err) {
		err = hopeless{errors.New("the profiler's privileged pods are an optional install, which this cluster lacks: " +
			"an administrator adds it with `make install PROFILER=true`, or by applying a release's profiler.yaml")}
	}
	return lo.FromPtr(found).Template, err
}

// Without the install, the step's account has no rights in the namespace.
func isNotInstalled(err error) bool { return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) }

// StartProfilers returns when perf is recording on every node or has failed there, or when ctx ends.
// It gives a sentence for each node that is not being recorded. Repeating it starts nothing twice.
func (c *Cluster) StartProfilers(ctx context.Context, order ProfileOrder) (notMeasured []string) {
	c.removeExpiredProfilers(ctx)
	return lo.Compact(parallel.Map(order.Nodes, func(node string, _ int) string {
		return noProfile(node, c.startProfiler(ctx, order, node))
	}))
}

func (c *Cluster) startProfiler(ctx context.Context, order ProfileOrder, node string) error {
	id := sha256.Sum256([]byte(order.WorkflowUID + "/" + order.Run + "/" + node))
	box := c.ProfilerMailbox(fmt.Sprintf("profiler-%x", id[:8]))
	if err := awaitUnlessHopeless(ctx, func() error { return c.createProfiler(ctx, box, order, node) }); err != nil {
		return box.giveUp(ctx, err)
	}
	began := time.Now()
	return box.giveUp(ctx, awaitUnlessHopeless(ctx, func() error {
		letters, err := box.readFromLivePod(ctx)
		switch {
		case err != nil:
			return err
		case letters.has(windowKey):
			return hopeless{errors.New("its profiler has already recorded an earlier trial")}
		case letters.has(recordingKey):
			return nil
		case letters.podTrouble != "" && time.Since(began) > profilerPatience:
			return hopeless{letters.notRecording()}
		}
		return letters.notRecording()
	}))
}

// createProfiler makes the mailbox first, so that there is somewhere to keep the reason for a refused pod.
func (c *Cluster) createProfiler(ctx context.Context, box ProfilerMailbox, order ProfileOrder, node string) error {
	template, err := c.profilerPod(ctx)
	if err != nil {
		return err
	}
	meta := metav1.ObjectMeta{Name: box.name, Labels: lo.Assign(template.Labels, map[string]string{RunLabel: order.Run, WorkflowLabel: order.WorkflowUID})}
	order.Nodes = []string{node}
	text, _ := json.Marshal(order) // strings and numbers always encode
	_, err = box.configMaps().Create(ctx, &corev1.ConfigMap{ObjectMeta: meta, BinaryData: map[string][]byte{orderKey: text}}, metav1.CreateOptions{})
	if ignoreExisting(err) != nil {
		return err
	}
	letters, err := box.read(ctx)
	if err != nil || letters.has(recordingKey) {
		return err
	}
	meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: box.name, UID: letters.UID}}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: template.Spec}
	pod.Spec.NodeName, pod.Spec.ActiveDeadlineSeconds = node, new(int64(order.lifetime().Seconds()))
	_, err = c.Client.CoreV1().Pods(ProfilerNamespace).Create(ctx, pod, metav1.CreateOptions{})
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		return hopeless{fmt.Errorf("the profiler's pod was refused: %w", err)}
	}
	return ignoreExisting(err)
}

// CollectProfiles ends the recordings, and returns what they saw between start and end. workloads maps pods' UIDs to
// their workloads. It gives a sentence for each node without a profile, and can be repeated until StopProfilers.
func (c *Cluster) CollectProfiles(
	ctx context.Context, run string, nodes []string, start, end time.Time, workloads map[string]string,
) (profiles []record.NodeProfile, notMeasured []string) {
	newest := map[string]letters{}
	listErr := awaitUnlessHopeless(ctx, func() error {
		all, err := c.profilerLetters(ctx, RunLabel+"="+run)
		if isNotInstalled(err) {
			return cmp.Or(c.CheckProfiler(ctx), err)
		}
		// A resumed run may find those of its earlier workflow.
		for _, found := range all {
			for _, node := range found.order().Nodes {
				if other, isKnown := newest[node]; !isKnown || other.CreationTimestamp.Before(&found.CreationTimestamp) {
					newest[node] = found
				}
			}
		}
		return err
	})
	collected := make([]record.NodeProfile, len(nodes))
	reasons := parallel.Map(nodes, func(node string, i int) string {
		found, isKnown := newest[node]
		if !isKnown {
			return noProfile(node, cmp.Or(listErr, errors.New("no profiler was started there")))
		}
		return noProfile(node, c.ProfilerMailbox(found.Name).collect(ctx, ProfileWindow{start, end, workloads}, &collected[i]))
	})
	return lo.Filter(collected, func(_ record.NodeProfile, i int) bool { return reasons[i] == "" }), lo.Compact(reasons)
}

func (m ProfilerMailbox) collect(ctx context.Context, window ProfileWindow, into *record.NodeProfile) error {
	return awaitUnlessHopeless(ctx, func() error {
		letters, err := m.readFromLivePod(ctx)
		asked, _ := letters.window()
		switch {
		case err != nil:
			return err
		case !letters.has(recordingKey):
			return hopeless{letters.notRecording()}
		case !letters.has(windowKey):
			text, err := json.Marshal(window)
			err = cmp.Or(err, m.put(ctx, windowKey, text))
			return cmp.Or(err, errors.New("its profiler did not answer in time"))
		case !asked.Start.Equal(window.Start) || !asked.End.Equal(window.End):
			return hopeless{errors.New("its profiler recorded an earlier trial")}
		case !letters.has(profileKey):
			return errors.New("its profiler did not answer in time")
		}
		if err := gzipjson.Unpack(letters.BinaryData[profileKey], mostProfileBytes, into); err != nil {
			return hopeless{fmt.Errorf("its profiler's answer can't be read: %w", err)}
		}
		return nil
	})
}

// StopProfilers removes a workflow's profilers and their data. It does nothing on a cluster without the install.
func (c *Cluster) StopProfilers(ctx context.Context, workflowUID string) error {
	core, own := c.Client.CoreV1(), metav1.ListOptions{LabelSelector: WorkflowLabel + "=" + workflowUID}
	return errors.Join(lo.Reject([]error{
		core.Pods(ProfilerNamespace).DeleteCollection(ctx, metav1.DeleteOptions{}, own),
		core.ConfigMaps(ProfilerNamespace).DeleteCollection(ctx, metav1.DeleteOptions{}, own),
	}, func(err error, _ int) bool { return isNotInstalled(err) })...)
}

// removeExpiredProfilers tidies up after workflows that were deleted before they could. A pod goes with its mailbox.
func (c *Cluster) removeExpiredProfilers(ctx context.Context) {
	all, _ := c.profilerLetters(ctx, WorkflowLabel)
	for _, found := range all {
		if time.Since(found.CreationTimestamp.Time) > found.order().lifetime()+24*time.Hour {
			_ = c.ProfilerMailbox(found.Name).configMaps().Delete(ctx, found.Name, metav1.DeleteOptions{})
		}
	}
}

func (c *Cluster) profilerLetters(ctx context.Context, selector string) ([]letters, error) {
	list, err := c.Client.CoreV1().ConfigMaps(ProfilerNamespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	return lo.Map(lo.FromPtr(list).Items, func(found corev1.ConfigMap, _ int) letters { return letters{ConfigMap: found} }), err
}

func noProfile(node string, cause error) string {
	if cause == nil {
		return ""
	}
	return fmt.Sprintf("Node %s has no profile: %v.", node, cause)
}

func awaitUnlessHopeless(ctx context.Context, pending func() error) (final error) {
	last := await(ctx, func() error {
		err := pending()
		if isHopeless(err) {
			final, err = err, nil
		}
		return err
	})
	return cmp.Or(final, last)
}

func isHopeless(err error) bool {
	_, is := errors.AsType[hopeless](err)
	return is
}

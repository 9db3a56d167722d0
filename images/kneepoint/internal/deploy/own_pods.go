package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	strictjson "sigs.k8s.io/json"

	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// fitPods has every workload measured, and puts every pod on the measured nodes.
func (a *fitting) fitPods(autoscaled map[string]int) {
	if lo.CountBy(a.Objects, func(object *unstructured.Unstructured) bool { return hasPods(object) && !a.isReadable(object) }) > 0 {
		return
	}
	replicas := a.countPods(autoscaled)
	targets, port := a.findTarget(replicas)
	homes := homeNodes(a.Objects, a.run, replicas)
	for _, object := range a.Objects {
		if !hasPods(object) {
			continue
		}
		if isJob(object) {
			a.fitJob(object)
		}
		a.problems = append(a.problems, editPod(object, func(pod *corev1.PodTemplateSpec) {
			a.fitAnyPod(object, &pod.Spec)
			a.place(object, pod, homes[object.GetName()])
			if isJob(object) {
				return
			}
			isTarget := slices.Contains(targets, object)
			if isTarget {
				a.awaitPort(object, &pod.Spec, port)
			}
			a.fitMeasuredPod(object, pod)
			a.pointTracers(object, &pod.Spec, isTarget)
		}))
	}
	a.problems = lo.Compact(append(a.problems, checkResources(a.Objects, a.run)...))
}

// countPods sets each workload's replicas, and returns them.
func (a *fitting) countPods(autoscaled map[string]int) map[string]int {
	counts := map[string]int{}
	var scalable []string
	for _, object := range a.Objects {
		name := object.GetName()
		if object.GetKind() == "DaemonSet" {
			counts[name] += a.run.Nodes
		} else if isWorkload(object) {
			written, isWritten, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
			count := cmp.Or(a.run.Replicas[name], autoscaled[name], lo.Ternary(isWritten, int(written), 1))
			a.problems = append(a.problems, unstructured.SetNestedField(object.Object, int64(count), "spec", "replicas"))
			counts[name], scalable = counts[name]+count, append(scalable, name)
		}
	}
	for _, name := range lo.Without(sortedKeys(a.run.Replicas), scalable...) {
		a.problems = append(a.problems, fmt.Errorf("replicas: %q is not one of %s", name, listed(scalable)))
	}
	if pods := lo.Sum(lo.Values(counts)); pods < a.run.Nodes {
		a.problems = append(a.problems, fmt.Errorf("nodes: the application has %d pod(s), so some of the %d nodes would be paid for "+
			"and stand idle: give it more with replicas", pods, a.run.Nodes))
	} else if a.run.Nodes > 1 && slices.Max(lo.Values(counts)) < a.run.Nodes {
		a.Notes = append(a.Notes, fmt.Sprintf("No workload has a pod for each of the %d nodes, so more nodes may not raise the knee: see replicas.", a.run.Nodes))
	}
	return counts
}

// isReadable notes the fields that editPod would lose without a word, which are usually slips.
func (a *fitting) isReadable(object *unstructured.Unstructured) bool {
	var typed struct {
		Replicas *int32                 `json:"replicas"`
		Template corev1.PodTemplateSpec `json:"template"`
	}
	fields, _ := object.Object["spec"].(map[string]any)
	encoded, err := json.Marshal(lo.PickByKeys(fields, []string{"replicas", "template"}))
	if err == nil {
		var unknown []error
		unknown, err = strictjson.UnmarshalStrict(encoded, &typed)
		for _, field := range unknown {
			a.note(object, "it has the %v, which is left out", field)
		}
	}
	if mistyped, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		err = fmt.Errorf("%s is a %s, where Kubernetes takes %s", mistyped.Field, mistyped.Value, mistyped.Type.Kind())
	}
	if err == nil && len(typed.Template.Spec.Containers) == 0 {
		err = errors.New("it has no containers")
	}
	if err != nil {
		a.refuse(object, "can't be used: %v", err)
	}
	return err == nil
}

func (a *fitting) fitJob(job *unstructured.Unstructured) {
	fields := job.Object["spec"].(map[string]any) // isReadable has found a pod in it.
	stage := cmp.Or(spec.Stage(job.GetLabels()[spec.StageLabel]), spec.DeployStage)
	setLabel(job, spec.StageLabel, string(stage))
	if job.GetAnnotations()["helm.sh/hook"] != "" {
		a.note(job, "as a hook it has no order: it starts with everything else, and must wait or retry for what it needs")
	}
	fields["suspend"] = stage != spec.DeployStage
	// The run must be able to see that the Job has finished, and to copy it.
	delete(fields, "ttlSecondsAfterFinished")
}

func (a *fitting) fitAnyPod(object *unstructured.Unstructured, pod *corev1.PodSpec) {
	// A mirror is for the images that Kneepoint names, and wouldn't have the user's own.
	images := a.run
	images.Registry = ""
	setImages(pod, images)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i, container := range containers {
			// The end of its log then says why a container crashed.
			containers[i].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
			if container.Image == "" {
				a.refuse(object, "has no image for the container %s", container.Name)
			} else if params.CheckPinned(container.Image) != nil {
				a.note(object, "the image %s has no numbered tag or digest, so another run may get another program", container.Image)
			}
		}
	}
	for _, volume := range pod.Volumes {
		if !isOwnVolume(volume.VolumeSource) {
			a.refuse(object, "mounts %s, an existing volume whose data the load would change: use an emptyDir or a new claim", volume.Name)
		}
	}
	if pod.PriorityClassName != "" || pod.Priority != nil {
		a.note(object, "its priority is left out, so that it can't evict other people's pods")
		pod.PriorityClassName, pod.Priority, pod.PreemptionPolicy = "", nil, nil
	}
}

// isOwnVolume reports whether a volume holds only what the run puts into it.
func isOwnVolume(v corev1.VolumeSource) bool {
	if v.Ephemeral != nil {
		claim := lo.FromPtr(v.Ephemeral.VolumeClaimTemplate).Spec
		return claim.VolumeName == "" && claim.Selector == nil
	}
	v.EmptyDir, v.ConfigMap, v.Secret, v.Projected, v.DownwardAPI, v.Image, v.PersistentVolumeClaim = nil, nil, nil, nil, nil, nil, nil
	return v == corev1.VolumeSource{}
}

// place replaces a pod's own choice of nodes with the run's, and spreads a workload's replicas evenly over those.
func (a *fitting) place(object *unstructured.Unstructured, pod *corev1.PodTemplateSpec, home string) {
	theirs := lo.FromPtr(pod.Spec.Affinity)
	if pod.Spec.NodeName != "" || len(lo.OmitByKeys(pod.Spec.NodeSelector, []string{corev1.LabelOSStable})) > 0 ||
		theirs.NodeAffinity != nil || theirs.PodAntiAffinity != nil || len(pod.Spec.TopologySpreadConstraints) > 0 {
		a.note(object, "its own choice of nodes gives way to the run's, which node-selector and nodes make")
	}
	// A volume, or a pod that it must be near, may tie a pod to any of the nodes.
	isTied := theirs.PodAffinity != nil || hasClaims(object, pod.Spec)
	affinity := placement.Affinity(lo.Ternary(home == "" || isTied || isJob(object), a.run.NodeNames, []string{home}))
	if len(a.run.NodeNames) == 0 {
		affinity = placement.OffLoadNodes()
	}
	affinity.PodAffinity = theirs.PodAffinity
	pod.Spec.Affinity, pod.Spec.NodeName, pod.Spec.NodeSelector, pod.Spec.TopologySpreadConstraints = &affinity, "", nil, nil
	pod.Spec.Tolerations = append(pod.Spec.Tolerations, a.run.Tolerations...)
	if !isJob(object) && object.GetKind() != "DaemonSet" {
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			TopologyKey: corev1.LabelHostname, MaxSkew: 1, WhenUnsatisfiable: lo.Ternary(isTied, corev1.ScheduleAnyway, corev1.DoNotSchedule),
			LabelSelector: &metav1.LabelSelector{MatchLabels: lo.Assign(pod.Labels)},
		}}
	}
}

func hasClaims(object *unstructured.Unstructured, pod corev1.PodSpec) bool {
	templates, _, _ := unstructured.NestedSlice(object.Object, "spec", "volumeClaimTemplates")
	return len(templates) > 0 || slices.ContainsFunc(pod.Volumes, func(volume corev1.Volume) bool { return volume.PersistentVolumeClaim != nil })
}

func (a *fitting) fitMeasuredPod(object *unstructured.Unstructured, pod *corev1.PodTemplateSpec) {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, measuredLabel, "true")
	// A node autoscaler must not move a pod in the middle of a trial.
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "cluster-autoscaler.kubernetes.io/safe-to-evict", "false")
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "karpenter.sh/do-not-disrupt", "true")
	for i := range pod.Spec.Containers {
		container := &pod.Spec.Containers[i]
		setResources(pod, container, a.run.Resources[resourceName(object.GetName(), &pod.Spec, i)])
		if limit := container.Resources.Limits.Cpu(); !limit.IsZero() {
			a.note(object, "a CPU limit of %s may set the knee before the hardware does", limit)
		}
	}
	if !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil || c.StartupProbe != nil }) {
		a.note(object, "with no readiness probe, it counts as ready as soon as it starts")
	}
}

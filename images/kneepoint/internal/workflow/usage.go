package workflow

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	usageTimeout = 6 * time.Second
	labCPUsLabel = "kneepoint.io/lab-cpus"
)

// measureUsage returns a trial's usage and power from the samples that Prometheus holds by now.
func (s Steps) measureUsage(ctx context.Context, run record.Result, t record.Trial, parts []record.Part) (*record.Usage, *record.PowerReading) {
	ctx, cancel := context.WithTimeout(ctx, usageTimeout)
	defer cancel()
	during := observe.Window{Start: t.Start, End: t.End}
	if t.Start.IsZero() || during.Length() < time.Second {
		return &record.Usage{NotMeasured: []string{"Usage and power are not measured: the trial sent no load."}}, nil
	}

	var measured record.Usage
	prometheus, target, usageErr := s.observed(ctx, run)
	powerErr := usageErr
	if usageErr == nil {
		var sensor sync.WaitGroup
		if run.Power != nil && !run.Power.Estimated {
			sensor.Go(func() { t.Power, powerErr = observe.MeasurePower(ctx, prometheus, *run.Power, target.Hosts(), during) })
		}
		measured, usageErr = s.measurePods(ctx, run.Plan.Deployment, prometheus, target, during, t.AchievedRPS)
		sensor.Wait()
	}
	if run.Power != nil && run.Power.Estimated {
		t.Power, powerErr = estimateOf(run.Plan.Power).Read(measured.Nodes)
	}

	if usageErr != nil {
		measured.NotMeasured = append(measured.NotMeasured, fmt.Sprintf("Usage is not measured: %v.", usageErr))
	}
	if run.Power != nil && powerErr != nil {
		measured.NotMeasured = append(measured.NotMeasured, fmt.Sprintf("Power is not measured: %v.", powerErr))
	}
	measured.GeneratorCores = generatorCores(t, parts)
	return &measured, t.Power
}

func (s Steps) measurePods(ctx context.Context, d spec.Deployment, prometheus observe.Prometheus, target observe.Target, during observe.Window, repliesPerS *float64) (record.Usage, error) {
	pods, err := s.measuredPods(ctx, d)
	if err != nil {
		return record.Usage{}, err
	}
	for _, pod := range pods {
		if pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			target.Pods = append(target.Pods, usagePod(d, pod))
		}
	}
	return observe.MeasureUsage(ctx, prometheus, target, during, ptr.Deref(repliesPerS, 0))
}

// generatorCores adds up what each load pod measured of itself, over exactly its window.
func generatorCores(t record.Trial, parts []record.Part) *float64 {
	if len(parts) != t.Spec.Pods {
		return nil
	}
	total := 0.0
	for _, part := range parts {
		if part.Generator.CPUCores == nil {
			return nil
		}
		total += *part.Generator.CPUCores
	}
	return &total
}

// observed returns the run's Prometheus, and its measured nodes with the addresses by which exporters may know them.
func (s Steps) observed(ctx context.Context, run record.Result) (observe.Prometheus, observe.Target, error) {
	target := observe.Target{Namespace: run.Plan.Deployment.MeasuredNamespace()}
	nodes, err := s.Nodes.Nodes(ctx)
	if err != nil {
		return nil, target, err
	}
	for _, measured := range run.Nodes.Measured {
		machine := observe.Machine{Host: observe.Host{Name: measured.Name}, CPUs: float64(measured.CPUs), IsCgroup: run.Nodes.Lab}
		if i := slices.IndexFunc(nodes, func(node corev1.Node) bool { return node.Name == measured.Name }); i >= 0 {
			// Nodes behind one gateway can share an external address.
			machine.Addresses = addressesOf(nodes, measured.Name, corev1.NodeInternalIP)
			machine.PodCPUCap, _ = strconv.ParseFloat(nodes[i].Labels[labCPUsLabel], 64)
		}
		target.Machines = append(target.Machines, machine)
	}
	prometheus, err := s.prometheus(ctx, run.Plan.Monitoring)
	return prometheus, target, err
}

func usagePod(d spec.Deployment, pod corev1.Pod) observe.Pod {
	described := observe.Pod{Name: pod.Name, UID: string(pod.UID), Service: pod.Name, Node: pod.Spec.NodeName}
	if d.AlreadyRuns() {
		described.Service = d.Own.Target.Service
	} else if owner := metav1.GetControllerOf(&pod); owner != nil {
		// A Deployment's ReplicaSet has its name, and the hash.
		described.Service = strings.TrimSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	}
	for _, container := range pod.Spec.Containers {
		described.LimitCores = append(described.LimitCores, float64(container.Resources.Limits.Cpu().MilliValue())/1000)
	}
	return described
}

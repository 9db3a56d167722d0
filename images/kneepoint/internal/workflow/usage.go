package workflow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	usageTimeout = 6 * time.Second
	// A trial's window is by a node's clock and most samples are by Prometheus's.
	allowedClockSkew = 2 * time.Second
	labCPUsLabel     = "kneepoint.io/lab-cpus"
)

// checkSeries notes the series that the measured nodes lack, as a knee needs none of them, and chooses the run's meter.
// Only a sensor that was asked for by name and is absent is a problem.
func (s Steps) checkSeries(ctx context.Context, run *record.Result) []error {
	if len(run.Nodes.Measured) == 0 {
		return nil
	}
	prometheus, target, err := s.observed(ctx, *run)
	if err != nil {
		return []error{err}
	}
	missing, err := observe.MissingSeries(ctx, prometheus, target.Hosts(), time.Time{})
	if err != nil {
		missing = []string{fmt.Sprintf("Whether Prometheus has the nodes' series is unknown: %v.", err)}
	}
	run.Note(record.NoteMonitoring, missing...)
	if skew := clockSkew(ctx, prometheus); skew > allowedClockSkew {
		run.Notef(record.NoteMonitoring, "Prometheus's clock is at least %s from this node's, which shifts the window of each trial's CPU and power.",
			skew.Truncate(time.Second))
	}
	if err := s.chooseMeter(ctx, prometheus, target.Hosts(), run); err != nil {
		return []error{err}
	}
	return nil
}

// clockSkew is how far Prometheus's present is outside the time that asking for it took, or 0 if it doesn't say.
func clockSkew(ctx context.Context, prometheus observe.Prometheus) time.Duration {
	asked := time.Now()
	present, err := prometheus.At(ctx, "vector(time())", time.Time{})
	if err != nil || len(present) == 0 {
		return 0
	}
	theirs := time.UnixMilli(int64(math.Round(float64(present[0].Value) * 1000)))
	return max(0, asked.Sub(theirs), time.Until(theirs))
}

func (s Steps) chooseMeter(ctx context.Context, prometheus observe.Prometheus, hosts []observe.Host, run *record.Result) error {
	asked := run.Plan.Power
	if run.Nodes.SharedMachine && !run.Nodes.Lab {
		run.Note(record.NoteNoPower, "Power is not measured, as nodes that share a machine would each count all of its watts.")
		return nil
	}
	reason := errors.New("the parameter power is none")
	if asked.Source != observe.NoPower {
		var meter record.Meter
		if meter, reason = observe.FindMeter(ctx, prometheus, asked.Source, hosts, time.Time{}); reason == nil {
			run.Power = &meter
			if asked.PeakWatts > 0 {
				run.Notef(record.NoteUnusedEstimate, "idle-watts and peak-watts are not used, as the nodes have a sensor (%s); power=none gives the estimate.", meter.Source)
			}
			return nil
		}
		if asked.Source != observe.AutoSensor {
			return fmt.Errorf("power: %s can't be read: %w", asked.Source, reason)
		}
	}

	var absent observe.NoSensor
	if errors.As(reason, &absent) {
		s.say("%v.", absent)
		reason = errors.New("the measured nodes have no sensor in common")
	}
	switch {
	case asked.PeakWatts > 0:
		var names []string
		for _, host := range hosts {
			names = append(names, host.Name)
		}
		run.Power = new(estimateOf(asked).Meter(names))
		run.Notef(record.NoteEstimatedPower, "Power is an estimate from CPU use, between %g W and %g W a node, as %v.", asked.IdleWatts, asked.PeakWatts, reason)
	case asked.Source != observe.NoPower:
		run.Notef(record.NoteNoPower, "Power is not measured, as %v. idle-watts and peak-watts give an estimate.", reason)
	}
	return nil
}

func estimateOf(asked spec.Power) observe.PowerEstimate {
	return observe.PowerEstimate{IdleWatts: asked.IdleWatts, PeakWatts: asked.PeakWatts}
}

// Idle leaves the application without load for a while, and saves the watts that the nodes drew.
// An estimate has its idle watts already, and so has a step that is repeated.
func (s Steps) Idle(ctx context.Context, run record.Result) error {
	if run.Power == nil || run.Power.Idle != nil {
		return nil
	}
	start := time.Now()
	idle := observe.Window{Start: start, End: start.Add(time.Duration(run.Plan.Power.IdleS) * time.Second)}
	s.say("Reading idle power for %s", idle.Length())
	if err := poll.Sleep(ctx, idle.Length()); err != nil {
		return err
	}

	var reading *record.PowerReading
	prometheus, target, err := s.observed(ctx, run)
	if err == nil {
		reading, err = observe.MeasurePower(ctx, prometheus, *run.Power, target.Hosts(), idle)
	}
	if err != nil {
		note := fmt.Sprintf("Idle power is not measured: %v.", err)
		s.say("Note: %s", note)
		return s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Note(record.NoteNoIdlePower, note) })
	}
	s.say("Idle: %.1f W (%s, %s)", reading.Watts, run.Power.Source, run.Power.Scope)
	meter := *run.Power
	meter.Idle = reading
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Power = &meter })
}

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
		measured, usageErr = s.measurePods(ctx, prometheus, target, during, t.AchievedRPS)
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

func (s Steps) measurePods(ctx context.Context, prometheus observe.Prometheus, target observe.Target, during observe.Window, repliesPerS *float64) (record.Usage, error) {
	pods, err := s.Pods.Pods(ctx, target.Namespace, cluster.MeasuredPods)
	if err != nil {
		return record.Usage{}, err
	}
	for _, pod := range pods {
		if pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			target.Pods = append(target.Pods, usagePod(pod))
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
	target := observe.Target{Namespace: run.Plan.Deployment.Namespace}
	nodes, err := s.Nodes.Nodes(ctx)
	if err != nil {
		return nil, target, err
	}
	for _, measured := range run.Nodes.Measured {
		machine := observe.Machine{Host: observe.Host{Name: measured.Name}, CPUs: float64(measured.CPUs), IsCgroup: run.Nodes.Lab}
		if i := slices.IndexFunc(nodes, func(node corev1.Node) bool { return node.Name == measured.Name }); i >= 0 {
			for _, address := range nodes[i].Status.Addresses {
				// Nodes behind one gateway can share an external address.
				if address.Type == corev1.NodeInternalIP {
					machine.Addresses = append(machine.Addresses, address.Address)
				}
			}
			machine.PodCPUCap, _ = strconv.ParseFloat(nodes[i].Labels[labCPUsLabel], 64)
		}
		target.Machines = append(target.Machines, machine)
	}
	prometheus, err := s.prometheus(ctx, run.Plan.Monitoring)
	return prometheus, target, err
}

func usagePod(pod corev1.Pod) observe.Pod {
	described := observe.Pod{Name: pod.Name, UID: string(pod.UID), Service: pod.Name, Node: pod.Spec.NodeName}
	if owner := metav1.GetControllerOf(&pod); owner != nil {
		// A Deployment's ReplicaSet has its name, and the hash.
		described.Service = strings.TrimSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	}
	for _, container := range pod.Spec.Containers {
		described.LimitCores = append(described.LimitCores, float64(container.Resources.Limits.Cpu().MilliValue())/1000)
	}
	return described
}

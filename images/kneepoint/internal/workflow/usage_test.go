//go:build integration

package workflow

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
)

// observedRun is a saved run on one capped lab node, with one pod.
func observedRun(t *testing.T, prometheusURL, node string, assignments ...string) (Steps, record.Result) {
	s := newSteps(t,
		&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node, Labels: map[string]string{labCPUsLabel: "0.5"}}},
		&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Name: "text-service-5d9f-x", Namespace: "kp-nightly-v2",
				Labels:          map[string]string{"kneepoint.io/measured": "true", "pod-template-hash": "5d9f"},
				OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "text-service-5d9f", Controller: new(true)}},
			},
			Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{
				Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("300m")}},
			}}},
		})
	run := created(t, s, planOf(t, append(assignments, "prometheus-url="+prometheusURL)...), "aaaaaaaa")
	run.Nodes = record.Placement{Measured: []record.Node{{Name: node, CPUs: 2}}, Lab: true}
	return s, run
}

func TestTheStepsObserveARealPrometheus(t *testing.T) {
	// The history runs on into the future, for the idle step to wait through.
	history := &promtest.History{Origin: time.Now().Add(-time.Minute)}
	seconds := promtest.Every(0.5, 0, 300)
	history.Add(`node_rapl_package_joules_total{instance="metal",path="/host/sys/class/powercap/intel-rapl:0"}`, promtest.Growing(20, 10, 30), seconds)
	history.Add(`kneepoint_container_cpu_usage_seconds_total{node="vm",id="/kubepods"}`, promtest.Growing(0.25, 10, 30), seconds)
	history.Add(`kneepoint_container_cpu_usage_seconds_total{namespace="kp-nightly-v2",pod="text-service-5d9f-x",id="/kubepods/podab-12"}`,
		promtest.Growing(0.2, 10, 30), seconds)
	url := promtest.Holding(t, history).URL
	measure := func(s Steps, run record.Result, parts ...record.Part) record.Trial {
		done := record.Trial{Number: 1, Outcome: record.Outcome{Start: history.At(10), End: history.At(30), AchievedRPS: new(100.0), Spec: record.TrialSpec{Pods: 2}}}
		done.Usage, done.Power = s.measureUsage(t.Context(), run, done, parts)
		return done
	}
	near := func(got, want float64) bool { return math.Abs(got/want-1) < 1e-3 }

	t.Run("a sensor", func(t *testing.T) {
		s, run := observedRun(t, url, "metal", "idle-duration=2s")
		if problems := s.checkSeries(t.Context(), &run); len(problems) > 0 || run.Power == nil || run.Power.Source != "rapl" {
			t.Fatal(problems, run.Power)
		}
		if notes := strings.Join(run.Notes, " "); !strings.Contains(notes, "node_cpu_seconds_total") || strings.Contains(notes, "clock") {
			t.Error(notes)
		}
		if err := s.Idle(t.Context(), run); err != nil {
			t.Fatal(err)
		}
		if saved, err := s.Runs.Get(t.Context(), run.Run); err != nil || !near(saved.Power.Idle.Watts, 100) {
			t.Error(saved.Power, err)
		}
		part := record.Part{Generator: record.Generator{CPUCores: new(0.25)}}
		done := measure(s, run, part, part)
		service := done.Usage.Services[0]
		if !near(done.Power.Watts, 20) || service.Name != "text-service" || *service.PodLimitCores != 0.3 ||
			!near(*done.Usage.CPUMSPerRequest, 2) || *done.Usage.GeneratorCores != 0.5 {
			t.Errorf("%+v %+v", done.Power, done.Usage)
		}
	})

	t.Run("no sensor", func(t *testing.T) {
		s, run := observedRun(t, url, "vm")
		if problems := s.checkSeries(t.Context(), &run); len(problems) > 0 || run.Power != nil || !strings.Contains(fmt.Sprint(run.Notes), "Power is not measured") {
			t.Error(problems, run.Power, run.Notes)
		}
		if done := measure(s, run); done.Power != nil || done.Usage.GeneratorCores != nil {
			t.Error(done.Power, done.Usage)
		}
		s, run = observedRun(t, url, "vm", "power=ipmi", "idle-watts=100", "peak-watts=300")
		if problems := s.checkSeries(t.Context(), &run); len(problems) != 1 || !strings.Contains(problems[0].Error(), "ipmi_dcmi_power_consumption_watts for vm") {
			t.Error(problems)
		}
	})

	t.Run("an estimate", func(t *testing.T) {
		s, run := observedRun(t, url, "vm", "idle-watts=100", "peak-watts=300", "idle-duration=1h")
		if problems := s.checkSeries(t.Context(), &run); len(problems) > 0 || !run.Power.Estimated || s.Idle(t.Context(), run) != nil {
			t.Fatal(problems, run.Power)
		}
		if done := measure(s, run); !near(done.Power.Watts, 200) {
			t.Error(done.Power)
		}
	})

	t.Run("a Prometheus that has gone", func(t *testing.T) {
		s, run := observedRun(t, url, "metal")
		s.checkSeries(t.Context(), &run)
		broken := httptest.NewServer(http.NotFoundHandler())
		defer broken.Close()
		run.Plan.Monitoring.PrometheusURL = broken.URL
		if done := measure(s, run); done.Power != nil || len(done.Usage.Nodes) > 0 || len(done.Usage.NotMeasured) != 2 {
			t.Error(done.Power, done.Usage)
		}
	})
}

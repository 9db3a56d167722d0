package deploy

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const otlpPrefix = "OTEL_EXPORTER_OTLP_"

// pointTracers aims a pod's OpenTelemetry settings at the run's Jaeger, if the pod has any, or the document has traces.
// The load then doesn't flood the application's usual collector either.
func (a *fitting) pointTracers(workload *unstructured.Unstructured, pod *corev1.PodSpec, isTarget bool) {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		theirs := settingsOf(a.Objects, *container, "OTEL_.*")
		endpoint := cmp.Or(theirs[otlpPrefix+"TRACES_ENDPOINT"], theirs[otlpPrefix+"ENDPOINT"])
		if a.run.OTLPEndpoint == "" || (endpoint == "" && a.document.Traces == nil) {
			continue
		}
		// The diagnosis ties a trace's services to workloads by name.
		ours := map[string]string{
			otlpPrefix + "TRACES_ENDPOINT": strings.TrimSuffix(a.run.OTLPEndpoint, "/") + "/v1/traces",
			otlpPrefix + "TRACES_PROTOCOL": "http/protobuf",
			"OTEL_TRACES_SAMPLER":          "parentbased_traceidratio",
			"OTEL_TRACES_SAMPLER_ARG":      strconv.FormatFloat(a.run.TraceSampling, 'f', -1, 64),
			"OTEL_RESOURCE_ATTRIBUTES":     "kneepoint.run=" + a.run.TraceTag(),
			"OTEL_SERVICE_NAME":            workload.GetName(),
		}
		if cmp.Or(theirs[otlpPrefix+"TRACES_PROTOCOL"], theirs[otlpPrefix+"PROTOCOL"]) == "grpc" || strings.Contains(endpoint, ":4317") {
			ours[otlpPrefix+"TRACES_ENDPOINT"], ours[otlpPrefix+"TRACES_PROTOCOL"] = httpPort.ReplaceAllString(a.run.OTLPEndpoint, ":4317"), "grpc"
		}
		container.Env = slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool { return ours[variable.Name] != "" })
		for _, name := range sortedKeys(ours) {
			container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: ours[name]})
		}
		if isTarget {
			a.TraceService = cmp.Or(a.TraceService, workload.GetName())
		}
	}
}

// httpPort is OTLP's for HTTP. That for gRPC is one below.
var httpPort = regexp.MustCompile(`:4318/?$`)

package spec

import (
	"cmp"
	"fmt"
)

// Application is an application.yaml: all that a run knows of what it measures.
type Application struct {
	Name string `json:"name"`
	// Apps are the values of the parameter app that choose it.
	Apps []string `json:"apps"`
	// Summary is for the plan, and Description for the report.
	Summary     Template `json:"summary"`
	Description Template `json:"description"`

	Deploy Manifests `json:"deploy"`
	// Target is the Service that gets the load.
	Target Service `json:"target"`
	// Mix, if set, is the request mix, whatever the parameter workload says.
	Mix string `json:"mix"`
	// Capacity, if it is known, is the requests a second that the application is built to serve.
	Capacity Template `json:"capacity"`
	// Hooks is the Service that looks after the data. An application without data has none.
	Hooks  Hooks   `json:"hooks"`
	Needs  Needs   `json:"needs"`
	Traces Tracing `json:"traces"`
	// Sidecars gives the workload of each further container that the parameter resources can name.
	Sidecars map[string]string `json:"sidecars"`
	// SingleThreaded are the workloads that can't use more than one core, and the program that they run.
	SingleThreaded struct {
		Workloads Pattern `json:"workloads"`
		Program   string  `json:"program"`
	} `json:"singleThreaded"`
	Parameters []Condition `json:"parameters"`
	// Refusal, if set, is why the parameters that led here can't be run.
	Refusal string `json:"refusal"`
}

// Service is a port of a Service, in the run's namespace unless it names another.
type Service struct {
	Service   string `json:"service"`
	Port      int    `json:"port"`
	Namespace string `json:"namespace,omitempty"`
	// Scheme is http if it is empty.
	Scheme string `json:"scheme,omitempty"`
}

// URL leaves the domain to the pod's own resolver, so that cluster-domain can't aim the load at other hosts.
func (s Service) URL(namespace string) string {
	return fmt.Sprintf("%s://%s.%s.svc:%d", cmp.Or(s.Scheme, "http"), s.Service, cmp.Or(s.Namespace, namespace), s.Port)
}

// Hooks is the server of the hooks that package hook describes.
type Hooks struct {
	Service
	// File is a parameter. If it gives a URL or a ConfigMap, the hooks get the text there.
	File string `json:"file"`
}

// Manifests says how the objects are made. Its paths start at the document's folder.
type Manifests struct {
	Folder     string   `json:"folder"`
	Kustomize  string   `json:"kustomize"`
	Components []string `json:"components"`
	// Charts are the kustomizations that name Helm charts.
	Charts   []string      `json:"charts"`
	Replicas []ReplicaRule `json:"replicas"`
	// Values are by KIND/NAME, and then by a key of a ConfigMap or a Secret, a variable of a workload, or a value of a Chart.
	Values map[Pattern]map[string]Template `json:"values"`
	// StoreVariables hold the addresses of stores that a reset empties, which an overlay must not aim outside the run.
	StoreVariables Pattern `json:"storeVariables"`
	// Images are the short names that the parameter images takes.
	Images  []string `json:"images"`
	Archive Archive  `json:"archive"`
}

// ReplicaRule sets the count of some workloads, or says why the parameter replicas can't.
type ReplicaRule struct {
	Workloads Pattern  `json:"workloads"`
	Count     Template `json:"count"`
	Fixed     string   `json:"fixed"`
}

// Archive is a .tar.gz, some of whose files become ConfigMaps. The parameter upstream-source replaces its URL.
type Archive struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Checksum covers the files used rather than the archive, whose bytes a host may not keep stable. It is the
	// SHA-256 of what sha256sum prints for them, in byte order of their paths.
	Checksum string `json:"checksum"`
	// ConfigMaps gives the folder of each, from which it takes the files that end in Suffix.
	ConfigMaps map[string]string `json:"configMaps"`
	Suffix     string            `json:"suffix"`
}

// Needs are what the application asks of the measured nodes.
type Needs struct {
	// AMD64 lists the choices whose published images run on nothing else.
	AMD64 []struct {
		Choice  string   `json:"choice"`
		Instead string   `json:"instead"`
		Images  []string `json:"images"`
	} `json:"amd64"`
	// IPv4 has a refusal for each choice that can't run where pods' first addresses are IPv6.
	IPv4 []string `json:"ipv4"`
	// RecentCPU is a program that needs AVX or ARMv8.2, unless its image is replaced by one that Versions doesn't match.
	RecentCPU struct {
		Program  string  `json:"program"`
		Image    string  `json:"image"`
		Versions Pattern `json:"versions"`
	} `json:"recentCPU"`
}

// Tracing says how to read the application's traces.
type Tracing struct {
	// Service is the tracer's name for the front end. An application that sends no traces has none.
	Service string `json:"service"`
	// FlushSeconds is how long spans wait in the application's batches and then in Jaeger's.
	FlushSeconds float64 `json:"flushSeconds"`
	// Stores ties workloads to the names that traces give the stores. Traced may use the groups of Workloads.
	Stores []struct {
		Workloads Pattern `json:"workloads"`
		Traced    Pattern `json:"traced"`
	} `json:"stores"`
}

// Condition says that some parameters have an effect only when another has one of certain values.
type Condition struct {
	When string   `json:"when"`
	Is   []string `json:"is"`
	Uses []string `json:"uses"`
}

// HasData reports whether the application has data to write, restore and check.
func (a Application) HasData() bool { return a.Hooks.Port != 0 }

// Serves reports whether a workload does the work of a service or a store in a trace.
func (t Tracing) Serves(workload, traced string) bool {
	for _, store := range t.Stores {
		if store.Workloads.Matches(workload) {
			return Pattern(store.Workloads.compile().ReplaceAllString(workload, string(store.Traced))).Matches(traced) || workload == traced
		}
	}
	return workload == traced
}

// IsStore reports whether a workload, or a name in a trace, is a store's.
func (t Tracing) IsStore(name string) bool {
	for _, store := range t.Stores {
		if store.Workloads.Matches(name) {
			return true
		}
	}
	return false
}

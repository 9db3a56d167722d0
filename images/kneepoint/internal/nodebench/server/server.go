// Package server makes the Kubernetes objects of the servers that a node benchmark's tool sends requests to.
package server

import (
	"errors"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	filesFolder = "/etc/kneepoint"
	binFolder   = "/opt/kneepoint"
	serverLabel = "kneepoint.io/server"
	user        = 65532
)

// Site is where a job's servers go.
type Site struct {
	// Node is the one that is measured, or empty for all.
	Node        string
	Nodes       record.Placement
	Tolerations []corev1.Toleration
	PullSecret  string
	// KneepointImage holds the program that starts each server.
	KneepointImage string
	// WorkflowNamespace is the only other namespace whose pods may reach the servers.
	WorkflowNamespace string
}

// Objects returns the objects of the job's server with the given index. Its Service is headless,
// so traffic goes from pod to pod.
func Objects(job nodebench.Job, index int, site Site) ([]*unstructured.Unstructured, error) {
	server := job.Test.Servers[index]
	nodes := site.Nodes.Named(site.Node)
	if server.BesideClient {
		nodes = site.Nodes.Load
	}
	values := job.Values()
	values.Dir, values.Port, values.Peers, values.Threads = filesFolder, server.Port, job.Hosts(server, site.Node), int(nodes[0].CPUs)
	if len(values.Peers) == 1 {
		// The pod's hosts file gives its address under this name, whether IPv4 or IPv6, before DNS does.
		values.Host, _, _ = strings.Cut(values.Peers[0], ".")
	}
	if index > 0 {
		values.Backends = job.Hosts(job.Test.Servers[index-1], site.Node)
	}
	files, filesErr := values.Each(server.Files)
	main, containerErr := container(server, values)
	if err := errors.Join(filesErr, containerErr); err != nil {
		return nil, err
	}
	main.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: placement.CPURequest(site.Nodes)}

	name := job.ServerName(server, site.Node)
	selector := map[string]string{serverLabel: name}
	meta := metav1.ObjectMeta{Name: name, Namespace: job.Namespace, Labels: map[string]string{serverLabel: name, cluster.RunLabel: job.Run}}
	pod := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(meta.Labels)}, Spec: podSpec(name, main, nodes, site)}
	pod.Annotations = map[string]string{"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
	if !server.BesideClient {
		pod.Labels["kneepoint.io/measured"] = "true"
	}
	return unstructure(
		&networkingv1.NetworkPolicy{TypeMeta: metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"}, ObjectMeta: meta, Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: selector},
			Ingress: []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{
				{PodSelector: &metav1.LabelSelector{}},
				{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: site.WorkflowNamespace}}},
			}}},
		}},
		&corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: meta, Data: files},
		&corev1.Service{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: meta, Spec: corev1.ServiceSpec{
			// Cassandra's first pod looks up its own name, as the seed, before it is ready.
			ClusterIP: corev1.ClusterIPNone, Selector: selector, PublishNotReadyAddresses: true,
			Ports: []corev1.ServicePort{{Port: int32(server.Port), TargetPort: intstr.FromInt(server.Port)}},
		}},
		&appsv1.StatefulSet{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}, ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
			ServiceName: name, Replicas: new(int32(job.Replicas(server))), Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: pod,
		}},
	)
}

func container(server nodebench.Server, values nodebench.Values) (corev1.Container, error) {
	command, commandErr := values.Command(server.Command)
	settings, envErr := values.Each(server.Env)
	probe := corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt(server.Port)}}
	if len(server.Probe) > 0 {
		probe = corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: verbatim(server.Probe...)}}
	}
	main := corev1.Container{
		Name: server.Name, Image: server.Image, ImagePullPolicy: corev1.PullIfNotPresent,
		Command:                  append([]string{binFolder + "/kneepoint", "launch", "--"}, verbatim(command...)...),
		ReadinessProbe:           &corev1.Probe{ProbeHandler: probe, PeriodSeconds: 2, TimeoutSeconds: 5},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: "files", MountPath: filesFolder}, {Name: "bin", MountPath: binFolder}},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		main.Env = append(main.Env, corev1.EnvVar{Name: name, Value: verbatim(settings[name])[0]})
	}
	return main, errors.Join(commandErr, envErr)
}

// verbatim keeps Kubernetes from expanding a $(NAME), so that a command means the same here as in a test's own pod.
func verbatim(words ...string) (escaped []string) {
	for _, word := range words {
		escaped = append(escaped, strings.ReplaceAll(word, "$", "$$"))
	}
	return escaped
}

func podSpec(name string, main corev1.Container, nodes []record.Node, site Site) corev1.PodSpec {
	spec := corev1.PodSpec{
		InitContainers: []corev1.Container{{
			Name: "install", Image: site.KneepointImage, ImagePullPolicy: corev1.PullIfNotPresent, Command: []string{"kneepoint", "load", "install", binFolder},
			VolumeMounts: main.VolumeMounts, SecurityContext: main.SecurityContext, Resources: main.Resources,
		}},
		Containers: []corev1.Container{main},
		Volumes: []corev1.Volume{{Name: "files", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}},
		}}, {Name: "bin", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		Affinity:    new(placement.Affinity(nodes)),
		Tolerations: site.Tolerations,
		TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{
			TopologyKey: corev1.LabelHostname, MaxSkew: 1, WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{serverLabel: name}},
		}},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(user)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: new(int64(1)),
	}
	if site.PullSecret != "" {
		spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: site.PullSecret}}
	}
	return spec
}

func unstructure(typed ...any) (objects []*unstructured.Unstructured, failure error) {
	for _, object := range typed {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		delete(fields, "status")
		objects, failure = append(objects, &unstructured.Unstructured{Object: fields}), errors.Join(failure, err)
	}
	return objects, failure
}

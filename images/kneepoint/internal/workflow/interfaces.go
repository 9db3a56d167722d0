package workflow

import (
	"context"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Workflows reads Argo's objects.
type Workflows interface {
	Workflow(ctx context.Context, name string) (cluster.Workflow, error)
	TemplateDefaults(ctx context.Context, name string) (map[string]string, error)
	WorkflowRuns(ctx context.Context, name, uid string) (bool, error)
	AwaitSteps(ctx context.Context, workflowUID string) error
}

// Causes says why a workflow, a step or a connection failed, or would.
type Causes interface {
	WhyEnded(ctx context.Context, name, uid string) string
	FailedStep(ctx context.Context, name, uid string) (step string, lost bool)
	Refusal(ctx context.Context, name, uid string) string
	LimitsAgainst(ctx context.Context, pods int, requests corev1.ResourceList) (refusals []string, err error)
	PoliciesAgainst(ctx context.Context, from, address string) []string
}

// Titles keeps the workflow's row in the Argo UI's list.
type Titles interface {
	FindWorkflow(ctx context.Context, name, uid string) (*cluster.ListedWorkflow, error)
	ReportNodes(ctx context.Context, workflow string) (map[string]string, error)
	Retitle(ctx context.Context, workflow cluster.ListedWorkflow, title, description string) error
}

// Inputs reads what the user has put in the workflows' namespace.
type Inputs interface {
	Settings(ctx context.Context) (map[string]string, error)
	Secret(ctx context.Context, name string) (map[string][]byte, error)
	File(ctx context.Context, name string) ([]byte, error)
	Files(ctx context.Context, name string) (map[string][]byte, error)
}

// Services reads a Service that already runs, or one that the run has exposed.
type Services interface {
	Service(ctx context.Context, target spec.Service) (*corev1.Service, error)
	PodsBehind(ctx context.Context, target spec.Service) ([]corev1.Pod, error)
}

// Nodes reads the cluster's nodes.
type Nodes interface {
	Nodes(ctx context.Context) ([]corev1.Node, error)
	Cordoned(ctx context.Context, names []string) []string
	NodeTroubles(ctx context.Context, names []string, since time.Time) ([]string, error)
}

// Namespaces makes and removes the runs' namespaces.
type Namespaces interface {
	CreateNamespace(ctx context.Context, name, run, workflow, workflowUID string, keep bool) error
	CopySecret(ctx context.Context, name, namespace string) error
	Namespace(ctx context.Context, workflowUID, name string) (cluster.RunNamespace, error)
	DeleteNamespaces(ctx context.Context, workflowUID string, names ...string) error
}

// Workloads runs what is measured.
type Workloads interface {
	Apply(ctx context.Context, namespace string, objects []*unstructured.Unstructured) error
	AwaitReady(ctx context.Context, namespace string) error
	Unready(ctx context.Context, namespace string) error
	DeleteMeasuredPods(ctx context.Context, namespace string) error
	AwaitDeletedPods(ctx context.Context, namespace string) error
	Park(ctx context.Context, namespace string, nodes []string) error
	Unpark(ctx context.Context, namespace string) error
	StartJobs(ctx context.Context, namespace string, stage spec.Stage) error
	RemoveStatefulSets(ctx context.Context, namespace string) error
}

// Pods lists and deletes pods.
type Pods interface {
	Pods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error)
	DeletePod(ctx context.Context, pod corev1.Pod) error
}

// Clients reaches the load clients outside the cluster.
type Clients interface {
	AdmitClients(ctx context.Context, namespace string, packed []byte) error
	CloseToClients(ctx context.Context, namespace string) error
	MakeOffer(ctx context.Context, order cluster.Order, workflowUID string) error
	Offers(ctx context.Context) ([]cluster.Offer, error)
	WithdrawOffers(ctx context.Context, namespace string) error
}

// Profilers runs perf on nodes.
type Profilers interface {
	CheckProfiler(ctx context.Context) error
	StartProfilers(ctx context.Context, order cluster.ProfileOrder) (notMeasured []string)
	CollectProfiles(ctx context.Context, run string, nodes []string, start, end time.Time, workloads map[string]string) ([]record.NodeProfile, []string)
	StopProfilers(ctx context.Context, workflowUID string) error
}

// Hooks calls one of the application's hooks, as hook.Call does.
type Hooks func(ctx context.Context, address string, name hook.Name, request hook.Request, log io.Writer) (hook.Reply, error)

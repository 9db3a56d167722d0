// Package cluster is the client of Kubernetes: a run's namespace and pods, Argo's workflows, the saved runs and their queue.
package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"

	"kneepoint/images/kneepoint/internal/plumbing/poll"
)

// Labels that tie objects to runs and pods to their part in one.
const (
	RunLabel      = "kneepoint.io/run"
	WorkflowLabel = "kneepoint.io/workflow-uid"
	TrialLabel    = "kneepoint.io/trial"
	RecordLabel   = "kneepoint.io/record"
	MeasuredPods  = "kneepoint.io/measured=true"
	// ArgoWorkflowLabel holds the name of a step's workflow.
	ArgoWorkflowLabel = "workflows.argoproj.io/workflow"
)

// Cluster is a connection to one cluster.
type Cluster struct {
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	Mapper  meta.RESTMapper
	// Home is the namespace of the workflows and their saved results.
	Home string

	config *rest.Config
}

// Connect uses the current kubeconfig, or the pod's service account. An empty home means their namespace.
func Connect(home string) (*Cluster, error) {
	overrides := &clientcmd.ConfigOverrides{}
	overrides.Context.Namespace = home
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), overrides)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("no cluster to connect to (set KUBECONFIG): %w", err)
	}
	// The default of 5 a second would add ten seconds to a deployment.
	config.QPS, config.Burst, config.Timeout = 100, 200, time.Minute

	cluster := &Cluster{config: config}
	if cluster.Home, _, err = loader.Namespace(); err != nil {
		return nil, err
	}
	if cluster.Client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if cluster.Dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	cluster.Mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(cluster.Client.Discovery()))
	return cluster, nil
}

// Secret returns the keys of a Secret in the home namespace.
func (c *Cluster) Secret(ctx context.Context, name string) (map[string][]byte, error) {
	secret, err := c.Client.CoreV1().Secrets(c.Home).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("in namespace %s: %w", c.Home, err)
	}
	return secret.Data, nil
}

// Files returns the keys of a ConfigMap in the home namespace.
func (c *Cluster) Files(ctx context.Context, name string) (map[string][]byte, error) {
	found, err := c.Client.CoreV1().ConfigMaps(c.Home).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("in namespace %s: %w", c.Home, err)
	}
	return lo.Assign(found.BinaryData, lo.MapValues(found.Data, func(text, _ string) []byte { return []byte(text) })), nil
}

// File returns the content of a ConfigMap in the home namespace that holds one file.
func (c *Cluster) File(ctx context.Context, name string) ([]byte, error) {
	keys, err := c.Files(ctx, name)
	if err != nil {
		return nil, err
	}
	files := lo.Values(keys)
	if len(files) != 1 {
		return nil, fmt.Errorf("ConfigMap %s has %d keys, and must have one", name, len(files))
	}
	return files[0], nil
}

// await polls until pending returns nil. It polls through the API server's errors too, as that can be away for a moment.
func await(ctx context.Context, pending func() error) error {
	return poll.Until(ctx, 500*time.Millisecond, pending)
}

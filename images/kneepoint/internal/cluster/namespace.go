package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Each service account of the install gets the ClusterRole of its own name, inside a run's namespace alone.
var runAccounts = []string{"kneepoint-step", "kneepoint-load"}

// The admission policy kneepoint-load reads this label.
const workflowNameLabel = "kneepoint.io/workflow"

// The namespace says whether it is to be kept, since its run's record may be damaged.
const keepLabel = "kneepoint.io/keep"

const podSecurityLabel = "pod-security.kubernetes.io/enforce"

// CreateNamespace makes a run's namespace and gives its pods their rights there.
// A namespace that this workflow didn't make is never adopted.
func (c *Cluster) CreateNamespace(ctx context.Context, name, run, workflow, workflowUID string, keep bool) error {
	namespaces := c.Client.CoreV1().Namespaces()
	// The level is stated, as a cluster's default may be restricted, which refuses upstream's images: they run as root.
	labels := map[string]string{
		RunLabel: run, WorkflowLabel: workflowUID, workflowNameLabel: workflow, keepLabel: strconv.FormatBool(keep), podSecurityLabel: "baseline",
	}
	_, err := namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		var existing *corev1.Namespace
		if existing, err = namespaces.Get(ctx, name, metav1.GetOptions{}); err == nil && existing.Labels[WorkflowLabel] != workflowUID {
			return fmt.Errorf("namespace %s exists and isn't this run's: submit the workflow under another name", name)
		}
	}
	if err != nil {
		return err
	}
	for _, account := range runAccounts {
		if err := c.bindAccount(ctx, name, account); err != nil {
			return err
		}
	}
	// Authorisation lags a new binding.
	return await(ctx, func() error {
		_, err := c.Client.CoreV1().Pods(name).List(ctx, metav1.ListOptions{Limit: 1})
		return err
	})
}

func (c *Cluster) bindAccount(ctx context.Context, namespace, account string) error {
	_, err := c.Client.RbacV1().RoleBindings(namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: account},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: account},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account, Namespace: c.Home}},
	}, metav1.CreateOptions{})
	return ignoreExisting(err)
}

// CopySecret copies a Secret from the home namespace, as a pod can't use another namespace's pull secret.
func (c *Cluster) CopySecret(ctx context.Context, name, namespace string) error {
	secret, err := c.Client.CoreV1().Secrets(c.Home).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Type: secret.Type, Data: secret.Data}
	_, err = c.Client.CoreV1().Secrets(namespace).Create(ctx, copied, metav1.CreateOptions{})
	return ignoreExisting(err)
}

// RunNamespace is what a run's namespace says of itself.
type RunNamespace struct {
	Exists, Deleting bool
	// Keep is set if the namespace is meant to outlive its Workflow.
	Keep     bool
	Workflow string
}

// Namespace describes a namespace, which counts as existing only if the given workflow made it.
func (c *Cluster) Namespace(ctx context.Context, workflowUID, name string) (RunNamespace, error) {
	found, err := c.ownNamespace(ctx, workflowUID, name)
	if found == nil {
		return RunNamespace{}, err
	}
	return RunNamespace{true, found.DeletionTimestamp != nil, found.Labels[keepLabel] == "true", found.Labels[workflowNameLabel]}, nil
}

func (c *Cluster) ownNamespace(ctx context.Context, workflowUID, name string) (*corev1.Namespace, error) {
	found, err := c.Client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err == nil && workflowUID != "" && found.Labels[WorkflowLabel] == workflowUID {
		return found, nil
	}
	if apierrors.IsNotFound(err) {
		err = nil
	}
	return nil, err
}

// DeleteNamespaces removes those of the namespaces that the given workflow made, and waits until they have gone.
// One that is stuck doesn't hold up the others.
func (c *Cluster) DeleteNamespaces(ctx context.Context, workflowUID string, names ...string) error {
	return await(ctx, func() (pending error) {
		for _, name := range names {
			pending = errors.Join(pending, c.deleteNamespace(ctx, workflowUID, name))
		}
		return pending
	})
}

func (c *Cluster) deleteNamespace(ctx context.Context, workflowUID, name string) error {
	found, err := c.ownNamespace(ctx, workflowUID, name)
	if found == nil {
		return err
	}
	if found.DeletionTimestamp == nil {
		options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(found.UID))}
		if err := c.Client.CoreV1().Namespaces().Delete(ctx, name, options); err != nil {
			return err
		}
	}
	return fmt.Errorf("namespace %s is still being deleted: a pod on a node that is cut off holds it until the node is back or deleted", name)
}

func ignoreExisting(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

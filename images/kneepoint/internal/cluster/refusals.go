package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// workflowNode is Argo's record of one step.
type workflowNode struct {
	Name      string      `json:"name"`
	Type      string      `json:"type"`
	Phase     string      `json:"phase"`
	Template  string      `json:"templateName"`
	Ref       templateRef `json:"templateRef"`
	Host      string      `json:"hostNodeName"`
	Message   string      `json:"message"`
	StartedAt metav1.Time `json:"startedAt"`
}

func (n workflowNode) template() string { return n.Template + n.Ref.Template }

func (n workflowNode) isFailedPod() bool {
	return n.Type == "Pod" && (n.Phase == "Error" || n.Phase == "Failed")
}

type templateRef struct {
	Template string `json:"template"`
}

// Refusal describes a workflow's latest step that never got a pod onto a node, if there is one. The API server may have
// refused the pod, and then only Argo knows why.
func (c *Cluster) Refusal(ctx context.Context, name, uid string) string {
	found, _ := c.workflowWithUID(ctx, name, uid)
	if found == nil {
		return ""
	}
	refused := lo.Filter(lo.Values(found.nodes()), func(n workflowNode, _ int) bool { return n.isFailedPod() && n.Host == "" && n.Message != "" })
	if len(refused) == 0 {
		return ""
	}
	latest := slices.MaxFunc(refused, func(a, b workflowNode) int { return a.StartedAt.Compare(b.StartedAt.Time) })
	// Argo tries again while a quota is full, and in the end says only that the step timed out.
	return fmt.Sprintf("the pod of the step %s never started: %s%s", latest.template(), latest.Message, c.quotaUse(ctx))
}

// nodes returns none for a workflow so large that Argo keeps its steps in a database.
func (w *workflowObject) nodes() map[string]workflowNode {
	if unzipper, err := gzip.NewReader(bytes.NewReader(w.Status.CompressedNodes)); err == nil {
		_ = json.NewDecoder(unzipper).Decode(&w.Status.Nodes)
	}
	return w.Status.Nodes
}

func (c *Cluster) quotaUse(ctx context.Context) (clause string) {
	quotas, err := c.Client.CoreV1().ResourceQuotas(c.Home).List(ctx, metav1.ListOptions{})
	if err != nil {
		return ""
	}
	for _, quota := range quotas.Items {
		hard, _ := json.Marshal(quota.Spec.Hard) // quantities always encode
		used, _ := json.Marshal(quota.Status.Used)
		clause += fmt.Sprintf("; the ResourceQuota %s allows %s, of which %s is used", quota.Name, hard, used)
	}
	return clause
}

// LimitsAgainst names the LimitRanges and quotas of the home namespace that would refuse a number of pods with these requests.
func (c *Cluster) LimitsAgainst(ctx context.Context, pods int, requests corev1.ResourceList) (refusals []string, err error) {
	ranges, err := c.Client.CoreV1().LimitRanges(c.Home).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	quotas, err := c.Client.CoreV1().ResourceQuotas(c.Home).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for name, each := range requests {
		check := func(owner string, limits corev1.ResourceList, key corev1.ResourceName, needed resource.Quantity) {
			if limit, isSet := limits[key]; isSet && limit.Cmp(needed) < 0 {
				refusals = append(refusals, fmt.Sprintf("the %s of namespace %s holds %s to %s, and %s is needed", owner, c.Home, key, &limit, &needed))
			}
		}
		for _, limitRange := range ranges.Items {
			for _, item := range limitRange.Spec.Limits {
				// A request above the default limit is refused too.
				check("LimitRange "+limitRange.Name, item.Max, name, each)
				check("LimitRange "+limitRange.Name, item.Default, name, each)
			}
		}
		total := each.DeepCopy()
		total.Mul(int64(pods))
		for _, quota := range quotas.Items {
			// A quota with a scope may not apply to these pods.
			if len(quota.Spec.Scopes) == 0 && quota.Spec.ScopeSelector == nil {
				for _, key := range []corev1.ResourceName{name, "requests." + name, "limits." + name} {
					check("ResourceQuota "+quota.Name, quota.Spec.Hard, key, total)
				}
			}
		}
	}
	slices.Sort(refusals)
	return slices.Compact(refusals), nil
}

package placement_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/record"
)

const controlPlane = "node-role.kubernetes.io/control-plane"

// cluster makes nodes from words such as "b:load" or "c:arm64:down".
func cluster(description string) []corev1.Node {
	var nodes []corev1.Node
	for word := range strings.FieldsSeq(description) {
		traits := strings.Split(word, ":")
		node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: traits[0], Labels: map[string]string{}}}
		node.Status.NodeInfo = corev1.NodeSystemInfo{OperatingSystem: "linux", Architecture: "amd64"}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		for _, trait := range traits[1:] {
			switch trait {
			case "load":
				node.Labels["kneepoint.io/role"] = "load"
			case "arm64":
				node.Labels["arch"], node.Status.NodeInfo.Architecture = trait, trait
			case "control":
				node.Labels[controlPlane] = ""
				node.Spec.Taints = []corev1.Taint{{Key: controlPlane, Effect: corev1.TaintEffectNoSchedule}}
			case "cordoned":
				node.Spec.Unschedulable = true
			case "east", "west":
				node.Labels[corev1.LabelTopologyZone] = trait
			case "down":
				node.Status.Conditions[0].Status = corev1.ConditionUnknown
			}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func TestChoose(t *testing.T) {
	tolerant := []corev1.Toleration{{Key: controlPlane, Operator: corev1.TolerationOpExists}}
	jaegerOnA := map[string][]string{"a": {"jaeger-0"}}
	for _, c := range []struct {
		nodes        string
		request      placement.Request
		want, remark string
	}{
		{"c b a:load", placement.Request{Count: 1}, "[b] [a]", ""},
		{"a b c", placement.Request{Count: 2}, "[a b] [c]", ""},
		{"a b c", placement.Request{Count: 2, Monitoring: jaegerOnA}, "[b c] [a]", ""},
		{"a b:load", placement.Request{Count: 1, Monitoring: jaegerOnA}, "[a] [b]", "node a also runs jaeger-0"},
		{"a:load b", placement.Request{Count: 2}, "[] []", "leaves no node for the load"},
		{"a:load b", placement.Request{Count: 2, Share: true}, "[b a] [a]", "too small"},
		{"a:load:cordoned b c", placement.Request{Count: 1}, "[] []", "a is cordoned"},
		{"a:load:control b", placement.Request{Count: 1, Share: true}, "[] []", "a has the taint " + controlPlane},
		{"a:east b:west c:east d:east", placement.Request{Count: 1}, "[a] [c d]", ""},
		{"a b:west c:east d:west", placement.Request{Count: 1}, "[a] [b d]", ""},
		{"a:east:arm64 b:east:arm64 c:west", placement.Request{Count: 1, LoadArchitecture: "amd64"}, "[a] [c]", "several zones"},
		{"a:east b:west:load c:east", placement.Request{Count: 1}, "[a] [b]", "several zones (east, west)"},
		{"a:load b:load c", placement.Request{Count: 2}, "[c a] [b]", ""},
		{"a:control b c:load", placement.Request{Count: 2, Tolerations: tolerant}, "[b a] [c]", ""},
		{"a:control:load b", placement.Request{Count: 1, Tolerations: tolerant}, "[b] [a]", ""},
		{"a b:arm64 c:load", placement.Request{Count: 1, Measured: "arch=arm64"}, "[b] [c]", ""},
		{"a b:arm64 c:load", placement.Request{Count: 2}, "[a b] [c]", "differ in architecture"},
		{"a:control b:down c", placement.Request{Count: 2}, "[] []", "a has the taint " + controlPlane},
		{"a:down", placement.Request{Count: 1}, "[] []", "a is not ready"},
		{"a b", placement.Request{Count: 1, Load: "pool=clients"}, "[] []", "load-node-selector: no usable node"},
	} {
		chosen, notes, err := placement.Choose(cluster(c.nodes), c.request)
		if err != nil {
			notes = append(notes, record.Note{Text: err.Error()})
		}
		got, remarks := fmt.Sprint(record.Hostnames(chosen.Measured), record.Hostnames(chosen.Load)), strings.Trim(fmt.Sprint(notes), "[]")
		if got != c.want || !strings.Contains(remarks, c.remark) || (c.remark == "" && remarks != "") {
			t.Errorf("%s, %+v: got %s %q, want %s %q", c.nodes, c.request, got, remarks, c.want, c.remark)
		}
	}
}

func TestNodesWithOneKernelShareAMachine(t *testing.T) {
	nodes := cluster("a b c:load")
	for boots, want := range map[string]bool{"1 2 3": false, "1 1 3": true, "1 2 1": true} {
		for i, boot := range strings.Fields(boots) {
			nodes[i].Status.NodeInfo.BootID = boot
		}
		chosen, notes, err := placement.Choose(nodes, placement.Request{Count: 2})
		if err != nil || chosen.SharedMachine != want || (len(notes) > 0) != want {
			t.Errorf("boots %s: %t %v %v", boots, chosen.SharedMachine, notes, err)
		}
	}
}

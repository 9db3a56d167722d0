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

func TestChooseEachNeverMeasuresTheClient(t *testing.T) {
	for _, c := range []struct {
		nodes       string
		request     placement.Request
		needsClient bool
		want        string
	}{
		{"a b load", placement.Request{}, true, "[a b] [load]"},
		{"a b load", placement.Request{Count: 1}, true, "[a] [load]"},
		{"a b c", placement.Request{}, true, "[a b] [c]"},
		{"a b c", placement.Request{}, false, "[a b c] []"},
		{"a b c", placement.Request{Measured: "name in (b,c)"}, true, "[b c] [a]"},
		{"a b c", placement.Request{Load: "name=b"}, true, "[a c] [b]"},
		{"a", placement.Request{}, true, "[a] []"},
		{"a load", placement.Request{Count: 2}, true, "2 node(s) are needed"},
		{"a b", placement.Request{Load: "name=z"}, true, "load-node-selector"},
	} {
		var nodes []corev1.Node
		for name := range strings.FieldsSeq(c.nodes) {
			nodes = append(nodes, corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"name": name, "kneepoint.io/role": name}},
				Status: corev1.NodeStatus{
					NodeInfo:   corev1.NodeSystemInfo{OperatingSystem: "linux"},
					Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
				},
			})
		}
		chosen, _, err := placement.ChooseEach(nodes, c.request, c.needsClient)
		if got := fmt.Sprint(record.NodeNames(chosen.Measured), record.NodeNames(chosen.Load), err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

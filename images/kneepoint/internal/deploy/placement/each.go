package placement

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/record"
)

// ChooseEach picks the nodes of node benchmarks: every one that matches, or the first Count, and one client node
// that is never measured. Load is empty if the cluster has no node to spare. A client that no label or selector
// names is taken from the matching nodes only if needsClient is set.
func ChooseEach(nodes []corev1.Node, request Request, needsClient bool) (chosen record.Placement, notes []record.Note, err error) {
	found, err := request.sortOut(nodes)
	if err != nil {
		return chosen, nil, err
	}
	measured, clients := without(found.measurable, found.load), found.load
	if least := max(request.Count, 1); len(measured) < least {
		return chosen, nil, fmt.Errorf("node-selector: %d node(s) are needed, and apart from the load nodes the cluster has %d that can be measured%s%s",
			least, len(measured), selectorHint(request.Measured), found.unusable)
	}
	slices.SortStableFunc(measured, func(a, b corev1.Node) int { return request.reluctance(a, nil) - request.reluctance(b, nil) })
	measured = measured[:cmp.Or(request.Count, len(measured))]
	if len(clients) == 0 {
		clients = without(found.usable, measured)
	}
	if last := len(measured) - 1; len(clients) == 0 && needsClient && request.Count == 0 && last > 0 {
		measured, clients = measured[:last], measured[last:]
		notes = append(notes, record.Notef(record.NoteNodes, "No node is labelled %s=load, so %s is the client and is not measured.", roleLabel, clients[0].Name))
	}

	chosen = record.Placement{Measured: describe(measured), Load: describe(clients[:min(len(clients), 1)]), Lab: measured[0].Labels[labLabel] == "true"}
	if chosen.Lab {
		notes = append(notes, record.LabNote)
	}
	return chosen, notes, nil
}

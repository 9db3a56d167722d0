package workflow

import (
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
)

// turn is one test of one node, or of the cluster. Host is where its pod runs.
type turn struct {
	job        nodebench.Job
	node, host string
}

func turnsOf(run nodebench.Result) (turns []turn) {
	client := ""
	if len(run.Nodes.Load) > 0 {
		client = run.Nodes.Load[0].Hostname
	}
	for _, job := range run.Jobs() {
		if job.Test.Scope == nodebench.OnCluster {
			turns = append(turns, turn{job, "", client})
			continue
		}
		for _, node := range run.Nodes.Measured {
			if job.Test.Scope == nodebench.OnNode {
				turns = append(turns, turn{job, node.Name, node.Hostname})
			} else {
				turns = append(turns, turn{job, node.Name, client})
			}
		}
	}
	return turns
}

// turnsLeft leaves out the turns that are skipped, or have their scores.
func turnsLeft(run nodebench.Result) []turn {
	settled := run.Settled()
	return lo.Filter(turnsOf(run), func(t turn, _ int) bool { return t.job.Test.Skip == "" && !settled[t.key()] })
}

func (t turn) key() string { return nodebench.Key(t.job.Test.Name, t.node) }

// pull is a pod that only proves that an image runs on a node.
type pull struct {
	Host  string `json:"host"`
	Image string `json:"image"`
}

// pulls covers the turn's own pod. A server in another pod has a deadline for starting.
func (t turn) pulls() []pull {
	all := []pull{{t.host, t.job.Test.Image}}
	if t.job.Test.SharesNode() {
		all = append(all, pull{t.host, t.job.Test.Servers[0].Image})
	}
	return all
}

func pullsOf(run nodebench.Result) []pull {
	return lo.Uniq(lo.FlatMap(turnsLeft(run), func(t turn, _ int) []pull { return t.pulls() }))
}

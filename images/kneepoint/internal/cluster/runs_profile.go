package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"kneepoint/images/kneepoint/internal/record"
)

// SaveProfile gives a run its profile, in place of any earlier one. Each node's fills a ConfigMap of its own.
func (s Runs) SaveProfile(ctx context.Context, run string, profile record.Profile) error {
	for i, node := range profile.Nodes {
		name := fmt.Sprintf("%s.profile-%d-%d", RecordName(run), profile.Trial.Start.Unix(), i)
		if err := s.save(ctx, name, profileLabels(run, profile), node); err != nil {
			profile.NotMeasured = append(profile.NotMeasured, fmt.Sprintf("The profile of %s was not saved: %v.", node.Name, err))
		}
	}
	return s.Update(ctx, run, func(saved *record.Result) { saved.Profile = &profile })
}

// addNodeProfiles completes a run's profile. One that can't be read must not keep the run from opening.
func (s Runs) addNodeProfiles(ctx context.Context, run *record.Result) error {
	if run.Profile == nil {
		return nil
	}
	nodes, err := load[record.NodeProfile](ctx, s, profileLabels(run.Run, *run.Profile))
	if _, isDamaged := errors.AsType[damagedContent](err); isDamaged {
		run.Profile.NotMeasured, err = record.AppendNew(run.Profile.NotMeasured, fmt.Sprintf("The profile can't be read: %v.", err)), nil
	}
	run.Profile.Nodes = slices.SortedFunc(slices.Values(nodes), func(a, b record.NodeProfile) int { return cmp.Compare(a.Name, b.Name) })
	return err
}

// profileLabels go by the trial's start, since a resumed run may be profiled again at the same trial's number.
func profileLabels(run string, profile record.Profile) labels.Set {
	return labels.Set{RecordLabel: "profile", RunLabel: run, "kneepoint.io/start": strconv.FormatInt(max(profile.Trial.Start.Unix(), 0), 10)}
}

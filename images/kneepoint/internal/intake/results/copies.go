package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

// MayReplaceJSON says what would be lost if a run were saved over the text of a result.json.
func MayReplaceJSON(saved record.Saved, text string) error {
	copied, err := nodebench.Decode([]byte(text))
	if err != nil {
		return err
	}
	r, earlier := saved.Common(), copied.Common()
	nodes, _ := saved.(nodebench.Result)
	earlierNodes, _ := copied.(nodebench.Result)
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	switch {
	case !sameRun(r, earlier):
		return fmt.Errorf("it holds another run, %q, started at %s", earlier.Run, earlier.Started.Format(time.RFC3339))
	case holdsLess(r, earlier) || len(nodes.Scores) < len(earlierNodes.Scores):
		return fmt.Errorf("it is a fuller copy of this run: %s, with %d trial(s)", earlier.Status, len(earlier.Trials))
	case losesProfile(r, earlier):
		return errors.New("it is a fuller copy of this run, with a profile that would be lost")
	case strict.Decode(new(nodebench.Stored)) != nil:
		return errors.New("it has fields that this release doesn't know, and would drop")
	}
	return nil
}

// sameRun doesn't go by the name alone, which another cluster may give to another run.
// A resumed run keeps its start and its trials, and moves to another workflow. So does a complete variant of a resumed study.
func sameRun(r, other record.Result) bool {
	for i, t := range r.Trials[:min(len(r.Trials), len(other.Trials))] {
		if o := other.Trials[i]; t.Rate != o.Rate || t.Verdict != o.Verdict || !t.Start.Equal(o.Start) {
			return false
		}
	}
	return r.Run == other.Run && r.Started.Equal(other.Started) &&
		(r.WorkflowUID == other.WorkflowUID || len(r.Resumptions) != len(other.Resumptions) || r.Study != nil)
}

func holdsLess(r, other record.Result) bool {
	// A saved trial never changes, so a shorter one has been stripped of something, such as its usage.
	return len(r.Trials) < len(other.Trials) || len(r.Resumptions) < len(other.Resumptions) ||
		(len(other.Trials) > 0 && length(r.Trials[:len(other.Trials)]) < length(other.Trials)) ||
		(other.Status == record.Complete && r.Status != record.Complete) || (other.Knee != nil && r.Knee == nil)
}

// losesProfile lets a later trial's profile take the place of an earlier one's, as when a run is resumed.
func losesProfile(r, other record.Result) bool {
	next, held := lo.FromPtr(r.Profile), lo.FromPtr(other.Profile)
	switch {
	case len(held.Nodes) == 0:
		return false
	case len(next.Nodes) == 0:
		return true
	case len(r.Resumptions) > len(other.Resumptions) || next.Trial.Start.After(held.Trial.Start):
		return false
	}
	return next.Trial.Start.Before(held.Trial.Start) || length(next.Nodes) < length(held.Nodes)
}

func length(value any) int {
	encoded, _ := json.Marshal(value)
	return len(encoded)
}

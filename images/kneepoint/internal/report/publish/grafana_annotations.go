package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Grafana lists 100 annotations unless told otherwise, and has no paging.
const findLimit = "10000"

const trialTag = "kind:trial"

// ErrOtherAnnotations means that Grafana holds the annotations of a different run under the same id.
var ErrOtherAnnotations = errors.New("the annotations of a different run of this name are in Grafana")

// Annotation is a mark, or a region if End is after Start.
type Annotation struct {
	// Key tells this annotation from the run's others. Grafana cuts a tag at its second colon, so it holds none.
	Key        string
	Start, End time.Time
	Text       string
	Tags       []string
}

type storedAnnotation struct {
	ID      int64    `json:"id,omitempty"`
	Time    int64    `json:"time"`
	TimeEnd int64    `json:"timeEnd"`
	Text    string   `json:"text"`
	Tags    []string `json:"tags"`
}

// Annotate makes Grafana hold each annotation of a run exactly once. The API has no idempotency key,
// so each carries a tag of its own, by which a second call finds and updates it.
func (c Grafana) Annotate(ctx context.Context, run string, annotations []Annotation) error {
	existing, err := c.find(ctx, run)
	if err != nil {
		return err
	}
	for _, annotation := range annotations {
		wanted := storedAnnotation{
			Time:    annotation.Start.UnixMilli(),
			TimeEnd: annotation.End.UnixMilli(),
			Text:    annotation.Text,
			Tags:    append([]string{"kneepoint", runTag(run), annotation.keyTag()}, annotation.Tags...),
		}
		if err := c.replace(ctx, annotation.copiesIn(existing), wanted); err != nil {
			return fmt.Errorf("annotation %s: %w", annotation.Key, err)
		}
	}
	return nil
}

// RefuseAnotherRun fails with ErrOtherAnnotations if Annotate would move a trial's region. One run's trials never move.
func (c Grafana) RefuseAnotherRun(ctx context.Context, run string, annotations []Annotation) error {
	existing, err := c.find(ctx, run)
	for _, annotation := range annotations {
		moved := func(stored storedAnnotation) bool { return stored.Time != annotation.Start.UnixMilli() }
		if slices.Contains(annotation.Tags, trialTag) && slices.ContainsFunc(annotation.copiesIn(existing), moved) {
			return ErrOtherAnnotations
		}
	}
	return err
}

func (c Grafana) find(ctx context.Context, run string) (found []storedAnnotation, err error) {
	query := url.Values{"tags": {"kneepoint", runTag(run)}, "type": {"annotation"}, "limit": {findLimit}}
	err = c.call(ctx, http.MethodGet, "/api/annotations?"+query.Encode(), nil, &found)
	return found, err
}

func runTag(run string) string { return "run:" + run }

func (a Annotation) keyTag() string { return "item:" + a.Key }

func (a Annotation) copiesIn(existing []storedAnnotation) []storedAnnotation {
	return slices.DeleteFunc(slices.Clone(existing), func(stored storedAnnotation) bool { return !slices.Contains(stored.Tags, a.keyTag()) })
}

// replace leaves one record where there were the given copies. A retried POST can have left several.
func (c Grafana) replace(ctx context.Context, copies []storedAnnotation, wanted storedAnnotation) error {
	var reply struct{ Message string }
	if len(copies) == 0 {
		return c.call(ctx, http.MethodPost, "/api/annotations", wanted, &reply)
	}
	for _, surplus := range copies[1:] {
		if err := c.call(ctx, http.MethodDelete, fmt.Sprintf("/api/annotations/%d", surplus.ID), nil, &reply); err != nil {
			return err
		}
	}
	return c.call(ctx, http.MethodPut, fmt.Sprintf("/api/annotations/%d", copies[0].ID), wanted, &reply)
}

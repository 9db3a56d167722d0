package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec"
)

// namesAStudy ends the search for a run, as the name is that of a study's workflow.
type namesAStudy struct{ id string }

func (n namesAStudy) Error() string { return n.id + " is a study, and its runs have gone" }

// getStudy is get for a study. It fails with notFound if there is no such study.
func (g getter) getStudy(ctx context.Context, id string, notFound error) error {
	runs, err := g.store().Study(ctx, id)
	for i := 0; g.watch && err == nil && i < len(runs); i++ {
		_, _ = fmt.Fprintf(g.log, "Following %s\n", runs[i].Run)
		// The check may still have been saving the later variants.
		if _, err = g.follow(ctx, runs[i].Run); err == nil {
			runs, err = g.store().Study(ctx, id)
		}
	}
	if err != nil || len(runs) == 0 {
		return cmp.Or(err, notFound)
	}
	var unfinished []string
	for _, run := range runs {
		if run.Status != record.Complete {
			unfinished = append(unfinished, escape.Line(fmt.Sprintf("%s is %s, with %d trial(s). %s", run.Run, run.Status, len(run.Trials), run.Interruption)))
		}
		if g.folder != "" {
			err = errors.Join(err, g.store().Export(ctx, run, filepath.Join(g.folder, spec.Slug(run.Study.Variant))))
		}
	}
	if len(unfinished) < len(runs) {
		err = errors.Join(err, g.showComparison(runs))
	}
	switch states := strings.Join(unfinished, "\n"); {
	case states == "":
	case g.watch || (len(unfinished) == len(runs) && g.format != "text"):
		return errors.Join(err, process.Invalid.Errorf("study %s is not complete:\n%s", id, states))
	case g.format == "text":
		_, _ = fmt.Fprintln(g.out, states)
	}
	return err
}

func (g getter) showComparison(runs []record.Result) error {
	comparison, err := compare.OfStudy(runs)
	if err == nil && g.folder != "" {
		err = compare.Write(comparison, g.folder)
	}
	if err != nil {
		return err
	}
	content, err := compare.Render(comparison, compare.Format(g.format))
	if err == nil {
		_, err = g.out.Write(content)
	}
	return err
}

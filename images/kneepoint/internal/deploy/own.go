package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// Rendered is a user's application, fitted to a run.
type Rendered struct {
	Objects []*unstructured.Unstructured
	// Notes say what was changed, and what blurs the measurement.
	Notes []string
	// Secrets are to be copied from the workflows' namespace.
	Secrets []string
	// KeepsData and TraceService are for spec.Own.
	KeepsData    bool
	TraceService string
}

// fitting is a user's application on its way to being Rendered.
type fitting struct {
	Rendered
	run      spec.Deployment
	document folder.Document
	problems []error
	// noted lists, by what is said of them, the objects that a note is about.
	noted map[string][]string
}

// RenderOwn returns the objects of a user's application, from its packed folder. What could harm the cluster is an error.
// For a Service that already runs, the objects are only the run's own.
func RenderOwn(ctx context.Context, d spec.Deployment, packed []byte) (Rendered, error) {
	a := &fitting{run: d, noted: map[string][]string{}, Rendered: Rendered{TraceService: d.Own.TraceService}}
	if err := inTemporaryFolder(func(root string) error { return a.read(ctx, packed, root) }); err != nil {
		return Rendered{}, err
	}
	if !d.AlreadyRuns() {
		if err := a.fit(ctx); err != nil {
			return Rendered{}, err
		}
	}
	ours, err := buildTree(d, d.Application().Deploy)
	if err == nil {
		d.Resources = nil
		err = errors.Join(tune(ours, d, spec.Manifests{}, nil), admitWorkflows(ours, d.WorkflowNamespace))
	}
	a.Objects = append(a.Objects, ours...)
	for i, object := range a.Objects {
		if slices.ContainsFunc(a.Objects[:i], sameObject(object)) {
			a.refuse(object, "is defined twice, or has the name of one of the run's own objects")
		}
	}
	for _, text := range sortedKeys(a.noted) {
		a.Notes = append(a.Notes, fmt.Sprintf("%s: %s.", listed(a.noted[text]), text))
	}
	// A pod's account and configuration must exist before it does.
	pods, others := lo.FilterReject(a.Objects, func(object *unstructured.Unstructured, _ int) bool { return hasPods(object) })
	a.Objects = policiesFirst(append(others, pods...))
	return a.Rendered, errors.Join(append(a.problems, err)...)
}

func (a *fitting) read(ctx context.Context, packed []byte, root string) error {
	f, err := folder.Unpack(map[string][]byte{folder.PackedKey: packed}, root)
	if err != nil {
		return err
	}
	if a.document, a.Notes = f.Document, f.Notes; a.document.Deploy == nil {
		return nil
	}
	a.Secrets = a.document.Deploy.Secrets
	objects, err := readObjects(ctx, f, a.run.Namespace)
	jobs, jobsErr := readJobs(f)
	a.Objects = slices.Concat(objects, jobs)
	return errors.Join(err, jobsErr)
}

func (a *fitting) fit(ctx context.Context) (err error) {
	if a.moveToRunNamespace(); a.run.Overlay != "" && len(a.problems) == 0 {
		if a.Objects, err = applyOverlay(ctx, a.Objects, a.run); err != nil {
			return fmt.Errorf("overlay: %w", err)
		}
	}
	autoscaled := a.admit()
	if err := errors.Join(append(a.problems, checkHarm(ctx, a.Objects))...); err != nil {
		return err
	}
	a.fitPods(autoscaled)
	return errors.Join(a.problems...)
}

func (a *fitting) refuse(object *unstructured.Unstructured, format string, args ...any) {
	a.problems = append(a.problems, fmt.Errorf("%s %s", subject(object), fmt.Sprintf(format, args...)))
}

func (a *fitting) note(object *unstructured.Unstructured, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	a.noted[text] = lo.Union(a.noted[text], []string{subject(object)})
}

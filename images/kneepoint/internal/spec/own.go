package spec

import (
	"cmp"
	"regexp"
	"strings"
)

// Own is what a run keeps of a user's own application. The requests' headers and bodies may be private, so they stay in
// the application's folder, which package folder reads.
type Own struct {
	Name string `json:"name"`
	// Digest covers the document and every file that it leads to. It is empty until the folder has been read.
	Digest string `json:"digest"`
	// Commit is that of a git URL.
	Commit string `json:"commit,omitempty"`
	// Target has a namespace only if the Service already runs.
	Target Service `json:"target"`
	// Pods is how many such a Service had when the run began.
	Pods  int   `json:"pods,omitempty"`
	Helm  bool  `json:"helm,omitempty"`
	Reset Reset `json:"reset"`
	// KeepsData is set, once the application is deployed, if it has volume claims, which outlive its pods.
	KeepsData bool `json:"keeps_data,omitempty"`
	// TraceService is the tracer's name for the target, if the application sends traces.
	TraceService string `json:"trace_service,omitempty"`
	// Workload is RequestList, K6Script or LuaScript.
	Workload string        `json:"workload"`
	Requests []RequestType `json:"requests,omitempty"`
	// Secrets are the keys that the load pods are given, in the order of SecretVariable's numbers.
	Secrets []SecretKey `json:"secrets,omitempty"`
}

// Reset is how an application gets a fresh start.
type Reset string

// The resets.
const (
	ResetPods Reset = "pods"
	ResetJob  Reset = "job"
	ResetNone Reset = "none"
)

// SecretKey names one key of a Secret in the workflows' namespace.
type SecretKey struct {
	Secret string `json:"secret"`
	Key    string `json:"key"`
}

// LoadableLabel is how a Service's owner consents to load.
const LoadableLabel = "kneepoint.io/loadable"

// IsOwn reports whether a value of the parameter app names a folder, as opposed to a built-in application.
func IsOwn(app string) bool {
	return strings.HasPrefix(app, ConfigMapPrefix) || strings.HasPrefix(app, ".") || strings.Contains(app, "/")
}

var notInObjectName = regexp.MustCompile(`[^a-z0-9]+`)

// ObjectName turns an application's name into one that Kubernetes and Helm take.
func ObjectName(name string) string {
	return cmp.Or(strings.Trim(notInObjectName.ReplaceAllString(strings.ToLower(name), "-"), "-"), "app")
}

// AlreadyRuns reports whether the run measures a Service that it didn't deploy, and so must leave as it is.
func (d Deployment) AlreadyRuns() bool { return d.Own != nil && d.Own.Target.Namespace != "" }

// MeasuredNamespace holds the measured pods.
func (d Deployment) MeasuredNamespace() string {
	if d.Own == nil {
		return d.Namespace
	}
	return cmp.Or(d.Own.Target.Namespace, d.Namespace)
}

// AppName is the parameter app, or for a user's application its name and digest.
func (d Deployment) AppName() string {
	if d.Own == nil {
		return d.App
	}
	return d.Own.Name + "@" + d.Own.ShortDigest()
}

// ShortDigest is enough of the digest to tell applications apart by eye.
func (o Own) ShortDigest() string {
	digest := strings.TrimPrefix(o.Digest, "sha256:")
	return digest[:min(len(digest), 12)]
}

// application gives the user's application in the form of the built-in ones. Its own objects come from its folder.
func (o Own) application() Application {
	// The user's text is only ever a template's data.
	const summary = `{{with .Own}}{{.Name}}, digest {{.ShortDigest}}; ` +
		`{{if .Target.Namespace}}the running Service {{.Target.Namespace}}/{{else}}its Service {{end}}{{.Target.Service}}{{end}}`
	const sdkBatchSeconds = 5.5
	return Application{
		Name: o.Name, Summary: summary, Description: summary + "{{with .Own.Commit}}; commit {{.}}{{end}}",
		Target: o.Target, Mix: o.Workload,
		Deploy: Manifests{Folder: "own", Kustomize: "."},
		Traces: Tracing{Service: o.TraceService, FlushSeconds: sdkBatchSeconds},
	}
}

// Stage is when a Job of a user's application runs. The Job has it as its StageLabel.
type Stage string

// The stages, in their order. A Job of any but the first is deployed suspended, and copies of it are run.
const (
	StageLabel = "kneepoint.io/stage"

	DeployStage  Stage = "deploy"
	PrepareStage Stage = "prepare"
	ResetStage   Stage = "reset"
)

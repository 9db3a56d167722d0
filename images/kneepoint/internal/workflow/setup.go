package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// A step's deadline leaves it time to name its own failure.
const deadlineMargin = 5 * time.Minute

// setup is the output of check that the later templates read. Argo's expressions take it apart, and
// would print a large number in exponent form, so every value but a condition is a string.
type setup struct {
	Run             string `json:"run"`
	Lane            string `json:"lane"`
	Record          string `json:"record"`
	LoadKey         string `json:"load_key"`
	Namespace       string `json:"namespace"`
	Prepare         bool   `json:"prepare"`
	Idle            bool   `json:"idle"`
	Artifacts       bool   `json:"artifacts"`
	Placement       string `json:"placement"`
	Tolerations     string `json:"tolerations"`
	DeployImage     string `json:"deploy_image"`
	LoadImage       string `json:"load_image"`
	Parts           string `json:"parts"`
	RolloutDeadline string `json:"rollout_deadline"`
	// Try is set for a user's application. Folder is its ConfigMap, and Secrets the load pods' variables.
	Try     bool   `json:"try"`
	Outside bool   `json:"outside"`
	Folder  string `json:"folder"`
	Secrets string `json:"secrets"`
	// Suffix ends the names of the workflow's outputs for one variant of a study.
	Suffix string `json:"suffix"`
}

// setupOf describes a run, or one of its lanes. artifacts says whether Argo has a repository for them.
func setupOf(run record.Result, artifacts bool) (setup, error) {
	p, suffix := run.Plan, ""
	if run.InStudy() {
		suffix = "-" + spec.Slug(run.Study.Variant)
	}
	patch, patchErr := placement.PodSpecPatch(run.Nodes.Load, p.Deployment.Tolerations)
	tolerations, tolerationsErr := placement.PodSpecPatch(nil, p.Deployment.Tolerations)
	partList, partsErr := json.Marshal(lo.Range(p.Load.Pods))
	secrets, secretsErr := json.Marshal(secretVariables(p.Deployment.Own))
	return setup{
		Run:             run.Run,
		Lane:            strconv.Itoa(run.Lane),
		LoadKey:         cluster.LoadKey(run),
		Suffix:          suffix,
		Record:          cluster.RecordName(run.Run),
		Namespace:       p.Deployment.Namespace,
		Prepare:         isPrepared(p),
		Try:             p.Deployment.Own != nil,
		Outside:         p.Outside,
		Folder:          cluster.FolderName(p.Deployment),
		Secrets:         string(secrets),
		Idle:            readsIdlePower(run),
		Artifacts:       artifacts,
		Placement:       patch,
		Tolerations:     tolerations,
		DeployImage:     p.DeployImage,
		LoadImage:       p.LoadImage,
		Parts:           string(partList),
		RolloutDeadline: inSeconds(2*spec.Seconds(p.RolloutTimeoutS) + restoreTimeout + deadlineMargin),
	}, errors.Join(patchErr, tolerationsErr, partsErr, secretsErr)
}

// secretVariables has the kubelet read the Secrets, which load pods may not.
func secretVariables(own *spec.Own) []corev1.EnvVar {
	return lo.Map(lo.FromPtr(own).Secrets, func(wanted spec.SecretKey, n int) corev1.EnvVar {
		key := corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: wanted.Secret}, Key: wanted.Key}
		return corev1.EnvVar{Name: folder.SecretVariable(n), ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &key}}
	})
}

func inSeconds(duration time.Duration) string { return fmt.Sprintf("%.0fs", duration.Seconds()) }

// Package server makes the Kubernetes objects of the servers that a node benchmark's tool sends requests to.
package server

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"text/template"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	filesFolder = "/etc/kneepoint"
	// program is where each server's pod installs it.
	program = "/opt/kneepoint/kneepoint"
)

//go:embed server.yaml.tmpl
var manifestsText string

var manifests = template.Must(template.New("server").Funcs(template.FuncMap{
	"quote": strconv.Quote,
	// This keeps Kubernetes from expanding a $(NAME), so that a command means the same here as in a test's own pod.
	"verbatim": func(word string) string { return strconv.Quote(strings.ReplaceAll(word, "$", "$$")) },
	"json":     func(value any) string { return string(lo.Must(json.Marshal(value))) },
}).Parse(manifestsText))

// Site is where a job's servers go.
type Site struct {
	// Node is the one that is measured, or empty for all.
	Node        string
	Nodes       record.Placement
	Tolerations []corev1.Toleration
	PullSecret  string
	// KneepointImage holds the program that starts each server.
	KneepointImage string
	// WorkflowNamespace is the only other namespace whose pods may reach the servers.
	WorkflowNamespace string
}

// Objects returns the objects of the job's server with the given index.
func Objects(job nodebench.Job, index int, site Site) ([]*unstructured.Unstructured, error) {
	server := job.Test.Servers[index]
	nodes := site.Nodes.Named(site.Node)
	if server.BesideClient {
		nodes = site.Nodes.Load
	}
	values := job.Values()
	values.Kneepoint = program
	values.Dir, values.Port, values.Peers, values.Threads = filesFolder, server.Port, job.Hosts(server, site.Node), int(nodes[0].CPUs)
	if len(values.Peers) == 1 {
		// The pod's hosts file gives its address under this name, whether IPv4 or IPv6, before DNS does.
		values.Host, _, _ = strings.Cut(values.Peers[0], ".")
	}
	if index > 0 {
		values.Backends = job.Hosts(job.Test.Servers[index-1], site.Node)
	}
	files, filesErr := values.Each(server.Files)
	command, commandErr := values.Command(server.Command)
	env, envErr := values.Each(server.Env)
	var text bytes.Buffer
	fillErr := manifests.Execute(&text, map[string]any{
		"Job": job, "Server": server, "Site": site, "Name": job.ServerName(server, site.Node),
		"Files": files, "FilesFolder": filesFolder, "Command": command, "Env": env,
		"Affinity": placement.Affinity(record.Hostnames(nodes)), "CPU": placement.CPURequest(site.Nodes),
	})
	if err := errors.Join(filesErr, commandErr, envErr, fillErr); err != nil {
		return nil, err
	}
	var objects unstructured.UnstructuredList
	err := yaml.Unmarshal(text.Bytes(), &objects)
	return lo.ToSlicePtr(objects.Items), err
}

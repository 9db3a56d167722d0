package nodebench

import (
	"fmt"
	"hash/fnv"
	"slices"
)

// Scope is where a test runs, and so what its figure describes.
type Scope string

// The scopes.
const (
	// OnNode runs on each measured node, on all of them at once.
	OnNode Scope = "node"
	// OverNetwork runs on the client node, against servers on one measured node at a time.
	OverNetwork Scope = "network"
	// OnCluster runs on the client node, against servers on all the measured nodes together.
	OnCluster Scope = "cluster"
)

// The thread modes.
const (
	AllThreads = "all"
	Cores      = "cores"
	OneThread  = "one"
)

// Modes lists the thread modes.
var Modes = []string{AllThreads, Cores, OneThread}

// Values of Test.Better.
const (
	More = "more"
	Less = "less"
	// Neither marks a fact, such as an MTU. It is shown, and never ranked, priced or averaged.
	Neither = "neither"
)

// Test is one benchmark. Its commands, files and environment are Go templates over Values.
type Test struct {
	Name  string `json:"name"`
	Suite string `json:"suite"`
	Scope Scope  `json:"scope"`
	// Image is a pinned image, or the name of an image parameter without its -image.
	Image string `json:"image"`
	// Argument lets tests share one command.
	Argument string            `json:"argument,omitempty"`
	Files    map[string]string `json:"files,omitempty"`
	// Prepare runs once, unmeasured.
	Prepare []string `json:"prepare,omitempty"`
	// Command is one iteration. Its first word may give alternatives, as in wrk2|wrk.
	Command []string `json:"command"`
	// Seconds is an iteration's length, unless the run gives one.
	Seconds int `json:"seconds"`
	// Servers start in order, and the command is aimed at the last.
	Servers []Server `json:"servers,omitempty"`
	// ProcessPerThread runs a command and a server for each thread, and sums the figures.
	ProcessPerThread bool `json:"process_per_thread,omitempty"`

	// Parser names a built-in parser. Without one, the figure is the group of Pattern's last match.
	Parser  string `json:"parser,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Reject matches output that makes the figure worthless, such as a count of errors.
	Reject string `json:"reject,omitempty"`
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	Better string `json:"better"`
	// Caveat is a sentence that readers of the figure must see.
	Caveat string `json:"caveat,omitempty"`

	// Skip is why this run can't have the test.
	Skip string `json:"skip,omitempty"`
}

// Server is what a test's command talks to.
type Server struct {
	Name    string            `json:"name"`
	Image   string            `json:"image"`
	Command []string          `json:"command"`
	Port    int               `json:"port"`
	Env     map[string]string `json:"env,omitempty"`
	Files   map[string]string `json:"files,omitempty"`
	// Probe replaces the connection by which readiness is checked, for a server that a stray connection upsets.
	Probe []string `json:"probe,omitempty"`
	// BesideClient puts one pod on the client node, in place of one on each measured node.
	BesideClient bool `json:"beside_client,omitempty"`
}

// SharesNode reports whether the test's server runs in the test's own pod. Each then gets half the threads.
func (t Test) SharesNode() bool { return t.Scope == OnNode && len(t.Servers) > 0 }

// Images lists the images that the test needs.
func (t Test) Images() []string {
	images := []string{t.Image}
	for _, server := range t.Servers {
		images = append(images, server.Image)
	}
	return slices.Compact(images)
}

// WithImages returns the test with every image passed through replace.
func (t Test) WithImages(replace func(string) string) Test {
	t.Image, t.Servers = replace(t.Image), slices.Clone(t.Servers)
	for i := range t.Servers {
		t.Servers[i].Image = replace(t.Servers[i].Image)
	}
	return t
}

// Key stands for one test of one node in the names of objects. The node is empty for a test of the cluster.
func Key(test, node string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(test + "/" + node))
	return fmt.Sprintf("%016x", hash.Sum64())
}

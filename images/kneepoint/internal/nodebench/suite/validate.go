package suite

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	longestIterationS = 6 * 60 * 60
	// A server that shares its node takes a port for each thread, from its own upwards.
	highestPort = 60_000
)

var (
	// Names become labels, parts of host names, and arguments that Argo substitutes.
	testName   = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,46}[a-z0-9])?$`)
	serverName = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,22}[a-z0-9])?$`)
	fileName   = regexp.MustCompile(`^\w[\w.-]*$`)
)

var sampleValues = nodebench.Values{Threads: 2, Seconds: 1, Nodes: 1, Host: "host", Port: 1, Peers: []string{"host"}, Backends: []string{"host"}}

func validateTemplates(c *spec.Checks, field string, files map[string]string, commands ...[]string) {
	_, commandErr := sampleValues.Command(slices.Concat(commands...))
	_, filesErr := sampleValues.Each(files)
	c.Blame(field, errors.Join(commandErr, filesErr))
	for name := range files {
		c.Require(fileName.MatchString(name), "files", "%q is not a plain file name", name)
	}
}

func validate(t nodebench.Test) []error {
	var c spec.Checks
	c.Require(testName.MatchString(t.Name), "name", "must be up to 48 lower-case letters, digits and hyphens")
	c.Require(testName.MatchString(t.Suite), "suite", "must be up to 48 lower-case letters, digits and hyphens")
	c.Require(slices.Contains([]nodebench.Scope{nodebench.OnNode, nodebench.OverNetwork, nodebench.OnCluster}, t.Scope), "scope", "must be node, network or cluster, not %q", t.Scope)
	c.Require(t.Image != "", "image", "is missing")
	c.Require(len(t.Command) > 0, "command", "is missing")
	c.Require(t.Seconds >= 1 && t.Seconds <= longestIterationS, "seconds", "must be from 1 to %d", longestIterationS)
	c.Require(t.Metric != "" && t.Unit != "", "metric, unit", "both are needed")
	c.Require(slices.Contains([]string{nodebench.More, nodebench.Less, nodebench.Neither}, t.Better), "better", "must be more or less, or neither for a fact, not %q", t.Better)
	c.Require(!t.ProcessPerThread || (t.Scope == nodebench.OnNode && t.Better == nodebench.More), "process_per_thread", "needs scope: node and better: more")
	validateTemplates(&c, "command", t.Files, t.Command, t.Prepare)
	validateParser(t, &c)
	validateServers(t, &c)
	return c
}

func validateParser(t nodebench.Test, c *spec.Checks) {
	c.Require((t.Parser == "") != (t.Pattern == ""), "parser, pattern", "give one of them")
	c.Require(t.Parser == "" || parsers[t.Parser] != nil, "parser", "%q is not one of %s", t.Parser, strings.Join(slices.Sorted(maps.Keys(parsers)), ", "))
	pattern, err := regexp.Compile(t.Pattern)
	c.Blame("pattern", err)
	c.Require(err != nil || t.Pattern == "" || pattern.NumSubexp() == 1, "pattern", "needs exactly one group, around the figure")
	_, err = regexp.Compile(t.Reject)
	c.Blame("reject", err)
}

func validateServers(t nodebench.Test, c *spec.Checks) {
	c.Require(t.Scope == nodebench.OnNode || slices.ContainsFunc(t.Servers, func(s nodebench.Server) bool { return !s.BesideClient }),
		"servers", "a test across the network needs one on the measured nodes")
	c.Require(t.Scope != nodebench.OnNode || len(t.Servers) <= 1, "servers", "a test on one node can have only one")
	names := map[string]bool{}
	for _, s := range t.Servers {
		c.Require(serverName.MatchString(s.Name) && !names[s.Name], "servers", "each needs its own name, of up to 24 lower-case letters, digits and hyphens")
		names[s.Name] = true
		c.Require(s.Image != "" && len(s.Command) > 0, "servers", "%s needs an image and a command", s.Name)
		c.Require(s.Port >= 1024 && s.Port <= highestPort, "servers", "%s needs a port from 1024 to %d", s.Name, highestPort)
		validateTemplates(c, "servers", s.Files, s.Command, slices.Collect(maps.Values(s.Env)))
	}
}

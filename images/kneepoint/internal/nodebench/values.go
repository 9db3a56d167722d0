package nodebench

import (
	"errors"
	"net"
	"strconv"
	"strings"
	"text/template"
)

// Values are what a test's templates can name.
type Values struct {
	Argument string
	// Threads is the thread mode's count, or the client node's for a test across the network.
	Threads int
	Seconds int
	// Nodes is the number of measured nodes.
	Nodes int
	// Dir holds the files.
	Dir string
	// Kneepoint is the path of this program, which every test's and server's pod has.
	Kneepoint string
	// Host and Port are the server's.
	Host string
	Port int
	// Peers names a server's own pods, and Backends those of the server before it.
	Peers, Backends []string
}

// Address is the server's host and port.
func (v Values) Address() string { return net.JoinHostPort(v.Host, strconv.Itoa(v.Port)) }

var functions = template.FuncMap{
	"min": func(a, b int) int { return min(a, b) },
	"mul": func(a, b int) int { return a * b },
	"div": func(a, b int) int { return a / b },
}

// Expand fills in one template.
func (v Values) Expand(text string) (string, error) {
	parsed, err := template.New("").Funcs(functions).Parse(text)
	if err != nil {
		return "", err
	}
	var expanded strings.Builder
	err = parsed.Execute(&expanded, v)
	return expanded.String(), err
}

// Command fills in a command. Each word stays one argument, and no shell reads it.
func (v Values) Command(words []string) (command []string, problems error) {
	for _, word := range words {
		expanded, err := v.Expand(word)
		command, problems = append(command, expanded), errors.Join(problems, err)
	}
	return command, problems
}

// Each fills in files, or environment variables.
func (v Values) Each(texts map[string]string) (all map[string]string, problems error) {
	all = map[string]string{}
	for name, text := range texts {
		expanded, err := v.Expand(text)
		all[name], problems = expanded, errors.Join(problems, err)
	}
	return all, problems
}

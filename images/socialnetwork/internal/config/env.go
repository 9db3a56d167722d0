// Package config reads the settings of the servers and of the keeper from their environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// Env reads variables, and gathers what is wrong with them so that all is reported together.
type Env struct {
	getenv   func(string) string
	problems []error
}

// NewEnv returns a reader of the variables that getenv looks up.
func NewEnv(getenv func(string) string) *Env { return &Env{getenv: getenv} }

// Variable names a setting of a service or store: post-storage and MONGODB_URI give POST_STORAGE_MONGODB_URI.
func Variable(owner, setting string) string {
	return strings.ToUpper(strings.ReplaceAll(owner, "-", "_")) + "_" + setting
}

// Get returns a variable, or "" if it is not set.
func (e *Env) Get(name string) string { return strings.TrimSpace(e.getenv(name)) }

// Accept reports whether err is nil, and otherwise keeps err as a problem of the variable.
func (e *Env) Accept(name string, err error) bool {
	if err != nil {
		e.problems = append(e.problems, fmt.Errorf("%s: %w", name, err))
	}
	return err == nil
}

// Err names every variable that was found wrong.
func (e *Env) Err() error { return errors.Join(e.problems...) }

// Read parses a variable, or the fallback if it is not set. A problem quotes the value, which must hold no password.
func Read[T any](e *Env, name, fallback, want string, parse func(string) (T, bool)) T {
	text := cmp.Or(e.Get(name), fallback)
	value, ok := parse(text)
	if !ok && text == "" {
		e.problems = append(e.problems, fmt.Errorf("%s is not set: it must be %s", name, want))
	} else if !ok {
		e.problems = append(e.problems, fmt.Errorf("%s is %q: it must be %s", name, text, want))
	}
	return value
}

// Required returns a variable that has no default.
func (e *Env) Required(name, want string) string {
	return Read(e, name, "", want, func(text string) (string, bool) { return text, text != "" })
}

// Count returns a variable that holds a whole number, from least up.
func (e *Env) Count(name, fallback string, least int) int {
	return Read(e, name, fallback, fmt.Sprint("a whole number from ", least), func(text string) (int, bool) {
		count, err := strconv.ParseInt(text, 10, 32)
		return int(count), err == nil && int(count) >= least
	})
}

// Address returns a variable that holds host:port, or :port.
func (e *Env) Address(name, fallback string) string {
	return Read(e, name, fallback, "host:port", func(text string) (string, bool) { return text, IsHostPort(text) || IsHostPort("host"+text) })
}

// IsHostPort reports whether a text names one host and its port.
func IsHostPort(text string) bool {
	host, port, err := net.SplitHostPort(text)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil && host != "" && !strings.ContainsAny(host, "/,")
}

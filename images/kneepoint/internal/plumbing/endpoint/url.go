// Package endpoint checks the URLs that users give, and sends credentials to their own server alone.
package endpoint

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A shell, Argo or Kubernetes may expand or split text that has one of these, and no URL needs them unencoded.
const unsafeMarks = "\"'`$\\{}<>"

// harmlessSettings are the names that a URL's query may have. Any other may be a token or a signature.
var harmlessSettings = []string{"dl", "download", "format", "inline", "raw", "ref", "ref_type"}

// ErrCredentials means that a URL may hold a secret.
var ErrCredentials = errors.New("a URL must not hold credentials")

// Server checks the URL to which an API's paths are added, and returns it without a final slash.
// Its errors never repeat the text, which may hold a password.
func Server(text string) (string, error) {
	if _, err := Download(text); err != nil {
		return "", err
	}
	if strings.Contains(text, "?") {
		return "", errors.New("a server's URL must end before any ?, as in http://host:port")
	}
	return strings.TrimRight(text, "/"), nil
}

// Download checks the URL of a file or a repository, whose scheme is http, https or one of otherSchemes.
// Its errors never repeat the text either.
func Download(text string, otherSchemes ...string) (*url.URL, error) {
	schemes := append([]string{"http", "https"}, otherSchemes...)
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme):
		return nil, fmt.Errorf("this is not a URL that starts with %s://", strings.Join(schemes, ":// or "))
	// A password with a slash in it moves the @ into the path.
	case parsed.User != nil || (parsed.Port() != "" && strings.Contains(parsed.EscapedPath(), "@")):
		return nil, ErrCredentials
	case strings.Contains(text, "#") || !isHarmless(parsed.RawQuery):
		return nil, fmt.Errorf("%w, so it may have no #, and after a ? only %s", ErrCredentials, strings.Join(harmlessSettings, ", "))
	case strings.ContainsAny(text, unsafeMarks) || strings.ContainsFunc(text, unicode.IsSpace):
		return nil, fmt.Errorf("a URL must have its spaces and any of %s percent-encoded", unsafeMarks)
	}
	return parsed, nil
}

func isHarmless(query string) bool {
	settings, err := url.ParseQuery(query)
	for _, name := range harmlessSettings {
		settings.Del(name)
	}
	return err == nil && len(settings) == 0
}

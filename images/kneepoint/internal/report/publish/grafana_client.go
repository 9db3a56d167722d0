package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const maxReplyBytes = 16 << 20

// Grafana calls one Grafana. Credentials belong to the HTTP client's transport.
type Grafana struct {
	BaseURL string
	HTTP    *http.Client
}

// StatusError is a reply from Grafana other than 200.
type StatusError struct {
	Status  int
	Message string
}

// Denied reports whether the credentials were missing, wrong or too weak.
func (e *StatusError) Denied() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("Grafana answered %d: %s", e.Status, e.Message)
	if e.Denied() {
		text += " (grafana-secret must hold the token, or the username and password, of an Editor)"
	}
	return text
}

func (c Grafana) call(ctx context.Context, method, path string, body, reply any) error {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.BaseURL, "/")+path, &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	decoder := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode != http.StatusOK {
		problem := struct{ Message string }{Message: http.StatusText(response.StatusCode)}
		_ = decoder.Decode(&problem) // a proxy's error page isn't JSON
		return &StatusError{Status: response.StatusCode, Message: problem.Message}
	}
	if err := decoder.Decode(reply); err != nil {
		return fmt.Errorf("the reply to %s %s isn't Grafana's: %w", method, request.URL.Path, err)
	}
	return nil
}

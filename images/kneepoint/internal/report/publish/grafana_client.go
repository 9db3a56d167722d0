package publish

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/go-resty/resty/v2"
)

const maxReplyBytes = 16 << 20

// Grafana calls one Grafana. Credentials belong to the HTTP client's transport.
type Grafana struct {
	BaseURL string
	HTTP    *http.Client
}

// StatusError is a reply from Grafana other than 200.
type StatusError struct {
	Status  int `json:"-"`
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
	response, err := resty.NewWithClient(c.HTTP).SetBaseURL(c.BaseURL).SetResponseBodyLimit(maxReplyBytes).
		R().SetContext(ctx).SetBody(body).Execute(method, path)
	if err != nil {
		return err
	}
	if status := response.StatusCode(); status != http.StatusOK {
		problem := &StatusError{Status: status, Message: http.StatusText(status)}
		_ = json.Unmarshal(response.Body(), problem) // a proxy's error page isn't JSON
		return problem
	}
	if err := json.Unmarshal(response.Body(), reply); err != nil {
		return fmt.Errorf("the reply to %s %s isn't Grafana's: %w", method, response.Request.RawRequest.URL.Path, err)
	}
	return nil
}

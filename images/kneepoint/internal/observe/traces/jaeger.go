package traces

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-resty/resty/v2"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
)

// MaxReplyBytes keeps huge traces from using up the memory of the step that has yet to save the trial.
// The largest search of the usual ones is under half of it.
const MaxReplyBytes = 128 << 20

var errNotTraces = errors.New("the reply is not a list of traces from Jaeger's query API")

// Jaeger reads one Jaeger.
type Jaeger struct {
	// URL is the base of the query API, usually on port 16686.
	URL string
	// Transport may be nil.
	Transport http.RoundTripper
}

// search returns the most recently stored traces in which the service began a span in the period.
func (c Jaeger) search(ctx context.Context, service string, from, to time.Time, count int) ([]trace, error) {
	// Older releases know only these spellings, and ignore others silently.
	query := url.Values{
		"query.service_name":   {service},
		"query.start_time_min": {from.UTC().Format(time.RFC3339Nano)},
		"query.start_time_max": {to.UTC().Format(time.RFC3339Nano)},
		"query.num_traces":     {strconv.Itoa(count)},
		// Jaeger's own correction of clock skew would move spans first.
		"query.raw_traces": {"true"},
	}
	reply, err := resty.NewWithClient(endpoint.Client(c.Transport, 0)).SetBaseURL(c.URL).
		R().SetContext(ctx).SetDoNotParseResponse(true).SetQueryParamsFromValues(query).Get("/api/v3/traces")
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // The whole query would bury the cause.
	} else if err != nil {
		return nil, err
	}
	response := reply.RawResponse
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response)
	}
	found, err := decode(http.MaxBytesReader(nil, response.Body, MaxReplyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fmt.Errorf("a reply is over the limit of %d MiB; lower traces-per-trial", MaxReplyBytes>>20)
	}
	return found, err
}

// refusal is nil for Jaeger's own 404, which means that nothing matched.
func refusal(response *http.Response) error {
	var reply struct {
		Error struct{ Message string }
	}
	err := json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&reply)
	switch {
	case err != nil || reply.Error.Message == "":
		return fmt.Errorf("it answered %s, and may not be Jaeger's query API", response.Status)
	case response.StatusCode == http.StatusNotFound:
		return nil
	}
	return fmt.Errorf("it answered %s: %s", response.Status, reply.Error.Message)
}

package traces

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These types are OTLP's JSON, which protojson can't read as its ids are hex. What only the export needs stays raw.
type (
	document struct {
		ResourceSpans []resourceSpans `json:"resourceSpans"`
	}
	resourceSpans struct {
		Resource   resource     `json:"resource"`
		ScopeSpans []scopeSpans `json:"scopeSpans"`
	}
	resource struct {
		Attributes attributes `json:"attributes,omitempty"`
	}
	scopeSpans struct {
		Scope json.RawMessage `json:"scope,omitempty"`
		Spans []span          `json:"spans"`
	}
	span struct {
		TraceID    string          `json:"traceId"`
		SpanID     string          `json:"spanId"`
		ParentID   string          `json:"parentSpanId,omitempty"`
		Name       string          `json:"name"`
		Kind       Kind            `json:"kind,omitempty"`
		Start      nanoseconds     `json:"startTimeUnixNano"`
		End        nanoseconds     `json:"endTimeUnixNano"`
		Attributes attributes      `json:"attributes,omitempty"`
		Events     json.RawMessage `json:"events,omitempty"`
		Links      json.RawMessage `json:"links,omitempty"`
		Status     status          `json:"status,omitzero"`
	}
	status struct {
		Code    int    `json:"code,omitempty"`
		Message string `json:"message,omitempty"`
	}
	attributes []attribute
	attribute  struct {
		Key   string `json:"key"`
		Value value  `json:"value"`
	}
	value struct {
		String *string         `json:"stringValue,omitempty"`
		Bool   json.RawMessage `json:"boolValue,omitempty"`
		Int    json.RawMessage `json:"intValue,omitempty"`
		Double json.RawMessage `json:"doubleValue,omitempty"`
		Bytes  json.RawMessage `json:"bytesValue,omitempty"`
		Array  json.RawMessage `json:"arrayValue,omitempty"`
		Map    json.RawMessage `json:"kvlistValue,omitempty"`
	}
)

const statusError = 2

// nanoseconds is written as a string, and may be read from a number.
type nanoseconds int64

func (n nanoseconds) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"%d"`, int64(n)), nil }

// UnmarshalJSON leaves a time that makes no sense at 0, which costs its trace and not the whole reply.
func (n *nanoseconds) UnmarshalJSON(text []byte) error {
	if parsed, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64); err == nil {
		*n = nanoseconds(parsed)
	}
	return nil
}

func (a attributes) text(key string) string {
	for _, attribute := range a {
		if attribute.Key == key && attribute.Value.String != nil {
			return *attribute.Value.String
		}
	}
	return ""
}

// trace is the spans that share an id, under their resources.
type trace struct {
	id        string
	resources []resourceSpans
}

// decode reads a search's reply, in which all traces are merged. They are returned in order of first appearance.
func decode(reply io.Reader) ([]trace, error) {
	var found []trace
	index := map[string]int{}
	// Decoding is most of the analysis's time, and encoding/json reads everything twice.
	decoder := jsontext.NewDecoder(reply, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	// The API is defined as a stream of results, though Jaeger sends one.
	for first := true; ; first = false {
		var chunk struct {
			Result *document `json:"result"`
		}
		switch err := jsonv2.UnmarshalDecode(decoder, &chunk); {
		case errors.Is(err, io.EOF) && !first:
			return found, nil
		case err != nil:
			return nil, fmt.Errorf("%w: %w", errNotTraces, err)
		case chunk.Result == nil:
			return nil, errNotTraces
		}
		for _, group := range chunk.Result.ResourceSpans {
			for _, scope := range group.ScopeSpans {
				for _, spans := range lo.PartitionBy(scope.Spans, func(s span) string { return s.TraceID }) {
					id := spans[0].TraceID
					if _, seen := index[id]; !seen {
						index[id], found = len(found), append(found, trace{id: id})
					}
					t := &found[index[id]]
					t.resources = append(t.resources, resourceSpans{group.Resource, []scopeSpans{{scope.Scope, spans}}})
				}
			}
		}
	}
}

func (t trace) spans() []Span {
	var spans []Span
	for _, group := range t.resources {
		service := group.Resource.Attributes.text("service.name")
		for _, s := range group.ScopeSpans[0].Spans {
			parent := s.ParentID
			if strings.Trim(parent, "0") == "" {
				parent = ""
			}
			spans = append(spans, Span{
				ID: s.SpanID, Parent: parent, Service: service, Name: s.Name, Kind: s.Kind,
				Peer: s.Attributes.text("peer.service"), Store: s.Attributes.text("db.system") != "",
				Failed: s.Status.Code == statusError, Start: time.Duration(s.Start), End: time.Duration(s.End),
			})
		}
	}
	return spans
}

// Package grafanacontract serves Grafana's annotations API as its documentation and source describe it,
// for tests where Grafana itself can't run. It is stricter than Grafana: what Grafana would accept and
// then mangle (times in seconds, unknown fields, tags with two colons) is refused.
package grafanacontract

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	maxTagListBytes = 500
	maxTagPartBytes = 100
	defaultLimit    = 100
	// Earlier than this, a time was probably given in seconds.
	earliestMillis = 1e12
)

// Annotation is a stored annotation.
type Annotation struct {
	ID           int64          `json:"id"`
	Time         int64          `json:"time"`
	TimeEnd      int64          `json:"timeEnd"`
	Text         string         `json:"text"`
	Tags         []string       `json:"tags"`
	DashboardUID string         `json:"dashboardUID,omitempty"`
	PanelID      int64          `json:"panelId,omitempty"`
	Data         map[string]any `json:"data,omitempty"`
}

type server struct {
	mutex  sync.Mutex
	lastID int64
	stored map[int64]Annotation
}

// NewHandler returns an empty Grafana that accepts one service-account token.
func NewHandler(token string) http.Handler {
	s := &server{stored: map[int64]Annotation{}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/annotations", s.find)
	routes.HandleFunc("POST /api/annotations", s.add)
	routes.HandleFunc("PUT /api/annotations/{id}", s.update)
	routes.HandleFunc("DELETE /api/annotations/{id}", s.remove)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("Authorization") {
		case "Bearer " + token:
			s.mutex.Lock()
			defer s.mutex.Unlock()
			routes.ServeHTTP(w, r)
		case "":
			reply(w, http.StatusUnauthorized, map[string]any{"message": "Unauthorized", "messageId": "auth.unauthorized"})
		default:
			reply(w, http.StatusUnauthorized, map[string]any{"message": "Invalid API key", "messageId": "api-key.invalid"})
		}
	})
}

func (s *server) find(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	found := slices.DeleteFunc(slices.AppendSeq([]Annotation{}, maps.Values(s.stored)), func(a Annotation) bool {
		return !hasAllTags(a, query["tags"])
	})
	slices.SortFunc(found, func(a, b Annotation) int {
		return cmp.Or(cmp.Compare(b.TimeEnd, a.TimeEnd), cmp.Compare(b.Time, a.Time))
	})
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit <= 0 {
		limit = defaultLimit
	}
	reply(w, http.StatusOK, found[:min(limit, len(found))])
}

// hasAllTags counts matches as Grafana does: a bare key also matches key:anything, and the count must be exact.
func hasAllTags(a Annotation, filters []string) bool {
	matches := 0
	for _, tag := range a.Tags {
		key, _, _ := strings.Cut(tag, ":")
		if slices.Contains(filters, tag) || slices.Contains(filters, key) {
			matches++
		}
	}
	return matches == len(filters)
}

func (s *server) add(w http.ResponseWriter, r *http.Request) {
	if s.store(w, r, s.lastID+1) {
		s.lastID++
		reply(w, http.StatusOK, map[string]any{"id": s.lastID, "message": "Annotation added"})
	}
}

func (s *server) update(w http.ResponseWriter, r *http.Request) {
	if id, known := s.lookUp(w, r); known && s.store(w, r, id) {
		say(w, http.StatusOK, "Annotation updated")
	}
}

func (s *server) remove(w http.ResponseWriter, r *http.Request) {
	if id, known := s.lookUp(w, r); known {
		delete(s.stored, id)
		say(w, http.StatusOK, "Annotation deleted")
	}
}

func (s *server) lookUp(w http.ResponseWriter, r *http.Request) (int64, bool) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	_, known := s.stored[id]
	if !known {
		say(w, http.StatusNotFound, "Annotation not found")
	}
	return id, known
}

func (s *server) store(w http.ResponseWriter, r *http.Request, id int64) bool {
	annotation, err := decode(r)
	if err != nil {
		say(w, http.StatusBadRequest, err.Error())
		return false
	}
	annotation.ID = id
	s.stored[id] = annotation
	return true
}

func decode(r *http.Request) (Annotation, error) {
	var a Annotation
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if decoder.Decode(&a) != nil || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return a, errors.New("bad request data")
	}
	a.TimeEnd = cmp.Or(a.TimeEnd, a.Time)
	tagList, _ := json.Marshal(a.Tags)
	switch {
	case a.Text == "":
		return a, errors.New("the text is empty")
	case a.Time < earliestMillis || a.TimeEnd < a.Time:
		return a, errors.New("times must be epoch milliseconds, in order")
	case len(tagList) > maxTagListBytes:
		return a, errors.New("the tag list is too long")
	}
	for _, tag := range a.Tags {
		key, value, _ := strings.Cut(tag, ":")
		if key == "" || strings.Contains(value, ":") || max(len(key), len(value)) > maxTagPartBytes {
			return a, errors.New("a tag would not be stored as given: " + tag)
		}
	}
	return a, nil
}

func say(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]any{"message": message})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

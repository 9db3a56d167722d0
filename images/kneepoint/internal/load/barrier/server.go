// Package barrier holds a trial's load pods until all of them are ready, so that they start together.
// It releases them by answering their requests, and so trusts no node's clock.
package barrier

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// mostPods bounds what a caller can make the barrier remember.
const mostPods = 1000

// arrival is a pod's request.
type arrival struct {
	Ticket
	Patience time.Duration
}

// answer is the barrier's reply to a pod that has waited.
type answer struct {
	Open bool `json:"open"`
	// Missing lists the pods that are not waiting, if the barrier is still shut.
	Missing []int `json:"missing,omitempty"`
}

// round is one meeting of a trial's pods.
type round struct {
	pods    int
	waiting map[int]int // the open requests of each pod
	opened  chan struct{}
}

type handler struct {
	mu     sync.Mutex
	rounds map[int]*round
}

// NewHandler returns the barrier, which can be mounted at any path. A round is
// forgotten once it opens or empties, so a repeated trial meets afresh.
func NewHandler() http.Handler { return &handler{rounds: map[int]*round{}} }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var pod arrival
	if json.NewDecoder(r.Body).Decode(&pod) != nil || pod.Part < 0 || pod.Part >= pod.Pods || pod.Pods > mostPods {
		http.Error(w, fmt.Sprintf("the barrier needs trial, pods (at most %d), part (from 0, below pods) and patience", mostPods), http.StatusBadRequest)
		return
	}
	meeting, err := h.arrive(pod.Trial, pod.Part, pod.Pods)
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	select {
	case <-meeting.opened:
	case <-time.After(pod.Patience):
	case <-r.Context().Done():
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(h.leave(pod.Trial, meeting, pod.Part))
}

func (h *handler) arrive(trial, part, pods int) (*round, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	meeting := h.rounds[trial]
	if meeting == nil {
		meeting = &round{pods: pods, waiting: map[int]int{}, opened: make(chan struct{})}
		h.rounds[trial] = meeting
	}
	if meeting.pods != pods {
		return nil, fmt.Errorf("trial %d is waiting for %d pods, not %d", trial, meeting.pods, pods)
	}
	meeting.waiting[part]++
	if len(meeting.waiting) == pods {
		close(meeting.opened)
		delete(h.rounds, trial)
	}
	return meeting, nil
}

func (h *handler) leave(trial int, meeting *round, part int) answer {
	h.mu.Lock()
	defer h.mu.Unlock()
	select {
	case <-meeting.opened:
		return answer{Open: true}
	default:
	}
	var reply answer
	for other := range meeting.pods {
		if meeting.waiting[other] == 0 {
			reply.Missing = append(reply.Missing, other)
		}
	}
	if meeting.waiting[part]--; meeting.waiting[part] == 0 {
		delete(meeting.waiting, part)
	}
	if len(meeting.waiting) == 0 {
		delete(h.rounds, trial)
	}
	return reply
}

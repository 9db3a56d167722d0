// Package calibration is an HTTP server whose capacity is known exactly: one
// first-in, first-out queue that serves a fixed number of requests a second.
//
// With evenly spaced requests and an SLA of a latency limit at a percentile, the knee is
//
//	capacity * (1 + (limit - 1/capacity) / (percentile * (duration - limit)))
//
// At 200/s, p99 within 200 ms and 20 s trials, that is 202.0/s.
package calibration

import (
	"context"
	"sync"
	"time"
)

// mostQueued bounds the memory that an overload can take. Beyond it requests get 503.
const mostQueued = 500_000

// queue serves requests by the clock and not by working. Each finishes one
// service time after the one before was meant to, so a late wake-up on a busy
// machine delays a few replies and costs no capacity.
type queue struct {
	service time.Duration
	arrived chan struct{}

	mu      sync.Mutex
	waiting []*exchange
}

func newQueue(capacity float64) *queue {
	return &queue{service: time.Duration(float64(time.Second) / capacity), arrived: make(chan struct{}, 1)}
}

func (q *queue) push(e *exchange) (accepted bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) >= mostQueued {
		return false
	}
	e.arrival = time.Now()
	q.waiting = append(q.waiting, e)
	signal(q.arrived)
	return true
}

// pop skips the requests of clients that have gone, so that one trial's backlog does not reach the next.
func (q *queue) pop() *exchange {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		e := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		if !e.client.gone.Load() {
			return e
		}
	}
	return nil
}

func (q *queue) serve(ctx context.Context) {
	var finish time.Time
	for ctx.Err() == nil {
		e := q.pop()
		if e == nil {
			select {
			case <-q.arrived:
			case <-ctx.Done():
			}
			continue
		}
		if e.arrival.After(finish) {
			finish = e.arrival
		}
		finish = finish.Add(q.service)
		select {
		case <-time.After(time.Until(finish)):
			e.finish()
		case <-ctx.Done():
		}
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

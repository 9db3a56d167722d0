package calibration

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"kneepoint/images/kneepoint/internal/spec"
)

// Serve answers on listener until ctx ends. /readyz and /healthz are answered
// at once, and every other request waits its turn. It reads connections itself,
// as net/http would not let a pipelined request join the queue until the one before it was answered.
func Serve(ctx context.Context, listener net.Listener, capacity float64) error {
	if !(capacity >= 1 && capacity <= spec.MaxCalibrationCapacity) {
		return fmt.Errorf("the capacity must be from 1 to %d requests a second, not %g", spec.MaxCalibrationCapacity, capacity)
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	requests := newQueue(capacity)
	running.Go(func() { requests.serve(ctx) })
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			running.Go(func() { (&client{conn: conn, wake: make(chan struct{}, 1)}).serve(ctx, requests) })
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE):
			time.Sleep(10 * time.Millisecond)
		default:
			return fmt.Errorf("accepting a connection: %w", err)
		}
	}
}

// exchange is one request and its reply.
type exchange struct {
	client  *client
	arrival time.Time
	status  int
	// last means that the connection closes after the reply.
	head, last bool
	finished   atomic.Bool
}

func (e *exchange) finish() {
	e.finished.Store(true)
	signal(e.client.wake)
}

func (e *exchange) reply() []byte {
	body := http.StatusText(e.status) + "\n"
	reply := fmt.Appendf(nil, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n", e.status, http.StatusText(e.status), len(body))
	if e.last {
		reply = append(reply, "Connection: close\r\n"...)
	}
	if e.head {
		body = ""
	}
	return append(reply, "\r\n"+body...)
}

// client is one connection, whose replies go out in the order of its requests.
type client struct {
	conn net.Conn
	gone atomic.Bool
	wake chan struct{}

	mu        sync.Mutex
	unwritten []*exchange
}

func (c *client) serve(ctx context.Context, requests *queue) {
	defer context.AfterFunc(ctx, c.leave)()
	var writing sync.WaitGroup
	writing.Go(c.writeReplies)
	c.readRequests(requests)
	c.leave()
	writing.Wait()
}

func (c *client) leave() {
	c.gone.Store(true)
	_ = c.conn.Close()
	signal(c.wake)
}

func (c *client) readRequests(requests *queue) {
	// The limit is renewed for each request, and stops one endless header from filling the memory.
	limited := &io.LimitedReader{R: c.conn}
	reader := bufio.NewReaderSize(limited, 1024)
	for {
		limited.N = 1 << 20
		request, err := http.ReadRequest(reader)
		if err != nil {
			return
		}
		if _, err := io.Copy(io.Discard, request.Body); err != nil {
			return
		}
		e := &exchange{client: c, status: http.StatusOK, head: request.Method == http.MethodHead, last: request.Close}
		c.mu.Lock()
		c.unwritten = append(c.unwritten, e)
		unread := len(c.unwritten)
		c.mu.Unlock()
		switch {
		case unread > 2*mostQueued: // it sends and never reads
			return
		case request.URL.Path == "/readyz" || request.URL.Path == "/healthz":
			e.finish()
		case !requests.push(e):
			e.status = http.StatusServiceUnavailable
			e.finish()
		}
	}
}

func (c *client) writeReplies() {
	for !c.gone.Load() {
		e := c.nextFinished()
		if e == nil {
			<-c.wake
			continue
		}
		if _, err := c.conn.Write(e.reply()); err != nil || e.last {
			c.leave()
		}
	}
}

func (c *client) nextFinished() *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.unwritten) == 0 || !c.unwritten[0].finished.Load() {
		return nil
	}
	e := c.unwritten[0]
	c.unwritten[0], c.unwritten = nil, c.unwritten[1:]
	return e
}

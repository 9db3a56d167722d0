package rpc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/jackc/puddle/v2"
	"go.opentelemetry.io/otel/attribute"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/fault"
	"kneepoint/images/socialnetwork/internal/telemetry"
)

const (
	dialTimeout = 3 * time.Second
	// A refused connection is tried again for a moment, which covers a peer's
	// restart and the lag of a Service's endpoints.
	redialFor      = time.Second
	redialInterval = 50 * time.Millisecond
)

// Client is a thrift.TClient for one service, safe for concurrent use. The generated
// clients that wrap it are not, so make one for each call.
type Client struct {
	service    string
	timeout    time.Duration
	attributes []attribute.KeyValue
	pool       *puddle.Pool[*connection]
}

type connection struct {
	*wire
	calls   int64
	expires time.Time
}

// expired lets every connection carry one call, however short the maximum age.
func (c *connection) expired() bool { return c.calls > 0 && time.Now().After(c.expires) }

// NewClient returns a client of the service at this address. It connects when it is used.
func NewClient(service, address string, settings config.Settings) (*Client, error) {
	pool, err := puddle.NewPool(&puddle.Config[*connection]{
		MaxSize: int32(settings.PeerConnections),
		Constructor: func(ctx context.Context) (*connection, error) {
			conn, err := dial(ctx, address)
			if err != nil {
				return nil, err
			}
			// Connections that were opened in one burst must not all be renewed in another.
			age := settings.ConnectionMaxAge - rand.N(settings.ConnectionMaxAge)/2
			return &connection{wire: newWire(conn), expires: time.Now().Add(age)}, nil
		},
		Destructor: func(c *connection) { _ = c.Close() },
	})
	if err != nil {
		return nil, err
	}
	attributes := []attribute.KeyValue{attribute.String("rpc.system", "thrift"), attribute.String("peer.service", service)}
	return &Client{service, settings.RequestTimeout, attributes, pool}, nil
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	for began := time.Now(); ; time.Sleep(redialInterval) {
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if !errors.Is(err, syscall.ECONNREFUSED) || time.Since(began) > redialFor {
			return conn, err
		}
	}
}

// Close closes the connections, once their calls have ended.
func (c *Client) Close() { c.pool.Close() }

// Call implements thrift.TClient.
func (c *Client) Call(ctx context.Context, method string, args, result thrift.TStruct) (thrift.ResponseMeta, error) {
	var carrier map[string]string
	if args, ok := args.(interface{ GetCarrier() map[string]string }); ok {
		carrier = args.GetCarrier()
	}
	var span telemetry.Span
	if telemetry.Sampled(ctx) {
		span = telemetry.StartClient(ctx, spanName(method, "client"), carrier, c.attributes)
	}
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(c.timeout)
	}

	call := outgoing{method, args, result, carrier, deadline}
	stale, err := c.attempt(ctx, call)
	if stale {
		// A peer that stops answers every call that it has read, so this one is safe
		// to send again. Its other connections will be stale too. Only a peer that is killed
		// in the middle of a call may have acted on it, so a post may then be stored twice.
		c.pool.Reset()
		_, err = c.attempt(ctx, call)
	}
	if span.Sampled() {
		span.End(cmp.Or(err, thrift.ExtractExceptionFromResult(result)))
	}
	return thrift.ResponseMeta{}, err
}

type outgoing struct {
	method       string
	args, result thrift.TStruct
	carrier      map[string]string
	deadline     time.Time
}

// attempt makes the call on one connection, which is stale if the peer closed it without a reply.
func (c *Client) attempt(ctx context.Context, call outgoing) (stale bool, err error) {
	resource, err := c.acquire(ctx, call.deadline)
	if err != nil {
		return false, err
	}
	conn := resource.Value()
	if err = conn.send(ctx, call); err != nil {
		stale = errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	} else {
		err = new(thrift.TStandardClient).Recv(ctx, conn.protocol, int32(conn.calls), call.method, call.result)
	}
	if err == nil {
		resource.Release()
		return false, nil
	}
	resource.Destroy()
	code := fault.Unreachable
	if _, answered := errors.AsType[thrift.TApplicationException](err); answered {
		code = fault.Internal
	}
	return stale, fault.Wrap(code, c.service, err)
}

// acquire waits for a connection for half of the time that is left. If it waited for
// all of it, a long queue would pass on only calls that are about to be abandoned.
func (c *Client) acquire(ctx context.Context, deadline time.Time) (*puddle.Resource[*connection], error) {
	wait, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	for {
		resource, err := c.pool.Acquire(wait)
		switch {
		case err == nil && !resource.Value().expired():
			return resource, nil
		case err == nil:
			resource.Destroy()
		case wait.Err() != nil && ctx.Err() == nil:
			return nil, fault.New(fault.Overloaded, "%s: no connection became free in time", c.service)
		default:
			return nil, fault.Wrap(fault.Unreachable, c.service, err)
		}
	}
}

// send sends the call, and waits for the first byte of the reply. Only the deadline ends
// that wait: hanging up early would free a place in the pool while the peer still works.
func (c *connection) send(ctx context.Context, call outgoing) error {
	if err := c.SetDeadline(call.deadline); err != nil {
		return err
	}
	if call.carrier != nil {
		call.carrier[timeoutKey] = strconv.FormatInt(time.Until(call.deadline).Milliseconds(), 10)
	}
	c.calls++
	if err := new(thrift.TStandardClient).Send(ctx, c.protocol, int32(c.calls), call.method, call.args); err != nil {
		return err
	}
	_, err := c.reader.Peek(1)
	return err
}

// Package keeper serves socialNetwork's hooks: it forms a run's stores, writes and checks the data, and holds its snapshot.
package keeper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/socialnetwork/internal/retry"
	"kneepoint/images/socialnetwork/internal/snapshot"
	"kneepoint/images/socialnetwork/internal/storeadmin"
)

// AwaitClusters is the keeper's own hook, which upstream's services wait on before they start.
const AwaitClusters hook.Name = "clusters"

type keeper struct {
	stores storeadmin.Stores
	dir    string
	log    *slog.Logger
	// drainTime lets an overloaded application work off its backlog before its data is given up for lost.
	drainTime time.Duration
	// busy lets one operation at a time touch the stores. Unlike a mutex, it can be given up on.
	busy *semaphore.Weighted
	// retired is set while the stores that answer may be those that a reset is deleting.
	retired atomic.Bool
}

// NewHandler serves a keeper of the given stores, which holds their snapshot in dir.
func NewHandler(stores storeadmin.Stores, dir string, log *slog.Logger) http.Handler {
	return (&keeper{stores: stores, dir: dir, log: log, drainTime: 90 * time.Second, busy: semaphore.NewWeighted(1)}).routes()
}

func (k *keeper) routes() http.Handler {
	mux := http.NewServeMux()
	for name, do := range map[hook.Name]operation{
		hook.Form: k.form, hook.Prepare: k.prepare, hook.Verify: k.verify, hook.Retire: k.retire,
		hook.Restore: k.restore, hook.Check: k.check, hook.Count: k.count,
	} {
		mux.Handle("POST /"+string(name), k.handle(k.alone(do)))
	}
	// This hook waits for a form to finish, so it must not hold the lock that a form needs.
	mux.Handle("/"+string(AwaitClusters), k.handle(k.awaitClusters))
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /inspect", func(w http.ResponseWriter, r *http.Request) {
		if inventory, err := k.stores.Inspect(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			_ = json.NewEncoder(w).Encode(inventory)
		}
	})
	return mux
}

// call is one request to a hook. An operation changes its data and fills in its reply. Lines written to it go to the step's log.
type call struct {
	hook.Request
	data  data
	reply hook.Reply
	out   http.ResponseWriter
	// logged is set once the reply's status has been sent.
	logged bool
}

func (c *call) Write(line []byte) (int, error) {
	c.logged = true
	err := json.NewEncoder(c.out).Encode(hook.Reply{Log: strings.TrimSpace(string(line))})
	return len(line), errors.Join(err, http.NewResponseController(c.out).Flush())
}

func (c *call) say(format string, args ...any) { _, _ = fmt.Fprintf(c, format, args...) }

type operation func(context.Context, *call) error

// handle runs an operation within the caller's time limit.
func (k *keeper) handle(do operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start, c := time.Now(), &call{out: w}
		timeout, err := time.ParseDuration(cmp.Or(r.URL.Query().Get(hook.TimeoutParameter), hook.DefaultTimeout.String()))
		if err == nil {
			err = c.read(r.Body)
		}
		if err == nil {
			ctx, cancel := context.WithTimeout(r.Context(), timeout)
			defer cancel()
			err = do(ctx, c)
		}
		if err == nil {
			c.reply.Data, err = json.Marshal(c.data)
		}
		k.log.Info(r.URL.Path, "took", time.Since(start).Round(time.Millisecond), "error", err)
		if c.reply.Done = err == nil; err != nil {
			c.reply.Error, c.reply.NoSnapshot = err.Error(), errors.Is(err, snapshot.ErrNone)
			if !c.logged {
				w.WriteHeader(http.StatusInternalServerError)
			}
		}
		_ = json.NewEncoder(w).Encode(c.reply)
	}
}

// read takes an empty body too, as a person may post one to form the stores.
func (c *call) read(body io.Reader) error {
	err := json.NewDecoder(body).Decode(&c.Request)
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil && c.Data != nil {
		err = json.Unmarshal(c.Data, &c.data)
	}
	return err
}

func (k *keeper) alone(do operation) operation {
	return func(ctx context.Context, c *call) error {
		if k.busy.Acquire(ctx, 1) != nil {
			return errors.New("an earlier request is still at work on the stores")
		}
		defer k.busy.Release(1)
		return do(ctx, c)
	}
}

// form waits for the stores, creates their replica sets, shards and slots, and verifies them.
func (k *keeper) form(ctx context.Context, _ *call) error {
	err := k.stores.Form(ctx)
	if err == nil {
		k.retired.Store(false)
	}
	return err
}

// retire makes awaitClusters wait until the next form, as a new service could otherwise find the old cluster still whole.
func (k *keeper) retire(context.Context, *call) error {
	k.retired.Store(true)
	return nil
}

// awaitClusters looks at the clusters themselves, as one may have broken since it was formed.
func (k *keeper) awaitClusters(ctx context.Context, _ *call) error {
	return retry.Every(ctx, 250*time.Millisecond, func() error {
		if k.retired.Load() {
			return errors.New("the stores are being replaced, and have not been formed again")
		}
		return k.stores.CheckClusters(ctx)
	})
}

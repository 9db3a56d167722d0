package app

import (
	"context"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/ids"
	"kneepoint/images/socialnetwork/internal/rpc"
	"kneepoint/images/socialnetwork/internal/store"
	"kneepoint/images/socialnetwork/internal/telemetry"
	"kneepoint/images/socialnetwork/internal/token"
)

const thriftPort = "9090"

// endpoint is a Thrift or HTTP server.
type endpoint interface {
	Serve(ctx context.Context, listener net.Listener, grace time.Duration) error
}

// wiring makes what a server depends on, from its environment. It connects to nothing.
type wiring struct {
	env       *config.Env
	settings  config.Settings
	telemetry *telemetry.Telemetry

	peers  []*rpc.Client
	stores map[string]store.Store // by the variable that names them
}

func (w *wiring) serve(processor thrift.TProcessor) endpoint {
	return rpc.NewServer(processor, w.settings.RequestTimeout, w.telemetry)
}

func (w *wiring) peer(service string) thrift.TClient {
	variable := config.Variable(service, "ADDR")
	client, err := rpc.NewClient(service, w.env.Address(variable, net.JoinHostPort(service, thriftPort)), w.settings)
	if w.env.Accept(variable, err) {
		w.peers = append(w.peers, client)
	}
	return client
}

func (w *wiring) secret() token.Secret {
	return token.Secret(w.env.Required("JWT_SECRET", "the key that signs login tokens"))
}

func (w *wiring) ids() *ids.Generator {
	machine, err := ids.Machine(w.env.Get("MACHINE_ID"))
	w.env.Accept("MACHINE_ID", err)
	return ids.New(machine)
}

func (w *wiring) mongo(owner string, schema store.Schema) *store.Mongo {
	variable := config.Variable(owner, "MONGODB_URI")
	uri := w.env.Required(variable, "a mongodb:// URI")
	if uri == "" {
		return nil
	}
	db, err := store.NewMongo(owner, uri, schema, w.settings)
	if w.env.Accept(variable, err) {
		w.stores[variable] = db
	}
	return db
}

func (w *wiring) redis(owner string) *store.Redis {
	redis := store.NewRedis(owner, w.env.Redis(owner), w.settings)
	w.stores[config.Variable(owner, "REDIS_URL")] = redis
	return redis
}

func (w *wiring) memcached(owner string) *store.Memcached {
	variable := config.Variable(owner, "MEMCACHED_ADDR")
	cache := store.NewMemcached(owner, w.env.Address(variable, ""), w.settings)
	w.stores[variable] = cache
	return cache
}

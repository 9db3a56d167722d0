package storeadmin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const serverSelectionTimeout = 5 * time.Second

// WithCollection connects to a collection for the length of one function.
func (s Stores) WithCollection(ctx context.Context, collection Collection, use func(*mongo.Collection) error) error {
	err := s.withMongo(ctx, collection.URI, collection.Host, func(client *mongo.Client) error {
		return use(client.Database(collection.Name).Collection(collection.Name))
	})
	if err != nil {
		return fmt.Errorf("MongoDB collection %s at %s: %w", collection.Name, collection.Host, err)
	}
	return nil
}

// withMongo connects to the first server behind a name.
func (s Stores) withMongo(ctx context.Context, uri, host string, use func(*mongo.Client) error) error {
	addresses, err := s.resolve(ctx, host)
	if err != nil {
		return err
	}
	return withMongoAt(ctx, uri, addresses[0], use)
}

// withMongoAt uses a single connection: a cursor lives on one mongos, and a Service may hide several.
func withMongoAt(ctx context.Context, uri, address string, use func(*mongo.Client) error) error {
	// The driver would take seconds to report a closed port, and at great length.
	connection, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	_ = connection.Close()

	client, err := mongo.Connect(options.Client().ApplyURI(uri).SetHosts([]string{address}).SetDirect(true).
		SetMaxPoolSize(1).SetServerSelectionTimeout(serverSelectionTimeout).
		SetServerMonitoringMode(options.ServerMonitoringModePoll))
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dialTimeout)
		defer cancel()
		_ = client.Disconnect(ctx)
	}()
	return use(client)
}

func admin(ctx context.Context, client *mongo.Client, command ...bson.E) *mongo.SingleResult {
	return client.Database("admin").RunCommand(ctx, bson.D(command))
}

// mongoRole is a server's description of itself.
type mongoRole struct {
	Writable bool   `bson:"ismaster"`
	SetName  string `bson:"setName"`
	Message  string `bson:"msg"`
}

func (r mongoRole) isRouter() bool { return r.Message == "isdbgrid" }

func roleOf(ctx context.Context, client *mongo.Client) (mongoRole, error) {
	var role mongoRole
	err := admin(ctx, client, bson.E{Key: "isMaster", Value: 1}).Decode(&role)
	return role, err
}

// formMongo makes the replica sets first: a mongos answers only once its config server has a primary.
func (s Stores) formMongo(ctx context.Context) error {
	if len(s.Shards) > 0 && !s.FormThemselves {
		if err := each(append([]ReplicaSet{s.ConfigServer}, s.Shards...), func(set ReplicaSet) error {
			return until(ctx, fmt.Sprintf("MongoDB replica set %s/%s", set.Name, set.Host), func(ctx context.Context) error {
				return s.initiate(ctx, set)
			})
		}); err != nil {
			return err
		}
	}
	byURI := map[string][]Collection{}
	for _, collection := range s.Collections {
		byURI[collection.URI] = append(byURI[collection.URI], collection)
	}
	return each(slices.Sorted(maps.Keys(byURI)), func(uri string) error {
		return until(ctx, "MongoDB "+byURI[uri][0].Host, func(ctx context.Context) error {
			return s.formDeployment(ctx, byURI[uri])
		})
	})
}

// formDeployment readies the standalone server, or the routers, that some collections share.
func (s Stores) formDeployment(ctx context.Context, shared []Collection) error {
	uri, host := shared[0].URI, shared[0].Host
	if err := s.checkListening(ctx, host); err != nil {
		return err
	}
	if err := s.withMongo(ctx, uri, host, func(client *mongo.Client) error {
		role, err := roleOf(ctx, client)
		switch {
		case err != nil:
			return err
		case role.isRouter():
			return s.formSharding(ctx, client, shared)
		case len(s.Shards) > 0:
			return errors.New("MONGODB_SHARDS is set, but this server is not a mongos")
		case !role.Writable:
			return errors.New("it takes no writes")
		}
		return nil
	}); err != nil {
		return err
	}
	addresses, err := s.resolve(ctx, host)
	if err != nil {
		return err
	}
	return each(addresses, func(address string) error {
		return withMongoAt(ctx, uri, address, func(client *mongo.Client) error {
			_, err := client.Database(shared[0].Name).Collection(shared[0].Name).EstimatedDocumentCount(ctx)
			return err
		})
	})
}

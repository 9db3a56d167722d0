package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.opentelemetry.io/otel/attribute"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/fault"
	"kneepoint/images/socialnetwork/internal/telemetry"
)

// Schema describes a collection, which is in a database of the same name.
type Schema struct {
	Name string
	// Key identifies a document. Its first field is the shard key, which every update must carry.
	Key []string
	// AlternateKey, if set, is another field that identifies a document. It is indexed, but
	// a sharded collection cannot enforce its uniqueness: behind mongos, two simultaneous
	// registrations of one name with different ids can both succeed.
	AlternateKey string
}

// Mongo is one collection, on a mongod or behind any number of mongos.
// Documents name their fields with json tags, as the generated Thrift types do.
type Mongo struct {
	schema     Schema
	host       string // empty if the driver finds the servers
	fleet      fleet[*mongo.Collection]
	attributes []attribute.KeyValue
}

// NewMongo returns the collection at a mongodb:// URI. It connects in Prepare.
func NewMongo(name, uri string, schema Schema, settings config.Settings) (*Mongo, error) {
	parsed := options.Client().ApplyURI(uri)
	if err := parsed.Validate(); err != nil {
		return nil, err
	}
	m := &Mongo{schema: schema, attributes: storeAttributes("mongodb", name+"-mongodb")}

	// A lone host may be a headless Service. Any other URI is the driver's business.
	hosts := parsed.Hosts
	spread := len(hosts) == 1 && parsed.ReplicaSet == nil && parsed.TLSConfig == nil && !strings.HasPrefix(uri, "mongodb+srv")
	m.fleet.resolve = func(context.Context) ([]string, error) { return []string{strings.Join(hosts, ",")}, nil }
	if spread {
		m.host = withPort(hosts[0], "27017")
		m.fleet.resolve = addressesOf(m.host)
	}
	m.fleet.open = func(address string) (*mongo.Collection, error) {
		opts := options.Client().SetMaxPoolSize(uint64(settings.StoreConnections)).SetConnectTimeout(dialTimeout).
			SetBSONOptions(&options.BSONOptions{UseJSONStructTags: true, NilSliceAsEmpty: true}).ApplyURI(uri)
		if spread {
			opts.SetHosts([]string{address})
		}
		client, err := mongo.Connect(opts)
		if err != nil {
			return nil, err
		}
		return client.Database(schema.Name).Collection(schema.Name), nil
	}
	m.fleet.close = func(collection *mongo.Collection) {
		// The server may be gone already, and then the farewell would wait for it.
		ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
		defer cancel()
		_ = collection.Database().Client().Disconnect(ctx)
	}
	return m, nil
}

func withPort(host, port string) string {
	if _, _, err := net.SplitHostPort(host); err == nil {
		return host
	}
	return net.JoinHostPort(strings.Trim(host, "[]"), port)
}

// Prepare implements Store: every address answers, and the indexes exist.
func (m *Mongo) Prepare(ctx context.Context) error {
	if m.host != "" {
		if err := CheckListening(ctx, lookUp, m.host); err != nil {
			return err
		}
	}
	err := m.fleet.prepare(ctx, func(ctx context.Context, c *mongo.Collection) error {
		return c.Database().Client().Ping(ctx, nil)
	})
	if err != nil {
		return err
	}
	return m.ensureIndexes(ctx)
}

// Maintain implements Store. A pod that replaces another starts with no indexes,
// and a benchmark that ran without them would measure the wrong thing.
func (m *Mongo) Maintain(ctx context.Context) error {
	return errors.Join(m.fleet.refresh(ctx), m.ensureIndexes(ctx))
}

// Close implements Store.
func (m *Mongo) Close() { m.fleet.closeAll() }

func (m *Mongo) ensureIndexes(ctx context.Context) error {
	collection := m.fleet.next()
	var existing []mongo.IndexSpecification
	err := probe(ctx, func(ctx context.Context) (err error) {
		existing, err = collection.Indexes().ListSpecifications(ctx)
		return err
	})
	if err != nil {
		return fmt.Errorf("listing indexes: %w", err)
	}
	missing := func(fields ...string) bool {
		name := strings.Join(fields, "_1_") + "_1"
		return !slices.ContainsFunc(existing, func(index mongo.IndexSpecification) bool { return index.Name == name })
	}

	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	var wanted []mongo.IndexModel
	if missing(m.schema.Key...) {
		wanted = append(wanted, index(true, m.schema.Key...))
	}
	if field := m.schema.AlternateKey; field != "" && missing(field) {
		// Behind mongos the collection is sharded or soon will be, which a unique index here would prevent.
		var hello struct {
			Msg string `json:"msg"`
		}
		if err := collection.Database().RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
			return fmt.Errorf("asking what the server is: %w", err)
		}
		wanted = append(wanted, index(hello.Msg != "isdbgrid", field))
	}
	if len(wanted) == 0 {
		return nil
	}
	if _, err := collection.Indexes().CreateMany(ctx, wanted); err != nil {
		return fmt.Errorf("creating indexes: %w", err)
	}
	return nil
}

func index(unique bool, fields ...string) mongo.IndexModel {
	var keys bson.D
	for _, field := range fields {
		keys = append(keys, bson.E{Key: field, Value: 1})
	}
	return mongo.IndexModel{Keys: keys, Options: options.Index().SetUnique(unique)}
}

func (m *Mongo) do(ctx context.Context, spanName string, operation func(*mongo.Collection) error) error {
	span := telemetry.StartClient(ctx, spanName, nil, m.attributes)
	err := operation(m.fleet.next())
	if err != nil {
		code := fault.MongoDB
		if mongo.IsDuplicateKeyError(err) {
			code = fault.Exists
		}
		err = fault.Wrap(code, "MongoDB "+m.schema.Name, err)
	}
	span.End(err)
	return err
}

// FindOne decodes the matching document, if there is one. The projection may be nil.
func (m *Mongo) FindOne(ctx context.Context, filter, projection bson.M, document any) (found bool, err error) {
	opts := options.FindOne()
	if projection != nil {
		opts.SetProjection(projection)
	}
	err = m.do(ctx, "mongo_find_client", func(c *mongo.Collection) error {
		err := c.FindOne(ctx, filter, opts).Decode(document)
		if errors.Is(err, mongo.ErrNoDocuments) {
			return nil
		}
		found = err == nil
		return err
	})
	return found, err
}

// FindIn decodes into a slice the documents whose field has one of the values.
func (m *Mongo) FindIn(ctx context.Context, field string, values, documents any) error {
	return m.do(ctx, "mongo_find_client", func(c *mongo.Collection) error {
		cursor, err := c.Find(ctx, bson.M{field: bson.M{"$in": values}})
		if err != nil {
			return err
		}
		return cursor.All(ctx, documents)
	})
}

// Insert adds documents in one operation. A key that is taken gives fault.Exists.
func (m *Mongo) Insert(ctx context.Context, documents ...any) error {
	return m.do(ctx, "mongo_insert_client", func(c *mongo.Collection) error {
		_, err := c.InsertMany(ctx, documents)
		return err
	})
}

// Update changes the matching document, if there is one.
func (m *Mongo) Update(ctx context.Context, filter, update bson.M) error {
	return m.do(ctx, "mongo_update_client", func(c *mongo.Collection) error {
		_, err := c.UpdateOne(ctx, filter, update)
		return err
	})
}

// Upsert changes the document with this key, or creates it.
func (m *Mongo) Upsert(ctx context.Context, key, update bson.M) error {
	return m.do(ctx, "mongo_update_client", func(c *mongo.Collection) error {
		upsert := options.UpdateOne().SetUpsert(true)
		_, err := c.UpdateOne(ctx, key, update, upsert)
		if mongo.IsDuplicateKeyError(err) { // Another request created it first.
			_, err = c.UpdateOne(ctx, key, update, upsert)
		}
		return err
	})
}

// Delete removes the matching documents.
func (m *Mongo) Delete(ctx context.Context, filter bson.M) error {
	return m.do(ctx, "mongo_delete_client", func(c *mongo.Collection) error {
		_, err := c.DeleteMany(ctx, filter)
		return err
	})
}

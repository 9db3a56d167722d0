// Package inventory describes where a run's data lies. It imports no store's client.
package inventory

// Inventory lists what every store holds. It is empty for an application without stores.
type Inventory struct {
	Collections []Collection  `json:"collections,omitempty"`
	Redis       []RedisServer `json:"redis,omitempty"`
}

// Collection counts the documents of one MongoDB collection.
type Collection struct {
	Name      string `json:"name"`
	Documents int64  `json:"documents"`
	// Shards holds the documents on each shard, and is absent unless the collection is sharded.
	Shards map[string]int64 `json:"shards,omitempty"`
}

// The roles of a Redis server.
const (
	Primary = "primary"
	Replica = "replica"
)

// RedisServer describes one Redis process.
type RedisServer struct {
	// Store is the host:port by which the application knows the server, its cluster or its primary.
	Store   string `json:"store"`
	Address string `json:"address"`
	Role    string `json:"role"`
	Keys    int64  `json:"keys"`
	// Reads counts the sorted-set reads that the process has served since it started.
	Reads int64 `json:"reads"`
}

package traces

import (
	"time"
)

// Kind is a span's role, numbered as in OTLP.
type Kind int

// The kinds that matter here. DeathStarBench's own spans have none.
const (
	NoKind Kind = 0
	Server Kind = 2
	Client Kind = 3
)

// Span is what the analysis needs of a span.
type Span struct {
	ID, Parent    string
	Service, Name string
	Kind          Kind
	// Peer is the service or store that a client span called, if it says.
	Peer string
	// Store marks a call to a database or a cache, which records no span of its own.
	Store  bool
	Failed bool
	// Start and End count from the Unix epoch, by the clock of the span's own node.
	Start, End time.Duration
}

package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// figure is a number, or the reason why there is none.
type figure struct {
	number float64
	err    error
}

func figureOf(number float64, err error) figure { return figure{number, err} }

func (f figure) plus(other figure) figure {
	return figure{f.number + other.number, cmp.Or(f.err, other.err)}
}

// or falls back on another source's figure.
func (f figure) or(other figure) figure {
	if f.err != nil {
		return other
	}
	return f
}

func (f figure) value() *float64 {
	if f.err != nil {
		return nil
	}
	return &f.number
}

// kind indexes what both nodes and pods have.
type kind int

const (
	cpu kind = iota
	memory
	received
	transmitted
	drops
	diskRead
	diskWritten
	kinds
)

type figures [kinds]figure

func (f figures) recorded(subject string, absent *absences) record.UsageFigures {
	return record.UsageFigures{
		CPUCores:           absent.check("CPU", subject, f[cpu]),
		MemoryBytes:        absent.check("memory", subject, f[memory]),
		ReceiveBytesPerS:   absent.check("network", subject, f[received]),
		TransmitBytesPerS:  absent.check("network", subject, f[transmitted]),
		DropsPerS:          absent.check("drops", subject, f[drops]),
		DiskReadBytesPerS:  absent.check("disk I/O", subject, f[diskRead]),
		DiskWriteBytesPerS: absent.check("disk I/O", subject, f[diskWritten]),
	}
}

// absences gathers what wasn't measured, to say it in a few sentences however many services there are.
type absences []absence

type absence struct {
	what, reason string
	subjects     []string
}

func (a *absences) check(what, subject string, f figure) *float64 {
	if f.err == nil {
		return f.value()
	}
	i := slices.IndexFunc(*a, func(known absence) bool { return known.what == what && known.reason == f.err.Error() })
	if i < 0 {
		i, *a = len(*a), append(*a, absence{what: what, reason: f.err.Error()})
	}
	if known := &(*a)[i]; !slices.Contains(known.subjects, subject) {
		known.subjects = append(known.subjects, subject)
	}
	return nil
}

func (a absences) sentences() (sentences []string) {
	for _, alike := range lo.PartitionBy(a, func(one absence) string { return fmt.Sprintf("%q %q", one.reason, one.subjects) }) {
		whats := lo.Map(alike, func(one absence, _ int) string { return one.what })
		sentences = append(sentences, fmt.Sprintf("Not measured for %s: %s, as %s.", someOf(alike[0].subjects), strings.Join(whats, ", "), alike[0].reason))
	}
	return sentences
}

func someOf(names []string) string {
	const shown = 3
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

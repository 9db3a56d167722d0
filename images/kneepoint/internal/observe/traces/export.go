package traces

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
)

// Export returns as many of the sample's traces as fit in gzippedLimit bytes once gzipped, or nil if none do.
// The file is OTLP JSON, which Jaeger's UI opens and any OTLP/HTTP receiver takes.
func (s Sample) Export(gzippedLimit int) ([]byte, error) {
	// The margin is for a caller that compresses at another level.
	room := gzippedLimit * 9 / 10
	for count := len(s.exportable); count > 0; {
		var all document
		for _, t := range s.exportable[:count] {
			all.ResourceSpans = append(all.ResourceSpans, t.resources...)
		}
		file, err := json.Marshal(all)
		if err != nil {
			return nil, err
		}
		size := gzippedSize(file)
		if size <= room {
			return file, nil
		}
		count = min(count-1, max(count*room/size*19/20, 1))
	}
	return nil, nil
}

func gzippedSize(data []byte) int {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(data) // A buffer takes every write.
	_ = writer.Close()
	return compressed.Len()
}

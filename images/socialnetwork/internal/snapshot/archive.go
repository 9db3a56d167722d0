package snapshot

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// A batch ends at whichever limit comes first, which bounds memory whatever the snapshot's size.
const (
	batchRecords = 5000
	batchBytes   = 4 << 20
)

// entrySize is how much was written to an entry of the archive.
type entrySize struct{ records, bytes int64 }

// writeEntry streams the records that produce emits into a new entry.
func writeEntry(archive *zip.Writer, name string, produce func(emit func(bson.Raw) error) error) (size entrySize, err error) {
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err != nil {
		return size, err
	}
	err = produce(func(record bson.Raw) error {
		size.records++
		size.bytes += int64(len(record))
		_, err := entry.Write(record)
		return err
	})
	return size, err
}

// openWhole reads every entry through to its checksum, so that damage is found before any store is emptied.
func openWhole(path string) (*zip.ReadCloser, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	for _, file := range archive.File {
		entry, err := file.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, entry)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", file.Name, err), archive.Close())
		}
	}
	return archive, nil
}

// readEntry passes an entry's records to consume, a batch at a time, and counts them.
func readEntry(archive fs.FS, name string, consume func([]bson.Raw) error) (records int64, err error) {
	entry, err := archive.Open(name)
	if err != nil {
		return 0, err
	}
	defer func() { _ = entry.Close() }()
	buffer := bufio.NewReaderSize(entry, 1<<16)
	more := func() bool { _, err := buffer.Peek(1); return !errors.Is(err, io.EOF) }
	for more() {
		var batch []bson.Raw
		for size := 0; more() && len(batch) < batchRecords && size < batchBytes; records++ {
			record, err := bson.ReadDocument(buffer)
			if err != nil {
				return 0, fmt.Errorf("reading %s: %w", name, err)
			}
			batch = append(batch, record)
			size += len(record)
		}
		if err := consume(batch); err != nil {
			return 0, err
		}
	}
	return records, nil
}
